"""What a running notebook sees. It speaks only to its attempt's folder, so needs no server."""

import atexit
import json
import os
from datetime import date, datetime
from functools import cache
from pathlib import PurePath
from typing import Any
from zoneinfo import ZoneInfo

from .exchange.folder import AttemptFolder
from .exchange.messages import FOLDER_VARIABLE

MAX_STATE_BYTES = 64 * 1024
MAX_OUTPUTS_BYTES = 64 * 1024
MAX_DEPTH = 64


class RunContext:
    """The occurrence that this notebook is running for. Get it from `current()`.

    Run by hand, `key`, `activation_id` and `occurrence_id` are None, `scheduled_at` is now,
    `state` starts empty, and nothing is saved.
    """

    def __init__(self, folder: AttemptFolder | None = None) -> None:
        job = folder.job() if folder else None
        self._folder = folder if job else None
        self._outputs: dict[str, Any] = {}
        self.key: str | None = job["key"] if job else None
        self.activation_id: str | None = job["activation_id"] if job else None
        self.occurrence_id: str | None = job["occurrence_id"] if job else None
        self.scheduled_at: datetime = (
            datetime.fromisoformat(job["scheduled_at"]) if job else datetime.now().astimezone()
        )
        self.state: dict[str, Any] = job["state"] if job else {}
        """Kept between runs. Change it or replace it; it is saved if the run succeeds."""
        atexit.register(self._save_state, json.dumps(self.state))

    def record(self, name: str, value: Any) -> None:
        """Put a small value into the occurrence's `outputs`, where it stays even on failure."""
        if not isinstance(name, str):
            raise TypeError(f"The name of a recorded value must be text, not {name!r}.")
        self._outputs = _as_json(self._outputs | {name: value}, "outputs", MAX_OUTPUTS_BYTES)
        if self._folder:
            with self._folder.outputs_path.open("a") as outputs:
                outputs.write(json.dumps({name: self._outputs[name]}) + "\n")

    def pause(self) -> None:
        """Pause the automation when this run ends."""
        if self._folder:
            self._folder.raise_flag("pause")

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
            state = _as_json(self.state, "state", MAX_STATE_BYTES)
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


def _as_json(values: dict[str, Any], subject: str, limit: int) -> dict[str, Any]:
    # NaN, which JSON lacks, becomes null: a missing metric should not fail the night's run.
    plain = dict(json.loads(json.dumps(values, default=plain_value), parse_constant=lambda _: None))
    size = len(json.dumps(plain, separators=(",", ":"), ensure_ascii=False).encode())
    if size > limit or depth(plain) > MAX_DEPTH:
        raise ValueError(
            f"{subject} would be over {limit // 1024} KiB or {MAX_DEPTH} levels deep. "
            "Keep large data in a file."
        )
    return plain


def plain_value(value: Any) -> Any:
    """What JSON holds in place of the other values that notebooks commonly have."""
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, PurePath | ZoneInfo):
        return str(value)
    if type(value).__name__ == "datetime64":  # Its `tolist` may give a count of nanoseconds.
        return value.astype("datetime64[us]").tolist() if "T" in str(value) else str(value)
    if hasattr(value, "tolist"):  # NumPy and pandas.
        return value.tolist()
    raise TypeError(f"The type {type(value).__name__} is not a JSON value. Convert it first.")


def depth(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(depth, value.values() if isinstance(value, dict) else value), default=0)
