"""What a running notebook sees. It speaks only to its attempt's folder, so needs no server."""

import atexit
import json
import os
import tempfile
import time
from contextlib import suppress
from datetime import datetime
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NoReturn

from .exchange.folder import AttemptFolder
from .exchange.messages import FOLDER_VARIABLE
from .exchange.outputs import output_dir
from .exchange.values import as_json

MAX_STATE_BYTES = 64 * 1024
MAX_OUTPUTS_BYTES = 64 * 1024


class RunContext:
    """The occurrence that this notebook is running for. Get it from `current()`.

    Run by hand, `key`, `activation_id`, `occurrence_id` and `cause` are None, `scheduled_at` is
    now, `inputs` and `state` start empty, and nothing is saved.
    """

    def __init__(self, folder: AttemptFolder | None = None) -> None:
        job = self._job = folder.job() if folder else None
        self._folder = folder if job else None
        self._outputs: dict[str, Any] = {}
        self.key: str | None = job["key"] if job else None
        self.activation_id: str | None = job["activation_id"] if job else None
        self.occurrence_id: str | None = job["occurrence_id"] if job else None
        self.scheduled_at: datetime = (
            datetime.fromisoformat(job["scheduled_at"]) if job else datetime.now().astimezone()
        )
        self.cause: str | None = job.get("cause") if job else None
        """Why it runs: `schedule`, `event`, `manual` or `backfill`."""
        self.attempt: int = job.get("attempt", 1) if job else 1
        self.inputs: dict[str, Any] = job.get("inputs", {}) if job else {}
        self.rehearsal: bool = job.get("is_rehearsal", False) if job else False
        """Whether this run is only a try, which should leave the outside world alone."""
        self.state: dict[str, Any] = job["state"] if job else {}
        """Kept between runs. Change it or replace it; it is saved if the run succeeds."""
        atexit.register(self._save_state, json.dumps(self.state))

    @cached_property
    def workspace(self) -> Path:
        """The server's root folder. With no server, the current folder."""
        return Path(self._job["root"]) if self._job else _root_of_server()

    @cached_property
    def output_dir(self) -> Path:
        """A folder for the files that belong to this attempt. By hand, a temporary one."""
        if not self._job:
            return Path(tempfile.mkdtemp(prefix="automation-output-"))
        folder = self.workspace / output_dir(self._job)
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def record(self, name: str, value: Any) -> None:
        """Put a small value into the occurrence's `outputs`, where it stays even on failure."""
        if not isinstance(name, str):
            raise TypeError(f"The name of a recorded value must be text, not {name!r}.")
        self._outputs = as_json(self._outputs | {name: value}, "outputs", MAX_OUTPUTS_BYTES)
        if self._folder:
            with self._folder.outputs_path.open("a") as outputs:
                outputs.write(json.dumps({name: self._outputs[name]}) + "\n")

    def pause(self) -> None:
        """Pause the automation when this run ends."""
        if self._folder:
            self._folder.raise_flag("pause")

    def skip(self, why: str) -> NoReturn:
        """End the run as `skipped`, with `why` as its summary. By hand, stop the cell."""
        why = str(why).strip() or "The notebook skipped this run"
        if self._folder and not self._folder.read("skip"):  # So it holds even if it is caught.
            self._folder.write("skip", {"why": why, "at": time.time()})
        print(f"Skipped: {why}")
        raise SystemExit(0)

    def __repr__(self) -> str:
        if self.key is None:
            return "<RunContext: run by hand, so nothing is saved>"
        return f"<RunContext {self.key} at {self.scheduled_at.isoformat()}>"

    def _save_state(self, initial: str) -> None:
        if not self._folder:
            return
        try:
            if not isinstance(self.state, dict):
                raise TypeError(f"state must be a dict, not a {type(self.state).__name__}.")
            state = as_json(self.state, "state", MAX_STATE_BYTES)
        except (TypeError, ValueError, RecursionError) as error:
            self._folder.write("state", {"error": str(error)})
        else:
            if json.dumps(state) != initial:
                self._folder.write("state", {"state": state})


@cache
def current() -> RunContext:
    """The occurrence that this notebook is running for or, run by hand, a harmless stand-in."""
    folder = os.environ.get(FOLDER_VARIABLE)
    return RunContext(AttemptFolder(folder) if folder else None)


def _root_of_server() -> Path:
    """Of the Jupyter server that started this kernel."""
    from jupyter_core.paths import jupyter_runtime_dir

    name = f"jpserver-{os.environ.get('JPY_PARENT_PID')}.json"
    with suppress(OSError, ValueError, KeyError):
        return Path(json.loads(Path(jupyter_runtime_dir(), name).read_bytes())["root_dir"])
    return Path.cwd()
