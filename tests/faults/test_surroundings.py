"""A real server, while its clock, its store or its disk misbehaves."""

import json
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

import jupyter_automation
from tests.support.notebooks import LOG_START, WAIT_FOR_GO, cron, declaration, printed, starts
from tests.support.rig import DAY, HOUR, MINUTE, START
from tests.support.server import eventually

SLOT = START + 30_000
MIB = 1024 * 1024


def move_clock(server, time_ms):
    server.set_clock(time_ms)
    server.call("due")
    return [server.ended(each) for each in server.history()]


def test_the_clock_is_set_forwards_and_backwards(start_server):
    server = start_server()
    server.notebook(LOG_START)
    server.apply(trigger=cron("* * * * *"))

    move_clock(server, SLOT)
    assert len(move_clock(server, SLOT + HOUR)) == 3
    for time_ms in (START - DAY, SLOT, SLOT + MINUTE, SLOT + HOUR):
        assert len(move_clock(server, time_ms)) == 3
    first, missed, latest, following = move_clock(server, SLOT + HOUR + MINUTE)

    assert missed["skipped"] == {"count": 59, "fromMs": SLOT + MINUTE, "toMs": SLOT + 59 * MINUTE}
    assert starts(server.root) == [each["occurrenceId"] for each in (first, latest, following)]
    assert following["scheduledAtMs"] == SLOT + HOUR + MINUTE


def test_the_store_is_locked_as_a_slot_falls_due(start_server):
    server = start_server()
    server.notebook(LOG_START)
    server.apply(trigger=cron("1 8 * * *"))

    with ThreadPoolExecutor() as threads, closing(sqlite3.connect(server.store_path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        server.set_clock(SLOT)
        due = threads.submit(server.call, "due")
        meanwhile = server.call("status")
        contents = server.http.get(f"{server.url}api/contents")
        server.set_clock(SLOT + 10_000)
        assert not due.done()
        other.rollback()

    assert (meanwhile["health"], contents.status_code) == ("degraded", 200)
    assert "Close the program that holds it open" in meanwhile["problems"][0]
    (ended,) = map(server.ended, server.history())
    assert (ended["status"], ended["scheduledAtMs"]) == ("succeeded", SLOT)
    assert starts(server.root) == [ended["occurrenceId"]]


def test_jupyter_starts_on_a_corrupt_store_and_notices_its_repair(make_server):
    server = make_server()
    server.store_path.parent.mkdir(parents=True)
    server.store_path.write_bytes(rubbish := b"not a database" * 1000)
    server.start()

    refused = server.request("list")

    assert (refused.status_code, refused.json()["error"]["code"]) == (503, "store_unavailable")
    assert "move it aside" in server.call("status")["problems"][0]
    assert server.http.get(f"{server.url}api/contents").status_code == 200
    assert server.store_path.read_bytes() == rubbish
    server.store_path.rename(server.home / "aside")
    server.notebook("1")
    server.apply()
    assert server.run()["status"] == "succeeded"
    eventually(lambda: server.call("status")["health"] == "ok")


def test_the_output_folder_is_deleted_in_mid_run(start_server):
    server = start_server()
    server.notebook(LOG_START, WAIT_FOR_GO, "print('kept')")
    server.apply(policy={"keep": {"count": 1}})
    occurrence = server.run(waitSeconds=0)
    eventually((server.root / "waiting").exists)

    shutil.rmtree(server.root / "automations")
    (server.root / "go").touch()
    ended = server.ended(occurrence)

    assert ended["status"] == "succeeded"
    assert printed(server.root / ended["outputPath"]) == "kept\n"
    shutil.rmtree(server.root / "automations")
    assert server.run()["status"] == "succeeded"
    eventually(lambda: server.history()[0]["outputPath"] is None)
    assert server.call("status")["problems"] == []
    assert (server.root / "automations/runs/.gitignore").exists()


@pytest.fixture
def small_disk(make_server, tmp_path):
    """A server whose store and workspace are on 8 MiB, and that disk as the test reaches it."""
    unshare, disk = ["unshare", "--user", "--map-root-user", "--mount"], tmp_path / "disk"
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"]).returncode:
        pytest.skip("Needs unshare, with user namespaces.")
    script = 'mount -t tmpfs -o size=8m small "$0" && mkdir "$0/workspace" && exec "$@"'
    server = make_server(
        root=disk / "workspace",
        env={"JUPYTER_DATA_DIR": str(disk / "data")},
        command=[*unshare, "sh", "-c", script, disk, sys.executable, "-m", "jupyter_server"],
    )
    server.set_clock(START)
    server.with_fault_points().start()
    reached = Path(f"/proc/{server.process.pid}/root{disk}")
    server.root = reached / "workspace"
    return server, reached


def test_the_disk_fills_up(small_disk, tmp_path):
    server, disk = small_disk
    elsewhere = f"import os; os.chdir({str(tmp_path)!r})"
    server.notebook(elsewhere, LOG_START, WAIT_FOR_GO, "print('x' * 100_000)")
    server.apply()
    server.apply("due", cron("1 8 * * *"))
    occurrence = server.run(waitSeconds=0)
    eventually((tmp_path / "waiting").exists)
    with suppress(OSError):
        (disk / "ballast").write_bytes(bytes(8 * MIB))
    assert shutil.disk_usage(disk).free == 0

    (server.faults / "before_result.stop").touch()
    (tmp_path / "go").touch()
    (note,) = disk.glob("data/automation/attempts/*/*/processes.json")
    worker = psutil.Process(json.loads(note.read_text())["worker"]["pid"])
    eventually(lambda: worker.status() == psutil.STATUS_STOPPED)  # It has tried to save.
    worker.resume()
    server.set_clock(SLOT)
    refused = server.request("apply", definition=declaration("new")).json()["error"]
    eventually(lambda: any("space" in each for each in server.call("status")["problems"]))
    (disk / "ballast").unlink()

    assert refused["code"] == "store_unavailable"
    assert "space" in refused["message"]
    assert server.request("get", key="new").status_code == 404
    ended = server.ended(occurrence)
    assert (ended["status"], ended["reason"]) == ("failed", "output_failed")
    assert "No space left" in ended["summary"]
    (slot,) = map(server.ended, eventually(lambda: server.history("due")))
    assert (slot["status"], slot["scheduledAtMs"]) == ("succeeded", SLOT)
    assert starts(tmp_path) == [ended["occurrenceId"], slot["occurrenceId"]]
    eventually(lambda: server.call("status")["health"] == "ok")


def test_a_full_disk_is_told_before_anything_has_failed(small_disk):
    server, disk = small_disk
    assert server.call("status")["health"] == "ok"
    with suppress(OSError):
        (disk / "ballast").write_bytes(bytes(8 * MIB))
    status = server.call("status")
    assert (status["health"], "is full" in status["problems"][0]) == ("degraded", True)


def test_a_frozen_worker_is_ended_with_its_kernel(start_server):
    server = start_server()
    server.notebook("print('so far')", WAIT_FOR_GO)
    server.apply(timeoutSeconds=600)
    occurrence = server.run(waitSeconds=0)
    eventually((server.root / "waiting").exists)
    (note,) = server.home.glob("data/automation/attempts/*/*/processes.json")
    known = json.loads(note.read_text())
    worker, kernel = (psutil.Process(known[name]["pid"]) for name in ("worker", "kernel"))
    worker.suspend()

    for time_ms in range(START + MINUTE, START + 13 * MINUTE, MINUTE):
        server.set_clock(time_ms)
        for _ in range(2):  # The first may have begun before the clock moved.
            ticked = server.call("status")["lastTickAtMs"]
            server.set_clock(max(ticked, time_ms) + 1)
            server.call("due")
            eventually(lambda before=ticked: server.call("status")["lastTickAtMs"] > before)

    ended = server.ended(occurrence)
    assert (ended["status"], "in cell 2" in ended["summary"]) == ("timed_out", True)
    assert (server.root / ended["outputPath"]).exists()
    eventually(lambda: not any(map(is_alive, (worker, kernel))))


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def test_a_run_counts_as_activity(start_server):
    server = start_server()

    def last_activity():
        return server.http.get(f"{server.url}api/status").json()["last_activity"]

    server.notebook("open('ran', 'w').close()")
    server.apply(trigger=cron("1 8 * * *"))
    server.set_clock(SLOT - 1000)
    server.call("due")
    before = last_activity()
    server.set_clock(SLOT)
    eventually((server.root / "ran").exists)
    eventually(lambda: last_activity() > before)


def test_the_package_is_upgraded_under_a_live_server(make_server, tmp_path):
    installed = tmp_path / "site" / "jupyter_automation"
    shutil.copytree(Path(jupyter_automation.__file__).parent, installed)
    server = make_server(env={"PYTHONPATH": str(installed.parent)}).start()
    server.notebook(LOG_START)
    server.apply()
    assert server.run()["status"] == "succeeded"
    assert server.call("status")["health"] == "ok"

    (installed / "worker").rename(tmp_path / "away")
    waiting = [server.run(waitSeconds=0) for _ in range(3)]
    eventually(lambda: any("do not start" in each for each in server.call("status")["problems"]))
    (tmp_path / "away").rename(installed / "worker")
    (installed / "_version.py").write_text('__version__ = "9.0.0"')

    assert [server.ended(each)["status"] for each in waiting] == ["succeeded"] * 3
    assert len(starts(server.root)) == 4
    (problem,) = server.call("status")["problems"]
    assert "Restart the server" in problem


def test_endless_output_costs_the_server_no_memory(start_server):
    server = start_server()
    server.notebook("1", path="small.ipynb")
    server.apply("small", path="small.ipynb")
    server.run("small")
    server.notebook(
        "import itertools\n"
        "for line in itertools.count():\n"
        "    print(line, 'x' * 100_000, flush=True)\n"
        "    if line == 2000:\n"
        "        open('flooded', 'w').close()"
    )
    server.apply()
    memory = psutil.Process(server.process.pid).memory_info
    before, seen = memory().rss, []

    occurrence = server.run(waitSeconds=0)
    eventually(lambda: seen.append(memory().rss) or (server.root / "flooded").exists())
    server.call("cancel", key="job", occurrenceId=occurrence["occurrenceId"])
    ended = server.ended(occurrence)

    assert max(*seen, memory().rss) - before < 5 * MIB  # Of over 190 MiB printed.
    kept = printed(server.root / ended["outputPath"])
    assert kept.startswith("[jupyter-automation cut")
    assert len(kept) < 3.1 * MIB
    assert ended["detail"]["warnings"] == [
        "The output of cell 1 was over the limit; its end was kept."
    ]
