"""Asks a running occurrence to end. The monitor passes that on to its worker."""

from ...store import attempts
from ...store.occurrences import OccurrenceRow
from ...store.transaction import Transaction
from ..context import Settings
from ..workflows import progress


async def request_cancel(tx: Transaction, settings: Settings, row: OccurrenceRow) -> None:
    if row.current.cancel_requested_ms is None:
        row.current.cancel_requested_ms = tx.now_ms
        await attempts.save(tx, row.current)
        if row.current.claim is None:
            await progress.cancel(tx, settings, row)
