"""Kernels that are kept after a failure. There are only ever a few."""

from dataclasses import dataclass

from ..exchange.holds import HoldFolder
from .transaction import HERE, Table, Transaction


@dataclass
class HoldRow:
    folder: str  # Of the attempt that started the kernel.
    key: str
    occurrence_id: str
    attempt_id: str  # The last that failed in it, of which the next three are.
    number: int
    step_id: str
    item: int
    host: str
    state_version: int | None  # That the kernel began with.
    path: str  # Of its working copy.
    cell: int
    failed_at_ms: int
    used_at_ms: int
    until_ms: int
    memory_bytes: int

    @property
    def files(self) -> HoldFolder:
        return HoldFolder(self.folder)


_table = Table("holds", HoldRow, "folder")

get = _table.get
save = _table.insert_or_update


async def every(tx: Transaction) -> list[HoldRow]:
    """The one that was used longest ago comes first."""
    return await _table.select(tx, f"{HERE} ORDER BY used_at_ms, folder")


async def of(tx: Transaction, occurrence_id: str) -> list[HoldRow]:
    return [each for each in await every(tx) if each.occurrence_id == occurrence_id]


async def delete(tx: Transaction, row: HoldRow) -> None:
    await tx.execute("DELETE FROM holds WHERE folder = :folder", folder=row.folder)
