"""Which due slots run, and which are only accounted for."""

from typing import NamedTuple

from .slots import Calendar

GRACE_MS = 60_000


class Span(NamedTuple):
    slots: int
    first_ms: int
    last_ms: int


class DuePlan(NamedTuple):
    passed_over: Span | None
    to_run: list[int]
    next_due_ms: int | None


def plan_due(
    calendar: Calendar,
    due_ms: int,
    now_ms: int,
    misfire: str | None,
    within_ms: int = 0,
    *,
    may_queue: bool = False,
) -> DuePlan:
    """Sort out the slots from `due_ms` to now. With no misfire policy, none of them runs.

    A slot that is at most `within_ms` old is not missed. But unless it may queue, it gives way
    to a newer one, which would otherwise be skipped for overlapping it.
    """
    if misfire is None:
        runs_from = now_ms + 1
    elif misfire == "once":
        runs_from = calendar.before(now_ms + 1) or due_ms
    else:
        runs_from = now_ms - GRACE_MS
    if misfire and within_ms:
        newest = due_ms if may_queue else calendar.before(now_ms + 1) or due_ms
        runs_from = min(runs_from, max(now_ms - within_ms, newest))

    slot: int | None = due_ms
    passed_over = None
    if due_ms < runs_from:
        # `due_ms` counts even if a newer time zone database no longer has a slot there.
        later = calendar.count(due_ms + 1, runs_from - 1)
        passed_over = Span(1 + later, due_ms, (later and calendar.before(runs_from)) or due_ms)
        slot = calendar.after(runs_from - 1)
    to_run = []
    while slot is not None and slot <= now_ms:
        to_run.append(slot)
        slot = calendar.after(slot)
    return DuePlan(passed_over, to_run, slot)
