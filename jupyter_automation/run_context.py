"""What a running notebook sees. It speaks only to its attempt's folder, so needs no server.

A kernel without this package is given a copy of this file and the two that it imports. So all three
use only the standard library of Python 3.9.
"""

from __future__ import annotations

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

from .exchange.files import write_atomically
from .exchange.values import as_json

MAX_STATE_BYTES = 64 * 1024
MAX_OUTPUTS_BYTES = 64 * 1024


class RunContext:
    """The occurrence that this notebook is running for. Get it from `current()`.

    Run by hand, `key`, `activation_id`, `occurrence_id` and `cause` are None, `scheduled_at` is
    now, `inputs` and `state` start empty, and nothing is saved.
    """

    def __init__(self, folder: Path | None = None) -> None:
        job: dict[str, Any] | None = None
        with suppress(FileNotFoundError, ValueError):
            job = json.loads((folder / "taken.json").read_bytes()) if folder else None
        self._job = job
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
        folder = self.workspace / f"{self._job['output_stem']}_files"
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def record(self, name: str, value: Any) -> None:
        """Put a small value into the occurrence's `outputs`, where it stays even on failure."""
        if not isinstance(name, str):
            raise TypeError(f"The name of a recorded value must be text, not {name!r}.")
        self._outputs = as_json(self._outputs | {name: value}, "outputs", MAX_OUTPUTS_BYTES)
        if self._folder:
            with (self._folder / "outputs.jsonl").open("a") as outputs:
                outputs.write(json.dumps({name: self._outputs[name]}) + "\n")

    def pause(self) -> None:
        """Pause the automation when this run ends."""
        if self._folder:
            with suppress(FileNotFoundError):
                (self._folder / "pause").touch()

    def skip(self, why: str) -> NoReturn:
        """End the run as `skipped`, with `why` as its summary. By hand, stop the cell."""
        why = str(why).strip() or "The notebook skipped this run"
        # So it holds even if it is caught.
        if self._folder and not (self._folder / "skip.json").exists():
            _write(self._folder / "skip.json", {"why": why, "at": time.time()})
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
            _write(self._folder / "state.json", {"error": str(error)})
        else:
            if json.dumps(state) != initial:
                _write(self._folder / "state.json", {"state": state})


@cache
def current() -> RunContext:
    """The occurrence that this notebook is running for or, run by hand, a harmless stand-in."""
    folder = os.environ.get("JUPYTER_AUTOMATION_FOLDER")
    return RunContext(Path(folder) if folder else None)


def _write(note: Path, content: dict[str, Any]) -> None:
    with suppress(FileNotFoundError):  # A process may outlive its run.
        write_atomically(note, json.dumps(content).encode())


def _root_of_server() -> Path:
    """Of the Jupyter server that started this kernel."""
    from jupyter_core.paths import jupyter_runtime_dir

    name = f"jpserver-{os.environ.get('JPY_PARENT_PID')}.json"
    with suppress(OSError, ValueError, KeyError):
        return Path(json.loads(Path(jupyter_runtime_dir(), name).read_bytes())["root_dir"])
    return Path.cwd()
