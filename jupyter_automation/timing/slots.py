"""The one source of slots, for previews and the engine alike. Times are Unix milliseconds."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from ..model.cron import Cron, parse_cron
from ..model.declaration import CronTrigger, IntervalTrigger, OnceTrigger, Trigger
from ..model.durations import duration_ms
from ..model.moments import is_date
from .days import Days, WorkingDays

DAY_MS = 86_400_000
FOR_EVER_MS = 2**62
# A 29 February can take 40 years to fall on the same weekday again.
SEARCHED_DAYS = 41 * 366
_EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class IntervalRhythm:
    every_ms: int
    anchor_ms: int

    def after(self, time_ms: int) -> int:
        return time_ms - (time_ms - self.anchor_ms) % self.every_ms + self.every_ms

    def before(self, time_ms: int) -> int:
        return self.after(time_ms - 1) - self.every_ms

    def count(self, first_ms: int, last_ms: int) -> int:
        return (self.after(last_ms) - self.after(first_ms - 1)) // self.every_ms


@dataclass(frozen=True)
class CronRhythm:
    """Works through whole UTC days, which unlike local days never overlap."""

    days: Days
    zone: str

    def after(self, time_ms: int) -> int | None:
        day = time_ms // DAY_MS
        while True:
            slots = _slots_on_utc_day(self.days, self.zone, day)
            if (index := bisect_right(slots, time_ms)) < len(slots):
                return slots[index]
            if (matching := _matching_day(self.days, day, 1)) is None:
                return None
            day = max(day + 1, matching - 1)

    def before(self, time_ms: int) -> int | None:
        day = time_ms // DAY_MS
        while True:
            slots = _slots_on_utc_day(self.days, self.zone, day)
            if index := bisect_left(slots, time_ms):
                return slots[index - 1]
            if (matching := _matching_day(self.days, day, -1)) is None:
                return None
            day = min(day - 1, matching + 1)

    def count(self, first_ms: int, last_ms: int) -> int:
        total = 0
        for day in range(first_ms // DAY_MS, last_ms // DAY_MS + 1):
            slots = _slots_on_utc_day(self.days, self.zone, day)
            total += bisect_right(slots, last_ms) - bisect_left(slots, first_ms)
        return total


@dataclass(frozen=True)
class Calendar:
    """A rhythm between two times, both inclusive. None means that there is no such slot."""

    rhythm: IntervalRhythm | CronRhythm
    zone: str | None
    start_ms: int = -FOR_EVER_MS
    end_ms: int = FOR_EVER_MS

    def after(self, time_ms: int) -> int | None:
        slot = self.rhythm.after(max(time_ms, self.start_ms - 1))
        return None if slot is None or slot > self.end_ms else slot

    def before(self, time_ms: int) -> int | None:
        slot = self.rhythm.before(min(time_ms, self.end_ms + 1))
        return None if slot is None or slot < self.start_ms else slot

    def count(self, first_ms: int, last_ms: int) -> int:
        first_ms, last_ms = max(first_ms, self.start_ms), min(last_ms, self.end_ms)
        return self.rhythm.count(first_ms, last_ms) if first_ms <= last_ms else 0

    def slots_after(self, time_ms: int) -> Iterator[int]:
        while (slot := self.after(time_ms)) is not None:
            yield (time_ms := slot)

    @property
    def days(self) -> Days | None:
        return self.rhythm.days if isinstance(self.rhythm, CronRhythm) else None


def calendar_of(trigger: Trigger, anchor_ms: int) -> Calendar | None:
    """`anchor_ms` is when the trigger was applied, from which an interval with no start counts."""
    if isinstance(trigger, OnceTrigger):
        at_ms = instant_of(trigger.at, trigger.timezone)
        return Calendar(IntervalRhythm(DAY_MS, at_ms), trigger.timezone, at_ms, at_ms)
    if not isinstance(trigger, CronTrigger | IntervalTrigger):
        return None
    zone, start, end = trigger.timezone or "UTC", trigger.start, trigger.end
    start_ms, end_ms = instant_of(start, zone) if start else -FOR_EVER_MS, FOR_EVER_MS
    if end and is_date(end):
        end_ms = instant_of(str(date.fromisoformat(end) + timedelta(1)), zone) - 1
    elif end:
        end_ms = instant_of(end, zone)
    rhythm: IntervalRhythm | CronRhythm
    if isinstance(trigger, CronTrigger):
        working = WorkingDays.of(trigger.workdays) if trigger.workdays else None
        rhythm = CronRhythm(Days(trigger.expression, working), zone)
    else:
        rhythm = IntervalRhythm(duration_ms(trigger.every), start_ms if start else anchor_ms)
    return Calendar(rhythm, trigger.timezone, start_ms, end_ms)


def instant_of(moment: str, zone: str) -> int:
    """By cron's rule: the first of a repeated time, and the end of the gap for a skipped one."""
    wall = datetime.fromisoformat(moment)
    if wall.tzinfo:
        return int(wall.timestamp()) * 1000
    first, second = (_instant(wall, ZoneInfo(zone), fold) for fold in (0, 1))
    return first if first <= second else jump_between(second, first, ZoneInfo(zone))


def deadline_of(deadline: str, slot_ms: int, zone: str) -> int:
    if ":" not in deadline:
        return slot_ms + duration_ms(deadline)
    day = local_time(slot_ms, zone).date()
    candidates = (instant_of(f"{day + timedelta(later)}T{deadline}", zone) for later in range(3))
    return next(each for each in candidates if each >= slot_ms)


def local_time(time_ms: int, zone: str) -> datetime:
    return datetime.fromtimestamp(time_ms // 1000, ZoneInfo(zone))


@lru_cache(maxsize=256)
def _slots_on_utc_day(days: Days, zone: str, day: int) -> list[int]:
    cron = parse_cron(days.expression)
    slots = {
        slot
        for local_day in (day - 1, day, day + 1)
        if days.has(_EPOCH.date() + timedelta(local_day))
        for slot in _slots_on_local_day(cron, ZoneInfo(zone), local_day)
    }
    return sorted(slot for slot in slots if slot // DAY_MS == day)


def _slots_on_local_day(cron: Cron, zone: ZoneInfo, day: int) -> list[int]:
    minutes = [hour * 60 + minute for hour in cron.hour.values for minute in cron.minute.values]
    midnight = _EPOCH + timedelta(days=day)
    start = _instant(midnight, zone, fold=0)
    if _instant(midnight + timedelta(days=1), zone, fold=1) - start == DAY_MS:
        return [start + minute * 60_000 for minute in minutes]
    slots = []
    for minute in minutes:
        wall = midnight + timedelta(minutes=minute)
        first, second = _instant(wall, zone, fold=0), _instant(wall, zone, fold=1)
        if first <= second:
            slots += [first, second] if cron.follows_the_clock else [first]
        elif not cron.follows_the_clock:
            slots.append(jump_between(second, first, zone))
    return slots


def _instant(wall: datetime, zone: ZoneInfo, fold: int) -> int:
    """In a repeated hour fold 0 is the earlier instant; in a skipped one it is the later."""
    return int(wall.replace(tzinfo=zone, fold=fold).timestamp()) * 1000


def jump_between(early_ms: int, late_ms: int, zone: ZoneInfo) -> int:
    """The instant at which the zone's clocks change, given one on either side."""

    def offset(second: int) -> timedelta | None:
        return datetime.fromtimestamp(second, UTC).astimezone(zone).utcoffset()

    seconds = range(early_ms // 1000, late_ms // 1000 + 1)
    jump = bisect_left(seconds, True, key=lambda second: offset(second) != offset(seconds[0]))
    return seconds[jump] * 1000


@lru_cache(maxsize=4096)
def _matching_day(days: Days, day: int, direction: int) -> int | None:
    """The nearest day with slots, counted from 1970. `day` itself may be it."""
    searched = range(day, day + direction * SEARCHED_DAYS, direction)
    return next((n for n in searched if days.has(_EPOCH.date() + timedelta(n))), None)
