"""Gives slots and events their deadlines, and says once which of them were late."""

from collections import defaultdict

from ...model.declaration import Rule
from ...model.records import UNFINISHED
from ...store import automations, occurrences
from ...store.automations import AutomationRow
from ...store.occurrences import OccurrenceRow
from ...store.transaction import Transaction
from ...timing.slots import deadline_of, local_time
from ..context import Context, Settings
from ..notifications import compose

BATCH = 1000
_MEANT_TO_SKIP = ("paused", "source_disabled", "by_notebook", "cycle", "suspended", "limit")


def set_deadline(rule: Rule, occurrence: OccurrenceRow, slot_ms: int) -> None:
    deadline = rule.policy.deadline if occurrence.cause in ("schedule", "event") else None
    occurrence.deadline_at_ms = deadline_of(deadline, slot_ms, rule.timezone) if deadline else None
    occurrence.awaits_deadline = int(deadline is not None)
    settle(occurrence)


def settle(occurrence: OccurrenceRow) -> None:
    """What can no longer be late needs no server to be woken for it."""
    if occurrence.awaits_deadline and not _has_missed(occurrence):
        occurrence.awaits_deadline = 0


def _has_missed(occurrence: OccurrenceRow) -> bool:
    """If its deadline has passed."""
    if occurrence.status == "succeeded":
        return (occurrence.finished_at_ms or 0) > (occurrence.deadline_at_ms or 0)
    return occurrence.reason not in _MEANT_TO_SKIP


async def follow_declaration(tx: Transaction, row: AutomationRow) -> None:
    """A changed deadline holds for whatever has not been judged. The caller saves the row."""
    found = await occurrences.awaiting_deadline(tx, row.key)
    for status in UNFINISHED:
        found += await occurrences.page(tx, row.key, status)
    for occurrence in {each.occurrence_id: each for each in found}.values():
        if occurrence.awaits_deadline or not occurrence.late:
            set_deadline(
                row.rule, occurrence, occurrence.skipped_to_ms or occurrence.scheduled_at_ms
            )
            await occurrences.save(tx, occurrence)
    if row.rule.policy.deadline is None:
        row.late_position = 0


async def judge_passed(context: Context) -> None:
    async with context.store.write() as tx:
        by_key = defaultdict(list)
        for occurrence in await occurrences.past_deadline(tx, BATCH):
            by_key[occurrence.key].append(occurrence)
        for key, passed in by_key.items():
            await _judge(tx, context.settings, await automations.get(tx, key), passed)


async def _judge(
    tx: Transaction, settings: Settings, row: AutomationRow | None, passed: list[OccurrenceRow]
) -> None:
    activation_id = row.activation_id if row and not row.removed else None
    late = [each for each in passed if each.activation_id == activation_id and _has_missed(each)]
    for each in passed:
        each.awaits_deadline = 0
    for each in late:
        each.late = 1
    await occurrences.save(tx, *passed)
    if row is None or not late:
        return
    newest = late[-1]
    success = await occurrences.last_success(tx, row.key, is_ordinary=True)
    if success is None or success.position <= newest.position:
        row.late_position = max(row.late_position, newest.position)
        await automations.save(tx, row)
    due = local_time(newest.deadline_at_ms or 0, newest.timezone or "UTC")
    remarks = f"It had not succeeded by its deadline, {due:%Y-%m-%d %H:%M} {due.tzinfo}."
    if earlier := len(late) - 1:
        remarks += f" Nor had {earlier} earlier occurrence{'s' * (earlier != 1)}."
    await compose.announce(tx, settings, row, ["late"], newest, remarks)
