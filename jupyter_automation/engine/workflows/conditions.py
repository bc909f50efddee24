"""Whether a step, or an item of one, is to run: by its `runIf`, its `if` and its `forEach`."""

from dataclasses import dataclass, field
from typing import Any

from ...model.errors import quoted
from ...model.expressions import ExpressionError, evaluate, parse
from ...model.json_values import JsonObject, compact
from ...model.manifests import MAX_ITEMS, Step
from ...model.records import StepStatus
from ...model.references import Absent, fill, parts_of
from ...store.attempts import AttemptRow
from ..runs.statuses import move
from .plan import OPEN, Plan


@dataclass
class Verdict:
    status: StepStatus = "queued"  # Or how it ends without running.
    summary: str = "Waiting to start"
    reason: str | None = None
    report: JsonObject = field(default_factory=dict)
    given: Any = None  # What it would run with, or None if that cannot be worked out.
    items: list[tuple[Any, "Verdict"]] | None = None

    def pass_on(self, attempt: AttemptRow) -> None:
        attempt.report = compact(self.report) if self.report else None
        if self.status != "queued":
            move(attempt, self.status, self.summary, self.reason)


def has_failed(step: AttemptRow) -> bool:
    """Or was skipped for a failure before it, which must not look like a branch not taken."""
    if step.status == "skipped":
        return bool(step.read_report().get("follows_failure"))
    return step.status not in ("succeeded", *OPEN)


def by_needs(plan: Plan, step: Step) -> Verdict | None:
    """None while it cannot be told."""
    needs = plan.needs(step)
    failed = [need for need in needs if has_failed(need)]
    if failed and step.run_if in ("all_succeeded", "none_failed"):
        summary = f"Not run: {failed[0].step_id} did not succeed"
        return Verdict("skipped", summary, report={"follows_failure": True})
    if any(need.status in OPEN for need in needs):
        return None
    skipped = [need for need in needs if need.status == "skipped"]
    if skipped and step.run_if == "all_succeeded":
        return Verdict("skipped", f"Not run: {skipped[0].step_id} was skipped")
    if not failed and step.run_if == "any_failed":
        return Verdict("skipped", "Not run: none of the steps that it needs failed")
    return Verdict()


def by_values(step: Step, scope: JsonObject) -> Verdict:
    """With many items it takes a while, so use a thread."""
    is_per_item = step.condition is not None and any(
        path[0] in ("item", "index") for path in parse(step.condition).paths.values()
    )
    verdict = Verdict() if is_per_item else _by_condition(step, scope)
    if verdict.status != "queued" or step.for_each is None:
        verdict.given = _inputs(step, scope)
        return verdict
    try:
        values = fill({"forEach": step.for_each}, scope).get("forEach", _LEFT_OUT)
    except Absent as reference:
        return _fault(f"forEach: {reference} has no value. Record it in that step.")
    if values is _LEFT_OUT:
        source = parts_of(step.for_each) if isinstance(step.for_each, str) else []
        why = f"{source[1]} has no value for forEach" if source else "forEach has no value"
        return Verdict("skipped", f"Not run: {why}")
    if not isinstance(values, list):
        return _fault(f"forEach needs a list, but {step.for_each} is {quoted(values)}.")
    if len(values) > MAX_ITEMS:
        return _fault(f"forEach takes up to {MAX_ITEMS:,} items, not {len(values):,}. Group them.")
    verdict.items = []
    for index, value in enumerate(values):
        own = scope | {"item": value, "index": index}
        of_item = _by_condition(step, own) if is_per_item else Verdict()
        of_item.given = _inputs(step, own)
        verdict.items.append((value, of_item))
    verdict.given = [[value, each.status, each.given] for value, each in verdict.items]
    return verdict


_LEFT_OUT = object()


def _inputs(step: Step, scope: JsonObject) -> JsonObject | None:
    try:
        return fill(step.inputs, scope)
    except Absent:  # It fails as it starts, and says so.
        return None


def _by_condition(step: Step, scope: JsonObject) -> Verdict:
    if step.condition is None:
        return Verdict()
    text = " ".join(step.condition.split())
    try:
        outcome = evaluate(step.condition, scope)
    except ExpressionError as failure:
        return _fault(f"Its if, {text}, cannot be judged: {failure}")
    report = {"condition": {"text": text, "passed": outcome.is_true, "values": outcome.values}}
    if outcome.is_true:
        return Verdict(report=report)
    values = f" ({outcome.with_values()})" if outcome.values else ""
    return Verdict("skipped", f"Not run: {text} is false{values}", "condition", report)


def _fault(message: str) -> Verdict:
    error = {"name": "invalid_definition", "message": message, "cell": None}
    return Verdict("failed", message[:300], "invalid_definition", {"error": error})
