"""Everything that follows from how an attempt ended, in one transaction."""

from pydantic.alias_generators import to_camel

from ...exchange.messages import Result
from ...model.json_values import JsonObject, compact
from ...model.records import Attempt, Usage
from ...store import automations, occurrences
from ...store.automations import AutomationRow
from ...store.claims import Claimable
from ...store.occurrences import OccurrenceRow
from ...store.transaction import Transaction
from .. import metrics
from ..context import Settings
from ..triggers import events
from .health import HealthUpdate

REMOVED = "Cancelled: the automation was removed"
_IN_REPORT = (
    "progress",
    "error",
    "outputs",
    "output_path",
    "format_paths",
    "kernel_start",
    "peak_memory_bytes",
    "usage",
)
_IN_DETAIL = ("traceback", "logs", "warnings", "cell_timings", "prompt")


def attempt_of(occurrence: Claimable, result: Result, now_ms: int) -> Attempt:
    started_ms = occurrence.started_at_ms
    has_duration = started_ms is not None and "elapsed_ms" in result
    return Attempt(
        attempt=occurrence.attempt,
        status=result["status"],
        reason=result.get("reason"),
        summary=result["summary"],
        started_at_ms=started_ms,
        finished_at_ms=(started_ms or 0) + result["elapsed_ms"] if has_duration else now_ms,
        output_path=result.get("output_path"),
        usage=Usage(**result["usage"]) if "usage" in result else None,
    )


def close(occurrence: Claimable, result: Result, now_ms: int) -> Attempt:
    attempt = attempt_of(occurrence, result, now_ms)
    occurrence.status, occurrence.reason = attempt.status, attempt.reason
    occurrence.summary, occurrence.finished_at_ms = attempt.summary, attempt.finished_at_ms
    return attempt


async def end(
    tx: Transaction, settings: Settings, occurrence: OccurrenceRow, result: Result
) -> None:
    attempt = close(occurrence, result, tx.now_ms)
    metrics.ended(tx, attempt)
    target = occurrence.read_report().get("target")
    occurrence.report = compact({"target": target, **_picked(result, _IN_REPORT)})
    if files := occurrence.read_files() | result.get("files", {}):
        occurrence.files = compact(files)
    earlier = await occurrences.detail(tx, occurrence)
    detail = {
        "inputs": earlier.get("inputs", {}),
        "attempts": [*earlier.get("attempts", []), attempt.to_wire()],
        "warnings": [],
        "files": result.get("saved_files", []),
        **_picked(result, _IN_DETAIL),
    }
    row = await automations.get(tx, occurrence.key)
    is_a_run = occurrence.follow_up is None  # A chat about a run is news to nobody else.
    if is_a_run and row and row.activation_id == occurrence.activation_id and not row.removed:
        await HealthUpdate(tx, settings, row, occurrence, detail).of(result)
    await _save(tx, settings, occurrence, detail)


async def give_up_retry(
    tx: Transaction, settings: Settings, row: AutomationRow, occurrence: OccurrenceRow
) -> None:
    """A newer occurrence takes its place, so its last attempt was the last."""
    detail = await occurrences.detail(tx, occurrence)
    last = Attempt.model_validate(detail["attempts"][-1])
    for name in ("attempt", "status", "reason", "summary", "started_at_ms", "finished_at_ms"):
        setattr(occurrence, name, getattr(last, name))
    detail["warnings"].append("It was not tried again: a newer run took its place.")
    await HealthUpdate(tx, settings, row, occurrence, detail).of_giving_up()
    await _save(tx, settings, occurrence, detail)


async def _save(
    tx: Transaction, settings: Settings, occurrence: OccurrenceRow, detail: JsonObject
) -> None:
    occurrence.warning_count = len(detail["warnings"])
    await occurrences.save(tx, occurrence)
    await occurrences.save_detail(tx, occurrence, detail)
    if occurrence.status != "queued":
        await _publish_if_executed(tx, settings, occurrence)


async def cancel_queued(
    tx: Transaction, settings: Settings, rows: list[OccurrenceRow], summary: str
) -> None:
    for row in rows:
        close(row, {"status": "cancelled", "summary": summary}, tx.now_ms)
    await occurrences.save(tx, *rows)
    for row in rows:
        await _publish_if_executed(tx, settings, row)


async def _publish_if_executed(tx: Transaction, settings: Settings, ended: OccurrenceRow) -> None:
    """One that ends as it waits for a retry has executed too."""
    has_begun = ended.started_at_ms is not None
    if not has_begun and ended.attempt > 1:
        attempts = (await occurrences.detail(tx, ended)).get("attempts", [])
        has_begun = any(each["startedAtMs"] is not None for each in attempts)
    if has_begun and ended.status != "skipped" and not (ended.follow_up or ended.rehearsal):
        await events.publish(tx, settings, events.finished(ended))


def _picked(result: Result, names: tuple[str, ...]) -> JsonObject:
    return {to_camel(name): value for name, value in result.items() if name in names}
