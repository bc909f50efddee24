"""What is wrong with a schedule, or doubtful, that only its slots can show."""

from collections.abc import Iterable, Iterator
from itertools import islice

from ..model.declaration import OnceTrigger, Rule, Trigger
from ..model.diagnostics import Diagnostic, error, warning
from .slots import DAY_MS, FOR_EVER_MS, Calendar, calendar_of, deadline_of, local_time

_TRIGGER = "automation.trigger"
LOOKAHEAD_MS = 366 * DAY_MS


def no_slot_left(trigger: Trigger, now_ms: int) -> Diagnostic | None:
    calendar = calendar_of(trigger, now_ms)
    if calendar is None or calendar.after(now_ms) is not None:
        return None
    zone = calendar.zone or "UTC"
    past = f"has passed: it is {local_time(now_ms, zone):%Y-%m-%d %H:%M} in {zone}."
    if isinstance(trigger, OnceTrigger):
        field, message = "at", f"This time {past} Give a later one."
    elif calendar.end_ms < calendar.start_ms:
        field, message = "end", "This is before start. Swap them."
    elif calendar.end_ms <= now_ms:
        field, message = "end", f"This {past} Give a later one, or leave it out."
    elif calendar.rhythm.after(max(now_ms, calendar.start_ms)) is not None:
        field, message = "end", "No slot comes before this. Give a later one, or leave it out."
    elif calendar.days and calendar.days.working:
        field = "workdays"
        message = "This leaves none of the expression's days. Change either, or set otherwise."
    else:
        field, message = "expression", "This never fires: no month has such a day. Correct it."
    return error("invalid_schedule", f"{_TRIGGER}.{field}", message)


def faults_in_a_pack(rule: Rule, now_ms: int) -> list[Diagnostic]:
    """A pack outlives its schedules, so only one that never had a slot is an error."""
    calendar, fault = calendar_of(rule.trigger, now_ms), no_slot_left(rule.trigger, now_ms)
    if calendar and fault and calendar.before(now_ms + 1):
        return [warning("completed", fault.path, "No slot is left, so it runs only on request.")]
    return [fault] if fault else []


def doubts(rule: Rule, now_ms: int) -> Iterator[Diagnostic]:
    if (calendar := calendar_of(rule.trigger, now_ms)) is None:
        return
    slots, deadline = [*islice(calendar.slots_after(now_ms), 50)], rule.policy.deadline
    if deadline and any(deadline_of(deadline, slot, rule.timezone) == slot for slot in slots):
        message = f"A slot at {deadline} would be late as it starts. Give a later deadline."
        yield warning("always_late", "automation.policy.deadline", message)
    if slots:
        last_ms = slots[0] + LOOKAHEAD_MS if calendar.end_ms == FOR_EVER_MS else calendar.end_ms
        times = [*range(slots[0], last_ms, 365 * DAY_MS), last_ms]
        for message in uncovered_years(calendar, times):
            yield warning("uncovered_year", f"{_TRIGGER}.workdays.holidays", message)


def uncovered_years(calendar: Calendar | None, times_ms: Iterable[int]) -> list[str]:
    """A message for the first of those years whose holidays are not all known."""
    if calendar and calendar.days and (working := calendar.days.working):
        for year in sorted({local_time(each, calendar.zone or "UTC").year for each in times_ms}):
            if places := working.uncovered(year):
                return [
                    f"The holidays package does not cover {year} for {' and '.join(places)}, so "
                    "a holiday may count as a working day. Upgrade it, or list the days in closed."
                ]
    return []
