"""The looks of the views for notebooks. test_pipelines.py checks those of the others."""

import re
import shutil
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.browser.lab import button, field, lose_a_run, row
from tests.support.notebooks import WAIT_FOR_GO, cron, every, markdown, parameters

BEFORE_SUMMER_TIME = int(datetime(2027, 3, 24, 12, tzinfo=UTC).timestamp() * 1000)
REPORT = [
    markdown("# Sales\n\nBest sellers of the *day*."),
    parameters(
        "from datetime import date\nfrom typing import Literal\n"
        "top_n: int = 2  # How many products to show\n"
        "day: date = date.today()\n"
        "region: Literal['north', 'south'] = 'north'\n"
        "is_draft: bool = False"
    ),
    "import jupyter_automation as ja\nfrom IPython.display import HTML\n"
    "ja.current().record('revenue', 100 * top_n**2)\nja.current().state['top'] = top_n\n"
    "HTML('<table><thead><tr><th>product<th>units<tbody><tr><td>Kettle<td>11</table>')",
    "share = 100 / top_n",
]


def test_empty(desk):
    """Comes first, since the thousand below stay for the rest of the module."""
    panel = desk.dashboard()
    expect(panel.get_by_text("No automations yet")).to_be_visible()
    desk.check_looks("empty-list")
    button(panel, "Upcoming").click()
    expect(panel.get_by_text("Nothing is scheduled")).to_be_visible()
    desk.check_looks("empty-upcoming")
    button(panel, "Library").click()
    desk.check_looks("empty-library")
    button(panel, "New").click()
    expect(field(panel, "Notebook")).to_have_value("")
    desk.check_looks("empty-editor")


def test_a_rehearsal_with_a_warning_and_a_file_then_a_skip_then_strict(desk, server):
    server.notebook(
        parameters("is_holiday = False"),
        "import jupyter_automation as ja\nrun = ja.current()\nprint('Begun')\n"
        "if is_holiday: run.skip('The shops are closed')",
        "(run.output_dir / 'totals.txt').write_text('Kettle 11')\n!false",
        path="tried.ipynb",
    )
    server.apply("tried", path="tried.ipynb")
    panel = desk.dashboard()
    button(panel, "Try tried").click()
    expect(row(panel, "tried")).to_contain_text(re.compile("Succeeded.*Rehearsal.*1 warning"))
    desk.check_looks("rehearsal-list")
    button(panel, "tried").click()
    button(panel, "Try again").click()
    expect(panel.get_by_text("1 warning", exact=True)).to_have_count(3)  # Two rows, one detail.
    assert [each["rehearsal"] for each in server.history("tried")] == [True, True]

    server.run("tried", inputs={"is_holiday": True})
    desk.check_looks("rehearsal")
    row(panel, "The shops are closed").click()
    expect(panel.frame_locator("iframe").get_by_text("Begun")).to_be_visible()
    desk.photograph("skipped")

    button(panel, "Edit").click()
    panel.get_by_text("Kernel and output").click()
    field(panel, "If a shell command fails, or a widget shows an error").select_option("strict")
    desk.photograph("strict")
    button(panel, "Review changes").click()
    button(panel, "Apply").click()
    expect(panel.get_by_text("Applied.")).to_be_visible()
    button(panel, "Try").click()
    expect(panel.get_by_role("heading", name="Failed Rehearsal")).to_be_visible()
    expect(panel.locator(".ja-heading")).to_contain_text("Active")

    row(panel, "Succeeded").first.click()
    button(panel, "totals.txt 9 bytes").click()
    expect(desk.page.locator(".jp-FileEditor")).to_contain_text("Kettle 11")


@pytest.fixture(scope="module")
def thousand(server):
    server.set_clock(BEFORE_SUMMER_TIME)
    server.notebook("1")
    server.notebook(*REPORT, path="reports/sales.ipynb")
    for number in range(996):
        trigger = cron(f"{number % 60} {number % 24} * * *") if number % 5 else every("6h")
        server.apply(f"shop.{number:03}", trigger, title=f"Stock of shop {number}")
    server.apply(
        "sales",
        cron("30 7 * * *", "Europe/Berlin"),
        title="Daily sales report",
        path="reports/sales.ipynb",
        inputs={"top_n": 3},
        scheduleInputs={"day": "scheduledDate"},
        notify=[{"when": ["blocked"], "channel": "team"}],
    )
    for top_n in (3, 4, 2, 5, 5, 6, 4, 7, 8, 0):
        server.run("sales", inputs={"top_n": top_n})

    server.notebook("1", path="old/gone.ipynb")
    server.apply("gone", every("1d"), title="A long title " * 8, path="old/gone.ipynb")
    shutil.rmtree(server.root / "old")
    server.call("get", key="gone")

    server.notebook("1", WAIT_FOR_GO, "3", path="slow/slow.ipynb")
    server.apply("billing", path="slow/slow.ipynb", policy={"onUnknownOutcome": "pause"})
    lose_a_run(server, "billing", server.root / "slow")
    server.apply("archive", path="slow/slow.ipynb", title="Archive")
    server.run("archive", waitSeconds=0)


def test_with_a_thousand_automations(thousand, desk):
    panel = desk.dashboard()
    expect(panel.get_by_text("1,000 automations, 3 to look at")).to_be_visible()
    expect(panel.get_by_role("listitem").first).to_contain_text("Needs attention")
    expect(row(panel, "Archive")).to_contain_text("cell 2 of 3")
    desk.check_looks("list")
    button(panel, "Next page").click()
    expect(panel.get_by_text("21–40 of 1,000")).to_be_visible()
    button(panel, "Upcoming").click()
    desk.check_looks("agenda")
    button(panel, "Calendar").click()
    expect(panel.get_by_role("button", name=re.compile("28 March.*clocks change"))).to_be_visible()
    desk.check_looks("calendar")

    button(panel, "Automations").click()
    field(panel, "Search automations").fill("daily SALES")
    expect(panel.get_by_role("listitem")).to_have_count(1)
    button(panel, "Daily sales report").click()
    expect(panel.get_by_text("Since the last success")).to_be_visible()
    expect(panel.get_by_role("img", name="revenue: 0 to 6,400")).to_be_visible()
    desk.check_looks("failure")
    field(panel, "Status").select_option("Succeeded")
    expect(panel.frame_locator("iframe").get_by_text("Kettle")).to_be_visible()
    desk.check_looks("success")
    button(panel, "Upcoming").click()
    expect(panel.get_by_text("Clocks go forward 1 h in Europe/Berlin on 28 Mar")).to_be_visible()
    desk.check_looks("upcoming")
    button(panel, "State").click()
    desk.check_looks("state")

    button(panel, "Edit").click()
    field(panel, "top_n int").fill("many")
    for title in ("Kernel and output", "Policies and checks", "Notifications (1)"):
        panel.get_by_text(title, exact=True).click()
    expect(panel.get_by_text("1 error")).to_be_visible()
    desk.check_looks("editor-sections")
    panel.evaluate("panel => panel.scrollTo(0, 0)")
    desk.check_looks("editor")
    field(panel, "top_n int").fill("4")
    button(panel, "Review changes").click()
    expect(button(panel, "Apply")).to_be_visible()
    desk.check_looks("review")
