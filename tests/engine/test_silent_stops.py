"""Whatever keeps an automation from running is ended, or somebody is told."""

import asyncio
import shutil
import sys
import threading

import pytest

from jupyter_automation import AutomationError
from jupyter_automation.store import releases
from jupyter_automation.timing.slots import Calendar
from tests.support.manifests import calling, on, starting, step, write_tool, write_workflow
from tests.support.notebooks import cron, every, install_kernel
from tests.support.rig import DAY, HOUR, MINUTE

USUAL = [{"when": ["failed", "blocked", "recovered"], "channel": "hook"}]
AFTER_JOB = on("occurrence.finished", match={"key": "job"})


@pytest.fixture
def rig(make_rig, webhook):
    return make_rig(channels=webhook.channels)


async def listed(rig):
    return {a["key"]: a["effectiveStatus"] for a in (await rig.call("list"))["automations"]}


async def fail_all(rig):
    for worker in rig.launcher.workers:
        if worker.job is None and worker.begin():
            await rig.finish(worker, "failed", summary="cell 1: broken")


async def test_a_new_slot_takes_over_from_a_waiting_retry(rig, webhook):
    await rig.apply(trigger=every("1h"), policy={"retry": {"attempts": 15}}, notify=USUAL)
    await rig.apply("next", AFTER_JOB)
    await rig.guarded("pause", "next")
    for _ in range(4 * 12):
        await rig.tick(5 * MINUTE)
        await fail_all(rig)

    assert await rig.statuses() == ["failed"] * 3 + ["queued"]
    first = await rig.detail((await rig.history())[0])
    assert (first["summary"], first["attempt"]) == ("cell 1: broken", 6)
    assert len(first["detail"]["attempts"]) == 6
    assert first["detail"]["warnings"] == ["It was not tried again: a newer run took its place."]
    assert webhook.titles() == ["job failed"] * 3
    assert (await rig.history("next"))[0]["skipped"]["count"] == 3


@pytest.mark.parametrize(
    ("overlap", "params", "first"),
    [("skip", {}, "failed"), ("skip", {"rehearsal": True}, "queued"), ("queue", {}, "queued")],
)
async def test_run_does_not_wait_for_a_retry(rig, overlap, params, first):
    await rig.apply(policy={"overlap": overlap, "retry": {"attempts": 2, "delay": "1h"}})
    await rig.finish(await rig.start(), "failed")
    await rig.finish(await rig.start(**params))
    assert await rig.statuses() == [first, "succeeded"]


async def test_queued_events_keep_their_order_behind_a_retry(rig):
    await rig.apply(trigger=on("custom.go"), policy={"retry": {"attempts": 2}})
    for _ in range(2):
        await rig.call("emit", event="custom.go")
    await rig.finish(await rig.begin(), "failed")
    assert await rig.statuses() == ["queued", "queued"]
    await rig.begin(MINUTE)
    assert await rig.statuses() == ["running", "queued"]


@pytest.mark.parametrize(("delay", "longest"), [("20m", HOUR), ("3h", 3 * HOUR)])
async def test_the_delay_stops_doubling(rig, delay, longest):
    await rig.apply(policy={"retry": {"attempts": 8, "delay": delay}})
    await rig.finish(await rig.start(), "failed")
    for _ in range(6):
        await rig.finish(await rig.begin(longest), "failed")
    await rig.tick(longest - 1)
    assert await rig.statuses() == ["queued"]


@pytest.mark.parametrize("overlap", ["skip", "queue"])
@pytest.mark.slow
async def test_slots_that_keep_being_held_up_are_told(rig, webhook, overlap):
    await rig.apply(trigger=every("1h"), policy={"overlap": overlap}, notify=USUAL)
    await rig.apply("quick", every("1m"), notify=[{"when": "missed", "channel": "hook"}, *USUAL])
    await rig.start()
    await rig.begin(MINUTE)
    for _ in range(3):
        await rig.tick(MINUTE)
    assert webhook.titles() == ["quick missed a run"]
    assert (await rig.call("doctor"))["healthy"]
    await rig.guarded("remove", "quick")
    for _ in range(3):
        await rig.tick(HOUR)
    assert webhook.titles()[1:] == ["job is blocked"]
    assert "3 runs in a row were due before" in webhook.received[1]["message"]
    assert not (await rig.call("doctor"))["healthy"]
    await rig.finish(rig.launcher.workers[0])
    assert (await rig.call("doctor"))["healthy"]


@pytest.mark.parametrize("loss", ["deleted", "damaged", "kernel"])
async def test_a_lost_target_is_noticed_and_told_within_a_minute(rig, webhook, loss):
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    install_kernel(rig.home / "data", "own", argv)
    await rig.apply(trigger=cron("0 0 1 1 *"), notify=USUAL, kernel="own")
    for _ in range(2):
        await rig.tick(30_000)
    if loss == "kernel":
        shutil.rmtree(rig.home / "data" / "kernels")
    elif loss == "damaged":
        (rig.root / "job.ipynb").write_text("{")
    else:
        (rig.root / "job.ipynb").unlink()
    for _ in range(2):
        await rig.tick(30_000)
    assert await listed(rig) == {"job": "dependency_blocked"}
    assert webhook.titles() == ["job is blocked"]
    rig.notebook("1")
    install_kernel(rig.home / "data", "own", argv)
    await rig.tick(30_000)
    assert await listed(rig) == {"job": "active"}


async def test_retiring_and_republishing_take_effect_at_once(rig):
    await rig.call("install_tool", path=write_tool(rig.root))
    path = write_workflow(rig.root, step("a", tool={"id": "tool", "action": "go"}))
    await rig.call("publish_workflow", path=path)
    await rig.call("apply", definition=starting("flow"))
    await rig.call("apply", definition=calling(rig.root, "tool"))

    await rig.call("retire_workflow", key="flow", version="1.0.0")
    assert await listed(rig) == {"flow": "dependency_blocked", "tool": "active"}
    await rig.call("publish_workflow", path=path)
    assert await listed(rig) == {"flow": "active", "tool": "active"}
    await rig.call("retire_tool", toolId="tool", revision="1")
    assert set((await listed(rig)).values()) == {"dependency_blocked"}
    await rig.call("install_tool", path="tool")
    assert set((await listed(rig)).values()) == {"active"}


async def test_a_chained_run_is_not_lost_to_a_fault_that_was_mended(rig):
    await rig.apply()
    rig.notebook("2", path="next.ipynb")
    await rig.apply("next", AFTER_JOB, path="next.ipynb")
    worker = await rig.start()
    (rig.root / "next.ipynb").unlink()
    assert (await rig.get("next"))["effectiveStatus"] == "dependency_blocked"
    rig.notebook("2", path="next.ipynb")
    await rig.finish(worker)
    assert await rig.statuses("next") == ["running"]


async def test_a_store_that_is_emptied_is_never_used_as_if_new(rig):
    await rig.apply()
    rig.sql("DELETE FROM workspaces")
    await rig.store._disconnect()
    with pytest.raises(AutomationError, match="emptied or replaced"):
        await rig.call("list")
    assert (await rig.call("status"))["health"] == "degraded"


async def test_catching_up_leaves_the_loop_and_the_store_free(rig, monkeypatch):
    for n in range(60):
        await rig.apply(f"k{n}", cron(f"{n} * * * *"))
    threads, count = [], Calendar.count
    monkeypatch.setattr(
        Calendar, "count", lambda *a: threads.append(threading.current_thread()) or count(*a)
    )
    rig.clock.now += 3 * DAY
    catching_up = asyncio.create_task(rig.call("due"))
    while not threads:
        await asyncio.sleep(0)
    async with rig.store.read():
        assert len(threads) < 60
    assert ((await catching_up)["queued"], threading.main_thread() in threads) == (60, False)


async def test_a_workflows_frozen_notebooks_are_parsed_once(rig, monkeypatch):
    await rig.call("publish_workflow", path=write_workflow(rig.root, step("a"), step("b", "a")))
    parsed, loads = [], releases.json.loads

    def noting(text, **options):
        if text[:20] == '{"job.ipynb":{"hash"':
            parsed.append(threading.current_thread())
        return loads(text, **options)

    monkeypatch.setattr(releases.json, "loads", noting)
    await rig.call("apply", definition=starting())
    await rig.call("run", key="job")
    for _ in range(6):
        await rig.tick()
        await fail_all(rig)
    assert await rig.statuses() == ["failed"]
    assert [each is threading.main_thread() for each in parsed] == [False]
