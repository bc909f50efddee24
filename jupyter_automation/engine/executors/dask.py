"""Dask clusters. Dask only carries a folder's name: the ticket, progress and result stay there."""

import asyncio
import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from ..._version import __version__
from ...exchange.folder import AttemptFolder, Phase
from ...model.errors import AutomationError
from ...store.attempts import AttemptRow
from .background import Background
from .base import Executor, JobState, Verdict, of_worker
from .gateway import find_scheduler

if TYPE_CHECKING:
    from distributed import Client, Future

CONNECT_SECONDS = 3
ANSWER_SECONDS = 10
PROBE_SECONDS = 20
ASK_EVERY_SECONDS = 1


class DaskOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    address: str | None = None
    gateway: str | None = Field(default=None, pattern=r"^https?://.")
    cluster: str | None = None
    max_concurrent_runs: int = Field(default=16, ge=1)
    resources: dict[str, float] = {}
    security: dict[str, Any] = {}

    @model_validator(mode="after")
    def _names_one_cluster(self) -> Self:
        if self.gateway and (self.address or self.security):
            raise ValueError("A gateway gives the address and the security, so leave those out")
        if not self.gateway and not re.match(r"\w+://.", self.address or ""):
            raise ValueError("It needs an address, such as tcp://scheduler:8786, or a gateway")
        if self.cluster and not self.gateway:
            raise ValueError("cluster: It names one of a gateway's, and there is no gateway")
        return self


class DaskExecutor(Executor):
    """It imports Dask, and connects, when first needed."""

    def __init__(self, name: str, options: DaskOptions) -> None:
        self.name, self._options = name, options
        self.max_concurrent_runs = options.max_concurrent_runs
        self._client: Client | None = None
        self._connecting = threading.RLock()
        self._is_closed = False
        self._background = Background()
        self._futures: dict[str, Future[None]] = {}  # Of the tickets that are still waiting.
        self._answers: dict[str, JobState] = {}  # About the runs whose lock looks free.
        self._asked_at = 0.0

    @property
    def is_connected(self) -> bool:
        return self._client is not None and self._client.status == "running"

    async def connect(self) -> None:
        await asyncio.to_thread(self._connect)

    async def submit(self, attempt: AttemptRow, on_exit: Callable[[], None] | None = None) -> str:
        with suppress(Exception):  # `poll` tries again, and `connect` says what is wrong.
            self._futures[_key(attempt)] = await asyncio.to_thread(self._submit, attempt)
        return _key(attempt)

    async def poll(self, attempts: list[AttemptRow]) -> list[JobState]:
        phases = await asyncio.to_thread(lambda: {_key(a): _phase(a) for a in attempts})
        self._futures = {k: f for k, f in self._futures.items() if phases.get(k) == "waiting"}
        silent = [each for each in attempts if phases[_key(each)] == "abandoned"]
        ended = await asyncio.to_thread(lambda: {_key(a) for a in silent if _has_ended(a)})
        if silent and self.is_connected and time.monotonic() > self._asked_at + ASK_EVERY_SECONDS:
            self._background.begin("Asking the scheduler", partial(self._ask_after, silent))
        answers = self._answers if self.is_connected else {}
        known = {_key(each): answers.get(_key(each), "unknown") for each in silent}
        known |= dict.fromkeys(ended, "ended")
        return [
            await self._before_it_begins(each)
            if phases[_key(each)] == "waiting"
            else known.get(_key(each), "unknown")
            for each in attempts
        ]

    def job_id(self, attempt: AttemptRow) -> str:
        return _key(attempt)

    async def _before_it_begins(self, attempt: AttemptRow) -> JobState:
        future = self._futures.get(_key(attempt))
        if future is None or future.status == "cancelled" or future.client is not self._client:
            if self.is_connected:  # It was lost with its scheduler. The ticket makes this safe.
                self._background.begin(_key(attempt), partial(self.submit, attempt))
        elif future.status in ("finished", "error"):
            with suppress(Exception), attempt.folder.log_path.open("a") as log:
                cause = await asyncio.to_thread(future.exception, CONNECT_SECONDS) or "see above"
                print(f"The task on {self.name} did not begin the run: {cause}", file=log)
            return "ended"
        return "queued"

    async def _ask_after(self, attempts: list[AttemptRow]) -> None:
        """A free lock may only mean that this file system keeps locks to each host."""
        self._asked_at = time.monotonic()
        try:
            self._answers = await asyncio.to_thread(self._states_at_scheduler, attempts)
        except Exception:
            self._answers = {}
            raise

    def _states_at_scheduler(self, attempts: list[AttemptRow]) -> dict[str, JobState]:
        client: Any = self._connect()
        try:
            busy = client.sync(client.scheduler.processing, callback_timeout=ANSWER_SECONDS)
        except (OSError, TimeoutError):
            self._disconnect()  # So that `connect` tries, and `status` says what it finds.
            raise
        return {_key(each): _state_among(busy, each) for each in attempts}

    async def cancel(self, attempt: AttemptRow) -> None:
        """Dask cannot stop a task that has begun. That one stops at its folder's flag."""
        if (future := self._futures.pop(_key(attempt), None)) and (client := self._client):
            cancel = partial(client.sync, client.cancel, [future], callback_timeout=ANSWER_SECONDS)
            self._background.begin(f"Cancelling {future.key!s}", partial(asyncio.to_thread, cancel))

    async def check(self, folder: AttemptFolder) -> list[Verdict]:
        name = f"The executor {self.name}"
        try:
            asked = await asyncio.to_thread(self._probe, folder)
        except AutomationError:
            raise
        except Exception as error:
            remedy = "Give the cluster the same versions of Python and Dask as this server."
            return [Verdict("error", f"{name} cannot be checked: {error!r}. {remedy}")]
        if not asked:
            remedy = "Add some, unless the cluster scales by itself."
            return [Verdict("warning", f"{name} has no workers. {remedy}")]
        unfit = "cannot run our task: {!r}. Install jupyter-automation there."
        example = {
            unfit.format(fault) if isinstance(fault, Exception) else fault: address
            for address, fault in asked.items()
            if fault
        }
        return [
            of_worker(f"{name} has a worker, {address}, that", fault)
            for fault, address in example.items()
        ] or [Verdict("ok", f"{name} shares the workspace. Workers: {len(asked)}.")]

    async def close(self) -> None:
        self._is_closed = True
        await self._background.close()
        await asyncio.to_thread(self._disconnect)

    def _probe(self, folder: AttemptFolder) -> dict[str, str | Exception | None]:
        from ...worker.remote import probe

        client, arguments = self._connect(), (str(folder.path), __version__)
        return dict(
            client.sync(
                client.run, probe, *arguments, on_error="return", callback_timeout=PROBE_SECONDS
            )
        )

    def _submit(self, attempt: AttemptRow) -> "Future[None]":
        from distributed import fire_and_forget

        from ...worker.remote import task

        resources = self._options.resources or None
        future: Future[None] = self._connect().submit(
            task, attempt.claim, key=_key(attempt), resources=resources
        )
        fire_and_forget(future)
        return future

    def _connect(self) -> "Client":
        with self._connecting:
            if self._client and self.is_connected:
                return self._client
            self._disconnect()
            try:
                if self._is_closed:
                    raise OSError("the server is stopping")
                self._client = self._new_client()
            except ImportError:
                extra = "gateway" if self._options.gateway else "dask"
                raise AutomationError(
                    "dependency_unavailable",
                    f"The executor {self.name} needs the extra `{extra}`. "
                    f"Run: pip install 'jupyter-automation[{extra}]'",
                ) from None
            except Exception as error:
                cause = re.sub(r"(?<=://)\S*@", "", str(error)).partition("\n")[0].rstrip(".")
                raise AutomationError(
                    "dependency_unavailable",
                    f"The executor {self.name} cannot be reached, so its runs wait: "
                    f"{cause or 'it does not answer'}. "
                    "Start the cluster, or correct AutomationApp.executors.",
                ) from None
            return self._client

    def _new_client(self) -> "Client":
        from distributed import Client, Security

        options = self._options
        address, security = (
            find_scheduler(options.gateway, options.cluster)
            if options.gateway
            else (options.address, Security(**options.security))
        )
        return Client(
            address,
            timeout=CONNECT_SECONDS,
            set_as_default=False,
            security=security,
            name="jupyter-automation",
        )

    def _disconnect(self) -> None:
        with self._connecting, suppress(Exception):
            client, self._client = self._client, None
            if client:
                client.close(timeout=CONNECT_SECONDS)


def _key(attempt: AttemptRow) -> str:
    return attempt.executor_job_id or f"automation-{attempt.folder.path.name}"


def _state_among(tasks_by_worker: dict[str, list[str]], attempt: AttemptRow) -> JobState:
    """Dask gives a lost worker's task to another, where it is no sign of the run."""
    worker = (attempt.folder.read("begun") or {}).get("worker")
    if worker and worker not in tasks_by_worker:  # It may only be cut off, with the run going on.
        return "unknown"
    asked = [tasks_by_worker[worker]] if worker else tasks_by_worker.values()
    return "running" if any(_key(attempt) in keys for keys in asked) else "ended"


def _has_ended(attempt: AttemptRow) -> bool:
    with suppress(OSError):
        return "has_ended" in (attempt.folder.read("begun") or {})
    return False


def _phase(attempt: AttemptRow) -> Phase | None:
    with suppress(OSError):  # The monitor tells of it.
        return attempt.folder.phase()
    return None
