"""Talks with a cluster beside the engine's loop, which must never wait for one."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

log = logging.getLogger(__name__)


class Background:
    def __init__(self) -> None:
        self._tasks: dict[str, asyncio.Task[None]] = {}

    def begin(self, subject: str, work: Callable[[], Awaitable[object]]) -> None:
        """Unless the last on that subject is still under way."""

        async def run() -> None:
            try:
                await work()
            except Exception as error:  # The next poll tries again, and `connect` tells why.
                log.debug("%s failed: %r", subject, error)
            finally:
                del self._tasks[subject]

        if subject not in self._tasks:
            self._tasks[subject] = asyncio.create_task(run())

    async def close(self) -> None:
        tasks = list(self._tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
