"""When a stopped server would next be needed, and how long that could wait."""

from typing import NamedTuple

from ...model.durations import duration_ms
from ...store import automations, occurrences, outbox, usage
from ...store.automations import AutomationRow
from ...store.transaction import Transaction
from ...timing.slots import calendar_of, deadline_of
from ..context import Settings
from .limits import next_allowed_ms

UNFINISHED_MS = 900_000
SCHEDULES_READ = 100


class Window(NamedTuple):
    due_ms: int
    latest_ms: int


async def next_work(tx: Transaction, settings: Settings) -> Window | None:
    times = [await occurrences.next_retry_ms(tx), await outbox.next_attempt_ms(tx)]
    times.append(await occurrences.next_deadline_ms(tx))
    if await occurrences.has_work(tx):
        # Should we be stopped now. Rounded, so that it need not be told again every second.
        times.append((tx.now_ms // UNFINISHED_MS + 1) * UNFINISHED_MS)
    windows = [Window(each, each) for each in times if each is not None]
    keys = await usage.next_wanted(tx, SCHEDULES_READ) if settings.internal_timer else []
    for count, (key, due_ms) in enumerate(keys, 1):
        if any(each.latest_ms <= due_ms for each in windows):
            break
        if count == SCHEDULES_READ:  # It stands for all that were not read.
            windows.append(Window(due_ms, due_ms))
        elif (row := await automations.get(tx, key)) and (
            window := _window_of(row, due_ms, await next_allowed_ms(tx, row, settings.site.limits))
        ):
            windows.append(window)
    if not windows:
        return None
    return Window(min(w.due_ms for w in windows), min(w.latest_ms for w in windows))


def _window_of(row: AutomationRow, slot_ms: int, allowed_ms: int) -> Window | None:
    rule = row.readable_rule
    if not rule or not (allowed_ms > slot_ms or rule.policy.start_within):
        return Window(slot_ms, slot_ms)
    calendar = calendar_of(rule.trigger, row.anchor_ms)
    if calendar and allowed_ms > slot_ms:
        if (allowed := calendar.after(allowed_ms - 1)) is None:
            return None
        slot_ms = allowed
    ends = [slot_ms + duration_ms(rule.policy.start_within or "0s")]
    if following := calendar and calendar.after(slot_ms):
        ends.append(following - 1)
    if rule.policy.deadline:
        ends.append(deadline_of(rule.policy.deadline, slot_ms, rule.timezone))
    return Window(slot_ms, min(ends))
