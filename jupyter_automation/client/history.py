"""Reads a history through as many pages as it takes."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, tzinfo
from functools import partial
from zoneinfo import ZoneInfo

from ..model import records
from ..model.json_values import JsonObject
from .api import Client
from .displays import occurrences_table, zone_of
from .occurrence import Occurrence
from .table import Table

PAGE = 100


def occurrences(
    key: str | None = None,
    *,
    status: records.OccurrenceStatus | None = None,
    limit: int | None = 100,
    client: Client | None = None,
) -> Table[Occurrence]:
    """The history of all automations, latest slot first, or that of `key`, newest first.

    `limit=None` reads all of it. The times of its data frame are in UTC.
    """
    client = client or Client()
    read_page = client.list_occurrences if key is None else partial(client.occurrences, key)
    found, has_more = read_history(partial(read_page, status=status), limit, client)
    return occurrences_table(found, has_more, names_keys=True, zone=UTC)


def read_history(
    read_page: Callable[..., records.OccurrencePage], limit: int | None, client: Client
) -> tuple[list[Occurrence], bool]:
    """Also tells whether there are more."""
    found: list[Occurrence] = []
    cursor = None
    while limit is None or len(found) < limit:
        size = PAGE if limit is None else min(PAGE, limit - len(found))
        page = read_page(limit=size, cursor=cursor)
        found += [Occurrence._of(each, client) for each in page.occurrences]
        if (cursor := page.next_cursor) is None:
            break
    return found, bool(cursor)


def frame_zone(definition: JsonObject) -> tzinfo:
    """The zone that an automation's data frame will have once it has rows."""
    with suppress(KeyError, ValueError):
        if name := zone_of(definition):
            return ZoneInfo(name)
    return UTC
