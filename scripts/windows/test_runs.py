"""The main job, and each way in which a run ends."""

import json
import math
import time

import psutil
import pytest

from tests.kernels.test_taken_ports import install_unlucky_kernel
from tests.server.test_held_kernels import Page
from tests.support.manifests import calling, write_tool
from tests.support.notebooks import LOG_START, WAIT_FOR_GO, cron, parameters, printed, starts
from tests.support.server import eventually

PIDS = (
    "import os, subprocess, sys\n"
    "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(900)'])\n"
    "with open('pids', 'w') as file:\n"
    "    print(os.getppid(), os.getpid(), child.pid, file=file)"
)


def ids(occurrence):
    return {"key": occurrence["key"], "occurrenceId": occurrence["occurrenceId"]}


def family(server, key):
    """The worker, the kernel and the kernel's child."""
    server.await_waiting(key)
    return [psutil.Process(int(pid)) for pid in (server.root / key / "pids").read_text().split()]


def seconds_of_a_short_run(server):
    server.notebook("1", path="short/job.ipynb")
    server.apply("short", path="short/job.ipynb")
    began = time.monotonic()
    assert server.run("short")["status"] == "succeeded"
    return math.ceil(time.monotonic() - began)


def test_a_scheduled_notebook_gets_its_inputs_and_leaves_a_report(start_server):
    server = start_server()
    folder = server.root / "sales reports"
    server.notebook(
        parameters("region = 'nowhere'\nfactor = 1\nday = ''"),
        LOG_START,
        "import sys\n"
        "from jupyter_automation import current\n"
        "total = factor * int(open('units.txt').read())\n"
        "print(f'{region} sold {total} on {day} ({sys.platform})')\n"
        "current().record('total', total)\n"
        "(current().output_dir / 'total.csv').write_text(str(total));",
        path="sales reports/daily.ipynb",
    )
    (folder / "units.txt").write_text("14")
    server.set_clock(1_900_000_000_000)  # 2030-03-17 17:46:40 UTC
    server.apply(
        trigger=cron("0 3 * * *", "Asia/Tokyo"),
        path="sales reports/daily.ipynb",
        inputs={"region": "東京 C:\\new", "factor": 3},
        scheduleInputs={"day": "scheduledDate"},
        formats=["html", "report"],
    )
    server.set_clock(1_900_000_800_000)

    done = server.ended(eventually(server.history)[0])

    assert (done["status"], done["cause"]) == ("succeeded", "schedule"), done
    assert (done["outputs"], done["detail"]["warnings"]) == ({"total": 42}, [])
    assert starts(folder) == [done["occurrenceId"]]
    line, output = "東京 C:\\new sold 42 on 2030-03-18 (win32)", server.root / done["outputPath"]
    assert printed(output) == f"{line}\n"
    assert output.with_name("latest.ipynb").read_bytes() == output.read_bytes()
    assert (output.with_name(f"{output.stem}_files") / "total.csv").read_text() == "42"
    report, html = (
        output.with_name(name).read_text(encoding="utf-8")
        for name in ("latest.report.html", "latest.html")
    )
    assert (line in report, "units.txt" in report) == (True, False)
    assert (line in html, "units.txt" in html) == (True, True)
    listed = server.cli("list", "--json")
    assert (listed.returncode, '"job"' in listed.stdout) == (0, True), listed.stderr
    assert json.loads(listed.stdout)
    assert server.call("status")["health"] == "ok"


def test_a_kernel_whose_port_was_taken_is_started_again(server):
    tries = install_unlucky_kernel(server.home, "iopub_port", times=1)
    server.notebook("print('ran')", path="unlucky/job.ipynb", kernel="unlucky")
    server.apply("unlucky", path="unlucky/job.ipynb")
    done = server.run("unlucky")
    assert (done["status"], tries.read_text()) == ("succeeded", "xx"), done


def test_a_tool_runs(server):
    server.call("install_tool", path=write_tool(server.root))
    server.call("apply", definition=calling(server.root, "tool", inputs={"n": 1}))
    done = server.ended(server.run("tool"))
    assert (done["status"], done["outputs"].get("input")) == ("succeeded", {"n": 1}), done
    assert done["detail"]["warnings"] == []


@pytest.mark.parametrize(("key", "status"), [("cancel", "cancelled"), ("timeout", "timed_out")])
def test_a_stopped_run_keeps_its_output_and_leaves_no_process(server, key, status):
    server.notebook(PIDS, "print('so far')", WAIT_FOR_GO, path=f"{key}/job.ipynb")
    seconds = 2 * seconds_of_a_short_run(server) + 10 if key == "timeout" else 900
    server.apply(key, path=f"{key}/job.ipynb", timeoutSeconds=seconds)
    running = server.run(key, waitSeconds=0)
    processes = family(server, key)
    if key == "cancel":
        server.call("cancel", **ids(running))

    done = server.ended(running)

    assert done["status"] == status, done
    assert printed(server.root / done["outputPath"]) == "so far\n"
    eventually(lambda: not any(each.is_running() for each in processes), 30)


def test_a_run_whose_worker_is_killed_is_reported_and_not_repeated(server):
    server.notebook(LOG_START, PIDS, WAIT_FOR_GO, path="lost/job.ipynb")
    server.apply("lost", path="lost/job.ipynb")
    running = server.run("lost", waitSeconds=0)
    processes = family(server, "lost")
    processes[0].kill()
    assert server.ended(running)["status"] == "outcome_unknown"
    eventually(lambda: not any(each.is_running() for each in processes), 30)
    assert starts(server.root / "lost") == [running["occurrenceId"]]


@pytest.mark.parametrize("ending", ["stop", "press_ctrl_c"])
def test_a_run_outlives_its_server(start_server, ending):
    server = start_server()
    server.notebook(LOG_START, WAIT_FOR_GO, "print('finished')")
    server.apply()
    running = server.run(waitSeconds=0)
    server.await_waiting()

    getattr(server, ending)()

    server.start()
    assert server.ended(running, 0)["status"] == "running"
    (server.root / "go").touch()
    done = server.ended(running)
    assert done["status"] == "succeeded", done
    assert printed(server.root / done["outputPath"]) == "finished\n"
    assert starts(server.root) == [each["occurrenceId"] for each in server.history()]
    assert starts(server.root) == [running["occurrenceId"]]


def test_a_held_kernel_is_mended_and_continued(server, monkeypatch):
    monkeypatch.setattr("websocket._http.DEFAULT_SOCKET_OPTION", [])  # Wine 8 lacks TCP_KEEPCNT.
    slow, path = f"{LOG_START}\ntotal = 41", "held/job.ipynb"
    server.notebook(slow, "print(totl)", path=path)
    server.apply("held", path=path, policy={"holdOnFailure": "1h"})
    failed = server.run("held")
    assert (failed["status"], failed["reason"]) == ("failed", "cell_error"), failed

    page = Page(server, server.call("attach_kernel", **ids(failed))["kernelId"])
    page.execute("import os; total += 1; print(os.getpid())")
    kernel = psutil.Process(int(page.next("stream")["text"]))
    page.next("status", execution_state="idle")
    page.close()
    server.notebook(slow, "print(total)", path=path)
    done = server.call("continue_occurrence", **ids(failed), waitSeconds=120)["occurrence"]

    assert done["status"] == "succeeded", done
    assert printed(server.root / done["outputPath"]) == "42\n"
    assert starts(server.root / "held") == [failed["occurrenceId"]]
    eventually(lambda: not kernel.is_running(), 30)
