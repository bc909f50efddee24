"""Keeps the store true to the held kernels, and releases those that nobody can want."""

import asyncio
from dataclasses import replace

from ...exchange.holds import LOST
from ...model.records import UNFINISHED
from ...store import attempts, automations, holds, occurrences
from ...store.holds import HoldRow
from ...store.transaction import Transaction
from ..alarm import BUSY_SLEEP_MS
from ..context import Context
from ..runs import cleanup

SPARE_MS = 3000  # Its worker keeps the time, and may just have put the end off.
SPARE_ELSEWHERE_MS = 3_600_000  # Nobody may be there to pass on that it is in use.

# Why the store has no more use for it, and whether an attempt is to go on in it.
Standing = tuple[str | None, bool]


async def watch_holds(context: Context, rows: list[HoldRow]) -> None:
    context.alarm.wake_by(context.clock() + BUSY_SLEEP_MS)
    idle = []
    for row in rows:
        async with context.store.read() as tx:
            why, is_continuing = standing = await _standing(tx, row)
        is_here = row.host == context.settings.host
        why = why or (await asyncio.to_thread(row.files.why_released) if is_here else None)
        now = await asyncio.to_thread(_as_it_is, row) if is_here and not is_continuing else row
        is_over = tx.now_ms > now.until_ms + (SPARE_MS if is_here else SPARE_ELSEWHERE_MS)
        if is_over and not (is_continuing and is_here):
            why = why or "Its time was up."
        if context.settings.site.suspension:
            why = why or "An administrator suspended your automations."
        if why:
            await _release_if_unchanged(context, row, standing, why)
        elif is_continuing:
            row.files.raise_flag("wanted")  # It may be waiting for its turn.
        elif is_here and await _update(context, row, now):
            idle.append(now)
    most = context.settings.max_held_kernels
    for row in sorted(idle, key=lambda each: each.used_at_ms)[: max(0, len(idle) - most)]:
        why = f"It made room for a newer one: max_held_kernels is {most}."
        await _release_if_unchanged(context, row, (None, False), why)


async def release(tx: Transaction, row: HoldRow, why: str) -> None:
    """If we die before its worker is told, the sweep of attempts' folders tells it."""
    await holds.delete(tx, row)
    if attempt := await attempts.get(tx, row.attempt_id):
        detail = await attempts.detail(tx, attempt)
        await attempts.save_detail(tx, attempt, detail | {"released": why})
    tx.after_commit.append(lambda: row.files.release(why))


async def _standing(tx: Transaction, row: HoldRow) -> Standing:
    owner = await automations.get(tx, row.key)
    occurrence = await occurrences.get(tx, row.occurrence_id)
    if not (owner and occurrence):
        return "Its occurrence was deleted.", False
    is_continuing = occurrence.status in UNFINISHED and row.number < occurrence.attempt
    if not occurrence.keeps(row):
        return "The run has ended." if occurrence.read_continuing() else "It was retried.", False
    if not is_continuing and (owner.removed or owner.activation_id != occurrence.activation_id):
        return "Its automation was removed.", False
    return None, is_continuing


def _as_it_is(row: HoldRow) -> HoldRow:
    if (use := row.files.use()) is None:
        return row
    is_alike = abs(use["memory_bytes"] - row.memory_bytes) < row.memory_bytes / 10
    return replace(
        row,
        until_ms=row.failed_at_ms + use["end_seconds"] * 1000,
        used_at_ms=row.failed_at_ms + use["used_seconds"] * 1000,
        memory_bytes=row.memory_bytes if is_alike else use["memory_bytes"],
    )


async def _update(context: Context, seen: HoldRow, now: HoldRow) -> bool:
    if now != seen:
        async with context.store.write() as tx:
            if await holds.get(tx, seen.folder) != seen:
                return False
            await holds.save(tx, now)
    return True


async def _release_if_unchanged(
    context: Context, seen: HoldRow, before: Standing, why: str
) -> None:
    if why == LOST:  # First, since nothing else would remember them.
        await asyncio.to_thread(cleanup.end_processes, seen.files)
    async with context.store.write() as tx:
        if await holds.get(tx, seen.folder) == seen and await _standing(tx, seen) == before:
            await release(tx, seen, why)
