"""The table for `list_holidays`."""

from typing import Any

from ...model import editing
from ..table import Table
from .base import table_of


@table_of.register
def _(found: editing.HolidayLists) -> Table[Any]:
    rows = [vars(each) | {"aliases": ", ".join(each.aliases)} for each in found.lists]
    empty = "No country, subdivision or market matches. Try its English name, or a part of it."
    return Table(found.lists, rows, ["code", "kind", "name", "aliases"], empty)
