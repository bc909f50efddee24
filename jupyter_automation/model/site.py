"""What a site's administrator decides for a user: limits, and a suspension."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from .base import Record
from .durations import duration_ms, normalise_duration
from .errors import quoted, suggestion
from .projects import normalise_size, size_in_bytes

Table = Mapping[str, Mapping[str, Any]]
"""Limits by whom they are for: `default`, `group:NAME` or `user:NAME`. None lifts one."""


class SiteLimits(Record):
    min_interval: str | None = None
    max_automations: int | None = None
    max_run: str | None = None
    max_memory: str | None = None

    @property
    def min_interval_ms(self) -> int:
        return duration_ms(self.min_interval) if self.min_interval else 0


class Suspension(Record):
    reason: str
    since_ms: int

    @property
    def message(self) -> str:
        return (
            f"An administrator has suspended your automations: {self.reason.rstrip('.')}. "
            "Ask them to lift the suspension."
        )


def _count(value: Any) -> int:
    if type(value) is not int or value < 0:
        raise ValueError("Give a whole number, 0 or more.")
    return value


def _from_text(read: Callable[[str], str]) -> Callable[[Any], str]:
    return lambda value: read(str(value))


_duration = _from_text(partial(normalise_duration, units="smhd", least="1s", most="365d"))
_READERS: dict[str, Callable[[Any], Any]] = {
    "min_interval": _duration,
    "max_automations": _count,
    "max_run": _duration,
    "max_memory": _from_text(normalise_size),
}
_GENEROSITY: dict[str, Callable[[Any], int]] = {
    "min_interval": lambda text: -duration_ms(text),
    "max_automations": int,
    "max_run": duration_ms,
    "max_memory": size_in_bytes,
}


def read_limits(given: Any) -> Table:
    """Raises a `ValueError` that names what is wrong."""
    if not isinstance(given, Mapping):
        raise ValueError("limits: Give a mapping, such as {'default': {'max_run': '4h'}}.")
    if given and given.keys() <= _READERS.keys():
        given = {"default": given}
    return {whom: _read_entry(whom, entry) for whom, entry in given.items()}


def _read_entry(whom: Any, entry: Any) -> dict[str, Any]:
    kind, _, name = str(whom).partition(":")
    if whom != "default" and not (kind in ("group", "user") and name):
        raise ValueError(f"limits: {quoted(str(whom))} is not default, group:NAME or user:NAME.")
    if not isinstance(entry, Mapping):
        raise ValueError(f"limits.{whom}: Give a mapping, such as {{'max_run': '4h'}}.")
    limits = {}
    for limit, value in entry.items():
        if limit not in _READERS:
            remedy = suggestion(str(limit), _READERS)
            raise ValueError(f"limits.{whom}: There is no limit {quoted(str(limit))}. {remedy}")
        try:
            limits[limit] = None if value is None else _READERS[limit](value)
        except ValueError as fault:
            raise ValueError(f"limits.{whom}.{limit}: {fault}") from None
    return limits


def limits_of(table: Table, user: str, groups: Iterable[str]) -> SiteLimits:
    """Each limit by itself: the user's own, else the most generous group's, else the default."""
    levels = [f"user:{user}"], [f"group:{group}" for group in groups], ["default"]
    chosen = {}
    for limit, generosity in _GENEROSITY.items():
        for level in levels:
            if values := [table[whom][limit] for whom in level if limit in table.get(whom, {})]:
                chosen[limit] = None if None in values else max(values, key=generosity)
                break
    return SiteLimits.model_validate(chosen)


def strictest(*several: SiteLimits) -> SiteLimits:
    chosen = {}
    for limit, generosity in _GENEROSITY.items():
        values = (getattr(each, limit) for each in several)
        chosen[limit] = min((v for v in values if v is not None), key=generosity, default=None)
    return SiteLimits.model_validate(chosen)
