"""`run`, `retry_occurrence`, `continue_conversation`, `cancel` and `due`."""

import asyncio
import time
from contextlib import suppress

from ...actions.prompt.fields import PromptAction, PromptTarget
from ...engine.runs import finish, retries
from ...engine.runs.cancelling import request_cancel
from ...engine.triggers import events, schedules
from ...model import params, records
from ...model.errors import AutomationError, quoted
from ...model.events import Event, unknown_field
from ...model.json_values import MAX_DECLARATION_BYTES, MAX_STATE_BYTES, check_limits, compact
from ...store import attempts, automations, occurrences
from ...store.automations import AutomationRow
from ...store.occurrences import REQUESTED, OccurrenceRow
from ...store.transaction import Transaction
from .. import replies
from ..checks import (
    check_inputs,
    check_may_queue,
    check_room,
    check_target,
    refuse_if_in_flight,
    require_engine,
)
from ..request import Call, find, find_occurrence, once

MAX_CAUSES = 100  # Runs may ask for each other without end.
POLL_SECONDS = 0.5  # For endings that another server records.


async def run(call: Call, request: params.Run) -> records.OneOccurrence:
    return await awaited(call, await _queue(call, request), request.wait_seconds)


async def retry_occurrence(call: Call, request: params.Retry) -> records.OneOccurrence:
    return await awaited(call, await _queue_again(call, request), request.wait_seconds)


async def continue_conversation(
    call: Call, request: params.ContinueConversation
) -> records.OneOccurrence:
    return await awaited(call, await _queue_follow_up(call, request), request.wait_seconds)


async def awaited(
    call: Call, reply: records.OneOccurrence, seconds: float
) -> records.OneOccurrence:
    row = await wait_for_end(call, reply.occurrence.occurrence_id, seconds)
    return records.OneOccurrence(occurrence=replies.occurrence(row)) if row else reply


async def wait_for_end(call: Call, occurrence_id: str, seconds: float) -> OccurrenceRow | None:
    deadline = time.monotonic() + seconds
    while True:
        ending = call.context.alarm.next_ending
        async with call.context.store.read() as tx:
            row = await occurrences.get(tx, occurrence_id)
        remaining = deadline - time.monotonic()
        if row is None or row.status not in records.UNFINISHED or remaining <= 0:
            return row
        with suppress(TimeoutError):
            async with asyncio.timeout(min(remaining, POLL_SECONDS)):
                await ending.wait()


@once
async def _queue(call: Call, request: params.Run) -> records.OneOccurrence:
    check_limits(request.inputs, "inputs", MAX_DECLARATION_BYTES)
    async with call.context.store.read() as tx:
        row = await find(tx, request.key)
        check_may_queue(call, row)
        fields = request.event_fields
        event = None if fields is None else await _event_for(tx, row, fields)
    await check_inputs(call, row, request.inputs or {}, event.values if event else None)
    async with call.change() as tx:
        row = await find(tx, request.key)
        check_may_queue(call, row)
        await check_room(tx, row)
        occurrence = schedules.new_occurrence(row, "manual", tx.now_ms, tx.now_ms)
        occurrence.one_off_inputs = compact(request.inputs) if request.inputs else None
        occurrence.rehearsal = int(request.rehearsal)
        occurrence.event = compact(event._asdict()) if event else None
        return await _record_request(call, tx, row, occurrence, request.caused_by)


async def _event_for(tx: Transaction, row: AutomationRow, fields: dict[str, str]) -> Event:
    check_limits(fields, "eventFields", MAX_STATE_BYTES)
    if (trigger := events.trigger_of(row)) is None:
        raise AutomationError(
            "invalid_request",
            f"eventFields: No event triggers {quoted(row.key)}. Give the values as inputs.",
        )
    for name in fields:
        if fault := unknown_field(trigger.event, name):
            raise AutomationError("invalid_request", f"eventFields.{name}: {fault}")
    ended = await occurrences.get(tx, fields.get("occurrenceId", ""))
    outputs = await events.outputs_of(tx, ended) if ended else {}
    return Event(trigger.event, fields, [], outputs).for_inputs(row.rule.action.event_inputs)


@once
async def _queue_again(call: Call, request: params.Retry) -> records.OneOccurrence:
    async def check(tx: Transaction) -> tuple[AutomationRow, OccurrenceRow]:
        row = await find(tx, request.key)
        occurrence = await find_occurrence(tx, request.key, request.occurrence_id)
        check_may_queue(call, row)
        if occurrence.activation_id != row.activation_id:
            raise AutomationError(
                "stale_activation", "That occurrence is from before the key was recreated. Use run."
            )
        if not retries.is_possible(occurrence):
            is_over = occurrence.status not in records.UNFINISHED
            raise AutomationError(
                "invalid_request" if is_over else "already_running",
                f"That occurrence has the status {occurrence.status}. Only one that failed, timed "
                "out, was cancelled or has an unknown outcome can be retried.",
            )
        return row, occurrence

    async with call.context.store.read() as tx:
        row, _ = await check(tx)
    await check_target(call, row)
    await refuse_if_in_flight(call, request.key, request.occurrence_id)
    async with call.change() as tx:
        _, occurrence = await check(tx)
        if retries.is_awaited(occurrence):
            occurrence.summary, occurrence.not_before_ms = "Waiting to retry", None
        else:
            retries.queue_again(occurrence, "Waiting to retry", None)
        occurrence.lane, occurrence.queued_at_ms, occurrence.parallel = REQUESTED, tx.now_ms, 1
        await occurrences.save(tx, occurrence)
        reply = records.OneOccurrence(occurrence=replies.occurrence(occurrence))
        return await call.remember(tx, reply)


@once
async def _queue_follow_up(
    call: Call, request: params.ContinueConversation
) -> records.OneOccurrence:
    async with call.change() as tx:
        row = await find(tx, request.key)
        check_may_queue(call, row)
        earlier = replies.occurrence(await find_occurrence(tx, request.key, request.occurrence_id))
        history = await _conversation_of(call, row, earlier)
        await check_room(tx, row)
        occurrence = schedules.new_occurrence(row, "manual", tx.now_ms, tx.now_ms)
        occurrence.follow_up = compact(
            {"occurrenceId": earlier.occurrence_id, "history": history, "message": request.message}
        )
        return await _record_request(call, tx, row, occurrence, request.caused_by)


async def _conversation_of(call: Call, row: AutomationRow, earlier: records.Occurrence) -> str:
    if earlier.status in records.UNFINISHED:
        raise AutomationError(
            "already_running", f"That occurrence is still {earlier.status}. Wait until it ends."
        )
    is_prompt = isinstance(earlier.target, PromptTarget)
    if not is_prompt or row.unreadable or not isinstance(row.rule.action, PromptAction):
        raise AutomationError(
            "invalid_request",
            "Only a conversation of a prompt.run automation can be continued. Choose one of those.",
        )
    path = earlier.output_path
    if not path or not await asyncio.to_thread((call.context.workspace.root / path).is_file):
        raise AutomationError(
            "not_found",
            "That conversation's notebook was deleted, perhaps by policy.keep. Use run instead.",
        )
    return path


async def _record_request(
    call: Call,
    tx: Transaction,
    row: AutomationRow,
    occurrence: OccurrenceRow,
    caused_by: str | None,
) -> records.OneOccurrence:
    if caused_by and (origin := await occurrences.get(tx, caused_by)):
        occurrence.asked_by = compact(events.causes_of(origin)[-MAX_CAUSES:])
        occurrence.rehearsal |= origin.rehearsal
    await occurrences.insert(tx, occurrence)
    await automations.save_cadence(tx, row)
    return await call.remember(tx, records.OneOccurrence(occurrence=replies.occurrence(occurrence)))


@once
async def cancel(call: Call, request: params.Cancel) -> records.OneOccurrence:
    settings = call.context.settings
    async with call.change() as tx:
        row = await find_occurrence(tx, request.key, request.occurrence_id)
        if row.status == "queued":
            what = f"attempt {row.attempt}" if row.attempt > 1 else "it began"
            await finish.cancel_queued(tx, settings, [row], f"Cancelled before {what}")
        elif row.status == "running":
            await request_cancel(tx, settings, row)
        reply = await call.remember(tx, records.OneOccurrence(occurrence=replies.occurrence(row)))
        claimed = [each for each in await attempts.of(tx, row.occurrence_id) if each.claim]
    call.context.alarm.report_ending()
    for each in claimed:
        with suppress(OSError):  # The engine raises the flag too, but not before we answer.
            if each.status == "running":
                each.folder.raise_flag("cancel")
            elif each.status == "outcome_unknown" and each.claim_host == settings.host:
                await call.context.local.cancel(each)
            elif each.status == "outcome_unknown" and each.executor:
                each.folder.raise_flag("cancel")  # It may live on where the cluster lost it.
    return reply


async def due(call: Call, request: params.NoParams) -> records.Due:
    require_engine(call)
    queued = await schedules.record_due(call.context)
    call.context.alarm.wake()
    return records.Due(queued=queued)
