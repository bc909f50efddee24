"""The table for `list_holidays`."""

from typing import Any

from ..model import editing
from .displays import table_of
from .table import Table


@table_of.register
def _(found: editing.HolidayLists) -> Table[Any]:
    rows = [vars(each) | {"aliases": ", ".join(each.aliases)} for each in found.lists]
    empty = "No country, subdivision or market matches. Try its English name, or a part of it."
    return Table(found.lists, rows, ["code", "kind", "name", "aliases"], empty)
