"""What the engine needs from a place where workers run."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from ...exchange.folder import AttemptFolder
from ...exchange.messages import Job
from ...store.attempts import AttemptRow

if TYPE_CHECKING:
    from ..context import Context

JobState = Literal["queued", "running", "ended", "unknown"]
"""The attempt's folder says how a run goes. This says only whether to expect more of its worker."""

SHARED_ATTEMPTS = "automations/.attempts"


class Verdict(NamedTuple):
    """One of `doctor`'s. Unless all is well, its last sentence is the remedy."""

    level: Literal["ok", "warning", "error"]
    message: str


def of_worker(subject: str, fault: str) -> Verdict:
    """For a fault that `remote.probe` found."""
    from ...worker.remote import OWN_LOCKS

    return Verdict("warning" if fault == OWN_LOCKS else "error", f"{subject} {fault}")


class Executor(ABC):
    name = "this host"
    max_concurrent_runs = 0

    @abstractmethod
    async def submit(self, attempt: AttemptRow, on_exit: Callable[[], None]) -> str | None:
        """Has a worker started on its folder. Returns the id of any job, which is stored."""

    @abstractmethod
    async def poll(self, attempts: list[AttemptRow]) -> list[JobState]:
        """It is given all that are running there, whichever server submitted them.

        The engine's loop waits for this and for `cancel`, so neither may wait for a network.
        In a folder it may note why the job is `waiting`, or the `ending` that a cluster gave it.
        """

    @abstractmethod
    async def cancel(self, attempt: AttemptRow) -> None:
        """Ends its job by force."""

    def job_id(self, attempt: AttemptRow) -> str | None:
        """As `poll` found it, for when the server that submitted it could not store it."""
        return None

    @property
    def is_connected(self) -> bool:
        return True

    async def connect(self) -> None:  # noqa: B027
        """Raises `AutomationError`, with the cause, if runs have to wait."""

    async def close(self) -> None:  # noqa: B027
        """Its jobs go on."""

    def attempts_folder(self, context: "Context") -> Path:
        """In the workspace, which is all that a cluster's workers see."""
        (folder := context.workspace.root / SHARED_ATTEMPTS).mkdir(0o700, True, exist_ok=True)
        (folder / ".gitignore").write_text("*\n")
        return folder

    def prepared(self, job: Job) -> Job:
        """With whatever lets it start sooner here."""
        return job

    async def check(self, folder: AttemptFolder) -> list[Verdict]:
        """The folder is a new one, whose lock this server holds, for workers to find."""
        return []
