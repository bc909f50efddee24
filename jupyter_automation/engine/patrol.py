"""Notices, long before the next slot, that what an automation needs has gone or come back."""

import asyncio
import os
from contextlib import suppress
from pathlib import Path

from ..actions.resolution import Resolution
from ..forking.commands import executable_of
from ..store import automations
from ..store.automations import AutomationRow
from . import targets
from .context import Context

EVERY_MS = 30_000
# A full check reads the notebook. So it is made when a file has changed, and otherwise seldom.
UNPROMPTED_EVERY_MS = 600_000
MOST_UNPROMPTED = 100

Stamp = tuple[int, int] | None


class Patrol:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._paths: dict[str, set[str]] = {}  # What each revision is known to need.
        self._checked_ms: dict[str, int] = {}  # By revision.
        self._stamps: dict[str, Stamp] = {}

    async def walk(self, starting: set[str]) -> None:
        """Those that are `starting` are checked by that."""
        async with self._context.store.read() as tx:
            blocked = await automations.blocked(tx)
            active = await automations.page(tx, "active", "", 2**62)
        for row in blocked:
            if not (await targets.recheck(self._context, row, "patrol"))[0].blocked:
                self._context.alarm.wake()
        for row in await asyncio.to_thread(self._suspects, active, tx.now_ms):
            resolution = await targets.resolve_stored(self._context, row)
            if resolution.problem and row.key not in starting:
                await asyncio.sleep(targets.SECOND_LOOK_SECONDS)
                await targets.recheck(self._context, row, "patrol")
            self._paths[row.revision_id] |= _kernel_paths(resolution)
            root = self._context.workspace.root
            self._paths[row.revision_id] |= {str(root / path) for path in resolution.paths}
            self._checked_ms[row.revision_id] = tx.now_ms

    def _suspects(self, rows: list[AutomationRow], now_ms: int) -> list[AutomationRow]:
        root, before = self._context.workspace.root, self._stamps
        self._paths = {
            row.revision_id: self._paths.get(row.revision_id) or _declared_paths(root, row)
            for row in rows
        }
        checked = self._checked_ms = {each: self._checked_ms.get(each, 0) for each in self._paths}
        stamps = self._stamps = {p: _stamp(p) for p in set[str]().union(*self._paths.values())}
        changed = {p for p, stamp in stamps.items() if stamp != before.get(p, stamp or "missing")}
        prompted, others = [], []
        for row in rows:
            if self._paths[row.revision_id] & changed:
                prompted.append(row)
            elif abs(now_ms - checked[row.revision_id]) >= UNPROMPTED_EVERY_MS:
                others.append(row)
        return prompted + sorted(others, key=lambda row: checked[row.revision_id])[:MOST_UNPROMPTED]


def _declared_paths(root: Path, row: AutomationRow) -> set[str]:
    rule = row.readable_rule
    return {str(root / path) for path in rule.action.paths(row.key)} if rule else set()


def _kernel_paths(resolution: Resolution) -> set[str]:
    return {path for k in resolution.kernels for path in (k["resource_dir"], executable_of(k))}


def _stamp(path: str) -> Stamp:
    with suppress(OSError):
        status = os.stat(path)
        return status.st_ctime_ns, status.st_size
    return None
