"""What every kind of run has: its variables, and its reasons to stop."""

import signal
import time
from pathlib import Path

from ..exchange.folder import AttemptFolder
from ..exchange.messages import ENV_PREFIX, FOLDER_VARIABLE, Job, Result
from ..exchange.outputs import output_dir
from . import endings

SKIP_SECONDS = 2


def run_variables(job: Job, folder: AttemptFolder) -> dict[str, str]:
    return {
        f"{ENV_PREFIX}KEY": job["key"],
        f"{ENV_PREFIX}ACTIVATION_ID": job["activation_id"],
        f"{ENV_PREFIX}OCCURRENCE_ID": job["occurrence_id"],
        f"{ENV_PREFIX}SCHEDULED_AT": job["scheduled_at"],
        f"{ENV_PREFIX}OUTPUT_DIR": str(Path(job["root"], output_dir(job))),
        FOLDER_VARIABLE: str(folder.path),
        **({f"{ENV_PREFIX}STEP": job["step"]} if "step" in job else {}),
        **({f"{ENV_PREFIX}INDEX": str(job["index"])} if "index" in job else {}),
    }


def home_of(job: Job, folder: AttemptFolder) -> AttemptFolder:
    """Where its kernel writes, which is where the kernel began."""
    return AttemptFolder(job["resume"]["folder"]) if "resume" in job else folder


class Stopper:
    def __init__(self, job: Job, folder: AttemptFolder) -> None:
        self._folder, self._timeout_seconds = folder, job["timeout_seconds"]
        self._home = home_of(job, folder)
        self._deadline = time.monotonic() + job["timeout_seconds"]
        self._was_signalled = False
        signal.signal(signal.SIGTERM, lambda *_: setattr(self, "_was_signalled", True))

    def reason(self) -> str | None:
        if self._folder.has_flag("cancel"):
            return "cancel"
        if time.monotonic() > self._deadline:
            return "timeout"
        return "signal" if self._was_signalled else None

    def skipped(self) -> Result | None:
        """The ending that `current().skip()` asked for."""
        if skip := self._home.read("skip"):
            return {"status": "skipped", "reason": "by_notebook", "summary": skip["why"]}
        return None

    def ending(self, cell: int | None = None) -> Result | None:
        """How the run ends, if its code must be stopped now."""
        skip = self._home.read("skip")
        if skip and time.time() > skip["at"] + SKIP_SECONDS:  # Its code went on regardless.
            return self.skipped()
        why = self.reason()
        return endings.stopped(why, self._timeout_seconds, cell) if why else None
