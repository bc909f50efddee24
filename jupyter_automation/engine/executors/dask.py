"""Dask clusters. Dask only carries a folder's name: the ticket, progress and result stay there."""

import asyncio
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..._version import __version__
from ...exchange.folder import AttemptFolder
from ...model.errors import AutomationError
from ...store.attempts import AttemptRow
from .base import Executor, JobState

if TYPE_CHECKING:
    from distributed import Client, Future

CONNECT_SECONDS = 3
PROBE_SECONDS = 20


class _Options(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    address: str = Field(pattern=r"^\w+://.")
    max_concurrent_runs: int = Field(default=16, ge=1)
    resources: dict[str, float] = {}
    security: dict[str, Any] = {}


class DaskExecutor(Executor):
    """One of `AutomationApp.executors`. It imports Dask, and connects, when first needed."""

    def __init__(self, name: str, configured: object) -> None:
        self.name = name
        self._client: Client | None = None
        self._connecting = threading.RLock()
        self._is_closed = False
        self._futures: dict[str, Future[None]] = {}  # Of the tickets that are still waiting.
        self._fault: str | None = None
        try:
            given = {"address": configured} if isinstance(configured, str) else configured
            self._options = _Options.model_validate(given)
        except ValidationError as failure:
            first = failure.errors()[0]
            self._options = _Options(address="none://none")
            self._fault = (
                f"The executor {name} is misconfigured: {'.'.join(map(str, first['loc']))}: "
                f"{first['msg']}. Correct AutomationApp.executors, with an address such as "
                "tcp://scheduler:8786."
            )
        self.max_concurrent_runs = self._options.max_concurrent_runs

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
        waiting = await asyncio.to_thread(
            lambda: {_key(a) for a in attempts if a.folder.is_waiting()}
        )
        self._futures = {key: future for key, future in self._futures.items() if key in waiting}
        return [await self._state(a) if _key(a) in waiting else "unknown" for a in attempts]

    async def _state(self, attempt: AttemptRow) -> JobState:
        future = self._futures.get(_key(attempt))
        if future is None or future.status == "cancelled" or future.client is not self._client:
            if self.is_connected:  # It was lost with its scheduler. The ticket makes this safe.
                await self.submit(attempt)
        elif future.status in ("finished", "error"):
            with suppress(Exception), attempt.folder.log_path.open("a") as log:
                cause = await asyncio.to_thread(future.exception, CONNECT_SECONDS) or "see above"
                print(f"The task on {self.name} did not begin the run: {cause}", file=log)
            return "ended"
        return "queued"

    async def cancel(self, attempt: AttemptRow) -> None:
        """Dask cannot stop a task that has begun. That one stops at its folder's flag."""
        with suppress(Exception):
            await asyncio.to_thread(self._futures.pop(_key(attempt)).cancel)

    def faults_of_workers(self, folder: AttemptFolder) -> dict[str, str | None]:
        from ...worker.remote import probe

        client = self._connect()
        with folder.lock():
            asked = client.sync(
                client.run,
                probe,
                str(folder.path),
                __version__,
                on_error="return",
                callback_timeout=PROBE_SECONDS,
            )
        unfit = "cannot run our task: {!r}. Install jupyter-automation there."
        return {k: unfit.format(v) if isinstance(v, Exception) else v for k, v in asked.items()}

    async def close(self) -> None:
        self._is_closed = True
        await asyncio.to_thread(self._disconnect)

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
        if self._fault:
            raise AutomationError("dependency_unavailable", self._fault)
        try:
            from distributed import Client, Security
        except ImportError:
            raise AutomationError(
                "dependency_unavailable",
                f"The executor {self.name} needs Dask. Run: pip install 'jupyter-automation[dask]'",
            ) from None
        with self._connecting:
            if self._client and self.is_connected:
                return self._client
            self._disconnect()
            try:
                if self._is_closed:
                    raise OSError("the server is stopping")
                self._client = Client(
                    self._options.address,
                    timeout=CONNECT_SECONDS,
                    set_as_default=False,
                    security=Security(**self._options.security),
                    name="jupyter-automation",
                )
            except Exception as error:
                cause = re.sub(r"(?<=://)\S*@", "", str(error)).partition("\n")[0].rstrip(".")
                raise AutomationError(
                    "dependency_unavailable",
                    f"The executor {self.name} cannot be reached, so its runs wait: {cause}. "
                    "Start the cluster, or correct AutomationApp.executors.",
                ) from None
            return self._client

    def _disconnect(self) -> None:
        with self._connecting, suppress(Exception):
            client, self._client = self._client, None
            if client:
                client.close(timeout=CONNECT_SECONDS)


def _key(attempt: AttemptRow) -> str:
    return attempt.executor_job_id or f"automation-{attempt.folder.path.name}"
