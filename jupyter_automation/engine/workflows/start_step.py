"""Starts one step of a workflow: claims it for a worker, or performs its operation."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace
from math import ceil

from ...actions.resolution import Request
from ...actions.workflow.check import resolve_step
from ...exchange.messages import Result
from ...model.diagnostics import errors_in
from ...model.errors import AutomationError
from ...model.fields import DEFAULT_TIMEOUT_SECONDS
from ...model.json_values import MAX_DECLARATION_BYTES, JsonObject, check_limits
from ...model.manifests import Step
from ...model.references import Absent, fill, parts_of
from ...model.releases import tools_of
from ...model.site import SiteLimits
from ...store import attempts, automations, items, occurrences, releases
from ...store.attempts import AttemptRow
from ...store.items import ItemRow
from ...store.transaction import Transaction
from .. import targets
from ..context import Context
from ..holds import attempts as held
from ..notifications.channels import read_channels
from ..runs import results
from ..runs.job import JobOrder, mark_running, offer, room_on
from ..site.limits import held_seconds
from .operations import Operations, perform_once
from .plan import Plan


@dataclass(frozen=True)
class StepContext:
    plan: Plan
    step: Step
    item: ItemRow | None

    def seconds_left(self, site: SiteLimits) -> int:
        limit = held_seconds(self.plan.rule.action.timeout_seconds or DEFAULT_TIMEOUT_SECONDS, site)
        return ceil(limit - self.plan.spent_ms(self.step) / 1000)

    def inputs(self) -> JsonObject:
        scope = self.plan.scope(self.step)
        if self.item:
            scope |= {"item": self.item.read_value(), "index": self.item.position}
        try:
            inputs = fill(self.step.inputs, scope)
        except Absent as reference:
            is_of_item = parts_of(str(reference))[0] == "item"
            remedy = "Give each item one." if is_of_item else "Record it in that step."
            raise AutomationError(
                "invalid_definition", f"{reference} has no value. {remedy}"
            ) from None
        check_limits(inputs, "The step's input", MAX_DECLARATION_BYTES)
        return inputs


async def _context_of(tx: Transaction, attempt: AttemptRow) -> StepContext | None:
    """None if the attempt has moved on since it was read."""
    occurrence = await occurrences.get(tx, attempt.occurrence_id)
    if not occurrence or await attempts.get(tx, attempt.attempt_id) != attempt:
        return None
    plan = await Plan.of(tx, occurrence)
    item = await items.get(tx, attempt.attempt_id) if attempt.item else None
    return StepContext(plan, plan.steps[attempt.step_id], item)


async def claim(context: Context, queued: AttemptRow) -> AttemptRow | None:
    async with context.store.read() as tx:
        await read_channels(context, tx)  # So that no variable gives the step a channel's URL.
        now, owner = await _context_of(tx, queued), await automations.get(tx, queued.key)
        if now is None or owner is None:
            return None
        state, step = await automations.document(tx, queued.key, "state"), now.step
        catalog = await releases.gather(tx, tools_of([step]), (), owner.pack_key)
        resume = held.resume_of(now.plan.occurrence, queued)
        hold = await held.usable(tx, resume, queued) if resume else None
    if resume and not hold:
        await results.commit(context, queued, held.GONE)
        return None
    if (seconds_left := now.seconds_left(context.settings.site.limits)) <= 0:
        summary = "The workflow's time was used up before this step. Raise timeoutSeconds."
        await results.commit(context, queued, {"status": "timed_out", "summary": summary})
        return None
    try:
        if problem := targets.unknown_executor(context, queued.executor):
            raise AutomationError("dependency_unavailable", problem)
        inputs = now.inputs()
        plan, checkout = now.plan, now.plan.checkout(step)
        workspace = replace(context.workspace, executor=queued.executor)
        request = Request(workspace, catalog, inputs, occasion="start", checkout=checkout)
        found = await asyncio.to_thread(resolve_step, plan.frozen, step, request, plan.rule.action)
        if faults := errors_in(found.diagnostics):
            raise AutomationError(faults[0].code, faults[0].message)
    except AutomationError as failure:
        await results.commit(context, queued, _refused(failure))
        return None
    fingerprint = now.plan.fingerprint(step, inputs)
    attempt = replace(queued, state_version=(hold or owner).state_version, fingerprint=fingerprint)
    timeout, job = min(seconds_left, step.limit_seconds or seconds_left), found.jobs[0]
    rule, occurrence = now.plan.rule, now.plan.occurrence
    is_strict = step.strict or getattr(rule.action, "strict", False)
    repeats = bool(step.retry and queued.repeat + 1 < step.retry.attempts)
    order = JobOrder(
        owner, occurrence, attempt, rule, state, job, inputs, timeout, is_strict, now.item, repeats
    )
    folder = await offer(context, tx.workspace_id, order)
    async with context.store.write() as tx:
        is_unchanged = await attempts.get(tx, queued.attempt_id) == queued
        if is_unchanged and await room_on(tx, context, queued.executor) > 0:
            await mark_running(tx, context, attempt, folder, found.target, inputs)
            return attempt
    folder.delete()
    return None


async def operate(context: Context, operations: Operations, attempt: AttemptRow) -> None:
    """Needs no claim: its request id makes any repeat, by any server, a replay."""
    async with context.store.write() as tx:
        if (now := await _context_of(tx, attempt)) is None:
            return
        if attempt.status == "queued":
            inputs = {}
            with suppress(AutomationError):  # The step then fails, below.
                inputs = now.inputs()
                attempt.fingerprint = now.plan.fingerprint(now.step, inputs)
            await mark_running(tx, context, attempt, None, None, inputs)
    try:
        result = await perform_once(
            operations, now.plan.occurrence, now.step, now.inputs(), attempt.item
        )
    except AutomationError as failure:
        if failure.code == "store_unavailable":
            raise
        result = _refused(failure)
    await results.commit(context, attempt, result)


def _refused(failure: AutomationError) -> Result:
    return {
        "status": "failed",
        "reason": failure.code,
        "summary": failure.message.split("\n")[0],
        "error": {"name": failure.code, "message": failure.message, "cell": None},
    }
