"""`workflow.path`, chains that pass values, and purging published versions."""

import pytest

from jupyter_automation import AutomationError
from jupyter_automation.engine import retention
from tests.support.flows import FAILS, begun, play, recording, retry, save, start
from tests.support.manifests import following, on, starting, step, write_tool, write_workflow
from tests.support.notebooks import every, parameters
from tests.support.rig import MINUTE


def code_of(worker):
    return worker.job["action"]["sources"][-1]


async def test_an_edit_reaches_the_next_attempt_and_not_this_one(rig):
    rig.notebook("old", path="b.ipynb")
    occurrence = await start(rig, step("a"), step("b", "a", notebook="b.ipynb"))
    first = await begun(rig)
    rig.notebook("new", path="b.ipynb")
    save(rig, step("a"), step("b", "a", notebook="b.ipynb"), step("c", "b"))
    await retention.prune_everything(rig.context)
    first["a"].finish()
    old = (await begun(rig))["b"]
    await rig.finish(old, **FAILS)
    before = await rig.detail(occurrence)
    assert (code_of(old), len(before["detail"]["steps"])) == ("old", 2)

    ids = {"key": "job", "occurrenceId": occurrence["occurrenceId"]}
    source = await rig.call("get_source", **ids, step="b")
    assert (source["path"], source["note"], source["warnings"]) == ("b.ipynb", None, [])
    await retry(rig, occurrence)
    new = (await begun(rig))["b"]
    new.finish()
    assert (code_of(new), [*await play(rig)]) == ("new", ["c"])
    target = (await rig.detail(occurrence))["target"]
    assert (target["path"], target["hash"] != before["target"]["hash"]) == ("workflow.yaml", True)

    await retention.prune_everything(rig.context)
    assert rig.sql("SELECT COUNT(*) FROM release_files") == [(0,)]
    assert (await rig.call("list_workflows"))["workflows"] == []


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda root: (root / "workflow.yaml").write_text("workflow: [\n"), "workflow.yaml, line"),
        (lambda root: (root / "workflow.yaml").write_text(""), "It is empty"),
        (lambda root: (root / "workflow.yaml").unlink(), "no such file"),
        (lambda root: (root / ".~workflow.yaml").touch(), "not finished saving"),
        (lambda root: (root / "job.ipynb").unlink(), "Step a: There is no notebook"),
    ],
)
async def test_a_broken_manifest_blocks_until_it_is_mended(rig, spoil, cause):
    save(rig, step("a"))
    await rig.call("apply", definition=following(trigger=every("1m")))
    spoil(rig.root)
    await rig.tick(MINUTE)
    now = await rig.get()
    assert (now["effectiveStatus"], cause in now["statusMessage"]) == ("dependency_blocked", True)
    assert await rig.statuses() == ["dependency_blocked"]
    (rig.root / ".~workflow.yaml").unlink(missing_ok=True)
    save(rig, step("a"))
    rig.notebook("1")
    await rig.tick(MINUTE // 2)
    await rig.tick(MINUTE // 2)
    assert [*await play(rig)] == ["a"]


async def test_a_lost_notebook_of_a_step_is_noticed_long_before_the_slot(rig):
    save(rig, step("a"))
    await rig.call("apply", definition=following(trigger=every("1d")))
    await rig.tick(MINUTE)
    await rig.tick(MINUTE)
    (rig.root / "job.ipynb").unlink()
    await rig.tick(MINUTE)
    assert rig.sql("SELECT blocked FROM automations") != [(None,)]


async def test_a_tool_of_a_saved_manifest_is_followed(rig):
    calls = step("a", tool={"id": "tool", "action": "go"})
    with pytest.raises(AutomationError, match="no tool 'tool'"):
        await start(rig, calls)
    await rig.call("install_tool", path=write_tool(rig.root))
    await start(rig, calls)
    assert [*await play(rig)] == ["a"]
    await rig.call("retire_tool", toolId="tool", revision="1")
    assert (await rig.get())["effectiveStatus"] == "dependency_blocked"


async def test_only_publishing_needs_a_key_and_a_version(rig):
    await start(rig, step("a"))
    with pytest.raises(AutomationError, match=r"workflow\.key.*Publishing needs this"):
        await rig.call("publish_workflow", path="workflow.yaml")
    await rig.call("publish_workflow", path=write_workflow(rig.root, step("a")))
    for choice in ({"key": "flow"}, {"path": "workflow.yaml"}):
        await rig.guarded("update", patch={"action": {"workflow": choice}})
        assert (await rig.get())["definition"]["automation"]["action"]["workflow"] == choice
    renamed = await rig.call("preview_rename", fromPath="workflow.yaml", toPath="ml/flow.yaml")
    assert [each["after"] for each in renamed["automations"][0]["changes"]] == ["ml/flow.yaml"]


async def test_unsaved_text_is_inspected_even_if_it_is_wrong(rig):
    text = "schemaVersion: 1.0\nworkflow:\n  steps:\n  - {id: a, notebook: gone.ipynb}\n"
    found = await rig.call("inspect_workflow", path="new.yaml", text=text)
    assert (found["valid"], found["diagnostics"][0]["line"]) == (False, 4)
    assert found["steps"] == [{"id": "a", "notebook": "gone.ipynb"}]
    assert (await rig.call("inspect_workflow", path="new.yaml", text=text.replace("gone", "job")))[
        "valid"
    ]


async def test_only_versions_that_nothing_needs_are_purged(rig):
    for minor in range(4):
        await rig.call(
            "publish_workflow", path=write_workflow(rig.root, step("a"), version=f"1.{minor}.0")
        )
        if minor == 1:
            await rig.call("apply", definition=starting())
            await rig.call("run", key="job")
            await begun(rig)
    await rig.call("apply", definition=starting("pinned", version="1.2.0"))
    with pytest.raises(AutomationError, match="The automation pinned runs it"):
        await rig.call("purge_workflow", key="flow", version="1.2.0")
    done = await rig.call("purge_workflow", key="flow")
    assert (done["purged"], [*done["kept"]]) == (["1.0.0"], ["1.1.0", "1.2.0", "1.3.0"])
    await rig.finish(rig.launcher.workers[0])
    assert (await rig.call("purge_workflow", key="flow"))["purged"] == ["1.1.0"]
    assert (await rig.detail((await rig.history())[0]))["target"]["version"] == "1.1.0"


async def test_a_chain_gets_recorded_values_with_their_types(rig):
    long = list(range(500))
    await start(rig, step("a"))
    taken = {"a": "outputs.a.long", "b": "outputs.a.n"}
    await rig.apply("next", on("occurrence.finished", match={"key": "job"}), eventInputs=taken)
    given = await play(rig, {"a": recording(long=long, n=1.5, other=1)})
    assert given["next"] == {"a": long, "b": 1.5}
    (chained,) = await rig.history("next")
    assert sorted(chained["event"]["outputs"]) == ["a.long", "a.n"]

    await rig.call("run", key="next", eventFields=chained["event"]["fields"])
    assert await play(rig) == {"next": {"a": long, "b": 1.5}}
    await rig.call("run", key="job")
    await play(rig, {"a": recording(long=1)})
    assert "recorded no 'a.n'" in (await rig.history("next"))[-1]["summary"]


@pytest.mark.parametrize(
    "fields",
    [
        {"trigger": on("occurrence.finished", match={"outputs.n": "1"})},
        {"trigger": on("file.changed", glob="*.csv"), "eventInputs": {"a": "outputs.n"}},
    ],
)
async def test_only_the_inputs_of_a_chain_can_name_outputs(rig, fields):
    rig.notebook(parameters("a: int = 0"))
    await rig.apply("typed", on("occurrence.finished"), eventInputs={"a": "outputs.n"})
    with pytest.raises(AutomationError, match=r"has no field 'outputs\.n'"):
        await rig.apply(**fields)
