"""`make run` and the tour, as a newcomer meets them."""

import re
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.browser.lab import ROOT, button, decline_news
from tests.conftest import end_attempts
from tests.support.server import eventually, free_port, heed_interrupts, isolated_environment


@pytest.fixture
def demo(browser, tmp_path):
    options = [
        "--ip=127.0.0.1",
        f"--port={free_port()}",
        "--expose-app-in-browser",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    decline_news(tmp_path)
    env = isolated_environment(tmp_path) | {"DEMO_HOME": str(tmp_path), "BROWSER": "true"}
    log = tmp_path / "demo.log"
    with log.open("w") as output:
        command = [sys.executable, ROOT / "scripts/demo.py", *options]
        process = subprocess.Popen(
            command,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            preexec_fn=heed_interrupts,
        )

    def address():
        assert process.poll() is None, log.read_text()
        return re.search(r"^(http\S+/)(lab/tree/\S+)\?token=(\w+)$", log.read_text(), re.M)

    try:
        url, page, token = eventually(address).groups()
        yield SimpleNamespace(url=url, page=page, token=token, root=tmp_path / "workspace")
    finally:
        process.send_signal(signal.SIGINT)
        process.wait(60)
        end_attempts(tmp_path)  # The tour leaves a kernel held.


def test_the_tour_opens_beside_the_executed_report_and_runs(demo, make_lab):
    lab = make_lab(demo).visit(demo.page)
    tour, report = lab.page.locator(".jp-NotebookPanel").all()
    if tour.bounding_box()["x"] > report.bounding_box()["x"]:
        tour, report = report, tour
    expect(tour.get_by_role("heading", name="A tour of jupyter-automation")).to_be_visible()
    expect(report.get_by_text(re.compile(r"^Report of \w+day"))).to_be_attached()
    lab.photograph("demo")

    tour.get_by_role("heading", name="A tour of jupyter-automation").click()
    lab.wait_for_kernel()
    lab.command("notebook:run-all-cells")
    dashboard = tour.locator(".ja-widget", has=button(lab.page, "New"))
    dashboard.scroll_into_view_if_needed()
    rows = dashboard.get_by_role("listitem")
    expect(rows).to_contain_text(["Forecast monitor", "Digest", "Daily sales", "Incremental sales"])
    expect(rows).to_contain_text(["over the limit of 1%", *["Succeeded"] * 3])
    expect(rows.filter(has_text="KPIs")).to_contain_text("first working day")
    expect(button(dashboard, "Debug")).to_be_visible()
    expect(tour.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    with closing(sqlite3.connect(demo.root / "loads/warehouse.sqlite")) as database:
        assert database.execute("SELECT COUNT(DISTINCT date) FROM sales").fetchone() == (7,)
    lab.photograph("tour")
