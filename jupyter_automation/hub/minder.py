"""`python -m jupyter_automation.hub.minder FOLDER…`: stays with runs whose server has stopped.

It cancels them if their user is suspended, blocked or deleted, and leaves when they have ended.
"""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

from ..exchange.folder import AttemptFolder
from .protocol import SERVICE_VARIABLE, why_runs_must_end

ASK_SECONDS = 5
_KEY_VARIABLE = "JUPYTER_AUTOMATION_HUB_WATCH_KEY"


def leave_with(folders: Sequence[str], watch_key: str, environment: dict[str, str]) -> None:
    subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, *folders],
        env=environment
        | {SERVICE_VARIABLE: os.environ[SERVICE_VARIABLE], _KEY_VARIABLE: watch_key},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _mind(folders: list[AttemptFolder], watch_key: str) -> None:
    while folders := [each for each in folders if each.phase() in ("waiting", "alive")]:
        if why_runs_must_end(watch_key):
            for folder in folders:
                with suppress(OSError):
                    folder.raise_flag("cancel")
            return
        time.sleep(ASK_SECONDS)


if __name__ == "__main__":
    _mind([AttemptFolder(path) for path in sys.argv[1:]], os.environ[_KEY_VARIABLE])
