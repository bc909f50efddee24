"""The private folder of one attempt at an occurrence.

The job is also a ticket. A worker takes it by renaming it, and an engine that has given up
waiting revokes it the same way. Only one rename can succeed, so a revoked ticket is proof that
nothing ran, and only then may the occurrence be started again.
"""

import json
import os
import shutil
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast

from .files import patiently, sync_folder, write_atomically
from .messages import Job, Processes, Progress, Result, Usage

if TYPE_CHECKING:
    from filelock import BaseFileLock

Phase = Literal["waiting", "revoked", "alive", "finished", "abandoned"]
Note = Literal[
    "output",
    "preparing",
    "processes",
    "progress",
    "result",
    "skip",
    "state",
    "taken",
    "ticket",
    "usage",
]
HoldNote = Literal["held", "use", "copy", "bases", "next", "resume", "release"]
ClusterNote = Literal["ticket", "waiting", "begun", "ending", "probe"]
Flag = Literal["cancel", "pause", "holding", "overdue", "interrupt", "wanted"]


class AttemptFolder:
    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self.log_path = self.path / "worker.log"
        self.outputs_path = self.path / "outputs.jsonl"
        self.modules_path = self.path / "modules.jsonl"

    def offer(self, job: Job) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        self.path.mkdir(mode=0o700)
        (self.path / "ticket.json").write_text(json.dumps(job))

    def take(self) -> Job | None:
        """Hold `lock()` first, so that a taken ticket with a free lock means a dead worker."""
        if not self._rename_ticket("taken.json"):
            return None
        sync_folder(self.path)
        return self.job()

    def revoke(self) -> bool:
        return self._rename_ticket("revoked.json")

    def lock(self) -> "BaseFileLock":
        from filelock import FileLock  # Slow to import.

        return FileLock(self.path / "lock")

    def phase(self) -> Phase:
        # Looked at in the order in which they happen, so that no step is missed in between.
        if self.is_waiting():
            return "waiting"
        if (self.path / "revoked.json").exists():
            return "revoked"
        if not self.has_result() and self.is_locked():
            return "alive"
        with suppress(FileNotFoundError):
            os.listdir(self.path)  # Or NFS could go on remembering that there was no result.
        return "finished" if self.result() else "abandoned"

    def is_waiting(self) -> bool:
        return (self.path / "ticket.json").exists()

    def has_result(self) -> bool:
        return (self.path / "result.json").exists()

    def is_locked(self) -> bool:
        if not (self.path / "lock").exists():
            return False
        try:
            with self.lock().acquire(blocking=False):
                return False
        except TimeoutError:
            return True

    def job(self) -> Job | None:
        return cast("Job | None", self.read("taken"))

    def processes(self) -> Processes | None:
        return cast("Processes | None", self.read("processes"))

    def progress(self) -> Progress | None:
        return cast("Progress | None", self.read("progress"))

    def usage(self) -> Usage | None:
        return cast("Usage | None", self.read("usage"))

    def result(self) -> Result | None:
        return cast("Result | None", self.read("result"))

    def outputs(self) -> dict[str, Any]:
        recorded: dict[str, Any] = {}
        # The last line is cut short if the kernel died as it wrote.
        with suppress(FileNotFoundError, ValueError), self.outputs_path.open("rb") as lines:
            for line in lines:
                recorded |= json.loads(line)
        return recorded

    def read(self, note: Note | HoldNote | ClusterNote) -> dict[str, Any] | None:
        try:
            return dict(json.loads(patiently((self.path / f"{note}.json").read_bytes)))
        except (FileNotFoundError, ValueError):  # A power cut can leave a file empty.
            return None

    def write(self, note: Note | HoldNote | ClusterNote, content: Any) -> None:
        self.path.mkdir(parents=True, exist_ok=True, mode=0o700)
        data = json.dumps(content).encode()
        write_atomically(self.path / f"{note}.json", data, durable=note == "result")

    def write_progress(self, progress: Progress) -> None:
        """In place, at one length: replacing a file would take a tenth of a quick cell's time."""
        with open(
            os.open(self.path / "progress.json", os.O_WRONLY | os.O_CREAT, 0o600), "wb"
        ) as file:
            file.write(json.dumps(progress).ljust(64).encode())

    def raise_flag(self, flag: Flag) -> None:
        with suppress(FileNotFoundError):
            (self.path / flag).touch()

    def has_flag(self, flag: Flag) -> bool:
        return (self.path / flag).exists()

    def clear(self, name: Flag | Note | HoldNote | ClusterNote) -> bool:
        """Whether there was such a flag or note."""
        for path in (self.path / name, self.path / f"{name}.json"):
            with suppress(FileNotFoundError):
                patiently(path.unlink)
                return True
        return False

    def delete(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)

    def _rename_ticket(self, name: str) -> bool:
        try:
            with self._turn_at_ticket():
                patiently(lambda: (self.path / "ticket.json").rename(self.path / name))
        except FileNotFoundError:
            return False
        return True

    def _turn_at_ticket(self) -> AbstractContextManager[object]:
        """Windows opens a file and then renames what it opened, so two could both succeed."""
        if os.name != "nt" or not self.is_waiting():
            return nullcontext()
        from filelock import FileLock

        return FileLock(self.path / "ticket.lock", timeout=5)
