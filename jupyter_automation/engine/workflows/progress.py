"""Moves a workflow's steps along, each move in the transaction that caused it."""

from contextlib import suppress
from dataclasses import replace
from hashlib import sha256

from ...actions.workflow.check import with_defaults
from ...exchange.messages import Result
from ...model.json_values import JsonObject, compact
from ...model.manifests import Step
from ...model.records import UNFINISHED
from ...model.references import Absent, fill
from ...model.releases import Frozen
from ...store import attempts, automations, occurrences, steps
from ...store.attempts import AttemptRow
from ...store.occurrences import OccurrenceRow
from ...store.steps import StepRow
from ...store.transaction import Transaction
from ...timing.slots import local_time
from ..context import Settings
from ..runs import finish
from ..runs.statuses import move
from .result import result_of


def scope_of(
    frozen: Frozen, occurrence: OccurrenceRow, inputs: JsonObject, zone: str, rows: list[StepRow]
) -> JsonObject:
    """What references can name."""
    done = {row.step_id: row.last.read_report() for row in rows if row.last.status == "succeeded"}
    return {
        "inputs": with_defaults(frozen.release.workflow, inputs),
        "origin": {
            "automationKey": occurrence.key,
            "activationId": occurrence.activation_id,
            "occurrenceId": occurrence.occurrence_id,
            "scheduledAt": local_time(occurrence.scheduled_at_ms, zone).isoformat(),
        },
        "steps": {
            step_id: {"outputs": result.get("outputs", {}), "outputPath": result.get("output_path")}
            for step_id, result in done.items()
        },
    }


def fingerprint(frozen: Frozen, step: Step, inputs: JsonObject) -> str:
    content = frozen.files[step.file]["hash"] if step.file else None
    spec = step.model_dump(exclude_defaults=True, exclude={"needs", "timeout_seconds"})
    return sha256(compact([spec, content, inputs], sort_keys=True).encode()).hexdigest()


async def begin(
    tx: Transaction,
    settings: Settings,
    occurrence: OccurrenceRow,
    frozen: Frozen,
    inputs: JsonObject,
    zone: str,
) -> None:
    """A retry keeps each step that succeeded, unless it or what it was given has changed."""
    earlier = {row.step_id: row.last for row in await steps.of(tx, occurrence.occurrence_id)}
    rows: list[StepRow] = []
    for position, step in enumerate(frozen.release.workflow.in_order()):
        kept = {row.step_id for row in rows if row.last.status == "succeeded"}
        attempt, given = earlier.get(step.id), {}
        is_kept = attempt and attempt.status == "succeeded" and kept >= {*step.needs}
        with suppress(Absent):
            if is_kept:
                given = fill(step.inputs, scope_of(frozen, occurrence, inputs, zone, rows))
        if not (attempt and is_kept and attempt.fingerprint == fingerprint(frozen, step, given)):
            attempt = replace(
                occurrence.new_attempt(step.id),
                kind=step.kind,
                status="waiting",
                summary="Waiting for the steps that it needs",
                executor=None if step.needs_server else occurrence.current.executor,
            )
            await attempts.save(tx, attempt)
        place = step.id, position, compact(step.needs), frozen.release.release_id
        rows.append(StepRow(occurrence.occurrence_id, *place, attempt.attempt_id))
        rows[-1].last = attempt
    await steps.replace(tx, occurrence.occurrence_id, rows)
    await advance(tx, settings, occurrence)


async def end_step(
    tx: Transaction, settings: Settings, occurrence: OccurrenceRow, step: AttemptRow, result: Result
) -> None:
    detail = await finish.close(tx, step, result)
    if "state" in result:  # Only its changes, since steps beside it may make others.
        before, after = await automations.document(tx, step.key, "state"), result["state"]
        detail["state_set"] = {k: v for k, v in after.items() if before.get(k, ...) != v}
        detail["state_unset"] = [name for name in before if name not in after]
    await attempts.save(tx, step, detail)
    await advance(tx, settings, occurrence)


async def advance(tx: Transaction, settings: Settings, occurrence: OccurrenceRow) -> None:
    """Queues what is ready, closes what can no longer run, and saves or ends the occurrence."""
    rows = await steps.of(tx, occurrence.occurrence_id)
    by_id = {row.step_id: row.last for row in rows}
    for row in rows:
        before, needs = replace(row.last), [by_id[need] for need in row.read_needs()]
        _move(row.last, needs, occurrence.current.cancel_requested_ms, tx.now_ms)
        if row.last != before:
            await attempts.save(tx, row.last)
    if any(step.status in UNFINISHED for step in by_id.values()):
        done = sum(step.status == "succeeded" for step in by_id.values())
        occurrence.summary = f"Running: {done} of {len(rows)} steps done"
        await occurrences.save(tx, occurrence)
    else:
        result = await result_of(tx, occurrence.current, list(by_id.values()))
        await finish.end(tx, settings, occurrence, result)


def _move(step: AttemptRow, needs: list[AttemptRow], cancel_ms: int | None, now_ms: int) -> None:
    if cancel_ms is not None:
        if step.status == "running":
            step.cancel_requested_ms = cancel_ms
        elif step.status in ("waiting", "queued"):
            move(step, "cancelled", "Cancelled before it began")
    elif step.status == "waiting":
        if lost := [n for n in needs if n.status not in ("succeeded", "waiting", *UNFINISHED)]:
            has_skipped = lost[0].status == "skipped" and lost[0].reason
            what = "was skipped" if has_skipped else "did not succeed"
            move(step, "skipped", f"Not run: {lost[0].step_id} {what}")
        elif all(need.status == "succeeded" for need in needs):
            move(step, "queued", "Waiting to start")
            step.queued_at_ms = now_ms


def spent_ms(step: AttemptRow, rows: list[StepRow]) -> int:
    """The longest that steps have run on any path to this one. Waiting costs no time."""
    by_end: dict[str, int] = {}
    for row in rows:
        before, last = max((by_end[need] for need in row.read_needs()), default=0), row.last
        if row.step_id == step.step_id:
            return before
        has_run = last.number == step.number and last.finished_at_ms and last.started_at_ms
        own = (last.finished_at_ms or 0) - (last.started_at_ms or 0) if has_run else 0
        by_end[row.step_id] = before + max(0, own)
    return 0
