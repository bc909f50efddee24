import asyncio

import pytest

from tests.support.manifests import on
from tests.support.notebooks import cron, declaration
from tests.support.rig import DAY, HOUR, MINUTE, START, ms

NINE = ms("2027-01-04T09:00Z")
TOLD = [{"when": "late", "channel": "hook"}]


@pytest.fixture
async def rig(make_rig, webhook):
    rig = make_rig(channels=webhook.channels)
    await rig.apply(trigger=cron("0 9 * * *"), policy={"deadline": "10:00"}, notify=TOLD)
    rig.clock.now = NINE
    return rig


async def lateness(rig, key="job"):
    return [each["late"] for each in await rig.history(key)]


async def test_a_slow_run_is_late_once_and_goes_on(rig, webhook):
    worker = await rig.begin()
    await rig.tick(HOUR)
    assert (await lateness(rig), rig.context.alarm.at_ms) == ([False], NINE + HOUR + 1)
    await rig.tick(1)
    (message,) = webhook.received
    assert message["title"] == "job is late"
    assert "by its deadline, 2027-01-04 10:00 UTC" in message["message"]
    await rig.finish(worker, elapsed_ms=HOUR + 2)
    await rig.tick(2 * HOUR)
    assert (await rig.statuses(), await lateness(rig)) == (["succeeded"], [True])
    overview = await rig.call("overview")
    assert (overview["troubled"], overview["late"], len(webhook.received)) == (1, 1, 1)
    assert overview["automations"][0]["recent"][0]["late"]

    await rig.finish(await rig.begin(NINE + DAY - rig.clock.now))
    await rig.tick(2 * HOUR)
    assert (await lateness(rig), (await rig.get())["late"]) == ([True, False], False)
    assert len(webhook.received) == 1


@pytest.mark.parametrize(
    ("result", "is_late"),
    [
        ({"elapsed_ms": HOUR}, False),
        ({"elapsed_ms": HOUR + 1}, True),
        ({"status": "failed"}, True),
        ({"status": "skipped", "reason": "by_notebook"}, False),
    ],
)
async def test_with_no_server_up_it_counts_when_the_run_ended(
    rig, make_rig, webhook, result, is_late
):
    (await rig.begin()).finish(**result)
    rig.clock.now += 5 * HOUR
    servers = [make_rig(channels=webhook.channels) for _ in range(3)]
    for _ in range(2):
        await asyncio.gather(*(each.tick() for each in servers))
    assert (await lateness(rig), len(webhook.received)) == ([is_late], is_late)


async def test_days_of_missed_slots_make_one_message(rig, webhook):
    await rig.tick(3 * DAY + 2 * HOUR)
    await rig.begin()
    await rig.tick(2 * HOUR)
    assert (await rig.statuses(), await lateness(rig)) == (["misfire", "running"], [True, True])
    (message,) = webhook.received
    assert "Nor had 1 earlier occurrence." in message["message"]


async def test_a_retry_in_time_meets_the_deadline_and_a_later_one_is_not_told_again(rig, webhook):
    for wait_ms in (MINUTE, 2 * HOUR):
        await rig.finish(await rig.begin(), "failed")
        await rig.tick(wait_ms)
        failed = (await rig.history())[-1]
        await rig.call("retry_occurrence", key="job", occurrenceId=failed["occurrenceId"])
        await rig.finish(await rig.begin())
        await rig.tick(3 * HOUR)
        rig.clock.now = NINE + DAY
    assert (await lateness(rig), len(webhook.received)) == ([False, True], 1)


async def test_a_block_is_late_each_day_and_a_pause_never(rig, webhook):
    (rig.root / "job.ipynb").unlink()
    for _ in range(11):
        await rig.tick()
        await rig.tick(6 * HOUR)
    assert len(webhook.received) == 3
    await rig.guarded("pause")
    await rig.tick(3 * DAY)
    await rig.tick(DAY)
    assert (await rig.statuses())[-1] == "paused"
    assert ((await lateness(rig))[-1], len(webhook.received)) == (False, 3)


@pytest.mark.parametrize(
    ("change", "late_after"), [("12:00", [False, True]), ("5m", [True, True]), (None, [False] * 2)]
)
async def test_a_changed_deadline_holds_for_the_run_under_way(rig, change, late_after):
    await rig.begin()
    await rig.guarded("update", patch={"policy": {"deadline": change}})
    for expected in late_after:
        await rig.tick(2 * HOUR)
        assert await lateness(rig) == [expected]


async def test_a_removed_automation_tells_nobody(rig, webhook):
    await rig.finish(await rig.begin(), "failed")
    await rig.guarded("remove")
    await rig.tick(2 * HOUR)
    assert (await lateness(rig), webhook.received) == ([False], [])


async def test_an_event_has_a_deadline_and_a_request_has_none(rig, webhook):
    rig.clock.now = START
    await rig.apply("load", on("custom.arrived"), policy={"deadline": "10m"}, notify=TOLD)
    await rig.start("load")
    await rig.call("emit", event="custom.arrived")
    await rig.tick(11 * MINUTE)
    assert (await lateness(rig, "load"), webhook.titles()) == ([False, True], ["load is late"])


@pytest.mark.parametrize(
    ("trigger", "deadline", "code"),
    [
        (None, "30m", "invalid_definition"),
        (cron("0 9 * * *"), "25:00", "invalid_definition"),
        (cron("0 9 * * *"), 800, "invalid_definition"),
        (cron("0 9 * * *"), "9:00", "always_late"),
        (cron("0 9 * * *"), None, "never_sent"),
        (on("custom.a"), "08:00", "deadline_in_utc"),
    ],
)
async def test_a_deadline_that_cannot_be_meant_is_named(rig, trigger, deadline, code):
    definition = declaration(trigger=trigger, policy={"deadline": deadline}, notify=TOLD)
    found = (await rig.call("validate", definition=definition))["diagnostics"]
    assert [each["code"] for each in found] == [code]
