"""Dates and times of day, as a trigger or a deadline gives them."""

import re
from datetime import date, datetime
from typing import Annotated

from pydantic import AfterValidator

from .durations import normalise_duration
from .errors import quoted
from .fields import NUMBER_AS_TEXT, shaped

_DATE = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_TIME = r"[Tt ][0-9]{2}:[0-9]{2}(:[0-9]{2}(\.[0-9]+)?)? ?([Zz]|[+-][0-9]{2}(:?[0-9]{2})?)?"
FIRST_YEAR, LAST_YEAR = 1971, 2999


def _read(text: str, pattern: str, example: str) -> str:
    text = re.sub(r"(?<=[Tt ])(?=[0-9]:)", "0", text.strip())
    if not re.fullmatch(pattern, text):
        raise ValueError(f"{quoted(text)} is not in the form of {example}. Write it that way.")
    try:
        moment = datetime.fromisoformat(text.upper()).replace(microsecond=0)
    except ValueError as failure:
        raise ValueError(f"There is no {quoted(text)}: {failure}. Correct it.") from None
    if not FIRST_YEAR <= moment.year <= LAST_YEAR:
        raise ValueError(f"{quoted(text)} is out of range. Use {FIRST_YEAR} to {LAST_YEAR}.")
    if is_date(text):
        return text
    return moment.isoformat(timespec="seconds" if moment.second else "minutes")


def is_date(moment: str) -> bool:
    return len(moment) == len(date.min.isoformat())


def _read_deadline(text: str) -> str:
    if ":" not in text:
        try:
            return normalise_duration(text, units="smhd", least="1s", most="365d")
        except ValueError as failure:
            raise ValueError(f"{failure} Or give a time of day, such as 08:00.") from None
    if not (match := re.fullmatch(r" *([01]?[0-9]|2[0-3]):([0-5][0-9])(:00)? *", text)):
        raise ValueError(f"{quoted(text)} is not a time of day. Use 00:00 to 23:59.")
    return f"{match[1]:0>2}:{match[2]}"


Day = Annotated[str, AfterValidator(lambda t: _read(t, _DATE, "2027-12-24")), shaped(_DATE)]
Moment = Annotated[str, AfterValidator(lambda t: _read(t, _DATE + _TIME, "2027-03-01T18:00"))]
DayOrMoment = Annotated[
    str,
    AfterValidator(lambda t: _read(t, f"{_DATE}({_TIME})?", "2027-03-01 or 2027-03-01T18:00")),
]
Deadline = Annotated[str, NUMBER_AS_TEXT, AfterValidator(_read_deadline)]
