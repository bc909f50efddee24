"""`get`, `list` and `occurrences`."""

from ...engine import targets
from ...model import params, records
from ...model.json_values import JsonObject
from ...store import attempts, automations, occurrences, outbox, steps
from .. import replies
from ..cursors import read_cursor, write_cursor
from ..request import Call, find, find_occurrence
from ..runs import backfill
from ..runs.control import wait_for_end
from . import prompt_file, written_text


async def get(call: Call, request: params.Keyed) -> records.AutomationDetail:
    async with call.context.store.read() as tx:
        stored = await find(tx, request.key, even_removed=True)
        newest = await occurrences.newest_of_each(tx, [stored.key])
        progress = await backfill.progress(tx, stored.key)
        text = await written_text.read(tx, stored.key)
    row, resolution = await targets.recheck(call.context, stored)
    if row.blocked != stored.blocked:
        call.context.alarm.wake()
    return records.AutomationDetail(
        **replies.summary(row, newest.get(row.key)),
        **await prompt_file.shown(call, row),
        definition_yaml=text,
        target=resolution.target,
        backfill=progress,
        engine_enabled=call.context.settings.engine_enabled,
    )


async def list_automations(call: Call, request: params.List) -> records.AutomationPage:
    async with call.context.store.read() as tx:
        listing = (tx.workspace_id, "automations", request.status)
        after_key = "" if request.cursor is None else read_cursor(listing, request.cursor)
        rows = await automations.page(tx, request.status, after_key, request.limit + 1)
        page = rows[: request.limit]
        newest = await occurrences.newest_of_each(tx, (row.key for row in page))
    return records.AutomationPage(
        automations=[
            records.AutomationSummary(**replies.summary(r, newest.get(r.key))) for r in page
        ],
        engine_enabled=call.context.settings.engine_enabled,
        next_cursor=write_cursor(listing, page[-1].key) if rows != page else None,
    )


async def list_occurrences(call: Call, request: params.Occurrences) -> records.OccurrencePage:
    if request.occurrence_id:
        if request.wait_seconds:
            await wait_for_end(call, request.occurrence_id, request.wait_seconds)
        one = await _in_detail(call, request.key, request.occurrence_id)
        return records.OccurrencePage(occurrences=[one] * (request.status in (None, one.status)))
    async with call.context.store.read() as tx:
        await find(tx, request.key, even_removed=True)
        listing = (tx.workspace_id, "occurrences", request.key, request.status)
        before = 2**62 if request.cursor is None else int(read_cursor(listing, request.cursor, int))
        rows = await occurrences.page(
            tx, request.key, request.status, before_position=before, limit=request.limit + 1
        )
    page = rows[: request.limit]
    return records.OccurrencePage(
        occurrences=[replies.occurrence(row) for row in page],
        next_cursor=write_cursor(listing, page[-1].position) if rows != page else None,
    )


async def _in_detail(call: Call, key: str, occurrence_id: str) -> records.Occurrence:
    async with call.context.store.read() as tx:
        row = await find_occurrence(tx, key, occurrence_id)
        tries = {
            each.attempt_id: replies.attempt(each, await attempts.detail(tx, each))
            for each in await attempts.of(tx, occurrence_id)
        }
        definition = await automations.revision(tx, key, row.revision_id)
        messages, step_rows = (
            await outbox.about(tx, occurrence_id),
            await steps.of(tx, occurrence_id),
        )

    def ended(step_id: str) -> list[JsonObject]:
        own = (each for each in tries.values() if each["step_id"] == step_id)
        return [each for each in own if each["finished_at_ms"] and not row.skipped_count]

    detail = tries.get(row.attempt_id or "", {}) | {
        "definition": replies.definition_of(definition),
        "notifications": [vars(each) for each in messages],
        "attempts": ended(""),
        "steps": [
            tries[each.attempt_id]
            | {"id": each.step_id, "needs": each.read_needs(), "attempts": ended(each.step_id)}
            for each in step_rows
        ],
    }
    return replies.occurrence(row, detail)
