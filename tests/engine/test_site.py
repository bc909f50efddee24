"""A site's limits, its default notifications, a suspension, and slots that may start late."""

import pytest

from jupyter_automation import AutomationError
from jupyter_automation.engine.site.next_work import next_work
from jupyter_automation.engine.site.rules import SiteRules
from jupyter_automation.model.site import SiteLimits, Suspension, limits_of, read_limits
from tests.support import flows
from tests.support.notebooks import cron, every
from tests.support.rig import DAY, HOUR, MINUTE, START, ms

NINE = ms("2027-01-04T09:00:00Z")


def limit(rig, **limits):
    rig.context.settings.site.limits = SiteLimits(**limits)


def suspend(rig):
    rig.context.settings.site.suspension = Suspension(reason="Too much", since_ms=rig.clock.now)


def lift(rig, at_ms):
    rig.context.settings.site.suspension, rig.context.settings.site.lifted_ms = None, at_ms


async def wanted(rig):
    async with rig.store.read() as tx:
        return await next_work(tx, rig.context.settings)


async def counted(rig, key="job"):
    return [
        (each["reason"] or each["status"], each["skipped"] and each["skipped"]["count"])
        for each in await rig.history(key)
    ]


def test_each_limit_is_the_most_specific_and_among_groups_the_most_generous():
    table = read_limits(
        {
            "default": {"min_interval": "60m", "max_automations": 20, "max_run": "4h"},
            "group:ml": {"max_run": "24h", "min_interval": "30m", "max_memory": "8G"},
            "group:ops": {"max_run": "1h", "min_interval": "5m", "max_automations": None},
            "user:ada": {"max_run": "2h"},
        }
    )
    assert limits_of(table, "eve", ["other"]) == SiteLimits(
        min_interval="1h", max_automations=20, max_run="4h"
    )
    both = SiteLimits(min_interval="5m", max_run="1d", max_memory="8G")
    assert limits_of(table, "bob", ["ml", "ops"]) == both
    assert limits_of(table, "bob", ["ops"]).max_run == "1h"
    assert limits_of(table, "ada", ["ml"]).max_run == "2h"


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ("1h", "Give a mapping"),
        ({"ml": {}}, "group:NAME"),
        ({"default": "1h"}, "limits.default: Give a mapping"),
        ({"default": {"max_runs": "1h"}}, "Did you mean 'max_run'"),
        ({"group:ml": {"max_run": 3600}}, "group:ml.max_run: '3600' is not a duration"),
        ({"default": {"max_automations": True}}, "whole number"),
        ({"default": {"max_memory": "lots"}}, "max_memory"),
    ],
)
def test_a_wrong_limit_is_named(given, named):
    with pytest.raises(ValueError, match=named):
        read_limits(given)


async def test_a_declaration_beyond_a_limit_is_forbidden_by_name(rig):
    limit(rig, min_interval="1d", max_run="1h", max_memory="1G", max_automations=1)
    for name, fields in (
        ("min_interval", {"trigger": every("23h")}),
        ("min_interval", {"trigger": cron("0 0,23 1 7 *")}),
        ("max_run", {"timeoutSeconds": 3601}),
        ("max_memory", {"resources": {"memory": "1025M"}}),
    ):
        with pytest.raises(AutomationError, match=f"the limit {name}") as refusal:
            await rig.apply(**fields)
        assert refusal.value.code == "forbidden"
    daily = cron("30 2 * * *", "Europe/Berlin")  # One of its days has 23 hours.
    await rig.apply(trigger=daily, timeoutSeconds=3600, resources={"memory": "1G"})
    with pytest.raises(AutomationError, match="the limit max_automations, 1") as refusal:
        await rig.apply("second")
    assert refusal.value.code == "forbidden"
    await rig.guarded("remove")
    await rig.apply("second")


async def test_a_stored_schedule_is_held_to_the_interval_and_wakes_nobody_sooner(rig):
    await rig.apply(trigger=cron("*/10 * * * *"))
    limit(rig, min_interval="1h")
    edited = await rig.guarded("update", patch={"title": "Still mine"})
    assert [each["code"] for each in edited["diagnostics"]] == ["held_to_limit"]
    with pytest.raises(AutomationError, match="min_interval"):
        await rig.guarded("update", patch={"trigger": cron("*/20 * * * *")})
    assert "Those that come too soon are skipped" in str((await rig.get())["limitNotes"])
    await rig.finish(await rig.begin(10 * MINUTE))
    assert (await wanted(rig)).due_ms == NINE + 10 * MINUTE
    await rig.tick(10 * MINUTE)
    await rig.finish(await rig.begin(50 * MINUTE))
    await rig.tick(10 * MINUTE)
    ran = ("succeeded", None)
    assert await counted(rig) == [ran, ("limit", 5), ran, ("limit", 1)]
    limit(rig)
    await rig.begin(10 * MINUTE)


async def test_runs_and_steps_are_held_to_the_time_and_the_memory(rig):
    await rig.apply("long", timeoutSeconds=7200, resources={"memory": "4G", "cpus": 1})
    await rig.apply("modest", timeoutSeconds=5, resources={"memory": "512M"})
    limit(rig, max_run="1h", max_memory="1G")
    for key, seconds, resources in (
        ("long", 3600, {"memory_bytes": 2**30, "cpus": 1}),
        ("modest", 5, {"memory_bytes": 2**29}),
    ):
        worker = await rig.start(key)
        assert (worker.job["timeout_seconds"], worker.job["resources"]) == (seconds, resources)
        await rig.finish(worker)
    first = {"id": "first", "notebook": "job.ipynb"}
    await flows.start(rig, first, first | {"id": "second", "needs": ["first"]})
    worker = (await flows.begun(rig))["first"]
    rig.clock.now += 45 * MINUTE
    worker.finish(elapsed_ms=45 * MINUTE)
    job = (await flows.begun(rig))["second"].job
    assert (job["timeout_seconds"], job["resources"]) == (900, {"memory_bytes": 2**30})


async def test_the_newest_automations_beyond_the_count_are_blocked_until_there_is_room(rig):
    for key in ("older", "newer"):
        await rig.apply(key, every("1h"))
    limit(rig, max_automations=1)
    assert (await rig.begin(HOUR)).job["key"] == "older"
    newer = await rig.get("newer")
    assert newer["effectiveStatus"] == "dependency_blocked"
    assert "the limit max_automations, 1" in newer["statusMessage"]
    await rig.guarded("remove", "older")
    assert (await rig.begin(HOUR)).job["key"] == "newer"


async def test_a_moved_workspace_cannot_pass_the_count(make_rig, rig, tmp_path):
    old = make_rig(root=tmp_path / "old")
    await old.apply("other")
    await rig.apply()
    limit(rig, max_automations=1)
    with pytest.raises(AutomationError, match="max_automations"):
        await rig.call("move_workspace", fromRoot=str(old.root))


async def test_the_default_channel_hears_only_of_automations_that_name_none(make_rig, webhook):
    rig = make_rig(channels=webhook.channels, site=SiteRules(default_notify="hook"))
    await rig.apply("silent", notify=[{"when": ["succeeded"], "channel": "hook"}])
    await rig.apply()
    await rig.finish(await rig.start("silent"), "failed")
    for status in ("succeeded", "failed", "succeeded"):
        await rig.finish(await rig.start(), status)
    await rig.until(lambda: len(webhook.received) == 2)
    assert webhook.titles() == ["job failed", "job has recovered"]


async def test_a_suspension_cancels_skips_refuses_and_tells(make_rig, webhook):
    rig = make_rig(channels=webhook.channels, site=SiteRules(default_notify="hook"))
    await rig.apply(trigger=every("1h"), policy={"overlap": "queue", "deadline": "5m"})
    await rig.apply("listener", {"type": "event", "event": "custom.go"})
    worker = await rig.start()
    await rig.call("run", key="job")
    suspend(rig)
    await rig.tick()
    assert worker.folder.has_flag("cancel")
    await rig.finish(worker, "cancelled")
    with pytest.raises(AutomationError, match="suspended your automations: Too much") as refusal:
        await rig.call("run", key="job")
    assert refusal.value.code == "forbidden"
    for _ in range(2):
        await rig.call("emit", event="custom.go")
        await rig.tick(HOUR + 10 * MINUTE)
    assert await counted(rig) == [("cancelled", None), ("cancelled", None), ("suspended", 2)]
    assert await counted(rig, "listener") == [("suspended", 2)]
    await rig.until(lambda: len(webhook.received) == 2)
    assert all("Too much" in each["message"] for each in webhook.received)
    assert (len(rig.launcher.workers), (await rig.get())["late"]) == (1, False)
    lift(rig, rig.clock.now)
    await rig.begin(40 * MINUTE)


async def test_nothing_that_is_suspended_is_called_active(rig):
    await rig.apply("idle", every("1h"))
    await rig.guarded("pause", "idle")
    suspend(rig)
    replies = [await rig.apply(trigger=every("1h")), await rig.guarded("resume"), await rig.get()]
    replies += (await rig.call("list", status="dependency_blocked"))["automations"]
    replies += (await rig.call("overview"))["automations"][:1]
    shown = [(each["key"], each["effectiveStatus"]) for each in replies]
    assert shown == [("job", "dependency_blocked")] * 5
    assert (replies[2]["nextDueAtMs"], "suspension" in replies[2]["statusMessage"]) == (None, True)
    assert (await rig.call("list", status="active"))["automations"] == []
    assert (await rig.get("idle"))["effectiveStatus"] == "paused"
    assert (await rig.call("upcoming"))["slots"] == []
    lift(rig, rig.clock.now)
    assert (await rig.get())["effectiveStatus"] == "active"
    assert (await rig.call("upcoming"))["slots"]


async def test_a_suspension_releases_a_held_kernel(live):
    failed = await live.run_cells("1 / 0", policy={"holdOnFailure": "1h"})
    assert failed["held"]
    suspend(live)
    await live.tick()
    assert "suspended" in (await live.detail(failed))["detail"]["released"]


async def test_slots_of_a_suspension_that_a_stopped_server_slept_through_never_run(rig):
    await rig.apply(trigger=every("1h"))
    lift(rig, START + 3 * HOUR + MINUTE)
    await rig.tick(3 * HOUR + 2 * MINUTE)
    assert (await counted(rig), rig.launcher.workers) == ([("suspended", 3)], [])
    await rig.begin(2 * HOUR)
    assert await counted(rig) == [("suspended", 3), ("misfire", 1), ("running", None)]


async def test_a_slot_is_missed_only_after_its_window(rig):
    policy = {"misfire": "skip", "startWithin": "90m"}
    await rig.apply(trigger=cron("0 9 * * *"), policy=policy)
    for slot_ms in (NINE, NINE + DAY + 90 * MINUTE):
        await rig.finish(await rig.begin(slot_ms - rig.clock.now))
    await rig.tick(DAY + 1)
    assert await rig.statuses() == ["succeeded", "succeeded", "misfire"]


@pytest.mark.parametrize(("overlap", "first"), [("skip", "misfire"), ("queue", "running")])
async def test_a_late_slot_gives_way_to_the_next_unless_it_may_queue(rig, overlap, first):
    policy = {"overlap": overlap, "startWithin": "90m"}
    await rig.apply(trigger=cron("0 * * * *"), policy=policy)
    assert await wanted(rig) == (NINE, NINE + HOUR - 1)
    await rig.begin(NINE + 70 * MINUTE - START)
    assert await rig.statuses() == [first, "queued" if overlap == "queue" else "running"]


async def test_a_server_is_wanted_by_the_end_of_its_tightest_window(rig):
    await rig.apply(trigger=cron("0 9 * * *"), policy={"startWithin": "90m"})
    assert await wanted(rig) == (NINE, NINE + 90 * MINUTE)
    await rig.guarded("update", patch={"policy": {"deadline": "10:00"}})
    assert await wanted(rig) == (NINE, NINE + HOUR)
    await rig.apply("exact", cron("30 9 * * *"))
    assert await wanted(rig) == (NINE, NINE + 30 * MINUTE)
    with pytest.raises(AutomationError, match="startWithin"):
        await rig.apply("manual", policy={"startWithin": "5m"})
