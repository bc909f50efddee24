"""Cron expressions, read as Debian's cron reads them, and expanded to plain numbers.

No library gives one spelling for equal expressions, which `contentHash` needs, or words its errors.
"""

import re
from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from itertools import groupby

from .errors import quoted, suggestion

_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_MONTH_LENGTHS = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_ITEM = re.compile(r"(?:\*|(\w{1,9})(?:-(\w{1,9}))?)(?:/([0-9]{1,4}))?", re.ASCII)


@dataclass(frozen=True)
class _Unit:
    name: str
    low: int
    high: int
    words: str = ""


_MINUTE = _Unit("minute", 0, 59)
_HOUR = _Unit("hour", 0, 23)
_DAY = _Unit("day of month", 1, 31)
_MONTH = _Unit(
    "month",
    1,
    12,
    "january february march april may june july august september october november december",
)
_WEEKDAY = _Unit("day of week", 0, 7, "sunday monday tuesday wednesday thursday friday saturday")
_UNITS = (_MINUTE, _HOUR, _DAY, _MONTH, _WEEKDAY)


@dataclass(frozen=True)
class CronField:
    values: tuple[int, ...]
    starred: bool  # A leading * changes how days combine, and what happens when clocks change.
    by_month: tuple[str, ...]  # The days that only a month can place: L, L-3, LW, 5L and 5#2.
    text: str


@dataclass(frozen=True)
class Cron:
    minute: CronField
    hour: CronField
    day: CronField
    month: CronField
    weekday: CronField

    @property
    def either_day_matches(self) -> bool:
        return not (self.day.starred or self.weekday.starred)

    @property
    def follows_the_clock(self) -> bool:
        return self.minute.starred or self.hour.starred

    @property
    def day_exists(self) -> bool:
        longest_month = max(_MONTH_LENGTHS[month - 1] for month in self.month.values)
        needed = [*self.day.values, *(1 + int(each[2:] or 0) for each in self.day.by_month)]
        return min(needed) <= longest_month

    def fires_on(self, day: date) -> bool:
        if day.month not in self.month.values:
            return False
        by_date, by_weekday = (
            day.day in self.day.values,
            day.isoweekday() % 7 in self.weekday.values,
        )
        if self.day.by_month or self.weekday.by_month:
            forms = _forms_of(day)
            by_date |= not forms.isdisjoint(self.day.by_month)
            by_weekday |= not forms.isdisjoint(self.weekday.by_month)
        return by_date or by_weekday if self.either_day_matches else by_date and by_weekday

    def __str__(self) -> str:
        fields = (self.minute, self.hour, self.day, self.month, self.weekday)
        return " ".join(field.text for field in fields)


def _forms_of(day: date) -> set[str]:
    """The ways in which `by_month` names this day."""
    left, weekday = monthrange(day.year, day.month)[1] - day.day, day.isoweekday() % 7
    forms = {f"L-{left}" if left else "L", f"{weekday}#{(day.day + 6) // 7}"}
    if left < 7:
        forms.add(f"{weekday}L")
    if (weekday == 5 and left < 3) or (0 < weekday < 5 and not left):
        forms.add("LW")
    return forms


@lru_cache(maxsize=4096)
def parse_cron(expression: str) -> Cron:
    text = expression.strip().lower()
    if text.startswith("@") and text not in _SHORTHANDS:
        raise ValueError(f"Unknown schedule {quoted(text)}. {suggestion(text, _SHORTHANDS)}")
    fields = _SHORTHANDS.get(text, text).split()
    if len(fields) != 5:
        raise ValueError(
            f"{quoted(expression)} has {len(fields)} field{'s' * (len(fields) != 1)}. "
            "Write five, without seconds or year: "
            "minute, hour, day of month, month, day of week, such as '30 7 * * 1-5'."
        )
    cron = Cron(*map(_parse_field, fields, _UNITS))
    if not cron.day_exists and not cron.either_day_matches:
        raise ValueError(
            f"{quoted(expression)} never fires: those months have no such day. "
            "Use L for a month's last day."
        )
    return cron


def oversized_steps(expression: str) -> Iterator[str]:
    """A message for each step of a valid expression that is larger than what it steps through."""
    for text, unit in zip(expression.lower().split(), _UNITS, strict=False):
        for item in (item for item in text.split(",") if "/" in item):
            values = _expand(item, unit)
            if values.step > min(values.stop - values.start, 7 if unit is _WEEKDAY else 60):
                yield (
                    f"The step in {quoted(item)} is larger than its range, so it means only "
                    f"{unit.name} {values.start}. For an even pace, use an interval trigger."
                )


@lru_cache(maxsize=4096)
def _parse_field(text: str, unit: _Unit) -> CronField:
    text = "*" if text == "?" and unit in (_DAY, _WEEKDAY) else text
    forms = {item: _by_month(item, unit) for item in text.split(",")}
    values = {
        value % 7 if unit is _WEEKDAY else value
        for item, form in forms.items()
        if not form
        for value in _expand(item, unit)
    }
    starred, by_month = text.startswith("*"), sorted({*filter(None, forms.values())})
    spelling = _spell(values, unit, starred) + by_month
    return CronField(tuple(sorted(values)), starred, tuple(by_month), ",".join(spelling))


def _by_month(item: str, unit: _Unit) -> str | None:
    if unit is _DAY and (match := re.fullmatch(r"lw|l(?:-([0-9]{1,4}))?", item)):
        if (back := int(match[1] or 0)) > 30:
            raise ValueError(f"{quoted(item)} is before any month's first day. Use L-1 to L-30.")
        return f"L-{back}" if back else item.upper().partition("-")[0]
    if unit is _WEEKDAY and (match := re.fullmatch(r"(\w{1,9})(l|#.*)", item, re.ASCII)):
        if not re.fullmatch("l|#[1-5]", match[2]):
            raise ValueError(f"{quoted(item)} is in no month. Use #1 to #5, or L for the last.")
        return f"{_number(match[1], unit) % 7}{match[2].upper()}"
    return None


def _expand(item: str, unit: _Unit) -> range:
    if not (match := _ITEM.fullmatch(item)):
        raise ValueError(
            f"{quoted(item)} is not a {unit.name}. Use *, a number, a range (1-5), "
            "a list (1,3) or a step (*/2)."
        )
    start, end, step = match.groups()
    first = _number(start, unit) if start else unit.low
    last = _number(end or start, unit) if start else unit.high
    if unit is _WEEKDAY and last == 0 and first > 0:
        last = 7
    if first > last:
        raise ValueError(
            f"The {unit.name} range {quoted(item)} runs backwards. "
            f"Write {first}-{unit.high},{unit.low}-{last}."
        )
    if step and start and not end:
        raise ValueError(f"A step needs a range. Write {first}-{unit.high}/{step} for {item}.")
    if step and int(step) == 0:
        raise ValueError(f"The step in {quoted(item)} is zero. Use 1 or more.")
    return range(first, last + 1, int(step or 1))


def _number(text: str, unit: _Unit) -> int:
    for number, word in enumerate(unit.words.split(), unit.low):
        if len(text) >= 3 and word.startswith(text):
            return number
    if text.isdigit() and unit.low <= int(text) <= unit.high:
        return int(text)
    names = f", or a name such as {unit.words[:3]}" if unit.words else ""
    if unit is _DAY and text.endswith("w"):
        names = ", and for a working day near it, workdays with otherwise"
    raise ValueError(f"{quoted(text)} is not a {unit.name}. Use {unit.low} to {unit.high}{names}.")


def _spell(values: set[int], unit: _Unit, starred: bool) -> list[str]:
    parts = []
    if starred:
        for step in range(1, unit.high + 2):
            covered = set(range(unit.low, unit.high + 1, step))
            covered = {value % 7 for value in covered} if unit is _WEEKDAY else covered
            if covered <= values:
                break
        parts.append("*" if step == 1 else f"*/{step}")
        values = values - covered
    for _, pairs in groupby(enumerate(sorted(values)), lambda pair: pair[1] - pair[0]):
        run = [str(value) for _, value in pairs]
        parts += [f"{run[0]}-{run[-1]}"] if len(run) > 2 else run
    return parts
