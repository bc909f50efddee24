"""A trigger, read back in words."""

from dataclasses import replace
from functools import lru_cache

from ..model.cron import Cron, CronField, parse_cron
from ..model.declaration import CronTrigger, EventTrigger, IntervalTrigger, OnceTrigger, Trigger
from ..model.events import FINISHED
from ..model.moments import is_date
from ..model.workdays import WEEKDAY_NAMES, WEEKDAYS, WEEKEND, Workdays
from .slots import instant_of, local_time

_UNITS = {"m": "minute", "h": "hour", "d": "day"}


def describe(trigger: Trigger) -> str:
    if isinstance(trigger, OnceTrigger):
        return f"Once, on {_moment(trigger.at, trigger.timezone)} ({trigger.timezone})"
    if isinstance(trigger, CronTrigger):
        words = _describe_cron(trigger.expression)
        words = _with_workdays(words, trigger.workdays) if trigger.workdays else words
    elif isinstance(trigger, IntervalTrigger):
        number, unit = trigger.every[:-1], _UNITS[trigger.every[-1]]
        words = f"Every {unit}" if number == "1" else f"Every {number} {unit}s"
    else:
        return _describe_event(trigger) if isinstance(trigger, EventTrigger) else "Only on request"
    zone, bounds = trigger.timezone or "UTC", {"from": trigger.start, "until": trigger.end}
    span = " ".join(f"{word} {_moment(each, zone)}" for word, each in bounds.items() if each)
    words += f", {span}" * bool(span) + f" ({zone})" * bool(span or trigger.timezone)
    return words + (_closed_days(given) if (given := getattr(trigger, "workdays", None)) else "")


def _moment(text: str, zone: str) -> str:
    time = local_time(instant_of(text, zone), zone)
    clock = f" at {time:%H:%M:%S}".removesuffix(":00")
    return f"{time.day} {time:%B %Y}{clock * (not is_date(text))}"


def _closed_days(given: Workdays) -> str:
    weekend = [f"{WEEKDAY_NAMES[WEEKDAYS.index(day)]}s" for day in given.weekend]
    count, places = len(given.closed), " and ".join(given.holidays)
    closed = [
        *(["weekends"] if given.weekend == WEEKEND else weekend),
        *[f"the holidays of {places}"] * bool(places),
        *[f"{count} chosen date{'s' * (count != 1)}"] * bool(count),
    ]
    return "" if closed == ["weekends"] else f". Closed: {', '.join(closed) or 'never'}"


def _with_workdays(words: str, given: Workdays) -> str:
    if given.nth:
        which = {1: "first", -1: "last"}.get(given.nth) or _ordinal(abs(given.nth))
        days = f"on the {which}{' last' * (given.nth < -1)} working day of the month"
    else:
        days = "on working days"
    if words.endswith(", every day"):
        return f"{words.removesuffix(', every day')}, {days}"
    if given.otherwise == "skip":
        return f"{words}, only {days}"
    words += f", or on the {given.otherwise} working day if that is closed"
    return words + f", and only {days}" * bool(given.nth)


def _ordinal(number: int) -> str:
    ending = "th" if 10 < number < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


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
    return replace(field, text=",".join([*map(str, field.values), *field.by_month]))


def _words(cron: Cron) -> str:
    from cron_descriptor import ExpressionDescriptor, Options

    options = Options(use_24hour_time_format=True, locale_code="en_US")
    forms = [*cron.day.by_month, *cron.weekday.by_month]
    plain = replace(cron, day=_numbered(cron.day), weekday=_numbered(cron.weekday))
    words = str(ExpressionDescriptor(str(plain), options).get_description())
    if not forms:
        return words
    has_others = any(field.by_month and field.values for field in (cron.day, cron.weekday))
    days = f", {'and ' * has_others}on {' and '.join(map(_day_in_month, forms))} of the month"
    start, only, months = words.partition(", only in ")
    return words + days if has_others else start + days + only + months


def _numbered(field: CronField) -> CronField:
    """cron-descriptor knows the other forms only when they stand alone."""
    items = [item for item in field.text.split(",") if item not in field.by_month]
    return replace(field, text=",".join(items) or "*")


def _day_in_month(form: str) -> str:
    if form.startswith("L-"):
        return f"the {_ordinal(int(form[2:]) + 1)} last day"
    if form.startswith("L"):
        return "the last day" if form == "L" else "the last weekday"
    which = "last" if form.endswith("L") else _ordinal(int(form[2:]))
    return f"the {which} {WEEKDAY_NAMES[int(form[0]) - 1]}"
