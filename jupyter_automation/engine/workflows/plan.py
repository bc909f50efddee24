"""What one attempt at a workflow runs with, and what its steps' references can name."""

import json
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any

from ...actions.workflow.check import with_defaults
from ...model.declaration import Declaration, Rule
from ...model.json_values import JsonObject, compact
from ...model.manifests import Step
from ...model.records import UNFINISHED
from ...model.releases import Frozen
from ...projects.checkouts import Checkout
from ...store import attempts, automations, releases, steps
from ...store.attempts import AttemptRow
from ...store.occurrences import OccurrenceRow
from ...store.steps import StepRow
from ...store.transaction import Transaction
from ...timing.slots import local_time

OPEN = ("waiting", *UNFINISHED)
_NO_PART_OF_A_RESULT = {"needs", "timeout_seconds", "condition", "run_if", "max_parallel", "retry"}
_NO_PART_OF_A_RESULT |= {"resources"}


@dataclass
class Plan:
    occurrence: OccurrenceRow
    rule: Rule  # As it was when the attempt started.
    frozen: Frozen
    inputs: JsonObject
    rows: dict[str, StepRow]  # Each after those that it needs.

    @classmethod
    async def of(cls, tx: Transaction, occurrence: OccurrenceRow) -> "Plan":
        rows = await steps.of(tx, occurrence.occurrence_id)
        release = await releases.get(tx, rows[0].release_id)
        assert release
        definition = await automations.revision(tx, occurrence.key, occurrence.revision_id)
        return cls(
            occurrence,
            Declaration.model_validate(json.loads(definition or "")).automation,
            await releases.with_files(tx, release),
            (await attempts.detail(tx, occurrence.current))["inputs"],
            {row.step_id: row for row in rows},
        )

    @cached_property
    def steps(self) -> dict[str, Step]:
        return {step.id: step for step in self.frozen.release.workflow.steps}

    def needs(self, step: Step) -> list[AttemptRow]:
        return [self.rows[need].last for need in step.needs]

    def before(self, step: Step) -> list[AttemptRow]:
        """Those that it needs, and that they need."""
        wanted = {*step.needs}
        for row in reversed(self.rows.values()):
            wanted |= {*self.steps[row.step_id].needs} if row.step_id in wanted else set()
        return [row.last for row in self.rows.values() if row.step_id in wanted]

    def scope(self, step: Step) -> JsonObject:
        occurrence, zone = self.occurrence, self.rule.timezone
        return {
            "inputs": with_defaults(self.frozen.release.workflow, self.inputs),
            "origin": {
                "automationKey": occurrence.key,
                "activationId": occurrence.activation_id,
                "occurrenceId": occurrence.occurrence_id,
                "scheduledAt": local_time(occurrence.scheduled_at_ms, zone).isoformat(),
            },
            "steps": {each.step_id: _as_named(each) for each in self.before(step)},
        }

    def checkout(self, step: Step) -> Checkout | None:
        chosen = self.occurrence.current.read_report().get("checkouts", {})
        return Checkout(*own) if (own := chosen.get(step.id if step.git else "")) else None

    def fingerprint(self, step: Step, given: Any) -> str:
        if step.git:
            content = checkout.commit if (checkout := self.checkout(step)) else None
        else:
            content = self.frozen.files[step.file]["hash"] if step.file else None
        spec = step.model_dump(exclude_defaults=True, exclude=_NO_PART_OF_A_RESULT | {"for_each"})
        return sha256(compact([spec, content, given], sort_keys=True).encode()).hexdigest()

    def spent_ms(self, step: Step) -> int:
        """The longest that steps have run on any path to this one. Waiting costs no time."""
        by_end: dict[str, int] = {}
        for last in self.before(step):
            before = max((by_end[need] for need in self.steps[last.step_id].needs), default=0)
            is_own = last.number == self.occurrence.attempt
            by_end[last.step_id] = before + ran_ms(last) * is_own
        return max((by_end[need] for need in step.needs), default=0)


def ran_ms(attempt: AttemptRow) -> int:
    """Of a step with items, the longest that one of them ran."""
    if attempt.item_count is not None:
        return int(attempt.read_report().get("longest_ms", 0))
    began, ended = attempt.started_at_ms, attempt.finished_at_ms
    return max(0, ended - began) if began and ended else 0


class _NoneRecorded(JsonObject):
    """With no item that could have recorded it, any name is right."""

    def __init__(self, count: int) -> None:
        self._count = count

    def __missing__(self, name: str) -> list[None]:
        return [None] * self._count


def _as_named(step: AttemptRow) -> JsonObject:
    if step.status == "skipped":
        return {"status": step.status}
    report = step.read_report()
    outputs, path = report.get("outputs", {}), report.get("output_path")
    if step.item_count is not None:
        path = report.get("output_paths")
        if step.status == "succeeded" and not report.get("item_counts", {}).get("succeeded"):
            outputs = _NoneRecorded(step.item_count)
    return {"status": step.status, "outputs": outputs, "outputPath": path}
