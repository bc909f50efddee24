"""Moves a workflow's steps along, each move in the transaction that caused it."""

from hashlib import sha256
from typing import cast

from ulid import ULID

from ...actions.workflow.target import with_defaults
from ...exchange.messages import Result
from ...model.json_values import MAX_STATE_BYTES, JsonObject, compact
from ...model.manifests import Step
from ...model.records import UNFINISHED
from ...model.references import Absent, fill
from ...model.releases import Frozen
from ...store import automations, occurrences, steps
from ...store.occurrences import OccurrenceRow
from ...store.steps import StepRow
from ...store.transaction import Transaction
from ...timing.slots import local_time
from ..context import Settings
from ..runs import finish

MAX_SHOWN_CHARACTERS = 200
_STALE_STATE = "Its changes to the state were not saved: the state is newer than this step."
_WORST_FIRST = ("outcome_unknown", "timed_out", "failed", "cancelled")
_SHOWN_FOR_THE_WHOLE = ("error", "traceback", "logs", "output_path", "format_paths")


def scope_of(
    frozen: Frozen, occurrence: OccurrenceRow, inputs: JsonObject, zone: str, rows: list[StepRow]
) -> JsonObject:
    """What references can name."""
    done = {row.step_id: row.read_result() for row in rows if row.status == "succeeded"}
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


async def forget_state_changes(tx: Transaction, occurrence: OccurrenceRow) -> None:
    """Those of an earlier attempt's steps, which were made to a state that has been replaced."""
    for row in await steps.of(tx, occurrence.occurrence_id):
        result = row.read_result()
        if any([result.pop("state_set", None), result.pop("state_unset", None)]):
            result["warnings"] = [*result.get("warnings", []), _STALE_STATE]
            row.result = compact(result)
            await steps.save(tx, row)


async def begin(
    tx: Transaction,
    settings: Settings,
    occurrence: OccurrenceRow,
    frozen: Frozen,
    inputs: JsonObject,
    zone: str,
) -> None:
    """A retry keeps each step that succeeded, unless it or what it was given has changed."""
    earlier = {row.step_id: row for row in await steps.of(tx, occurrence.occurrence_id)}
    rows: list[StepRow] = []
    for position, step in enumerate(frozen.release.workflow.in_order()):
        row = StepRow(
            str(ULID()),
            occurrence.occurrence_id,
            occurrence.key,
            frozen.release.release_id,
            step.id,
            position,
            step.kind,
            compact(step.needs),
            occurrence.attempt,
            tx.now_ms,
            # Operations and prompts need the server.
            executor=occurrence.executor if step.notebook or step.tool else None,
        )
        old, kept = earlier.get(step.id), {r.step_id for r in rows if r.status == "succeeded"}
        if old and old.status == "succeeded" and kept >= {*step.needs}:
            try:
                given = fill(step.inputs, scope_of(frozen, occurrence, inputs, zone, rows))
            except Absent:
                given = {}
            if old.fingerprint == fingerprint(frozen, step, given):
                old.release_id, old.position, old.needs = row.release_id, position, row.needs
                row = old
        rows.append(row)
    await steps.drop(tx, occurrence.occurrence_id)
    await steps.insert(tx, *rows)
    await advance(tx, settings, occurrence)


async def end_step(tx: Transaction, settings: Settings, step: StepRow, result: Result) -> None:
    occurrence = await occurrences.get(tx, step.occurrence_id)
    assert occurrence
    finish.close(step, result, tx.now_ms)
    kept = step.read_result() | {k: v for k, v in result.items() if k not in ("state", "snapshot")}
    kept["packages"] = result["snapshot"]["packages"] if "snapshot" in result else {}
    if "state" in result:  # Only its changes, since steps beside it may make others.
        before, after = await automations.document(tx, step.key, "state"), result["state"]
        kept["state_set"] = {k: v for k, v in after.items() if before.get(k, ...) != v}
        kept["state_unset"] = [name for name in before if name not in after]
    step.result = compact(kept)
    if files := occurrence.read_files() | result.get("files", {}):
        occurrence.files = compact(files)
    await steps.save(tx, step)
    await advance(tx, settings, occurrence)


async def advance(tx: Transaction, settings: Settings, occurrence: OccurrenceRow) -> None:
    """Queues what is ready, closes what can no longer run, and saves or settles the occurrence."""
    rows = await steps.of(tx, occurrence.occurrence_id)
    by_id = {row.step_id: row for row in rows}
    for row in rows:
        before = StepRow(**vars(row))
        _move(row, [by_id[need] for need in row.read_needs()], occurrence, tx.now_ms)
        if row != before:
            await steps.save(tx, row)
    if any(row.status in UNFINISHED for row in rows):
        done = sum(row.status == "succeeded" for row in rows)
        occurrence.summary = f"Running: {done} of {len(rows)} steps done"
        await occurrences.save(tx, occurrence)
    else:
        await finish.end(tx, settings, occurrence, await _result(tx, occurrence, rows))


def _move(row: StepRow, needs: list[StepRow], occurrence: OccurrenceRow, now_ms: int) -> None:
    if occurrence.cancel_requested_ms is not None:
        if row.status == "running":
            row.cancel_requested_ms = occurrence.cancel_requested_ms
        elif row.status in ("waiting", "queued"):
            row.status, row.summary = "cancelled", "Cancelled before it began"
    elif row.status == "waiting":
        if lost := [n for n in needs if n.status not in ("succeeded", "waiting", *UNFINISHED)]:
            what = (
                "was skipped"
                if lost[0].status == "skipped" and lost[0].reason
                else "did not succeed"
            )
            row.status, row.summary = "skipped", f"Not run: {lost[0].step_id} {what}"
        elif all(need.status == "succeeded" for need in needs):
            row.status, row.summary, row.queued_at_ms = "queued", "Waiting to start", now_ms


def spent_ms(step: StepRow, rows: list[StepRow]) -> int:
    """The longest that steps have run on any path to this one. Waiting costs no time."""
    by_end: dict[str, int] = {}
    for row in rows:
        before = max((by_end[need] for need in row.read_needs()), default=0)
        if row.step_id == step.step_id:
            return before
        has_run = row.attempt == step.attempt and row.finished_at_ms and row.started_at_ms
        own = (row.finished_at_ms or 0) - (row.started_at_ms or 0) if has_run else 0
        by_end[row.step_id] = before + max(0, own)
    return 0


async def _result(tx: Transaction, occurrence: OccurrenceRow, rows: list[StepRow]) -> Result:
    results = {row.step_id: row.read_result() for row in rows}
    done = sum(row.status == "succeeded" for row in rows)
    # A skip is no failure, but a workflow that did nothing else has not succeeded either.
    order = _WORST_FIRST if done else (*_WORST_FIRST, "skipped")
    worst = next((row for status in order for row in rows if row.status == status), None)
    with_output = [row for row in rows if "output_path" in results[row.step_id]]
    shown = worst or next(reversed(with_output), rows[-1])
    whole: JsonObject = {
        **{k: v for k, v in results[shown.step_id].items() if k in _SHOWN_FOR_THE_WHOLE},
        "status": worst.status if worst else "succeeded",
        "summary": f"Ran {done} step{'s' * (done != 1)}"
        + f", and skipped {len(rows) - done}" * (done < len(rows)),
        "warnings": [
            f"Step {step_id}: {warning}"
            for step_id, result in results.items()
            for warning in result.get("warnings", [])
        ],
        "saved_files": [
            file | {"name": f"{step_id}/{file['name']}"}
            for step_id, result in results.items()
            for file in result.get("saved_files", [])
        ],
        "outputs": {
            f"{step_id}.{name}": value
            for step_id, result in results.items()
            for name, value in result.get("outputs", {}).items()
            if len(compact(value)) <= MAX_SHOWN_CHARACTERS
        },
        "pause": any(
            results[row.step_id].get("pause") for row in rows if row.attempt == occurrence.attempt
        ),
        "was_a_tool": any(r.kind == "tool" and r.status == "outcome_unknown" for r in rows),
        "snapshot": {
            "cells": [],
            "kernel": "",
            "packages": results[shown.step_id].get("packages", {}),
        },
    }
    if spent := [result["usage"] for result in results.values() if "usage" in result]:
        whole["usage"] = {name: sum(usage[name] for usage in spent) for name in spent[0]}
    if worst:
        whole |= {"summary": f"Step {worst.step_id}: {worst.summary}", "reason": worst.reason}
        if "error" in whole:
            whole["error"] = whole["error"] | {"step": worst.step_id}
    if changes := [result for result in results.values() if "state_set" in result]:
        state = await automations.document(tx, occurrence.key, "state")
        for change in changes:
            state = {k: v for k, v in state.items() if k not in change["state_unset"]}
            state |= change["state_set"]
        if len(compact(state).encode()) <= MAX_STATE_BYTES:
            whole["state"] = state
        elif not worst:
            summary = "The steps' state together is over 64 KiB. Keep large data in a file"
            whole |= {"status": "failed", "reason": "invalid_state", "summary": summary}
    return cast(Result, whole)
