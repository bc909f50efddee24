"""The one source of slots, for previews and the engine alike. Times are Unix milliseconds."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import count
from zoneinfo import ZoneInfo

from ..model.cron import Cron, parse_cron
from ..model.declaration import CronTrigger, IntervalTrigger, Trigger
from ..model.durations import duration_ms

DAY_MS = 86_400_000
_EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class IntervalCalendar:
    every_ms: int
    anchor_ms: int

    def after(self, time_ms: int) -> int:
        return time_ms - (time_ms - self.anchor_ms) % self.every_ms + self.every_ms

    def before(self, time_ms: int) -> int:
        return self.after(time_ms - 1) - self.every_ms

    def count(self, first_ms: int, last_ms: int) -> int:
        return (self.after(last_ms) - self.after(first_ms - 1)) // self.every_ms


@dataclass(frozen=True)
class CronCalendar:
    """Works through whole UTC days, which unlike local days never overlap."""

    expression: str
    zone: str

    def after(self, time_ms: int) -> int:
        day = time_ms // DAY_MS
        while True:
            slots = _slots_on_utc_day(self.expression, self.zone, day)
            if (index := bisect_right(slots, time_ms)) < len(slots):
                return slots[index]
            day = max(day + 1, _matching_day(self.expression, day, 1) - 1)

    def before(self, time_ms: int) -> int:
        day = time_ms // DAY_MS
        while True:
            slots = _slots_on_utc_day(self.expression, self.zone, day)
            if index := bisect_left(slots, time_ms):
                return slots[index - 1]
            day = min(day - 1, _matching_day(self.expression, day, -1) + 1)

    def count(self, first_ms: int, last_ms: int) -> int:
        total = 0
        for day in range(first_ms // DAY_MS, last_ms // DAY_MS + 1):
            slots = _slots_on_utc_day(self.expression, self.zone, day)
            total += bisect_right(slots, last_ms) - bisect_left(slots, first_ms)
        return total


Calendar = IntervalCalendar | CronCalendar


def calendar_of(trigger: Trigger, anchor_ms: int) -> Calendar | None:
    """`anchor_ms` is when the trigger was applied, from which intervals count."""
    if isinstance(trigger, CronTrigger):
        return CronCalendar(trigger.expression, trigger.timezone)
    if isinstance(trigger, IntervalTrigger):
        return IntervalCalendar(duration_ms(trigger.every), anchor_ms)
    return None


def upcoming(calendar: Calendar, after_ms: int, count: int) -> list[int]:
    slots = []
    for _ in range(count):
        slots.append(after_ms := calendar.after(after_ms))
    return slots


def local_time(time_ms: int, zone: str) -> datetime:
    return datetime.fromtimestamp(time_ms // 1000, ZoneInfo(zone))


@lru_cache(maxsize=256)
def _slots_on_utc_day(expression: str, zone: str, day: int) -> list[int]:
    cron = parse_cron(expression)
    slots = {
        slot
        for local_day in (day - 1, day, day + 1)
        if cron.fires_on(_EPOCH + timedelta(days=local_day))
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
def _matching_day(expression: str, day: int, direction: int) -> int:
    """The nearest day that the date fields match, counted from 1970. `day` itself may be it."""
    cron = parse_cron(expression)
    return next(n for n in count(day, direction) if cron.fires_on(_EPOCH + timedelta(days=n)))
