"""`if`, `runIf` and a step's `retry`."""

import pytest

from jupyter_automation import AutomationError
from tests.support.flows import FAILS, begun, play, recording, retry, start, statuses
from tests.support.manifests import step, steps_of
from tests.support.rig import MINUTE

DRIFT = [
    step("score"),
    step("retrain", "score", **{"if": "steps.score.outputs.drift > 0.3"}),
    step(
        "publish",
        "retrain",
        runIf="none_failed",
        inputs={"a": "${steps.retrain.outputs.model}", "b": "${steps.retrain.status}"},
    ),
    step("alert", "publish", runIf="any_failed"),
    step("tidy", "publish", runIf="all_ended"),
]


async def test_a_branch_that_is_not_taken_says_why_and_is_no_failure(rig):
    occurrence = await start(rig, *DRIFT)
    given = await play(rig, {"score": recording(drift=0.1)})
    assert given == {"score": {}, "publish": {"b": "skipped"}, "tidy": {}}
    done = await rig.detail(occurrence)
    skipped = steps_of(done)["retrain"]
    assert (done["status"], skipped["reason"]) == ("succeeded", "condition")
    assert skipped["condition"]["values"] == {"steps.score.outputs.drift": "0.1"}
    assert "> 0.3 is false (steps.score.outputs.drift is 0.1)" in skipped["summary"]


async def test_a_branch_that_is_taken(rig):
    occurrence = await start(rig, *DRIFT)
    given = await play(rig, {"score": recording(drift=0.5), "retrain": recording(model="m")})
    assert given["publish"] == {"a": "m", "b": "succeeded"}
    assert steps_of(await rig.detail(occurrence))["retrain"]["condition"]["passed"]


async def test_a_failure_is_not_taken_for_a_branch_not_taken(rig):
    occurrence = await start(rig, *DRIFT)
    assert [*await play(rig, {"score": FAILS})] == ["score", "alert", "tidy"]
    assert (await rig.detail(occurrence))["summary"] == "Step score: it broke"
    await retry(rig, occurrence)
    assert [*await play(rig, {"score": recording(drift=0)})] == ["score", "publish", "tidy"]


async def test_a_retry_keeps_what_follows_a_branch_that_is_again_not_taken(rig):
    occurrence = await start(rig, *DRIFT)
    await play(rig, {"score": recording(drift=0), "tidy": FAILS})
    await retry(rig, occurrence)
    assert [*await play(rig)] == ["tidy"]
    assert (await rig.detail(occurrence))["status"] == "succeeded"


async def test_a_condition_that_cannot_be_judged_fails_its_step(rig):
    occurrence = await start(rig, *DRIFT)
    await play(rig, {"score": recording(drift="high")})
    failed = await rig.detail(occurrence)
    assert (failed["status"], failed["error"]["step"]) == ("failed", "retrain")
    assert 'steps.score.outputs.drift is "high"' in failed["summary"]


async def test_a_workflow_with_nothing_to_do_succeeds(rig):
    occurrence = await start(rig, step("a", **{"if": False}), step("b", "a"))
    assert await play(rig) == {}
    assert (await rig.detail(occurrence))["status"] == "succeeded"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"if": "steps.first-one.outputs.n > 1"}, "steps['first-one']"),
        ({"if": "steps.other.status == 'failed'"}, "may run before other"),
        ({"if": "steps['first-one'].status == failed"}, "put text in quotes"),
        ({"if": "inputs.dya"}, "no such input"),
        ({"if": "item > 1"}, "forEach"),
        ({"if": "1 >"}, "no expression"),
        ({"inputs": {"a": "${index}"}}, "forEach"),
        ({"forEach": "${item}"}, "forEach"),
        ({"forEach": "${steps.gone.outputs.x}"}, "no such step"),
        ({"inputs": {"c": 1}}, "no parameter 'c'"),
    ],
)
async def test_a_bad_expression_or_reference_is_refused_with_its_place(rig, fields, cause):
    with pytest.raises(AutomationError) as refusal:
        await start(rig, step("first-one"), step("other"), step("last", "first-one", **fields))
    (found,) = refusal.value.details["diagnostics"]
    line = (rig.root / "workflow.yaml").read_text().splitlines()[found["line"] - 1]
    assert (found["file"], found["message"][:11]) == ("workflow.yaml", "Step last: ")
    assert cause in found["message"]
    assert line.strip().startswith(("if:", "forEach:", "a:", "c:"))


@pytest.mark.parametrize("name", ["if", "forEach"])
async def test_an_empty_rule_is_not_dropped(rig, name):
    with pytest.raises(AutomationError, match=f"Its {name} is empty"):
        await start(rig, step("a", **{name: None}))


async def test_a_steps_own_retry_waits_and_keeps_each_try(rig):
    occurrence = await start(rig, step("a", retry={"attempts": 3}), step("b", "a"))
    for wait in (MINUTE, 2 * MINUTE):
        await play(rig, {"a": FAILS})
        waiting = steps_of(await rig.detail(occurrence))["a"]
        assert (waiting["status"], waiting["retryAtMs"]) == ("queued", rig.clock.now + wait)
        rig.clock.now += wait
    assert [*await play(rig)] == ["a", "b"]
    tries = steps_of(await rig.detail(occurrence))["a"]["attempts"]
    assert [(each["repeat"], each["status"]) for each in tries] == [
        (0, "failed"),
        (1, "failed"),
        (2, "succeeded"),
    ]
    assert len({worker.job["output_stem"] for worker in rig.launcher.workers}) == 4


async def test_a_step_is_not_repeated_after_its_last_try_or_an_unknown_outcome(rig):
    twice = {"attempts": 2, "delay": "0s"}
    occurrence = await start(rig, step("a", retry=twice), step("b", retry=twice))
    first = await begun(rig)
    first["a"].finish(**FAILS)
    first["b"].die()
    assert [*await play(rig, {"a": FAILS})] == ["a"]
    assert await statuses(rig, occurrence) == {"a": "failed", "b": "outcome_unknown"}


async def test_a_cancel_ends_a_step_that_waits_to_retry(rig):
    occurrence = await start(
        rig, step("a", retry={"attempts": 2}), step("b", "a", runIf="all_ended")
    )
    await play(rig, {"a": FAILS})
    await rig.call("cancel", key="job", occurrenceId=occurrence["occurrenceId"])
    rig.clock.now += MINUTE
    assert (await play(rig), (await rig.detail(occurrence))["status"]) == ({}, "cancelled")
