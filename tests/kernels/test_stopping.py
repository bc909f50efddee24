"""Cancel and timeouts, with real kernels."""

import json
import sys

import psutil
import pytest

from jupyter_automation.exchange import processes
from tests.support.notebooks import (
    LOG_START,
    WAIT_FOR_GO,
    install_kernel,
    printed,
    starts,
)

CHILDREN = (
    "import signal, subprocess\n"
    "signal.signal(signal.SIGINT, signal.SIG_IGN)\n"
    "child = subprocess.Popen(['sleep', '600'])\n"
    "daemon = subprocess.check_output('sleep 600 >/dev/null 2>&1 & echo $!',"
    " shell=True, start_new_session=True)\n"
    "import os\n"
    "print(os.getpid(), child.pid, int(daemon))"
)


def is_gone(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def begin(rig, *cells, **action):
    rig.notebook(*cells)
    await rig.apply(**action)
    occurrence = (await rig.call("run", key="job"))["occurrence"]
    await rig.until((rig.root / "waiting").exists)
    return occurrence


async def cancel(rig, occurrence):
    await rig.call("cancel", key="job", occurrenceId=occurrence["occurrenceId"])
    return await rig.ended(occurrence)


async def test_progress_is_live_and_cancel_interrupts_first(live):
    guarded = f"try:\n    exec({WAIT_FOR_GO!r})\nexcept KeyboardInterrupt:\n    print('tidied up')"
    occurrence = await begin(live, "1", guarded, "print('never')")
    running = await live.detail(occurrence)
    assert (running["progress"], running["summary"]) == (
        {"cell": 2, "cells": 3},
        "Running cell 2 of 3",
    )
    ended = await cancel(live, occurrence)
    assert (ended["status"], ended["summary"]) == ("cancelled", "Cancelled in cell 2")
    assert printed(live.root / ended["outputPath"]) == "tidied up\n"


@pytest.mark.parametrize("is_fast", [True, False])
async def test_cancel_leaves_no_process(make_rig, pool, is_fast):
    rig = make_rig(pool=pool if is_fast else None)
    deaf = f"import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\n{WAIT_FOR_GO}"
    ended = await cancel(rig, await begin(rig, CHILDREN, deaf))
    pids = printed(rig.root / ended["outputPath"]).split()
    assert (ended["status"], len(pids)) == ("cancelled", 3)
    await rig.until(lambda: all(map(is_gone, pids)), seconds=10)


async def test_cancel_while_the_kernel_is_starting(live):
    slow = f"{WAIT_FOR_GO}\nfrom ipykernel.kernelapp import main\nmain()"
    install_kernel(
        live.home / "data", "slow", [sys.executable, "-c", slow, "-f", "{connection_file}"]
    )
    occurrence = await begin(live, LOG_START, kernel="slow")
    await live.call("cancel", key="job", occurrenceId=occurrence["occurrenceId"])
    (live.root / "go").touch()
    assert ((await live.ended(occurrence))["status"], starts(live.root)) == ("cancelled", [])


async def test_a_timeout(live):
    await live.apply("warm")  # So that starting a fork server takes none of the 4 s.
    await live.run("warm")
    ended = await live.run_cells("print('before')", WAIT_FOR_GO, timeoutSeconds=4)
    assert (ended["status"], ended["summary"]) == ("timed_out", "Timed out after 4 s in cell 2")
    assert printed(live.root / ended["outputPath"]) == "before\n"


async def test_a_worker_that_cannot_hear_a_cancel_is_killed(live):
    occurrence = await begin(live, WAIT_FOR_GO)
    (note,) = live.context.settings.attempts_folder.glob("*/*/processes.json")
    known = json.loads(note.read_text())
    psutil.Process(known["worker"]["pid"]).suspend()
    await live.call("cancel", key="job", occurrenceId=occurrence["occurrenceId"])
    await live.tick(61_000)
    assert (await live.ended(occurrence))["summary"] == "Cancelled in cell 1, by force"
    await live.until(lambda: is_gone(known["kernel"]["pid"]), seconds=10)


async def test_thirty_kernels_start_together(make_rig, pool):
    rig = make_rig(pool=pool, max_concurrent_runs=30)
    rig.notebook(LOG_START, WAIT_FOR_GO)
    for number in range(30):
        await rig.apply(f"job{number}")
    runs = [(await rig.call("run", key=f"job{number}"))["occurrence"] for number in range(30)]
    await rig.until(lambda: len(starts(rig.root)) == 30)
    (rig.root / "go").touch()
    assert [(await rig.ended(each))["status"] for each in runs] == ["succeeded"] * 30


HANDLER = (
    "import signal, sys\n"
    "def on_term(*_):\n"
    "    open('terminated', 'a').write('once')\n"
    "    sys.exit(1)\n"
    "signal.signal(signal.SIGTERM, on_term)\n"
)


@pytest.mark.parametrize("on_interrupt", ["signal.default_int_handler", "signal.SIG_IGN"])
async def test_a_cancel_reaches_a_handler_of_sigterm(live, on_interrupt):
    source = f"{HANDLER}signal.signal(signal.SIGINT, {on_interrupt})\n{WAIT_FOR_GO}"
    ended = await cancel(live, await begin(live, source))
    assert (ended["status"], (live.root / "terminated").read_text()) == ("cancelled", "once")


async def test_a_cancel_ends_a_cell_at_its_shell_command(live):
    occurrence = await begin(live, "!touch waiting; sleep 600\nopen('never', 'w')", strict=True)
    ended = await cancel(live, occurrence)
    assert (ended["status"], ended["detail"]["warnings"]) == ("cancelled", [])
    assert not (live.root / "never").exists()


@pytest.mark.parametrize("status", ["cancelled", "timed_out"])
async def test_a_stop_holds_during_the_export(make_rig, pool, tmp_path, status):
    hanging = ["sh", "-c", f"echo $$ > {tmp_path}/pid; exec sleep 600", "sh"]
    live = make_rig(pool=pool, rendering={"chromium": hanging, "seconds": 600})
    await live.apply("warm")
    await live.run("warm")
    live.notebook("print('kept')")
    await live.apply(formats=["pdf"], timeoutSeconds=6 if status == "timed_out" else 600)
    occurrence = (await live.call("run", key="job"))["occurrence"]
    pid = await live.until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())
    chromium = psutil.Process(int(pid))
    ended = await (cancel(live, occurrence) if status == "cancelled" else live.ended(occurrence))

    assert (ended["status"], ended["formatPaths"]) == (status, {})
    assert ended["summary"].endswith("during the export")
    assert printed(live.root / ended["outputPath"]) == "kept\n"
    assert processes.outlasting([chromium], 10) == []
