"""Notifications: written with the result that causes them, and delivered afterwards."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Literal

from .transaction import HERE, Table, Transaction


@dataclass
class Letter:
    """What a message has besides its text."""

    to: list[str] = field(default_factory=list)  # In place of the channel's recipients.
    reached: list[str] = field(default_factory=list)  # Those of them that have it.
    files: dict[str, str] = field(default_factory=dict)  # Paths, by the names that readers see.
    report: str | None = None  # The executed notebook that is to be its body.
    title: str = ""  # These two head the report.
    date: str = ""
    warning_count: int = 0  # Of its run.
    notes: list[str] = field(default_factory=list)  # What it lacks, for readers and its owner.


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
    attachment: str | None  # Only 0.1.0 wrote one. Now files are in the letter.
    merged_count: int  # Earlier messages that this one stands for.
    release_ms: int
    next_attempt_ms: int
    status: Literal["pending", "sent", "failed", "merged"] = "pending"
    attempts: int = 0
    error: str | None = None
    warning: str | None = None  # It was sent, but not whole.
    likeness: str = ""  # Its topic, a colon, and what it shares with its repeats.
    letter: str | None = None

    def read_letter(self) -> Letter:
        if self.attachment and not self.letter:
            return Letter(files={PurePosixPath(self.attachment).name: self.attachment})
        return Letter(**json.loads(self.letter or "{}"))

    def write_letter(self, letter: Letter) -> None:
        self.letter = json.dumps(vars(letter))


_table = Table("notifications", Message, "notification_id")
_UNSENT = f"{HERE} AND status = 'pending'"

insert = _table.insert
save = _table.update


async def get(tx: Transaction, notification_id: str) -> Message | None:
    found = await _table.select(tx, "WHERE notification_id = :id", id=notification_id)
    return found[0] if found else None


async def deliverable(tx: Transaction, limit: int) -> list[Message]:
    rest = f"{_UNSENT} AND next_attempt_ms <= :now ORDER BY next_attempt_ms LIMIT :limit"
    return await _table.select(tx, rest, now=tx.now_ms, limit=limit)


async def next_attempt_ms(tx: Transaction) -> int | None:
    due_ms: int | None = await tx.value(f"SELECT MIN(next_attempt_ms) FROM notifications {_UNSENT}")
    return due_ms


async def released_since(tx: Transaction, key: str, channel: str, since_ms: int) -> list[Message]:
    """Including those that are held for later."""
    return await _table.select(
        tx,
        f"{HERE} AND key = :key AND channel = :channel AND release_ms > :since "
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
        f"{HERE} AND status IN ('pending', 'failed', 'sent') "
        "AND COALESCE(error, warning) IS NOT NULL AND next_attempt_ms > :since",
        since=since_ms,
    )


async def drop_older(tx: Transaction, than_ms: int) -> None:
    await tx.execute(
        f"DELETE FROM notifications {HERE} AND status IN ('sent', 'failed', 'merged') "
        "AND next_attempt_ms < :than",
        than=than_ms,
    )


async def unsent_occurrence_ids(tx: Transaction, key: str) -> list[str]:
    """Those whose files a message still has to attach."""
    sql = f"SELECT occurrence_id FROM notifications {_UNSENT} AND key = :key"
    return await tx.column(f"{sql} AND COALESCE(attachment, letter) IS NOT NULL", key=key)


async def unsent(tx: Transaction) -> list[tuple[str, str, str | None]]:
    """Each unsent message's channel, id and last error, oldest first."""
    return await tx.fetch(
        f"SELECT channel, notification_id, error FROM notifications {_UNSENT} "
        "ORDER BY notification_id"
    )


async def retry_now(tx: Transaction, message_ids: Iterable[str]) -> None:
    """Only those that were refused: a repeat that is held back stays so."""
    await tx.execute_many(
        f"UPDATE notifications SET next_attempt_ms = :now {_UNSENT} "
        "AND notification_id = :id AND error IS NOT NULL",
        ({"now": tx.now_ms, "id": each} for each in message_ids),
    )


async def give_up(tx: Transaction, message_ids: Iterable[str], why: str) -> None:
    await tx.execute_many(
        "UPDATE notifications SET status = 'failed', error = :why, next_attempt_ms = :now "
        f"{_UNSENT} AND notification_id = :id",
        ({"now": tx.now_ms, "id": each, "why": why} for each in message_ids),
    )
