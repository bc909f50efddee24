"""The one place that changes the status of an occurrence or an attempt."""

from ...model.records import ENDINGS, FAILURES, StepStatus
from ...store.attempts import AttemptRow
from ...store.occurrences import OccurrenceRow

_NEVER_BEGUN = {"failed", "timed_out", "cancelled", "skipped"}
_OF_ATTEMPTS: dict[str, set[str]] = {
    "waiting": {"queued", *_NEVER_BEGUN},
    "queued": {"running", *_NEVER_BEGUN},
    "running": {"queued", "skipped", *ENDINGS},  # Queued again if its worker never began.
}
# An attempt ends for good. An occurrence can be retried, or count more skipped slots.
_OF_OCCURRENCES = {
    **_OF_ATTEMPTS,
    **{status: {"queued"} for status in (*FAILURES, "cancelled")},
    "skipped": {"skipped"},
}


def allows(row: OccurrenceRow | AttemptRow, status: StepStatus) -> bool:
    table = _OF_ATTEMPTS if isinstance(row, AttemptRow) else _OF_OCCURRENCES
    return status in table.get(row.status, ())


def move(
    row: OccurrenceRow | AttemptRow,
    status: StepStatus,
    summary: str,
    reason: str | None = None,
    finished_at_ms: int | None = None,
) -> None:
    if not allows(row, status):
        raise RuntimeError(
            f"Occurrence {row.occurrence_id} cannot go from {row.status} to {status}."
        )
    vars(row).update(status=status, summary=summary, reason=reason, finished_at_ms=finished_at_ms)
