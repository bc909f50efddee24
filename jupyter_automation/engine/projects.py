"""Removes the checkouts and builds that nothing has used for a day, and nothing still wants."""

import asyncio

from ..exchange.folder import AttemptFolder
from ..projects import cache
from ..projects.checkouts import Checkout
from ..store import attempts, automations, holds
from . import targets
from .context import Context

PRUNE_EVERY_MS = 600_000


async def prune_projects(context: Context) -> None:
    if not (unused := await asyncio.to_thread(cache.unused, context.workspace.root)):
        return
    async with context.store.read() as tx:
        rows = await automations.page(tx, None, "", 2**62)
        running, held = await attempts.under_way(tx), await holds.every(tx)
    for row in rows:  # To check one is to use what its next run will.
        if not row.removed:
            await targets.resolve_stored(context, row)
    chosen = (each for row in running for each in row.read_report().get("checkouts", {}).values())
    in_use = [Checkout(*each).home for each in chosen]
    folders = [*(row.folder for row in running if row.claim), *(each.files for each in held)]

    def remove() -> None:
        for entry in (*in_use, *(each for folder in folders for each in _used_by(folder))):
            cache.note_use(entry)
        cache.remove(unused)

    await asyncio.to_thread(remove)


def _used_by(folder: AttemptFolder) -> list[str]:
    """The ticket is read first, since it is renamed as it is taken."""
    job = folder.read("ticket") or folder.read("taken") or {}
    return list(job.get("action", {}).get("uses", []))
