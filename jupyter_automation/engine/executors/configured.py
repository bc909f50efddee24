"""Makes an executor of an entry of `AutomationApp.executors`."""

from collections.abc import Callable
from pathlib import Path

from pydantic import ValidationError

from ...exchange.folder import AttemptFolder
from ...model.errors import AutomationError, quoted
from ...store.attempts import AttemptRow
from .base import Executor, JobState, Verdict
from .dask import DaskExecutor, DaskOptions
from .slurm.executor import SlurmExecutor
from .slurm.options import SlurmOptions


def executor_for(name: str, configured: object, root: Path) -> Executor:
    given = dict(configured) if isinstance(configured, dict) else {"address": configured}
    kind = given.pop("type", "dask")
    try:
        if kind == "dask":
            return DaskExecutor(name, DaskOptions.model_validate(given))
        if kind == "slurm":
            return SlurmExecutor(name, SlurmOptions.model_validate(given), root)
    except ValidationError as failure:
        first = failure.errors()[0]
        parts = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
        return _Misconfigured(name, ": ".join(filter(None, parts)))
    return _Misconfigured(name, f"type: It is dask or slurm, not {quoted(kind)}")


class _Misconfigured(Executor):
    """The server starts all the same. Its runs wait, and `status` says why."""

    max_concurrent_runs = 1

    def __init__(self, name: str, fault: str) -> None:
        self.name = name
        self._problem = (
            f"The executor {name} is misconfigured: {fault}. Correct AutomationApp.executors."
        )

    @property
    def is_connected(self) -> bool:
        return False

    async def connect(self) -> None:
        raise AutomationError("dependency_unavailable", self._problem)

    async def check(self, folder: AttemptFolder) -> list[Verdict]:
        return [Verdict("error", self._problem)]

    async def submit(self, attempt: AttemptRow, on_exit: Callable[[], None]) -> None:
        await self.connect()

    async def poll(self, attempts: list[AttemptRow]) -> list[JobState]:
        """What was submitted before the mistake may yet begin."""
        return ["queued" if each.folder.is_waiting() else "unknown" for each in attempts]

    async def cancel(self, attempt: AttemptRow) -> None:
        """It cannot. The run stops at its folder's flag."""
