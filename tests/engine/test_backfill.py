import pytest

from jupyter_automation.model.errors import AutomationError
from tests.support.notebooks import cron, every, parameters
from tests.support.rig import DAY, HOUR, MINUTE, START, ms

DAILY = cron("0 9 * * *")
NINE = ms("2027-01-04T09:00:00Z")


async def backfill(rig, from_ms, to_ms, key="job", **params):
    return await rig.guarded("backfill", key, fromMs=from_ms, toMs=to_ms, **params)


async def play(rig, status="succeeded", **result):
    await rig.tick()
    worker = rig.launcher.workers[-1]
    job = worker.begin()
    await rig.finish(worker, status, **result)
    return job


async def test_past_slots_run_oldest_first_with_their_own_dates(rig):
    rig.notebook(parameters("day = ''"))
    trigger = cron("30 2 * * *", "Europe/Berlin")
    await rig.apply(trigger=trigger, scheduleInputs={"day": "scheduledDate"})
    span = ms("2026-03-28T01:30:00Z"), ms("2026-03-30T00:30:00Z")

    dry = await backfill(rig, *span, dryRun=True)
    assert (dry["queued"], await rig.history()) == (0, [])
    real = await backfill(rig, *span)
    times = [(await play(rig, state={"n": 1}))["scheduled_at"] for _ in range(3)]

    assert times == [each["scheduledAt"] for each in dry["slots"]]
    assert times[1] == "2026-03-29T03:00:00+02:00"
    assert (real["queued"], real["slots"]) == (3, dry["slots"])
    last = await rig.detail((await rig.history())[-1])
    assert (last["cause"], last["detail"]["inputs"]) == ("backfill", {"day": "2026-03-30"})
    assert (await rig.guarded("get_state"))["state"] == {}


async def test_what_succeeded_is_under_way_or_unknown_is_left_out(rig):
    await rig.apply(trigger=DAILY)
    await backfill(rig, NINE - 4 * DAY, NINE - DAY)
    await play(rig), await play(rig, "failed")
    unknown = rig.launcher.workers[-1]
    unknown.begin()
    await rig.lose(unknown)

    again = await backfill(rig, NINE - 4 * DAY, NINE + 5 * DAY)

    assert [each["scheduledAtMs"] for each in again["slots"]] == [NINE - 3 * DAY]
    assert again["leftOut"] == 3


async def test_a_slot_that_is_due_but_not_yet_recorded_runs_once(rig):
    await rig.apply(trigger=DAILY)
    rig.clock.now = NINE + 1000
    assert (await backfill(rig, NINE, NINE))["queued"] == 0
    assert [each["cause"] for each in await rig.history()] == ["schedule"]


async def test_it_gives_way_to_scheduled_runs(make_rig):
    rig = make_rig(max_concurrent_runs=1)
    await rig.apply(trigger=DAILY)
    await rig.apply("other", DAILY)
    await backfill(rig, NINE - 30 * DAY, NINE - DAY)
    first = await rig.begin()

    await rig.tick(NINE - START)
    await rig.finish(first)
    jobs = [await play(rig) for _ in range(3)]

    assert {job["key"] for job in jobs[:2]} == {"job", "other"}
    assert [job["scheduled_at"][:10] for job in jobs] == ["2027-01-04", "2027-01-04", "2026-12-06"]
    assert "overlap" not in await rig.statuses()


async def test_progress_and_cancelling_the_rest(rig):
    await rig.apply(trigger=every("1h"))
    await backfill(rig, START - 10 * HOUR, START - HOUR)
    await play(rig), await play(rig, "failed")
    assert (await rig.get())["backfill"] == {
        "fromMs": START - 10 * HOUR,
        "toMs": START - HOUR,
        "total": 10,
        "counts": {"succeeded": 1, "failed": 1, "running": 1, "queued": 7},
        "withFailedChecks": 0,
    }

    assert await rig.call("cancel_backfill", key="job") == {"cancelled": 7}
    await play(rig)

    assert (await rig.get())["backfill"]["counts"] == {"succeeded": 2, "failed": 1, "cancelled": 7}


async def test_a_lost_notebook_holds_it(rig):
    await rig.apply(trigger=DAILY)
    await backfill(rig, NINE - 2 * DAY, NINE - DAY)
    (rig.root / "job.ipynb").unlink()
    await rig.tick()
    assert await rig.statuses() == ["queued", "queued"]
    rig.notebook("1")
    await rig.get()
    await play(rig), await play(rig)
    assert await rig.statuses() == ["succeeded", "succeeded"]


async def test_limits(rig):
    await rig.apply(trigger=every("1m"))
    await rig.apply("manual")
    for key, from_ms, code in (
        ("job", START - 10_000 * MINUTE, "too_large"),
        ("job", START + 1, "invalid_request"),
        ("manual", 0, "invalid_request"),
    ):
        with pytest.raises(AutomationError) as refusal:
            await backfill(rig, from_ms, START, key)
        assert refusal.value.code == code
    assert (await backfill(rig, START - 9999 * MINUTE, START))["queued"] == 10_000


async def test_a_slot_before_the_last_success_starts_from_the_previous_slot(rig):
    await rig.apply(trigger=DAILY, scheduleInputs={"since": "lastSucceededScheduledAt"})
    await rig.finish(await rig.begin(HOUR))
    await backfill(rig, NINE - 2 * DAY, NINE - 2 * DAY)
    await play(rig)
    await rig.begin(DAY)

    since = [(await rig.detail(o))["detail"]["inputs"]["since"] for o in await rig.history()]
    assert since == [f"2027-01-0{day}T09:00:00+00:00" for day in (3, 1, 4)]


async def test_it_warns_if_every_slot_would_get_the_same_inputs(rig):
    await rig.apply(trigger=DAILY)
    (warning,) = (await backfill(rig, NINE - 3 * DAY, NINE, dryRun=True))["warnings"]
    assert "No input comes from the slot" in warning
