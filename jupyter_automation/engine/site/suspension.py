"""Ends whatever is waiting or running while the user's automations are suspended."""

from ...store import occurrences, usage
from ..context import Context
from ..runs import finish
from ..runs.cancelling import request_cancel

CANCELLED = "Cancelled: automations were suspended"


async def cancel_everything(context: Context) -> None:
    if not context.settings.site.suspension:
        return
    async with context.store.read() as tx:
        if not (keys := await usage.keys_with_work(tx)):
            return
    async with context.store.write() as tx:
        for key in keys:
            queued = await occurrences.page(tx, key, "queued")
            await finish.cancel_queued(tx, context.settings, queued, CANCELLED)
            for row in await occurrences.page(tx, key, "running"):
                await request_cancel(tx, context.settings, row)
    context.alarm.report_ending()
