"""A failed run's held kernel: opening it, mending the cell and continuing."""

import json
import re
import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.browser.lab import SPILLING, THEMES, WIDTHS, button, field, region, rule_of
from tests.browser.test_silence import COUNT_CALLS, SET_HIDDEN
from tests.support.holds import ids
from tests.support.manifests import following, step, write_workflow
from tests.support.notebooks import LOG_START, declaration, parameters, printed, starts
from tests.support.server import eventually

HOLD = {"holdOnFailure": "2h"}
SLOW = f"{LOG_START}\ntotal = 6 * 7"
TYPO, MENDED = "print(totl)", "print(total)"
NOTEBOOK = "jupyterapp.shell.currentWidget"


@pytest.fixture(autouse=True)
def tidy(server):
    yield
    (server.root / "starts.log").unlink(missing_ok=True)
    for held in server.call("overview")["held"]:  # It would outlive the server.
        server.request("release_kernel", **ids(held))


def apply(server, definition):
    """An earlier test may have used the key."""
    removed = server.call("list", status="removed")["automations"]
    again = (
        {"recreate": True, "expectedActivationId": removed[0]["activationId"]} if removed else {}
    )
    server.call("apply", definition=definition, **again)


def fail(server, *cells, **fields):
    server.notebook(*(cells or (SLOW, TYPO)), path=fields.get("path", "job.ipynb"))
    apply(server, declaration(policy=HOLD, title="Train <b>it</b>", **fields))
    return server.run()


def banner_of(lab):
    return region(lab.page, "Working copy")  # Those of hidden tabs have no role.


def expect_held(lab):
    expect(banner_of(lab)).to_contain_text("You are in its kernel")
    lab.wait_for_kernel()


def active_editor(lab):
    return lab.page.locator(".ja-working-copy:visible .jp-Cell.jp-mod-active .cm-content")


def retype(lab, index, source):
    lab.page.evaluate(
        f"([n, text]) => {NOTEBOOK}.model.cells.get(n).sharedModel.setSource(text)", [index, source]
    )


def scratch(lab, source):
    """Runs it in a new last cell, and gives that cell's outputs."""
    lab.page.evaluate(
        f"""source => {{
            const {{model, content}} = {NOTEBOOK};
            model.sharedModel.addCell({{cell_type: "code", source}});
            content.activeCellIndex = content.widgets.length - 1;
            jupyterapp.commands.execute("notebook:run-cell");
        }}""",
        source,
    )
    return lab.page.locator(".ja-working-copy:visible .jp-Cell.jp-mod-active .jp-OutputArea")


def sources(file):
    return ["".join(cell["source"]) for cell in json.loads(file.read_text())["cells"]]


def kernel_ids(server):
    return [each["id"] for each in server.http.get(f"{server.url}api/kernels").json()]


def check_banner(lab, view):
    """As it is now, and in the dark theme in a narrow window."""
    lab.photograph(f"{view}-light")
    assert lab.serious_faults() == []
    width = lab.page.viewport_size["width"]
    light, dark = THEMES
    lab.set_theme(dark)
    lab.resize(WIDTHS["panel"])
    lab.photograph(f"{view}-dark-narrow")
    assert banner_of(lab).evaluate(SPILLING) == []
    assert lab.serious_faults() == []
    lab.resize(width)
    lab.set_theme(light)


def test_the_whole_story(lab, server, monkeypatch):
    page, banner = lab.page, banner_of(lab)
    lab.open().command("application:toggle-left-area")
    cells = [parameters("rate = 1"), SLOW, TYPO]
    failed = fail(server, *cells, path="ml/train.ipynb", inputs={"rate": 2})
    held = region(lab.dashboard(), "Held kernels")
    expect(held).to_contain_text(re.compile(r"Train <b>it</b> failed in cell 3.* MiB"))
    lab.photograph("held-dashboard")
    button(held, "Train <b>it</b>").click()
    expect(lab.panel).to_contain_text("Its kernel is held, with every variable, until")
    lab.photograph("held-occurrence")
    button(lab.panel, "Debug").click()
    expect_held(lab)
    expect(active_editor(lab)).to_have_text(TYPO)
    expect(active_editor(lab)).to_be_focused()
    expect(lab.schedule_button()).to_be_hidden()
    lab.photograph("held-copy")

    debugger = scratch(lab, "%debug")
    debugger.locator("input").fill("p total + rate")
    page.keyboard.press("Enter")
    expect(debugger).to_contain_text("44")
    button(banner, "Continue").click()
    expect(banner).to_contain_text("leave the debugger")
    lab.photograph("held-busy")
    page.keyboard.press("Escape")
    debugger.locator("input").fill("q")
    page.keyboard.press("Enter")
    lab.wait_for_kernel()
    # Asked directly, since the completer's menu gives up after a second.
    completion = page.evaluate(
        f"{NOTEBOOK}.sessionContext.session.kernel.requestComplete({{code: 'tot', cursor_pos: 3}})"
    )
    assert "total" in completion["content"]["matches"]
    endless = scratch(lab, "import time\nprint('asleep', flush=True)\ntime.sleep(600)")
    expect(endless).to_contain_text("asleep")
    lab.command("notebook:interrupt-kernel")
    expect(endless).to_contain_text("KeyboardInterrupt")
    plot = scratch(lab, "import matplotlib.pyplot as plt\nplt.plot([1, total]);")
    expect(plot.locator("img")).to_be_visible()
    widget = scratch(
        lab,
        "from ipywidgets import Button\nb = Button(description='Ask')\n"
        "b.on_click(lambda _: setattr(b, 'description', str(total)))\nb",
    )
    button(widget, "Ask").click()
    expect(button(widget, "42")).to_be_visible()

    (kernel_id,) = kernel_ids(server)
    monkeypatch.setattr("tests.support.server.free_port", lambda: server.port)
    server.stop()
    server.start()
    eventually(lambda: page.wait_for_timeout(100) or kernel_ids(server) == [kernel_id])
    expect_held(lab)
    if (dismiss := button(page.get_by_role("dialog"), "Close")).count():
        dismiss.click()
    expect(scratch(lab, "total * 1000")).to_contain_text("42000")

    page.evaluate(f"{NOTEBOOK}.content.activeCellIndex = 3")
    lab.command("notebook:enter-edit-mode")
    expect(active_editor(lab)).to_have_text(TYPO)
    active_editor(lab).fill(MENDED)
    button(banner, "Continue").click()
    expect(banner.locator(".ja-removed")).to_have_text(f"-{TYPO}")
    expect(banner.locator(".ja-added")).to_have_text(f"+{MENDED}")
    expect(banner).to_contain_text("5 cells that you added or deleted will stay out")
    expect(button(banner, "Save and continue")).to_be_focused()
    check_banner(lab, "held-diff")
    button(banner, "Save and continue").press("Enter")
    expect(banner).to_contain_text("The run succeeded, continuing from cell 3.")
    lab.photograph("held-succeeded")
    assert sources(server.root / "ml/train.ipynb") == ["rate = 1", SLOW, MENDED]
    assert printed(server.root / server.ended(failed)["outputPath"]) == "42\n"
    assert len(starts(server.root / "ml")) == 1

    button(banner, "Show the result").click()
    lab.panel.get_by_text("Run by hand before that").click()
    expect(lab.panel).to_contain_text("total * 1000")
    lab.photograph("held-result")
    eventually(lambda: kernel_ids(server) == [])


def test_a_link_a_reload_and_a_closed_tab_keep_the_held_kernel(lab, server):
    settings = f"{server.url}lab/api/settings/@jupyterlab/notebook-extension:tracker"
    raw = '{"kernelShutdown": true, "autoStartDefaultKernel": true}'
    server.http.put(settings, json={"raw": raw}).raise_for_status()
    failed = fail(server, SLOW, *["pass"] * 30, TYPO)
    lab.page.add_init_script(COUNT_CALLS)
    lab.open(failed["held"]["path"])
    expect_held(lab)
    expect(active_editor(lab)).to_have_text(TYPO)
    expect(active_editor(lab)).to_be_in_viewport()
    (kernel_id,) = kernel_ids(server)

    lab.command("docmanager:save")
    lab.command("application:close")
    lab.command("docmanager:open", path=failed["outputPath"])
    button(lab.page, "Debug").click()
    expect_held(lab)
    expect(active_editor(lab)).to_be_focused()
    expect(active_editor(lab)).to_be_in_viewport()
    active_editor(lab).fill("total")
    lab.page.keyboard.press("Control+Enter")
    expect(lab.page.locator(".ja-working-copy .jp-mod-active .jp-OutputArea")).to_contain_text("42")
    assert kernel_ids(server) == [kernel_id]
    assert len(server.http.get(f"{server.url}api/sessions").json()) == 1

    lab.command("docmanager:save")
    lab.page.clock.install()  # Last, since a long notebook is drawn in idle time, which it lacks.
    lab.page.reload()
    expect_held(lab)

    lab.page.evaluate(SET_HIDDEN, True)
    lab.page.evaluate("calls.panel = 0")
    lab.page.clock.run_for(20_000)
    assert lab.page.evaluate("calls.panel") == 0
    lab.page.evaluate(SET_HIDDEN, False)
    assert kernel_ids(server) == [kernel_id]
    server.http.put(settings, json={"raw": "{}"})


def test_a_restart_or_release_says_so_and_offers_a_retry(lab, server):
    banner, failed = banner_of(lab), fail(server)
    lab.open(failed["held"]["path"])
    expect_held(lab)
    lab.page.evaluate("void jupyterapp.commands.execute('notebook:restart-kernel')")
    button(lab.page, "Confirm Kernel Restart").click()
    expect(banner).to_contain_text("no longer held. The kernel was restarted in Jupyter")
    lab.photograph("held-restarted")
    expect(lab.page.get_by_role("dialog")).to_have_count(0)
    button(banner, "Retry").click()
    expect_held(lab)
    assert len(starts(server.root)) == 2

    button(banner, "Release").click()
    lab.photograph("held-release")
    button(banner, "Release the kernel").click()
    expect(banner).to_contain_text("It was released on request.")
    eventually(lambda: kernel_ids(server) == [])
    lab.command("docmanager:save")
    lab.page.reload()
    button(banner, "Train <b>it</b>").click()
    expect(lab.panel).to_contain_text("Its kernel is no longer held. It was released on request.")
    assert kernel_ids(server) == []


def test_a_second_failure_an_open_source_and_a_conflict(lab, server):
    banner, source = banner_of(lab), server.root / "job.ipynb"
    failed = fail(server, SLOW, "n = 1", TYPO, "1 / 0")
    lab.open("job.ipynb")
    retype(lab, 1, "n = 2")
    lab.command("docmanager:open", path=failed["held"]["path"])
    expect_held(lab)
    retype(lab, 2, MENDED)
    button(banner, "Continue").click()
    button(lab.page.get_by_role("dialog"), "Save").click()
    expect(banner).to_contain_text("Cell 2 has changed since it ran")
    lab.photograph("held-earlier")
    button(banner, "Save and continue from cell 2").click()
    expect(banner).to_contain_text("The run failed again. You are in its kernel")
    expect(active_editor(lab)).to_have_text("1 / 0")
    expect(lab.page.locator(".ja-working-copy")).to_have_count(1)
    expect(lab.page.locator(".jp-NotebookPanel:not(.ja-working-copy)")).to_contain_text(MENDED)

    retype(lab, 3, "1 / 1")
    lab.page.evaluate(
        "[...jupyterapp.shell.widgets('main')].find(w => w.context?.path === 'job.ipynb').dispose()"
    )
    server.notebook(SLOW, "n = 3", MENDED, "1 / 2")
    button(banner, "Continue").click()
    expect(banner).to_contain_text("has changed since the run, so nothing was written")
    lab.photograph("held-conflict")
    button(banner, "Continue without the edits").click()
    expect(field(banner, "Continue from cell")).to_have_value("2")
    lab.photograph("held-where")
    button(banner, "Continue from there").click()
    expect(banner).to_contain_text("The run succeeded, continuing from cell 2.")
    assert (sources(source)[3], len(starts(server.root))) == ("1 / 2", 1)


def test_a_workflows_item_is_mended_from_its_toast_and_later_steps_run(lab, server):
    server.notebook(parameters("city = ''"), SLOW, "assert city == 'Oslo'", path="each.ipynb")
    server.notebook("print('after')")
    each = step("fit", notebook="each.ipynb", forEach=["Oslo", "Rome"], inputs={"city": "${item}"})
    write_workflow(server.root, each, step("report", "fit"))
    apply(server, following(policy=HOLD))
    lab.dashboard().get_by_role("button", name="job", exact=True).click()
    failed = server.run()
    lab.page.locator(".jp-toast-button", has_text="Debug").click()
    expect_held(lab)
    expect(banner_of(lab)).to_contain_text("step fit, item Rome")
    button(banner_of(lab), "job").click()
    expect(region(lab.panel, "Selected item")).to_contain_text("Its kernel is held")
    lab.photograph("held-workflow")
    button(region(lab.panel, "Selected item"), "Debug").click()
    expect(active_editor(lab)).to_be_focused()
    active_editor(lab).fill("assert city")
    button(banner_of(lab), "Continue").click()
    button(banner_of(lab), "Save and continue").click()
    expect(banner_of(lab)).to_contain_text("The run succeeded")
    assert printed(server.root / server.ended(failed)["outputPath"]) == "after\n"
    assert len(starts(server.root)) == 2


def test_a_slow_failure_suggests_the_policy_and_the_editor_has_it(desk, server):
    server.notebook("1", "print(total)")
    apply(server, declaration())
    server.run()
    with closing(sqlite3.connect(server.store_path)) as store, store:
        store.execute("UPDATE attempts SET started_at_ms = finished_at_ms - 360000")
    panel = desk.dashboard()
    button(panel, "job").click()
    expect(panel).to_contain_text("It ran for 6 min")
    desk.photograph("held-suggestion")
    button(panel, "Hold the kernel next time").click()
    expect(panel).to_contain_text("From now on")
    assert rule_of(server, "job")["policy"]["holdOnFailure"] == "12h"

    failed = server.run()
    server.notebook("1", "print(1)")
    button(panel, "All automations").click()
    button(region(panel, "Held kernels"), "job").click()
    expect(button(panel, "Debug")).to_be_visible()
    desk.check_looks("held")
    button(panel, "Continue").click()
    expect(panel).to_contain_text("Continued from cell 2")
    assert server.call("occurrences", **ids(failed))["occurrences"][0]["status"] == "succeeded"

    button(panel, "Edit").last.click()
    expect(field(panel, "Hold it for")).to_have_value("12h")
    field(panel, "Hold it for").fill("")
    field(panel, "Hold it for").fill("3h")
    expect(panel.locator("textarea")).to_have_value(re.compile("holdOnFailure: 3h"))
    desk.photograph("held-editor")
    field(panel, "If a cell fails, hold the kernel").uncheck()
    expect(panel.locator("textarea")).not_to_have_value(re.compile("holdOnFailure"))
