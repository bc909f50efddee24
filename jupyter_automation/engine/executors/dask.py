"""Dask clusters. Dask only carries a folder's name: the ticket, progress and result stay there."""

import asyncio
import re
import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..._version import __version__
from ...exchange.folder import AttemptFolder
from ...model.errors import AutomationError

if TYPE_CHECKING:
    from distributed import Client, Future

CONNECT_SECONDS = 3
PROBE_SECONDS = 20
POLL_SECONDS = 0.2


class _Options(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    address: str = Field(pattern=r"^\w+://.")
    max_concurrent_runs: int = Field(default=16, ge=1)
    resources: dict[str, float] = {}
    security: dict[str, Any] = {}


class Executor:
    """One of `AutomationApp.executors`. It imports Dask, and connects, when first needed."""

    def __init__(self, name: str, configured: object) -> None:
        self.name = name
        self._client: Client | None = None
        self._connecting = threading.Lock()
        self._closed = threading.Event()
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

    async def reach(self) -> None:
        await asyncio.to_thread(self._connect)

    def run_worker(self, folder: AttemptFolder) -> None:
        """Returns when the ticket has gone, or its task has ended without taking it.

        A task that is lost with its scheduler is submitted again, which the ticket makes safe.
        """
        future: Future[None] | None = None
        while folder.is_waiting() and not self._closed.is_set():
            if future is None or future.status == "cancelled" or future.client is not self._client:
                future = self._submit(folder)
            elif future.status in ("finished", "error"):
                with suppress(Exception), folder.log_path.open("a") as log:
                    cause = future.exception(CONNECT_SECONDS) or "see above"
                    print(f"The task on {self.name} did not begin the run: {cause}", file=log)
                return
            self._closed.wait(POLL_SECONDS)
        if future and not folder.job() and not self._closed.is_set():
            with suppress(Exception):  # It would only find its ticket gone.
                future.cancel()

    def faults_of_workers(self, folder: AttemptFolder) -> dict[str, str | None]:
        """By address. The folder is a new one in the workspace."""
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

    def close(self) -> None:
        """Its tasks go on."""
        self._closed.set()
        with self._connecting:
            self._disconnect()

    def _submit(self, folder: AttemptFolder) -> "Future[None] | None":
        from ...worker.remote import task

        try:
            client = self._connect()
            from distributed import fire_and_forget

            future: Future[None] = client.submit(
                task,
                str(folder.path),
                key=f"automation-{folder.path.name}",
                resources=self._options.resources or None,
            )
            fire_and_forget(future)
        except Exception:  # The engine's own check of the connection says why.
            self._closed.wait(1)
            return None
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
                if self._closed.is_set():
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
        client, self._client = self._client, None
        if client:
            with suppress(Exception):
                client.close(timeout=CONNECT_SECONDS)
