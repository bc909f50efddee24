"""Turns files that have landed into events. It polls, since network folders announce nothing."""

import time
from dataclasses import dataclass, field
from functools import partial

from ...exchange.threads import in_own_thread
from ...model import globs
from ...model.declaration import EventTrigger
from ...model.diagnostics import errors_in
from ...model.durations import duration_ms
from ...model.errors import AutomationError
from ...model.events import FILE_CHANGED, Event
from ...model.fields import NotifyEvent
from ...store import automations, seen_files
from ...store.automations import AutomationRow
from ...timing.slots import DAY_MS
from .. import targets
from ..context import Context
from ..notifications import compose
from . import events, schedules, watched_files
from .watched_files import CHOICES_READ, Found

LEAST_PAUSE_MS = 1000
SLACK_MS = 200
PATIENCE_MS = 600_000
RELOAD_MS = 3_600_000
REMEMBER_GONE_MS = 30 * DAY_MS
_WATCHING = "Watching files for "
_NEWS: dict[str, NotifyEvent] = {
    "too_large": "blocked",
    "invalid_definition": "blocked",
    "invalid_event_mapping": "missed",
}


@dataclass
class _Watch:
    revision_id: str
    changing: dict[str, tuple[str, int]]  # A stamp, and since when.
    stored: dict[str, str] = field(default_factory=dict)  # The store has the last word.
    loaded_ms: int = 0
    looked_ms: int = 0
    pause_ms: int = LEAST_PAUSE_MS
    is_looking: bool = False
    told: str | None = None  # Its fault, once a message has said so.


class Watcher:
    def __init__(self, context: Context) -> None:
        self._context, self._tasks = context, context.tasks
        self._watches: dict[str, _Watch] = {}  # By the kind of its task.

    @property
    def is_unsettled(self) -> bool:
        """A watch has yet to look for the first time, or has seen a file that is yet to fire."""
        return any(
            kind not in self._tasks.problems and bool(watch.changing or not watch.loaded_ms)
            for kind, watch in self._watches.items()
        )

    def look_when_due(self, rows: list[AutomationRow]) -> None:
        """Called at every tick with all the watches, and so at least once a second."""
        before, self._watches, now_ms = self._watches, {}, self._context.clock()
        problems = self._tasks.problems
        for row in rows:
            watch = before.get(kind := f"{_WATCHING}{row.key}")
            if watch is None or watch.revision_id != row.revision_id:
                watch = _Watch(row.revision_id, watch.changing if watch else {})
            self._watches[kind] = watch
            waited_ms = abs(now_ms - watch.looked_ms)
            if not watch.is_looking and waited_ms >= watch.pause_ms - SLACK_MS:
                self._tasks.begin(kind, partial(self._look, row, watch), row.revision_id)
            elif watch.is_looking and waited_ms > PATIENCE_MS:
                problems[kind] = f"{kind} is stuck. Look for a hung network folder."
        for kind in problems.keys() - self._watches.keys():
            if kind.startswith(_WATCHING):
                del problems[kind]

    async def _look(self, row: AutomationRow, watch: _Watch) -> None:
        watch.looked_ms, watch.is_looking = self._context.clock(), True
        try:
            if trigger := events.trigger_of(row):
                await self._look_for(row, trigger, watch)
            watch.told = None
        except AutomationError as fault:
            if fault.code in _NEWS and fault.message != watch.told and row.status == "active":
                async with self._context.store.write() as tx:
                    news, settings = [_NEWS[fault.code]], self._context.settings
                    await compose.announce(tx, settings, row, news, None, fault.message)
                watch.told = fault.message
            raise
        finally:
            watch.looked_ms, watch.is_looking = self._context.clock(), False

    async def _look_for(self, row: AutomationRow, trigger: EventTrigger, watch: _Watch) -> None:
        root, glob, now_ms = self._context.workspace.root, trigger.glob or "", self._context.clock()

        def scan() -> tuple[Found, dict[str, str]]:
            started = time.thread_time()
            try:
                found = watched_files.scan(root, glob)
                if not found.stamps and (
                    faults := errors_in([*watched_files.obstacles(root, glob)])
                ):
                    raise AutomationError(faults[0].code, faults[0].message)
                return found, found.unseen(watch.stored)
            finally:  # However large its folders are, it takes at most a tenth of a processor.
                watch.pause_ms = max(LEAST_PAUSE_MS, round(10_000 * (time.thread_time() - started)))

        if is_stale := abs(now_ms - watch.loaded_ms) > RELOAD_MS:
            watch.stored = await self._stored(row, glob)
        found, unseen = await in_own_thread(scan)
        if is_stale:
            present = {*found.stamps, *found.targets.values(), *CHOICES_READ}
            async with self._context.store.write() as tx:
                await seen_files.forget_gone(tx, row.key, present, now_ms - REMEMBER_GONE_MS)
            watch.loaded_ms = now_ms
        before, watch.changing, now_ms = watch.changing, {}, self._context.clock()
        for path, stamp in unseen.items():
            was, since_ms = before.get(path, (None, now_ms))
            watch.changing[path] = stamp, min(since_ms, now_ms) if was == stamp else now_ms
        settle_ms = duration_ms(trigger.settle or "0s")
        still = {path for path, (_, ms) in watch.changing.items() if now_ms - ms >= settle_ms}
        if landed := still - found.misnamed:
            if row.status == "dependency_blocked":
                await targets.recheck(self._context, row)
            await self._record(row, watch, found, landed)
        if misnamed := sorted(still & found.misnamed):
            others = f" (and {len(misnamed) - 1} more)" * (len(misnamed) > 1)
            raise AutomationError(
                "invalid_event_mapping",
                f"The name of {misnamed[0]}{others} is not UTF-8, so it cannot fire. Rename it.",
            )

    async def _stored(self, row: AutomationRow, glob: str) -> dict[str, str]:
        async with self._context.store.read() as tx:
            stored = await seen_files.stamps(tx, row.key)
        if globs.alternatives(glob) != (glob,) and not stored.items() >= CHOICES_READ.items():
            # What such a glob finds for the first time has not just landed.
            root, as_written = self._context.workspace.root, glob.replace("{", "[{]")
            there = partial(watched_files.baseline, root, glob, as_written, stored)
            stored |= (baseline := await in_own_thread(there))
            async with self._context.store.write() as tx:
                await seen_files.remember(tx, row.key, baseline)
        return stored

    async def _record(
        self, seen: AutomationRow, watch: _Watch, found: Found, still: set[str]
    ) -> None:
        async with self._context.store.write() as tx:
            row = await automations.get(tx, seen.key)
            if row is None or row.removed or row.revision_id != seen.revision_id:
                return
            # Files that the queue has no room for stay where they are, and have their turn later.
            room = schedules.MAX_QUEUED
            if row.status == "active":
                room = max(0, room - (await schedules.Workload.of(tx, row)).waiting)
            paths = sorted(still, key=lambda p: (int(found.stamps[p].split(":")[1]), p))[:room]
            stored = await seen_files.stamps(tx, row.key, paths)
            # Where the store has moved on, another server has been at that file.
            new = [path for path in paths if stored.get(path) == watch.stored.get(path)]
            await seen_files.remember(tx, row.key, stamps := found.to_remember(new))
            root = self._context.workspace.root
            landed = [Event(FILE_CHANGED, watched_files.fields_of(root, path), []) for path in new]
            await events.record(tx, self._context.settings, row, landed)
        for path in paths:
            watch.stored.pop(path, None)
        watch.stored |= stored | stamps
        if new:
            self._context.alarm.wake()
