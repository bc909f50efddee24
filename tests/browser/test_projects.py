"""A project's fields in the editor and its facts in the history, and packs that adopt or detach."""

from playwright.sync_api import expect

from tests.browser.lab import button, field, region
from tests.support.manifests import write_yaml
from tests.support.notebooks import cron, declaration


def test_a_pack_adopts_an_automation_and_lets_it_go(desk, server):
    server.notebook("1")
    guards = server.apply("kept", cron("0 9 * * *"))
    mine = {"key": "kept", "expectedActivationId": guards["activationId"]}
    server.call("checkpoint", **mine, expectedStateVersion=0, state={"cursor": 7})
    rule = declaration("kept", cron("0 9 * * *"))["automation"]
    write_yaml(server.root / "kit" / "kept.yaml", automation=rule)
    write_yaml(server.root / "kit" / "pack.yaml", pack={"key": "kit", "automations": "kept.yaml"})
    panel = desk.dashboard()
    button(panel, "Library").click()
    packs = region(panel, "Packs")
    field(packs, "Folder with a pack.yaml").fill("kit")
    button(packs, "Dry run").click()
    expect(packs.get_by_role("alert")).to_contain_text("import with adopt")

    field(packs, "Adopt local automations of the same keys").check()
    button(packs, "Dry run").click()
    expect(button(packs, "Import kit")).to_be_visible()
    field(packs, "Leave its automations paused").check()
    expect(button(packs, "Import kit")).to_have_count(0)
    button(packs, "Dry run").click()
    expect(packs.get_by_text("history, state and pause. It is left paused.")).to_be_visible()
    desk.photograph("pack-adopt")
    button(packs, "Import kit").click()
    expect(packs.get_by_text("Imported the pack kit.")).to_be_visible()
    assert server.call("get", key="kept")["source"]["pack"] == "kit"

    button(packs, "Detach").click()
    expect(packs.get_by_text("What the pack owns becomes local")).to_be_visible()
    desk.photograph("pack-detach")
    button(packs, "Detach kit").click()
    expect(packs.get_by_text("Detached the pack kit.")).to_be_visible()
    now = server.call("get", key="kept")
    assert (now["source"]["type"], now["effectiveStatus"]) == ("local", "paused")
    assert server.call("get_state", **mine)["state"] == {"cursor": 7}
