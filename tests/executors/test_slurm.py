"""Real kernels on a real Slurm cluster."""

import asyncio
import os
import re
import shutil
import signal
import sqlite3
import sys
import sysconfig
import venv
from contextlib import closing, suppress
from pathlib import Path

import httpx
import pytest

from jupyter_automation.exchange import processes
from jupyter_automation.exchange.folder import AttemptFolder
from tests.support.manifests import following, step, steps_of, write_tool, write_workflow
from tests.support.manual import follow
from tests.support.notebooks import (
    LOG_START,
    WAIT_FOR_GO,
    install_kernel,
    parameters,
    printed,
    starts,
)
from tests.support.projects import files_with
from tests.support.rig import HOUR, MINUTE, START
from tests.support.server import eventually
from tests.support.slurm import Cluster

HPC = {"type": "slurm", "poll_seconds": 0.2}
LIVE = "PD,R,S,CG"


@pytest.fixture(scope="module")
def cluster():
    shared = Cluster()
    try:
        yield shared.start()
    finally:
        shared.remove()


@pytest.fixture
def slurm(cluster, monkeypatch):
    monkeypatch.setenv("SLURM_CONF", str(cluster.config))
    yield cluster
    cluster.clear()


@pytest.fixture
def make_far(make_rig, slurm):
    def make(root=None, **options):
        return make_rig(pool=None, root=root, executors={"hpc": HPC | options})

    return make


@pytest.fixture
def far(make_far):
    return make_far()


def attempt_of(rig):
    (path,) = rig.root.glob("automations/.attempts/*/*-*")
    return AttemptFolder(path)


def jobs_of(slurm, rig):
    """The ids of all that the workspace has had."""
    lines = slurm.run("squeue", "-h", "--states=all", "-o%i %Z").splitlines()
    return sorted(line.split()[0] for line in lines if str(rig.root) in line)


async def when(rig, occurrence, condition):
    async def holds():
        now = await rig.detail(occurrence)
        return condition(now) and now

    return await rig.until(holds)


async def queue(rig, *cells, key="job", **fields):
    rig.notebook(LOG_START, *cells)
    await rig.apply(key, executor="hpc", **fields)
    return (await rig.call("run", key=key))["occurrence"]


async def pending(rig, slurm, *cells, **fields):
    slurm.set_partition("DOWN")
    occurrence = await queue(rig, *cells, **fields)
    return await when(rig, occurrence, lambda now: "PartitionDown" in now["summary"])


async def running(rig, **fields):
    occurrence = await queue(rig, "print('so far', flush=True)\n" + WAIT_FOR_GO, **fields)
    await rig.until((rig.root / "waiting").exists)
    return await rig.detail(occurrence)


async def cancel(rig, occurrence):
    await rig.call("cancel", key=occurrence["key"], occurrenceId=occurrence["occurrenceId"])


async def findings(rig):
    found = (await rig.call("doctor"))["findings"]
    return [(each["level"], each["message"]) for each in found if each["subject"] == "executors"]


async def test_a_run_has_the_actions_limits_and_shows_its_progress_and_output(make_far, slurm):
    rig = make_far(options=["--mem-per-cpu=50", "--comment=ours"], account="lab")
    limits = {"resources": {"memory": "1G", "cpus": 2}, "timeoutSeconds": 600}
    occurrence = await running(rig, **limits)
    job = slurm.show(occurrence["executorJobId"])
    asked = [
        job[name] for name in ("MinMemoryNode", "CPUs/Task", "TimeLimit", "Account", "Comment")
    ]
    assert asked == ["1G", "2", "00:11:00", "lab", "ours"]
    assert occurrence["progress"] == {"cell": 2, "cells": 2}

    async def shows_output():
        ids = {"key": "job", "occurrenceId": occurrence["occurrenceId"]}
        return "so far" in str((await rig.call("get_result", **ids, live=True))["parts"])

    await rig.until(shows_output)
    (rig.root / "go").touch()
    ended = await rig.ended(occurrence)
    assert (ended["status"], ended["executor"]) == ("succeeded", "hpc")
    assert jobs_of(slurm, rig) == [ended["executorJobId"]]


async def test_a_failing_cell_and_a_timeout_end_as_on_the_host(make_far, slurm):
    rig = make_far(partition="short")  # Whose limit is below the default timeout.
    failed = await rig.run_cells("1", "1 / 0", executor="hpc")
    assert (failed["reason"], failed["error"]["cell"]) == ("cell_error", 2)
    assert slurm.show(failed["executorJobId"])["TimeLimit"] == "00:10:00"
    rig.notebook(WAIT_FOR_GO)
    await rig.apply("slow", executor="hpc", timeoutSeconds=1)
    assert (await rig.run("slow"))["summary"].startswith("Timed out after 1 s")


async def test_no_name_or_option_is_code_and_nothing_of_the_server_goes_along(
    make_far, slurm, tmp_path, monkeypatch
):
    code = f"$(touch {tmp_path}/ran);`touch {tmp_path}/ran`'\"\n#SBATCH --hold"
    root = tmp_path / "a b;$(touch ran)'|%j"
    rig = make_far(root, options=[f"--comment={code}"], account=code)
    for name in ("ONLY_ON_THE_SERVER", "SLURM_OF_THE_SERVERS_JOB", "SQUEUE_PARTITION"):
        monkeypatch.setenv(name, "hush-hush")
    occurrence = await pending(rig, slurm, "print(dict(os.environ))", key="a:b.c")
    job_id = occurrence["executorJobId"]
    assert slurm.run("scontrol", "write", "batch_script", job_id, "-") == '#!/bin/sh\nexec "$@"'
    assert "$(touch" in slurm.run("squeue", "-h", "-o%k", f"--jobs={job_id}")
    kept = [path.read_bytes() for path in (slurm.home / "state").glob(f"*/job.{job_id}/*")]
    assert kept and not any(b"hush-hush" in each for each in kept)
    slurm.set_partition("UP")
    ended = await rig.ended(occurrence)
    seen = printed(root / ended["outputPath"])
    assert (f"'SLURM_JOB_ID': '{job_id}'" in seen, "hush-hush" in seen) == (True, False)
    assert not [*tmp_path.rglob("ran")]


async def test_kernels_environments_and_secrets_are_the_nodes(make_far, slurm, tmp_path):
    (programs := tmp_path / "node").mkdir()
    for name, before in (("start", f"export PATH={programs}:$PATH LOGIN=of-the-node"), ("own", "")):
        (programs / name).write_text(f'#!/bin/sh\n{before}\nexec {sys.executable} "$@"\n')
        (programs / name).chmod(0o755)
    rig = make_far(python=str(programs / "start"))
    install_kernel(rig.home / "data", "own", ["own", "-m", "ipykernel", "-f", "{connection_file}"])
    venv.create(rig.root / "env", symlinks=True)
    (packages,) = rig.root.glob("env/lib/*/site-packages")
    (packages / "ours.pth").write_text(sysconfig.get_path("purelib"))
    (rig.root / ".env").write_text("LOGIN=of-the-file\n")
    rig.notebook(parameters("login = ''"), "import sys; print(login, login[::-1], sys.prefix)")
    slurm.set_partition("DOWN")
    shared = {"executor": "hpc", "secretInputs": {"login": "LOGIN"}}
    applied = await rig.apply("node", kernel="own", **shared)
    assert "must set LOGIN" in applied["diagnostics"][0]["message"]
    await rig.apply("file", environment="env", envFile=".env", **shared)
    queued = [(await rig.call("run", key=key))["occurrence"] for key in ("node", "file")]
    await rig.until(lambda: len(slurm.jobs("PD")) == 2)
    assert files_with("of-the-file", slurm.home / "state", rig.root / "automations") == []
    slurm.set_partition("UP")
    assert [printed(rig.root / (await rig.ended(each))["outputPath"]) for each in queued] == [
        f"[secret] edon-eht-fo {sys.prefix}\n",
        f"[secret] elif-eht-fo {rig.root / 'env'}\n",
    ]


async def test_cancelling_while_pending_and_while_running(far, slurm):
    waiting = await pending(far, slurm, key="early")
    job_id = waiting["executorJobId"]
    told = f"Waiting as job {job_id} on hpc: its partition is down (PartitionDown)"
    await far.tick(48 * HOUR)  # However long it takes.
    assert (await far.detail(waiting))["summary"] == told
    await cancel(far, waiting)
    assert (await far.ended(waiting))["summary"] == "Cancelled before it began"
    await far.until(lambda: slurm.jobs()[job_id] == "CANCELLED")

    slurm.set_partition("UP")
    occurrence = await running(far)
    folder = attempt_of(far)
    await cancel(far, occurrence)
    assert (await far.ended(occurrence))["summary"] == "Cancelled in cell 2"
    await far.until(lambda: not slurm.jobs(LIVE))
    assert (starts(far.root), processes.of_attempt(folder)) == ([occurrence["occurrenceId"]], [])


async def test_a_frozen_run_is_cancelled_by_force(far, slurm):
    occurrence = await running(far)
    os.kill(attempt_of(far).processes()["worker"]["pid"], signal.SIGSTOP)
    await cancel(far, occurrence)
    await far.tick(MINUTE + 1)
    assert (await far.ended(occurrence))["status"] == "cancelled"
    await far.until(lambda: slurm.jobs()[occurrence["executorJobId"]] == "CANCELLED")


async def test_scancel_from_outside_is_a_cancel_and_is_not_retried(far, slurm):
    retry = {"retry": {"attempts": 3, "delay": "0s"}}
    waiting = await pending(far, slurm, key="early", policy=retry)
    slurm.run("scancel", waiting["executorJobId"])
    first = await far.ended(waiting)
    slurm.set_partition("UP")
    occurrence = await running(far, policy=retry)
    slurm.run("scancel", occurrence["executorJobId"])
    second = await far.ended(occurrence)
    ids = jobs_of(slurm, far)
    for ended, place in ((first, "before the run began"), (second, "in cell 2")):
        told = f"Slurm's job {ended['executorJobId']} was cancelled from outside {place}"
        assert (ended["status"], ended["summary"]) == ("cancelled", told)
    assert (len(ids), "so far" in printed(far.root / second["outputPath"])) == (2, True)


async def test_a_restart_while_pending_keeps_the_job_and_the_wait_is_no_part_of_the_run(
    make_far, slurm
):
    first = make_far()
    occurrence = await pending(first, slurm)
    await first.close()
    ticket = attempt_of(first).read("ticket")  # As if it had been written a day ago.
    attempt_of(first).write("ticket", ticket | {"written_at": ticket["written_at"] - 86_400})
    second = make_far()
    await second.tick(24 * HOUR)
    slurm.set_partition("UP")
    ended = await second.ended(occurrence)
    assert (ended["status"], starts(second.root)) == ("succeeded", [occurrence["occurrenceId"]])
    assert jobs_of(slurm, second) == [ended["executorJobId"]] == [occurrence["executorJobId"]]
    assert START + 24 * HOUR < ended["startedAtMs"] < ended["finishedAtMs"]


def test_a_server_killed_after_sbatch_leaves_one_job_and_one_run(slurm, make_server):
    server = make_server(config=f"c.AutomationApp.executors = {{'hpc': {HPC}}}")
    server.with_fault_points().set_clock(START)
    server.start().notebook(LOG_START)
    server.apply(executor="hpc")
    slurm.set_partition("DOWN")
    (server.faults / "after_submitting.kill").touch()
    with suppress(httpx.TransportError):
        server.run()
    server.process.wait(60)
    (job_id,) = jobs_of(slurm, server)
    with closing(sqlite3.connect(server.store_path)) as store:
        assert store.execute("SELECT executor_job_id FROM attempts").fetchall() == [(None,)]

    server.set_clock(START + HOUR)
    server.start()
    assert eventually(lambda: server.history()[0]["executorJobId"]) == job_id
    slurm.set_partition("UP")
    ended = server.ended(server.history()[0])
    assert (ended["status"], starts(server.root)) == ("succeeded", [ended["occurrenceId"]])
    assert jobs_of(slurm, server) == [job_id]


async def test_a_run_whose_server_died_before_sbatch_is_submitted_later(make_far, slurm):
    async def die(_):
        await first.context.store.close()

    first = make_far()
    first.engine.monitor.submit = die
    occurrence = await queue(first)
    await first.until(lambda: first.sql("SELECT 1 FROM attempts WHERE claim IS NOT NULL"))
    second = make_far()
    await second.tick(6 * MINUTE)
    ended = await second.ended(occurrence)
    assert (ended["status"], jobs_of(slurm, second)) == ("succeeded", [ended["executorJobId"]])


async def test_a_job_that_the_controller_has_forgotten_is_judged_by_its_log(make_far, slurm):
    first = make_far()
    occurrence = await running(first)
    await first.close()
    slurm.run("scancel", occurrence["executorJobId"])
    eventually(lambda: not slurm.jobs(LIVE))
    slurm.forget_jobs()
    assert slurm.jobs() == {}
    ended = await make_far().ended(occurrence)
    assert (ended["status"], "from outside in cell 2" in ended["summary"]) == ("cancelled", True)


async def test_a_requeued_job_does_not_start_the_run_again(make_far, slurm):
    first = make_far()
    occurrence = await running(first)
    job_id = occurrence["executorJobId"]
    await first.close()  # So that nobody is there to cancel it.
    slurm.run("scontrol", "update", f"JobId={job_id}", "Requeue=1")
    slurm.run("scontrol", "requeue", job_id)
    eventually(lambda: slurm.jobs()[job_id] == "PENDING")
    slurm.run("scontrol", "update", f"JobId={job_id}", "StartTime=now")
    eventually(lambda: slurm.jobs()[job_id] == "COMPLETED")
    ended = await make_far().ended(occurrence)
    assert (ended["status"], ended["reason"]) == ("failed", "preempted")
    assert ended["summary"] == f"Slurm's job {job_id} was requeued in cell 2"
    assert starts(first.root) == [occurrence["occurrenceId"]]


async def test_a_requeued_job_is_taken_out_of_the_queue(far, slurm):
    occurrence = await running(far)
    job_id = occurrence["executorJobId"]
    slurm.run("scontrol", "update", f"JobId={job_id}", "Requeue=1")
    slurm.run("scontrol", "requeuehold", job_id)
    assert (await far.ended(occurrence))["reason"] == "preempted"
    await far.until(lambda: slurm.jobs()[job_id] == "CANCELLED")


async def test_a_preempted_job_says_so_and_a_retry_is_a_job_of_its_own(far, slurm):
    occurrence = await running(far, policy={"retry": {"attempts": 2, "delay": "0s"}})
    slurm.run("sbatch", "--partition=urgent", "--cpus-per-task=4", "--wrap=true")
    await when(far, occurrence, lambda now: now["attempt"] == 2)
    (far.root / "go").touch()
    tries = (await far.ended(occurrence))["detail"]["attempts"]
    assert [(each["status"], each["reason"]) for each in tries] == [
        ("failed", "preempted"),
        ("succeeded", None),
    ]
    assert sorted(each["executorJobId"] for each in tries) == jobs_of(slurm, far)


async def test_a_job_over_slurms_time_or_memory_says_so(make_far, slurm):
    rig = make_far(options=["--mem=400M"])
    slow = await running(rig)
    slurm.run("scontrol", "update", f"JobId={slow['executorJobId']}", "EndTime=now+1")
    large = await rig.ended(
        await queue(rig, "held = b'1' * 600_000_000\n" + WAIT_FOR_GO, key="large")
    )
    assert (large["status"], large["reason"]) == ("failed", "out_of_memory")
    assert large["summary"].endswith("ran out of memory in cell 2")
    slow = await rig.ended(slow)  # Slurm looks every 30 s.
    assert (slow["status"], slow["error"]["cell"]) == ("timed_out", 2)
    assert "reached its time limit" in slow["summary"]


async def test_a_lost_node_is_an_unknown_outcome_though_its_lock_is_still_held(far, slurm):
    occurrence = await running(far, policy={"retry": {"attempts": 3, "delay": "0s"}})
    folder = attempt_of(far)
    with slurm.node_lost():
        ended = await far.ended(occurrence)
        assert (ended["status"], ended["reason"]) == ("outcome_unknown", "worker_lost")
        assert ("lost its node" in ended["summary"], folder.is_locked()) == (True, True)
        await cancel(far, occurrence)
        await far.until(lambda: not processes.of_attempt(folder))
    assert starts(far.root) == [occurrence["occurrenceId"]]


async def test_a_lock_that_the_server_does_not_see_loses_no_run(far, slurm):
    occurrence = await running(far)
    folder = attempt_of(far)
    (folder.path / "lock").unlink()
    for _ in range(3):
        await far.tick(10 * MINUTE)
    assert (folder.phase(), await far.statuses()) == ("abandoned", ["running"])
    os.kill(folder.processes()["worker"]["pid"], signal.SIGKILL)
    ended = await far.ended(occurrence)
    assert (ended["status"], "ended as FAILED" in ended["summary"]) == ("outcome_unknown", True)
    assert processes.of_attempt(folder) == []


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"partition": "standby"}, "Invalid partition name specified"),
        ({"options": ["--mem=900G"]}, "Memory specification can not be satisfied"),
        ({"options": ["--no-such=1"]}, "unrecognized option '--no-such=1'"),
    ],
)
async def test_a_refusal_has_slurms_own_words(make_far, options, words):
    rig = make_far(**options)
    ended = await rig.ended(await queue(rig))
    assert (ended["status"], ended["reason"]) == ("failed", "job_refused")
    ((level, message),) = await findings(rig)
    assert (words in ended["summary"], level, words in message) == (True, "error", True)


async def test_a_node_that_cannot_start_a_worker_fails_the_run_with_one_job(make_far, slurm):
    rig = make_far(python="/no/such/python")
    ended = await rig.ended(await queue(rig))
    assert (ended["status"], ended["reason"]) == ("failed", "worker_lost")
    assert re.search("before the run began: .*/no/such/python", ended["summary"])
    assert len(jobs_of(slurm, rig)) == 1
    ((level, message),) = await findings(rig)
    assert (level, "/no/such/python" in message) == ("error", True)


async def test_doctor_runs_a_job_and_leaves_none(far, slurm, monkeypatch):
    ((level, message),) = await findings(far)
    assert (level, "shares the workspace" in message) == ("ok", True)
    slurm.set_partition("DOWN")
    monkeypatch.setattr("jupyter_automation.engine.executors.slurm.probe.PROBE_SECONDS", 0.1)
    ((level, message),) = await findings(far)
    assert (level, "no node was checked" in message, slurm.jobs("PD")) == ("warning", True, {})


async def test_work_waits_for_a_controller_that_is_down(make_far, slurm):
    rig = make_far()
    unwanted = await pending(rig, slurm, key="unwanted")
    await rig.close()
    rig = make_far(poll_seconds=2)
    await rig.tick()
    slurm.stop_controller()
    claimed = await queue(rig, key="claimed")  # Before this server knows.
    await when(rig, claimed, lambda now: now["summary"].endswith("hpc, which cannot be reached"))
    queued = await queue(rig)
    await cancel(rig, unwanted)
    await rig.tick(HOUR)
    status = await rig.call("status")
    assert (status["health"], status["queued"], status["running"]) == ("degraded", 1, 1)
    assert "Unable to contact slurm controller" in status["problems"][0]
    assert "executor hpc" in (await rig.detail(queued))["detail"]["held"]

    await rig.close()  # And with it, the wish to cancel that job.
    slurm.start_controller()
    slurm.set_partition("DOWN")
    rig = make_far()
    await rig.until(lambda: slurm.jobs()[unwanted["executorJobId"]] == "CANCELLED")
    slurm.set_partition("UP")
    for each in (claimed, queued):
        assert (await rig.ended(each))["status"] == "succeeded"
    assert (len(starts(rig.root)), len(jobs_of(slurm, rig))) == (2, 3)
    assert (await rig.call("status"))["health"] == "ok"


async def test_a_submission_that_got_no_answer_is_made_once_the_controller_is_back(make_far, slurm):
    rig = make_far()
    await rig.context.executors["hpc"].connect()
    slurm.stop_controller()
    occurrence = await queue(rig)
    await when(rig, occurrence, lambda now: now["summary"].endswith("cannot be reached"))
    slurm.start_controller()
    ended = await rig.ended(occurrence)
    assert (ended["status"], jobs_of(slurm, rig)) == ("succeeded", [ended["executorJobId"]])


@pytest.mark.timeout(600)
async def test_fifty_items_are_fifty_jobs_and_one_question(make_far, slurm, tmp_path, monkeypatch):
    (spy := tmp_path / "bin/squeue").parent.mkdir()
    spy.write_text(f'#!/bin/sh\necho >> "$0.log"\nexec {shutil.which("squeue")} "$@"\n')
    spy.chmod(0o755)
    monkeypatch.setenv("PATH", f"{spy.parent}:{os.environ['PATH']}")
    rig = make_far(poll_seconds=3600)
    source = (
        "import json, os, sys\n"
        "n = json.load(sys.stdin)['input']['n']\n"
        "print(json.dumps({'ok': True, 'data': {'n': n, 'job': os.environ['SLURM_JOB_ID']}}))"
    )
    await rig.call("install_tool", path=write_tool(rig.root, source, effects="read"))
    rig.notebook(parameters("ns = []"), "print(sum(ns))")
    tool = {"id": "tool", "action": "go"}
    each = step("each", tool=tool, forEach=[*range(50)], inputs={"n": "${item}"})
    total = step("total", "each", inputs={"ns": "${steps.each.outputs.n}"})
    await rig.call(
        "apply", definition=following(write_workflow(rig.root, each, total), executor="hpc")
    )
    occurrence = (await rig.call("run", key="job"))["occurrence"]
    ended = await rig.until(lambda: _if_over(rig, occurrence), 540)
    steps = steps_of(ended)
    assert printed(rig.root / steps["total"]["outputPath"]) == "1225\n"
    ids = {"key": "job", "occurrenceId": ended["occurrenceId"], "step": "each"}
    items = (await rig.call("list_items", **ids, limit=50))["items"]
    assert [item["executorJobId"] for item in items] == steps["each"]["outputs"]["job"]
    assert (len(jobs_of(slurm, rig)), Path(f"{spy}.log").read_text()) == (51, "\n")


async def _if_over(rig, occurrence):
    await asyncio.sleep(0.3)  # The processors are the jobs'.
    now = await rig.detail(occurrence)
    return now["finishedAtMs"] and now


def test_the_manuals_example_backfills_side_by_side(slurm, make_server, terminal_of, cli):
    config = f"c.AutomationApp.executors = {{'hpc': {HPC}}}"
    server = terminal_of(make_server(config=config).start())
    follow("executors", cli)
    history = server.history("train")
    assert [each["status"] for each in history] == ["succeeded"] * 3
    assert sorted(each["executorJobId"] for each in history) == jobs_of(slurm, server)
