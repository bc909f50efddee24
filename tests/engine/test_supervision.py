"""Claims, leases, lost workers, attention and retries."""

import pytest

from jupyter_automation import AutomationError
from jupyter_automation.engine.runs.monitor import LEASE_MS, START_GRACE_MS
from tests.support.manifests import calling, write_tool
from tests.support.notebooks import every
from tests.support.rig import DAY, HOUR, MINUTE, START


async def test_a_run_that_outlasts_its_lease_is_renewed(make_rig):
    here, elsewhere = make_rig(), make_rig(host="elsewhere")
    await here.apply()
    worker = await here.start()
    await here.tick(3 * DAY)  # The laptop slept.
    hidden = worker.folder.path.rename(here.home / "out of sight")
    await elsewhere.tick(LEASE_MS)
    assert await here.statuses() == ["running"]
    hidden.rename(worker.folder.path)
    await elsewhere.tick(DAY)  # A stale lease, but it can see the worker's lock.
    await here.finish(worker)
    assert (await here.statuses(), len(here.launcher.workers)) == (["succeeded"], 1)


async def test_a_late_result_is_evidence_and_changes_nothing(make_rig):
    here, elsewhere = make_rig(), make_rig(host="elsewhere")
    await here.apply(policy={"onUnknownOutcome": "pause", "retry": {"attempts": 3}})
    worker = await here.start()
    hidden = worker.folder.path.rename(here.home / "out of sight")
    await elsewhere.tick(LEASE_MS + 1)
    hidden.rename(worker.folder.path)
    (lost,) = await here.history()
    assert (lost["status"], lost["reason"]) == ("outcome_unknown", "worker_lost")
    with pytest.raises(AutomationError, match="invocation_in_flight"):
        await here.guarded("resume", acknowledgeOccurrenceId=lost["occurrenceId"])

    worker.finish(state={"late": True})
    await here.tick(MINUTE)
    assert await here.history() == [lost]
    assert (await here.detail(lost))["detail"]["lateResult"]["status"] == "succeeded"
    assert (await here.guarded("get_state"))["state"] == {}
    assert not worker.folder.path.exists()


async def test_the_next_server_records_the_real_result_however_late(make_rig):
    first = make_rig()
    await first.apply()
    worker = await first.start()
    await first.close()
    worker.finish("failed", elapsed_ms=5000)
    second = make_rig()
    await second.tick(90 * DAY)
    (ended,) = await second.history()
    assert (ended["status"], ended["finishedAtMs"]) == ("failed", START + 5000)


async def test_a_claim_that_was_never_taken_up_is_revoked_and_run_once(make_rig):
    stopped, other = make_rig(), make_rig()
    await stopped.apply()
    await stopped.call("run", key="job")
    await stopped.tick()
    await other.tick(START_GRACE_MS)
    assert other.launcher.workers == []
    worker = await other.begin(1)
    assert stopped.launcher.workers[0].begin() is None
    await stopped.finish(worker)
    assert await other.statuses() == ["succeeded"]


async def fail_to_start(rig):
    worker = rig.launcher.workers[-1]
    worker.folder.log_path.write_text("No module named jupyter_automation\n")
    await rig.lose(worker)


async def test_runs_wait_while_workers_do_not_start(rig):
    await rig.apply()
    await rig.call("run", key="job")
    await rig.tick()
    for _ in range(5):
        await fail_to_start(rig)
        await rig.tick(10_000)
    await fail_to_start(rig)

    status = await rig.call("status")
    assert (status["health"], await rig.statuses()) == ("degraded", ["queued"])
    assert "No module named jupyter_automation" in status["problems"][0]
    await rig.finish(await rig.begin(MINUTE))
    assert ((await rig.call("status"))["health"], await rig.statuses()) == ("ok", ["succeeded"])


async def test_workers_that_never_start_end_in_a_failure(rig):
    await rig.apply()
    await rig.call("run", key="job")
    while await rig.statuses() != ["worker_lost"]:
        await rig.tick(10_000)
        if await rig.statuses() == ["running"]:
            await fail_to_start(rig)
    (failed,) = await rig.history()
    assert failed["status"] == "failed"
    assert 8 * MINUTE < rig.clock.now - START < 12 * MINUTE


async def test_the_engine_ends_a_frozen_run(rig):
    await rig.apply(timeoutSeconds=60)
    await rig.start()
    for _ in range(5):
        await rig.tick(30_000)
    assert await rig.statuses() == ["running"]
    await rig.tick(30_000)
    (ended,) = await rig.history()
    assert (ended["status"], "limit of 60 s" in ended["summary"]) == ("timed_out", True)


async def test_sleep_uses_up_none_of_a_runs_time_and_a_restart_gives_none_back(make_rig):
    first = make_rig()
    await first.apply(timeoutSeconds=600)
    await first.start()
    await first.tick(30 * DAY)
    for _ in range(10):
        await first.tick(MINUTE)
    assert await first.statuses() == ["running"]
    await first.close()
    second = make_rig()
    await second.tick(MINUTE)
    assert await second.statuses() == ["timed_out"]


async def test_a_frozen_run_that_may_have_acted_or_may_wake_is_not_guessed_at(make_rig):
    here, elsewhere = make_rig(), make_rig(host="elsewhere")
    await here.call("install_tool", path=write_tool(here.root))
    await here.call("apply", definition=calling(here.root, "tool"))
    await here.start("tool")
    for _ in range(4):
        await here.tick(MINUTE)
    await here.apply(timeoutSeconds=60)
    far = await here.start()
    for _ in range(9):
        await elsewhere.tick(MINUTE)
    for key in ("tool", "job"):
        assert [each["status"] for each in await here.history(key)] == ["outcome_unknown"]
    assert far.folder.has_flag("cancel")


async def test_a_worker_that_holds_its_result_for_a_full_disk_is_left_alone(rig):
    await rig.apply(timeoutSeconds=60)
    (worker := await rig.start()).folder.raise_flag("holding")
    for _ in range(10):
        await rig.tick(MINUTE)
    await rig.finish(worker)
    assert await rig.statuses() == ["succeeded"]


async def test_a_deleted_attempt_folder_is_never_taken_for_an_unstarted_run(make_rig):
    first, second = make_rig(), make_rig()
    await first.apply()
    (await first.start()).folder.delete()
    await second.tick(HOUR)
    assert (await second.statuses(), second.launcher.workers) == (["worker_lost"], [])


async def test_by_default_a_schedule_goes_on_after_an_unknown_outcome(rig):
    await rig.apply(trigger=every("1h"))
    await rig.lose(await rig.begin(HOUR))
    await rig.tick(HOUR)
    assert await rig.statuses() == ["worker_lost", "running"]


async def test_attention_must_be_acknowledged(rig):
    await rig.apply(policy={"onUnknownOutcome": "pause"})
    worker = await rig.start()
    await rig.call("run", key="job")
    await rig.lose(worker)
    lost, waiting = await rig.history()
    now = await rig.get()
    assert (now["effectiveStatus"], waiting["status"]) == ("paused", "queued")
    assert now["attention"] == {"occurrenceId": lost["occurrenceId"], "reason": "outcome_unknown"}
    for attempt in (
        rig.call("run", key="job"),
        rig.guarded("resume"),
        rig.guarded("resume", acknowledgeOccurrenceId=waiting["occurrenceId"]),
    ):
        with pytest.raises(AutomationError, match="attention_required"):
            await attempt
    await rig.guarded("resume", acknowledgeOccurrenceId=lost["occurrenceId"])
    await rig.tick()
    assert (await rig.history())[0] == lost
    assert (await rig.statuses(), (await rig.get())["attention"]) == (
        ["worker_lost", "running"],
        None,
    )


async def test_retries_double_their_delay(rig):
    await rig.apply(policy={"retry": {"attempts": 3, "delay": "1m"}})
    await rig.finish(await rig.start(), "failed")
    for delay, status in ((MINUTE, "timed_out"), (2 * MINUTE, "failed")):
        await rig.tick(delay - 1)
        assert await rig.statuses() == ["queued"]
        await rig.finish(await rig.begin(1), status)
    await rig.tick(DAY)
    (ended,) = await rig.history()
    attempts = (await rig.detail(ended))["detail"]["attempts"]
    assert (ended["status"], ended["attempt"]) == ("failed", 3)
    assert [each["status"] for each in attempts] == ["failed", "timed_out", "failed"]


async def test_a_run_that_fails_while_being_cancelled_is_not_retried(rig):
    await rig.apply(policy={"retry": {"attempts": 3}})
    worker = await rig.start()
    await rig.call("cancel", key="job", occurrenceId=worker.job["occurrence_id"])
    assert worker.folder.has_flag("cancel")
    await rig.finish(worker, "failed")
    assert await rig.statuses() == ["failed"]


async def test_cancel_before_the_worker_begins_revokes_its_ticket(rig):
    await rig.apply()
    occurrence = (await rig.call("run", key="job"))["occurrence"]
    await rig.tick()
    await rig.call("cancel", key="job", occurrenceId=occurrence["occurrenceId"])
    await rig.tick()
    assert (await rig.statuses(), rig.launcher.workers[0].begin()) == (["cancelled"], None)


async def test_pause_after_failures_in_a_row(rig):
    await rig.apply(policy={"pauseAfterFailures": 2})

    async def status_after(*endings):
        for ending in endings:
            await rig.finish(await rig.start(), ending)
        return (await rig.get())["effectiveStatus"]

    assert await status_after("failed", "succeeded", "failed", "cancelled") == "active"
    assert await status_after("timed_out") == "paused"
    assert "2 failures" in (await rig.get())["statusMessage"]
    await rig.guarded("resume")
    assert [await status_after("failed"), await status_after("failed")] == ["active", "paused"]


async def test_state_is_saved_only_by_an_ordinary_success_on_the_newest_state(rig):
    await rig.apply()
    await rig.finish(await rig.start(), state={"n": 1})
    await rig.finish(await rig.start(), "failed", state={"n": 2})
    await rig.finish(await rig.start(inputs={"x": 1}), state={"n": 3})
    worker = await rig.start()
    assert worker.job["state"] == {"n": 1}
    await rig.guarded("checkpoint", expectedStateVersion=1, state={"n": 4})
    await rig.finish(worker, state={"n": 5})
    assert await rig.guarded("get_state") == {"state": {"n": 4}, "stateVersion": 2}
    assert (
        "checkpoint is newer"
        in (await rig.detail((await rig.history())[-1]))["detail"]["warnings"][0]
    )


async def test_a_lease_is_renewed_after_30_seconds_and_is_stale_after_5_minutes(make_rig):
    here, elsewhere = make_rig(), make_rig(host="elsewhere")
    await here.apply()
    worker = await here.start()
    await here.tick(30_000)
    worker.folder.path.rename(here.home / "out of sight")

    await elsewhere.tick(5 * MINUTE)
    assert await here.statuses() == ["running"]
    await elsewhere.tick(1)
    assert await here.statuses() == ["worker_lost"]
