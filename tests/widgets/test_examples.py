"""The notebooks in notebooks/, run as automations. tests/browser runs the tour."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import httpx
import pandas as pd
import pytest

from tests.support.manual import examples
from tests.support.server import TOKEN, eventually, free_port, isolated_environment

ROOT = Path(__file__).parents[2]
SALES = pd.read_csv(ROOT / "notebooks/data/sales.csv")


@pytest.fixture(scope="module", autouse=True)
def example_workspace(server):
    shutil.copytree(ROOT / "notebooks", server.root, dirs_exist_ok=True)


def test_the_report_records_its_revenue(server):
    server.call("apply", definitionYaml=(server.root / "sales.yaml").read_text())
    occurrence = server.run("sales.daily", inputs={"day": "2026-11-30"})
    revenue = (SALES["units"] * SALES["unit_price"]).sum()
    assert occurrence["outputs"] == {"revenue": pytest.approx(revenue)}
    report = (server.root / occurrence["formatPaths"]["report"]).read_text()
    assert "Report of Monday, 30 November 2026" in report
    assert "data:image/png" in report


def test_the_load_takes_each_row_once(server):
    server.apply("load", path="loads/sales.ipynb", inputs={"batch_days": 20})
    loaded = [server.run("load")["outputs"]["rows"] for _ in range(3)]
    assert loaded == [100, len(SALES) - 100, 0]
    with closing(sqlite3.connect(server.root / "loads/warehouse.sqlite")) as database:
        assert pd.read_sql("SELECT * FROM sales", database).equals(SALES)


def test_the_monitor_records_its_error_and_fails_over_the_limit(server):
    server.apply("monitor", path="monitors/forecast.ipynb")
    passed = server.run("monitor")
    assert passed["status"] == "succeeded"
    failed = server.run("monitor", inputs={"max_error": passed["outputs"]["error"] - 0.01})
    assert "over the limit" in failed["summary"]
    assert failed["outputs"] == passed["outputs"]


def test_the_page_on_widgets(server, execute):
    editor, linked = map(execute, examples("widgets", "python"))
    assert [(each.error, each.widgets) for each in (editor, linked)] == [("", 1), ("", 1)]
    assert execute("pick.value = 'sales.load'; history.key").text == "'sales.load'"
    (magic,) = examples("widgets", "yaml")
    execute(magic)
    assert server.call("get", key="sales.load")["description"] == "Every hour"


def test_binder_opens_the_tour(tmp_path):
    shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")
    (tmp_path / "config").mkdir()
    shutil.copy(ROOT / "binder/jupyter_lab_config.py", tmp_path / "config")
    port = free_port()
    command = [sys.executable, "-m", "jupyterlab", "--ip=127.0.0.1", f"--port={port}"]
    options = ["--no-browser", "--allow-root", "--LabApp.extension_manager=readonly"]
    env = isolated_environment(tmp_path) | {"JUPYTER_TOKEN": TOKEN}
    lab = subprocess.Popen([*command, *options], cwd=tmp_path, env=env)

    def get(path):
        with suppress(httpx.TransportError):
            url = f"http://127.0.0.1:{port}/{path}"
            return httpx.get(url, headers={"Authorization": f"token {TOKEN}"}, trust_env=False)

    try:
        assert eventually(lambda: get("")).next_request.url.path == "/lab/tree/tour.ipynb"
        assert get("api/contents/tour.ipynb").status_code == 200
    finally:
        lab.terminate()
        lab.wait(60)
