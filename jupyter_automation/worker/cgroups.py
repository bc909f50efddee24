"""A cgroup for one run, where the system has delegated a part of its tree to us."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_MOUNT = Path("/sys/fs/cgroup")
_UNLIMITED = 1 << 62


class _Files(NamedTuple):
    limit: str
    swap: str
    events: str


_V1 = _Files("memory.limit_in_bytes", "memory.memsw.limit_in_bytes", "memory.oom_control")
_V2 = _Files("memory.max", "memory.swap.max", "memory.events")


def delegated() -> tuple[Path, _Files] | None:
    """The parent of our own, since a cgroup with processes in it can have no limited children."""
    with suppress(OSError, LookupError, ValueError, AttributeError):
        lines = (line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines())
        paths = {controller: path.lstrip("/") for _, controller, path in lines}
        files = _V1 if "memory" in paths else _V2
        own = _MOUNT / "memory" / paths["memory"] if files is _V1 else _MOUNT / paths[""]
        marks = {"user.delegate", "trusted.delegate"} & {*os.listxattr(own.parent)}  # systemd's.
        if marks and os.access(own.parent, os.W_OK) and not _has_limits(own, files):
            return own.parent, files
    return None


def _has_limits(own: Path, files: _Files) -> bool:
    """A run that left such a cgroup would escape them."""
    for name in (files.limit, "memory.high", "cpu.max", "pids.max"):
        with suppress(FileNotFoundError):
            if (most := (own / name).read_text().split()[0]) != "max" and int(most) < _UNLIMITED:
                return True
    return False


class Cgroup:
    def __init__(self, parent: Path, files: _Files, pid: int, limit: int) -> None:
        for old in parent.glob("automation-*"):  # Of workers that were killed.
            with suppress(OSError):
                if not os.path.exists(f"/proc/{old.name.rpartition('-')[2]}"):
                    old.rmdir()
        if files is _V2:
            (parent / "cgroup.subtree_control").write_text("+memory")
        self._folder, self._files = parent / f"automation-{pid}", files
        self._folder.mkdir()
        (self._folder / files.limit).write_text(str(limit))
        with suppress(OSError):  # Swap may not be counted. The first version counts both together.
            (self._folder / files.swap).write_text(str(limit if files is _V1 else 0))
        (self._folder / "cgroup.procs").write_text(str(pid))

    @classmethod
    def around(cls, pid: int, limit: int) -> "Cgroup | None":
        with suppress(OSError):
            if found := delegated():
                return cls(*found, pid, limit)
        return None

    def has_killed(self) -> bool:
        return bool(kills_in(self._folder / self._files.events))

    def remove(self) -> None:
        with suppress(OSError):
            self._folder.rmdir()


def kills_in(counters: Path) -> int:
    """How many processes Linux has killed for want of memory."""
    with suppress(OSError):
        if found := re.search(r"(?m)^oom_kill (\d+)", counters.read_text()):
            return int(found[1])
    return 0
