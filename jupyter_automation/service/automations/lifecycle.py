"""`pause`, `resume`, `remove`, `purge` and `move_workspace`."""

import asyncio
import os

from ...engine import retention
from ...engine.runs import finish
from ...engine.runs.cancelling import request_cancel
from ...engine.triggers.schedules import record_slots
from ...exchange.files import may_be_in_use
from ...model import params, records
from ...model.errors import AutomationError, quoted, suggestion
from ...store import (
    attempts,
    automations,
    channels,
    occurrences,
    packs,
    releases,
    seen_files,
    workspaces,
)
from ...store.automations import AutomationRow
from ...store.transaction import Transaction
from .. import replies
from ..checks import attention_required, refuse_if_in_flight
from ..request import Call, find_guarded, once, refuse_if_packed
from .suspended import as_shown


async def set_paused(call: Call, tx: Transaction, row: AutomationRow) -> bool:
    if row.paused:
        return False
    await record_slots(tx, call.context.settings, row)
    row.paused = "Paused on request."
    await automations.save(tx, row)
    return True


@once
async def pause(call: Call, request: params.Guarded) -> records.Acknowledgement:
    async with call.change() as tx:
        row = await find_guarded(tx, request)
        changed = await set_paused(call, tx, row)
        return await call.remember(tx, replies.acknowledgement(row, changed=changed))


@once
async def resume(call: Call, request: params.Resume) -> records.Acknowledgement:
    acknowledged = request.acknowledge_occurrence_id
    if acknowledged:
        async with call.context.store.read() as tx:
            await find_guarded(tx, request)
        await refuse_if_in_flight(call, request.key, acknowledged)
    async with call.change() as tx:
        row = await find_guarded(tx, request)
        if row.attention_id and row.attention_id != acknowledged:
            raise attention_required(row)
        if changed := row.paused is not None:
            await record_slots(tx, call.context.settings, row)
            row.paused = row.attention_id = None
            row.failures_at_resume = row.failures
            await automations.save(tx, row)
        reply = replies.acknowledgement(as_shown(call, row), changed=changed)
        return await call.remember(tx, reply)


@once
async def remove(call: Call, request: params.Remove) -> records.Acknowledgement:
    async with call.change() as tx:
        row = await find_guarded(tx, request)
        if not row.unlisted:
            refuse_if_packed(row)
        await record_slots(tx, call.context.settings, row)
        row.removed = 1
        row.next_due_ms = row.event = row.blocked = row.attention_id = None
        await seen_files.replace(tx, row.key, {})
        await automations.save(tx, row)
        queued = await occurrences.page(tx, row.key, "queued")
        await finish.cancel_queued(tx, call.context.settings, queued, finish.REMOVED)
        if request.cancel_running:
            for running in await occurrences.page(tx, row.key, "running"):
                await request_cancel(tx, call.context.settings, running)
        reply = await call.remember(tx, replies.acknowledgement(row, changed=True))
    call.context.alarm.report_ending()
    return reply


@once
async def purge(call: Call, request: params.Guarded) -> records.Purged:
    async def check(tx: Transaction) -> None:
        if not (await find_guarded(tx, request, even_removed=True)).removed:
            raise AutomationError(
                "invalid_request", f"{quoted(request.key)} is in use. Remove it first."
            )
        if await occurrences.page(tx, request.key, "running"):
            raise AutomationError(
                "invocation_in_flight",
                f"{quoted(request.key)} is still running. Wait, or cancel it.",
            )

    async with call.context.store.read() as tx:
        await call.check_unanswered(tx)
        await check(tx)
        with_files = await attempts.with_files(tx, request.key)
    root = call.context.workspace.root
    try:  # Files first: without their rows, nothing would say that they are ours.
        files = await asyncio.to_thread(retention.delete_all_files, root, request.key, with_files)
    except OSError as error:
        remedy = "Close any program that has it open. " * may_be_in_use(error)
        raise AutomationError(
            "forbidden",
            f"An output file cannot be deleted: {error}. {remedy}Check its permissions.",
        ) from None
    async with call.change() as tx:
        await check(tx)
        count = await occurrences.count_history(tx, request.key)
        await automations.purge(tx, request.key)
        return await call.remember(
            tx, records.Purged(key=request.key, occurrences=count, files=files)
        )


@once
async def move_workspace(call: Call, request: params.MoveWorkspace) -> records.Moved:
    root = os.path.realpath(request.from_root)
    async with call.change() as tx:
        old = await workspaces.find_other(tx, os.path.normpath(request.from_root))
        if (old := old or await workspaces.find_other(tx, root)) is None:
            known = [root for root, _ in await workspaces.others_with_schedules(tx)]
            raise AutomationError(
                "not_found",
                f"fromRoot: You have no other workspace there. {suggestion(root, known)}",
            )
        keys = await automations.keys(old)
        for name, _ in (await channels.urls(old)).items() & (await channels.urls(tx)).items():
            await channels.delete(old, name)  # The same in both, so no clash.
        if clashes := sorted(await _names(old) & await _names(tx)):
            raise AutomationError(
                "source_conflict",
                f"Both workspaces have {', '.join(clashes[:10])}. "
                "Remove and purge one of each, or move to a new folder.",
            )
        if await occurrences.count(old, "running"):
            raise AutomationError(
                "invocation_in_flight",
                "The old workspace has a running occurrence. Serve its folder until that ends.",
            )
        await workspaces.take_over(tx, old)
        return await call.remember(tx, records.Moved(keys=keys))


async def _names(tx: Transaction) -> set[str]:
    return {
        *await automations.keys(tx),
        *(f"the channel {name}" for name in await channels.urls(tx)),
        *(f"the pack {pack.key}" for pack in await packs.page(tx)),
        *(f"the workflow {name}" for name in await releases.names(tx, "workflow")),
        *(f"the tool {name}" for name in await releases.names(tx, "tool")),
    }
