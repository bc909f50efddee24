"""Reading an automation's history, and the ways from a failure to its repair."""

import re
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.browser.lab import button, field, region, row
from tests.support.manifests import on, starting, step, write_workflow
from tests.support.notebooks import WAIT_FOR_GO, cron, markdown, parameters
from tests.support.server import eventually

NARROW = 600
WAY_TO = """element => element === document.activeElement ? null
    : element.compareDocumentPosition(document.activeElement) & 4 ? 'Shift+Tab' : 'Tab'"""


def show(desk, key):
    panel = desk.dashboard()
    button(panel, key).click()
    return panel, region(panel, "Selected occurrence")


def rows_of(scope):
    return scope.get_by_role("list", name="Occurrences").get_by_role("button")


def press(desk, control):
    """By keyboard, from wherever the focus is."""
    expect(control).to_be_enabled()
    for _ in range(60):
        if (key := control.evaluate(WAY_TO)) is None:
            return desk.page.keyboard.press("Enter")
        desk.page.keyboard.press(key)
    pytest.fail(f"Tab does not reach {control}.")


def active_cell(desk, path):
    notebook = desk.page.get_by_role("tabpanel", name=path.rpartition("/")[2], exact=True)
    return notebook.locator(".jp-Cell.jp-mod-active .cm-content")


@pytest.fixture
def narrow_and_dark(desk):
    width = desk.page.viewport_size["width"]
    desk.set_theme("JupyterLab Dark")
    desk.resize(NARROW)
    yield desk
    desk.set_theme("JupyterLab Light")
    desk.resize(width)


def test_rows_differ_and_the_pane_keeps_to_what_is_wanted(desk, server):
    server.set_clock(int(datetime(2027, 3, 1, 12, tzinfo=UTC).timestamp() * 1000))
    server.notebook(parameters("n = 1"), "print('Share', 12 // n)", path="pages.ipynb")
    server.apply("pages", cron("30 5 * * *", "Asia/Tokyo"), path="pages.ipynb")
    for n in (*range(1, 10), 0):
        server.run("pages", inputs={"n": n})
    panel, detail = show(desk, "pages")
    expect(rows_of(panel)).to_contain_text(["On request, with n = 0", "On request, with n = 9"])
    expect(detail.get_by_role("alert")).to_contain_text("ZeroDivisionError")

    server.set_clock(server.call("get", key="pages")["nextDueAtMs"])
    server.call("due")
    expect(rows_of(panel).first).to_contain_text(
        re.compile(r"Succeeded.*2 Mar.*05:30 GMT\+9.*On schedule")
    )
    expect(detail.get_by_role("alert")).to_contain_text("ZeroDivisionError")
    desk.check_looks("history")

    field(panel, "Status").select_option("Succeeded")
    button(panel, "Next page").click()
    row(panel, "with n = 2").click()
    button(panel, "State").click()
    button(panel, "Occurrences").click()
    layouts = f"{server.url}lab/api/workspaces"
    eventually(lambda: "jupyter-automation:panel" in server.http.get(layouts).text)
    desk.page.reload()
    expect(panel.get_by_text("Page 2")).to_be_visible()
    expect(field(panel, "Status")).to_have_value("succeeded")
    expect(detail.frame_locator("iframe").get_by_text("Share 6")).to_be_visible()

    for name, cause in [("Run again", "On request, with n = 2"), ("Run", "On request")]:
        count = len(server.history("pages"))
        button(panel, name).click()
        expect(panel.get_by_text("Page 1")).to_be_visible()
        expect(field(panel, "Status")).to_have_value("")
        expect(rows_of(panel).first).to_have_attribute("aria-pressed", "true")
        expect(detail.get_by_text(cause, exact=True)).to_be_visible()
        assert len(server.history("pages")) == count + 1
        field(panel, "Status").select_option("Succeeded")
        button(panel, "Next page").click()


def test_a_widget_shows_output_live_and_opens_the_failing_cell(lab, server):
    more = WAIT_FOR_GO.replace("'go'", "'more'")
    server.notebook(
        "from IPython.display import HTML\nHTML('<b>Loading</b>')",
        f"print('first\\n' * 90, flush=True)\n{more}\nprint('second', flush=True)\n{WAIT_FOR_GO}",
        "1 / 0",
        "print('never')",
        path="live/slow.ipynb",
    )
    server.apply("live", path="live/slow.ipynb")
    server.run("live", waitSeconds=0)
    widget = lab.widgets("from jupyter_automation.widgets import *\nOccurrences(key='live')")
    body = widget.frame_locator("iframe").locator("body")
    expect(body).to_contain_text(re.compile("Loading.*first", re.DOTALL))
    body.evaluate("() => { window.isTheSamePage = true }")
    (server.root / "live/more").touch()
    expect(body).to_contain_text("second")
    lab.photograph("live-widget")
    assert body.evaluate("body => isTheSamePage && body.offsetHeight - scrollY - innerHeight < 5")

    (server.root / "live/go").touch()
    button(widget, "Cell 3").click()
    expect(active_cell(lab, "slow.ipynb")).to_have_text("1 / 0")


def test_a_waiting_retry_is_repaired_by_keyboard(narrow_and_dark, server):
    desk, keyboard = narrow_and_dark, narrow_and_dark.page.keyboard
    cells = [*(markdown(f"## Part {n}") for n in range(30)), "print('So far')", "1 / 0", "2"]
    server.notebook(*cells, path="mend.ipynb")
    server.apply("mend", path="mend.ipynb", policy={"retry": {"attempts": 3, "delay": "30m"}})
    server.run("mend", waitSeconds=0)
    clicks, panel = desk.clicks, desk.dashboard()
    detail = region(panel, "Selected occurrence")
    press(desk, button(panel, "mend"))
    expect(detail.get_by_role("alert")).to_contain_text("Attempt 1: cell 32: ZeroDivisionError")
    expect(detail).to_contain_text(re.compile(r"Attempt 2 is due .*\d\d:\d\d:\d\d, in \d+ minutes"))
    expect(button(detail, "Edit the source")).to_be_visible()
    desk.photograph("waiting-narrow")

    server.notebook("'A new first cell'", *cells, path="mend.ipynb")
    press(desk, button(detail, "Cell 32"))
    expect(active_cell(desk, "mend.ipynb")).to_have_text("1 / 0")
    expect(active_cell(desk, "mend.ipynb")).to_be_in_viewport()
    expect(desk.page.locator(".jp-Cell.jp-mod-active")).to_be_focused()
    desk.photograph("source-narrow")
    keyboard.press("Enter")
    expect(active_cell(desk, "mend.ipynb")).to_be_focused()
    keyboard.press("Control+a")
    keyboard.type("40 + 2")
    desk.dashboard()
    press(desk, button(panel, "mend"))
    press(desk, button(detail, "Retry now"))
    expect(button(desk.page.get_by_role("dialog"), "Save")).to_be_focused()
    keyboard.press("Enter")
    expect(detail.get_by_role("heading", name="Succeeded")).to_be_visible()
    expect(detail).to_be_focused()

    press(desk, detail.get_by_text("Attempt 1: Failed"))
    earlier = region(detail, "Attempt 1")
    expect(earlier.locator("pre")).to_contain_text(["1 / 0", "division by zero"])
    expect(earlier.frame_locator("iframe").get_by_text("So far")).to_be_attached()
    desk.photograph("attempts-narrow")
    assert desk.serious_faults() == []
    press(desk, button(earlier, "Open notebook"))
    name = server.ended(server.history("mend")[0])["detail"]["attempts"][0]["outputPath"]
    expect(desk.page.get_by_role("tab", name=name.rpartition("/")[2])).to_be_visible()
    press(desk, button(desk.page.locator(".ja-record"), "Show the run"))
    expect(detail).to_be_visible()
    assert desk.clicks == clicks


def test_an_executed_copy_is_read_only_and_leads_to_its_source(desk, server):
    server.notebook("1", "1 / 0", "3", path="record.ipynb")
    server.apply("record", path="record.ipynb")
    path = server.run("record")["outputPath"]
    before = (server.root / path).read_bytes()
    desk.command("docmanager:open", path=path)
    banner = desk.page.locator(".ja-record")
    expect(banner).to_contain_text("This is the record of a run of record, so it is read-only.")
    desk.page.locator(".jp-Cell .cm-content").nth(1).click()
    desk.page.keyboard.type("spoilt")
    expect(active_cell(desk, path)).to_have_text("1 / 0")
    desk.photograph("record")
    desk.command("notebook:delete-cell")
    assert not desk.page.evaluate("jupyterapp.commands.isEnabled('docmanager:save')")
    assert not desk.page.evaluate("jupyterapp.shell.currentWidget.context.model.dirty")
    desk.command("docmanager:save-all")
    desk.photograph("record-saved")
    assert server.http.get(f"{server.url}api/kernels").json() == []

    button(banner, "Edit the source").click()
    expect(desk.page.get_by_role("tab", name="record.ipynb", selected=True)).to_be_visible()
    expect(active_cell(desk, "record.ipynb")).to_have_text("1 / 0")
    assert (server.root / path).read_bytes() == before
    desk.wait_for_kernel()
    desk.command("docmanager:save")

    desk.command("docmanager:open", path=path)
    desk.page.evaluate("path => jupyterapp.serviceManager.contents.rename(path, 'own.ipynb')", path)
    expect(banner).to_be_hidden()
    active_cell(desk, "own.ipynb").fill("'Mine now'")
    desk.command("docmanager:save")
    assert "Mine now" in (server.root / "own.ipynb").read_text()


def test_a_text_notebook_opens_at_the_cells_line(desk, server):
    (server.root / "text.py").write_text("# %%\n" + "x = 1\n" * 200 + "# %%\n1 / 0\n# %%\n3\n")
    server.apply("text", path="text.py")
    server.run("text")
    _, detail = show(desk, "text")
    button(detail, "Edit the source").click()
    expect(desk.page.locator(".jp-FileEditor").get_by_text("1 / 0")).to_be_in_viewport()
    cursor = "jupyterapp.shell.currentWidget.content.editor.getCursorPosition().line"
    assert desk.page.evaluate(cursor) == 202


def test_skipped_events_are_all_named_and_run(desk, server):
    server.notebook(parameters("who = ''"), "print('Hello', who)", path="greet.ipynb")
    made = server.apply("greet", on("custom.came"), path="greet.ipynb", eventInputs={"who": "name"})
    server.call("pause", key="greet", expectedActivationId=made["activationId"])
    for name in ("north", "south", "<b>west</b>"):
        server.call("emit", event="custom.came", fields={"name": name})
    panel, detail = show(desk, "greet")
    events = detail.get_by_role("list", name="Skipped events").get_by_role("listitem")
    expect(events).to_contain_text(['"north"', '"south"', '"<b>west</b>"'])
    button(detail, 'Run for name = "south"').click()
    expect(events.nth(1)).to_contain_text("Succeeded")
    desk.check_looks("skipped-events")
    button(detail, "Run all that have not run").click()
    expect(events).to_contain_text(["Succeeded"] * 3)
    ran = [each["event"]["fields"]["name"] for each in server.history("greet")[1:]]
    assert ran == ["south", "north", "<b>west</b>"]
    button(events.nth(1), "Succeeded").click()
    expect(panel.frame_locator("iframe").get_by_text("Hello south")).to_be_visible()


def test_a_wide_graph_opens_on_its_failure_and_retry_tells_of_an_edit(narrow_and_dark, server):
    desk, name = narrow_and_dark, "train_forecast_model_for_the_west"
    server.notebook("1", path="wide/fine.ipynb")
    server.notebook("1", "1 / 0", path="wide/train.ipynb")
    steps = [step(f"train_forecast_{n}", notebook="fine.ipynb") for n in range(6)]
    steps.append(step(name, notebook="train.ipynb"))
    path = write_workflow(server.root, *steps, path="wide/workflow.yaml", key="wide")
    server.call("publish_workflow", path=path)
    server.call("apply", definition=starting("wide", workflow="wide"))
    failed = server.run("wide")
    panel = desk.dashboard()
    detail = region(panel, "Selected occurrence")
    press(desk, button(panel, "wide"))
    expect(button(detail, f"Step {name}: Failed")).to_be_in_viewport(ratio=1)
    labels = detail.locator(".ja-step strong")
    assert labels.evaluate_all("all => all.filter(l => l.scrollWidth > l.clientWidth).length") == 0
    expect(detail.get_by_text("once a new version is published")).to_be_visible()

    server.notebook("1", "2", path="wide/train.ipynb")
    expect(panel.get_by_text("wide/train.ipynb changed after")).to_be_visible()
    press(desk, button(detail, f"Retry from {name}"))
    expect(detail.get_by_text("wide/train.ipynb changed after")).to_be_visible()
    expect(button(detail, "Not now")).to_be_focused()
    desk.photograph("frozen-narrow")
    assert desk.serious_faults() == []
    assert server.ended(failed)["attempt"] == 1
    press(desk, button(detail, "Retry without the changes"))
    expect(region(detail, "Selected step").get_by_text("Attempt 1: Failed")).to_be_visible()
    expect(button(detail, f"Step {name}: Failed")).to_be_visible()

    write_workflow(server.root, *steps, path=path, key="wide", version="1.0.1")
    server.call("publish_workflow", path=path)
    press(desk, button(detail, f"Retry from {name}"))
    expect(button(detail, f"Step {name}: Succeeded")).to_be_visible()
    expect(panel.get_by_text("wide/train.ipynb changed after")).to_have_count(0)
