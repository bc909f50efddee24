"""Judges a run that has succeeded by the checks that it was started under."""

import asyncio
import json
from contextlib import suppress

from ...exchange.messages import Result
from ...exchange.outputs import publish_checked
from ...model.checks import Check, Values, judge
from ...store import attempts, automations, occurrences
from ...store.occurrences import OccurrenceRow
from ...store.transaction import Transaction
from ..triggers import events

REASON = "check_failed"


async def values_of(tx: Transaction, occurrence: OccurrenceRow) -> Values:
    attempt = occurrence.last or occurrence.current
    await attempts.add_inputs(tx, [attempt])
    elapsed_ms = (attempt.finished_at_ms or tx.now_ms) - (attempt.started_at_ms or 0)
    outputs = await events.outputs_of(tx, occurrence)
    return Values(attempt.read_report().get("inputs", {}), outputs, elapsed_ms / 1000)


async def values_before(tx: Transaction, occurrence: OccurrenceRow) -> Values | None:
    if success := await occurrences.success_before(tx, occurrence):
        with suppress(ValueError, TypeError):  # A damaged one must not hide this run's verdict.
            return await values_of(tx, success)
    return None


async def judged(tx: Transaction, occurrence: OccurrenceRow, result: Result) -> Result:
    if result["status"] != "succeeded" or occurrence.follow_up:
        return result
    if not (checks := await _checks_of(tx, occurrence)):
        return result
    run = await values_of(tx, occurrence)
    run.outputs.update(result.get("outputs", {}))
    if "elapsed_ms" in result:
        run = run._replace(duration=result["elapsed_ms"] / 1000)
    verdicts = await asyncio.to_thread(judge, checks, run, await values_before(tx, occurrence))
    result = result | {"checks": [each.to_wire() for each in verdicts]}
    if fatal := [each for each in verdicts if each.fail and each.passed is False]:
        summary = f"A check failed: {' '.join(fatal[0].message.split())}".removesuffix(".")
        return result | {"status": "failed", "reason": REASON, "summary": summary[:300]}
    return await asyncio.to_thread(_with_latest, occurrence, result)


async def _checks_of(tx: Transaction, occurrence: OccurrenceRow) -> list[Check]:
    """Read by themselves, so that they hold even if the rest no longer loads."""
    definition = await automations.revision(tx, occurrence.key, occurrence.revision_id)
    given = json.loads(definition or "{}").get("automation", {}).get("checks", [])
    return [Check.model_validate(each) for each in given]


def _with_latest(occurrence: OccurrenceRow, result: Result) -> Result:
    """Before the commit, so that a crash repeats this and never leaves it out."""
    attempt, warnings = occurrence.current, []
    try:
        if attempt.claim and (job := attempt.folder.job()):
            warnings = publish_checked(job, result)
    except OSError as error:
        warnings = [f"The latest report could not be replaced: {error}"]
    told = result.get("warnings", [])  # The worker has tried some of the same files.
    new = [each for each in warnings if each not in told]
    return result | {"warnings": told + new} if new else result
