"""Starts the fork servers that a run will need, a little before it."""

import asyncio
from functools import partial

from ...actions.resolution import Resolution
from ...store import automations
from .. import targets
from ..context import Context

WARM_AHEAD_MS = 10_000


class Warmer:
    def __init__(self, context: Context) -> None:
        self._context, self._warmed_for_ms = context, 0

    def plan(self, due_ms: int, now_ms: int) -> None:
        if now_ms < due_ms - WARM_AHEAD_MS:
            self._context.alarm.wake_by(due_ms - WARM_AHEAD_MS)
        elif now_ms < due_ms != self._warmed_for_ms:
            self._warmed_for_ms = due_ms
            self._context.tasks.begin("Warming up", partial(self._warm, due_ms))

    async def _warm(self, due_ms: int) -> None:
        context = self._context
        async with context.store.read() as tx:
            rows = await automations.due(tx, due_ms, context.settings.max_concurrent_runs, "active")
        for row in (row for row in rows if not row.executor):
            await warm_for(context, await targets.resolve_stored(context, row))


async def warm_for(context: Context, resolution: Resolution) -> None:
    for kernel in resolution.kernels:
        await asyncio.to_thread(context.local.warm, kernel)
