"""`attach_kernel`, `save_edits`, `continue_occurrence` and `release_kernel`."""

import asyncio
import json
import time
from typing import NamedTuple
from urllib.parse import quote

from ...actions.notebook import mending
from ...actions.notebook.resuming import SourceConflict, first_cell
from ...actions.notebook.source import read_source
from ...actions.workspace import Workspace
from ...engine.holds.watch import release
from ...engine.runs import retries
from ...exchange.files import why_refused
from ...exchange.holds import HeldKernel
from ...exchange.outputs import write_output
from ...model import holds as wire
from ...model import records
from ...model.diffs import line_diff
from ...model.errors import AutomationError
from ...model.json_values import compact
from ...store import attempts, holds, occurrences
from ...store.automations import AutomationRow
from ...store.holds import HoldRow
from ...store.occurrences import REQUESTED, OccurrenceRow
from ...store.transaction import Transaction
from .. import replies
from ..checks import check_may_queue, check_target, refuse_if_in_flight
from ..plans import checked_hash
from ..request import Call, find, find_occurrence, once
from .control import awaited

SETTLE_SECONDS = 0.5  # For the worker to hear that a cell has just ended.


class _Found(NamedTuple):
    automation: AutomationRow
    occurrence: OccurrenceRow
    hold: HoldRow
    kernel: HeldKernel

    @property
    def source(self) -> str:
        """A notebook may have been moved since."""
        own = getattr(self.automation.rule.action, "path", None)
        return own if own and not self.hold.step_id else self.kernel["source"]

    @property
    def is_published(self) -> bool:
        return not self.automation.rule.action.paths(self.automation.key)

    @property
    def runs_saved_file(self) -> bool:
        return not (self.is_published or self.kernel.get("is_from_git"))


async def _find_hold(tx: Transaction, request: wire.OfHold) -> tuple[OccurrenceRow, HoldRow]:
    occurrence = await find_occurrence(tx, request.key, request.occurrence_id)
    if occurrence.status in records.UNFINISHED and occurrence.read_continuing():
        raise AutomationError("already_running", "It is being continued. Wait, or cancel it.")
    for hold in await holds.of(tx, occurrence.occurrence_id):
        is_step = request.step in (None, hold.step_id)
        if is_step and request.item in (None, hold.item - 1) and occurrence.keeps(hold):
            return occurrence, hold
    tries = await attempts.of(tx, occurrence.occurrence_id)
    failed = [each for each in tries if each.reason == "cell_error" and each.claim]
    raise _not_held((await attempts.detail(tx, failed[-1])).get("released") if failed else None)


def _not_held(why: str | None) -> AutomationError:
    cause = f"Its kernel was released. {why}" if why else "No such kernel is held."
    return AutomationError("not_found", f"{cause} Use retry_occurrence to run it from the start.")


async def _find(call: Call, tx: Transaction, request: wire.OfHold) -> _Found:
    automation = await find(tx, request.key)
    occurrence, hold = await _find_hold(tx, request)
    if hold.host != call.context.settings.host:
        message = f"The kernel is held on the host {hold.host}. Use a server there."
        raise AutomationError("dependency_unavailable", message)
    why, kernel = hold.files.why_released(), hold.files.kernel()
    if why or not kernel or occurrence.activation_id != automation.activation_id:
        raise _not_held(why)
    if automation.readable_rule is None:
        raise AutomationError("dependency_unavailable", automation.blocked or "Apply it again.")
    return _Found(automation, occurrence, hold, kernel)


async def attach_kernel(call: Call, request: wire.OfHold) -> wire.AttachedKernel:
    await call.require("read", "contents")
    async with call.context.store.read() as tx:
        _, _, hold, kernel = found = await _find(call, tx, request)
    if (attach := call.engine.attach_kernel) is None:
        raise AutomationError("dependency_unavailable", "This is no Jupyter server. Use one.")
    await asyncio.to_thread(_restore_copy, call.context.workspace, hold)
    try:
        await attach(hold.files, kernel, hold.path)
    except FileNotFoundError:  # It has just ended, and its connection file went with it.
        raise _not_held(hold.files.why_released()) from None
    hold.files.raise_flag("wanted")
    return wire.AttachedKernel(
        kernel_id=kernel["kernel_id"],
        path=hold.path,
        url=call.context.settings.link_prefix + quote(hold.path),
        cell_id=kernel["cell_id"],
        source_path=found.source,
        connection_file=kernel["connection_file"],
        held=replies.held(hold),
    )


def _restore_copy(workspace: Workspace, hold: HoldRow) -> None:
    if not (workspace.root / hold.path).exists() and (copy := hold.files.read("copy")):
        hold.files.write("bases", {cell["id"]: cell["source"] for cell in copy["cells"]})
        write_output(workspace.root, hold.path, json.dumps(copy).encode())


@once
async def save_edits(call: Call, request: wire.SaveEdits) -> wire.SavedEdits:
    await call.require("read" if request.dry_run else "write", "contents")
    workspace = call.context.workspace
    if request.dry_run:
        async with call.context.store.read() as tx:
            found = await _find(call, tx, request)
        return await asyncio.to_thread(_save_edits, workspace, found, request)
    async with call.change() as tx:
        found = await _find(call, tx, request)
        reply = await asyncio.to_thread(_save_edits, workspace, found, request)
        return await call.remember(tx, reply)


def _save_edits(workspace: Workspace, found: _Found, request: wire.SaveEdits) -> wire.SavedEdits:
    files, path, bases = found.hold.files, found.source, found.hold.files.read("bases") or {}
    copy = workspace.root / found.hold.path
    made, left_out = mending.edits_in(copy, bases, found.kernel["positions"])
    if made and found.kernel.get("is_from_git"):
        raise AutomationError(
            "source_conflict",
            "This runs a git ref, which no edit here changes. Commit the fix to that ref, "
            "push it if you fetch, and continue without the working copy's edits.",
        )
    if made and found.is_published:
        raise AutomationError(
            "source_conflict",
            "This step runs a published version, which no edit changes. "
            "Mend the variables by hand and continue, or publish a new version and retry.",
        )
    cells = read_source(workspace, path).cells if found.runs_saved_file else []
    edits = mending.placed(made, [cell["source"] for cell in cells], path)
    plan_hash = checked_hash([path, edits], request.expected_plan_hash, "A notebook")
    if not request.dry_run:
        try:
            if edits:
                mending.write_edits(workspace, path, edits)
            files.write("bases", bases | {each.cell_id: each.after for each in made})
        except OSError as error:
            message = f"{path} cannot be written: {why_refused(error)}. Check its permissions."
            raise AutomationError("forbidden", message) from None
    after = {each.position: each.after for each in edits}
    code = [(n, after.get(n, c["source"])) for n, c in enumerate(cells, 1) if "outputs" in c]
    changed = (n for (n, text), ran in zip(code, found.kernel["ran"], strict=False) if text != ran)
    return wire.SavedEdits(
        source_path=path,
        edits=[wire.CellEdit(cell=e.position, diff=line_diff(e.before, e.after)) for e in edits],
        left_out=left_out,
        from_cell=next(changed, None),
        dry_run=request.dry_run,
        plan_hash=plan_hash,
    )


async def continue_occurrence(
    call: Call, request: wire.ContinueOccurrence
) -> records.OneOccurrence:
    return await awaited(call, await _queue(call, request), request.wait_seconds)


@once
async def _queue(call: Call, request: wire.ContinueOccurrence) -> records.OneOccurrence:
    async def check(tx: Transaction) -> _Found:
        found = await _find(call, tx, request)
        check_may_queue(call, found.automation)
        if not found.occurrence.held:
            message = "Other steps of it are still running. Wait until they end, or cancel it."
            raise AutomationError("already_running", message)
        if bool(found.hold.step_id) != (found.automation.rule.action.type == "workflow.start"):
            raise AutomationError("source_conflict", "It now runs something else. Retry it.")
        return found

    async with call.context.store.read() as tx:
        found = await check(tx)
    await check_target(call, found.automation)
    if found.runs_saved_file:
        await asyncio.to_thread(_check_source, call.context.workspace, found, request.from_cell)
    await _refuse_if_busy(found.occurrence.held)
    await refuse_if_in_flight(call, request.key, request.occurrence_id)
    async with call.change() as tx:
        _, occurrence, hold, _ = await check(tx)
        tries = await attempts.of(tx, occurrence.occurrence_id, with_items=False)
        whole = next(each for each in tries if each.number == hold.number and not each.step_id)
        # All go on, or the others would start afresh. Items of one step share its notebook.
        kernels = [
            {"folder": each.folder, "step_id": each.step_id, "item": each.item}
            | {"from_cell": request.from_cell if each.step_id == hold.step_id else None}
            for each in occurrence.held
        ]
        retries.queue_again(occurrence, "Waiting to continue", None)
        plan = {"attempt": occurrence.attempt, "kernels": kernels}
        occurrence.continuing = compact(plan | {"inputs": whole.read_report()["inputs"]})
        occurrence.lane, occurrence.queued_at_ms, occurrence.parallel = REQUESTED, tx.now_ms, 1
        await occurrences.save(tx, occurrence)
        reply = records.OneOccurrence(occurrence=replies.occurrence(occurrence))
        return await call.remember(tx, reply)


def _check_source(workspace: Workspace, found: _Found, from_cell: int | None) -> None:
    cells = read_source(workspace, found.source).cells
    sources = [cell["source"] if cell["cell_type"] == "code" else None for cell in cells]
    try:
        first_cell(found.kernel["ran"], sources, from_cell)
    except SourceConflict as conflict:
        code = "invalid_request" if from_cell else "source_conflict"
        raise AutomationError(code, str(conflict)) from None


async def _refuse_if_busy(rows: list[HoldRow]) -> None:
    deadline = time.monotonic() + SETTLE_SECONDS
    while any((use := each.files.use()) and use["is_busy"] for each in rows):
        if time.monotonic() > deadline:
            raise AutomationError(
                "already_running",
                "A cell that was started by hand is running in the kernel. "
                "Wait for it, interrupt it, or leave the debugger.",
            )
        await asyncio.sleep(0.02)


@once
async def release_kernel(call: Call, request: wire.ReleaseKernel) -> records.OneOccurrence:
    """With no step named, all of the occurrence's."""
    async with call.change() as tx:
        await _find_hold(tx, request)
        for hold in await holds.of(tx, request.occurrence_id):
            if request.step in (None, hold.step_id) and request.item in (None, hold.item - 1):
                await release(tx, hold, "It was released on request.")
        occurrence = await find_occurrence(tx, request.key, request.occurrence_id)
        reply = records.OneOccurrence(occurrence=replies.occurrence(occurrence))
        return await call.remember(tx, reply)
