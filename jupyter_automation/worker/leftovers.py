"""Warns of what a notebook leaves behind: processes, and files in its checkout."""

import os
from contextlib import suppress

import psutil

from ..exchange import processes
from ..exchange.words import some_of

GRACE_SECONDS = 2  # Many a library's helper ends by itself, once the kernel has.
MAX_NAMED = 10


def warnings_of(family: list[psutil.Process], kernel_pid: int | None) -> list[str]:
    """Call it before the kernel's process group is killed."""
    left = processes.outlasting(list(dict.fromkeys(family)), GRACE_SECONDS)
    warnings = []
    for process in left[:MAX_NAMED]:
        with suppress(psutil.Error, OSError):
            is_in_group = os.name == "posix" and os.getpgid(process.pid) == kernel_pid
            fate = "had not finished, and was ended" if is_in_group else "was left running"
            warnings.append(f"Process {process.pid} {fate}: {' '.join(process.cmdline())}")
    more = len(left) - MAX_NAMED
    return warnings + [f"{more} more processes outlasted the kernel."] * (more > 0)


def warning_of_files(paths: list[str], checkout: str) -> str:
    return (
        f"Files were written in the checkout of {checkout}, which will be deleted: "
        f"{some_of(paths, MAX_NAMED)}. To keep them, save them in "
        "current().output_dir or under current().workspace."
    )
