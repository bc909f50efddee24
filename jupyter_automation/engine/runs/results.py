"""Records how an occurrence or a step ended, even if some stored value is damaged."""

import logging

from ...exchange.messages import Result
from ...model.errors import AutomationError
from ...model.events import FINISHED
from ...model.records import UNFINISHED
from ...store import claims, occurrences, steps
from ...store.claims import Claimable
from ...store.steps import StepRow
from ...store.transaction import Transaction
from .. import targets
from ..context import Context
from ..workflows import progress
from . import finish

log = logging.getLogger(__name__)


async def commit(context: Context, seen: Claimable, result: Result) -> bool:
    """False if it has ended or been claimed anew meanwhile, and so nothing was written."""
    await targets.unblock_listeners(context, FINISHED)
    try:
        async with context.store.write() as tx:
            if isinstance(row := await _still(tx, seen), StepRow):
                await progress.end_step(tx, context.settings, row, result)
            elif row:
                await finish.end(tx, context.settings, row, result)
    except AutomationError:
        raise
    except Exception:
        log.exception("Only the status of occurrence %s could be saved", seen.occurrence_id)
        async with context.store.write() as tx:
            if row := await _still(tx, seen):
                finish.close(row, result, tx.now_ms)
                await claims.save(tx, row)
                if isinstance(row, StepRow):
                    await _abandon_workflow(tx, row.occurrence_id)
    return row is not None


async def _still(tx: Transaction, seen: Claimable) -> Claimable | None:
    row = await claims.reread(tx, seen)
    is_same = (
        row and row.status in UNFINISHED and (row.claim, row.attempt) == (seen.claim, seen.attempt)
    )
    return row if is_same else None


async def _abandon_workflow(tx: Transaction, occurrence_id: str) -> None:
    summary = "The workflow could not go on. See the server's log"
    result: Result = {"status": "failed", "reason": "internal_error", "summary": summary}
    rows = await steps.of(tx, occurrence_id)
    for row in rows:
        if row.status in ("waiting", "queued"):
            finish.close(row, result, tx.now_ms)
            await steps.save(tx, row)
    occurrence = await occurrences.get(tx, occurrence_id)
    if occurrence and not any(row.status in UNFINISHED for row in rows):
        finish.close(occurrence, result, tx.now_ms)
        await occurrences.save(tx, occurrence)
