"""Spares a list the patrol's wait, when a file that it depends on goes or comes back."""

import asyncio
import os
from functools import cache
from pathlib import Path

from ...engine import targets
from ...store.automations import AutomationRow
from ..request import Call


async def rechecked(call: Call, rows: list[AutomationRow]) -> list[AutomationRow]:
    """Those rows, with any that should now be blocked, or no longer, put right."""
    suspects = await asyncio.to_thread(_suspects, call.context.workspace.root, rows)
    fresh = {row.key: (await targets.recheck(call.context, row))[0] for row in suspects}
    if any(fresh[row.key].blocked != row.blocked for row in suspects):
        call.context.alarm.wake()
    return [fresh.get(row.key, row) for row in rows]


def _suspects(root: Path, rows: list[AutomationRow]) -> list[AutomationRow]:
    exists = cache(lambda path: os.path.exists(root / path))
    found = []
    for row in rows:
        if rule := row.readable_rule:
            has_files = all(map(exists, rule.action.paths(row.key)))
            if row.effective_status == ("dependency_blocked" if has_files else "active"):
                found.append(row)
    return found
