"""Imported packs."""

from dataclasses import dataclass

from .transaction import HERE, Table, Transaction


@dataclass
class PackRow:
    key: str
    title: str | None
    path: str
    imported_ms: int
    enabled: int = 1


_table = Table("packs", PackRow, "key")

get = _table.get
insert = _table.insert
save = _table.update


async def page(tx: Transaction, after_key: str = "", limit: int = 2**62) -> list[PackRow]:
    rest = f"{HERE} AND key > :after ORDER BY key LIMIT :limit"
    return await _table.select(tx, rest, after=after_key, limit=limit)


async def delete(tx: Transaction, key: str) -> None:
    await tx.execute(f"DELETE FROM packs {HERE} AND key = :key", key=key)
