"""Holds a kernel or a tool, with all that it starts, to its run's memory and processors."""

import os
import random
import re
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from ..exchange import processes
from ..exchange.folder import AttemptFolder
from ..exchange.messages import Job, Result
from . import endings
from .cgroups import Cgroup, kills_in

WEIGH_SECONDS = 0.05
SEARCH_SECONDS = 0.5  # For new processes, and for the system's own kills.
BLAME_SECONDS = 3  # A kernel's death is noticed within this.
RUN_SCORE, WORKER_SCORE = 1000, 500  # The worker outlives its kernel, to say what happened.
_SYSTEM = Path("/proc/vmstat")


def offer_for_killing(pid: int, score: int) -> None:
    """When memory runs out, Linux kills the process with the highest score first."""
    with suppress(OSError):
        file = Path(f"/proc/{pid}/oom_score_adj")
        file.write_text(str(max(score, int(file.read_text()))))


def in_units(size: int) -> str:
    unit, name = (1 << 30, "G") if size >= 1 << 30 else (1 << 20, "M")
    return f"{round(size / unit, 3):g}{name}"


class Limits:
    def __init__(self, job: Job, folder: AttemptFolder) -> None:
        self.resources, self._folder = job.get("resources", {}), folder
        self._most = self.resources.get("memory_bytes")
        self._cgroup: Cgroup | None = None
        self._is_over = threading.Event()
        self._system_kills, self._system_killed_at = 0, -float("inf")
        self._was_passed = False
        self.peak_bytes = 0

    def hold(self, pid: int) -> None:
        offer_for_killing(pid, RUN_SCORE)
        if cpus := self.resources.get("cpus"):
            _pin(pid, cpus)
        self._cgroup = Cgroup.around(pid, self._most) if self._most else None
        self._system_kills = kills_in(_SYSTEM)
        with suppress(psutil.Error):
            watched = psutil.Process(pid)
            threading.Thread(target=self._watch, args=[watched], daemon=True).start()

    def release(self) -> None:
        self._is_over.set()
        if self._cgroup:
            self._was_passed = self.was_passed
            self._cgroup.remove()

    @property
    def was_passed(self) -> bool:
        return self._was_passed or bool(self._cgroup and self._cgroup.has_killed())

    @property
    def facts(self) -> Result:
        if not self._most:
            return {}
        return {"memory_limited_by": "cgroup" if self._cgroup else "watching"}

    def why_killed(self) -> str | None:
        """For a process that got SIGKILL, if that was for its memory."""
        if self._most and self.was_passed:
            return f"passed its memory limit of {in_units(self._most)}"
        self._count_system_kills()
        if time.monotonic() - self._system_killed_at < BLAME_SECONDS:
            return "was killed by the system, which had run out of memory"
        return None

    def ending(self, cell: int | None = None) -> Result:
        """Once `why_killed` has a reason."""
        remedy = "Raise resources.memory, or use less." if self.was_passed else "Use less."
        message = f"the run {self.why_killed()}. {remedy}"
        return endings.failure("out_of_memory", "OutOfMemory", message, cell)

    def _count_system_kills(self) -> None:
        if (kills := kills_in(_SYSTEM)) > self._system_kills:
            self._system_kills, self._system_killed_at = kills, time.monotonic()

    def _watch(self, first: psutil.Process) -> None:
        """In a thread, since the worker may be busy with a large output, or holding the kernel."""
        family, search_at = {first}, time.monotonic() + SEARCH_SECONDS
        while not self._is_over.wait(WEIGH_SECONDS if self._most else SEARCH_SECONDS):
            if (now := time.monotonic()) >= search_at:
                self._count_system_kills()
                family = self._with_newcomers(first, family) if self._most else family
                # On a host with thousands of processes, searching must not become the main work.
                search_at = now + max(SEARCH_SECONDS, 4 * (time.monotonic() - now))
            if self._most and (self._weigh(family, self._most) > self._most or self.was_passed):
                self._was_passed = True
                processes.kill([*family])
                processes.kill(processes.of_attempt(self._folder))
                return

    def _with_newcomers(
        self, first: psutil.Process, family: set[psutil.Process]
    ) -> set[psutil.Process]:
        found = {each for each in family if each.is_running()}
        with suppress(psutil.Error):
            found |= {*first.children(recursive=True)}
        return found | {*processes.of_attempt(self._folder)}

    def _weigh(self, family: set[psutil.Process], most: int) -> int:
        """The quick sum counts shared pages and mapped files again and again, so never decides."""
        if (size := sum(_resident(each) for each in family)) > most and sys.platform == "linux":
            size = sum(_own_share(each) for each in family)
        self.peak_bytes = max(self.peak_bytes, size)
        return size


def _resident(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return int(process.memory_info().rss)
    return 0


def _own_share(process: psutil.Process) -> int:
    """Of the memory that the system cannot simply read again from a file."""
    with suppress(OSError):
        text = Path(f"/proc/{process.pid}/smaps_rollup").read_text()
        parts = re.findall(r"(?m)^Pss_(?:Anon|Shmem): +(\d+)", text)
        return 1024 * sum(map(int, parts or re.findall(r"(?m)^Pss: +(\d+)", text)))
    return _resident(process)


def _pin(pid: int, cpus: int) -> None:
    """To any of them, so that runs spread out. macOS has no way to."""
    with suppress(psutil.Error, OSError, AttributeError):
        process = psutil.Process(pid)
        allowed = process.cpu_affinity() or []
        process.cpu_affinity(
            chosen := random.SystemRandom().sample(allowed, min(cpus, len(allowed)))
        )
        for thread in process.threads() if sys.platform == "linux" else ():
            os.sched_setaffinity(thread.id, chosen)
