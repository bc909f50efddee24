"""Refuses a declaration that goes beyond the site's limits."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ...engine.context import Context
from ...engine.site.limits import excesses
from ...model.declaration import Rule
from ...model.diagnostics import Diagnostic, error, refusal, warning
from ...model.site import SiteLimits
from ...store import automations, usage
from ...store.transaction import Transaction

_OR_ASK = "or ask the administrator to raise the limit."


async def limit_faults(context: Context, rule: Rule) -> list[Diagnostic]:
    """What is already stored may stay as it is, so that the rest of it can still be edited."""
    if (limits := context.settings.site.limits) == SiteLimits():
        return []
    async with context.store.read() as tx:
        row = await automations.get(tx, rule.key)
        count, _, _ = await usage.count_automations(tx)
    is_new = row is None or row.removed
    stored = row.readable_rule if row and not is_new else None

    def compare() -> list[Diagnostic]:
        kept = list(excesses(stored, limits, tx.now_ms)) if stored else []
        return [
            warning("held_to_limit", each.path, each.note)
            if each in kept
            else error("forbidden", each.path, f"{each.cause} {each.remedy}, {_OR_ASK}")
            for each in excesses(rule, limits, tx.now_ms)
        ]

    return [*await asyncio.to_thread(compare), *(_too_many(count + 1, limits) if is_new else [])]


@asynccontextmanager
async def within_the_count(tx: Transaction, limits: SiteLimits) -> AsyncIterator[None]:
    """Around any change, since a pack or a moved workspace adds several at once."""
    if limits.max_automations is None:
        yield
        return
    before, _, _ = await usage.count_automations(tx)
    yield
    after, _, _ = await usage.count_automations(tx)
    if after > before and (faults := _too_many(after, limits)):
        raise refusal(faults)


def _too_many(count: int, limits: SiteLimits) -> list[Diagnostic]:
    if (most := limits.max_automations) is None or count <= most:
        return []
    message = f"This would pass the limit max_automations, {most}. Remove one, {_OR_ASK}"
    return [error("forbidden", "automation.key", message)]
