"""A site's limits and a suspension on the dashboard, and `startWithin` in the editor."""

from playwright.sync_api import expect

from jupyter_automation.hub.protocol import BRIEFING_VARIABLE, write_briefing
from tests.browser.lab import button, field, row, rule_of
from tests.support.notebooks import cron
from tests.support.rig import START
from tests.support.server import eventually

REASON = "It fills the <b>disk</b>."
LIMITS = {"min_interval": "1h", "max_automations": 20, "max_run": "4h", "max_memory": "8G"}


def test_a_suspension_and_limits_are_shown_and_a_window_is_set(make_lab, server, tmp_path):
    server.notebook("1")
    server.apply(trigger=cron("*/10 * * * *"))
    server.notebook("1", path="other.ipynb")
    other = server.apply("resting", cron("*/10 * * * *"), path="other.ipynb")
    server.call("pause", key="resting", expectedActivationId=other["activationId"])
    server.stop()
    suspension = {"reason": REASON, "sinceMs": START}
    server.env[BRIEFING_VARIABLE] = write_briefing({"limits": LIMITS, "suspension": suspension})
    lab = make_lab(server.start())
    panel = lab.dashboard()
    expect(panel.get_by_text(REASON)).to_have_count(1)
    expect(panel).to_contain_text(
        "Your limits: 20 automations, slots at least 1h apart, 4h for a run, 8G of memory."
    )
    expect(row(panel, "resting")).to_contain_text("closer than the limit min_interval, 1h")
    expect(row(panel, "job")).to_contain_text("Blocked")
    assert lab.serious_faults() == []
    lab.page.screenshot(path=tmp_path / "limits.png")
    button(panel, "Edit job").click()
    panel.get_by_text("Policies and checks").click()
    field(panel, "May start late by").fill("90m")
    lab.page.screenshot(path=tmp_path / "window.png")
    button(panel, "Review changes").click()
    button(panel, "Apply").click()
    eventually(lambda: rule_of(server, "job")["policy"].get("startWithin") == "90m")
