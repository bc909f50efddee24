"""`overview`: the dashboard's list."""

import asyncio

from ...actions.workflow.step_files import step_files
from ...actions.workspace import Workspace
from ...engine.site.limits import notes_on
from ...model import dashboard
from ...store import automations, holds, occurrences, recent
from ...store.automations import AutomationRow
from ...store.transaction import Transaction
from .. import replies
from ..cursors import read_cursor, write_cursor
from ..request import Call
from .lost_files import rechecked
from .suspended import as_shown

RECENT_OUTCOMES = 10


async def overview(call: Call, request: dashboard.Overview) -> dashboard.OverviewPage:
    if request.with_steps:
        await call.require("read", "contents")
    async with call.context.store.read() as tx:
        rows = await automations.page(tx, None, "", 2**62)
        removed = await automations.page(tx, "removed", "", 2**62)
        held = await _held_kernels(tx)
        running = await recent.running_keys(tx) if removed else set()
    name = "removed" if request.removed else "overview"
    listing = (tx.workspace_id, name, request.search, request.under)
    start = 0 if request.cursor is None else int(read_cursor(listing, request.cursor, int))
    end = start + request.limit
    if request.search or request.under:
        rows, removed = await asyncio.to_thread(
            lambda: [
                [row for row in some if _matches(row, request, call.context.workspace)]
                for some in (rows, removed)
            ]
        )
    if request.removed:
        rows = sorted(removed, key=lambda row: (row.key not in running, -row.last_started_ms))
    else:
        rows.sort(key=_urgency)
        rows[start:end] = await rechecked(call, rows[start:end])
        rows = sorted((as_shown(call, row) for row in rows), key=_urgency)
    page = rows[start:end]
    keys = [row.key for row in page]
    async with call.context.store.read() as tx:
        newest = await occurrences.newest_of_each(tx, keys)
        outcomes = await recent.outcomes(tx, keys, RECENT_OUTCOMES)
    return dashboard.OverviewPage(
        automations=[
            dashboard.Standing(
                **replies.summary(row, newest.get(row.key)),
                limit_notes=notes_on(row, call.context.settings.site.limits),
                recent=outcomes.get(row.key, []),
            )
            for row in page
        ],
        total=len(rows),
        held=held,
        troubled=sum(map(_is_troubled, rows)),
        late=sum(bool(row.late_position) for row in rows if not row.removed),
        with_failed_checks=sum(bool(row.failed_checks) for row in rows if not row.removed),
        removed=len(removed),
        removed_running=sum(row.key in running for row in removed),
        now_ms=tx.now_ms,
        next_cursor=write_cursor(listing, end) if end < len(rows) else None,
    )


async def _held_kernels(tx: Transaction) -> list[dashboard.HeldKernel]:
    found = []
    for hold in await holds.every(tx):
        owner = await automations.get(tx, hold.key)
        run = await occurrences.get(tx, hold.occurrence_id)
        if run and run.keeps(hold) and (run.finished_at_ms or hold.number == run.attempt):
            title = rule.title if owner and (rule := owner.readable_rule) else None
            whose = {"key": hold.key, "title": title, "occurrence_id": hold.occurrence_id}
            found.append(dashboard.HeldKernel.model_validate(vars(replies.held(hold)) | whose))
    return found


def _is_troubled(row: AutomationRow) -> bool:
    signs = row.attention_id, row.blocked, row.failures, row.late_position, row.failed_checks
    return not row.removed and any(signs)


def _urgency(row: AutomationRow) -> tuple[int, int, str]:
    """What waits for a person, then other trouble, latest first. The rest stay in key order."""
    if not _is_troubled(row):
        return 2, 0, row.key
    return 0 if row.attention_id else 1, -row.last_started_ms, row.key


def _matches(row: AutomationRow, request: dashboard.Overview, workspace: Workspace) -> bool:
    rule = replies.definition_of(row.definition).get("automation", {})
    action = rule.get("action", {})
    path = action.get("path") or action.get("workflow", {}).get("path") or ""
    has_steps = request.with_steps and path and "workflow" in action
    paths = [
        path,
        *(file.seen_from(path) for file in (step_files(workspace, path) if has_steps else [])),
    ]
    is_under = any(f"{each}/".startswith(f"{request.under}/") for each in paths)
    if request.under not in (None, ".") and not is_under:
        return False
    names = [action.get("workflow", {}).get("key"), action.get("toolId"), action.get("model")]
    target = next(filter(None, names), path)
    text = f"{row.key} {rule.get('title', '')} {target} {row.pack_key or ''}".casefold()
    return all(word in text for word in request.search.casefold().split())
