"""`python -m jupyter_automation.hub.minder`: stays with runs whose server has stopped.

A hub stops a server with no last word, so this starts with the runs, and reads their folders from
the server until that has gone. It then cancels them if their user is suspended, blocked or deleted.
"""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress

from ..exchange.folder import AttemptFolder
from ..exchange.processes import APART
from .protocol import SERVICE_VARIABLE, why_runs_must_end

ASK_SECONDS = 5


class Minder:
    """The server's end."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._told: tuple[str, list[str]] = "", []

    def tell(self, watch_key: str, folders: list[str], environment: dict[str, str]) -> None:
        if self._process and self._process.poll() is not None:
            self._process, self._told = None, ("", [])
        if (watch_key, folders) == self._told or not (folders or self._process):
            return
        self._process = self._process or subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            bufsize=0,
            env=environment | {SERVICE_VARIABLE: os.environ[SERVICE_VARIABLE]},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            **APART,
        )
        assert self._process.stdin
        with suppress(BrokenPipeError):  # It has just left, and the next look starts another.
            self._process.stdin.write(json.dumps([watch_key, folders]).encode() + b"\n")
        self._told = watch_key, folders


def _main() -> None:
    watch_key, paths = "", []
    for line in sys.stdin:
        watch_key, paths = json.loads(line)
        if not paths:
            return
    folders = [AttemptFolder(path) for path in paths]
    while folders := [each for each in folders if each.phase() in ("waiting", "alive")]:
        if why_runs_must_end(watch_key):
            for folder in folders:
                with suppress(OSError):
                    folder.raise_flag("cancel")
            return
        time.sleep(ASK_SECONDS)


if __name__ == "__main__":
    _main()
