"""Real kernels on a real Dask cluster of processes."""

import asyncio
import os
import signal
import sys

import pytest

from jupyter_automation import AutomationError
from jupyter_automation.exchange import processes
from jupyter_automation.exchange.folder import AttemptFolder
from tests.support.dask import LOG_HOST, Cluster
from tests.support.manifests import step, write_workflow
from tests.support.manual import follow
from tests.support.notebooks import LOG_START, WAIT_FOR_GO, cron, declaration, starts
from tests.support.rig import DAY, MINUTE, START


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    shared = Cluster(tmp_path_factory.mktemp("dask"))
    yield shared
    shared.kill()


@pytest.fixture
def make_far(make_rig, cluster, pool):
    return lambda **options: make_rig(pool=pool, executors={"big": cluster.address}, **options)


@pytest.fixture
def far(make_far, cluster):
    cluster.have_workers(2)
    return make_far()


def hosts(rig):
    return (rig.root / "hosts.log").read_text().split()


def attempt_of(rig):
    (path,) = rig.root.glob("automations/.attempts/*/*-*")
    return AttemptFolder(path)


async def queue(rig, key="job"):
    return (await rig.call("run", key=key))["occurrence"]


async def start_waiting(rig, **fields):
    rig.notebook(LOG_START, LOG_HOST, WAIT_FOR_GO)
    await rig.apply(executor="big", **fields)
    occurrence = await queue(rig)
    await rig.until((rig.root / "waiting").exists)
    return occurrence


async def let_dask_try_again(cluster):
    """Returns when the scheduler has no task left, so any second try is over."""

    def count(client):
        return client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))

    while await asyncio.to_thread(cluster.ask, count):
        await asyncio.sleep(0.1)


async def test_a_run_shows_progress_leaves_the_host_free_and_outlives_its_server(far, make_far):
    first = make_far(max_concurrent_runs=1)
    occurrence = await start_waiting(first)

    async def is_in_cell_3():
        return (await first.detail(occurrence))["progress"] == {"cell": 3, "cells": 3}

    await first.until(is_in_cell_3)
    first.notebook("1", path="near.ipynb")
    await first.apply("near", path="near.ipynb")
    near = await first.run("near")
    assert (near["status"], near["executor"]) == ("succeeded", None)
    await first.close()
    (far.root / "go").touch()
    ended = await far.ended(occurrence)
    assert (ended["status"], ended["executor"], len(hosts(far))) == ("succeeded", "big", 1)
    assert (far.root / ended["outputPath"]).exists()
    assert (far.root / "automations/.attempts/.gitignore").read_text() == "*\n"


async def test_cancel_ends_its_processes(far):
    occurrence = await start_waiting(far)
    folder = attempt_of(far)
    family = processes.of_attempt(folder)
    await far.call("cancel", key="job", occurrenceId=occurrence["occurrenceId"])
    assert (await far.ended(occurrence))["status"] == "cancelled"
    await far.until(lambda: not any(each.is_running() for each in family))


async def test_a_timeout_holds(far):
    assert (await far.run_cells(WAIT_FOR_GO, executor="big", timeoutSeconds=1))[
        "status"
    ] == "timed_out"


async def test_a_workflows_steps_run_there(far):
    far.notebook(LOG_HOST)
    await far.call("publish_workflow", path=write_workflow(far.root, step("a"), step("b", "a")))
    definition = declaration()
    action = {"type": "workflow.start", "workflow": {"key": "flow"}, "executor": "big"}
    definition["automation"]["action"] = action
    await far.call("apply", definition=definition)
    assert ((await far.run())["status"], len(hosts(far))) == ("succeeded", 2)


async def test_a_backfill_runs_as_many_at_once_as_it_asks(far):
    far.notebook(LOG_START, WAIT_FOR_GO)
    await far.apply(trigger=cron("0 0 * * *"), executor="big")
    await far.guarded("backfill", fromMs=START - 4 * DAY, toMs=START, parallel=3)
    await far.until(lambda: len(starts(far.root)) == 3)
    assert await far.statuses() == ["running"] * 3 + ["queued"]
    (far.root / "go").touch()
    ended = [await far.ended(each) for each in await far.history()]
    assert {each["status"] for each in ended} == {"succeeded"}
    assert sorted(starts(far.root)) == sorted(each["occurrenceId"] for each in ended)


def test_the_manuals_example_through_a_server(make_server, cluster, terminal_of, cli):
    config = f"c.AutomationApp.executors = {{'hpc': {cluster.have_workers(2).address!r}}}"
    server = terminal_of(make_server(config=config).start())
    follow("executors", cli)
    assert [(each["status"], each["executor"]) for each in server.history("train")] == [
        ("succeeded", "hpc")
    ] * 3
    assert server.call("status")["executors"] == ["hpc"]


async def test_doctor_checks_each_worker(far, cluster):
    await asyncio.to_thread(cluster.ask, lambda client: client.wait_for_workers(2))
    (finding,) = (f for f in (await far.call("doctor"))["findings"] if f["subject"] == "executors")
    assert (finding["level"], "Workers: 2" in finding["message"]) == ("ok", True)


@pytest.mark.parametrize("fate", ["killed", "retired"])
async def test_a_lost_worker_is_an_unknown_outcome_and_nothing_starts_twice(far, cluster, fate):
    policy = {"retry": {"attempts": 3, "delay": "0s"}, "onUnknownOutcome": "pause"}
    occurrence = await start_waiting(far, policy=policy)
    folder, victim = attempt_of(far), cluster.workers[hosts(far)[0]]
    await asyncio.to_thread(cluster.ask, lambda client: client.wait_for_workers(2))
    if fate == "killed":
        victim.kill()
    else:
        names = [str(victim.pid)]
        assert await asyncio.to_thread(cluster.ask, lambda c: c.retire_workers(names=names))
    ended = await far.ended(occurrence)
    victim.wait()
    await let_dask_try_again(cluster)
    await far.tick(10 * MINUTE)

    assert (ended["status"], ended["reason"]) == ("outcome_unknown", "worker_lost")
    assert (starts(far.root), processes.of_attempt(folder)) == ([occurrence["occurrenceId"]], [])
    assert await far.statuses() == ["worker_lost"]
    await far.guarded("resume", acknowledgeOccurrenceId=occurrence["occurrenceId"])


async def test_a_lock_that_the_server_does_not_see_loses_no_run(far, make_far, cluster):
    occurrence = await start_waiting(far)
    folder = attempt_of(far)
    (folder.path / "lock").unlink()
    await far.close()
    far = make_far()
    await far.tick(DAY)  # Its lease is stale, and this server has yet to hear of the scheduler.
    lease = "SELECT lease_renewed_ms FROM attempts"
    await far.until(lambda: far.sql(lease) == [(far.clock.now,)])
    assert (folder.phase(), await far.statuses()) == ("abandoned", ["running"])
    os.kill(folder.processes()["worker"]["pid"], signal.SIGKILL)
    assert (await far.ended(occurrence))["status"] == "outcome_unknown"


async def test_a_worker_that_the_scheduler_has_lost_may_only_be_cut_off(far, cluster):
    occurrence = await start_waiting(far)
    folder, worker = attempt_of(far), cluster.workers[hosts(far)[0]]
    (folder.path / "lock").unlink()
    worker.send_signal(signal.SIGSTOP)
    address = folder.read("begun")["worker"]

    async def drop(dask_scheduler):
        await dask_scheduler.remove_worker(address, stimulus_id="cut off")

    try:
        await asyncio.to_thread(cluster.ask, lambda client: client.run_on_scheduler(drop))
        big = far.context.executors["big"]
        await far.until(lambda: {*big._answers.values()} - {"running"})
        await far.tick(MINUTE)
        assert await far.statuses() == ["running"]
        (far.root / "go").touch()
        assert (await far.ended(occurrence))["status"] == "succeeded"
    finally:
        worker.kill()
        worker.wait()


async def test_a_scheduler_that_falls_silent_holds_up_nothing_else(make_far, cluster):
    cluster.kill_workers()
    cluster.have_workers(0)
    rig = make_far()
    await rig.apply(executor="big")
    unwanted = await queue(rig)

    async def is_submitted():
        return (await rig.detail(unwanted))["executorJobId"]

    await rig.until(is_submitted)
    cluster.scheduler.send_signal(signal.SIGSTOP)
    try:
        await rig.call("cancel", key="job", occurrenceId=unwanted["occurrenceId"])
        assert (await rig.ended(unwanted))["status"] == "cancelled"
        await rig.apply("near")
        assert (await rig.run("near"))["status"] == "succeeded"
    finally:
        cluster.scheduler.send_signal(signal.SIGCONT)


async def test_work_waits_for_a_cluster_that_is_down_and_then_for_a_worker(make_far, cluster):
    cluster.kill()
    rig = make_far()
    rig.notebook(LOG_START)
    for key in ("job", "unwanted"):
        await rig.apply(key, executor="big")
    occurrence, unwanted = await queue(rig), await queue(rig, "unwanted")
    await rig.tick()
    status, doctor = await rig.call("status"), await rig.call("doctor")
    assert (status["health"], status["queued"], doctor["healthy"]) == ("degraded", 2, False)
    assert "The executor big cannot be reached" in status["problems"][0]
    await rig.apply("near")
    near = await rig.run("near")

    cluster.start_scheduler()

    async def is_submitted():
        return (await rig.call("status"))["running"] == 2

    await rig.until(is_submitted)
    await rig.tick(60 * MINUTE)
    assert (await rig.detail(occurrence))["summary"] == "Waiting for a worker of big"
    await rig.call("cancel", key="unwanted", occurrenceId=unwanted["occurrenceId"])
    assert (await rig.ended(unwanted))["summary"] == "Cancelled before it began"

    cluster.kill()  # The task goes with the scheduler, and the server that knew of it goes too.
    await rig.close()
    cluster.have_workers(1)
    rig = make_far()
    assert (await rig.ended(occurrence))["status"] == "succeeded"
    assert starts(rig.root) == [near["occurrenceId"], occurrence["occurrenceId"]]
    assert (await rig.call("status"))["health"] == "ok"


async def test_a_cluster_that_does_not_share_the_workspace_says_so(make_far, cluster):
    cluster.kill_workers()
    cluster.have_workers(0).add_worker(
        "import os\n"
        "real = os.access\n"
        "os.access = lambda path, mode: 'automations' not in str(path) and real(path, mode)\n"
    )
    await asyncio.to_thread(cluster.ask, lambda client: client.wait_for_workers(1))
    rig = make_far()
    rig.notebook(LOG_START)
    await rig.apply(executor="big")
    occurrence = await queue(rig)
    (problem,) = await rig.until(lambda: rig.engine.monitor.problems)
    assert "does not see the workspace" in problem

    async def is_given_up():
        rig.clock.now += MINUTE
        return await rig.statuses() == ["worker_lost"]

    await rig.until(is_given_up)
    ended = await rig.detail(occurrence)
    assert (ended["status"], starts(rig.root)) == ("failed", [])
    for told in (ended["detail"]["logs"], str(await rig.call("doctor"))):
        assert "does not see the workspace" in told


async def test_mistakes_are_named(make_rig, monkeypatch):
    rig = make_rig(executors={"big": "tcp://127.0.0.1:1", "odd": {"adress": "x"}})
    with pytest.raises(AutomationError, match=r"Did you mean 'big'.*dependency_unavailable"):
        await rig.apply(executor="bgi")
    await rig.apply(trigger=cron("0 0 * * *"))
    with pytest.raises(AutomationError, match=r"parallel.*executor.*invalid_request"):
        await rig.guarded("backfill", fromMs=0, toMs=DAY, parallel=2)
    monkeypatch.setitem(sys.modules, "distributed", None)
    found = str(await rig.call("doctor"))
    assert ("jupyter-automation[dask]" in found, "odd is misconfigured" in found) == (True, True)
