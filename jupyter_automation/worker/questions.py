"""Notices a shell command that waits at its terminal for an answer, which nobody will give.

Silence proves nothing, since a command may only be slow. So Linux is asked about the terminal.
"""

import os
import re
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from ..exchange.messages import Result
from . import endings

PATIENCE_SECONDS = 2
_PROMPT = re.compile(r"(\?.*|[:>\])#$] ?)\Z")
_FIRST_PTS_MAJOR = 136


class QuestionWatch:
    def __init__(self) -> None:
        self._seen: object = None
        self._since = 0.0

    def is_waiting(self, kernel_pid: int, printed: str, heard_at: float) -> bool:
        """Whether it has waited for a while now, printing nothing and doing no work."""
        seen = None
        with suppress(psutil.Error, OSError):
            if sys.platform == "linux" and (family := _asking(kernel_pid, printed)):
                seen = heard_at, [(each.pid, each.cpu_times()[:2]) for each in family]
        if seen is None or seen != self._seen:
            self._seen, self._since = seen, time.monotonic()
        return time.monotonic() - self._since > PATIENCE_SECONDS


def unanswered(command: str | None, before: str, after: str, cell: int | None) -> Result:
    """Takes what was printed before the interrupt and after, which may bring the question out."""
    printed = before if before.rpartition("\n")[2].strip() else after.partition("^C")[0]
    question = printed.strip().rpartition("\n")[2][-150:]
    asked = f'asked "{question}"' if question else "waited for input"
    message = (
        f"{f'`{command[:60]}`' if command else 'a command'} {asked}, and nobody is there to "
        "answer. Give it an option such as -y, or its input through a pipe."
    )
    return endings.failure("cell_error", "ShellPrompt", message, cell) | {"traceback": printed}


def _asking(kernel_pid: int, printed: str) -> list[psutil.Process]:
    """The processes of the kernel's newest command, if it seems to want an answer."""
    import termios

    descendants = psutil.Process(kernel_pid).children(recursive=True)
    shells = [each for each in descendants if _terminal(each.pid) and not _terminal(each.ppid())]
    if not shells:
        return []
    shell = max(shells, key=psutil.Process.create_time)
    family = [shell, *shell.children(recursive=True)]
    terminal = os.open(_terminal(shell.pid), os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
    try:
        is_read, is_editing = _has_reader(terminal), False
        with suppress(termios.error):
            is_editing = not termios.tcgetattr(terminal)[3] & termios.ICANON
    finally:
        os.close(terminal)
    if _PROMPT.search(printed[-500:].rpartition("\n")[2]):
        return family if is_read or is_editing else []
    # Some programs keep a thread that passes on whatever is typed, while another waits for work.
    return family if is_read and all(each.num_threads() == 1 for each in family) else []


def _has_reader(terminal: int) -> bool:
    """Linux lets one process read at a time, so even a read of nothing is refused meanwhile."""
    try:
        os.read(terminal, 0)
    except BlockingIOError:
        return True
    return False


def _terminal(pid: int) -> str:
    device = int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[4])
    return f"/dev/pts/{os.minor(device)}" if os.major(device) == _FIRST_PTS_MAJOR else ""
