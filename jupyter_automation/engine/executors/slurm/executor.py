"""Gives each attempt one job, and follows it by a name that the attempt's claim fixes."""

import asyncio
import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ....exchange.folder import AttemptFolder
from ....model.errors import AutomationError
from ....store.attempts import AttemptRow
from ..background import Background
from ..base import SHARED_ATTEMPTS, Executor, JobState, Verdict
from . import commands, words
from .commands import Refused, SlurmJob, Unreachable
from .listing import Listing
from .options import SlurmOptions
from .probe import probe

LIMITS_SECONDS = 600  # For which a partition's time limit is remembered.
_PREFIX = "automation."


@dataclass
class _Seen:
    """What the store and the folder said of an attempt. Only a later list can contradict it."""

    job_id: str | None
    is_waiting: bool
    since: float = field(default_factory=time.monotonic, compare=False)


class SlurmExecutor(Executor):
    def __init__(self, name: str, options: SlurmOptions, root: Path) -> None:
        self.name, self._options, self._home = name, options, root / SHARED_ATTEMPTS
        self.max_concurrent_runs = options.max_concurrent_runs
        self._listing, self._background = Listing(options.poll_seconds), Background()
        self._submitting = asyncio.Lock()
        self._most_minutes, self._limits_read_at = math.inf, -math.inf
        # These are all by the job's name.
        self._seen: dict[str, _Seen] = {}
        self._sending: set[str] = set()
        self._unanswered: dict[str, float] = {}  # When `sbatch` left us in doubt.
        self._unwanted: set[str] = set()
        self._cancelled: set[str] = set()

    @property
    def is_connected(self) -> bool:
        return self._listing.trouble is None

    async def connect(self) -> None:
        await self._refresh()
        if trouble := self._listing.trouble:
            raise self._unreachable(trouble)

    async def submit(
        self, attempt: AttemptRow, on_exit: Callable[[], None] | None = None
    ) -> str | None:
        name, folder = _name(attempt), attempt.folder
        self._sending.add(name)
        self._unanswered.pop(name, None)
        try:
            async with self._submitting:  # One at a time, for the controller's sake.
                if trouble := self._listing.trouble:
                    raise Unreachable(trouble)
                if (job := await asyncio.to_thread(folder.read, "ticket")) is None:
                    return None
                options = await self._arguments(job)
                job_id = await commands.submit(folder, name, options, self._command(folder))
        except Unreachable as error:
            self._listing.trouble, self._unanswered[name] = str(error), time.monotonic()
            return None
        except Refused as refusal:
            await asyncio.to_thread(_refuse, folder, str(refusal))
            return None
        except FileNotFoundError:  # It was cancelled meanwhile, and its folder has gone.
            return None
        finally:
            self._sending.discard(name)
        if await asyncio.to_thread(_is_withdrawn, folder):
            self._cancelled.discard(name)  # That came too early to find it.
            await self.cancel(attempt)
        return job_id

    async def poll(self, attempts: list[AttemptRow]) -> list[JobState]:
        if self.is_connected and self._listing.is_due:  # Or else the queue calls `connect`.
            self._background.begin("Listing jobs", self._refresh)
        names = {_name(each) for each in attempts}
        self._seen = {name: seen for name, seen in self._seen.items() if name in names}
        self._unanswered = {name: at for name, at in self._unanswered.items() if name in names}
        self._cancelled &= names
        jobs, as_of = self._listing.jobs, self._listing.as_of
        for each in attempts:
            # A list from after the doubt shows that the job was not taken.
            if _name(each) not in jobs and self._unanswered.get(_name(each), math.inf) < as_of:
                self._background.begin(_name(each), partial(self.submit, each))
        return await asyncio.to_thread(
            lambda: [self._state(each, jobs.get(_name(each)), as_of) for each in attempts]
        )

    def job_id(self, attempt: AttemptRow) -> str | None:
        job = self._listing.jobs.get(_name(attempt))
        return job.job_id if job else None

    async def cancel(self, attempt: AttemptRow) -> None:
        job = self._listing.jobs.get(name := _name(attempt))
        if name not in self._cancelled and not (job and job.state in words.ENDED):
            self._unwanted.add(name)
            self._background.begin("Cancelling jobs", self._cancel_unwanted)

    async def check(self, folder: AttemptFolder) -> list[Verdict]:
        options = self._options.arguments(0, {}, math.inf)
        try:
            return [await probe(self.name, folder, options, self._command(folder))]
        except Unreachable as error:
            raise self._unreachable(str(error)) from None

    async def close(self) -> None:
        await self._background.close()

    def _state(self, attempt: AttemptRow, job: SlurmJob | None, as_of: float) -> JobState:
        name, folder = _name(attempt), attempt.folder
        with suppress(OSError):  # The monitor tells of it.
            now = _Seen(attempt.executor_job_id, folder.is_waiting())
            seen = self._seen[name] = self._seen[name] if self._seen.get(name) == now else now
            is_current = as_of > seen.since
            if job is None and seen.job_id and is_current:
                return _ended(folder, seen.job_id, None)
            if job and job.state in words.ENDED:
                return _ended(folder, job.job_id, job)
            if not seen.is_waiting:
                is_requeued = job and job.state in words.PENDING and is_current
                return _ended(folder, job.job_id, job) if job and is_requeued else "running"
            self._note_why(folder, job, seen.job_id)
            is_coming = job or seen.job_id or name in self._sending or name in self._unanswered
            # Unknown, if the server that claimed it seems to have died before `sbatch`.
            return "queued" if is_coming or not (is_current and self.is_connected) else "unknown"
        return "queued"  # Which gives up on nothing.

    def _note_why(self, folder: AttemptFolder, job: SlurmJob | None, job_id: str | None) -> None:
        if not self.is_connected:
            why = f"Waiting for {self.name}, which cannot be reached"
        elif job:
            why = words.why_waiting(job, self.name)
        elif job_id:
            why = f"Waiting as job {job_id} on {self.name}"
        else:
            why = f"Waiting to be submitted to {self.name}"
        if folder.read("waiting") != {"why": why}:
            folder.write("waiting", {"why": why})

    async def _refresh(self) -> None:
        if await self._listing.refresh():
            self._unwanted.update(await asyncio.to_thread(self._strays))
            self._background.begin("Cancelling jobs", self._cancel_unwanted)

    def _strays(self) -> list[str]:
        """This workspace's jobs that wait for nothing, as after a cancel during an outage."""
        return [
            job.name
            for job in self._listing.jobs.values()
            if job.state in words.PENDING
            and job.name.startswith(_PREFIX)
            and Path(job.folder).parent.parent == self._home
            and _is_withdrawn(AttemptFolder(job.folder))
        ]

    async def _cancel_unwanted(self) -> None:
        while self._unwanted and self.is_connected:
            name = min(self._unwanted)
            try:
                with suppress(Refused):  # It has ended.
                    await commands.cancel(name)
            except Unreachable as error:
                self._listing.trouble = str(error)
            else:
                self._unwanted.discard(name)
                self._cancelled.add(name)

    async def _arguments(self, job: dict[str, Any]) -> list[str]:
        """A job that asked for more time than its partition gives would wait for ever."""
        if time.monotonic() - self._limits_read_at > LIMITS_SECONDS:
            with suppress(Refused):  # Some sites hide their partitions.
                self._most_minutes = await commands.most_minutes(self._options.partitions)
            self._limits_read_at = time.monotonic()
        seconds = job["timeout_seconds"] + job["action"].get("preparing_seconds", 0)
        return self._options.arguments(seconds, job.get("resources", {}), self._most_minutes)

    def _command(self, folder: AttemptFolder) -> list[str]:
        return [
            self._options.python,
            "-P",
            "-m",
            "jupyter_automation.worker.batch",
            str(folder.path),
        ]

    def _unreachable(self, cause: str) -> AutomationError:
        return AutomationError(
            "dependency_unavailable",
            f"The executor {self.name} cannot be reached, so its runs wait: {cause}. "
            "Check that squeue answers on the server's host.",
        )


def _name(attempt: AttemptRow) -> str:
    return f"{_PREFIX}{attempt.key[:60]}.{attempt.folder.path.name.rpartition('-')[2]}"


def _is_withdrawn(folder: AttemptFolder) -> bool:
    return not folder.is_waiting() and folder.job() is None


def _refuse(folder: AttemptFolder, said: str) -> None:
    if folder.is_waiting():
        summary = f"Slurm refused the job: {said}"
        folder.write("ending", {"status": "failed", "reason": "job_refused", "summary": summary})
        if not folder.revoke():  # It was taken after all.
            folder.clear("ending")


def _ended(folder: AttemptFolder, job_id: str, job: SlurmJob | None) -> JobState:
    """Notes how, for whichever server records it, and however much later."""
    if folder.read("ending") or _is_withdrawn(folder):
        return "ended"
    log = ""
    with suppress(FileNotFoundError):
        log = folder.log_path.read_bytes()[-64_000:].decode(errors="replace")
    cause = words.cause_of_end(job_id, job.state if job else None, log)
    if not cause and folder.phase() in ("alive", "finished"):  # The folder knows better.
        return "unknown"
    folder.write("ending", words.ending(job_id, job, cause))
    return "ended"
