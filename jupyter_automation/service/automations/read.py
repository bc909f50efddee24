"""`get` and `list`."""

from ...engine import targets
from ...engine.site.limits import notes_on
from ...model import params, records
from ...store import automations, occurrences
from .. import replies
from ..cursors import read_cursor, write_cursor
from ..request import Call, find
from ..runs import backfill
from . import prompt_file, written_text
from .suspended import as_shown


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
        **replies.summary(as_shown(call, row), newest.get(row.key)),
        **await prompt_file.shown(call, row),
        limit_notes=notes_on(row, call.context.settings.site.limits),
        definition_yaml=text,
        target=resolution.target,
        backfill=progress,
        engine_enabled=call.context.settings.engine_enabled,
    )


async def list_automations(call: Call, request: params.List) -> records.AutomationPage:
    async with call.context.store.read() as tx:
        listing = (tx.workspace_id, "automations", request.status)
        after_key = "" if request.cursor is None else read_cursor(listing, request.cursor)
        if call.context.settings.site.suspension and request.status != "removed":
            every = (
                as_shown(call, row) for row in await automations.page(tx, None, after_key, 2**62)
            )
            rows = [row for row in every if request.status in (None, row.effective_status)]
        else:
            rows = await automations.page(tx, request.status, after_key, request.limit + 1)
        page = rows[: request.limit]
        newest = await occurrences.newest_of_each(tx, (row.key for row in page))
    return records.AutomationPage(
        automations=[
            records.AutomationSummary(
                **replies.summary(row, newest.get(row.key)),
                limit_notes=notes_on(row, call.context.settings.site.limits),
            )
            for row in page
        ],
        engine_enabled=call.context.settings.engine_enabled,
        next_cursor=write_cursor(listing, page[-1].key) if rows != page else None,
    )
