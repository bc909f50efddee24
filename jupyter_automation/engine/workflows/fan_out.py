"""A step with `forEach`: its own attempt only stands for those of its items."""

import asyncio
from collections import defaultdict, deque
from typing import Any

from ...model.json_values import compact
from ...model.manifests import MAX_PARALLEL, Step
from ...store import attempts, items
from ...store.attempts import AttemptRow
from ...store.items import ItemRow
from ...store.transaction import Transaction
from ..runs import finish
from ..runs.statuses import move
from .conditions import Verdict
from .plan import OPEN, Plan
from .result import result_of_items


async def expand(
    tx: Transaction, plan: Plan, step: Step, whole: AttemptRow, verdicts: list[tuple[Any, Verdict]]
) -> None:
    """A retry keeps each item that succeeded, unless it or a step before it is another now."""
    since = max((each.number for each in plan.before(step) if each.started_at_ms), default=0)
    earlier = await items.of(tx, whole, "succeeded")

    def list_them() -> tuple[list[ItemRow], int]:
        done = defaultdict[str, deque[AttemptRow]](deque)
        for old in (each for each in earlier if each.last.number >= since):
            done[_identity(old.read_value(), old.last.read_report()["inputs"])].append(old.last)
        rows, outdated = [], 0
        for index, (value, verdict) in enumerate(verdicts):
            alike = done[_identity(value, verdict.given)]
            if alike and verdict.status == "queued":
                attempt = alike.popleft()
                outdated += attempt.fingerprint != plan.fingerprint(step, verdict.given)
            else:
                attempt = whole.another(index + 1, 0, status="waiting", summary="Waiting its turn")
            place = whole.occurrence_id, step.id, index, attempt.attempt_id
            rows.append(row := ItemRow(*place, compact(value)))
            row.last = attempt
            if attempt.status == "waiting":
                verdict.report["item_digest"] = row.digest
                verdict.pass_on(attempt)
        return rows, outdated

    rows, outdated = await asyncio.to_thread(list_them)
    await items.replace(tx, whole, rows)
    move(whole, "running", "Running")
    whole.item_count, whole.started_at_ms = len(rows), tx.now_ms
    whole.state_version = plan.occurrence.current.state_version
    warning = f"Of its items, {outdated} did not run again, though the step was edited since."
    await attempts.save(tx, whole, {"kept_warnings": [warning] * bool(outdated)})
    await go_on(tx, step, whole)


def _identity(value: Any, inputs: Any) -> str:
    return compact([value, inputs], sort_keys=True)


async def go_on(tx: Transaction, step: Step | None, whole: AttemptRow) -> None:
    """Queues as many items as may run, and ends the step after its last. It reads no others."""
    counts = await items.counts(tx, whole)
    room = (step and step.max_parallel) or MAX_PARALLEL
    room -= counts.get("queued", 0) + counts.get("running", 0)
    if room > 0 and counts.get("waiting"):
        next_ones = [row.last for row in await items.of(tx, whole, "waiting", limit=room)]
        for attempt in next_ones:
            move(attempt, "queued", "Waiting to start")
        await attempts.update(tx, *next_ones)
    if left := sum(counts.get(status, 0) for status in OPEN):
        total = whole.item_count or 0
        whole.summary = f"Running: {total - left} of {total} items done"
        await attempts.save(tx, whole)
    else:
        await _conclude(tx, whole, counts)


async def _conclude(tx: Transaction, whole: AttemptRow, counts: dict[str, int]) -> None:
    rows = await items.of(tx, whole)
    detail_of = await attempts.details(tx, (row.last for row in rows))
    result, report, shown = await asyncio.to_thread(result_of_items, whole, rows, detail_of)
    whole.report = compact(whole.read_report() | report | {"item_counts": counts})
    whole.snapshot = shown.snapshot if shown else None
    detail = await finish.close(tx, whole, result)
    detail["warnings"] += detail.pop("kept_warnings", [])
    await attempts.save(tx, whole, detail)
