"""`table_of`, which finds the table for a record, and the words that all tables share."""

import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import singledispatch
from typing import Any, overload
from zoneinfo import ZoneInfo

from ...model.base import Record
from ...model.diagnostics import Diagnostic
from ...model.json_values import JsonObject
from ...model.yaml_text import write_yaml
from ..table import Table, fields_table

MORE = "There are more than these. "


@overload
def moment(time_ms: int, zone: str | None = None) -> datetime: ...


@overload
def moment(time_ms: None, zone: str | None = None) -> None: ...


def moment(time_ms: int | None, zone: str | None = None) -> datetime | None:
    """In a trigger's zone, so that a slot reads as it was scheduled. Without one, local time."""
    if time_ms is None:
        return None
    instant = datetime.fromtimestamp(time_ms / 1000, UTC)
    with suppress(KeyError, ValueError):  # A declaration whose zone has gone must still be listed.
        return instant.astimezone(ZoneInfo(zone) if zone else None)
    return instant


def zone_of(definition: JsonObject | None) -> str | None:
    zone: str | None = (definition or {}).get("automation", {}).get("trigger", {}).get("timezone")
    return zone


def as_yaml(value: Any) -> str:
    return write_yaml(value).strip()


def as_json(value: Any) -> str | None:
    return json.dumps(value, ensure_ascii=False) if value else None


@singledispatch
def table_of(record: Record) -> Table[Any]:
    fields = record.model_dump(by_alias=False).items()
    return fields_table(**{name.removesuffix("_ms"): _shown(name, value) for name, value in fields})


def _shown(name: str, value: Any) -> Any:
    if name.endswith("_ms"):
        return moment(value)
    return as_yaml(value) if value and isinstance(value, dict | list) else value


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}" if count else ""


def qualified(status: str, *marks: str) -> str:
    said = ", ".join(filter(None, marks))
    return f"{status} ({said})" if said else status


def diagnostic_lines(diagnostics: Sequence[Diagnostic]) -> str:
    return "\n".join(f"{each.severity}: {each}" for each in diagnostics)
