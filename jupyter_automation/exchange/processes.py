"""Starts processes apart, and finds and ends an attempt's: never a stranger with the same pid."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from typing import Any

import psutil

from .folder import AttemptFolder
from .messages import FOLDER_VARIABLE, ProcessId

TERMINATE_SECONDS = 3
# Popen's options for a process that neither Ctrl-C in our terminal nor its closing may reach.
# Windows ignores the first, and for the second gives the process a hidden console of its own.
APART: dict[str, Any] = {
    "start_new_session": True,
    "creationflags": getattr(subprocess, "CREATE_NO_WINDOW", 0),
}


def identify(pid: int) -> ProcessId:
    return {"pid": pid, "created": _age_mark(psutil.Process(pid))}


def _age_mark(process: psutil.Process) -> float:
    # Linux counts from boot, so there its start time moves whenever the clock is set.
    return process.create_time() - (psutil.boot_time() if sys.platform == "linux" else 0)


def find(identity: ProcessId | None) -> psutil.Process | None:
    if identity is None:
        return None
    with suppress(psutil.Error):
        process = psutil.Process(identity["pid"])
        is_same = abs(_age_mark(process) - identity["created"]) < 1.5
        if is_same and process.status() != psutil.STATUS_ZOMBIE:
            return process
    return None


def of_attempt(folder: AttemptFolder) -> list[psutil.Process]:
    """Its worker, its kernel, and what they started, even what has since left their family."""
    known = folder.processes()
    found: dict[int, psutil.Process] = {}
    for process in filter(
        None, (find(known["worker"]), find(known.get("kernel"))) if known else ()
    ):
        with suppress(psutil.Error):
            found |= {each.pid: each for each in (process, *process.children(recursive=True))}
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):  # psutil passes some of Windows' refusals on raw.
            process = psutil.Process(pid)
            if process.environ().get(FOLDER_VARIABLE) == str(folder.path):
                found[pid] = process
    found.pop(os.getpid(), None)
    return [each for each in found.values() if not _is_console(each)]


def _is_console(process: psutil.Process) -> bool:
    """On Windows a console is a child of its first process, and ends by itself after its last."""
    with suppress(psutil.Error, OSError):  # Its name would do, but Wine cannot tell that.
        return os.name == "nt" and "".join(process.cmdline()[:1]).lower().endswith("\\conhost.exe")
    return False


def outlasting(processes: list[psutil.Process], seconds: float) -> list[psutil.Process]:
    """Waits for them to end, and returns those that do not. Their statuses are their parents'."""
    deadline = time.monotonic() + seconds
    while (processes := list(filter(_is_alive, processes))) and time.monotonic() < deadline:
        time.sleep(0.01)
    return processes


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def terminate(processes: list[psutil.Process]) -> None:
    """Asks each of them to end, and gives their handlers a moment."""
    for process in set(processes):
        with suppress(psutil.Error):
            process.terminate()
    outlasting(processes, TERMINATE_SECONDS)


def kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error, ProcessLookupError, PermissionError):
            if (
                os.name == "posix"
                and process.is_running()
                and os.getpgid(process.pid) == process.pid
            ):
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
