"""The days on which a cron trigger has slots, once its working days have had their say."""

from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta
from functools import lru_cache
from itertools import count, takewhile
from typing import NamedTuple, Self

from ..model.cron import parse_cron
from ..model.holiday_lists import holidays_in
from ..model.workdays import WEEKDAYS, Workdays


class Holiday(NamedTuple):
    day: date
    name: str
    moved_to: date | None


class WorkingDays(NamedTuple):
    places: tuple[str, ...]
    closed: frozenset[str]
    weekend: frozenset[str]
    otherwise: str
    nth: int | None

    @classmethod
    def of(cls, given: Workdays) -> Self:
        closed, weekend = frozenset(given.closed), frozenset(given.weekend)
        return cls(tuple(given.holidays), closed, weekend, given.otherwise, given.nth)

    def holiday(self, day: date) -> str | None:
        names = [holidays_in(place, day.year).names.get(day) for place in self.places]
        return "; ".join(dict.fromkeys(filter(None, names))) or (
            "Closed" if day.isoformat() in self.closed else None
        )

    def is_open(self, day: date) -> bool:
        return WEEKDAYS[day.weekday()] not in self.weekend and not self.holiday(day)

    def uncovered(self, year: int) -> list[str]:
        return [place for place in self.places if not holidays_in(place, year).is_covered]


class Days(NamedTuple):
    expression: str
    working: WorkingDays | None

    def has(self, day: date) -> bool:
        fires_on, working = parse_cron(self.expression).fires_on, self.working
        if working is None:
            return fires_on(day)
        if not working.is_open(day) or (working.nth and day != _nth(working, day.year, day.month)):
            return False
        return fires_on(day) or any(map(fires_on, _moving_to(working, day)))

    def passed_over(self, day: date) -> Holiday | None:
        """If that day is a holiday or closed, and the slots would be elsewhere if it were not."""
        if (working := self.working) is None or not (name := working.holiday(day)):
            return None
        plain = self._replace(working=working._replace(places=(), closed=frozenset()))
        if working.nth:
            chosen = _nth(working, day.year, day.month)
            is_counted = chosen and self.has(chosen) and (day < chosen) == (working.nth > 0)
            is_weekday = WEEKDAYS[day.weekday()] not in working.weekend
            is_passed = plain.has(day) or (is_counted and is_weekday)
            return Holiday(day, name, chosen if is_counted else None) if is_passed else None
        if not plain.has(day):
            return None
        step = {"next": 1, "previous": -1}.get(working.otherwise)
        return Holiday(day, name, next(filter(working.is_open, _walk(day, step))) if step else None)


def _moving_to(working: WorkingDays, day: date) -> Iterator[date]:
    """The closed days whose slots that working day takes."""
    if step := {"next": -1, "previous": 1}.get(working.otherwise):
        yield from takewhile(lambda each: not working.is_open(each), _walk(day, step))


def _walk(day: date, step: int) -> Iterator[date]:
    return (day + timedelta(distance) for distance in count(step, step))


@lru_cache(maxsize=4096)
def _nth(working: WorkingDays, year: int, month: int) -> date | None:
    days = (date(year, month, number + 1) for number in range(monthrange(year, month)[1]))
    open_days, nth = [*filter(working.is_open, days)], working.nth or 0
    return open_days[nth - (nth > 0)] if abs(nth) <= len(open_days) else None
