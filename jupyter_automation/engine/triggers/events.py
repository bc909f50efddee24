"""Accounts for an event, in the transaction that makes it durable."""

import json
from collections.abc import Sequence
from contextlib import suppress

from ...model.declaration import EventTrigger
from ...model.events import FINISHED, SLOT_FIELDS, Event
from ...model.json_values import compact
from ...store import automations, occurrences
from ...store.automations import AutomationRow
from ...store.occurrences import OccurrenceRow
from ...store.transaction import Transaction
from ...timing.inputs import slot_fields
from ...timing.misfire import Span
from .. import metrics
from ..context import Settings
from . import schedules


async def publish(tx: Transaction, settings: Settings, event: Event) -> list[OccurrenceRow]:
    recorded = []
    for row in await automations.listening_to(tx, event.name):
        recorded += await record(tx, settings, row, [event])
    return recorded


async def record(
    tx: Transaction, settings: Settings, row: AutomationRow, events: Sequence[Event]
) -> list[OccurrenceRow]:
    """Records those that match, and saves the row."""
    trigger = trigger_of(row)
    matching = [event for event in events if trigger and trigger.matches(event.fields)]
    if not matching:
        return []
    if row.status != "active":
        span = Span(len(matching), tx.now_ms, tx.now_ms)
        recorded = await schedules.record_passed_over(tx, row, "event", span)
    else:
        load, recorded = await schedules.Workload.of(tx, row), []
        for event in matching:
            recorded.append(
                occurrence := schedules.new_occurrence(row, "event", tx.now_ms, tx.now_ms)
            )
            occurrence.event = compact(event._asdict())
            if row.key in event.causes:
                schedules.skip(occurrence, "cycle", Span(1, tx.now_ms, tx.now_ms), tx.now_ms)
            else:
                await load.admit(tx, settings, occurrence)
    metrics.recorded(tx, recorded)
    await occurrences.insert(tx, *recorded)
    await automations.save_cadence(tx, row)
    return recorded


def trigger_of(row: AutomationRow) -> EventTrigger | None:
    with suppress(ValueError):
        if isinstance(row.rule.trigger, EventTrigger):
            return row.rule.trigger
    return None


def causes_of(occurrence: OccurrenceRow) -> list[str]:
    """Of any event or request that this occurrence gives rise to."""
    event = occurrence.read_event()
    return [*(event.causes if event else json.loads(occurrence.asked_by or "[]")), occurrence.key]


def finished(occurrence: OccurrenceRow) -> Event:
    fields = {
        "key": occurrence.key,
        "occurrenceId": occurrence.occurrence_id,
        "status": occurrence.status,
        "outputPath": occurrence.read_report().get("output_path") or "",
        "cause": occurrence.cause,
        **slot_fields(occurrence.scheduled_at_ms, occurrence.timezone or "UTC"),
    }
    if (earlier := occurrence.read_event()) and earlier.name == FINISHED:
        # A whole chain works on the slot that began it.
        fields |= {name: earlier.fields[name] for name in SLOT_FIELDS}
    return Event(FINISHED, fields, causes_of(occurrence))
