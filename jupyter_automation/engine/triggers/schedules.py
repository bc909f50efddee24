"""Accounts for every due slot, in the transaction that advances its schedule."""

import asyncio
import logging
from dataclasses import dataclass
from functools import partial
from typing import Self

from ulid import ULID

from ... import faults
from ...model.declaration import zone_of
from ...model.durations import duration_ms
from ...model.errors import cause_and_remedy
from ...model.fields import Cause, NotifyEvent
from ...store import automations, occurrences
from ...store.automations import AutomationRow
from ...store.occurrences import BACKFILLED, REQUESTED, TRIGGERED, OccurrenceRow
from ...store.transaction import Transaction
from ...timing.misfire import DuePlan, Span, plan_due
from ...timing.slots import calendar_of
from .. import metrics
from ..context import Context, Settings
from ..notifications import compose
from ..runs import deadlines
from ..runs.statuses import move
from ..site.limits import next_allowed_ms
from ..targets import recheck, unreadable_message

MAX_QUEUED = BATCH = 1000
CATCH_UP_BATCH = 50  # So that requests get their turn at the store.
OVERLAPS_TO_TELL = 3
HELD_UP_MS = 3_600_000
LONG_OUTAGE_MS = 3_600_000  # Counting the slots of a longer one takes time.
_WHY_SKIPPED = {
    "overlap": "the previous occurrence had not finished",
    "queue_full": f"{MAX_QUEUED} occurrences were already waiting",
    "misfire": "no server was evaluating this schedule",
    "paused": "the automation was paused",
    "dependency_blocked": "the automation was blocked",
    "source_disabled": "its pack had disabled it",
    "suspended": "an administrator had suspended automations",
    "limit": "the limit min_interval allowed no run so soon",
    "cycle": "this automation had itself led to the event",
}

log = logging.getLogger(__name__)


def new_occurrence(row: AutomationRow, cause: Cause, slot_ms: int, now_ms: int) -> OccurrenceRow:
    """The caller saves both rows."""
    row.last_position += 1
    occurrence = OccurrenceRow(
        str(ULID()),
        row.key,
        row.last_position,
        row.activation_id,
        row.revision_id,
        cause,
        slot_ms,
        now_ms,
        lane={"manual": REQUESTED, "backfill": BACKFILLED}.get(cause, TRIGGERED),
        timezone=zone_of(row.rule.trigger),
    )
    deadlines.set_deadline(row.rule, occurrence, slot_ms)
    return occurrence


def skip(
    occurrence: OccurrenceRow, reason: str, span: Span, now_ms: int, blocked: str | None = None
) -> OccurrenceRow:
    noun = "events" if occurrence.cause == "event" else "slots"
    summary = f"Skipped{f' {span.slots} {noun}' * (span.slots != 1)}: {_WHY_SKIPPED[reason]}"
    if blocked and reason == "dependency_blocked":  # Once it is repaired, nothing else says how.
        summary += f". {cause_and_remedy(blocked.splitlines()[0])[0][:300]}"
    move(occurrence, "skipped", summary, reason, now_ms)
    occurrence.skipped_count, occurrence.skipped_to_ms = span.slots, span.last_ms
    deadlines.settle(occurrence)
    return occurrence


@dataclass
class Workload:
    """What an automation already has to do, which decides whether it takes more."""

    row: AutomationRow
    waiting: int
    running: int

    @classmethod
    def among(cls, counts: dict[tuple[str, str], int], row: AutomationRow) -> Self:
        return cls(row, counts.get((row.key, "queued"), 0), counts.get((row.key, "running"), 0))

    @classmethod
    async def of(cls, tx: Transaction, row: AutomationRow) -> Self:
        return cls.among(await occurrences.unfinished_counts(tx, [row.key]), row)

    async def admit(self, tx: Transaction, settings: Settings, occurrence: OccurrenceRow) -> None:
        """Or else mark it as skipped. The caller saves both rows."""
        row, span = self.row, Span(1, occurrence.scheduled_at_ms, occurrence.scheduled_at_ms)
        is_behind, skips = self.waiting + self.running > 0, row.rule.policy.overlap == "skip"
        if is_behind and skips:
            skip(occurrence, "overlap", span, tx.now_ms)
        elif self.waiting >= MAX_QUEUED:
            skip(occurrence, "queue_full", span, tx.now_ms)
            await compose.announce(tx, settings, row, ["missed", "blocked"], occurrence)
            return
        else:
            self.waiting += 1
        # Events come in bursts, for which a queue is meant.
        is_overlap = is_behind and (skips or occurrence.cause == "schedule")
        row.overlaps_in_a_row = row.overlaps_in_a_row + 1 if is_overlap else 0
        rounds, rest = divmod(row.overlaps_in_a_row, OVERLAPS_TO_TELL)
        if not rest and rounds.bit_count() == 1:  # At 3, 6, 12 and so on.
            events: list[NotifyEvent] = ["missed"] if skips else []
            events += ["blocked"] if is_held_up(row, tx.now_ms) else []
            await compose.announce(tx, settings, row, events, occurrence, overlap_message(row))


def is_held_up(row: AutomationRow, now_ms: int) -> bool:
    """Its runs keep overlapping, and nothing of it has started for a long time."""
    is_long = now_ms - row.last_started_ms >= HELD_UP_MS
    return is_long and row.overlaps_in_a_row >= OVERLAPS_TO_TELL


def overlap_message(row: AutomationRow) -> str:
    return (
        f"{row.overlaps_in_a_row} runs in a row were due before an earlier one had finished. "
        "Cancel that one if it is stuck, or run less often."
    )


async def record_due(context: Context) -> int:
    """Returns how many occurrences were queued."""
    async with context.store.read() as tx:
        due_ms = await automations.next_due_ms(tx)
        if due_ms is None or due_ms > tx.now_ms:
            return 0
        blocked = await automations.due(tx, tx.now_ms, BATCH, "dependency_blocked")
    for row in blocked:
        await recheck(context, row)
    queued, is_more = 0, True
    batch = CATCH_UP_BATCH if tx.now_ms - due_ms > LONG_OUTAGE_MS else BATCH
    while is_more:
        async with context.store.write() as tx:
            rows = await automations.due(tx, tx.now_ms, batch)
            queued += await record_slots(tx, context.settings, *rows)
        is_more = len(rows) == batch
    if queued:
        faults.reach("after_recording")
    return queued


async def record_slots(tx: Transaction, settings: Settings, *rows: AutomationRow) -> int:
    """Record what is due for these automations, and save them. Returns how many were queued."""
    due = [row for row in rows if row.next_due_ms is not None and row.next_due_ms <= tx.now_ms]
    if not due:
        return 0
    counts = await occurrences.unfinished_counts(tx, (row.key for row in due))
    recorded: list[OccurrenceRow] = []
    for row in due:
        allowed_ms = await _pass_over_barred(tx, settings, row)
        if row.next_due_ms is None or row.next_due_ms > tx.now_ms or row.unreadable:
            continue
        if not (plan := await _plan(tx, row, tx.now_ms, may_run=row.status == "active")):
            continue
        if allowed_ms and len(plan.to_run) > 1:  # The others would follow it too soon.
            plan = plan._replace(to_run=plan.to_run[:1], next_due_ms=plan.to_run[1])
        span, load = plan.passed_over, Workload.among(counts, row)
        new = await record_passed_over(tx, settings, row, "schedule", span) if span else []
        for slot in plan.to_run:
            new.append(new_occurrence(row, "schedule", slot, tx.now_ms))
            await load.admit(tx, settings, new[-1])
        row.last_slot_ms = max(plan.to_run or [plan.passed_over.last_ms if plan.passed_over else 0])
        row.plan(plan.next_due_ms)
        for occurrence in new:
            if occurrence.reason == "misfire":
                await compose.announce(tx, settings, row, ["missed"], occurrence)
        recorded += new
    metrics.recorded(tx, recorded)
    await occurrences.insert(tx, *recorded)
    await automations.save_cadence(tx, *due)
    return sum(occurrence.status == "queued" for occurrence in recorded)


async def _pass_over_barred(tx: Transaction, settings: Settings, row: AutomationRow) -> int:
    """Records the slots that a suspension or a limit rules out. Returns the limit's end, or 0."""
    if row.status != "active":
        return 0
    site = settings.site
    allowed_ms = await next_allowed_ms(tx, row, site.limits)
    lifted_ms = tx.now_ms + 1 if site.suspension else site.lifted_ms
    for reason, end_ms in (("suspended", lifted_ms), ("limit", allowed_ms)):
        last_ms = min(tx.now_ms, end_ms - 1)
        if row.next_due_ms is None or row.next_due_ms > last_ms:
            continue
        if (plan := await _plan(tx, row, last_ms, may_run=False)) and (span := plan.passed_over):
            new = await record_passed_over(tx, settings, row, "schedule", span, reason)
            await occurrences.insert(tx, *new)
            row.last_slot_ms = span.last_ms
            row.plan(plan.next_due_ms)
    return allowed_ms


async def _plan(
    tx: Transaction, row: AutomationRow, until_ms: int, *, may_run: bool
) -> DuePlan | None:
    """A row that cannot be read is set aside, so that it holds up no other."""
    try:
        calendar = calendar_of(row.rule.trigger, row.anchor_ms)
        if calendar is None or row.next_due_ms is None:
            raise ValueError("it is due, but has no schedule")
        policy, first_ms = row.rule.policy, row.next_due_ms
        if first_ms <= row.last_slot_ms:
            raise ValueError("it is due at a slot that is already recorded")
        plan = partial(
            plan_due,
            calendar,
            first_ms,
            until_ms,
            policy.misfire if may_run else None,
            duration_ms(policy.start_within or "0s"),
            may_queue=policy.overlap == "queue",
        )
        return await asyncio.to_thread(plan) if until_ms - first_ms > LONG_OUTAGE_MS else plan()
    except Exception as error:
        log.warning("Automation %s cannot be read: %s", row.key, error)
        row.unreadable, row.blocked = 1, unreadable_message(error)
        await automations.save(tx, row)
        return None


async def record_passed_over(
    tx: Transaction,
    settings: Settings,
    row: AutomationRow,
    cause: Cause,
    span: Span,
    reason: str = "misfire",
) -> list[OccurrenceRow]:
    """Lengthens the automation's stretch, or returns a new occurrence for the caller to insert."""
    reason = reason if row.status == "active" else row.status
    stretch = await occurrences.get(tx, row.stretch_id) if row.stretch_id else None
    if stretch and _goes_on(row, stretch, reason, settings):
        if not stretch.awaits_deadline:  # Each day that it stays blocked, a result is late.
            deadlines.set_deadline(row.rule, stretch, span.first_ms)
        longer = span._replace(slots=span.slots + (stretch.skipped_count or 0))
        await occurrences.save(tx, skip(stretch, reason, longer, tx.now_ms, row.blocked))
        return []
    occurrence = new_occurrence(row, cause, span.first_ms, tx.now_ms)
    if reason != "misfire":
        row.stretch_id = occurrence.occurrence_id
    skip(occurrence, reason, span, tx.now_ms, row.blocked)
    if reason == "suspended" and settings.site.suspension:
        await compose.announce(
            tx, settings, row, ["blocked"], None, settings.site.suspension.message
        )
    return [occurrence]


def _goes_on(row: AutomationRow, stretch: OccurrenceRow, reason: str, settings: Settings) -> bool:
    """A change of status ends a stretch. The site's come and go while it stays active."""
    if row.status != "active":
        return True
    now = settings.site.suspension
    is_of_another = reason == "suspended" and now and stretch.queued_at_ms < now.since_ms
    return stretch.reason == reason and stretch.position == row.last_position and not is_of_another
