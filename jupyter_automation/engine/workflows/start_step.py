"""Starts one step of a workflow: claims it for a worker, or performs its operation."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from math import ceil

from ulid import ULID

from ...actions.workflow.target import resolve_step
from ...exchange.folder import AttemptFolder
from ...exchange.messages import Result
from ...model.declaration import DEFAULT_TIMEOUT_SECONDS, PROMPT_TIMEOUT_SECONDS, Declaration, Rule
from ...model.diagnostics import errors_in
from ...model.errors import AutomationError
from ...model.events import FINISHED
from ...model.json_values import MAX_DECLARATION_BYTES, JsonObject, check_limits, compact
from ...model.manifests import Step
from ...model.operations import OPERATIONS
from ...model.references import Absent, fill
from ...model.releases import Catalog, Frozen
from ...store import automations, occurrences, releases, steps
from ...store.occurrences import OccurrenceRow
from ...store.steps import StepRow
from ...store.transaction import Transaction
from .. import targets
from ..context import Context
from ..executors.local import Launcher
from ..runs import recency
from ..runs.job import JobOrder, mark_running, offer, room_on
from . import progress

Perform = Callable[[str, JsonObject], Awaitable[JsonObject]]


@dataclass(frozen=True)
class StepContext:
    occurrence: OccurrenceRow
    rule: Rule  # As it was when the occurrence started.
    frozen: Frozen
    step: Step
    scope: JsonObject
    seconds_left: int

    def inputs(self) -> JsonObject:
        try:
            inputs = fill(self.step.inputs, self.scope)
        except Absent as reference:
            raise AutomationError(
                "invalid_definition", f"{reference} has no value. Record it in that step."
            ) from None
        check_limits(inputs, "The step's input", MAX_DECLARATION_BYTES)
        return inputs


async def _context_of(tx: Transaction, row: StepRow) -> StepContext | None:
    occurrence = await occurrences.get(tx, row.occurrence_id)
    release = await releases.get(tx, row.release_id)
    if occurrence is None or release is None or await steps.get(tx, row.row_id) != row:
        return None
    definition = await automations.revision(tx, row.key, occurrence.revision_id)
    rule = Declaration.model_validate(json.loads(definition or "")).automation
    frozen, rows = await releases.with_files(tx, release), await steps.of(tx, row.occurrence_id)
    inputs = (await occurrences.detail(tx, occurrence))["inputs"]
    limit = rule.action.timeout_seconds or DEFAULT_TIMEOUT_SECONDS
    return StepContext(
        occurrence,
        rule,
        frozen,
        next(step for step in release.workflow.steps if step.id == row.step_id),
        progress.scope_of(frozen, occurrence, inputs, rule.timezone, rows),
        ceil(limit - progress.spent_ms(row, rows) / 1000),
    )


async def claim(context: Context, launcher: Launcher, row: StepRow) -> AttemptFolder | None:
    async with context.store.read() as tx:
        if (now := await _context_of(tx, row)) is None:
            return None
        state, catalog = await automations.document(tx, row.key, "state"), Catalog()
        owner = await automations.get(tx, row.key)
        if tool := now.step.tool:
            pack_key = owner.pack_key if owner else None
            catalog = await releases.gather(tx, [("tool", tool.id, tool.revision)], (), pack_key)
    if now.seconds_left <= 0:
        summary = "The workflow's time was used up before this step. Raise timeoutSeconds."
        await _settle(context, row, {"status": "timed_out", "summary": summary})
        return None
    try:
        if problem := targets.unknown_executor(context, row.executor):
            raise AutomationError("dependency_unavailable", problem)
        inputs = now.inputs()
        found, target, job = await asyncio.to_thread(
            resolve_step, now.frozen, now.step, inputs, context.workspace, catalog
        )
        if job is None:
            raise AutomationError(errors_in(found)[0].code, errors_in(found)[0].message)
    except AutomationError as failure:
        await _settle(context, row, _refused(failure))
        return None
    usual = PROMPT_TIMEOUT_SECONDS if now.step.prompt else now.seconds_left
    timeout = min(now.seconds_left, now.step.timeout_seconds or usual)
    order = JobOrder(
        tx.workspace_id,
        now.occurrence,
        now.rule.timezone,
        state,
        job,
        timeout,
        row.executor,
        inputs,
        now.step.strict or getattr(now.rule.action, "strict", False),
        owner is not None and recency.may_replace_latest(owner, now.occurrence),
        row.step_id,
    )
    folder = await offer(context, launcher, order)
    async with context.store.write() as tx:
        if await steps.get(tx, row.row_id) == row and await room_on(tx, context, row.executor) > 0:
            mark_running(tx, context, row, folder)
            row.fingerprint = progress.fingerprint(now.frozen, now.step, inputs)
            row.result = compact({"inputs": inputs, "target": target and target.to_wire()})
            await steps.save(tx, row)
            if owner := await automations.get(tx, row.key):
                owner.last_started_ms = tx.now_ms
                await automations.save(tx, owner)
            return folder
    folder.delete()
    return None


async def operate(context: Context, perform: Perform, row: StepRow) -> None:
    """Needs no claim: its request id makes any repeat, by any server, a replay."""
    async with context.store.write() as tx:
        if (now := await _context_of(tx, row)) is None:
            return
        if row.status == "queued":
            mark_running(tx, context, row, None)
            with suppress(AutomationError):  # The step then fails, below.
                row.fingerprint = progress.fingerprint(now.frozen, now.step, now.inputs())
            await steps.save(tx, row)
    try:
        result = await _perform_once(perform, now)
    except AutomationError as failure:
        if failure.code == "store_unavailable":
            raise
        result = _refused(failure)
    await targets.unblock_listeners(context, FINISHED)
    async with context.store.write() as tx:
        if (current := await steps.get(tx, row.row_id)) and current.status == "running":
            await progress.end_step(tx, context.settings, current, result)


async def _perform_once(perform: Perform, now: StepContext) -> Result:
    operation, inputs = OPERATIONS[now.step.operation or ""], now.inputs()
    if now.occurrence.rehearsal and operation.permission != "read":
        summary = f"A rehearsal does not {operation.name}"
        return {"status": "skipped", "reason": "rehearsal", "summary": summary}
    occurrence_id, fields = now.occurrence.occurrence_id, operation.params.model_fields

    async def request(seed: str) -> JsonObject:
        tail = sha256(f"{occurrence_id}:{now.step.id}{seed}".encode()).digest()[:10]
        request_id = ULID.from_bytes(ULID.from_str(occurrence_id).bytes[:6] + tail)
        ours = {"client_request_id": str(request_id), "caused_by": occurrence_id}
        own = {fields[name].alias or name: value for name, value in ours.items() if name in fields}
        return await perform(operation.name, inputs | own)

    try:
        outputs = await request("")
    except AutomationError as failure:
        if failure.code != "request_conflict":
            raise
        # An earlier attempt asked for something else, so this is a request of its own.
        outputs = await request(compact([operation.name, inputs], sort_keys=True))
    return {"status": "succeeded", "summary": f"Did {operation.name}", "outputs": outputs}


def _refused(failure: AutomationError) -> Result:
    return {
        "status": "failed",
        "reason": failure.code,
        "summary": failure.message.split("\n")[0],
        "error": {"name": failure.code, "message": failure.message, "cell": None},
    }


async def _settle(context: Context, row: StepRow, result: Result) -> None:
    async with context.store.write() as tx:
        if await steps.get(tx, row.row_id) == row:
            await progress.end_step(tx, context.settings, row, result)
