"""Keeps each stored next slot true to the `holidays` package, which may have been upgraded."""

from ...store import automations
from ...timing.slots import calendar_of
from ..context import Context


async def follow_holidays(context: Context) -> None:
    """A slot whose time has come stays as it was."""
    async with context.store.read() as tx:
        keys = [row.key for row in await automations.with_other_holidays(tx)]
    for key in keys:
        async with context.store.write() as tx:
            row = await automations.get(tx, key)
            rule = row.readable_rule if row and not row.removed else None
            calendar = calendar_of(rule.trigger, row.anchor_ms) if row and rule else None
            if row and calendar and (row.next_due_ms is None or row.next_due_ms > tx.now_ms):
                row.plan(calendar.after(max(tx.now_ms, row.last_slot_ms)))
                await automations.save_cadence(tx, row)
    if keys:
        context.alarm.wake()
