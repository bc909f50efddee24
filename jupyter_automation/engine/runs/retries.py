"""Another attempt at an occurrence: when it is due, and when a newer one takes its place."""

from ...model.durations import duration_ms
from ...model.fields import Retry
from ...store import automations, occurrences
from ...store.automations import AutomationRow
from ...store.occurrences import OccurrenceRow
from ...store.transaction import Transaction
from .statuses import allows, move

LONGEST_DELAY_MS = 3_600_000


def queue_again(occurrence: OccurrenceRow, summary: str, not_before_ms: int | None) -> None:
    move(occurrence, "queued", summary)
    occurrence.attempt, occurrence.not_before_ms = occurrence.attempt + 1, not_before_ms


def is_awaited(occurrence: OccurrenceRow) -> bool:
    """The policy has queued its next attempt."""
    return occurrence.status == "queued" and occurrence.not_before_ms is not None


def is_possible(occurrence: OccurrenceRow) -> bool:
    """A person may ask for another attempt now."""
    return is_awaited(occurrence) or (
        occurrence.status != "running" and allows(occurrence, "queued")
    )


def delay_ms(retry: Retry, failures: int) -> int:
    first_ms = duration_ms(retry.delay)
    return min(first_ms << (failures - 1), max(first_ms, LONGEST_DELAY_MS))


def queue_by_policy(occurrence: OccurrenceRow, retry: Retry | None, now_ms: int) -> bool:
    is_unwanted = occurrence.status == "outcome_unknown" or occurrence.current.cancel_requested_ms
    if is_unwanted or not retry or occurrence.attempt >= retry.attempts:
        return False
    why = f"attempt {occurrence.attempt} of {retry.attempts}: {occurrence.summary}"
    ended_ms = min(occurrence.finished_at_ms or 0, now_ms)
    queue_again(
        occurrence, f"Waiting to retry after {why}", ended_ms + delay_ms(retry, occurrence.attempt)
    )
    return True


async def taken_over(tx: Transaction) -> list[tuple[AutomationRow, OccurrenceRow]]:
    """Under `overlap: queue` there are none, since there each has work of its own to do."""
    found = {}
    for occurrence in await occurrences.overtaken_retries(tx):
        row = await automations.get(tx, occurrence.key)
        if row and (rule := row.readable_rule) and rule.policy.overlap == "skip":
            found[row.key] = row, occurrence  # One at a time, since each changes the row.
    return list(found.values())
