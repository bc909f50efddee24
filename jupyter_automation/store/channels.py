"""The channels that users have set, and what depends on a channel."""

from dataclasses import dataclass, field

from .transaction import HERE, Table, Transaction


@dataclass
class ChannelRow:
    name: str
    url: str = field(repr=False)
    request_id: str


_table = Table("channels", ChannelRow, "name")

get = _table.get
insert = _table.insert
save = _table.update


async def urls(tx: Transaction) -> dict[str, str]:
    return dict(await tx.fetch(f"SELECT name, url FROM channels {HERE}"))


async def delete(tx: Transaction, name: str) -> None:
    await tx.execute(f"DELETE FROM channels {HERE} AND name = :name", name=name)


async def notifying_definitions(tx: Transaction) -> list[tuple[str, str]]:
    """By key, the declaration of each automation that may name a channel."""
    return await tx.fetch(
        f"SELECT key, definition FROM automations {HERE} AND removed = 0 "
        "AND definition LIKE :mark ORDER BY key",
        mark='%"channel"%',
    )
