"""JupyterHub 4.1 and 5, each with its own single-user server, and with stores in SQLite."""

import json
import re
import sqlite3
from contextlib import closing

import httpx
import psutil
import pytest

from tests.support.hub import ADMIN_TOKEN, LEAD_SECONDS, Hub, UserServer, folder_of_version
from tests.support.notebooks import LOG_START, cron, starts
from tests.support.rig import DAY, START, ms
from tests.support.server import eventually

pytestmark = pytest.mark.timeout(600)

NINE = ms("2027-01-04T09:00:00Z")
INTERNAL_SSL = """
c.JupyterHub.internal_ssl = True
c.JupyterHub.internal_certs_location = os.path.abspath("certificates")
c.JupyterHub.hub_bind_url = c.JupyterHub.hub_bind_url.replace("http:", "https:")
c.ConfigurableHTTPProxy.api_url = c.ConfigurableHTTPProxy.api_url.replace("http:", "https:")
"""
EXPIRING_LOGINS = """
from jupyterhub.auth import DummyAuthenticator

class Expiring(DummyAuthenticator):
    async def refresh_user(self, user, handler=None):
        return not os.path.exists(user.name + ".expired")

c.JupyterHub.authenticator_class = Expiring
c.Authenticator.auth_refresh_age = 1
"""
# As in the hub's example of custom scopes. This owner may read, and do no more.
READ_ONLY_ROLE = """
c.JupyterHub.custom_scopes = {"custom:jupyter_server:read:*": {"description": "Read"}}
c.JupyterHub.load_roles.append(
    {"name": "user", "scopes": ["self", "custom:jupyter_server:read:*!user"]}
)
"""
READ_ONLY_AUTHORIZER = """
import os
from jupyter_server.auth import Authorizer

class Granular(Authorizer):
    def is_authorized(self, handler, user, action, resource):
        wanted = {f"custom:jupyter_server:{action}:*!user={os.environ['JUPYTERHUB_USER']}"}
        return bool(self.identity_provider.hub_auth.check_scopes(wanted, user.hub_user))

if os.environ["JUPYTERHUB_USER"] == "reader":
    c.ServerApp.authorizer_class = Granular
"""


def older_hub(tmp_path_factory, major, before=""):
    hub = Hub(tmp_path_factory.mktemp(f"hub-{major}"), START, public_url="https://hub.test")
    hub.env["PYTHONPATH"], hub.before, hub.major = str(folder_of_version(major)), before, major
    # Through the proxy, which asks for no certificate.
    hub.api = hub.client(ADMIN_TOKEN, f"{hub.url}hub/api/")
    with (hub.home / "server_config.py").open("a") as config:
        config.write(READ_ONLY_AUTHORIZER)
    try:
        yield hub.start()
    finally:
        hub.stop()


@pytest.fixture(scope="module")
def hub4(tmp_path_factory):
    yield from older_hub(tmp_path_factory, 4)


@pytest.fixture(scope="module")
def hub5(tmp_path_factory):
    yield from older_hub(tmp_path_factory, 5, INTERNAL_SSL + EXPIRING_LOGINS + READ_ONLY_ROLE)


def statuses(hub, user):
    (store,) = (hub.home / user).glob("**/automation.sqlite")
    with closing(sqlite3.connect(store)) as database:
        return [status for (status,) in database.execute("SELECT status FROM occurrences")]


def is_culled_woken_and_stops_when_done(hub, server):
    version = server.http.get(f"{server.url}api").headers["X-JupyterHub-Version"]
    assert {version[0], hub.api.get("").json()["version"][0]} == {str(hub.major)}
    server.notebook(LOG_START)
    server.apply(trigger=cron("0 9 * * *"))
    with hub.culling():
        eventually(server.is_stopped)
    hub.set_clock(NINE - LEAD_SECONDS * 1000)
    eventually(server.is_ready, 180)
    hub.set_clock(NINE)
    eventually(server.is_stopped)  # With no culler.
    assert (statuses(hub, server.user), len(starts(server.root))) == (["succeeded"], 1)
    assert hub.wakeups()[server.id] == NINE + DAY


def test_hub_4_wakes_a_culled_named_server(hub4):
    is_culled_woken_and_stops_when_done(hub4, UserServer(hub4, "ada", "gpu").start())


def test_hub_4_gives_the_service_the_wider_scope_and_its_administrator_the_page(hub4):
    service = next(
        child.environ()
        for child in psutil.Process(hub4.process.pid).children()
        if child.environ().get("JUPYTERHUB_SERVICE_NAME") == "automation"
    )
    held = hub4.client(service["JUPYTERHUB_API_TOKEN"], hub4.api_url).get("user").json()["scopes"]
    assert set(held) == {"servers", "read:servers", "delete:servers", "read:users:name"}
    hub4.token_of("bob")
    with httpx.Client(follow_redirects=True, trust_env=False) as browser:
        login = browser.get(f"{hub4.service_url}?user=bob")
        page = browser.post(login.url, data={"username": "root", "_xsrf": xsrf_in(login)})
        form = {"user": "bob", "reason": "Too much"}
        assert browser.post(f"{hub4.service_url}suspension", data=form).status_code == 403
        browser.post(f"{hub4.service_url}suspension", data=form | {"_xsrf": xsrf_in(page)})
    assert hub4.rows()["bob"]["suspendedBy"] == "root"


def xsrf_in(page):
    return re.search(r'name="_xsrf" value="([^"]+)"', page.text)[1]


def test_hub_5_wakes_a_culled_server_under_internal_ssl(hub5):
    is_culled_woken_and_stops_when_done(hub5, UserServer(hub5, "ada").start())


def test_the_cli_works_with_internal_ssl_and_an_authorizer_and_names_an_expired_login(hub5):
    reader = UserServer(hub5, "reader").start()
    assert reader.environment()["JUPYTERHUB_SERVICE_URL"].startswith("https:")
    checkup = reader.cli("doctor")
    assert (checkup.returncode, "wake-up service answers" in checkup.stdout) == (0, True), checkup
    refusal = json.loads(reader.cli("emit", "custom.go", "--json").stdout)["error"]
    assert refusal["code"] == "forbidden"
    (hub5.home / "reader.expired").touch()
    eventually(lambda: reader.hub.client(reader.token, hub5.api.base_url).get("user").is_error)
    told = reader.cli("doctor").stdout
    assert ("expired" in told, "scope" in told) == (True, False), told
