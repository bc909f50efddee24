"""The history of one automation or of all, and one occurrence in detail."""

import json

from ...engine.runs import retries
from ...engine.triggers import events
from ...model import params, records
from ...model.json_values import JsonObject
from ...store import attempts, automations, holds, items, occurrences, outbox, steps
from ...store.automations import AutomationRow
from ...store.occurrences import REQUESTED, OccurrenceRow
from ...store.transaction import Transaction
from .. import replies
from ..cursors import read_cursor, read_pair, write_cursor
from ..request import Call, find, find_occurrence
from .control import wait_for_end

# Of a failure in the first schema.
_NOT_COMPARED = "It is unknown whether workspace modules differ: neither run recorded them."


async def list_occurrences(call: Call, request: params.ListOccurrences) -> records.History:
    async with call.context.store.read() as tx:
        listing, before = (tx.workspace_id, "list_occurrences", request.status), (2**62, "")
        if request.cursor is not None:
            before = read_pair(listing, request.cursor)
        rows = await occurrences.page_of_all(tx, request.status, before, request.limit + 1)
        await attempts.add_inputs(tx, (row.last for row in rows))
    page = rows[: request.limit]
    place = page and f"{page[-1].scheduled_at_ms} {page[-1].occurrence_id}"
    return records.History(
        occurrences=[replies.occurrence(row) for row in page],
        next_cursor=write_cursor(listing, place) if place and rows != page else None,
    )


async def of_automation(call: Call, request: params.Occurrences) -> records.OccurrencePage:
    if request.occurrence_id:
        if request.wait_seconds:
            await wait_for_end(call, request.occurrence_id, request.wait_seconds)
        one = await _in_detail(call, request.key, request.occurrence_id)
        return records.OccurrencePage(occurrences=[one] * (request.status in (None, one.status)))
    async with call.context.store.read() as tx:
        await find(tx, request.key, even_removed=True)
        listing = (tx.workspace_id, "occurrences", request.key, request.status)
        before = 2**62 if request.cursor is None else int(read_cursor(listing, request.cursor, int))
        rows = await occurrences.page(
            tx, request.key, request.status, before_position=before, limit=request.limit + 1
        )
        await attempts.add_inputs(tx, (row.last for row in rows))
    page = rows[: request.limit]
    return records.OccurrencePage(
        occurrences=[replies.occurrence(row) for row in page],
        next_cursor=write_cursor(listing, page[-1].position) if rows != page else None,
    )


async def _in_detail(call: Call, key: str, occurrence_id: str) -> records.Occurrence:
    async with call.context.store.read() as tx:
        row = await find_occurrence(tx, key, occurrence_id)
        await attempts.add_inputs(tx, [row.last])
        automation = await find(tx, key, even_removed=True)
        tries = {
            each.attempt_id: replies.attempt(each, await attempts.detail(tx, each))
            for each in await attempts.of(tx, occurrence_id, with_items=False)
        }
        definition = await automations.revision(tx, key, row.revision_id)
        messages, step_rows = (
            await outbox.about(tx, occurrence_id),
            await steps.of(tx, occurrence_id),
        )
        for step in (each.last for each in step_rows):
            if step.item_count is not None and step.status == "running":
                tries[step.attempt_id]["item_counts"] = await items.counts(tx, step)
        own = tries.get(row.attempt_id or "", {})
        is_continuing = row.status in records.UNFINISHED and row.read_continuing()
        kept = [] if is_continuing else [*filter(row.keeps, await holds.of(tx, occurrence_id))]
        held = {each.step_id: replies.held(each) for each in reversed(kept)}
        skipped_events = await _skipped_events(tx, row, own)

    def ended(step_id: str) -> list[JsonObject]:
        own = (each for each in tries.values() if each["step_id"] == step_id)
        return [each for each in own if each["finished_at_ms"] and not row.skipped_count]

    detail = own | {
        "definition": replies.definition_of(definition),
        "notifications": [vars(each) for each in messages],
        "attempts": ended(""),
        "steps": [
            tries[each.attempt_id]
            | {"id": each.step_id, "needs": each.read_needs(), "attempts": ended(each.step_id)}
            | {"held": held.get(each.step_id)}
            for each in step_rows
        ],
        "skipped_events": skipped_events,
        "held": _why_held(automation, row) or _why_not_sent(call, automation, row),
        "actions": _actions(automation, row),
    }
    if step_rows and not held:
        reasons = (tries[each.attempt_id].get("released") for each in step_rows)
        detail["released"] = next(filter(None, reasons), None)
    if "compared_with" in detail:
        detail.setdefault("change_notes", [_NOT_COMPARED])
    return replies.occurrence(row, detail)


async def _skipped_events(
    tx: Transaction, row: OccurrenceRow, detail: JsonObject
) -> list[JsonObject]:
    if not row.skipped_count or not (skipped := events.skipped_in(row, detail)):
        return []
    runs = [
        (json.loads(event)["fields"], {"occurrence_id": occurrence_id, "status": status})
        for occurrence_id, status, event in await occurrences.events_run_on_request(tx, row)
    ]
    return [
        each | next((run for fields, run in runs if fields == each["fields"]), {})
        for each in skipped
    ]


def _why_held(automation: AutomationRow, row: OccurrenceRow) -> str | None:
    if row.status != "queued":
        return None
    if automation.attention_id:
        return "It waits until an unknown outcome is acknowledged."
    if automation.disabled:
        return "It waits until its pack is enabled."
    if row.lane == REQUESTED:
        return None
    if automation.paused:
        return "It waits until the automation is resumed."
    return "It waits until the automation is no longer blocked." if automation.blocked else None


def _why_not_sent(call: Call, automation: AutomationRow, row: OccurrenceRow) -> str | None:
    name = automation.executor
    return call.engine.queue.trouble_with(name) if name and row.status == "queued" else None


def _actions(automation: AutomationRow, row: OccurrenceRow) -> list[records.OccurrenceAction]:
    is_over = row.status not in records.UNFINISHED
    is_current = not automation.removed and row.activation_id == automation.activation_id
    event = row.read_event()
    is_its_event = event is None or event.name == automation.event
    applies: dict[records.OccurrenceAction, bool] = {
        "retry_occurrence": is_current and retries.is_possible(row),
        "run": is_over and is_its_event and not automation.removed,
        "cancel": not is_over,
        "attach_kernel": is_current and bool(row.held),
        "continue_occurrence": is_current and bool(row.held),
        "release_kernel": bool(row.held),
    }
    return [action for action, does in applies.items() if does]
