"""What is typed is what is stored, whatever happens elsewhere meanwhile."""

import re
import shlex

import pytest
from playwright.sync_api import expect

from tests.browser.lab import button, field, rule_of
from tests.support.notebooks import cron, parameters

CELL = parameters("from datetime import date\nlimit = 10\nrate = 0.5\nday: date = date.today()")
CALLS = re.compile("/automation/api/v1/call")
TEXT = """\
# For the board
schemaVersion: "1.0"
automation:
  key: {key}
  title: Sales # Agreed with finance
  trigger: {{type: cron, expression: 0 9 * * *, timezone: UTC}}
  action:
    type: notebook.run
    path: job.ipynb
"""


def new_draft(desk, path):
    desk.server.notebook(CELL, path=path)
    desk.command("jupyter-automation:new")
    field(desk.panel, "Notebook").fill(path)
    expect(field(desk.panel, "Key")).to_have_value(path.removesuffix(".ipynb"))
    return desk.panel


def editing(desk, key):
    desk.server.notebook(CELL)
    desk.server.call("apply", definitionYaml=TEXT.format(key=key))
    button(desk.dashboard(), "Edit Sales").click()
    expect(verdict(desk.panel)).to_have_text("Valid")
    return desk.panel


def update(server, key, **patch):
    now = server.call("get", key=key)
    guards = {
        "expectedActivationId": now["activationId"],
        "expectedContentHash": now["contentHash"],
    }
    server.call("update", key=key, patch=patch, **guards)


def verdict(panel):
    return panel.locator(".ja-verdict")


def review_and_apply(panel):
    button(panel, "Review changes").click()
    button(panel, "Apply").click()


def lose_replies(desk, action):
    def lose(route):
        if route.request.post_data_json["action"] == action:
            route.fetch()
            route.abort()
        else:
            route.continue_()

    desk.page.route(CALLS, lose)


def test_a_value_that_is_half_typed_or_of_another_type_is_an_error_at_its_field(desk, server):
    panel = new_draft(desk, "typing.ipynb")
    limit, rate, day, time = (
        field(panel, n) for n in ("limit int", "rate float", "day date", "Time")
    )
    limit.fill("abc")
    rate.fill("0,7")
    day.press_sequentially("02")
    expect(day).to_have_accessible_description(re.compile("date that exists"))
    day.press_sequentially("02")
    day.press_sequentially("27")  # The year 27.
    time.press("Backspace")
    expect(verdict(panel)).to_have_text("4 errors")
    expect(limit).to_have_accessible_description(re.compile("whole number"))
    expect(rate).to_have_accessible_description(re.compile("no comma"))
    expect(time).to_have_accessible_description(re.compile("hour and minute"))
    desk.check_looks("typing-faults")
    button(panel, "Create").click()
    expect(limit).to_be_focused()
    expect(limit).to_have_value("abc")

    limit.fill("12")
    rate.fill("0.7")
    time.fill("08:30")
    day.fill("2027-01-30")
    expect(verdict(panel)).to_have_text("Valid")
    # Whether the day or the month comes first, one of these makes it 30 February.
    day.focus()
    is_day_first = desk.page.evaluate("new Date(2027, 0, 30).toLocaleDateString().startsWith(30)")
    day.press_sequentially("3002" if is_day_first else "0230")
    expect(verdict(panel)).to_have_text("1 error")
    assert server.call("list")["automations"] == []
    day.fill("2027-02-28")
    button(panel, "Create").click()
    expect(panel.get_by_role("heading", name="typing")).to_be_visible()
    rule = rule_of(server, "typing")
    assert rule["action"]["inputs"] == {"limit": 12, "rate": 0.7, "day": "2027-02-28"}
    assert rule["trigger"]["expression"] == "30 8 * * *"


def test_comments_outlast_the_form_and_are_a_change_of_their_own(desk, server):
    panel = editing(desk, "noted")
    field(panel, "Title").fill("")
    field(panel, "Title").press_sequentially("Costs")
    review_and_apply(panel)
    expect(panel.get_by_text("Applied. noted is active.")).to_be_visible()
    text = TEXT.format(key="noted").replace("Sales", "Costs")
    assert server.call("get", key="noted")["definitionYaml"] == text

    field(panel, "YAML").fill(f"{text}# Mine\n")
    server.call("apply", definitionYaml=f"# Theirs\n{text}")
    review_and_apply(panel)
    button(panel, "Merge and review").click()
    button(panel, "Apply").click()
    expect(panel.get_by_text("Applied. noted is active.")).to_be_visible()
    comments = re.findall("#.*", server.call("get", key="noted")["definitionYaml"])
    assert comments == ["# Theirs", "# For the board", "# Agreed with finance", "# Mine"]


def test_an_untouched_form_follows_and_a_touched_one_merges(desk, server):
    panel = editing(desk, "shared")
    update(server, "shared", title="Theirs")
    expect(field(panel, "Title")).to_have_value("Theirs")
    expect(button(panel, "Discard changes")).to_have_count(0)

    field(panel, "Time").fill("07:30")
    update(server, "shared", trigger=cron("0 9 * * 1-5", "UTC"))
    expect(panel.get_by_text("has changed since you began")).to_be_visible()
    expect(field(panel, "Time")).to_have_value("07:30")
    desk.check_looks("changed-elsewhere")
    button(panel, "Compare").click()
    desk.photograph("compare")
    button(panel, "Merge and review").click()
    button(panel, "Apply").click()
    expect(field(panel, "When")).to_have_value("weekdays")
    assert rule_of(server, "shared")["trigger"]["expression"] == "30 7 * * 1-5"


@pytest.mark.parametrize("edits_on", [False, True])
def test_a_lost_reply_is_no_conflict(desk, server, edits_on):
    key = f"lost-{edits_on}".lower()
    panel = editing(desk, key)
    field(panel, "Title").fill("Mine")

    lose_replies(desk, "apply")
    review_and_apply(panel)
    expect(panel.get_by_role("alert")).to_contain_text("unreachable")
    desk.page.unroute(CALLS)
    assert rule_of(server, key)["title"] == "Mine"
    if edits_on:
        button(panel, "Keep editing").click()
        field(panel, "Title").fill("Mine again")
        button(panel, "Review changes").click()
    button(panel, "Apply").click()
    expect(panel.get_by_text(f"Applied. {key} is active.")).to_be_visible()
    assert rule_of(server, key)["title"] == ("Mine again" if edits_on else "Mine")


def test_a_lost_reply_to_a_saved_state_is_no_conflict(desk, server):
    panel = editing(desk, "counted")
    button(panel, "State").click()
    field(panel, "State").fill('{"n":1}')
    lose_replies(desk, "checkpoint")
    button(panel, "Save").click()
    expect(panel.get_by_text("Version 1", exact=True)).to_be_visible()
    expect(button(panel, "Discard changes")).to_have_count(0)
    expect(panel.get_by_text("The state changed")).to_have_count(0)
    desk.page.unroute(CALLS)


def test_a_chain_takes_the_slot_of_the_run_that_it_follows(desk, server):
    panel = new_draft(desk, "chained.ipynb")
    source, yaml = field(panel, "Source of day"), field(panel, "YAML")
    source.select_option("Date of the slot")
    field(panel, "When").select_option("Another automation ends")
    expect(field(panel, "day date")).to_have_value("scheduledDate")
    expect(source.get_by_text("Date of the")).to_have_count(0)
    source.select_option("Fixed value")
    source.select_option("Field of the event")
    expect(yaml).to_have_value(re.compile(r"eventInputs:\s+day: scheduledDate"))
    desk.photograph("chain")

    yaml.fill(yaml.input_value().replace("eventInputs", "scheduleInputs"))
    expect(source).to_have_accessible_description(re.compile("use the field of the event"))
    source.select_option("Field of the event")
    button(panel, "Create").click()
    expect(panel.get_by_role("heading", name="chained")).to_be_visible()
    assert rule_of(server, "chained")["action"]["eventInputs"] == {"day": "scheduledDate"}


def test_a_zone_that_is_valid_has_next_runs(desk):
    panel = new_draft(desk, "zoned.ipynb")
    for typed, zone in ("America/New York", "America/New_York"), ("Asia/Tokyo ", "Asia/Tokyo"):
        field(panel, "Time zone").fill(typed)
        expect(panel.locator(".ja-zone")).to_have_js_property("textContent", zone)
        expect(panel.locator(".ja-slots time")).to_contain_text(["09:00"] * 5)
    button(panel, "Discard changes").click()


def test_each_new_prompt_has_a_free_key(desk, server):
    server.notebook("1")
    server.apply("prompt")
    desk.command("jupyter-automation:new")
    button(desk.panel, "Prompt").click()
    expect(field(desk.panel, "Key")).to_have_value("prompt-2")
    button(desk.panel, "Discard changes").click()


def test_a_new_schedule_says_that_it_stops_with_the_server(desk, server):
    panel = new_draft(desk, "mortal.ipynb")
    notice = panel.get_by_text("Schedules stop when this Jupyter server does.")
    expect(notice).to_contain_text(f"jupyter automation serve {shlex.quote(str(server.root))}")
    field(panel, "When").select_option("Only on request")
    expect(notice).to_have_count(0)
    button(panel, "Create").click()
    button(panel, "Edit").click()
    field(panel, "When").select_option("Every day")
    expect(notice).to_be_visible()
    button(panel, "Discard changes").click()


def test_drafts_outlast_a_reload(lab, server):
    panel = editing(lab, "reloaded")
    field(panel, "Title").fill("Unapplied")
    button(panel, "State").click()
    field(panel, "State").fill('{"unsaved": 1}')
    update(server, "reloaded", action={"inputs": {"limit": 3}})

    lab.page.reload()
    lab.page.wait_for_function("window.jupyterapp")
    lab.page.evaluate("jupyterapp.restored.then(() => {})")
    lab.dashboard()
    button(panel, "Edit Sales").click()
    expect(field(panel, "Title")).to_have_value("Unapplied")
    expect(button(panel, "Compare")).to_be_visible()
    button(panel, "Discard changes").click()
    expect(field(panel, "limit int")).to_have_value("3")
    button(panel, "State").click()
    expect(field(panel, "State")).to_have_value('{"unsaved": 1}')


def test_a_widget_follows_and_its_draft_outlasts_a_reload(lab, server):
    server.notebook(CELL)
    server.call("apply", definitionYaml=TEXT.format(key="inline"))
    widget = lab.widgets("from jupyter_automation.widgets import Editor\nEditor(key='inline')")
    expect(verdict(widget)).to_have_text("Valid")
    update(server, "inline", title="Theirs")
    expect(field(widget, "Title")).to_have_value("Theirs")
    field(widget, "limit int").fill("7")
    expect(verdict(widget)).to_have_text("Valid")
    lab.command("docmanager:save")
    update(server, "inline", title="Later")

    lab.page.reload()
    expect(field(widget, "limit int")).to_have_value("7")
    button(widget, "Compare").click()
    button(widget, "Merge and review").click()
    button(widget, "Apply").click()
    expect(widget.get_by_text("Applied. inline is active.")).to_be_visible()
    rule = rule_of(server, "inline")
    assert (rule["title"], rule["action"]["inputs"]) == ("Later", {"limit": 7})


def rename(desk, old, new):
    desk.page.evaluate("paths => jupyterapp.serviceManager.contents.rename(...paths)", [old, new])
    return desk.page.get_by_role("dialog")


def test_a_watch_and_an_open_form_follow_a_renamed_folder(desk, server):
    server.notebook("1", path="inbox/load.ipynb")
    trigger = {"type": "event", "event": "file.changed", "glob": "inbox/*.csv", "settle": "1s"}
    server.apply("watch", trigger, path="inbox/load.ipynb")
    panel = desk.dashboard()
    button(panel, "Edit watch").click()
    expect(verdict(panel)).to_have_text("Valid")

    dialog = rename(desk, "inbox", "arrivals")
    expect(dialog).to_contain_text("trigger.glob becomes arrivals/*.csv")
    expect(verdict(panel)).to_have_text("1 error")
    desk.photograph("renamed")
    button(dialog, "Update").click()

    expect(field(panel, "Notebook")).to_have_value("arrivals/load.ipynb")
    expect(field(panel, "Files")).to_have_value("arrivals/*.csv")
    expect(verdict(panel)).to_have_text("Valid")
    (server.root / "arrivals/monday.csv").write_text("1")
    button(panel, "Occurrences").click()
    expect(panel.get_by_text("Succeeded").and_(panel.locator(":not(option)")).first).to_be_visible()


@pytest.mark.parametrize(
    ("answer", "status"), [("Keep", "dependency_blocked"), ("Remove 1 automation", "removed")]
)
def test_deleting_a_scheduled_notebook_is_spoken_of(desk, server, answer, status):
    server.notebook("1", path="doomed.ipynb")
    server.apply(status, cron("0 9 * * *"), path="doomed.ipynb", title="Doomed")
    panel = desk.dashboard()
    expect(button(panel, "Doomed")).to_be_visible()
    desk.page.evaluate("jupyterapp.serviceManager.contents.delete('doomed.ipynb')")
    dialog = desk.page.get_by_role("dialog")
    expect(dialog).to_contain_text("Until doomed.ipynb is back, “Doomed” cannot run.")
    desk.photograph("deleted")
    button(dialog, answer).click()
    expect(dialog).to_have_count(0)
    expect(button(panel, "Doomed")).to_have_count(int(answer == "Keep"))
    assert server.call("get", key=status)["effectiveStatus"] == status


def test_a_notebook_is_scheduled_by_keyboard_in_the_dark_at_600_pixels(make_lab, server):
    server.notebook(CELL, path="keys.ipynb")
    lab = make_lab(server, width=600, height=800).open("keys.ipynb")
    lab.set_theme("JupyterLab Dark")
    panel, keys = lab.panel, lab.page.keyboard

    def tab_to(control):
        expect(control).to_be_visible()
        for _ in range(30):
            keys.press("Tab")
            if control.evaluate("control => control === document.activeElement"):
                break
        expect(control).to_be_focused()
        expect(control).to_be_in_viewport()

    keys.press("Control+Shift+C")
    keys.type("Schedule Notebook")
    expect(lab.page.locator(".lm-CommandPalette-item.lm-mod-active")).to_contain_text("Schedule N")
    keys.press("Enter")
    expect(verdict(panel)).to_have_text("Valid")
    lab.photograph("keyboard-start")
    tab_to(field(panel, "When"))
    keys.press("ArrowDown")
    tab_to(field(panel, "limit int"))
    keys.type("x")
    lab.photograph("keyboard-fault")
    tab_to(button(panel, "Create"))
    keys.press("Enter")
    expect(field(panel, "limit int")).to_be_focused()
    keys.press("Backspace")
    keys.type("25")
    tab_to(button(panel, "Create"))
    keys.press("Enter")
    tab_to(button(panel, "Edit"))
    lab.photograph("keyboard-created")
    keys.press("Enter")
    tab_to(field(panel, "Title"))
    keys.type("By keys")
    tab_to(button(panel, "Review changes"))
    keys.press("Enter")
    tab_to(button(panel, "Apply"))
    lab.photograph("keyboard-review")
    keys.press("Enter")
    expect(button(panel, "Review changes")).to_be_focused()

    rule = rule_of(server, "keys")
    assert (rule["title"], rule["action"]["inputs"]) == ("By keys", {"limit": 25})
    assert rule["trigger"]["expression"] == "0 9 * * 1-5"
    keys.press("Control+Shift+C")  # JupyterLab's own shortcuts lead out of the panel.
    expect(lab.page.locator(".lm-CommandPalette-input")).to_be_focused()
    keys.press("Escape")
    assert lab.clicks == 0
    lab.set_theme("JupyterLab Light")


def test_the_server_is_warmed_up_for_a_valid_draft_and_for_an_automations_page(desk, server):
    def is_a_warm_up(response):
        sent = CALLS.search(response.url) and response.request.post_data_json
        return bool(sent) and sent["action"] == "warm_up"

    def outcome(waiting):
        definition = waiting.value.request.post_data_json["params"]["definition"]
        return definition["automation"]["action"]["path"], waiting.value.json()["data"]

    with desk.page.expect_response(is_a_warm_up) as by_the_editor:
        panel = new_draft(desk, "warm.ipynb")
    with desk.page.expect_response(is_a_warm_up) as by_the_page:
        button(panel, "Create").click()
    assert outcome(by_the_editor) == outcome(by_the_page) == ("warm.ipynb", {"couldRun": True})
