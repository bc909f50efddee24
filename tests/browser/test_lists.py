"""The list, Upcoming, Backfill and the Library say what is so, also after a change elsewhere."""

import re

from playwright.sync_api import expect

from tests.browser.lab import button, field, region, row
from tests.support.manifests import step, write_workflow, write_yaml
from tests.support.notebooks import WAIT_FOR_GO, cron, declaration
from tests.support.rig import ms
from tests.support.server import eventually


def change(server, key, action, **params):
    now = server.call("get", key=key)
    if action == "update":
        params["expectedContentHash"] = now["contentHash"]
    return server.call(action, key=key, expectedActivationId=now["activationId"], **params)


def test_a_deleted_notebook_is_promised_no_runs(desk, server):
    path = server.notebook("1", path="doomed.ipynb")
    server.apply("doomed", cron("0 9 * * *"), path="doomed.ipynb")
    panel = desk.dashboard()
    expect(row(panel, "doomed")).to_contain_text("Next ")
    button(panel, "Upcoming").click()
    expect(row(panel, "doomed")).to_have_count(20)
    path.unlink()
    expect(panel.get_by_text("Nothing is scheduled")).to_be_visible()
    button(panel, "Automations").click()
    expect(row(panel, "doomed")).to_contain_text(re.compile("Blocked.*No next run"))
    desk.photograph("deleted")


def test_the_list_and_the_page_agree_on_failing_and_the_page_has_warnings(desk, server):
    server.notebook("import not_installed", path="needy.ipynb")
    server.apply("needy", path="needy.ipynb")
    server.run("needy")
    server.notebook(WAIT_FOR_GO, "import not_installed", path="needy.ipynb")
    second = server.run("needy", waitSeconds=0)
    server.call("cancel", key="needy", occurrenceId=second["occurrenceId"])
    assert server.ended(second)["status"] == "cancelled"
    panel = desk.dashboard()
    expect(row(panel, "needy")).to_contain_text(re.compile("Failing.*Cancelled"))
    button(panel, "needy").click()
    expect(panel.locator(".ja-heading")).to_contain_text("Failing")
    warning = panel.locator(".ja-notice.ja-warning", has_text="not_installed")
    expect(warning).to_be_visible()
    desk.photograph("warnings")

    server.notebook("1", path="needy.ipynb")
    button(panel, "Run").click()
    expect(warning).to_have_count(0)
    expect(panel.locator(".ja-heading")).to_contain_text("Active")


def test_removing_offers_to_cancel_and_the_removed_are_found(desk, server):
    for key in ("stopped", "spared"):
        server.notebook(WAIT_FOR_GO, path=f"{key}/slow.ipynb")
        server.apply(key, cron("0 9 1 1 *"), path=f"{key}/slow.ipynb")
        server.run(key, waitSeconds=0)
        eventually((server.root / key / "waiting").exists)
    panel = desk.dashboard()
    button(panel, "Remove stopped").click()
    expect(panel.get_by_text("A run is in progress.")).to_be_visible()
    desk.check_looks("removal")
    button(panel, "Cancel the run and remove").click()
    assert server.ended(server.history("stopped")[0])["status"] == "cancelled"
    button(panel, "Remove spared").click()
    button(panel, "Remove, and let it finish").click()

    panel.get_by_role("button", name="1 still running").click()
    expect(panel.get_by_role("listitem").first).to_contain_text(
        re.compile("spared.*Removed.*Running")
    )
    expect(row(panel, "stopped")).to_contain_text("Cancelled")
    desk.check_looks("removed")
    button(panel, "spared").click()
    button(panel, "Cancel").click()
    expect(panel.get_by_role("heading", name="Cancelled")).to_be_visible()
    expect(button(panel, "Backfill")).to_have_count(0)
    desk.photograph("removed-page")

    button(panel, "Removed automations").click()
    button(panel, "stopped").click()
    button(panel, "Edit").click()
    expect(field(panel, "Key")).to_have_value("stopped")
    desk.photograph("removed-edit")
    button(panel, "Review changes").click()
    button(panel, "Apply").click()
    expect(panel.locator(".ja-heading")).to_contain_text("Active")


def test_upcoming_hides_nothing_and_names_its_zones(desk, server):
    server.set_clock(ms("2027-10-30T21:58Z"))  # Just before the day on which clocks go back.
    server.notebook("1")
    server.apply("often", cron("*/30 * * * *", "Europe/Berlin"))
    server.apply("nightly", cron("0 22 * * *", "America/New_York"))
    panel = desk.dashboard()
    button(panel, "Upcoming").click()
    expect(row(panel, "often").first).to_contain_text("50 runs until 23:30")
    expect(row(panel, "nightly").first).to_contain_text(
        re.compile("31 Oct.* 03:00.*30 Oct.* 22:00 in America/New_York")
    )
    desk.check_looks("folded")
    button(panel, "Next page").click()
    expect(panel.locator("time").first).to_contain_text("10 Nov")

    button(panel, "often").first.click()
    button(panel, "Upcoming").click()
    button(panel, "Calendar").click()
    expect(panel.locator("time")).to_contain_text(["02:30 CEST", "02:30 CET"])
    desk.photograph("repeated-hour")
    for page in ("Page 1", "Page 2"):
        expect(panel.get_by_text(page)).to_be_visible()
        button(panel, "Next page").click()
    expect(panel.locator("time").last).to_contain_text("23:30")
    expect(button(panel, "Next page")).to_be_disabled()

    button(panel, "All upcoming runs").click()
    expect(panel.locator("time").first).to_contain_text("10 Nov")


def test_a_backfill_is_shown_again_if_it_changed_and_says_that_it_is_paused(desk, server):
    server.notebook("1")
    server.apply("past", cron("0 9 * * *"))
    change(server, "past", "pause")
    panel = desk.dashboard()
    button(panel, "past").click()
    button(panel, "Backfill").click()
    first = field(panel, "First day")
    first.fill("0026-03-01")
    field(panel, "Last day").fill("2026-03-03")
    button(panel, "Dry run").click()
    expect(first).to_be_focused()
    expect(first).to_have_accessible_description(re.compile("date that exists"))
    desk.photograph("backfill-fault")
    first.fill("2026-03-01")
    button(panel, "Dry run").click()
    expect(panel.get_by_text("3 slots would run")).to_be_visible()

    change(server, "past", "update", patch={"trigger": cron("0 * * * *")})
    button(panel, "Run 3 slots").dblclick(delay=300)
    expect(panel.get_by_text("Nothing was queued.")).to_be_visible()
    assert server.history("past") == []
    desk.photograph("backfill-revised")
    button(panel, "Run 72 slots").click()
    expect(panel.get_by_role("heading", name="Backfill paused")).to_be_visible()
    expect(panel.get_by_text("Nothing was queued.")).to_have_count(0)
    assert len(server.history("past")) == 72
    desk.photograph("backfill-paused")


def test_the_place_outlasts_a_reload_and_an_emptied_page_is_left(lab, server):
    server.notebook("1")
    for number in range(21):
        server.apply(f"shop.{number:02}", cron("0 9 * * *"))
    panel = lab.dashboard()
    with lab.page.expect_response(lambda got: '"search":"shop"' in (got.request.post_data or "")):
        field(panel, "Search automations").fill("shop")
    button(panel, "Next page").click()
    button(panel, "shop.20").click()
    button(panel, "Upcoming").click()
    saved_layout = f"{server.url}lab/api/workspaces"
    eventually(lambda: "isRestored" in server.http.get(saved_layout).text)

    lab.page.reload()
    expect(panel.get_by_role("heading", name="shop.20")).to_be_visible()
    expect(panel.get_by_role("heading", name="Next runs")).to_be_visible()
    button(panel, "All automations").click()
    expect(field(panel, "Search automations")).to_have_value("shop")
    expect(panel.get_by_text("21–21 of 21")).to_be_visible()
    button(panel, "Remove shop.20").click()
    button(panel, "Remove it").click()
    expect(panel.get_by_role("listitem")).to_have_count(20)


def test_an_import_is_shown_again_if_it_changed_and_the_newest_release_is_first(desk, server):
    """Comes last, since a pack's automation stays."""

    def write_pack(expression):
        rule = declaration("packed", cron(expression))["automation"]
        write_yaml(server.root / "pack/rule.yaml", automation=rule)
        write_yaml(
            server.root / "pack/pack.yaml", pack={"key": "kit", "automations": ["rule.yaml"]}
        )

    server.notebook("1")
    for version in ("1.0.0", "1.1.0"):
        write_workflow(server.root, step("a"), version=version)
        server.call("publish_workflow", path="workflow.yaml")
    write_pack("0 9 * * *")
    panel = desk.dashboard()
    button(panel, "Library").click()
    expect(row(region(panel, "Workflows"), "flow")).to_contain_text(["1.1.0", "1.0.0"])
    field(panel, "Folder with a pack.yaml").fill("pack")
    button(panel, "Dry run").click()
    expect(panel.locator(".ja-code")).to_contain_text("0 9 * * *")
    expect(panel.get_by_text("Schedules stop when this Jupyter server does.")).to_be_visible()

    write_pack("0 7 * * *")
    button(panel, "Import kit").click()
    expect(panel.get_by_text("Nothing was imported.")).to_be_visible()
    expect(panel.locator(".ja-code")).to_contain_text("0 7 * * *")
    assert server.call("list_packs")["packs"] == []
    desk.photograph("import-revised")
    button(panel, "Import kit").click()
    expect(panel.get_by_text("Imported the pack kit.")).to_be_visible()
    assert "07:00" in server.call("get", key="packed")["description"]
