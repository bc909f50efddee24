"""Moves a workflow's steps along, each move in the transaction that caused it."""

import asyncio
from dataclasses import replace

from ...exchange.messages import Result
from ...model.declaration import Rule
from ...model.json_values import JsonObject, compact
from ...model.manifests import Step
from ...model.releases import Frozen
from ...store import attempts, automations, items, occurrences, releases, steps
from ...store.attempts import AttemptRow
from ...store.occurrences import OccurrenceRow
from ...store.steps import StepRow
from ...store.transaction import Transaction
from ..context import Settings
from ..holds.attempts import resume_of
from ..runs import finish, retries
from ..runs.statuses import move
from . import conditions, fan_out
from .conditions import Verdict
from .plan import OPEN, Plan
from .result import result_of


async def begin(
    tx: Transaction,
    settings: Settings,
    occurrence: OccurrenceRow,
    rule: Rule,
    frozen: Frozen,
    inputs: JsonObject,
) -> None:
    """A retry keeps each step that succeeded, unless it or what it was given has changed."""
    earlier = {row.step_id: row.last for row in await steps.of(tx, occurrence.occurrence_id)}
    plan = Plan(occurrence, rule, await releases.keep(tx, frozen), inputs, {})
    as_before: set[str] = set()
    for position, step in enumerate(frozen.release.workflow.in_order()):
        old, verdict = earlier.get(step.id), await _verdict(plan, step)
        attempt = replace(
            occurrence.new_attempt(step.id),
            kind=step.kind,
            status="waiting",
            summary="Waiting for the steps that it needs",
            executor=None if step.needs_server else occurrence.current.executor,
        )
        if old and verdict and as_before >= {*step.needs}:
            is_same = old.fingerprint == plan.fingerprint(step, verdict.given)
            if (old.status, verdict.status) == ("succeeded", "queued") and is_same:
                attempt = old
            if attempt is old or old.status == verdict.status == "skipped":
                as_before.add(step.id)
        if attempt is not old:
            if old and old.status == "succeeded":  # So all of its items run again.
                await items.replace(tx, old, [])
            await _follow(tx, plan, step, attempt, verdict)
        place = step.id, position, compact(step.needs), plan.frozen.release.release_id
        plan.rows[step.id] = StepRow(occurrence.occurrence_id, *place, attempt.attempt_id)
        plan.rows[step.id].last = attempt
    await steps.replace(tx, occurrence.occurrence_id, [*plan.rows.values()])
    await _save_or_end(tx, settings, occurrence, [row.last for row in plan.rows.values()])


async def _verdict(plan: Plan, step: Step) -> Verdict | None:
    verdict = conditions.by_needs(plan, step)
    if verdict is None or verdict.status != "queued":
        return verdict
    if step.for_each is None and step.condition is None:
        return conditions.by_values(step, plan.scope(step))
    return await asyncio.to_thread(conditions.by_values, step, plan.scope(step))


async def _follow(
    tx: Transaction, plan: Plan, step: Step, attempt: AttemptRow, verdict: Verdict | None
) -> None:
    if verdict:
        verdict.pass_on(attempt)
    if verdict and verdict.status == "queued":
        move(attempt, "queued", verdict.summary)
        attempt.queued_at_ms = tx.now_ms
        if verdict.items is not None:
            attempt.fingerprint = plan.fingerprint(step, verdict.given)
            await fan_out.expand(tx, plan, step, attempt, verdict.items)
    await attempts.save(tx, attempt)


async def end_step(
    tx: Transaction,
    settings: Settings,
    occurrence: OccurrenceRow,
    ended: AttemptRow,
    result: Result,
) -> None:
    """Or an item of one."""
    detail = await finish.close(tx, ended, result)
    if "state" in result:  # Only its changes, since steps beside it may make others.
        before, after = await automations.document(tx, ended.key, "state"), result["state"]
        detail["state_set"] = {k: v for k, v in after.items() if before.get(k, ...) != v}
        detail["state_unset"] = [name for name in before if name not in after]
    await attempts.save(tx, ended, detail)
    if occurrence.current.cancel_requested_ms is not None:
        await _wind_down(tx, settings, occurrence)
        return
    plan = await Plan.of(tx, occurrence)
    own, whole = plan.steps[ended.step_id], plan.rows[ended.step_id].last
    if not resume_of(occurrence, ended) and await _queue_again(tx, own, ended):
        return
    if ended.item:
        await fan_out.go_on(tx, own, whole)
    if whole.status in OPEN:
        return
    for row in plan.rows.values():
        step = plan.steps[row.step_id]
        if row.last.status == "waiting" and (verdict := await _verdict(plan, step)):
            await _follow(tx, plan, step, row.last, verdict)
    await _save_or_end(tx, settings, occurrence, [row.last for row in plan.rows.values()])


async def _queue_again(tx: Transaction, step: Step, ended: AttemptRow) -> bool:
    """By the step's own `retry`. What may have had its effect is never repeated unasked."""
    tries = ended.repeat + 1
    is_wanted = ended.status in ("failed", "timed_out") and ended.started_at_ms is not None
    if not (is_wanted and step.retry and tries < step.retry.attempts):
        return False
    summary = f"Waiting to retry after try {tries} of {step.retry.attempts}: {ended.summary}"
    not_before_ms = tx.now_ms + retries.delay_ms(step.retry, tries)
    again = ended.another(ended.item, tries, summary=summary, not_before_ms=not_before_ms)
    report = ended.read_report()
    again.report = compact({name: report.get(name) for name in ("condition", "item_digest")})
    await attempts.save(tx, again)
    await steps.point_to(tx, ended, again)
    return True


async def cancel(tx: Transaction, settings: Settings, occurrence: OccurrenceRow) -> None:
    rows = [a for a in await attempts.of(tx, occurrence.occurrence_id) if a.status in OPEN]
    for attempt in (steps_and_items := [each for each in rows if each.step_id]):
        if attempt.status == "running":
            attempt.cancel_requested_ms = occurrence.current.cancel_requested_ms
        else:
            move(attempt, "cancelled", "Cancelled before it began")
    await attempts.update(tx, *steps_and_items)
    await _wind_down(tx, settings, occurrence)


async def _wind_down(tx: Transaction, settings: Settings, occurrence: OccurrenceRow) -> None:
    """It needs no plan, so that a workflow whose stored one is damaged can be cancelled too."""
    lasts = [row.last for row in await steps.of(tx, occurrence.occurrence_id)]
    for step in lasts:
        if step.item_count is not None and step.status == "running":
            await fan_out.go_on(tx, None, step)
    await _save_or_end(tx, settings, occurrence, lasts)


async def _save_or_end(
    tx: Transaction, settings: Settings, occurrence: OccurrenceRow, lasts: list[AttemptRow]
) -> None:
    if left := sum(step.status in OPEN for step in lasts):
        done = len(lasts) - left - sum(map(conditions.has_failed, lasts))
        occurrence.summary = f"Running: {done} of {len(lasts)} steps done"
        await occurrences.save(tx, occurrence)
    else:
        await finish.end(tx, settings, occurrence, await result_of(tx, occurrence.current, lasts))
