"""Records how an attempt ended, even if some stored value is damaged."""

import logging

from ...exchange.messages import Result
from ...model.errors import AutomationError
from ...model.events import FINISHED
from ...model.records import UNFINISHED
from ...store import attempts, occurrences
from ...store.attempts import AttemptRow
from ...store.occurrences import OccurrenceRow
from ...store.transaction import Transaction
from .. import targets
from ..context import Context
from ..workflows import progress
from . import finish

log = logging.getLogger(__name__)


async def commit(context: Context, seen: AttemptRow, result: Result) -> bool:
    """False if it has ended or been claimed anew meanwhile, and so nothing was written."""
    await targets.unblock_listeners(context, FINISHED)
    try:
        async with context.store.write() as tx:
            if (now := await _still(tx, seen)) and seen.step_id:
                await progress.end_step(tx, context.settings, *now, result)
            elif now:
                await finish.end(tx, context.settings, now[0], result)
    except (AutomationError, OSError):  # These pass, and it is tried again.
        raise
    except Exception:
        log.exception("Only the status of occurrence %s could be saved", seen.occurrence_id)
        async with context.store.write() as tx:
            if now := await _still(tx, seen):
                await _end_bare(tx, *now, result)
    return now is not None


async def _still(tx: Transaction, seen: AttemptRow) -> tuple[OccurrenceRow, AttemptRow] | None:
    occurrence = await occurrences.get(tx, seen.occurrence_id)
    if not occurrence or occurrence.status not in UNFINISHED or occurrence.attempt != seen.number:
        return None
    attempt = await attempts.get(tx, seen.attempt_id) if seen.step_id else occurrence.current
    is_same = attempt and (attempt.status, attempt.claim) == (seen.status, seen.claim)
    return (occurrence, attempt) if attempt and is_same else None


async def _end_bare(
    tx: Transaction, occurrence: OccurrenceRow, attempt: AttemptRow, result: Result
) -> None:
    if attempt.step_id:
        finish.set_ending(attempt, result, tx.now_ms)
        await attempts.save(tx, attempt)
        summary = "The workflow could not go on. See the server's log"
        result = {"status": "failed", "reason": "internal_error", "summary": summary}
        steps = [each for each in await attempts.of(tx, attempt.occurrence_id) if each.step_id]
        for step in steps:
            stands_for_items = step.status == "running" and step.item_count is not None
            if step.status in ("waiting", "queued") or stands_for_items:
                finish.set_ending(step, result, tx.now_ms)
                await attempts.save(tx, step)
        if any(step.status == "running" for step in steps):
            return
    finish.set_ending(attempt := occurrence.current, result, tx.now_ms)
    finish.end_as(occurrence, attempt)
    await occurrences.save(tx, occurrence)
    await attempts.save(tx, attempt)
