import pytest

from tests.browser.conftest import browser, make_lab
from tests.browser.lab import decline_news
from tests.support.hub import Hub
from tests.support.postgres import PASSWORD, query
from tests.support.rig import START

__all__ = ["browser", "make_lab"]


@pytest.fixture(scope="module")
def hub(tmp_path_factory, postgres):
    query(postgres.url, "CREATE DATABASE hub")
    home = tmp_path_factory.mktemp("hub")
    decline_news(home)
    url = postgres.url_of("postgres", PASSWORD, "hub")
    running = Hub(home, START, database_url=url, database_secret="s" * 32)
    with (home / "server_config.py").open("a") as config:
        config.write("c.LabApp.expose_app_in_browser = True")
    try:
        yield running.start()
    finally:
        running.stop()
