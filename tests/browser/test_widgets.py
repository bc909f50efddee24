"""The widgets as ipywidgets, in a real kernel."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from tests.browser.lab import button, field, row
from tests.support.notebooks import WAIT_FOR_GO, cron
from tests.support.server import eventually

IMPORTS = (
    "from ipywidgets import Dropdown, Label, Text, VBox, dlink, link\n"
    "from jupyter_automation.widgets import *\n"
)
EXECUTE = """code => {
    jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestExecute({code})
}"""


def test_traits_link_to_each_other_and_to_stock_widgets(lab, server):
    server.notebook("1")
    for key in ("first", "second"):
        server.apply(key, cron("0 9 * * *"))
    occurrence = server.run("second")
    widgets = lab.widgets(
        IMPORTS
        + "pick, said = Dropdown(options=['first', 'second'], description='Pick'), Label()\n"
        "editor, upcoming = Editor(key='first'), Upcoming()\n"
        "history, state = Occurrences(), State()\n"
        "for each in (editor, history, state):\n"
        "    dlink((pick, 'value'), (each, 'key'))\n"
        "dlink((editor, 'declaration'), (upcoming, 'declaration'))\n"
        "def say(change):\n"
        "    said.value = f'{change.name} is {change.new}'\n"
        "editor.observe(say, 'valid')\n"
        "history.observe(say, 'occurrence_id')\n"
        "state.observe(say, 'state')\n"
        "VBox([pick, said, editor, upcoming, history, state])"
    )
    editor, upcoming, history, state = (widgets.nth(index) for index in range(4))
    said = lab.page.locator(".widget-label").last
    expect(history).to_contain_text("It has not run yet")
    field(editor, "Time").fill("10:15")
    expect(upcoming.locator("time").first).to_contain_text("10:15")
    expect(editor.get_by_text("Valid", exact=True)).to_be_visible()
    field(editor, "Cron expression").fill("never")
    expect(said).to_have_text("valid is False")

    field(lab.page, "Pick").select_option("second")
    expect(field(editor, "Key")).to_have_value("second")
    expect(said).to_have_text("valid is True")
    history.get_by_role("listitem").get_by_role("button").click()
    expect(said).to_have_text(f"occurrence_id is {occurrence['occurrenceId']}")
    field(state, "State").fill('{"n": 1}')
    button(state, "Save").click()
    expect(said).to_have_text("state is {'n': 1}")
    assert lab.serious_faults() == []

    button(history, "Open notebook").click()
    name = occurrence["outputPath"].rpartition("/")[2]
    expect(lab.page.get_by_role("tab", name=name)).to_be_visible()


def test_the_cell_magic_applies_with_its_button(lab, server):
    server.notebook("1")
    editor = lab.widgets(
        "%load_ext jupyter_automation",
        "%%automation\nschemaVersion: '1.0'\nautomation:\n  key: magic\n"
        "  trigger: {type: interval, every: 2h}\n  action: {type: notebook.run, path: job.ipynb}",
    )
    expect(editor.locator(".ja-slots li").first).to_contain_text("in 2 hours")
    assert server.call("list")["automations"] == []
    lab.photograph("magic")
    button(editor, "Create").press("b")  # To the notebook, this would mean a new cell.
    field(editor, "When").press("ArrowUp")
    expect(field(editor, "When")).to_have_value("cron")
    field(editor, "When").press("ArrowDown")
    field(editor, "Every").fill("2h")
    expect(lab.page.locator(".jp-Cell")).to_have_count(2)
    button(editor, "Create").click()
    expect(editor.get_by_text("Applied. magic is active.")).to_be_visible()
    assert server.call("get", key="magic")["description"] == "Every 2 hours"


def test_a_widget_outwaits_a_busy_kernel_and_says_when_it_has_restarted(lab, server):
    server.notebook("1")
    server.apply("patient", cron("0 9 1 1 *"))
    lab.page.clock.install()
    # With a subshell, a busy kernel would answer. Older kernels have none.
    settings = f"{server.url}lab/api/settings/@jupyterlab/apputils-extension:kernels-settings"
    raw = json.dumps({"commsOverSubshells": "disabled"})
    server.http.put(settings, json={"raw": raw}).raise_for_status()
    widgets = lab.widgets(IMPORTS + "display(Dashboard(), Upcoming())")
    widget, slots = widgets.first, widgets.last.locator("time")
    expect(row(widget, "patient")).to_be_visible()
    expect(slots).to_have_count(10)
    lab.page.evaluate(EXECUTE, WAIT_FOR_GO)
    eventually((server.root / "waiting").exists)

    button(widget, "Run patient").click()
    lab.page.clock.fast_forward("02:00")
    expect(widget.get_by_text("Waiting for the kernel.")).to_be_visible()
    lab.photograph("kernel-busy")
    expect(widget.get_by_role("alert")).to_have_count(0)
    assert server.history("patient") == []
    (server.root / "go").touch()
    expect(row(widget, "patient")).to_contain_text("Succeeded")
    expect(widget.get_by_text("Waiting for the kernel.")).to_have_count(0)
    assert len(server.history("patient")) == 1

    lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(widget.get_by_text("The kernel has restarted or stopped")).to_be_visible()
    expect(button(widget, "Run patient")).to_be_disabled()
    lab.page.clock.fast_forward("00:20")
    expect(widget.get_by_role("alert")).to_have_count(0)
    expect(slots).to_have_count(10)
    lab.photograph("kernel-restarted")
    assert lab.serious_faults() == []
    lab.wait_for_kernel()
    lab.command("notebook:run-all-cells")
    expect(button(widget, "Run patient")).to_be_enabled()

    lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    expect(widget.get_by_text("The kernel has restarted or stopped")).to_be_visible()


@pytest.mark.parametrize("saves_state", [False, True])
def test_a_saved_notebook_shows_a_table_and_holds_no_token(make_lab, lab, server, saves_state):
    server.notebook("1")
    server.apply(f"saved.{saves_state:d}", cron("0 9 * * *"), title="<b>Saved</b> report")
    settings = f"{server.url}lab/api/settings/@jupyter-widgets/jupyterlab-manager:plugin"
    raw = json.dumps({"saveState": saves_state})
    server.http.put(settings, json={"raw": raw}).raise_for_status()
    (server.root / "address").write_text(f"{server.url} {server.token}")
    widgets = lab.widgets(
        IMPORTS + "import jupyter_automation as ja\n"
        "display(Dashboard(client=ja.connect(*open('address').read().split())), Upcoming())"
    )
    expect(widgets).to_contain_text(["<b>Saved</b> report"] * 2)
    expect(lab.page.locator(".ja-snapshot:visible")).to_have_count(0)
    lab.command("docmanager:save")

    path = lab.page.evaluate("jupyterapp.shell.currentWidget.context.path")
    saved = eventually(lambda: "ja-snapshot" in (text := (server.root / path).read_text()) and text)
    assert ("widget-state+json" in saved) == saves_state
    (card,) = server.home.glob("runtime/automation-*.json")
    for secret in (server.token, json.loads(card.read_text())["secret"]):
        assert secret not in saved

    shutil.copy(server.root / path, server.root / f"copy-{path}")
    reader = make_lab(server).open()
    reader.command("docmanager:open", path=f"copy-{path}", kernelPreference={"shouldStart": False})
    tables = reader.page.locator(".ja-snapshot:visible")
    expect(tables).to_contain_text(["<b>Saved</b> report"] * 2)
    expect(reader.page.locator(".jp-OutputArea-child:visible")).to_have_count(2)
    reader.photograph(f"without-kernel-{saves_state}")
