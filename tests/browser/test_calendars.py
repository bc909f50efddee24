"""Working days, a start and an end, deadlines and checks: from the editor to the dashboard."""

import re
from datetime import UTC, datetime

from playwright.sync_api import expect

from tests.browser.lab import button, field, region, row, rule_of
from tests.support.notebooks import WAIT_FOR_GO, cron, declaration
from tests.support.server import eventually

COUNTING = """\
import jupyter_automation as ja
run = ja.current()
run.state['runs'] = run.state.get('runs', 0) + 1
run.record('rows', [100, 40, 120, 100, 10][run.state['runs'] - 1])
"""
WRITTEN = """\
schemaVersion: "1.0"
automation:
  key: written
  trigger:
    type: cron
    expression: 0 7 24 * * # Pay day
    timezone: Asia/Tokyo
    start: 2037-01-01T06:00:30+09:00
    end: 2037-12-31 18:00
    workdays: {holidays: NYSE, closed: 2037-12-24, weekend: Friday, otherwise: previous}
  action: {type: notebook.run, path: job.ipynb}
  policy: {deadline: 30m}
  checks: {that: "outputs.note != '<b>none</b>'", fail: true}
"""


def december(day, hour=12, minute=0):
    """Of a year in which Christmas is a Friday."""
    return int(datetime(2037, 12, day, hour, minute, tzinfo=UTC).timestamp() * 1000)


def new_draft(desk):
    desk.server.notebook("1")
    desk.command("jupyter-automation:new")
    field(desk.panel, "Notebook").fill("job.ipynb")
    expect(field(desk.panel, "Key")).to_have_value("job")
    return desk.panel


def expect_said(control, words):
    expect(control).to_have_accessible_description(re.compile(words))


def test_a_check_is_built_from_the_last_run_and_its_failures_show_everywhere(desk, server):
    """Comes first, since a page that has seen the clock in the future takes no run for news."""
    server.notebook(COUNTING, path="count.ipynb")
    server.apply("count", path="count.ipynb")
    for _ in range(3):
        server.run("count")
    panel = desk.dashboard()
    button(panel, "Edit count").click()
    panel.get_by_text("Policies and checks").click()
    expect(panel.get_by_text("The last run has outputs.rows")).to_be_visible()
    button(panel, "Add check").click()
    first, second = (panel.get_by_role("group", name=f"Check {number}") for number in (1, 2))
    expect(field(first, "Expect that")).to_have_value("outputs.rows >= 120")
    field(first, "Number").fill("110")
    expect(first).to_contain_text("Of the last 3 runs, 2 would have failed, 1 would have passed.")
    first.locator("summary").click()
    expect(first.get_by_role("listitem").nth(1)).to_contain_text(re.compile("is false.*40"))
    button(panel, "Add check").click()
    field(second, "Compared with").select_option("The previous run")
    field(second, "Is").select_option("more than")
    field(second, "Per cent of its value").fill("50")
    field(second, "If not, fail the run").check()
    expect(second).to_contain_text("1 would have failed, 1 would have passed, 1 had nothing")
    panel.get_by_text("Notifications", exact=True).click()
    button(panel, "Add notification").click()
    expect(field(panel, "A check failed")).to_be_checked()
    second.scroll_into_view_if_needed()
    desk.check_looks("check-builder")
    button(panel, "Review changes").click()
    button(panel, "Apply").click()
    expect(panel.get_by_text("Applied.")).to_be_visible()
    rule = rule_of(server, "count")
    assert rule["checks"] == [
        {"that": "outputs.rows >= 110", "fail": False},
        {"that": "outputs.rows > 0.5 * previous.outputs.rows", "fail": True},
    ]
    assert "check_failed" in rule["notify"][0]["when"]

    button(panel, "Occurrences").click()
    button(panel, "Run").click()
    expect(panel.get_by_role("heading", name="Succeeded 1 check failed")).to_be_visible()
    expect(region(panel, "Selected occurrence").locator("h3 .ja-good")).to_have_count(0)
    expect(field(panel, "Checks")).to_contain_text("outputs.rows >= 110 is false")
    expect(desk.page.get_by_text("count ran, but 1 check failed.")).to_be_visible()
    desk.page.locator(".jp-Notification-Toast-Close").click()
    assert server.run("count")["reason"] == "check_failed"
    chart = panel.get_by_role("img", name="rows: 10 to 120, 2 runs failed a check")
    chart.locator(".ja-failed-check path").last.click()
    expect(panel.get_by_role("heading", name="Failed 2 checks failed")).to_be_visible()
    expect(
        panel.get_by_role("img", name="1 of the last 5 failed, 2 failed a check")
    ).to_be_visible()
    desk.check_looks("failed-checks")


def test_working_days_are_chosen_in_the_form_and_named_in_the_calendar(desk, server):
    server.set_clock(december(22))
    panel = new_draft(desk)
    expect(panel.locator(".ja-words")).to_contain_text("every day")
    expect(field(panel, "Start")).to_have_count(0)
    desk.photograph("plain-form")
    field(panel, "Key").fill("working")
    field(panel, "When").select_option("Last working day of the month")
    expect(panel.locator(".ja-words")).to_contain_text("on the last working day of the month")

    search = field(panel, "Holidays of")
    search.fill("us")
    found = panel.get_by_role("listbox").get_by_role("option")
    expect(found.first).to_contain_text("United States")
    desk.photograph("holiday-search")
    found.first.click()
    search.fill("germany b")
    expect(found.first).to_contain_text("DE-BB")
    search.press("ArrowDown")
    search.press("Enter")
    expect(row(panel, "(DE-BE)")).to_contain_text("Berlin")
    button(panel, "Remove US").click()
    expect(search).to_be_focused()
    field(panel, "Other closed dates").fill("2037-12-24")
    field(panel, "Other closed dates").press("Enter")
    field(panel, "End").fill("2037-11-30")
    expect_said(field(panel, "End"), "has passed")
    field(panel, "End").fill("2038-06-30")

    field(panel, "When").select_option("Once")
    field(panel, "Date").fill("2037-12-01")
    expect_said(field(panel, "Date"), "has passed")
    desk.photograph("once")
    field(panel, "When").select_option("At an interval")
    expect(field(panel, "End")).to_have_value("2038-06-30")
    desk.photograph("interval")
    field(panel, "When").select_option("Every working day")
    expect(row(panel, "Christmas Day").first).to_contain_text("No run")
    field(panel, "When").select_option("Every week")
    field(panel, "On").select_option("Friday")
    field(panel, "If a slot’s day is closed").select_option("Next working day")
    expect(row(panel, "Christmas Day")).to_contain_text(re.compile("Moved to Mon,? 28 Dec"))
    desk.check_looks("working-days")
    button(panel, "Create").click()
    expect(panel.get_by_role("heading", name="working")).to_be_visible()
    days = {"holidays": ["DE-BE"], "closed": ["2037-12-24"], "weekend": ["sat", "sun"]}
    assert rule_of(server, "working")["trigger"] == cron("0 9 * * 5", "Europe/Berlin") | {
        "end": "2038-06-30",
        "workdays": days | {"otherwise": "next"},
    }

    button(panel, "Upcoming").click()
    button(panel, "Calendar").click()
    expect(button(panel, "25 December: 0 runs, Christmas Day")).to_be_visible()
    expect(field(panel, "Holidays")).to_contain_text(re.compile("Moved to Mon,? 28 Dec"))
    desk.check_looks("holidays")

    button(panel, "Backfill").click()
    field(panel, "First day").fill("2037-04-01")
    field(panel, "Last day").fill("2037-04-12")
    button(panel, "Dry run").click()
    # Good Friday's slot passes over Easter Monday too.
    expect(field(panel, "Slots").locator("time")).to_contain_text(["7 Apr", "10 Apr"])


def test_the_form_shows_what_the_yaml_says_and_changes_only_what_is_edited(desk, server):
    server.set_clock(december(1))
    panel = new_draft(desk)
    yaml = field(panel, "YAML")
    yaml.fill(WRITTEN)
    panel.get_by_text("Policies and checks (1)").click()
    for label, value in {
        "When": "monthly",
        "Start": "2037-01-01T06:00:30+09:00",
        "End": "2037-12-31",
        "End time (optional)": "18:00",
        "If a slot’s day is closed": "previous",
        "Deadline": "30m",
        "Expect that": "outputs.note != '<b>none</b>'",
    }.items():
        expect(field(panel, label)).to_have_value(value)
    expect(panel.get_by_role("group", name="Weekend").locator("label:has(:checked)")).to_have_text(
        ["Fri"]
    )
    expect(field(panel, "If not, fail the run")).to_be_checked()
    expect(row(panel, "(NYSE)")).to_contain_text("New York Stock Exchange")
    expect(panel.get_by_text("Once this has run, you can pick")).to_be_visible()
    field(panel, "End").fill("2038-01-31")
    field(panel, "Deadline").fill("08:00")
    expect(yaml).to_have_value(
        WRITTEN.replace("2037-12-31 18:00", "2038-01-31T18:00").replace("30m", "08:00")
    )
    expect(panel.locator(".ja-verdict")).to_have_text("Valid")

    yaml.fill(WRITTEN.replace("NYSE", "Germany"))
    field(panel, "Deadline").fill("25:00")
    field(panel, "Expect that").fill("rows > 0")
    expect_said(field(panel, "Holidays of"), "Did you mean 'DE'")
    expect_said(field(panel, "Deadline"), "not a time of day")
    expect_said(field(panel, "Expect that"), "outputs.rows")
    button(panel, "Add check").click()
    expect(field(panel, "Expect that").last).to_be_focused()
    expect(field(panel, "Expect that").last).to_have_attribute("aria-invalid", "true")
    desk.photograph("calendar-faults")
    button(panel, "Discard changes").click()


def test_a_single_run_is_late_then_completed(desk, server):
    server.set_clock(december(1))
    server.notebook(WAIT_FOR_GO, path="slow/slow.ipynb")
    once = {"type": "once", "at": "2037-12-01T18:00"}
    slow = declaration("slow", once, path="slow/slow.ipynb", policy={"deadline": "1s"})
    slow["automation"]["checks"] = "duration < 0"
    server.call("apply", definition=slow)
    panel = desk.dashboard()
    server.set_clock(december(1, 18))
    eventually((server.root / "slow/waiting").exists)
    server.set_clock(december(1, 18) + 5000)
    expect(row(panel, "slow").locator(".ja-last")).to_contain_text(re.compile("Running.*Late"))
    (server.root / "slow/go").touch()
    expect(panel.get_by_text("1 to look at (1 late, 1 with a failed check)")).to_be_visible()
    expect(row(panel, "slow").locator(".ja-health")).to_have_text("CompletedLate1 check failed")
    desk.check_looks("late-list")

    button(panel, "slow").click()
    expect(panel.get_by_text("It had not succeeded by its deadline")).to_be_visible()
    desk.photograph("late")
    button(panel, "Upcoming").click()
    expect(panel.get_by_text("No slot is left.")).to_be_visible()
    button(panel, "Backfill").click()
    field(panel, "Last day").fill("2037-12-01")
    button(panel, "Dry run").click()
    expect(panel.get_by_text("0 slots would run, and 1 would be left out.")).to_be_visible()
    button(panel, "Pause").click()
    button(panel, "Resume").click()
    button(panel, "Edit").click()
    field(panel, "Date").fill("2037-12-02")
    button(panel, "Review changes").click()
    button(panel, "Apply").click()
    expect(panel.get_by_text("Applied. slow is active.")).to_be_visible()
