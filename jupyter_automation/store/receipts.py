"""The reply to each request id, so that a retry repeats nothing."""

from dataclasses import dataclass

from .transaction import HERE, Table, Transaction


@dataclass
class Receipt:
    request_id: str
    fingerprint: str
    reply: str
    created_ms: int


_table = Table("receipts", Receipt, "request_id")

get = _table.get
insert = _table.insert


async def drop_older(tx: Transaction, than_ms: int) -> None:
    await tx.execute(f"DELETE FROM receipts {HERE} AND created_ms < :than", than=than_ms)
