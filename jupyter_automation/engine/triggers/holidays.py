"""Keeps each stored next slot true to the `holidays` package, which may have been upgraded."""

import asyncio

from ...store import automations
from ...store.automations import AutomationRow
from ...timing.slots import calendar_of
from ..context import Context


async def follow_holidays(context: Context) -> None:
    async with context.store.read() as tx:
        rows = await automations.with_holidays(tx)
    for seen, due_ms in await asyncio.to_thread(_moved, rows, tx.now_ms):
        async with context.store.write() as tx:
            row = await automations.get(tx, seen.key)
            if row and not row.removed and _cadence(row) == _cadence(seen):
                row.plan(due_ms)
                await automations.save_cadence(tx, row)
        context.alarm.wake()


def _moved(rows: list[AutomationRow], now_ms: int) -> list[tuple[AutomationRow, int | None]]:
    """A slot whose time has come stays as it was."""
    found = []
    for row in rows:
        rule = row.readable_rule if row.next_due_ms is None or row.next_due_ms > now_ms else None
        if rule and (calendar := calendar_of(rule.trigger, row.anchor_ms)):
            found.append((row, calendar.after(max(now_ms, row.last_slot_ms))))
    return [(row, due_ms) for row, due_ms in found if due_ms != row.next_due_ms]


def _cadence(row: AutomationRow) -> tuple[int, int | None]:
    return row.anchor_ms, row.next_due_ms
