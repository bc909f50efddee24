"""From an open notebook to a live schedule, and on to its removal."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.lab import button, field, lab_server, row, rule_of
from tests.conftest import end_attempts
from tests.support.notebooks import cron, parameters

CELLS = [
    parameters("top_n: int = 2  # How many to show"),
    "print(f'Showing {top_n}')",
    "share = 100 / top_n",
]


def create(lab, scope, key):
    """With a time and one changed parameter."""
    expect(field(scope, "top_n int")).to_have_value("2")
    field(scope, "Time").click(position={"x": 12, "y": 12})
    lab.page.keyboard.type("0730")
    field(scope, "top_n int").click()
    lab.page.keyboard.press("Control+a")
    lab.page.keyboard.type("5")
    expect(scope.get_by_text("At 07:30")).to_be_visible()
    button(scope, "Create").click()
    expect(button(scope, "Create")).to_have_count(0)

    assert lab.clicks <= 5
    assert lab.server.call("get", key=key)["effectiveStatus"] == "active"
    assert rule_of(lab.server, key)["trigger"] == cron("30 7 * * *", "Europe/Berlin")
    assert rule_of(lab.server, key)["action"]["inputs"] == {"top_n": 5}


def run_and_succeed(scope):
    button(scope, "Run").click()
    expect(scope.frame_locator("iframe").get_by_text("Showing 5")).to_be_visible()


def edit_through_a_conflict(server, scope, key):
    button(scope, "Edit").click()
    field(scope, "top_n int").fill("0")
    button(scope, "Review changes").click()
    expect(scope.locator(".ja-removed")).to_contain_text("top_n: 5")
    expect(scope.locator(".ja-added")).to_contain_text("top_n: 0")

    seen = server.call("get", key=key)
    guards = {
        "expectedActivationId": seen["activationId"],
        "expectedContentHash": seen["contentHash"],
    }
    server.call("update", key=key, patch={"title": "Their title"}, **guards)
    button(scope, "Apply").click()
    expect(scope.get_by_text("Someone else changed this automation")).to_be_visible()
    expect(scope.locator(".ja-added")).to_contain_text(["Their title", "top_n: 0"])
    assert rule_of(server, key)["action"]["inputs"] == {"top_n": 5}

    button(scope, "Merge and review").click()
    button(scope, "Apply").click()
    expect(scope.get_by_text(f"Applied. {key} is active.")).to_be_visible()
    assert rule_of(server, key)["title"] == "Their title"
    assert rule_of(server, key)["action"]["inputs"] == {"top_n": 0}


def fail_and_inspect(scope):
    button(scope, "Run").click()
    detail = scope.get_by_role("region", name="Selected occurrence")
    expect(detail.get_by_role("alert")).to_contain_text("cell 3: ZeroDivisionError")
    expect(detail.locator("pre").first).to_have_text("share = 100 / top_n")
    expect(detail.get_by_text("input top_n 5 → 0")).to_be_visible()
    expect(detail.locator("pre").last).to_contain_text("division by zero")


def pause_and_remove(server, scope, key):
    button(scope, "Pause").click()
    expect(button(scope, "Resume")).to_be_visible()
    assert server.call("get", key=key)["effectiveStatus"] == "paused"
    button(scope, "Remove").click()
    button(scope, "Remove it").click()
    expect(scope.get_by_text("No automations yet")).to_be_visible()
    assert server.call("get", key=key)["effectiveStatus"] == "removed"


def test_a_schedule_takes_two_clicks_and_fires(lab, server):
    server.notebook("print('On time')", path="reports/Quick look.ipynb")
    lab.open("reports/Quick look.ipynb").schedule_button().click()
    button(lab.panel, "Create").click()
    expect(lab.panel.get_by_text("It has not run yet")).to_be_visible()
    assert lab.clicks == 2
    notebook = lab.page.locator(".jp-NotebookPanel").bounding_box()
    assert lab.panel.bounding_box()["x"] >= notebook["x"] + notebook["width"]

    server.set_clock(server.call("get", key="reports.quick-look")["nextDueAtMs"])
    server.call("due")
    expect(lab.panel.get_by_text("On schedule")).to_have_count(2)  # Its row, and its detail.
    expect(lab.panel.frame_locator("iframe").get_by_text("On time")).to_be_visible()


def test_in_the_panel(lab, server):
    server.notebook(*CELLS, path="panel.ipynb")
    lab.open("panel.ipynb").schedule_button().click()
    create(lab, lab.panel, "panel")
    run_and_succeed(lab.panel)
    edit_through_a_conflict(server, lab.panel, "panel")
    fail_and_inspect(lab.panel)

    button(lab.panel, "Open notebook").click()
    executed = lab.page.locator(".jp-NotebookPanel:visible")
    expect(executed.locator(".jp-OutputArea").get_by_text("Showing 0")).to_be_visible()
    assert len(server.http.get(f"{server.url}api/kernels").json()) == 1
    pause_and_remove(server, lab.panel, "panel")


def go_inline(lab, open_notebook):
    lab.server.notebook(*CELLS, path="inline.ipynb")
    lab.server.notebook(
        "from jupyter_automation.widgets import Dashboard, Editor\n"
        "display(Editor('inline.ipynb'), Dashboard())",
        path="desk.ipynb",
    )
    open_notebook("desk.ipynb")
    lab.page.locator("[data-jp-item-name=run] jp-button").click()
    editor, dashboard = (lab.page.locator(".ja-widget").nth(index) for index in (0, 1))
    create(lab, editor, "inline")
    button(row(dashboard, "inline.ipynb"), "inline").click()
    run_and_succeed(dashboard)
    edit_through_a_conflict(lab.server, dashboard, "inline")
    fail_and_inspect(dashboard)
    pause_and_remove(lab.server, dashboard, "inline")


def test_inline(lab):
    go_inline(lab, lab.open)


@pytest.fixture
def notebook_7(tmp_path):
    server = lab_server(tmp_path, module="notebook").start()
    yield server
    server.stop()
    end_attempts(tmp_path)


def test_inline_in_notebook_7(notebook_7, make_lab):
    lab = make_lab(notebook_7)
    go_inline(lab, lambda path: lab.visit(f"notebooks/{path}").wait_for_kernel())
    lab.schedule_button().click()
    expect(field(lab.panel, "Notebook")).to_have_value("desk.ipynb")
    lab.photograph("notebook-7")


def test_by_keyboard_alone(lab, server):
    server.notebook(*CELLS, path="keys.ipynb")
    lab.open("keys.ipynb")
    keyboard, panel = lab.page.keyboard, lab.panel

    def tab_to(control):
        expect(control).to_be_visible()
        element = control.element_handle()
        where = """element => element === document.activeElement ? null
            : element.compareDocumentPosition(document.activeElement) & 4 ? 'Shift+Tab' : 'Tab'"""
        for _ in range(60):
            if (key := element.evaluate(where)) is None:
                return
            keyboard.press(key)
        pytest.fail(f"Tab does not reach {control}.")

    def press(name):
        tab_to(button(panel, name))
        expect(button(panel, name)).to_be_enabled()
        keyboard.press("Enter")

    keyboard.press("Control+Shift+C")
    expect(lab.page.locator(".lm-CommandPalette-input")).to_be_focused()
    keyboard.type("Schedule Notebook")
    expect(lab.page.locator(".lm-CommandPalette-item.lm-mod-active")).to_contain_text("Schedule")
    keyboard.press("Enter")
    tab_to(field(panel, "When"))
    keyboard.press("ArrowDown")
    tab_to(field(panel, "top_n int"))
    keyboard.type("0")
    press("Create")
    press("Run")
    expect(panel.get_by_role("alert")).to_contain_text("ZeroDivisionError")
    assert rule_of(server, "keys")["trigger"]["expression"] == "0 9 * * 1-5"

    press("Edit")
    tab_to(field(panel, "top_n int"))
    keyboard.type("4")
    press("Review changes")
    press("Apply")
    expect(button(panel, "Review changes")).to_be_focused()
    press("Upcoming")
    press("Calendar")
    press("Next month")
    tab_to(panel.get_by_role("button", name=re.compile(": 1 run")).first)
    press("State")
    tab_to(field(panel, "State"))
    keyboard.press("Control+a")
    keyboard.type('{"a": 1}')
    press("Save")
    expect(panel.get_by_text("Version 1")).to_be_visible()
    press("Pause")
    press("Resume")
    expect(button(panel, "Pause")).to_be_enabled()
    press("Remove")
    press("Remove it")
    expect(panel.get_by_text("No automations yet")).to_be_visible()
    assert rule_of(server, "keys")["action"]["inputs"] == {"top_n": 4}
    assert lab.clicks == 0
