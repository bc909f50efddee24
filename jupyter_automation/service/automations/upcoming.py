"""`upcoming`: the slots to come, as a list and by day, with holidays and clock changes."""

import asyncio
import heapq
from calendar import monthrange
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import dropwhile, islice, pairwise, takewhile
from zoneinfo import ZoneInfo

from pydantic import ValidationError

from ...model import dashboard
from ...model.base import Sent
from ...model.declaration import Trigger
from ...model.diagnostics import explain, refusal
from ...model.errors import AutomationError
from ...model.json_values import JsonObject
from ...model.params import LATEST_MS
from ...store import automations
from ...store.automations import AutomationRow
from ...timing.slots import DAY_MS, Calendar, calendar_of, jump_between, local_time
from ...timing.words import describe
from ..cursors import read_cursor, write_cursor
from ..request import Call, find
from .holidays import passed_over
from .lost_files import rechecked
from .suspended import as_shown

CLOCK_CHANGE_HORIZON_MS = 366 * DAY_MS
FOLD_FROM = 3  # Slots in a day.


class _Draft(Sent):
    trigger: Trigger


@dataclass(frozen=True)
class _Schedule:
    calendar: Calendar
    key: str | None
    title: str | None = None


async def upcoming(call: Call, request: dashboard.Upcoming) -> dashboard.Agenda:
    async with call.context.store.read() as tx:
        if request.trigger is not None:
            saved = await automations.get(tx, request.key) if request.key else None
            rows = [saved] if saved and not saved.removed else []
        elif request.key:
            rows = [await find(tx, request.key)]
        else:
            rows = await automations.page(tx, "active", "", 2**62)
    if request.trigger is None:
        rows = [as_shown(call, row) for row in await rechecked(call, rows)]
    return await asyncio.to_thread(_agenda, request, rows, tx.now_ms)


def _agenda(
    request: dashboard.Upcoming, rows: list[AutomationRow], now_ms: int
) -> dashboard.Agenda:
    trigger = None if request.trigger is None else _read_trigger(request.trigger)
    schedules = list(_drafted(trigger, request.key, rows, now_ms) if trigger else _saved(rows))
    after_ms = now_ms if request.after_ms is None else request.after_ms
    slots, cursor = _page(request, schedules, after_ms)
    spans = []
    if slots:  # A clock change between two pages belongs to the later.
        last_ms = max(each.last_at_ms or each.scheduled_at_ms for each in slots)
        spans.append((max(after_ms, _read_place(request)[0]), last_ms))
    days, calendars = [], Counter(each.calendar for each in schedules)
    if request.month:
        midnights = _midnights(request.month, request.timezone)
        days = _days(calendars, midnights, now_ms)
        spans.append((midnights[0][1], midnights[-1][1]))
    zones = {each.zone for each in calendars if each.zone}
    changes = {
        change
        for zone in zones | {request.timezone}
        for span in spans
        for change in _clock_changes(zone, *span)
    }
    return dashboard.Agenda(
        slots=slots,
        days=days,
        clock_changes=sorted(changes, key=lambda change: (change.at_ms, change.timezone)),
        holidays=passed_over(calendars, [(max(a, now_ms), b - 1) for a, b in spans]),
        description=describe(trigger) if trigger else None,
        now_ms=now_ms,
        timezone=request.timezone,
        next_cursor=cursor,
    )


def _page(
    request: dashboard.Upcoming, schedules: list[_Schedule], after_ms: int
) -> tuple[list[dashboard.UpcomingSlot], str | None]:
    last_seen, end_ms = _read_place(request), 2**62
    if request.day:
        day = date.fromisoformat(request.day)
        after_ms = max(after_ms, _midnight(day, request.timezone) - 1)
        end_ms = _midnight(day + timedelta(1), request.timezone)
    if request.cursor:  # From the start of its day, so that the day folds as it did before.
        day = local_time(last_seen[0], request.timezone).date()
        start_ms = _midnight(day, request.timezone) if request.fold else last_seen[0]
        after_ms = max(after_ms, start_ms - 1)
    merged = heapq.merge(*(_slots(each, after_ms, request) for each in schedules), key=_place)
    unseen = dropwhile(lambda slot: _place(slot) <= last_seen, merged)
    wanted = takewhile(lambda slot: slot.scheduled_at_ms < end_ms, unseen)
    slots = list(islice(wanted, request.limit))
    if next(wanted, None) is None:
        return slots, None
    return slots, write_cursor(_listing(request), "{} {}".format(*_place(slots[-1])))


def _place(slot: dashboard.UpcomingSlot) -> tuple[int, str]:
    """A time alone would not do, since many automations share one."""
    return slot.scheduled_at_ms, slot.key or ""


def _listing(request: dashboard.Upcoming) -> tuple[str | None, ...]:
    return "upcoming", request.key, request.day, request.timezone if request.fold else None


def _read_place(request: dashboard.Upcoming) -> tuple[int, str]:
    if request.cursor is None:
        return -1, ""
    time_ms, _, key = read_cursor(_listing(request), request.cursor).partition(" ")
    if not (time_ms.isdigit() and int(time_ms) <= LATEST_MS):
        raise AutomationError("invalid_request", "cursor: Pass nextCursor unchanged.")
    return int(time_ms), key


def _saved(rows: list[AutomationRow]) -> Iterator[_Schedule]:
    for row in rows:
        rule = row.readable_rule if row.status == "active" else None
        if rule and (due := calendar_of(rule.trigger, row.anchor_ms)):
            yield _Schedule(due, row.key, rule.title)


def _read_trigger(given: JsonObject) -> Trigger:
    try:
        return _Draft.model_validate({"trigger": given}).trigger
    except ValidationError as failure:
        raise refusal(explain(failure, _Draft, "invalid_schedule")) from None


def _drafted(
    trigger: Trigger, key: str | None, saved: list[AutomationRow], now_ms: int
) -> Iterator[_Schedule]:
    anchor_ms = next((row.anchor_ms for row in saved if row.has_trigger(trigger)), now_ms)
    if calendar := calendar_of(trigger, anchor_ms):
        yield _Schedule(calendar, key)


def _slots(
    schedule: _Schedule, after_ms: int, request: dashboard.Upcoming
) -> Iterator[dashboard.UpcomingSlot]:
    calendar, zone = schedule.calendar, request.timezone
    while (first_ms := calendar.after(after_ms)) is not None:
        count, last_ms = 1, None
        if request.fold:
            end_ms = _midnight(local_time(first_ms, zone).date() + timedelta(1), zone)
            if (that_day := calendar.count(first_ms, end_ms - 1)) >= FOLD_FROM:
                count, last_ms = that_day, calendar.before(end_ms)
        yield dashboard.UpcomingSlot(
            key=schedule.key,
            title=schedule.title,
            scheduled_at_ms=first_ms,
            timezone=calendar.zone,
            count=count,
            last_at_ms=last_ms,
        )
        after_ms = last_ms or first_ms


def _midnight(day: date, zone: str) -> int:
    return int(datetime.combine(day, time(), ZoneInfo(zone)).timestamp()) * 1000


def _midnights(month: str, zone: str) -> list[tuple[date, int]]:
    """The start of each day of the month, and of the day after."""
    first = date.fromisoformat(f"{month}-01")
    days = (first + timedelta(n) for n in range(monthrange(first.year, first.month)[1] + 1))
    return [(day, _midnight(day, zone)) for day in days]


def _days(
    calendars: Counter[Calendar], midnights: list[tuple[date, int]], now_ms: int
) -> list[dashboard.Day]:
    counts: Counter[date] = Counter()
    for calendar, automation_count in calendars.items():
        for (day, start_ms), (_, end_ms) in pairwise(midnights):
            if (first_ms := max(start_ms, now_ms + 1)) < end_ms:
                counts[day] += automation_count * calendar.count(first_ms, end_ms - 1)
    return [
        dashboard.Day(date=day.isoformat(), start_ms=start_ms, slots=counts[day])
        for day, start_ms in midnights[:-1]
    ]


def _clock_changes(zone: str, from_ms: int, to_ms: int) -> Iterator[dashboard.ClockChange]:
    to_ms = min(to_ms, from_ms + CLOCK_CHANGE_HORIZON_MS)
    for early_ms, late_ms in pairwise([*range(from_ms, to_ms, DAY_MS), to_ms]):
        before, after = (local_time(ms, zone).utcoffset() for ms in (early_ms, late_ms))
        if before is not None and after is not None and before != after:
            yield dashboard.ClockChange(
                timezone=zone,
                at_ms=jump_between(early_ms, late_ms, ZoneInfo(zone)),
                shift_minutes=(after - before) // timedelta(minutes=1),
            )
