"""What the engine's loop, and requests that wait for a run, sleep on."""

import asyncio
from contextlib import suppress

# The longest sleep bounds how late we notice another server's change, or a laptop waking.
LONGEST_SLEEP_MS = 15_000
BUSY_SLEEP_MS = 1000


class Alarm:
    def __init__(self) -> None:
        self.at_ms = 0
        self.next_ending = asyncio.Event()  # Set when this engine next sees an occurrence end.
        self._woken = asyncio.Event()

    def reset(self, now_ms: int) -> None:
        self.at_ms = now_ms + LONGEST_SLEEP_MS
        self._woken.clear()

    def wake(self) -> None:
        self._woken.set()

    def wake_by(self, time_ms: int | None) -> None:
        self.at_ms = self.at_ms if time_ms is None else min(self.at_ms, time_ms)

    async def sleep(self, now_ms: int) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(max(1, min(LONGEST_SLEEP_MS, self.at_ms - now_ms)) / 1000):
                await self._woken.wait()

    def report_ending(self) -> None:
        self.next_ending.set()
        self.next_ending = asyncio.Event()
