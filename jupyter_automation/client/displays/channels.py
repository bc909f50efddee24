"""The tables for channels."""

from typing import Any

from ...model import channels
from ..table import Row, Table, fields_table
from .base import table_of


@table_of.register
def _(listed: channels.ChannelList) -> Table[Any]:
    rows: list[Row] = [
        {
            "name": each.name,
            "service": each.service,
            "configured": "yes" if each.is_configured else "no",
            "used_by": ", ".join(each.used_by),
            "unsent": each.unsent_messages,
            "problem": each.problem,
        }
        for each in listed.channels
    ]
    rows += [
        dict.fromkeys(["service", "configured", "unsent"])
        | {"name": each.name, "used_by": ", ".join(each.used_by), "problem": each.reason}
        for each in listed.unavailable
    ]
    columns = ["name", "service", "configured", "used_by", "unsent", "problem"]
    return Table([*listed.channels, *listed.unavailable], rows, columns, "No channels.")


@table_of.register
def _(reply: channels.ChannelSet) -> Table[Any]:
    return fields_table(
        name=reply.name,
        service=reply.service,
        replaced=reply.replaced,
        warnings="\n".join(reply.warnings),
    )
