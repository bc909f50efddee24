"""`backfill`, its progress, and `cancel_backfill`."""

import asyncio
from itertools import islice, takewhile

from ...engine.runs import finish
from ...engine.triggers import schedules
from ...model import params, records
from ...model.errors import AutomationError, quoted
from ...store import automations, occurrences
from ...store.automations import AutomationRow
from ...store.transaction import Transaction
from ...timing.faults import uncovered_years
from ...timing.slots import calendar_of, local_time
from ..checks import check_may_queue, check_target
from ..library.handover import done_elsewhere
from ..plans import checked_hash
from ..request import Call, check_content_hash, find, find_guarded, once

MAX_SLOTS = 10_000
_ALL_ALIKE = (
    "No input comes from the slot, so these runs differ only if they read current().scheduled_at. "
    "To give each its date, use scheduleInputs."
)
_HELD = {
    "paused": "The automation is paused, so no slot starts until it is resumed.",
    "dependency_blocked": "The automation is blocked, so no slot can run until it is repaired.",
    "source_disabled": "The automation is disabled, so no slot can run.",
}


@once
async def backfill(call: Call, request: params.Backfill) -> records.Backfill:
    async with call.context.store.read() as tx:
        seen = await find_guarded(tx, request)
        covered = await _covered(tx, seen.key, request)
    if not request.dry_run:
        await check_target(call, seen)
    slots = await asyncio.to_thread(_slots, seen, request, tx.now_ms)
    if request.dry_run:
        return _reply(seen, request, slots, covered)
    async with call.change() as tx:
        row = await find_guarded(tx, request)
        check_content_hash(row, seen.content_hash)
        check_may_queue(call, row)
        await schedules.record_slots(tx, call.context.settings, row)  # So that none runs twice.
        covered = await _covered(tx, row.key, request)
        reply = _reply(row, request, slots, covered)
        if wanted := [slot for slot in slots if slot not in covered]:
            await _note_range(tx, row, wanted)
            queued = [schedules.new_occurrence(row, "backfill", slot, tx.now_ms) for slot in wanted]
            for occurrence in queued:
                occurrence.parallel = request.parallel
            await occurrences.insert(tx, *queued)
            await automations.save_cadence(tx, row)
            reply = reply.model_copy(update={"progress": await progress(tx, row.key)})
        return await call.remember(tx, reply)


async def _covered(tx: Transaction, key: str, request: params.Backfill) -> set[int]:
    here = await occurrences.covered_slots(tx, key, request.from_ms, request.to_ms)
    return here | await done_elsewhere(tx, key)


def _slots(row: AutomationRow, request: params.Backfill, now_ms: int) -> list[int]:
    """Those still to come are the schedule's own."""
    calendar = calendar_of(rule.trigger, row.anchor_ms) if (rule := row.readable_rule) else None
    if calendar is None:
        raise AutomationError("invalid_request", f"{quoted(row.key)} has no schedule. Use run.")
    if request.parallel > 1 and not row.executor:
        raise AutomationError(
            "invalid_request",
            "parallel: The action names no executor. Give it one, or leave this out.",
        )
    if request.from_ms > request.to_ms:
        raise AutomationError("invalid_request", "fromMs: This is after toMs. Swap them.")
    last_ms = min(request.to_ms, now_ms)
    in_range = takewhile(lambda slot: slot <= last_ms, calendar.slots_after(request.from_ms - 1))
    if len(slots := [*islice(in_range, MAX_SLOTS + 1)]) > MAX_SLOTS:
        raise AutomationError(
            "too_large", f"The range has over {MAX_SLOTS:,} slots. Backfill it in parts."
        )
    return slots


def _reply(
    row: AutomationRow, request: params.Backfill, slots: list[int], covered: set[int]
) -> records.Backfill:
    zone = row.rule.timezone
    wanted = [
        records.Slot(scheduled_at_ms=slot, scheduled_at=local_time(slot, zone).isoformat())
        for slot in slots
        if slot not in covered
    ]
    plan = [row.activation_id, row.content_hash, [slot.scheduled_at_ms for slot in wanted]]
    warnings = [_ALL_ALIKE] * (len(wanted) > 1 and not row.rule.action.schedule_inputs)
    calendar = calendar_of(row.rule.trigger, row.anchor_ms)
    warnings += uncovered_years(calendar, (slot.scheduled_at_ms for slot in wanted))
    if (
        calendar
        and request.from_ms < calendar.start_ms
        and getattr(row.rule.trigger, "start", None)
    ):
        warnings.append(
            "There are no slots before the trigger's start. Move that to reach further."
        )
    if wanted and (held := _HELD.get(row.status)):
        warnings.append(held)
    return records.Backfill(
        slots=wanted,
        queued=0 if request.dry_run else len(wanted),
        left_out=len(slots) - len(wanted),
        warnings=warnings,
        dry_run=request.dry_run,
        plan_hash=checked_hash(plan, request.expected_plan_hash, "The automation or its slots"),
    )


async def _note_range(tx: Transaction, row: AutomationRow, slots: list[int]) -> None:
    """One that is still under way is counted together with the new one."""
    note = {"from_ms": slots[0], "to_ms": slots[-1], "position": row.last_position + 1}
    earlier = await progress(tx, row.key)
    if earlier and earlier.counts.keys() & records.UNFINISHED:
        note = await automations.document(tx, row.key, "backfill")
        note |= {"from_ms": min(earlier.from_ms, slots[0]), "to_ms": max(earlier.to_ms, slots[-1])}
    await automations.save_document(tx, row.key, "backfill", note)


async def progress(tx: Transaction, key: str) -> records.BackfillProgress | None:
    """Of the latest."""
    if not (note := await automations.document(tx, key, "backfill")):
        return None
    counts = await occurrences.backfill_counts(tx, key, note["position"])
    return records.BackfillProgress(
        from_ms=note["from_ms"],
        to_ms=note["to_ms"],
        total=sum(counts.values()),
        counts=counts,
        with_failed_checks=await occurrences.backfill_doubts(tx, key, note["position"]),
    )


@once
async def cancel_backfill(call: Call, request: params.CancelBackfill) -> records.Cancelled:
    async with call.change() as tx:
        await find(tx, request.key)
        waiting = await occurrences.page(tx, request.key, "queued")
        rest = [row for row in waiting if row.cause == "backfill"]
        summary = "Cancelled with the rest of its backfill"
        await finish.cancel_queued(tx, call.context.settings, rest, summary)
        reply = await call.remember(tx, records.Cancelled(cancelled=len(rest)))
    call.context.alarm.report_ending()
    return reply
