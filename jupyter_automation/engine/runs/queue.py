"""Shares capacity fairly between queued occurrences and the steps of running workflows."""

from collections.abc import Collection

from ...store import automations, occurrences
from ...store.claims import Claimable
from ...store.occurrences import BACKFILLED
from ...store.steps import StepRow
from ...store.transaction import Transaction


async def next_in_line(
    tx: Transaction, ready: list[StepRow], room: int, executor: str | None, known: Collection[str]
) -> list[Claimable]:
    """Backfills come last. Otherwise, the automation that has waited longest is first.

    What names no `known` executor is the host's, which turns it away if it names another.
    """
    line: list[Claimable] = [
        *await occurrences.startable(tx, room, executor, known),
        *(row for row in ready if executor == (row.executor if row.executor in known else None)),
    ]
    if len(line) <= room:
        return line
    places: dict[str, tuple[bool, int]] = {}
    for row in line:
        if row.key not in places:
            occurrence = await occurrences.get(tx, row.occurrence_id)
            owner = await automations.get(tx, row.key)
            is_backfill = occurrence is not None and occurrence.lane == BACKFILLED
            places[row.key] = is_backfill, owner.last_started_ms if owner else 0

    def place(row: Claimable) -> tuple[bool, int, int]:
        is_backfill, last_started_ms = places[row.key]
        return is_backfill, max(last_started_ms, row.queued_at_ms), last_started_ms

    return sorted(line, key=place)[:room]
