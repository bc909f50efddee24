"""Inputs for one run."""

import re
import shutil

from playwright.sync_api import expect

from tests.browser.lab import ROOT, button, field, region, row, rule_of
from tests.support.notebooks import cron, parameters


def test_one_run_gets_other_inputs_and_the_plain_run_stays_one_click(desk, server):
    server.notebook(
        parameters("from datetime import date\nlimit = 10\nday: date = date.today()\nword = 'a'"),
        "print('Got', limit, day, word)",
    )
    server.apply(
        "tuned", cron("0 9 1 1 *"), inputs={"limit": 3}, scheduleInputs={"day": "scheduledDate"}
    )
    panel = desk.dashboard()
    button(panel, "tuned").click()
    button(panel, "Run with…").click()
    form = region(panel, "Inputs for one run")
    expect(field(form, "limit int")).to_have_value("3")
    field(form, "day date").fill("2020-02-29")
    field(form, "limit int").fill("many")
    button(form, "Try once").click()
    expect(field(form, "limit int")).to_be_focused()
    desk.check_looks("run-form")
    assert server.history("tuned") == []

    field(form, "limit int").fill("7")
    button(form, "Try once").click()
    result = panel.frame_locator("iframe")
    expect(result.get_by_text("Got 7 2020-02-29 a")).to_be_visible()
    expect(button(panel, "Run with…")).to_be_focused()
    button(panel, "Run").click()
    expect(result.get_by_text("Got 3 ")).to_be_visible()
    assert [each["rehearsal"] for each in server.history("tuned")] == [True, False]
    assert rule_of(server, "tuned")["action"]["inputs"] == {"limit": 3}


def test_run_asks_for_what_an_event_would_bring(desk, server):
    shutil.copytree(ROOT / "notebooks/orders", server.root / "orders")
    server.call("import_pack", path="orders")
    owned = row(desk.dashboard(), "Pack orders")
    button(owned, "Run Digest each order file").click()
    expect(owned.get_by_text("Usually the event’s absolutePath")).to_be_visible()
    expect(owned.get_by_role("alert")).to_have_count(0)
    button(owned, "Run once").click()
    expect(owned.get_by_role("alert")).to_contain_text(re.compile("^'path' is a required input"))
    desk.photograph("run-form-in-list")
    field(owned, "path string").fill("sample.csv")
    button(owned, "Run once").click()
    expect(owned).to_contain_text("Succeeded")
    expect(region(owned, "Inputs for one run")).to_have_count(0)
