"""A workflow that follows its files: made, edited, run and repaired in the panel."""

import re

from playwright.sync_api import expect

from tests.browser.lab import button, field, region, row, rule_of
from tests.support.manifests import following, write_yaml
from tests.support.notebooks import WAIT_FOR_GO, parameters

RECORD = "import jupyter_automation as ja\nja.current().record"


def file_item(lab, name):
    return lab.page.locator(".jp-DirListing-item").filter(has_text=name)


def test_a_selection_becomes_a_workflow_that_is_edited_and_run(lab, server):
    server.notebook(f"{RECORD}('names', ['north', 'south'])", path="2 list.ipynb")
    server.notebook(parameters("region: str"), "print('Sales in', region)", path="10 report.ipynb")
    server.notebook("1", path="alarm.ipynb")
    manifest, panel = server.root / "workflow.yaml", lab.open().panel
    file_item(lab, "10 report").click()
    file_item(lab, "2 list").click(modifiers=["Control"])
    file_item(lab, "2 list").click(button="right")
    lab.page.get_by_role("menuitem", name="Make a Workflow…").click()
    button(panel, "Step report").click()
    expect(field(panel, "For each").locator("+ datalist option")).to_have_attribute(
        "value", "${steps.list.outputs.names}"
    )
    field(panel, "For each").fill("${steps.list.outputs.names}")
    field(panel, "region str").fill("${item}")
    field(panel, "Notebook to add").fill("alarm.ipynb")
    button(panel, "Add step").click()
    expect(field(panel, "Id")).to_have_value("alarm")
    field(panel, "Only if").fill("len(steps.lost.outputs.names) > 5")
    expect(button(panel, "Step alarm: has an error")).to_be_visible()
    field(panel, "Only if").fill("len(steps.list.outputs.names) > 5")
    button(panel, "Step list").click()
    field(panel, "Id").fill("regions")
    field(panel, "YAML").fill(f"# Ours\n{field(panel, 'YAML').input_value()}")
    button(panel, "Step report").click()
    expect(panel.get_by_text("Not saved, valid")).to_be_visible()
    lab.command("application:toggle-left-area")
    lab.check_looks("steps-editor")

    lab.page.reload()
    expect(field(panel, "For each")).to_have_value("${steps.regions.outputs.names}")
    assert not manifest.exists()
    button(panel, "Save and schedule").click()
    expect(field(panel, "Manifest")).to_have_value("workflow.yaml")
    button(panel, "Edit the steps").click()
    button(panel, "Step report").click()
    field(panel, "Items at once").fill("1")
    manifest.write_text(f"{manifest.read_text()}# Theirs\n")
    button(panel, "Save").click()
    expect(region(panel, "Changes in the file")).to_contain_text("# Theirs")
    assert "maxParallel" not in manifest.read_text()
    lab.photograph("steps-conflict")
    button(panel, "Discard changes").click()
    field(panel, "Items at once").fill("2")
    button(panel, "Back to the automation").click()
    button(panel, "Create").click()
    expect(button(panel, "Save and go on")).to_be_visible()
    lab.photograph("unsaved-steps")
    button(panel, "Save and go on").click()
    button(panel, "Run").click()
    assert re.fullmatch(r"# Ours\n.*maxParallel: 2\n.*# Theirs\n", manifest.read_text(), re.DOTALL)
    assert rule_of(server, "workflow")["action"]["workflow"]["path"] == "workflow.yaml"

    button(panel, "Step report: Succeeded, 2 items").click()
    row(region(panel, "Items"), "south").click()
    expect(panel.frame_locator("iframe").get_by_text("Sales in south")).to_be_visible()
    button(panel, "Step alarm: Skipped").click()
    shown = region(panel, "Selected step")
    expect(shown.get_by_text("Its condition was false")).to_be_visible()
    expect(shown.locator("dl")).to_contain_text(re.compile("steps.regions.outputs.names.*north"))
    lab.photograph("skipped-branch")

    manifest.write_text(manifest.read_text().replace("alarm.ipynb", "gone.ipynb"))
    button(panel, "Edit").click()
    expect(field(panel, "Manifest")).to_have_accessible_description(
        re.compile(r"workflow.yaml, line \d+: Step alarm")
    )
    expect(panel.get_by_role("button", name=re.compile("^Line"))).to_have_count(0)


def test_a_failed_item_is_repaired_alone(lab, server):
    names = [f"region {number}" for number in range(1, 46)]
    cells = parameters("region = ''"), "assert region != 'region 44', 'No data'"
    server.notebook(*cells, path="each.ipynb")
    each = {
        "id": "each",
        "notebook": "each.ipynb",
        "forEach": names,
        "if": "index > 41",
        "inputs": {"region": "${item}"},
        "retry": {"attempts": 2, "delay": "1s"},
    }
    write_yaml(server.root / "workflow.yaml", workflow={"steps": [each]})
    server.call("apply", definition=following())
    asked = server.call("run", key="job")["occurrence"]
    panel = lab.open().dashboard()
    button(panel, "job").click()
    expect(button(panel, "Step each: Failed, 1 of 45 failed")).to_be_visible(timeout=90_000)
    items, shown = region(panel, "Items"), region(panel, "Selected item")
    expect(items.get_by_role("listitem")).to_have_text([re.compile("Failed.*region 44")])
    expect(shown.get_by_role("alert")).to_contain_text("No data")
    lab.command("application:toggle-left-area")
    lab.check_looks("items")
    shown.get_by_text("Attempt 1, try 1: Failed").click()
    expect(region(shown, "Attempt 1, try 1")).to_contain_text("assert region")
    button(items, "All 45").click()
    button(items, "Next page").click()
    row(items, "region 21").click()
    expect(shown.get_by_text("Its condition was false")).to_be_visible()
    lab.photograph("all-items")
    button(items, "Failed 1").click()

    button(shown, "Open notebook").click()
    banner = lab.page.locator(".ja-record")
    expect(banner).to_contain_text("(step each, for region 44)")
    lab.dashboard()
    button(panel, "job").click()
    button(shown, "Edit the source").click()
    cell = lab.page.get_by_role("tabpanel", name="each.ipynb").locator(".jp-mod-active .cm-content")
    expect(cell).to_contain_text("assert region")
    cell.fill("print('Mended', region)")
    lab.dashboard()
    button(panel, "job").click()
    button(panel, "Retry from each").click()
    button(lab.page.get_by_role("dialog"), "Save").click()
    expect(panel.get_by_role("button", name=re.compile("^Step each: Succeeded"))).to_be_visible()
    expect(panel.get_by_text(re.compile("publish", re.IGNORECASE))).to_have_count(0)
    ids = {"key": "job", "occurrenceId": asked["occurrenceId"], "step": "each"}
    ran = server.call("list_items", **ids, status="succeeded")["items"]
    assert [item["attempt"] for item in ran] == [1, 2, 1]


def test_a_thousand_items_show_live_output_and_a_retry_says_when(lab, server):
    cells = parameters("n = 0"), "print('Busy with', n)", WAIT_FOR_GO
    server.notebook(*cells, path="many/each.ipynb")
    server.notebook("raise OSError('Not yet')", path="many/flaky.ipynb")
    each = {"forEach": list(range(1000)), "if": "item == 999", "inputs": {"n": "${item}"}}
    steps = [
        {"id": "each", "notebook": "many/each.ipynb", **each},
        {"id": "flaky", "notebook": "many/flaky.ipynb", "retry": {"attempts": 2, "delay": "1h"}},
    ]
    write_yaml(server.root / "workflow.yaml", workflow={"steps": steps})
    server.call("apply", definition=following(key="many"))
    server.call("run", key="many")
    panel = lab.open().dashboard()
    button(panel, "many").click()
    button(panel, "Step each: Running, 999 of 1,000 ended").click()
    items = region(panel, "Items")
    expect(items).to_contain_text("Page 1 of 50")
    button(items, "Running 1").click()
    expect(items.frame_locator("iframe").get_by_text("Busy with 999")).to_be_visible()
    lab.photograph("live-item")
    (server.root / "many/go").touch()
    expect(button(items, "Succeeded 1")).to_be_visible()
    panel.get_by_role("button", name=re.compile("^Step flaky")).click()
    shown = region(panel, "Selected step")
    expect(shown.get_by_role("alert")).to_contain_text("Not yet")
    expect(shown.get_by_text(re.compile(r"Try 2 is due .*, in \d+ minutes"))).to_be_visible()
    lab.photograph("awaited-try")
    button(panel, "Cancel").click()
    expect(button(panel, "Step flaky: Cancelled")).to_be_visible()


def test_a_chain_is_offered_what_was_recorded(lab, server):
    server.notebook(f"{RECORD}('rows', 7)", path="first.ipynb")
    server.notebook(parameters("limit: int = 0"), path="second.ipynb")
    server.apply("first", path="first.ipynb")
    server.run("first")
    panel = lab.open().dashboard()
    button(panel, "New").click()
    field(panel, "Notebook").fill("second.ipynb")
    field(panel, "When").select_option("Another automation ends")
    field(panel, "Its key").fill("first")
    field(panel, "Source of limit").select_option("Field of the event")
    field(panel, "limit int").select_option("outputs.rows")
    field(region(panel, "Sample event"), "outputs.rows").fill("5")
    field(region(panel, "Sample event"), "key").fill("first")
    field(region(panel, "Sample event"), "status").fill("succeeded")
    expect(region(panel, "Sample event").locator("dl")).to_have_text("limit5")
    lab.photograph("chain")
    button(panel, "Create").click()
    expect(panel.get_by_role("heading", name="second")).to_be_visible()
    assert rule_of(server, "second")["action"]["eventInputs"] == {"limit": "outputs.rows"}


def test_a_widget_makes_a_workflow_and_the_file_browser_keeps_it_whole(lab, server):
    server.notebook(parameters("day: str = ''"), path="part.ipynb")
    editor = lab.widgets("from jupyter_automation.widgets import Editor", "Editor()")
    button(editor, "Workflow").click()
    lab.photograph("workflow-form")
    field(editor, "Manifest").fill("made.yaml")
    button(editor, "Edit the steps").click()
    field(editor, "Notebook to add").fill("part.ipynb")
    button(editor, "Add step").click()
    editor.get_by_text("The workflow’s title and inputs").click()
    field(editor, "Input of the workflow").fill("when")
    button(editor, "Add input").click()
    field(editor, "Default of when").fill("today")
    field(editor, "day str").fill("${inputs.when}")
    button(editor, "Save").click()
    expect(editor.get_by_text("Saved, valid")).to_be_visible()
    lab.photograph("steps-in-a-widget")
    button(editor, "Back to the automation").click()
    expect(field(editor, "when string")).to_have_value("today")
    button(editor, "Create").click()
    expect(editor.get_by_text("Applied. made is active.")).to_be_visible()

    def choose(name, command):
        file_item(lab, name).click(button="right")
        lab.page.get_by_role("menuitem", name=re.compile(f"^{command}")).click()

    lab.command("filebrowser:refresh")
    dialog, panel = lab.page.get_by_role("dialog"), lab.panel
    choose("part.ipynb", "Rename")
    lab.page.locator(".jp-DirListing-editor").fill("piece.ipynb")
    lab.page.keyboard.press("Enter")
    expect(dialog).to_contain_text("Step part: part.ipynb becomes piece.ipynb")
    button(dialog, "Update").click()
    choose("made.yaml", "Edit Workflow Steps")
    expect(field(panel, "Notebook")).to_have_value("piece.ipynb")
    field(panel, "Id").fill("renamed")
    choose("made.yaml", "Schedule…")
    expect(panel.get_by_text("Its steps have unsaved changes")).to_be_visible()
    lab.photograph("workflow-form-unsaved")
    button(panel, "Run").click()
    button(panel, "Go on without them").click()
    expect(button(panel, "Step part: Succeeded")).to_be_visible()
