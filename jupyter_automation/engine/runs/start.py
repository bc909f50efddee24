"""Takes one queued occurrence to the point where it is claimed and its job is on offer."""

import asyncio
import json
from dataclasses import replace

from ...actions.resolution import Resolution
from ...exchange.messages import Result
from ...model.diagnostics import errors_in
from ...model.fields import DEFAULT_TIMEOUT_SECONDS
from ...model.json_values import compact
from ...store import attempts, automations, occurrences
from ...store.attempts import AttemptRow
from ...store.automations import AutomationRow
from ...store.occurrences import REQUESTED, OccurrenceRow
from ...store.transaction import Transaction
from ...timing.misfire import Span
from .. import metrics, targets
from ..context import Context
from ..holds import attempts as held
from ..notifications.channels import read_channels
from ..triggers import schedules
from ..workflows import progress
from . import finish, results
from .job import JobOrder, mark_running, offer, room_on
from .statuses import move


async def claim(context: Context, queued: OccurrenceRow) -> AttemptRow | None:
    """None if no worker is to start: it cannot run, it is a workflow, or something has changed."""
    async with context.store.read() as tx:
        if (row := await automations.get(tx, queued.key)) is None:
            return None
        state = await automations.document(tx, queued.key, "state")
        earlier_ms = await _earlier_success_ms(tx, row, queued)
        await read_channels(context, tx)  # So that no variable gives the run a channel's URL.
        attempt = replace(queued.current, executor=row.executor)
        resume = held.resume_of(queued, attempt)
        hold = await held.usable(tx, resume, attempt) if resume else None
    if resume and not hold:
        await results.commit(context, queued.current, held.GONE)
        return None
    attempt.state_version = hold.state_version if hold else row.state_version
    given = targets.RunInputs(
        queued.scheduled_at_ms,
        json.loads(queued.one_off_inputs or "{}"),
        event.values if (event := queued.read_event()) else None,
        queued.read_follow_up(),
        earlier_ms,
        queued.read_continuing().get("inputs"),
    )
    resolution = await targets.resolve_stored(context, row, given, "start")
    if resolution.problem:
        if (await targets.resolve_stored(context, row)).problem:
            await asyncio.sleep(targets.SECOND_LOOK_SECONDS)
        resolution = await targets.resolve_stored(context, row, given, "start")
    if resolution.problem:
        await _turn_away(context, row, queued, resolution)
        return None

    rule, inputs, folder, target = row.rule, given.inputs_for(row), None, resolution.target
    if not resolution.steps:
        timeout = rule.action.timeout_seconds or DEFAULT_TIMEOUT_SECONDS
        is_strict, job = getattr(rule.action, "strict", False), resolution.jobs[0]
        order = JobOrder(row, queued, attempt, rule, state, job, inputs, timeout, is_strict)
        folder = await offer(context, tx.workspace_id, order)
    async with context.store.write() as tx:
        if await _may_start(tx, context, row, queued):
            queued.last, queued.attempt_id = attempt, attempt.attempt_id
            queued.revision_id, queued.not_before_ms = row.revision_id, None
            queued.warning_count = queued.failed_checks = 0
            move(queued, "running", "Running")
            metrics.started(tx, queued)
            await occurrences.save(tx, queued)
            if resolution.steps and resolution.checkouts:  # So that all of its steps agree.
                attempt.report = compact(
                    attempt.read_report() | {"checkouts": resolution.checkouts}
                )
            await mark_running(tx, context, attempt, folder, target, inputs)
            if frozen := resolution.steps:
                await progress.begin(tx, context.settings, queued, rule, frozen, inputs)
            return attempt if folder else None
    if folder:
        folder.delete()
    return None


async def _earlier_success_ms(
    tx: Transaction, row: AutomationRow, queued: OccurrenceRow
) -> int | None:
    """What an overtaken slot would have been given at its own time."""
    if queued.cause != "backfill" and queued.position < row.newest_position:
        found = await occurrences.last_success(tx, row.key, queued.position, is_ordinary=True)
        if found and found.activation_id == row.activation_id:
            return min(found.scheduled_at_ms, queued.scheduled_at_ms)
    return None


async def _unchanged(
    tx: Transaction, seen: AutomationRow, queued: OccurrenceRow
) -> AutomationRow | None:
    """The automation as it is now, if nothing that went into the job has changed."""
    row = await automations.get(tx, seen.key)
    if row is None or await occurrences.get(tx, queued.occurrence_id) != queued:
        return None
    fields = ("revision_id", "state_version", "last_success_ms", "newest_position", "failures")
    is_held = (
        row.attention_id or row.disabled or (row.status != "active" and queued.lane != REQUESTED)
    )
    return None if is_held or any(getattr(row, f) != getattr(seen, f) for f in fields) else row


async def _may_start(
    tx: Transaction, context: Context, seen: AutomationRow, queued: OccurrenceRow
) -> bool:
    has_room = (
        await occurrences.has_seat(tx, queued) and await room_on(tx, context, seen.executor) > 0
    )
    return has_room and bool(await _unchanged(tx, seen, queued))


async def _turn_away(
    context: Context, seen: AutomationRow, queued: OccurrenceRow, resolution: Resolution
) -> None:
    """If the automation is sound, the fault lies in this occurrence's own inputs."""
    blocked = (await targets.resolve_stored(context, seen)).problem
    async with context.store.write() as tx:
        if not (row := await _unchanged(tx, seen, queued)):
            return
        await targets.set_blocked(tx, context.settings, row, blocked)
        if not blocked or queued.lane == REQUESTED or queued.attempt > 1:
            fault = errors_in(resolution.diagnostics)[0]
            reason = "dependency_unavailable" if blocked else fault.code
            result: Result = {"status": "failed", "reason": reason, "summary": fault.with_file}
            await finish.end(tx, context.settings, queued, result)
        elif queued.cause != "backfill":  # That waits until the target is back.
            slot, attempt = queued.scheduled_at_ms, queued.current
            schedules.skip(queued, "dependency_blocked", Span(1, slot, slot), tx.now_ms, blocked)
            move(attempt, "skipped", queued.summary, queued.reason, tx.now_ms)
            queued.attempt_id = attempt.attempt_id
            await occurrences.save(tx, queued)
            await attempts.save(tx, attempt, {"warnings": [blocked]})
            # Only then do the stretch's slots follow on from this one.
            if queued.cause == "event" or slot == row.last_slot_ms:
                row.stretch_id = queued.occurrence_id
                await automations.save_cadence(tx, row)
