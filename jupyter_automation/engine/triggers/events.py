"""Accounts for an event, in the transaction that makes it durable."""

import json
from collections.abc import Sequence

from ...model.declaration import EventTrigger
from ...model.events import FINISHED, SLOT_FIELDS, Event
from ...model.json_values import JsonObject, compact
from ...store import attempts, automations, occurrences, steps
from ...store.automations import AutomationRow
from ...store.occurrences import OccurrenceRow
from ...store.transaction import Transaction
from ...timing.inputs import slot_fields
from ...timing.misfire import Span
from .. import metrics
from ..context import Settings
from ..runs.statuses import move
from . import schedules

MAX_SKIPPED_KEPT = 100
MAX_SKIPPED_CHARACTERS = 256 * 1024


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
    matching = [
        event.for_inputs(row.rule.action.event_inputs)
        for event in events
        if trigger and trigger.matches(event.fields)
    ]
    if not matching:
        return []
    if is_held := row.status != "active" or settings.site.suspension is not None:
        span = Span(len(matching), tx.now_ms, tx.now_ms)
        recorded = await schedules.record_passed_over(tx, settings, row, "event", span, "suspended")
        if recorded:
            recorded[0].event = compact(matching.pop(0)._asdict())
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
    if is_held and matching:
        await _keep_skipped(tx, row.stretch_id or "", matching)
    await automations.save_cadence(tx, row)
    return recorded


async def _keep_skipped(tx: Transaction, occurrence_id: str, newest: list[Event]) -> None:
    """A skipped occurrence has its first event. The others go into its attempt's detail."""
    stretch = await occurrences.get(tx, occurrence_id)
    room = MAX_SKIPPED_KEPT - (stretch.skipped_count or 0) + len(newest) if stretch else 0
    if not stretch or room <= 0:
        return
    attempt = stretch.current
    if not stretch.last:
        move(attempt, "skipped", stretch.summary, stretch.reason, tx.now_ms)
        stretch.attempt_id = attempt.attempt_id
        await occurrences.save(tx, stretch)
    detail = await attempts.detail(tx, attempt)
    kept = [*detail.get("later_events", []), *(each._asdict() for each in newest[:room])]
    if len(compact(kept)) <= MAX_SKIPPED_CHARACTERS:
        await attempts.save(tx, attempt, detail | {"later_events": kept})


def skipped_in(occurrence: OccurrenceRow, detail: JsonObject) -> list[JsonObject]:
    first = occurrence.read_event()
    return [*([first._asdict()] if first else []), *detail.get("later_events", [])]


def trigger_of(row: AutomationRow) -> EventTrigger | None:
    rule = row.readable_rule
    return rule.trigger if rule and isinstance(rule.trigger, EventTrigger) else None


def causes_of(occurrence: OccurrenceRow) -> list[str]:
    """Of any event or request that this occurrence gives rise to."""
    event = occurrence.read_event()
    return [
        *json.loads(occurrence.asked_by or "[]"),
        *(event.causes if event else []),
        occurrence.key,
    ]


async def outputs_of(tx: Transaction, occurrence: OccurrenceRow) -> JsonObject:
    """With the long ones of its steps too, which its own leave out."""
    outputs: JsonObject = occurrence.read_report().get("outputs", {})
    for step in await steps.of(tx, occurrence.occurrence_id):
        recorded = step.last.read_report().get("outputs", {})
        outputs |= {f"{step.step_id}.{name}": value for name, value in recorded.items()}
    return outputs


def finished(occurrence: OccurrenceRow, outputs: JsonObject) -> Event:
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
        fields |= {name: earlier.fields[name] for name in SLOT_FIELDS if name in earlier.fields}
    return Event(FINISHED, fields, causes_of(occurrence), outputs)
