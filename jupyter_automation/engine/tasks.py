"""Runs the engine's work so that no failure stops it, and remembers what is failing."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable

from ..model.errors import AutomationError

SECOND_TRY_MS = 10_000

log = logging.getLogger(__name__)


class Tasks:
    def __init__(self) -> None:
        self.problems: dict[str, str] = {}  # By kind of work, until it next succeeds.
        self.last_began_ms: dict[str, int] = {}
        self._running: dict[tuple[str, str], asyncio.Task[None]] = {}

    async def do(self, kind: str, work: Callable[[], Awaitable[object]]) -> None:
        try:
            await work()
        except Exception as error:
            is_expected = isinstance(error, AutomationError | OSError)
            cause = error.message if isinstance(error, AutomationError) else repr(error)
            if self.problems.get(kind) != (problem := f"{kind} failed: {cause}"):
                log.error("%s", problem, exc_info=not is_expected)
            self.problems[kind] = problem
        else:
            self.problems.pop(kind, None)

    def begin(self, kind: str, work: Callable[[], Awaitable[object]], subject: str = "") -> None:
        """In the background, unless the same task is still under way."""

        async def run() -> None:
            try:
                await self.do(kind, work)
            finally:
                del self._running[kind, subject]

        if (kind, subject) not in self._running:
            self._running[kind, subject] = asyncio.create_task(run())

    def repeat(
        self, kind: str, work: Callable[[], Awaitable[object]], every_ms: int, now_ms: int
    ) -> None:
        """Begins it if that long has passed since it last began, or sooner after a failure."""
        wait_ms = SECOND_TRY_MS if kind in self.problems else every_ms
        if abs(now_ms - self.last_began_ms.get(kind, 0)) >= wait_ms:
            self.last_began_ms[kind] = now_ms
            self.begin(kind, work)

    def under_way(self, kind: str) -> set[str]:
        return {subject for each, subject in self._running if each == kind}

    async def wait_for(self, subjects: Iterable[str]) -> list[str]:
        """Returns those that had work under way, once it has ended."""
        wanted = set(subjects)
        tasks = {task: subject for (_, subject), task in self._running.items() if subject in wanted}
        if tasks:
            await asyncio.wait(tasks)
        return list(tasks.values())

    async def finish(self) -> None:
        while self._running:
            await asyncio.wait(self._running.values())

    async def cancel(self) -> None:
        tasks = list(self._running.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
