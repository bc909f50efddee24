"""Automations move into a pack, out of one, and to another workspace."""

import json

import pytest

from jupyter_automation.model.errors import AutomationError
from tests.engine.test_packs import changes, code_of, everything, write_pack
from tests.support.manifests import starting, step, write_workflow, write_yaml
from tests.support.notebooks import declaration, every, parameters
from tests.support.rig import DAY, HOUR, MINUTE, START

HOURLY = declaration(trigger=every("1h"), scheduleInputs={"since": "lastSucceededScheduledAt"})


async def with_a_past(rig):
    """One slot has succeeded, and left a state."""
    rig.notebook(parameters("since = ''"))
    await rig.call("apply", definition=HOURLY)
    await rig.finish(await rig.begin(HOUR), state={"cursor": 7})


async def state_of(rig):
    return (await rig.guarded("get_state"))["state"]


async def hand_over(mine, theirs):
    exported = await mine.call("export_state", key="job")
    theirs.notebook(parameters("since = ''"))
    folder = theirs.root / "pack"
    write_yaml(folder / "job.yaml", automation=HOURLY["automation"])
    (folder / "state.json").write_text(json.dumps(exported["file"]))
    listed = {"automations": "job.yaml", "states": "state.json"}
    write_yaml(folder / "pack.yaml", pack={"key": "pack", **listed})
    return exported["warnings"]


@pytest.fixture
def theirs(make_rig, tmp_path):
    return make_rig(root=tmp_path / "theirs", owner="colleague")


def codes(reply):
    return [each["code"] for each in reply["diagnostics"]]


async def test_adopting_and_detaching_change_only_the_owner(rig):
    await with_a_past(rig)
    await rig.apply("idle")
    await rig.guarded("pause", "idle")
    rig.clock.now += 20 * MINUTE
    before = [await rig.get(key) | {"source": 0, "definitionYaml": 0} for key in ("job", "idle")]
    path = write_pack(rig, HOURLY, declaration("idle"))
    with pytest.raises(AutomationError, match=r"(?s)'job'.*with adopt.*'idle'"):
        await rig.call("import_pack", path=path)

    for how, source in (("adopt", "pack"), ("detach", "local")):
        untouched = await everything(rig)
        dry = await rig.call("import_pack", path=path, dryRun=True, **{how: True})
        assert await everything(rig) == untouched
        done = await rig.call(
            "import_pack", path=path, expectedPlanHash=dry["planHash"], **{how: True}
        )

        assert changes(done)["job"] == changes(done)["idle"] == f"{how}ed"
        after = [await rig.get(key) for key in ("job", "idle")]
        assert [each["source"]["type"] for each in after] == [source] * 2
        assert [each | {"source": 0, "definitionYaml": 0} for each in after] == before
        assert await state_of(rig) == {"cursor": 7}

    assert (await rig.call("list_packs"))["packs"] == []
    assert await code_of(rig.call("import_pack", path=path, detach=True)) == "not_found"
    assert (await rig.guarded("update", patch={"title": "Mine"}))["changed"]
    await rig.begin(40 * MINUTE)
    assert await rig.statuses() == ["succeeded", "running"]


async def test_a_run_under_way_saves_its_state_after_the_adoption(rig):
    await with_a_past(rig)
    worker = await rig.begin(HOUR)
    await rig.call("import_pack", path=write_pack(rig, HOURLY), adopt=True)
    await rig.finish(worker, state={"cursor": 8})
    assert await state_of(rig) == {"cursor": 8}


async def test_another_pack_must_let_go_before_one_adopts(rig):
    def move():
        write_yaml(rig.root / "new" / "job.yaml", automation=HOURLY["automation"])
        write_yaml(rig.root / "new" / "pack.yaml", pack={"key": "new", "automations": "job.yaml"})
        return rig.call("import_pack", path="new", adopt=True)

    await with_a_past(rig)
    await rig.call("import_pack", path=write_pack(rig, HOURLY), adopt=True)
    assert await code_of(move()) == "source_conflict"
    await rig.call("import_pack", path=write_pack(rig))
    await move()
    assert (await rig.get())["effectiveStatus"] == "active"
    assert await state_of(rig) == {"cursor": 7}


async def test_the_state_of_a_removed_automation_is_kept_or_else_quoted(rig):
    await with_a_past(rig)
    await rig.guarded("remove")
    path = write_pack(rig, HOURLY)

    (reset,) = (await rig.call("import_pack", path=path, dryRun=True))["diagnostics"]
    adopted = await rig.call("import_pack", path=path, adopt=True)

    assert reset["code"] == "state_reset"
    assert '{"cursor":7}' in reset["message"]
    assert "last success, 2027-01-04T09:00:30" in reset["message"]
    assert codes(adopted) == []
    assert await state_of(rig) == {"cursor": 7}
    await rig.begin(3 * HOUR)
    assert (await rig.history())[-1]["inputs"] == {"since": "2027-01-04T09:00:30+00:00"}


async def test_detaching_needs_no_files_and_starts_nothing_that_was_stopped(rig):
    await rig.call("import_pack", path=write_pack(rig, declaration("dropped", every("1h"))))
    await rig.call("import_pack", path=write_pack(rig, starting("a", every("1h"))))
    await rig.call("disable_pack", key="pack")
    (rig.root / "pack" / "pack.yaml").unlink()
    both = rig.call("import_pack", path="pack", detach=True, adopt=True)
    assert await code_of(both) == "invalid_request"

    await rig.call("import_pack", path="pack", detach=True)
    await rig.tick(HOUR)

    assert [await rig.statuses(key) for key in ("a", "dropped")] == [["paused"]] * 2
    (tool,) = (await rig.call("list_tools"))["tools"]
    assert (tool["status"], tool["pack"]) == ("retired", None)


async def test_detaching_tells_of_a_version_that_takes_over(rig):
    await rig.call("import_pack", path=write_pack(rig, starting("a")))
    await rig.call("publish_workflow", path=write_workflow(rig.root, step("x"), version="2.0.0"))
    reply = await rig.call("import_pack", path="pack", detach=True, paused=True)
    assert "runs the workflow flow 2.0.0, not 1.0.0" in reply["differences"][0]["note"]
    now = await rig.get("a")
    assert (now["target"]["version"], now["effectiveStatus"]) == ("2.0.0", "paused")


async def test_paused_is_for_old_and_new_automations(rig):
    old, new = (declaration(key, every("1h")) for key in ("old", "new"))
    await rig.call("import_pack", path=write_pack(rig, old))
    reply = await rig.call("import_pack", path=write_pack(rig, old, new), paused=True)
    assert (changes(reply)["old"], changes(reply)["new"]) == ("changed", "added")
    assert not (await rig.call("import_pack", path="pack", paused=True))["changed"]
    await rig.call("import_pack", path="pack")
    await rig.tick(HOUR)
    assert [await rig.statuses(key) for key in ("old", "new")] == [["paused"]] * 2


async def test_a_handover_accounts_for_each_slot_once(rig, theirs):
    await with_a_past(rig)
    rig.clock.now += HOUR
    await rig.guarded("pause")  # The second slot is recorded, and held in the queue.
    await rig.tick(HOUR)
    assert await rig.statuses() == ["succeeded", "queued", "paused"]
    assert await hand_over(rig, theirs) == []
    rig.clock.now += HOUR + 20 * MINUTE

    (told,) = (await theirs.call("import_pack", path="pack"))["diagnostics"]

    assert told["message"].endswith("backfill job --from 2027-01-04T10:00:30+00:00")
    (skipped,) = await theirs.history()
    assert skipped["skipped"] == {"count": 3, "fromMs": START + 2 * HOUR, "toMs": START + 4 * HOUR}
    worker = await theirs.begin(40 * MINUTE)
    assert worker.job["state"] == {"cursor": 7}
    assert (await theirs.history())[-1]["inputs"] == {"since": "2027-01-04T09:00:30+00:00"}
    await theirs.finish(worker, state={"cursor": 8})
    made_up = await theirs.guarded("backfill", fromMs=START + 1, toMs=START + DAY, dryRun=True)
    assert [each["scheduledAtMs"] for each in made_up["slots"]] == [
        START + n * HOUR for n in (2, 3, 4)
    ]
    again = await theirs.call("import_pack", path="pack")
    assert (again["changed"], codes(again)) == (False, [])
    assert await state_of(theirs) == {"cursor": 8}
    onward = (await theirs.call("export_state", key="job"))["file"]["handover"]
    assert onward["doneSlotsMs"] == [START + HOUR, START + 5 * HOUR]


async def test_what_was_not_stopped_is_warned_of_and_has_no_slot_to_make_up(rig, theirs):
    await with_a_past(rig)
    await rig.begin(HOUR)
    await rig.guarded("backfill", fromMs=START - HOUR, toMs=START - HOUR)
    not_paused, running, waiting = await hand_over(rig, theirs)
    assert "both sides" in not_paused and "is running" in running and "waiting" in waiting
    rig.clock.now += DAY + MINUTE
    assert codes(await theirs.call("import_pack", path="pack")) == []
    await theirs.tick()
    assert await theirs.history() == []


async def test_a_state_that_comes_late_replaces_none_and_says_so(rig, theirs):
    await with_a_past(rig)
    await hand_over(rig, theirs)
    await theirs.call("apply", definition=HOURLY)
    assert codes(await theirs.call("import_pack", path="pack", adopt=True)) == ["state_unused"]
    assert await state_of(theirs) == {}


async def test_a_slow_clock_does_not_repeat_the_last_slot(rig, theirs):
    await with_a_past(rig)
    await rig.guarded("pause")
    await hand_over(rig, theirs)
    rig.clock.now -= DAY
    with pytest.raises(AutomationError, match="Correct the clock"):
        await theirs.call("import_pack", path="pack")
    rig.clock.now += DAY - MINUTE
    await theirs.call("import_pack", path="pack")
    assert (await theirs.get())["nextDueAtMs"] == START + 2 * HOUR


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ({"key": "other"}, "lists no automation other"),
        ({"state": {"a": "x" * 70_000}}, "handover.state: This is over 64 KiB"),
        ({"state": []}, "must be a mapping"),
    ],
)
async def test_a_bad_state_file_imports_nothing(rig, theirs, edit, said):
    await with_a_past(rig)
    await hand_over(rig, theirs)
    file = theirs.root / "pack" / "state.json"
    saved = json.loads(file.read_text())
    file.write_text(json.dumps(saved | {"handover": saved["handover"] | edit}))
    with pytest.raises(AutomationError, match=rf"pack/state\.json.*{said}"):
        await theirs.call("import_pack", path="pack")
    assert (await theirs.call("list"))["automations"] == []
