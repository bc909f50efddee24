"""The reasons to refuse a request for more work."""

import asyncio

from ..engine import targets
from ..engine.runs import cleanup
from ..engine.triggers import schedules
from ..model.diagnostics import refusal
from ..model.errors import AutomationError, quoted
from ..model.json_values import JsonObject
from ..store import attempts, occurrences
from ..store.automations import AutomationRow
from ..store.occurrences import REQUESTED
from ..store.transaction import Transaction
from .request import Call, find_occurrence


def check_may_queue(call: Call, row: AutomationRow) -> None:
    require_engine(call)
    if suspension := call.context.settings.site.suspension:
        raise AutomationError("forbidden", suspension.message)
    if row.disabled:
        raise AutomationError("source_conflict", row.disabled)
    if row.attention_id:
        raise attention_required(row)


def require_engine(call: Call) -> None:
    if not call.context.settings.engine_enabled:
        raise AutomationError(
            "engine_disabled",
            "This server executes nothing. Set AutomationApp.engine_enabled, and restart it.",
        )


def attention_required(row: AutomationRow) -> AutomationError:
    return AutomationError(
        "attention_required",
        f"Nobody knows how occurrence {row.attention_id} ended. "
        "Check what it did, then resume with it as acknowledgeOccurrenceId.",
        {"occurrenceId": row.attention_id},
    )


async def check_target(call: Call, row: AutomationRow) -> None:
    if problem := (await targets.recheck(call.context, row, "request"))[1].problem:
        raise AutomationError("dependency_unavailable", problem)


async def check_inputs(
    call: Call, row: AutomationRow, inputs: JsonObject, event_fields: JsonObject | None = None
) -> None:
    """With no event, the inputs that one would bring may be missing."""
    if not inputs:
        await check_target(call, row)
    if inputs or row.event:
        given = targets.RunInputs(call.context.clock(), inputs, event_fields)
        resolution = await targets.resolve_stored(call.context, row, given)
        if resolution.problem:
            raise refusal(resolution.diagnostics)
    if secrets := sorted(inputs.keys() & row.rule.secret_inputs):
        raise AutomationError(
            "invalid_request", f"inputs.{secrets[0]}: This is a secret input. Leave it out."
        )


async def check_room(tx: Transaction, row: AutomationRow) -> None:
    counts = await occurrences.unfinished_counts(tx, [row.key])
    waiting = counts.get((row.key, "queued"), 0)
    if waiting >= schedules.MAX_QUEUED:
        raise AutomationError(
            "already_running", f"{waiting} occurrences are already waiting. Wait, or cancel some."
        )
    if counts and row.rule.policy.overlap == "skip":
        for other in await occurrences.in_the_way(tx, row.key):
            if other.status == "running" or row.status == "active" or other.lane == REQUESTED:
                raise AutomationError(
                    "already_running",
                    f"{quoted(row.key)} is already {other.status}, as {other.occurrence_id}. "
                    "Wait for it, cancel it, or set policy.overlap to queue.",
                    {"occurrenceId": other.occurrence_id},
                )


async def refuse_if_in_flight(call: Call, key: str, occurrence_id: str) -> None:
    async with call.context.store.read() as tx:
        await find_occurrence(tx, key, occurrence_id)
        rows = await attempts.of(tx, occurrence_id)
    for row in rows:
        is_open = row.claim and row.status in ("running", "outcome_unknown")
        if is_open and await asyncio.to_thread(cleanup.is_in_flight, row.folder):
            raise AutomationError(
                "invocation_in_flight",
                f"A process of occurrence {occurrence_id} is still alive. Wait, or cancel it.",
            )
