"""The editor's form and YAML, and the state."""

import re

from playwright.sync_api import expect

from jupyter_automation.model.keys import key_for
from tests.browser.lab import button, field, rule_of
from tests.support.notebooks import cron, parameters

TYPED = parameters(
    "from datetime import date\nfrom typing import Literal\n"
    "count: int = 2  # How many\n"
    "rate: float = 0.5\n"
    "name: str = 'a'\n"
    "is_draft: bool = False\n"
    "region: Literal['north', 'south'] = 'north'\n"
    "day: date = date.today()\n"
    "tags: list = []"
)


def containing(text):
    return re.compile(re.escape(text))


def new_draft(desk, path):
    desk.command("jupyter-automation:new")
    field(desk.panel, "Notebook").fill(path)
    return desk.panel


def test_the_form_and_the_yaml_are_one_draft(desk, server):
    server.notebook(TYPED, path="typed.ipynb")
    panel = new_draft(desk, "typed.ipynb")
    yaml, expression = field(panel, "YAML"), field(panel, "Cron expression")
    expect(panel.locator("datalist option[value='typed.ipynb']")).to_have_count(1)
    expect(field(panel, "Key")).to_have_value("typed")
    expect(field(panel, "Time zone")).to_have_value("Europe/Berlin")

    field(panel, "Time").fill("18:45")
    field(panel, "When").select_option("Every week")
    field(panel, "On").select_option("Friday")
    field(panel, "When").select_option("Custom (cron)")
    expect(expression).to_have_value("45 18 * * 5")
    expect(panel.get_by_text(re.compile("18:45.*Friday"))).to_be_visible()
    expect(panel.locator(".ja-slots time")).to_contain_text(["Fri"] * 5)

    yaml.fill("# Kept\n" + yaml.input_value().replace("45 18 * * 5", "61 18 * * 5"))
    expect(expression).to_have_value("61 18 * * 5")
    expect(expression).to_have_attribute("aria-invalid", "true")
    expect(expression).to_have_accessible_description(containing("61"))
    button(panel, "Create").click()
    expect(panel.get_by_role("alert")).to_contain_text("61")
    expression.fill("0 6 L * *")
    expect(yaml).to_have_value(re.compile(r"^# Kept\n.*0 6 L \* \*", re.S))
    field(panel, "Time zone").fill("Europe/Berl")
    expect(field(panel, "Time zone")).to_have_accessible_description(containing("Europe/Berlin"))
    field(panel, "Time zone").fill("Asia/Tokyo")

    readable = yaml.input_value()
    yaml.fill(readable + "  oops: [")
    expect(panel.get_by_text("The form returns once the YAML can be read.")).to_be_visible()
    expect(yaml).to_have_attribute("aria-invalid", "true")
    yaml.fill(readable)
    button(panel, "Create").click()
    expect(panel.get_by_role("heading", name="typed")).to_be_visible()
    assert rule_of(server, "typed")["trigger"] == cron("0 6 L * *", "Asia/Tokyo")


def test_the_key_is_the_one_that_python_gives(desk, server):
    server.notebook("1", path="売上.ipynb")
    panel = new_draft(desk, "売上.ipynb")
    expect(field(panel, "Key")).to_have_value(key_for("売上.ipynb"))

    yaml = field(panel, "YAML")
    yaml.fill(yaml.input_value().replace("notebook.run", "sql.run"))
    expect(panel.get_by_text("There is no form for the action sql.run")).to_be_visible()
    field(panel, "Title").fill("Query")
    expect(yaml).to_have_value(re.compile("type: sql.run.*title: Query", re.S))
    button(panel, "Discard changes").click()


def test_fields_keep_their_types(desk, server):
    server.notebook(TYPED, path="fields.ipynb")
    panel = new_draft(desk, "fields.ipynb")
    count = field(panel, "count int")
    expect(count).to_have_value("2")
    count.fill("many")
    expect(count).to_have_accessible_description(re.compile("How many.*whole number"))
    count.fill("9007199254740993")
    field(panel, "rate float").fill("2.0")
    field(panel, "name str").fill("007")
    field(panel, "is_draft bool").check()
    panel.get_by_label(re.compile("^region")).select_option("south")
    field(panel, "Source of day").select_option("Date of the slot")
    field(panel, "tags list").fill("[a, 1]")
    for title in ("Kernel and output", "Policies and checks", "Notifications"):
        panel.get_by_text(title, exact=True).click()
    field(panel, "Kernel").select_option("python3")
    field(panel, "Attempts").fill("3")
    field(panel, "First retry after").fill("5m")
    button(panel, "Add notification").click()
    button(panel, "Create").click()
    expect(panel.get_by_role("heading", name="fields")).to_be_visible()

    rule = rule_of(server, "fields")
    inputs = rule["action"]["inputs"]
    assert inputs == {
        "count": 9007199254740993,
        "rate": 2.0,
        "name": "007",
        "is_draft": True,
        "region": "south",
        "tags": ["a", 1],
    }
    assert isinstance(inputs["rate"], float)
    assert rule["action"]["scheduleInputs"] == {"day": "scheduledDate"}
    assert rule["action"]["kernel"] == "python3"
    assert rule["policy"]["retry"] == {"attempts": 3, "delay": "5m"}
    assert rule["notify"][0]["channel"] == "team"


def test_a_draft_outlives_a_taken_key_a_closed_view_and_a_removal(desk, server):
    server.notebook("1")
    server.apply("taken", title="Theirs")
    panel = new_draft(desk, "job.ipynb")
    expect(field(panel, "Key")).to_have_value("job")  # Or it could arrive in mid-typing.
    field(panel, "Key").fill("taken")
    field(panel, "Title").fill("Mine")
    button(panel, "Create").click()
    expect(panel.get_by_text("The key taken is already in use")).to_be_visible()
    assert rule_of(server, "taken")["title"] == "Theirs"
    button(panel, "Keep editing").click()
    field(panel, "Key").fill("mine")
    button(panel, "Create").click()

    button(panel, "Edit").click()
    field(panel, "Title").fill("Still mine")
    button(panel, "All automations").click()
    button(panel, "Edit Mine").click()
    expect(field(panel, "Title")).to_have_value("Still mine")
    guard = {"expectedActivationId": server.call("get", key="mine")["activationId"]}
    server.call("remove", key="mine", **guard)
    button(panel, "Review changes").click()
    button(panel, "Apply").click()
    button(panel, "Create it again").click()
    expect(panel.get_by_text("Applied. mine is active.")).to_be_visible()
    assert rule_of(server, "mine")["title"] == "Still mine"


def test_a_new_draft_names_the_automations_that_its_notebook_has(desk, server):
    for path in ("twice/a.ipynb", "twice/b.ipynb"):
        server.notebook("1", path=path)
    for number in range(4):
        server.apply(f"earlier{number}", path="twice/a.ipynb", trigger=cron("0 7 1 1 *"))
    panel = new_draft(desk, "twice/a.ipynb")
    notice = panel.get_by_text("This notebook already has")
    expect(notice).to_have_text(re.compile(r"4 automations.*earlier0: At 07:00.*and 1 more", re.S))
    desk.check_looks("already-scheduled")

    field(panel, "Notebook").fill("twice/b.ipynb")
    expect(panel.get_by_text("Valid", exact=True)).to_be_visible()
    expect(notice).to_have_count(0)


def test_state_is_guarded_by_its_version(desk, server):
    server.notebook("1")
    guard = {"key": "kept", "expectedActivationId": server.apply("kept")["activationId"]}
    panel = desk.dashboard()
    button(panel, "kept").click()
    button(panel, "State").click()
    state = field(panel, "State")
    state.fill("[1]")
    expect(panel.get_by_role("alert")).to_contain_text("State is a JSON object")
    expect(button(panel, "Save")).to_be_disabled()

    state.fill('{"id": 9007199254740993}')
    server.call("checkpoint", **guard, expectedStateVersion=0, state={"theirs": 1})
    button(panel, "Save").dispatch_event("click")  # The page may have noticed already.
    expect(panel.get_by_text("The state changed while you were editing")).to_be_visible()
    assert server.call("get_state", **guard)["state"] == {"theirs": 1}
    button(panel, "Overwrite version 1").click()
    expect(panel.get_by_text("Version 2", exact=True)).to_be_visible()
    assert server.call("get_state", **guard)["state"] == {"id": 9007199254740993}
