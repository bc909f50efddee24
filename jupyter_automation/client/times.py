"""From the dates, times and durations that Python holds to the text of a declaration."""

from contextlib import suppress
from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from ..exchange.values import plain_value
from ..model.errors import AutomationError, quoted


def duration_text(value: Any) -> Any:
    if not isinstance(value, timedelta):
        return value
    minutes, rest = divmod(value, timedelta(minutes=1))
    return f"{value.total_seconds():.15g}s" if rest else f"{minutes}m"


def deadline_text(value: Any) -> Any:
    if isinstance(value, time) and value.tzinfo:
        raise AutomationError(
            "invalid_schedule", "deadline is in the trigger's zone. Give a time with no tzinfo."
        )
    if isinstance(value, time):
        return value.isoformat()
    return None if value is None else str(duration_text(value))


def zone_name(zone: tzinfo | None) -> str | None:
    """None for a mere offset. zoneinfo and pytz each have their own word for the name."""
    return "UTC" if zone is UTC else getattr(zone, "key", None) or getattr(zone, "zone", None)


def moment_text(name: str, value: Any) -> str:
    """A date, or a date and time, with its offset if it has one."""
    with suppress(TypeError):
        # pandas' NaT comes out as None, which would delete the field.
        text = value if isinstance(value, str) else plain_value(value)
        if isinstance(text, str):
            return text
    raise AutomationError(
        "invalid_schedule",
        f"{name} takes a date or a datetime, not {quoted(value)}. Write 2027-03-01T18:00.",
    )


def day_text(value: Any) -> str:
    """pandas holds a date as its midnight."""
    text = moment_text("closed", value)
    return (
        moment.date().isoformat() if (moment := _read(text)) and moment.time() == time() else text
    )


def has_offset(text: str) -> bool:
    return bool((moment := _read(text)) and moment.tzinfo)


def on_the_clock(text: str, zone: str | None) -> str:
    """Without an offset that `zone` implies, so that one time has one spelling."""
    if zone and (moment := _read(text)) and moment.tzinfo:
        with suppress(KeyError, ValueError, TypeError, OSError):  # The server names a bad zone.
            if moment.replace(tzinfo=ZoneInfo(zone)).utcoffset() == moment.utcoffset():
                return moment.replace(tzinfo=None).isoformat()
    return text


def _read(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text.strip())
    return None
