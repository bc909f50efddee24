"""Notifications: written with the result that causes them, and delivered afterwards."""

from dataclasses import dataclass
from typing import Literal

from .transaction import Table, Transaction


@dataclass
class Message:
    notification_id: str
    key: str
    occurrence_id: str | None
    channel: str
    event: str
    title: str
    body: str
    output_path: str | None
    attachment: str | None
    merged_count: int  # Earlier messages that this one stands for.
    release_ms: int
    next_attempt_ms: int
    status: Literal["pending", "sent", "failed", "merged"] = "pending"
    attempts: int = 0
    error: str | None = None
    warning: str | None = None  # It was sent, but not whole.
    likeness: str = ""  # Its topic, a colon, and what it shares with its repeats.


_table = Table("notifications", Message, "notification_id")
_HERE = "WHERE workspace_id = :workspace"

insert = _table.insert
save = _table.update


async def deliverable(tx: Transaction, limit: int) -> list[Message]:
    return await _table.select(
        tx,
        f"{_HERE} AND status = 'pending' AND next_attempt_ms <= :now "
        "ORDER BY next_attempt_ms LIMIT :limit",
        now=tx.now_ms,
        limit=limit,
    )


async def next_attempt_ms(tx: Transaction) -> int | None:
    attempt_ms: int | None = await tx.value(
        f"SELECT MIN(next_attempt_ms) FROM notifications {_HERE} AND status = 'pending'"
    )
    return attempt_ms


async def released_since(tx: Transaction, key: str, channel: str, since_ms: int) -> list[Message]:
    """Including those that are held for later."""
    return await _table.select(
        tx,
        f"{_HERE} AND key = :key AND channel = :channel AND release_ms > :since "
        "AND status <> 'merged'",
        key=key,
        channel=channel,
        since=since_ms,
    )


async def about(tx: Transaction, occurrence_id: str) -> list[Message]:
    return await _table.select(tx, "WHERE occurrence_id = :id", id=occurrence_id)


async def troubled(tx: Transaction, since_ms: int) -> list[Message]:
    return await _table.select(
        tx,
        f"{_HERE} AND status IN ('pending', 'failed', 'sent') "
        "AND COALESCE(error, warning) IS NOT NULL AND next_attempt_ms > :since",
        since=since_ms,
    )


async def drop_older(tx: Transaction, than_ms: int) -> None:
    await tx.execute(
        f"DELETE FROM notifications {_HERE} AND status IN ('sent', 'failed', 'merged') "
        "AND next_attempt_ms < :than",
        than=than_ms,
    )


async def unsent_occurrence_ids(tx: Transaction, key: str) -> list[str]:
    """Those whose files a message still has to attach."""
    rows = await tx.fetch(
        f"SELECT occurrence_id FROM notifications {_HERE} AND key = :key "
        "AND status = 'pending' AND attachment IS NOT NULL",
        key=key,
    )
    return [occurrence_id for (occurrence_id,) in rows]
