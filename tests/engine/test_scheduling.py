"""Slots, overlap, misfire, pauses and capacity."""

import asyncio
import shutil

import pytest

from jupyter_automation import AutomationError
from jupyter_automation.engine.triggers import schedules
from tests.support.notebooks import cron, declaration, every, install_kernel, parameters
from tests.support.rig import DAY, HOUR, MINUTE, START

MINUTELY = cron("* * * * *")
FIRST = START + 30_000


async def test_the_engine_runs_the_slots_that_the_preview_shows(rig):
    draft = declaration(trigger=cron("40 10 * * 1-5"))
    slots = [
        s["scheduledAtMs"]
        for s in (await rig.call("preview", definition=draft, count=6))["upcoming"]
    ]
    assert [(slot - slots[0]) // DAY for slot in slots] == [0, 1, 2, 3, 4, 7]
    await rig.call("apply", definition=draft)
    for slot in slots:
        await rig.tick(slot - 1 - rig.clock.now)
        await rig.finish(await rig.begin(1))
    assert [(o["scheduledAtMs"], o["status"]) for o in await rig.history()] == [
        (s, "succeeded") for s in slots
    ]


async def test_engines_on_one_store_make_one_occurrence_a_slot(make_rig):
    rigs = [make_rig() for _ in range(3)]
    await rigs[0].apply(trigger=MINUTELY)
    for minute in range(5):
        rigs[0].clock.now = FIRST + minute * MINUTE
        await asyncio.gather(*(rig.tick() for rig in rigs))
        (worker,) = [w for rig in rigs for w in rig.launcher.workers if w.job is None]
        worker.begin()
        await rigs[minute % 3].finish(worker)
    assert await rigs[0].statuses() == ["succeeded"] * 5


@pytest.mark.parametrize(("misfire", "count", "rest"), [("once", 9, ["running"]), ("skip", 10, [])])
async def test_missed_slots_become_one_occurrence(rig, misfire, count, rest):
    await rig.apply(trigger=every("1h"), policy={"misfire": misfire})
    await rig.tick(10 * HOUR + 2 * MINUTE)
    assert await rig.statuses() == ["misfire", *rest]
    assert (await rig.history())[0]["skipped"] == {
        "count": count,
        "fromMs": START + HOUR,
        "toMs": START + count * HOUR,
    }


async def test_a_clock_set_backwards_repeats_nothing(rig):
    await rig.apply(trigger=MINUTELY)
    await rig.finish(await rig.begin(MINUTE))
    await rig.tick(-HOUR)
    await rig.guarded("update", patch={"trigger": cron("*/1 0-23 * * *")})
    await rig.tick(HOUR)
    assert await rig.statuses() == ["succeeded"]
    await rig.tick(MINUTE)
    assert await rig.statuses() == ["succeeded", "running"]


async def test_overlap_skip(rig):
    await rig.apply(trigger=MINUTELY)
    worker = await rig.begin(MINUTE)
    await rig.tick(MINUTE)
    with pytest.raises(AutomationError, match="already_running"):
        await rig.call("run", key="job")
    await rig.finish(worker)
    await rig.tick(MINUTE)
    assert await rig.statuses() == ["succeeded", "overlap", "running"]


@pytest.mark.slow
async def test_overlap_queue_runs_in_order_up_to_its_limit(rig):
    await rig.apply(trigger=MINUTELY, policy={"overlap": "queue"})
    worker = await rig.begin(MINUTE)
    for _ in range(schedules.MAX_QUEUED + 1):
        rig.clock.now += MINUTE
        await rig.call("due")
    assert await rig.statuses() == ["running", *["queued"] * 1000, "queue_full"]
    await rig.finish(worker)
    assert (await rig.statuses())[:3] == ["succeeded", "running", "queued"]


async def test_a_pause_is_one_stretch_and_holds_all_but_manual_runs(rig):
    await rig.apply(trigger=MINUTELY)
    rig.clock.now = FIRST
    await rig.guarded("pause")
    for _ in range(3):
        await rig.tick(MINUTE)
    await rig.finish(await rig.start())
    rig.clock.now += 2 * MINUTE
    await rig.guarded("resume")
    await rig.tick()
    assert await rig.statuses() == ["running", "paused", "succeeded"]
    stretch = {"count": 5, "fromMs": FIRST + MINUTE, "toMs": FIRST + 5 * MINUTE}
    assert (await rig.history())[1]["skipped"] == stretch
    await rig.guarded("pause")
    await rig.tick(MINUTE)
    assert await rig.statuses() == ["running", "paused", "succeeded", "paused"]


async def test_a_lost_target_blocks_and_clears_by_itself(rig):
    await rig.apply(trigger=MINUTELY)
    (rig.root / "job.ipynb").unlink()
    for _ in range(3):
        await rig.tick(MINUTE)
    (listed,) = (await rig.call("list", status="dependency_blocked"))["automations"]
    assert "no notebook 'job.ipynb'" in listed["statusMessage"]
    assert listed["lastOccurrence"]["skipped"]["count"] == 3
    with pytest.raises(AutomationError, match="dependency_unavailable"):
        await rig.call("run", key="job")
    rig.notebook("1")
    await rig.tick(MINUTE)
    assert await rig.statuses() == ["dependency_blocked", "running"]


async def test_get_checks_the_inputs_afresh(rig):
    rig.notebook(parameters("n = 1"))
    await rig.apply(inputs={"n": 2})
    rig.notebook(parameters("count = 1"))
    assert (await rig.get())["effectiveStatus"] == "dependency_blocked"
    rig.notebook(parameters("n = 0"))
    assert (await rig.get())["effectiveStatus"] == "active"


async def test_waiting_for_capacity_is_fair_and_is_not_a_misfire(make_rig):
    rig = make_rig(max_concurrent_runs=1)
    await rig.apply("greedy")
    await rig.apply("modest", every("1h"), policy={"misfire": "skip"})
    worker = await rig.start("greedy")
    for _ in range(3):
        await rig.call("run", key="greedy")
    await rig.tick(HOUR)
    await rig.tick(10 * MINUTE)
    assert (await rig.call("status"))["running"] == 1
    for _ in range(4):
        worker.finish()
        worker = await rig.begin(1)
    assert [w.job["key"] for w in rig.launcher.workers] == [
        "greedy",
        "greedy",
        "modest",
        "greedy",
        "greedy",
    ]


async def test_schedule_inputs_follow_the_last_success(rig):
    await rig.apply(trigger=cron("0 9 * * *"), scheduleInputs={"since": "lastSucceededScheduledAt"})
    rig.clock.now = START - 30_000 + HOUR - DAY
    for status in ("failed", "succeeded", "failed", "failed"):
        await rig.finish(await rig.begin(DAY), status)
    since = [(await rig.detail(o))["detail"]["inputs"]["since"] for o in await rig.history()]
    assert since == [f"2027-01-0{day}T09:00:00+00:00" for day in (3, 4, 5, 5)]


async def test_without_the_timer_only_due_evaluates(make_rig):
    rig = make_rig(internal_timer=False)
    await rig.apply(trigger=MINUTELY)
    await rig.tick(MINUTE)
    assert await rig.statuses() == []
    assert [await rig.call("due"), await rig.call("due")] == [{"queued": 1}, {"queued": 0}]


async def test_a_disabled_engine_manages_and_executes_nothing(make_rig):
    rig = make_rig(engine_enabled=False)
    await rig.apply()
    for action, params in (("run", {"key": "job"}), ("due", {})):
        with pytest.raises(AutomationError, match="engine_disabled"):
            await rig.call(action, **params)
    assert (await rig.call("status"))["health"] == "disabled"


async def test_the_engine_warms_up_before_a_slot_and_sleeps_until_it(rig):
    await rig.apply(trigger=MINUTELY)
    await rig.tick(19_000)
    assert (rig.launcher.warmed, rig.context.alarm.at_ms) == ([], FIRST - 10_000)
    await rig.tick(1000)
    assert (rig.launcher.warmed, rig.context.alarm.at_ms) == (["python3"], FIRST)


@pytest.mark.parametrize("damage", ["'{'", "'[]'", "replace(definition, 'UTC', 'Mars/Olympus')"])
async def test_a_declaration_that_no_longer_loads_stops_no_other(rig, damage):
    for key in "abc":
        await rig.apply(key, MINUTELY)
    rig.sql(f"UPDATE automations SET definition = {damage} WHERE key = 'b'")
    await rig.tick(MINUTE)
    assert [await rig.statuses(key) for key in "abc"] == [["running"], [], ["running"]]
    broken = await rig.get("b")
    assert broken["effectiveStatus"] == "dependency_blocked"
    assert "no longer loads" in broken["statusMessage"]
    assert len((await rig.call("list"))["automations"]) == 3
    assert (await rig.call("status"))["health"] == "ok"
    await rig.apply("b", MINUTELY)
    await rig.tick(MINUTE)
    assert await rig.statuses("b") == ["running"]


async def test_a_damaged_occurrence_does_not_jam_the_queue(rig):
    await rig.apply()
    worker = await rig.start()
    for _ in range(2):
        await rig.call("run", key="job")
    rig.sql("UPDATE attempts SET report = '{'")
    rig.sql("UPDATE occurrences SET one_off_inputs = '{' WHERE position = 2")
    await rig.finish(worker)
    await rig.tick()
    assert await rig.statuses() == ["succeeded", "internal_error", "running"]


async def test_status_tells_of_a_failing_step_until_it_works(rig):
    await rig.apply()
    rig.context.settings.attempts_folder.write_text("in the way")
    await rig.call("run", key="job")
    await rig.tick()
    status = await rig.call("status")
    assert (status["health"], status["queued"]) == ("degraded", 1)
    assert "Starting a run failed" in status["problems"][0]
    rig.context.settings.attempts_folder.unlink()
    await rig.tick()
    assert ((await rig.call("status"))["health"], await rig.statuses()) == ("ok", ["running"])


async def test_the_revision_and_the_target_are_those_at_the_start(rig):
    first = await rig.apply(inputs={"n": 1})
    queued = (await rig.call("run", key="job"))["occurrence"]
    rig.notebook("2", path="new.ipynb")
    second = await rig.guarded(
        "update", patch={"action": {"path": "new.ipynb", "inputs": {"n": 2}}}
    )
    await rig.begin()

    started = await rig.detail(queued)
    assert [each["revisionId"] for each in (queued, started)] == [
        each["revisionId"] for each in (first, second)
    ]
    assert (started["target"]["path"], started["detail"]["inputs"]) == ("new.ipynb", {"n": 2})


@pytest.mark.parametrize("trigger", [None, every("1h")])
async def test_a_manual_run_has_the_time_of_its_request_in_utc(rig, trigger):
    await rig.apply(trigger=trigger, scheduleInputs={"at": "scheduledAt"})
    queued = (await rig.call("run", key="job"))["occurrence"]
    await rig.begin(10 * MINUTE)
    assert (await rig.detail(queued))["detail"]["inputs"] == {"at": "2027-01-04T08:00:30+00:00"}


async def test_a_lost_kernel_blocks_and_clears_by_itself(rig):
    install_kernel(rig.home / "data", "own", ["python"])
    await rig.apply(kernel="own")
    shutil.rmtree(rig.home / "data" / "kernels")
    assert (await rig.get())["effectiveStatus"] == "dependency_blocked"

    install_kernel(rig.home / "data", "own", ["python"])
    await rig.tick(MINUTE)
    assert len((await rig.call("list", status="active"))["automations"]) == 1
