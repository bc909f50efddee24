"""How the queue treats executors. The test plays their workers; tests/executors has real ones."""

import asyncio

import pytest

from jupyter_automation.engine.executors.dask import DaskExecutor
from jupyter_automation.model.errors import AutomationError
from tests.support.notebooks import cron
from tests.support.rig import DAY, HOUR, MINUTE, START


@pytest.fixture
def far(make_rig, monkeypatch):
    rig = make_rig(
        max_concurrent_runs=1,
        executors={"big": {"address": "tcp://127.0.0.1:1", "max_concurrent_runs": 4}},
    )
    monkeypatch.setattr(DaskExecutor, "is_connected", True)
    for verb in ("submit", "poll"):
        monkeypatch.setattr(DaskExecutor, verb, staticmethod(getattr(rig.launcher, verb)))
    return rig


async def test_each_place_has_its_own_room(far):
    keys = [f"far-{number}" for number in range(5)] + ["near-0", "near-1"]
    for key in keys:
        await far.apply(key, executor="big" if key.startswith("far") else None)
        await far.call("run", key=key)
    await far.tick()
    running = [key[:3] for key in keys if await far.statuses(key) == ["running"]]
    assert running == ["far"] * 4 + ["nea"]


async def test_a_parallel_backfill_keeps_its_width_on_two_servers_and_holds_up_no_slot(
    far, make_rig
):
    await far.apply(trigger=cron("0 0 * * *"), executor="big", policy={"onUnknownOutcome": "pause"})
    await far.guarded("backfill", fromMs=START - 5 * DAY, toMs=START, parallel=2)
    other = make_rig(executors={"big": "tcp://127.0.0.1:1"})
    other.launcher.workers = far.launcher.workers
    await asyncio.gather(far.tick(), other.tick())
    first, second = far.launcher.workers
    assert first.begin() and second.begin()
    await far.begin(DAY)
    assert await far.statuses() == ["running"] * 2 + ["queued"] * 3 + ["running"]
    await far.finish(first)
    assert sorted(await far.statuses()) == ["queued"] * 2 + ["running"] * 3 + ["succeeded"]
    second.die()
    await far.until(lambda: far.sql("SELECT attention_id FROM automations")[0][0])
    await far.tick()
    assert (await far.statuses()).count("queued") == 2


async def test_an_executor_that_is_no_longer_configured_blocks_and_runs_nowhere_else(far, make_rig):
    await far.apply(trigger=cron("0 0 * * *"), executor="big")
    without = make_rig()
    await without.tick(DAY)
    assert (await without.statuses(), without.launcher.workers) == (["dependency_blocked"], [])
    assert "AutomationApp.executors" in (await without.get())["statusMessage"]


async def test_changing_only_the_executor_moves_the_next_run(far):
    await far.apply()
    for executor in ("big", None):
        seen = (await far.get())["contentHash"]
        patch = {"action": {"executor": executor}}
        await far.guarded("update", expectedContentHash=seen, patch=patch)
        await far.finish(await far.start())
        assert (await far.history())[-1]["executor"] == executor


async def test_a_silent_cluster_is_awaited_for_a_lease_before_a_free_lock_counts(far):
    await far.apply(executor="big")
    (await far.start()).die()
    far.launcher.workers.clear()  # So the cluster says nothing of it.
    await far.tick(DAY)
    await far.tick(5 * MINUTE)
    assert await far.statuses() == ["running"]
    await far.tick(1)
    assert await far.statuses() == ["worker_lost"]


@pytest.mark.parametrize("is_back", [True, False])
async def test_after_the_stores_outage_other_hosts_have_time_to_renew(
    make_rig, monkeypatch, is_back
):
    def away(*_):
        raise AutomationError("store_unavailable", "It is down.")

    here, elsewhere = make_rig(), make_rig(host="elsewhere")
    await here.apply()
    folder = (await here.start()).folder.path
    with monkeypatch.context() as outage:
        outage.setattr(elsewhere.store, "read", away)
        await elsewhere.tick(HOUR)
    hidden = folder.rename(here.home / "out of sight")
    await elsewhere.tick()
    await elsewhere.tick(MINUTE)
    assert await here.statuses() == ["running"]
    if is_back:
        hidden.rename(folder)
        await here.tick()
        folder.rename(hidden)
    await elsewhere.tick(MINUTE)
    assert await here.statuses() == ["running" if is_back else "worker_lost"]
