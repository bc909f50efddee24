"""Health, state and `latest` follow the newest slot, whatever else is run."""

import pytest

from tests.support.manifests import on, starting, step, steps_of, write_workflow
from tests.support.notebooks import cron, parameters
from tests.support.rig import DAY, START

NOTIFY = [{"when": ["failed", "recovered", "blocked", "succeeded"], "channel": "hook"}]
DAILY = cron("0 8 * * *")
OWN = {"key": "${origin.automationKey}", "expectedActivationId": "${origin.activationId}"}


@pytest.fixture
async def daily(make_rig, webhook):
    rig = make_rig(channels=webhook.channels, notify_interval_seconds=0)
    rig.notebook(parameters("since = region = ''"))
    since = {"since": "lastSucceededScheduledAt"}
    await rig.apply(trigger=DAILY, notify=NOTIFY, scheduleInputs=since)
    return rig


async def state(rig):
    return (await rig.guarded("get_state"))["state"]


async def failures(rig):
    return (await rig.call("overview"))["automations"][0]["failures"]


async def retry(rig, index):
    occurrence = (await rig.history())[index]
    await rig.call("retry_occurrence", key="job", occurrenceId=occurrence["occurrenceId"])
    return occurrence


async def backfill(rig):
    await rig.guarded("backfill", fromMs=START - 2 * DAY, toMs=START - DAY)
    return await rig.begin()


async def test_the_retry_of_an_older_slot_gets_its_own_past_and_leaves_the_present(daily):
    await daily.finish(await daily.begin(DAY))
    await daily.finish(await daily.begin(DAY), "failed")
    await daily.finish(first := await daily.begin(DAY), "failed")
    await daily.finish(await daily.begin(DAY), state={"cursor": "Friday"})

    thursday = await retry(daily, 2)
    await daily.finish(again := await daily.begin(), state={"cursor": "Thursday"})

    detail = (await daily.detail(thursday))["detail"]
    assert detail["inputs"] == {"since": "2027-01-05T08:00:00+00:00"}
    assert await state(daily) == {"cursor": "Friday"}
    assert detail["warnings"] == ["State was not saved: a newer run has succeeded."]
    assert (first.job["leaves_latest"], again.job["leaves_latest"]) == (False, True)
    await retry(daily, 1)
    await daily.finish(await daily.begin(), "failed")
    assert await failures(daily) == 0


async def test_latest_is_the_newest_slots(live):
    live.notebook("import os\nassert os.path.exists('mended')")
    await live.apply()
    older = await live.run()
    (live.root / "mended").touch()
    newer = live.root / (await live.run())["outputPath"]
    await retry(live, 0)
    assert (await live.ended(older))["status"] == "succeeded"
    assert (await live.run(rehearsal=True))["status"] == "succeeded"
    assert newer.with_name("latest.ipynb").read_bytes() == newer.read_bytes()


async def test_only_the_newest_slot_can_recover(daily, webhook):
    await daily.finish(await daily.begin(DAY), "failed")
    await daily.finish(await daily.begin(DAY), "failed")
    others = [await backfill(daily)]
    await daily.finish(others[-1])
    others.append(await daily.start(inputs={"region": "north"}))
    await daily.finish(others[-1])
    await retry(daily, 0)
    others.append(await daily.begin())
    await daily.finish(others[-1])

    assert (await failures(daily), "job has recovered" in webhook.titles()) == (2, False)
    assert [each.job["leaves_latest"] for each in others] == [True] * 3
    await retry(daily, 1)
    await daily.finish(await daily.begin())
    assert (await failures(daily), webhook.titles()[-1]) == (0, "job has recovered")


async def test_one_off_inputs_make_up_only_for_their_own_failure(daily):
    await daily.finish(await daily.start(inputs={"region": "north"}), "failed")
    await daily.finish(await daily.start(inputs={"region": "south"}))
    assert await failures(daily) == 1
    await daily.finish(await daily.start(inputs={"region": "north"}))
    assert await failures(daily) == 0


async def test_a_backfills_failure_is_told_and_pauses_nothing(daily, webhook):
    await daily.guarded("update", patch={"policy": {"pauseAfterFailures": 1}})
    await daily.finish(await backfill(daily), "failed")
    assert (await failures(daily), webhook.titles()) == (0, ["job failed"])
    assert (await daily.get())["effectiveStatus"] == "active"


async def test_events_that_a_pause_held_still_count_after_a_run_by_hand(rig):
    await rig.apply(trigger=on("custom.go"))
    await rig.call("emit", event="custom.go")
    await rig.guarded("pause")
    await rig.finish(await rig.start())
    await rig.guarded("resume")
    await rig.finish(await rig.begin(), state={"seen": 1})
    assert await state(rig) == {"seen": 1}


@pytest.mark.parametrize("ending", ["succeeded", "failed", "outcome_unknown"])
async def test_a_rehearsal_changes_nothing(daily, webhook, ending):
    policy = {"pauseAfterFailures": 2, "onUnknownOutcome": "pause"}
    await daily.guarded("update", patch={"policy": policy})
    await daily.finish(await daily.start(), "failed")
    await daily.guarded("update", patch={"policy": {"retry": {"attempts": 3}}})
    await daily.apply("next", on("occurrence.finished", match={"key": "job"}))
    await daily.apply("heard", on("custom.go"))

    worker = await daily.start(rehearsal=True)
    await daily.call("emit", event="custom.go", causedBy=worker.job["occurrence_id"])
    await daily.finish(worker, ending, state={"cursor": 1}, pause=True)

    now = await daily.get()
    assert (now["lastOccurrence"]["status"], now["lastOccurrence"]["rehearsal"]) == (ending, True)
    assert (now["effectiveStatus"], now["failures"], await state(daily)) == ("active", 1, {})
    assert (webhook.titles(), worker.job["leaves_latest"]) == (["job failed"], True)
    assert await daily.history("next") == await daily.history("heard") == []


async def test_a_rehearsal_costs_no_slot_and_no_real_output(rig):
    await rig.apply(trigger=DAILY, policy={"keep": {"count": 1}})
    await rig.finish(await rig.start(), "failed", files={"real": "x"}, output_path="real")
    trying = await rig.start(rehearsal=True)
    await rig.tick(DAY)
    trying.finish(files={"tried": "x"})
    await rig.begin()
    assert await rig.statuses() == ["failed", "succeeded", "running"]
    assert (await rig.history())[0]["outputPath"] == "real"


async def test_a_skip_is_neither_success_nor_failure(daily, webhook):
    await daily.finish(await daily.begin(DAY), "failed")
    await daily.apply("next", on("occurrence.finished", match={"key": "job"}))
    worker = await daily.begin(DAY)
    await daily.finish(worker, "skipped", reason="by_notebook", summary="A holiday", state={"a": 1})

    last = (await daily.history())[-1]
    assert (last["status"], last["reason"], last["summary"]) == (
        "skipped",
        "by_notebook",
        "A holiday",
    )
    assert (webhook.titles(), await state(daily)) == (["job failed"], {})
    assert ((await daily.get("job"))["failures"], await daily.history("next")) == (1, [])


async def test_warnings_are_counted_wherever_the_status_is_shown(daily, webhook):
    await daily.finish(await daily.start(), warnings=["cell 1: a", "cell 2: b"])
    (standing,) = (await daily.call("overview"))["automations"]
    shown = [standing["lastOccurrence"], *standing["recent"], *await daily.history()]
    assert [each["warningCount"] for each in shown] == [2] * 3
    assert "Warning: cell 2: b" in webhook.received[0]["message"]


async def start_workflow(rig, *steps, **params):
    await rig.call("publish_workflow", path=write_workflow(rig.root, *steps))
    await rig.call("apply", definition=starting())
    return (await rig.call("run", key="job", **params))["occurrence"]


async def next_step(rig):
    for _ in range(3):
        await rig.tick()
    worker = rig.launcher.workers[-1]
    assert worker.begin()
    return worker


@pytest.mark.parametrize("meanwhile", ["checkpoint", "run", "nothing"])
async def test_a_kept_step_does_not_roll_the_state_back(rig, meanwhile):
    await start_workflow(rig, step("a"), step("b", "a"))
    await rig.finish(await next_step(rig), state={"cursor": 100})
    await rig.finish(await next_step(rig), "failed")
    if meanwhile == "checkpoint":
        await rig.guarded("checkpoint", expectedStateVersion=0, state={"cursor": 900})
    elif meanwhile == "run":
        await rig.call("run", key="job")
        await rig.finish(await next_step(rig), state={"cursor": 900})
        await rig.finish(await next_step(rig))

    first = await retry(rig, 0)
    await rig.finish(await next_step(rig))

    ended, is_stale = await rig.detail(first), meanwhile != "nothing"
    assert (ended["status"], ended["warningCount"]) == ("succeeded", is_stale)
    assert await state(rig) == {"cursor": 900 if is_stale else 100}


async def test_an_operation_is_done_again_only_with_new_inputs(rig):
    await rig.apply("heard", on("custom.rows"))
    await rig.guarded("pause", "heard")
    fields = {"event": "custom.rows", "fields": {"n": "${steps.a.outputs.n}"}}
    steps = step("a"), step("tell", "a", operation="emit", inputs=fields), step("z", "tell")
    occurrence = await start_workflow(rig, *steps)
    for version, n in enumerate(["1", "2", "2", "1"], 1):
        await rig.finish(await next_step(rig), outputs={"n": n})
        await rig.finish(await next_step(rig), "failed")
        assert steps_of(await rig.detail(occurrence))["tell"]["status"] == "succeeded"
        rig.notebook(f"'mended {version}'")
        path = write_workflow(rig.root, *steps, version=f"1.{version}.0")
        await rig.call("publish_workflow", path=path)
        await retry(rig, 0)
    assert (await rig.history("heard"))[0]["skipped"]["count"] == 2


async def test_a_rehearsed_workflow_performs_no_change(rig):
    steps = step("a"), step("stop", "a", operation="pause", inputs=OWN)
    occurrence = await start_workflow(rig, *steps, rehearsal=True)
    await rig.finish(await next_step(rig))
    ended = await rig.ended(occurrence)
    assert (ended["summary"], steps_of(ended)["stop"]["reason"]) == (
        "Ran 1 step, and skipped 1",
        "rehearsal",
    )
    assert (await rig.get())["effectiveStatus"] == "active"


async def test_a_workflow_whose_first_step_skips_is_skipped(rig):
    occurrence = await start_workflow(rig, step("a"), step("b", "a"))
    await rig.finish(await next_step(rig), "skipped", reason="by_notebook", summary="No data")
    ended = await rig.detail(occurrence)
    assert (ended["status"], ended["reason"]) == ("skipped", "by_notebook")
    assert (ended["summary"], steps_of(ended)["b"]["summary"]) == (
        "Step a: No data",
        "Not run: a was skipped",
    )


async def test_strict_reaches_a_step_from_itself_or_from_the_action(rig):
    await start_workflow(rig, step("a", strict=True), step("b", "a"))
    await rig.finish(a := await next_step(rig))
    await rig.finish(b := await next_step(rig))
    await rig.guarded("update", patch={"action": {"strict": True}})
    await rig.call("run", key="job")
    await rig.finish(await next_step(rig))
    assert [w.job["is_strict"] for w in (a, b, await next_step(rig))] == [True, False, True]
