"""The table of `doctor`."""

from typing import Any

from ...model import records
from ..table import Table
from .base import table_of


@table_of.register
def _(reply: records.Checkup) -> Table[Any]:
    rows = [
        vars(each) | {"finding": "\n".join(filter(None, [each.message, each.remedy]))}
        for each in reply.findings
    ]
    return Table(reply.findings, rows, ["subject", "level", "finding"])
