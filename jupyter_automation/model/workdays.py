"""What a cron trigger says of working days."""

from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field

from .fields import Name, Section, or_one, sorted_set
from .holiday_lists import normalise_place
from .moments import Day

ShortWeekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
WEEKDAYS = get_args(ShortWeekday)
WEEKDAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
WEEKEND: list[ShortWeekday] = ["sat", "sun"]


def _shorten(value: Any) -> Any:
    word = value.strip().capitalize() if isinstance(value, str) else ""
    is_a_day = len(word) > 2 and any(name.startswith(word) for name in WEEKDAY_NAMES)
    return word[:3].lower() if is_a_day else value


def _in_order(days: list[str]) -> list[str]:
    if len({*days}) == len(WEEKDAYS):
        raise ValueError("This leaves no working day. Take a day out.")
    return [day for day in WEEKDAYS if day in days]


def _check_nth(nth: int) -> int:
    if not 1 <= abs(nth) <= 31:
        raise ValueError(f"No month has a working day {nth}. Use 1 for the first, -1 for the last.")
    return nth


class Workdays(Section):
    holidays: Annotated[
        list[Annotated[Name, AfterValidator(normalise_place)]],
        Field(max_length=20),
        or_one(str),
        AfterValidator(sorted_set),
    ] = []
    closed: Annotated[
        list[Day], Field(max_length=1000), or_one(Day), AfterValidator(sorted_set)
    ] = []
    weekend: Annotated[
        list[Annotated[ShortWeekday, BeforeValidator(_shorten)]],
        Field(max_length=20),
        or_one(ShortWeekday),
        AfterValidator(_in_order),
    ] = WEEKEND
    otherwise: Literal["skip", "next", "previous"] = "skip"
    nth: Annotated[int, AfterValidator(_check_nth)] | None = None
