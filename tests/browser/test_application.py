"""What the extension adds to JupyterLab."""

import json
import time

from playwright.sync_api import expect

from tests.browser.lab import button, field, lab_server, lose_a_run, row, rule_of
from tests.support.notebooks import WAIT_FOR_GO, cron, every, parameters


def file_item(lab, name):
    return lab.page.locator(".jp-DirListing-item").filter(has_text=name)


def test_the_launcher_and_the_file_browser_need_no_kernel(lab, server):
    server.notebook("1", path="listed.ipynb")
    lab.open().page.locator(".jp-LauncherCard", has_text="Automations").click()
    expect(lab.panel.get_by_text("No automations yet")).to_be_visible()

    def schedule_from_the_menu():
        file_item(lab, "listed.ipynb").click(button="right")
        lab.page.get_by_role("menuitem", name="Schedule…").click()

    schedule_from_the_menu()
    button(lab.panel, "Create").click()
    expect(lab.panel.get_by_role("heading", name="listed")).to_be_visible()
    schedule_from_the_menu()
    expect(button(lab.panel, "Review changes")).to_be_visible()
    assert rule_of(server, "listed")["action"]["path"] == "listed.ipynb"
    assert server.http.get(f"{server.url}api/kernels").json() == []


def test_a_narrow_window_is_not_split(make_lab, lab, server):
    server.notebook("1", path="narrow.ipynb")
    narrow = make_lab(server, width=600).open("narrow.ipynb")
    narrow.command("jupyter-automation:schedule")
    expect(field(narrow.panel, "Notebook")).to_have_value("narrow.ipynb")
    expect(narrow.page.locator("#jp-main-dock-panel > .lm-TabBar")).to_have_count(1)


def test_scheduling_asks_about_unsaved_changes(lab, server):
    path = server.notebook("saved = 1", path="unsaved.ipynb")
    lab.open("unsaved.ipynb").page.locator(".jp-Cell .cm-content").fill("typed = 2")
    dialog = lab.page.get_by_role("dialog")

    lab.schedule_button().click()
    expect(dialog).to_contain_text("unsaved.ipynb has unsaved changes")
    button(dialog, "Cancel").click()
    lab.schedule_button().click()
    expect(lab.panel).to_have_count(0)
    button(dialog, "Don’t Save").click()
    expect(field(lab.panel, "Notebook")).to_have_value("unsaved.ipynb")
    assert "typed = 2" not in path.read_text()

    lab.schedule_button().click()
    with lab.page.expect_response(
        lambda response: response.request.method == "PUT" and "/contents/" in response.url
    ):
        button(dialog, "Save").click()
    assert json.loads(path.read_text())["cells"][0]["source"] == ["typed = 2"]


def test_a_rename_offers_to_follow(lab, server):
    server.notebook("1", path="before.ipynb")
    server.notebook("1", path="folder/inner.ipynb")
    server.apply("renamed", path="before.ipynb", title="Renamed report")
    for key in ("inner.one", "inner.two"):
        server.apply(key, path="folder/inner.ipynb")
    dialog = lab.dashboard().page.get_by_role("dialog")

    def rename(old, new):
        file_item(lab, old).click(button="right")
        lab.page.get_by_role("menuitem", name="Rename").click()
        lab.page.locator(".jp-DirListing-editor").fill(new)
        lab.page.keyboard.press("Enter")

    rename("folder", "moved")
    expect(dialog).to_contain_text("folder is now moved. The old path is in 2 automations.")
    button(dialog, "Update").click()
    expect(row(lab.panel, "moved/inner.ipynb")).to_have_count(2)

    rename("before.ipynb", "after.ipynb")
    expect(dialog).to_contain_text("“Renamed report”: action.path becomes after.ipynb")
    button(dialog, "Update").click()
    expect(row(lab.panel, "Renamed report")).to_contain_text("after.ipynb")
    assert server.run("renamed")["status"] == "succeeded"

    rename("after.ipynb", "left.ipynb")
    button(dialog, "Leave").click()
    button(lab.panel, "Renamed report").click()
    expect(lab.panel.get_by_text("Blocked", exact=True)).to_be_visible()
    assert rule_of(server, "renamed")["action"]["path"] == "after.ipynb"


def test_a_toast_tells_of_a_new_failure_once(lab, server):
    server.notebook("raise KeyError('<b>revenue</b>')", path="failing.ipynb")
    server.apply("old", path="failing.ipynb")
    server.apply("new", path="failing.ipynb", title="<i>New</i>")
    server.run("old")
    lab.page.clock.install()
    with lab.page.expect_response(lambda response: "/automation/api/" in response.url):
        lab.open()

    server.run("old", rehearsal=True)
    past = server.apply("past", cron("0 0 * * *"), path="failing.ipynb")
    day = int(time.time()) // 86_400 * 86_400_000
    span = {"fromMs": day - 86_400_000, "toMs": day - 1}
    server.call("backfill", key="past", **span, expectedActivationId=past["activationId"])
    assert server.ended(server.history("past")[0])["status"] == "failed"
    server.run("new")
    lab.page.clock.fast_forward("00:11")
    toast = lab.page.locator(".jp-Notification-Toast-error")
    expect(toast).to_contain_text(["<i>New</i> failed: cell 1: KeyError: '<b>revenue</b>'"])
    expect(toast).to_have_count(1)
    lab.photograph("toast")
    button(toast, "Show").click()
    expect(lab.panel.get_by_role("alert")).to_contain_text("KeyError")
    expect(lab.panel.locator(".ja-heading")).to_contain_text("Failing")
    button(lab.panel, "All automations").click()
    button(lab.panel, "past").click()
    expect(lab.panel.locator(".ja-heading")).to_contain_text("Active")


def test_a_broken_notebook_is_repaired_beside_the_panel(lab, server):
    path = server.notebook(parameters("region = ''"), "1 / 0", path="broken.ipynb")
    notify = [{"when": ["failed"], "channel": "team"}]
    server.apply("broken", path="broken.ipynb", inputs={"region": "west"}, notify=notify)
    server.run("broken")
    panel = lab.dashboard()
    button(panel, "broken").click()
    expect(panel.get_by_text("The message to team has not got through")).to_be_visible()

    lab.photograph("failed-and-unsent")
    button(panel, "Edit the source").click()
    lab.wait_for_kernel()
    lab.page.locator(".jp-Cell .cm-content").last.fill("print('Mended')")
    lab.dashboard()
    button(panel, "broken").click()
    button(panel, "Retry").click()
    button(lab.page.get_by_role("dialog"), "Save").click()
    expect(panel.frame_locator("iframe").get_by_text("Mended")).to_be_visible()

    path.write_text(path.read_text().replace("region", "area"))
    toast = lab.page.locator(".jp-Notification-Toast-error")
    expect(toast).to_contain_text("broken is blocked: The notebook has no parameter 'region'")
    button(panel, "Run").click()
    button(panel, "Edit").click()
    expect(panel.get_by_role("alert")).to_have_count(1)
    panel.get_by_text("Notifications (1)").click()
    button(panel, "Send a test").click()
    expect(panel.get_by_role("alert")).to_have_count(2)
    lab.photograph("stray-input")
    button(panel, "Remove the input region").click()
    button(panel, "Review changes").click()
    button(panel, "Apply").click()
    expect(panel.get_by_text("Applied. broken is active.")).to_be_visible()
    expect(panel.get_by_text("has no parameter")).to_have_count(0)


def test_a_run_is_watched_cancelled_and_run_again(lab, server):
    server.notebook("1", WAIT_FOR_GO, "print('Let go')", path="watched/slow.ipynb")
    server.apply("watched", path="watched/slow.ipynb")
    panel = lab.dashboard()
    button(panel, "Run watched").click()
    expect(row(panel, "watched")).to_contain_text("cell 2 of 3")
    button(panel, "watched").click()
    button(panel, "Run").click()
    expect(panel.get_by_role("heading", name="Queued")).to_be_visible()
    button(panel, "Cancel").click()
    occurrences = panel.get_by_role("list", name="Occurrences").get_by_role("listitem")
    expect(occurrences).to_contain_text(["Cancelled", "cell 2 of 3"])

    (server.root / "watched/go").touch()
    expect(occurrences).to_contain_text(["Cancelled", "Succeeded"])
    button(panel, "Run again").click()
    expect(panel.frame_locator("iframe").get_by_text("Let go")).to_be_visible()
    statuses = [each["status"] for each in server.history("watched")]
    assert statuses == ["succeeded", "cancelled", "succeeded"]


def test_an_unknown_outcome_is_acknowledged(lab, server):
    server.notebook(WAIT_FOR_GO, path="lost/slow.ipynb")
    server.apply("lost", path="lost/slow.ipynb", policy={"onUnknownOutcome": "pause"})
    lose_a_run(server, "lost", server.root / "lost")
    panel = lab.dashboard()
    expect(button(panel, "Run lost")).to_be_disabled()
    button(panel, "Acknowledge and resume").click()
    expect(button(panel, "Run lost")).to_be_enabled()
    assert server.call("get", key="lost")["effectiveStatus"] == "active"


def test_it_names_a_workspace_that_nobody_serves(make_lab, make_server, tmp_path, request):
    left = make_server(root=tmp_path / "left").start()
    left.notebook("1")
    left.apply(trigger=every("1d"))
    left.stop()
    server = lab_server(tmp_path).start()
    request.addfinalizer(server.stop)
    panel = make_lab(server).dashboard()
    expect(panel.get_by_text(f"jupyter automation serve {left.root}")).to_be_visible()


def test_it_says_when_the_engine_is_off_or_the_server_has_gone(make_lab, tmp_path, request):
    server = lab_server(tmp_path, "--AutomationApp.engine_enabled=False").start()
    request.addfinalizer(server.stop)
    server.notebook("1")
    server.apply("idle", every("1h"))
    lab = make_lab(server)
    panel = lab.dashboard()
    expect(panel.get_by_text("The engine is off, so nothing runs.")).to_be_visible()
    button(panel, "Run idle").click()
    expect(row(panel, "idle").get_by_role("alert")).to_contain_text("engine_enabled")
    lab.photograph("engine-off")
    widget = make_lab(server).widgets("from jupyter_automation.widgets import *\nUpcoming()")
    expect(widget.get_by_text("The engine is off, so nothing runs.")).to_be_visible()

    server.kill()
    expect(panel.get_by_text("The server is unreachable.")).to_be_visible()
    expect(row(panel, "idle")).to_be_visible()
    lab.photograph("unreachable")
