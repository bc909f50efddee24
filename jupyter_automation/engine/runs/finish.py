"""Everything that follows from how an attempt ended, in one transaction."""

from ...exchange.messages import Result
from ...model.json_values import JsonObject, compact
from ...store import attempts, automations, occurrences, snapshots
from ...store.attempts import AttemptRow
from ...store.automations import AutomationRow
from ...store.occurrences import OccurrenceRow
from ...store.transaction import Transaction
from .. import metrics
from ..context import Settings
from ..holds.attempts import keep as keep_hold
from ..site.limits import remarks_on
from ..triggers import events
from . import checks, deadlines
from .health import HealthUpdate
from .statuses import move

REMOVED = "Cancelled: the automation was removed"
_IN_REPORT = {"progress", "error", "outputs", "output_path", "format_paths", "kernel_start"}
_IN_REPORT |= {"peak_memory_bytes", "usage", "checks"}
_NOT_KEPT = {"status", "reason", "summary", "elapsed_ms", "files", "state", "snapshot", "news"}
_NOT_KEPT |= {"hold", "waited_ms"}


def set_ending(attempt: AttemptRow, result: Result, now_ms: int) -> None:
    if attempt.started_at_ms is not None and "elapsed_ms" in result:
        now_ms = attempt.started_at_ms + result["elapsed_ms"]
    if attempt.started_at_ms is not None:
        attempt.started_at_ms += min(
            result.get("waited_ms", 0), max(0, now_ms - attempt.started_at_ms)
        )
    move(attempt, result["status"], result["summary"], result.get("reason"), now_ms)


def end_as(occurrence: OccurrenceRow, attempt: AttemptRow) -> None:
    occurrence.last, occurrence.attempt_id = attempt, attempt.attempt_id
    occurrence.attempt = attempt.number
    move(occurrence, attempt.status, attempt.summary, attempt.reason, attempt.finished_at_ms)


async def close(tx: Transaction, attempt: AttemptRow, result: Result) -> JsonObject:
    """Returns its detail, for the caller to add to and save with it."""
    set_ending(attempt, result, tx.now_ms)
    report = {name: value for name, value in result.items() if name in _IN_REPORT}
    attempt.report = compact(attempt.read_report() | report)
    if result.get("files") or result.get("output_path") or result.get("saved_files"):
        attempt.files = compact(attempt.read_files() | result.get("files", {}))
    if "hold" in result:
        await keep_hold(tx, attempt, result["hold"], result.get("reason") == "cell_error")
    if snapshot := result.get("snapshot"):
        attempt.snapshot = await snapshots.save(tx, attempt.key, dict(snapshot))
    rest = {k: v for k, v in result.items() if k not in _IN_REPORT | _NOT_KEPT}
    return {"inputs": {}, **await attempts.detail(tx, attempt), "warnings": [], **rest}


async def end(
    tx: Transaction, settings: Settings, occurrence: OccurrenceRow, result: Result
) -> None:
    result = await checks.judged(tx, occurrence, result)
    detail = await close(tx, attempt := occurrence.current, result)
    detail["warnings"] = [*detail["warnings"], *remarks_on(result, settings.site)]
    end_as(occurrence, attempt)
    occurrence.failed_checks = sum(each["passed"] is False for each in result.get("checks", []))
    deadlines.settle(occurrence)
    metrics.ended(tx, attempt)
    row = await automations.get(tx, occurrence.key)
    is_a_run = occurrence.follow_up is None  # A chat about a run is news to nobody else.
    if is_a_run and row and row.activation_id == occurrence.activation_id and not row.removed:
        await HealthUpdate(tx, settings, row, occurrence, detail).of(result)
    await _save(tx, settings, occurrence, attempt, detail)


async def give_up_retry(
    tx: Transaction, settings: Settings, row: AutomationRow, occurrence: OccurrenceRow
) -> None:
    """A newer occurrence takes its place, so its last attempt was the last."""
    end_as(occurrence, attempt := occurrence.last or occurrence.current)
    detail = await attempts.detail(tx, attempt)
    detail["warnings"].append("It was not tried again: a newer run took its place.")
    await HealthUpdate(tx, settings, row, occurrence, detail).of_giving_up()
    await _save(tx, settings, occurrence, attempt, detail)


async def cancel_queued(
    tx: Transaction, settings: Settings, rows: list[OccurrenceRow], summary: str
) -> None:
    for row in rows:
        move(row, "cancelled", summary, None, tx.now_ms)
        if row.last and row.last.status == "queued":
            move(row.last, "cancelled", summary, None, tx.now_ms)
            await attempts.save(tx, row.last)
    await occurrences.save(tx, *rows)
    for row in rows:
        await _publish_if_executed(tx, settings, row)


async def _save(
    tx: Transaction, settings: Settings, row: OccurrenceRow, attempt: AttemptRow, detail: JsonObject
) -> None:
    row.warning_count = len(detail["warnings"])
    await occurrences.save(tx, row)
    await attempts.save(tx, attempt, detail)
    if row.status not in ("queued", "skipped"):
        await _publish_if_executed(tx, settings, row)


async def _publish_if_executed(tx: Transaction, settings: Settings, ended: OccurrenceRow) -> None:
    """One that ends as it waits for a retry has executed too."""
    is_news = ended.last and not (ended.follow_up or ended.rehearsal)
    tries = await attempts.of(tx, ended.occurrence_id, with_items=False) if is_news else []
    if any(each.started_at_ms for each in tries):
        outputs = await events.outputs_of(tx, ended)
        await events.publish(tx, settings, events.finished(ended, outputs))
