"""The channels that users have set, and what depends on a channel."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from .transaction import Table, Transaction


@dataclass
class ChannelRow:
    name: str
    url: str = field(repr=False)
    request_id: str


_table = Table("channels", ChannelRow, "name")
_HERE = "WHERE workspace_id = :workspace"
_UNSENT = f"{_HERE} AND status = 'pending'"

get = _table.get
insert = _table.insert
save = _table.update


async def urls(tx: Transaction) -> dict[str, str]:
    return dict(await tx.fetch(f"SELECT name, url FROM channels {_HERE}"))


async def delete(tx: Transaction, name: str) -> None:
    await tx.execute(f"DELETE FROM channels {_HERE} AND name = :name", name=name)


async def notifying_definitions(tx: Transaction) -> list[tuple[str, str]]:
    """By key, the declaration of each automation that may name a channel."""
    return await tx.fetch(
        f"SELECT key, definition FROM automations {_HERE} AND removed = 0 "
        "AND definition LIKE :mark ORDER BY key",
        mark='%"channel"%',
    )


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
