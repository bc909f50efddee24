"""Turns files that have landed into events. It polls, since network folders announce nothing."""

import asyncio
import posixpath
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from ..actions.watched_files import scan
from ..model.declaration import EventTrigger
from ..model.durations import duration_ms
from ..model.errors import AutomationError
from ..model.events import FILE_CHANGED, Event
from ..store import automations, seen_files
from ..store.automations import AutomationRow
from ..timing.slots import DAY_MS
from . import dependencies, events, ledger
from .chores import Chores
from .context import Context

LEAST_PAUSE_MS = 1000
SLACK_MS = 200
RELOAD_MS = 3_600_000
REMEMBER_GONE_MS = 30 * DAY_MS


@dataclass
class _Memory:
    loaded_ms: int
    stored: dict[str, str]  # As we last saw the store, which has the last word.
    changing: dict[str, tuple[str, int]] = field(default_factory=dict)  # A stamp, and since when.


class Watcher:
    def __init__(self, context: Context, chores: Chores, wake: Callable[[], None]) -> None:
        self._context, self._chores, self._wake = context, chores, wake
        self._memories: dict[str, _Memory] = {}  # By revision.
        self.looked_ms, self.pause_ms = 0, LEAST_PAUSE_MS

    def look_when_due(self, rows: list[AutomationRow]) -> None:
        """Called at every tick with all the watches, and so at least once a second."""

        async def look() -> None:
            if await self.look(rows):
                self._wake()

        if not rows:
            self._chores.problems.pop("Watching files", None)
        elif abs(self._context.clock() - self.looked_ms) >= self.pause_ms - SLACK_MS:
            self._chores.begin("Watching files", look)

    async def look(self, rows: list[AutomationRow]) -> int:
        """Returns how many files it accounted for."""
        started, count, failures = time.monotonic(), 0, []
        revisions = {row.revision_id for row in rows}
        self._memories = {k: v for k, v in self._memories.items() if k in revisions}
        for row in rows:
            try:
                if trigger := events.trigger_of(row):
                    count += await self._look_for(row, trigger)
            except AutomationError as failure:
                failures.append(AutomationError(failure.code, f"{row.key}: {failure.message}"))
        # However large the folders are, looking takes at most a tenth of the time.
        self.pause_ms = max(LEAST_PAUSE_MS, round(10_000 * (time.monotonic() - started)))
        self.looked_ms = self._context.clock()
        if failures:
            raise failures[0]
        return count

    async def _look_for(self, row: AutomationRow, trigger: EventTrigger) -> int:
        memory, now_ms = self._memories.get(row.revision_id), self._context.clock()
        if is_stale := memory is None or abs(now_ms - memory.loaded_ms) > RELOAD_MS:
            async with self._context.store.read() as tx:
                stored = await seen_files.stamps(tx, row.key)
            memory = _Memory(now_ms, stored, memory.changing if memory else {})
        assert memory
        self._memories[row.revision_id] = memory
        present = await asyncio.to_thread(scan, self._context.workspace.root, trigger.glob or "")
        if is_stale:
            async with self._context.store.write() as tx:
                await seen_files.forget_gone(tx, row.key, present, now_ms - REMEMBER_GONE_MS)
        before, memory.changing = memory.changing, {}
        for path, stamp in present.items() - memory.stored.items():
            was, since_ms = before.get(path, (None, now_ms))
            memory.changing[path] = stamp, min(since_ms, now_ms) if was == stamp else now_ms
        settle_ms = duration_ms(trigger.settle or "0s")
        still = {p: stamp for p, (stamp, ms) in memory.changing.items() if now_ms - ms >= settle_ms}
        if not still:
            return 0
        if row.status == "dependency_blocked":
            await dependencies.recheck(self._context, row)
        return await self._record(row, memory, still)

    async def _record(self, seen: AutomationRow, memory: _Memory, still: dict[str, str]) -> int:
        async with self._context.store.write() as tx:
            row = await automations.get(tx, seen.key)
            if row is None or row.removed or row.revision_id != seen.revision_id:
                return 0
            # Files that the queue has no room for stay where they are, and have their turn later.
            room = ledger.MAX_QUEUED
            if row.status == "active":
                room -= (await ledger.Load.of(tx, row)).waiting
            paths = sorted(still, key=lambda path: (int(still[path].split(":")[1]), path))[:room]
            stored = await seen_files.stamps(tx, row.key, paths)
            # Where the store has moved on, another server has been at that file.
            new = {
                path: still[path] for path in paths if stored.get(path) == memory.stored.get(path)
            }
            await seen_files.remember(tx, row.key, new)
            landed = [
                Event(FILE_CHANGED, {"path": path, "name": posixpath.basename(path)}, [])
                for path in new
            ]
            await events.account_for(tx, self._context.settings, row, landed)
        for path in paths:
            memory.stored.pop(path, None)
        memory.stored |= stored | new
        return len(new)
