"""`list_items`: the items of a step with `forEach`, each in detail."""

import asyncio

from ...model import records, results
from ...model.errors import AutomationError, quoted, suggestion
from ...store import attempts, holds, items, steps
from ...store.attempts import AttemptRow
from ...store.items import ItemRow
from ...store.transaction import Transaction
from .. import replies
from ..cursors import read_cursor, write_cursor
from ..request import Call, find_occurrence


async def list_items(call: Call, request: results.ListItems) -> records.ItemPage:
    async with call.context.store.read() as tx:
        await find_occurrence(tx, request.key, request.occurrence_id)
        step = await step_with_items(tx, request.occurrence_id, request.step)
        listing = (tx.workspace_id, "items", request.occurrence_id, request.step, request.status)
        after = -1 if request.cursor is None else int(read_cursor(listing, request.cursor, int))
        rows = await items.of(tx, step, request.status, after, request.limit + 1)
        page = rows[: request.limit]
        numbers = {row.last.item for row in page}
        tries = await attempts.of_items(tx, request.occurrence_id, request.step, numbers)
        detail_of = await attempts.details(tx, tries)
        held = {each.attempt_id: each for each in await holds.of(tx, request.occurrence_id)}

    def shown(row: ItemRow) -> records.Item:
        own = [each for each in tries_of(row, tries) if each.finished_at_ms]
        fields = replies.attempt(row.last, detail_of(row.last))
        fields["attempts"] = [replies.attempt(each, detail_of(each)) for each in own]
        if row.attempt_id in held:
            fields["held"] = replies.held(held[row.attempt_id])
        place = {"index": row.position, "value": row.read_value(), "name": row.name}
        return records.Item.model_validate(fields | place)

    return records.ItemPage(
        items=await asyncio.to_thread(lambda: [*map(shown, page)]),
        next_cursor=write_cursor(listing, page[-1].position) if len(rows) > len(page) else None,
    )


def tries_of(row: ItemRow, tries: list[AttemptRow]) -> list[AttemptRow]:
    """After a retry with another list, its place may have been another value's."""
    return [
        each
        for each in tries
        if each.item == row.last.item
        and each.number <= row.last.number
        and (each.number == row.last.number or each.read_report().get("item_digest") == row.digest)
    ]


async def step_with_items(tx: Transaction, occurrence_id: str, step_id: str) -> AttemptRow:
    lasts = {row.step_id: row.last for row in await steps.of(tx, occurrence_id)}
    if step_id not in lasts:
        remedy = suggestion(step_id, lasts)
        raise AutomationError("not_found", f"It has no step {quoted(step_id)}. {remedy}")
    if (step := lasts[step_id]).item_count is None:
        why = "it has no forEach" if step.started_at_ms else f"its status is {step.status}"
        raise AutomationError("not_found", f"The step {step_id} has no items: {why}.")
    return step
