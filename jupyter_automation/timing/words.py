"""A trigger, read back in words."""

from dataclasses import replace
from functools import lru_cache

from ..model.cron import Cron, CronField, parse_cron
from ..model.declaration import CronTrigger, EventTrigger, IntervalTrigger, Trigger
from ..model.events import FINISHED

_UNITS = {"m": "minute", "h": "hour", "d": "day"}


def describe(trigger: Trigger) -> str:
    if isinstance(trigger, CronTrigger):
        return f"{_describe_cron(trigger.expression)} ({trigger.timezone})"
    if isinstance(trigger, IntervalTrigger):
        number, unit = trigger.every[:-1], _UNITS[trigger.every[-1]]
        return f"Every {unit}" if number == "1" else f"Every {number} {unit}s"
    return _describe_event(trigger) if isinstance(trigger, EventTrigger) else "Only on request"


def _describe_event(trigger: EventTrigger) -> str:
    match, words = dict(trigger.match), f"On {trigger.event}"
    if trigger.glob:
        words = f"When a file {trigger.glob} arrives or changes"
    elif trigger.event == FINISHED:
        status = match.pop("status", "finished")
        verb = {"succeeded": "succeeds", "failed": "fails", "finished": "finishes"}.get(status)
        words = f"When {match.pop('key', 'any automation')} {verb or f'ends as {status}'}"
    filters = " and ".join(f"{field} is {value}" for field, value in match.items())
    return f"{words}, if {filters}" if filters else words


@lru_cache(maxsize=1024)
def _describe_cron(expression: str) -> str:
    cron = parse_cron(expression)
    cron = Cron(
        _without_uneven_step(cron.minute, 60),
        _without_uneven_step(cron.hour, 24),
        _without_uneven_step(cron.day),
        _without_uneven_step(cron.month, 12),
        _without_uneven_step(cron.weekday),
    )
    if not cron.either_day_matches:
        words = _words(cron)
        is_daily = expression.endswith(" * * *") and not cron.follows_the_clock
        return f"{words}, every day" if is_daily else words
    # cron-descriptor reads the two day fields as AND, so each is described alone.
    every = parse_cron("* * * * *")
    by_date = _words(replace(cron, weekday=every.weekday))
    by_weekday = _words(replace(cron, day=every.day))
    return f"{by_date}; and also {by_weekday[0].lower()}{by_weekday[1:]}"


def _without_uneven_step(field: CronField, cycle: int | None = None) -> CronField:
    """A step starts again with each hour, day and so on, so it is even only if it divides that."""
    first = field.text.split(",")[0]
    step = int(first.removeprefix("*/")) if first.startswith("*/") else None
    if step is None or (cycle and step < cycle and cycle % step == 0):
        return field
    return replace(field, text=",".join([*map(str, field.values), *"L" * field.last_day]))


def _words(cron: Cron) -> str:
    from cron_descriptor import ExpressionDescriptor, Options

    options = Options(use_24hour_time_format=True, locale_code="en_US")
    if cron.day.last_day and cron.day.values:
        numbered = replace(cron.day, last_day=False, text=cron.day.text.removesuffix(",L"))
        return f"{_words(replace(cron, day=numbered))}, and on the last day of the month"
    return str(ExpressionDescriptor(str(cron), options).get_description())
