"""Prometheus metrics, in the registry that Jupyter's own /metrics serves.

Counts follow the commit, so replicas that share a store add up to its history.
"""

from collections.abc import Iterable
from functools import partial

from prometheus_client import Counter, Gauge, Histogram

from ..model.records import ENDINGS
from ..store.attempts import AttemptRow
from ..store.occurrences import OccurrenceRow
from ..store.transaction import Transaction

_OURS = "jupyter_automation"
_SKIPS = ("misfire", "overlap", "queue_full", "cycle")

_lateness = Histogram(
    f"{_OURS}_start_lateness_seconds",
    "From a slot to the start of its first attempt.",
    buckets=(0.1, 0.5, 1, 5, 15, 60, 300, 900, 3600),
)
_duration = Histogram(
    f"{_OURS}_attempt_duration_seconds",
    "How long attempts ran.",
    buckets=(1, 5, 15, 60, 300, 900, 3600, 21_600),
)
_attempts = Counter(f"{_OURS}_attempts", "Attempts that ended, by status.", ["status"])
_skipped = Counter(f"{_OURS}_skipped", "Slots and events that did not run, by reason.", ["reason"])
unfinished = Gauge(f"{_OURS}_occurrences", "The workspace's unfinished occurrences.", ["status"])
last_tick = Gauge(f"{_OURS}_last_tick_timestamp_seconds", "When the engine last ticked.")
problems = Gauge(f"{_OURS}_problems", "How many problems `status` names.")

# A series that first appears with the value 1 shows no increase, and so raises no alert.
for _counter, _labels in ((_attempts, ENDINGS), (_skipped, _SKIPS)):
    for _label in _labels:
        _counter.labels(_label)


def recorded(tx: Transaction, rows: Iterable[OccurrenceRow]) -> None:
    for row in rows:
        if row.reason in _SKIPS:
            tx.after_commit.append(partial(_skipped.labels(row.reason).inc, row.skipped_count or 1))


def started(tx: Transaction, row: OccurrenceRow) -> None:
    if row.cause == "schedule" and row.attempt == 1 and not row.current.false_starts:
        seconds = max(0, tx.now_ms - row.scheduled_at_ms) / 1000
        tx.after_commit.append(partial(_lateness.observe, seconds))


def ended(tx: Transaction, attempt: AttemptRow) -> None:
    tx.after_commit.append(_attempts.labels(attempt.status).inc)
    if attempt.started_at_ms is not None and attempt.finished_at_ms is not None:
        seconds = max(0, attempt.finished_at_ms - attempt.started_at_ms) / 1000
        tx.after_commit.append(partial(_duration.observe, seconds))
