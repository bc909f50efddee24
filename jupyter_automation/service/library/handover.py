"""Carries an automation's state, and its place in its schedule, to another workspace."""

from ...engine.triggers.schedules import record_slots
from ...model import params
from ...model.diagnostics import Diagnostic, error, refusal, warning
from ...model.handover import MAX_DONE_SLOTS, ExportedState, Handover, HandoverFile
from ...model.json_values import JsonObject
from ...store import automations, occurrences
from ...store.automations import AutomationRow
from ...store.occurrences import OccurrenceRow
from ...store.transaction import Transaction
from ...timing.slots import calendar_of, local_time
from ..request import Call, find

CLOCKS_DIFFER_MS = 3_600_000  # At most, between the two machines.


async def export_state(call: Call, request: params.Keyed) -> ExportedState:
    async with call.context.store.read() as tx:
        row = await find(tx, request.key)
        queued = await occurrences.page(tx, row.key, "queued")
        running = await occurrences.page(tx, row.key, "running")
        done = await occurrences.covered_slots(tx, row.key, 0, tx.now_ms)
        done -= {each.scheduled_at_ms for each in queued if each.cause in ("schedule", "backfill")}
        fields = {
            "key": row.key,
            "exportedAtMs": tx.now_ms,
            "state": await automations.document(tx, row.key, "state"),
            "lastSuccessMs": row.last_success_ms,
            "anchorMs": row.anchor_ms,
            "stoppedAtMs": await _stopped_at(tx, row, queued),
            "doneSlotsMs": sorted(done | await done_elsewhere(tx, row.key))[-MAX_DONE_SLOTS:],
        }
    file = HandoverFile.model_validate({"schemaVersion": "1.0", "handover": fields})
    return ExportedState(file=file.to_wire(), warnings=_doubts(row, queued, running))


def _is_stopped(row: AutomationRow) -> bool:
    return row.status in ("paused", "source_disabled")


async def _stopped_at(
    tx: Transaction, row: AutomationRow, queued: list[OccurrenceRow]
) -> int | None:
    """Just before the first slot that the pause has skipped, or holds in the queue."""
    if not _is_stopped(row):
        return None
    passed = [each for each in queued if each.cause == "schedule" and not each.last]
    if row.stretch_id and (stretch := await occurrences.get(tx, row.stretch_id)):
        passed.append(stretch)
    slots = [each.scheduled_at_ms for each in passed] + [*filter(None, [row.next_due_ms])]
    return min([tx.now_ms, *(slot - 1 for slot in slots)])


def _doubts(
    row: AutomationRow, queued: list[OccurrenceRow], running: list[OccurrenceRow]
) -> list[str]:
    found = []
    if not _is_stopped(row) and (row.next_due_ms is not None or row.event):
        found.append(
            f"{row.key} is not paused here, so it would run on both sides. "
            "To hand it over, pause it and export again."
        )
    if running:
        found.append(
            f"{row.key} is running, so its state may yet change. Export again when that has ended."
        )
    if any(each.cause != "schedule" or each.last for each in queued):
        found.append(
            f"{row.key} has runs waiting here, which are not handed over. "
            "Let them run, or cancel them, and export again."
        )
    return found


async def done_elsewhere(tx: Transaction, key: str) -> set[int]:
    """The slots that ran in the workspace that it came from."""
    return {*(await automations.document(tx, key, "handover")).get("doneSlotsMs", [])}


async def was_taken(tx: Transaction, handover: Handover) -> bool:
    taken = await automations.document(tx, handover.key, "handover")
    return taken.get("exportedAtMs") == handover.exported_at_ms


async def take(
    call: Call, tx: Transaction, row: AutomationRow, handover: Handover, *, paused: str | None
) -> list[Diagnostic]:
    """For a row that has just been activated. `paused` is its pause from now on."""
    if (handover.stopped_at_ms or 0) > tx.now_ms + CLOCKS_DIFFER_MS:
        message = f"{row.key} was exported in the future. Correct the clock of either machine."
        raise refusal([error("invalid_definition", "handover.stoppedAtMs", message)])
    note: JsonObject = handover.model_dump(include={"exported_at_ms", "done_slots_ms"})
    await automations.save_document(tx, row.key, "handover", note)
    await automations.save_document(tx, row.key, "state", handover.state)
    row.state_version, row.last_success_ms = int(bool(handover.state)), handover.last_success_ms
    row.anchor_ms = handover.anchor_ms or row.anchor_ms
    calendar, found = calendar_of(row.rule.trigger, row.anchor_ms), []
    if calendar:
        row.last_slot_ms = max(row.last_slot_ms, handover.stopped_at_ms or tx.now_ms)
        row.plan(calendar.after(row.last_slot_ms))
    if handover.stopped_at_ms and row.next_due_ms and (paused or row.next_due_ms <= tx.now_ms):
        found.append(_slots_between(row, row.next_due_ms))
    # Slots since it stopped there are a pause's. None starts by itself: it may have been resumed.
    row.paused = paused or "Being handed over."
    await automations.save(tx, row)
    await record_slots(tx, call.context.settings, row)
    row.paused = paused
    await automations.save(tx, row)
    return found


def _slots_between(row: AutomationRow, first_ms: int) -> Diagnostic:
    first = local_time(first_ms, row.rule.timezone).isoformat()
    message = (
        f"The slots of {row.key} from {first} on are skipped until it is active here. "
        f"To make them up, run: jupyter automation backfill {row.key} --from {first}"
    )
    return warning("slots_skipped", "", message)
