"""The test plays the steps' workers."""

import pytest

from jupyter_automation.engine.workflows import progress
from jupyter_automation.model.errors import AutomationError
from tests.support.manifests import on, starting, step, steps_of, write_tool, write_workflow
from tests.support.notebooks import declaration, parameters
from tests.support.rig import DAY, HOUR

DIAMOND = [step("a"), step("b", "a"), step("c", "a"), step("d", "b", "c")]
TOOL = {"id": "tool", "action": "go"}
OWN = {"key": "${origin.automationKey}", "expectedActivationId": "${origin.activationId}"}


async def publish(rig, *steps, **fields):
    await rig.call("publish_workflow", path=write_workflow(rig.root, *steps, **fields))


async def start(rig, *steps, **action):
    await publish(rig, *steps)
    await rig.call("apply", definition=starting(**action))
    return (await rig.call("run", key="job"))["occurrence"]


async def begun(rig):
    """The workers that have started since the last look, by step."""
    for _ in range(3):
        await rig.tick()
    fresh = [worker for worker in rig.launcher.workers if worker.job is None]
    return {worker.begin().get("step", worker.job["key"]): worker for worker in fresh}


async def play(rig, **endings):
    """Ends every step that starts: as told, or else with success. Returns their order."""
    order = []
    while workers := await begun(rig):
        for name, worker in sorted(workers.items()):
            order.append(name)
            worker.finish(**endings.get(name, {}))
    return order


async def statuses(rig, occurrence):
    return {name: each["status"] for name, each in steps_of(await rig.detail(occurrence)).items()}


async def test_independent_steps_run_side_by_side(rig):
    occurrence = await start(rig, *DIAMOND)
    (await begun(rig))["a"].finish()
    middle = await begun(rig)
    assert await statuses(rig, occurrence) == {
        "a": "succeeded",
        "b": "running",
        "c": "running",
        "d": "waiting",
    }
    middle["c"].finish()
    assert await begun(rig) == {}
    middle["b"].finish()
    assert await play(rig) == ["d"]
    assert (await rig.detail(occurrence))["summary"] == "Ran 4 steps"


async def test_steps_share_the_cap_fairly_with_other_automations(make_rig):
    rig = make_rig(max_concurrent_runs=1)
    await start(rig, *(step(name) for name in "abcd"))
    first = await begun(rig)
    await rig.apply("other")
    rig.clock.now += 1
    await rig.call("run", key="other")
    rig.clock.now += 1
    assert (list(first), await begun(rig)) == (["a"], {})
    first["a"].finish()
    assert await play(rig) == ["b", "other", "c", "d"]


async def test_references_keep_their_type_and_values_stay_text(rig):
    rig.notebook(parameters("whole = text = nested = None"))
    inputs = {
        "whole": "${steps.a.outputs.rows}",
        "text": "${steps.a.outputs.rows.0} of ${steps.a.outputs.name} in $${x}",
        "nested": {"key": ["${origin.automationKey}"]},
    }
    occurrence = await start(rig, step("a"), step("b", "a", inputs=inputs))

    await play(rig, a={"outputs": {"rows": [1, True], "name": "${origin.activationId}"}})

    ended = await rig.detail(occurrence)
    assert steps_of(ended)["b"]["inputs"] == {
        "whole": [1, True],
        "text": "1 of ${origin.activationId} in ${x}",
        "nested": {"key": ["job"]},
    }
    assert ended["outputs"]["a.rows"] == [1, True]


@pytest.mark.parametrize(
    ("outputs", "words"), [({}, "has no value"), ({"n": "7"}, "annotated int")]
)
async def test_an_output_that_is_missing_or_unfit_fails_the_next_step(rig, outputs, words):
    rig.notebook(parameters("n: int = 0"))
    occurrence = await start(rig, step("a"), step("b", "a", inputs={"n": "${steps.a.outputs.n}"}))
    assert await play(rig, a={"outputs": outputs}) == ["a"]
    ended = await rig.detail(occurrence)
    assert (ended["status"], ended["error"]["step"]) == ("failed", "b")
    assert words in ended["summary"]


async def test_a_retry_runs_only_the_failed_step_and_those_after_it(rig):
    occurrence = await start(rig, *DIAMOND)
    assert await play(rig, b={"status": "failed", "summary": "cell 1: KeyError"}) == ["a", "b", "c"]
    assert (await rig.detail(occurrence))["summary"] == "Step b: cell 1: KeyError"
    assert (await statuses(rig, occurrence))["d"] == "skipped"
    await rig.guarded("pause")

    ids = {"key": "job", "occurrenceId": occurrence["occurrenceId"]}
    await rig.call("retry_occurrence", **ids)

    assert await play(rig) == ["b", "d"]
    ended = await rig.detail(occurrence)
    assert [each["attempt"] for each in ended["detail"]["steps"]] == [1, 2, 1, 2]
    assert [each["status"] for each in ended["detail"]["attempts"]] == ["failed", "succeeded"]
    with pytest.raises(AutomationError, match="status succeeded"):
        await rig.call("retry_occurrence", **ids)


async def test_a_retry_on_a_new_version_also_runs_what_has_changed(rig):
    await start(rig, *DIAMOND, policy={"retry": {"attempts": 2, "delay": "1h"}})
    await play(rig, d={"status": "failed"})
    rig.notebook("2", path="new.ipynb")
    steps = [*DIAMOND[:2], step("c", "a", notebook="new.ipynb"), DIAMOND[3]]
    await publish(rig, *steps, version="1.0.1")
    rig.clock.now += HOUR
    assert await play(rig) == ["c", "d"]


async def test_cancel(rig):
    occurrence = await start(rig, *DIAMOND)
    worker = (await begun(rig))["a"]
    await rig.call("cancel", key="job", occurrenceId=occurrence["occurrenceId"])
    assert worker.folder.has_flag("cancel")
    worker.finish()  # Too late for it to hear.
    assert await play(rig) == []
    assert list((await statuses(rig, occurrence)).values()) == ["succeeded", *["cancelled"] * 3]
    assert await rig.statuses() == ["cancelled"]


async def test_the_timeout_counts_the_time_that_steps_ran(rig):
    occurrence = await start(rig, step("a"), step("b", "a"), step("c", "b"), timeoutSeconds=100)
    (await begun(rig))["a"].finish(elapsed_ms=40_000)
    rig.clock.now += DAY
    second = (await begun(rig))["b"]
    assert second.job["timeout_seconds"] == 60
    second.finish(elapsed_ms=60_000)
    assert await play(rig) == []
    assert (await rig.detail(occurrence))["status"] == "timed_out"


async def test_the_next_server_goes_on_where_the_last_stopped(make_rig):
    first, second = make_rig(), make_rig()
    await start(first, *DIAMOND)
    worker = (await begun(first))["a"]
    await first.guarded("remove")
    await first.close()
    worker.finish()
    assert await play(second) == ["b", "c", "d"]
    assert await second.statuses() == ["succeeded"]


@pytest.mark.parametrize(("kind", "status"), [({}, "active"), ({"tool": TOOL}, "paused")])
async def test_only_a_tools_unknown_outcome_pauses_by_default(rig, kind, status):
    await rig.call("install_tool", path=write_tool(rig.root))
    await start(rig, step("a", **kind), step("b", "a"), policy={"retry": {"attempts": 3}})
    await rig.lose((await begun(rig))["a"])
    assert await rig.statuses() == ["worker_lost"]
    assert (await rig.get())["effectiveStatus"] == status


async def test_steps_changes_to_state_are_merged_on_success(rig):
    await start(rig, step("a"), step("b"))
    await rig.guarded("checkpoint", expectedStateVersion=0, state={"old": 1, "kept": 1})
    await play(rig, a={"state": {"old": 1, "kept": 1, "a": 1}}, b={"state": {"kept": 1, "b": 2}})
    assert (await rig.guarded("get_state"))["state"] == {"kept": 1, "a": 1, "b": 2}


async def test_a_workflow_reads_its_state_checkpoints_and_pauses_itself(rig):
    version = {"expectedStateVersion": "${steps.read.outputs.stateVersion}"}
    state = {"state": {"before": "${steps.read.outputs.state}"}}
    occurrence = await start(
        rig,
        step("read", operation="get_state", inputs=OWN),
        step("save", "read", operation="checkpoint", inputs=OWN | version | state),
        step("stop", "save", operation="pause", inputs=OWN),
    )

    ended = await rig.ended(occurrence)

    assert (ended["status"], ended["outputs"]["save.stateVersion"]) == ("succeeded", 1)
    assert (await rig.guarded("get_state"))["state"] == {"before": {}}
    assert (await rig.get())["effectiveStatus"] == "paused"


async def test_a_workflow_creates_an_automation_and_reports_a_refusal(rig):
    occurrence = await start(
        rig,
        step("make", operation="apply", inputs={"definition": declaration("made")}),
        step("miss", "make", operation="get", inputs={"key": "nothing"}),
    )
    ended = await rig.ended(occurrence)
    assert (ended["status"], ended["reason"]) == ("failed", "not_found")
    assert (await rig.get("made"))["effectiveStatus"] == "active"


async def test_an_operation_is_not_repeated_after_a_crash(rig, monkeypatch):
    await rig.apply("listener", on("custom.ping"))
    occurrence = await start(rig, step("ping", operation="emit", inputs={"event": "custom.ping"}))

    async def crash(*arguments):
        raise OSError("The power went.")

    with monkeypatch.context() as patch:
        patch.setattr(progress, "end_step", crash)
        await begun(rig)
    assert await statuses(rig, occurrence) == {"ping": "running"}

    assert (await rig.ended(occurrence))["status"] == "succeeded"
    (caused,) = await rig.history("listener")
    assert caused["event"]["causes"] == ["job"]


async def test_merged_state_is_held_to_its_limit(rig):
    await start(rig, step("a"), step("b"))
    await play(rig, **{name: {"state": {name: "x" * 40_000}} for name in "ab"})
    assert await rig.statuses() == ["invalid_state"]
    assert (await rig.guarded("get_state"))["state"] == {}
