import pytest

from jupyter_automation.model.errors import AutomationError
from tests.support.manifests import calling, starting, step, write_tool, write_workflow, write_yaml
from tests.support.notebooks import declaration, every
from tests.support.rig import HOUR


def write_pack(rig, *definitions, key="pack", version="1.0.0"):
    folder = rig.root / key
    write_tool(folder)
    steps = step("a", notebook="../job.ipynb"), step("b", tool={"id": "tool", "action": "go"})
    write_workflow(folder, *steps, version=version)
    names = [f"{each['automation']['key']}.yaml" for each in definitions]
    for name, definition in zip(names, definitions, strict=True):
        write_yaml(folder / name, automation=definition["automation"])
    listed = {"tools": ["tool"], "workflows": ["workflow.yaml"], "automations": names}
    write_yaml(folder / "pack.yaml", pack={"key": key, **listed})
    return key


def changes(reply):
    return {each["name"]: each["change"] for each in reply["differences"]}


async def everything(rig):
    return [await rig.call(f"list{kind}") for kind in ("", "_tools", "_workflows", "_packs")]


async def code_of(work):
    with pytest.raises(AutomationError) as refusal:
        await work
    return refusal.value.code


async def test_import_and_a_dry_run_of_the_next(rig):
    path = write_pack(rig, starting("a", every("1h")), declaration("b"))
    first = await rig.call("import_pack", path=path)
    assert changes(first) == dict.fromkeys(["tool 1", "flow 1.0.0", "a", "b"], "added")
    assert (await rig.get("a"))["source"] == {"type": "pack", "pack": "pack"}
    assert not (await rig.call("import_pack", path="pack/pack.yaml"))["changed"]
    await rig.guarded("pause", "a")
    before = await everything(rig)

    write_pack(rig, starting("a", every("2h")), version="1.1.0")
    dry = await rig.call("import_pack", path=path, dryRun=True)

    assert changes(dry) == {
        "tool 1": "unchanged",
        "flow 1.1.0": "added",
        "a": "changed",
        "b": "unlisted",
    }
    assert "-    every: 1h\n+    every: 2h" in dry["differences"][2]["diff"]
    assert await everything(rig) == before
    assert (await rig.call("import_pack", path=path))["differences"] == dry["differences"]
    assert (await rig.get("a"))["effectiveStatus"] == "paused"
    assert (await rig.get("a"))["target"]["version"] == "1.1.0"


@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        ("b.yaml", "automation: [", "invalid_definition"),
        ("b.yaml", None, "not_found"),
        ("b.yaml", declaration("b", path="gone.ipynb"), "dependency_unavailable"),
        ("b.yaml", declaration("a"), "invalid_definition"),
        ("b.yaml", declaration("local"), "source_conflict"),
        ("tool/main.py", "changed = True", "source_conflict"),
    ],
)
async def test_one_bad_file_changes_nothing(rig, name, text, code):
    await rig.apply("local")
    await rig.call("import_pack", path=write_pack(rig, starting("a")))
    before = await everything(rig)
    path = write_pack(rig, starting("a", every("1h")), declaration("b"), version="2.0.0")
    if isinstance(text, dict):
        write_yaml(rig.root / path / name, automation=text["automation"])
    elif text:
        (rig.root / path / name).write_text(text)
    else:
        (rig.root / path / name).unlink()

    with pytest.raises(AutomationError, match=f"pack/{name.split('/')[0]}") as refusal:
        await rig.call("import_pack", path=path)

    assert refusal.value.code == code
    assert await everything(rig) == before


async def test_its_automations_are_changed_only_through_it(rig):
    await rig.call("import_pack", path=write_pack(rig, declaration()))
    for work in (rig.apply(), rig.guarded("update", patch={"title": "x"}), rig.guarded("remove")):
        assert await code_of(work) == "source_conflict"
    await rig.guarded("pause")
    await rig.finish(await rig.start())

    await rig.call("import_pack", path=write_pack(rig))

    assert (await rig.get())["effectiveStatus"] == "source_disabled"
    assert await code_of(rig.apply()) == "source_conflict"
    guard = (await rig.guarded("remove"))["activationId"]
    await rig.call("apply", definition=declaration(), recreate=True, expectedActivationId=guard)
    assert (await rig.get())["source"]["type"] == "local"
    assert await rig.statuses() == ["succeeded"]


async def test_disabling(rig):
    await rig.call("import_pack", path=write_pack(rig, declaration(trigger=every("1h"))))
    await rig.call("apply", definition=calling(rig.root, "local"))

    assert (await rig.call("disable_pack", key="pack"))["automations"] == ["job"]
    await rig.call("import_pack", path="pack")
    await rig.tick(HOUR), await rig.tick(2 * HOUR)

    assert (await rig.get())["effectiveStatus"] == "source_disabled"
    assert await code_of(rig.call("run", key="job")) == "source_conflict"
    assert "disabled pack" in (await rig.get("local"))["statusMessage"]
    await rig.call("enable_pack", key="pack")
    await rig.begin(HOUR)
    assert await rig.statuses() == ["source_disabled", "running"]
    assert (await rig.history())[0]["skipped"]["count"] == 3
    assert (await rig.get("local"))["effectiveStatus"] == "active"


async def test_another_pack_cannot_take_its_names(rig):
    await rig.call("import_pack", path=write_pack(rig))
    other = write_pack(rig, key="other")
    assert await code_of(rig.call("import_pack", path=other)) == "source_conflict"
    assert await code_of(rig.call("enable_pack", key="other")) == "not_found"


async def test_a_pack_is_checked_against_the_tool_revision_that_it_brings(rig):
    def upgrade(revision, action, called):
        path = write_pack(rig, calling(rig.root, toolAction=called))
        write_tool(rig.root / path, revision=revision, actions=[{"id": "go"}, {"id": action}])
        return rig.call("import_pack", path=path)

    await upgrade("1", "old", called="old")
    assert await code_of(upgrade("2", "new", called="old")) == "dependency_unavailable"
    await upgrade("2", "new", called="new")
    assert (await rig.get())["target"]["revision"] == "2"


async def test_a_packs_automations_follow_what_it_lists(rig):
    async def versions():
        return [(await rig.get(key))["target"]["version"] for key in ("a", "free", "pinned")]

    for version in ("1.0.5", "1.0.6"):
        await rig.call("import_pack", path=write_pack(rig, starting("a"), version=version))
    await rig.call("apply", definition=starting("free"))
    await rig.call("apply", definition=starting("pinned", version="1.0.6"))

    reverted = await rig.call("import_pack", path=write_pack(rig, starting("a"), version="1.0.5"))

    assert (reverted["changed"], changes(reverted)["flow 1.0.6"]) == (True, "unlisted")
    assert await versions() == ["1.0.5", "1.0.5", "1.0.6"]
    await rig.call("publish_workflow", path=write_workflow(rig.root, step("x"), version="2.0.0"))
    assert await versions() == ["1.0.5", "2.0.0", "1.0.6"]
    assert not (await rig.call("import_pack", path="pack"))["changed"]


async def test_importing_brings_back_what_was_retired(rig):
    await rig.call("import_pack", path=write_pack(rig, calling(rig.root, "a")))
    await rig.call("retire_tool", toolId="tool", revision="1")
    again = await rig.call("import_pack", path="pack")
    assert (again["changed"], changes(again)["tool 1"]) == (True, "changed")
    assert (await rig.get("a"))["effectiveStatus"] == "active"
