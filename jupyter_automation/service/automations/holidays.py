"""`list_holidays`, and the holidays that a preview or a calendar passes over."""

import asyncio
from collections import Counter
from datetime import timedelta

from ...model import editing, records
from ...model.holiday_lists import all_places
from ...timing.days import Holiday
from ...timing.slots import DAY_MS, Calendar, local_time
from ..request import Call

LONGEST_SPAN_MS = 10 * 366 * DAY_MS


async def list_holidays(call: Call, request: editing.ListHolidays) -> editing.HolidayLists:
    words = request.search.casefold().split()
    return editing.HolidayLists(
        lists=[
            editing.HolidayList(
                code=code,
                name=name,
                kind="market" if is_market else "subdivision" if "-" in code else "country",
                aliases=[*aliases],
            )
            for code, name, is_market, aliases in await asyncio.to_thread(all_places)
            if all(word in " ".join([code, name, *aliases]).casefold() for word in words)
        ]
    )


def passed_over(
    calendars: Counter[Calendar], spans: list[tuple[int, int]]
) -> list[records.Holiday]:
    """Each calendar counts for as many automations as have it."""
    found = Counter[Holiday]()
    for calendar, automations in calendars.items():
        for holiday in {each for span in spans for each in _holidays_of(calendar, *span)}:
            found[holiday] += automations
    return [
        records.Holiday(
            date=str(day), name=name, moved_to=str(moved) if moved else None, automations=count
        )
        for (day, name, moved), count in sorted(found.items(), key=lambda pair: pair[0][:2])
    ]


def _holidays_of(calendar: Calendar, from_ms: int, to_ms: int) -> list[Holiday]:
    from_ms = max(from_ms, calendar.start_ms)
    to_ms = min(to_ms, calendar.end_ms, from_ms + LONGEST_SPAN_MS)
    if not (calendar.days and calendar.days.working) or from_ms > to_ms:
        return []
    first, last = (local_time(each, calendar.zone or "UTC").date() for each in (from_ms, to_ms))
    days = (first + timedelta(number) for number in range((last - first).days + 1))
    return [*filter(None, map(calendar.days.passed_over, days))]
