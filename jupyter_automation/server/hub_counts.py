"""The counts that a server gives its hub. Never a declaration, a key or an output."""

import asyncio
import time
from hashlib import sha256

from ..engine.context import Context
from ..model.json_values import JsonObject
from ..store import occurrences, usage
from ..timing.slots import DAY_MS

RECOUNT_SECONDS = 3600
MOST = 10**9  # That the service takes.


class Counter:
    """Adding up the history reads all of it, so that is done only when it has changed."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._ending: asyncio.Event | None = None
        self._counted_at = 0.0
        self._history: tuple[int, int | None] = 0, None

    async def report(self, total: int, failing: int, blocked: int, *, stranded: bool) -> JsonObject:
        """Automations that are `stranded` in another store show as one that is blocked."""
        async with self._context.store.read() as tx:
            is_old = time.monotonic() - self._counted_at > RECOUNT_SECONDS
            has_ended = self._ending is None or self._ending.is_set()
            if is_old or has_ended or await occurrences.count(tx, "running"):
                ending = self._context.alarm.next_ending
                self._history = await usage.time_run(tx, tx.now_ms - 7 * DAY_MS)
                self._ending, self._counted_at = ending, time.monotonic()
        run_ms, success_ms = self._history
        return {
            "automations": total + stranded,
            "failing": failing,
            "blocked": blocked + stranded,
            "lastSuccessMs": success_ms,
            "secondsRun": min(MOST, run_ms // 1000),
            "store": sha256(tx.workspace_id.encode()).hexdigest()[:12],
        }
