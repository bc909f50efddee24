"""The files that a `file.changed` trigger has already accounted for."""

from collections.abc import Collection, Mapping, Set

from .transaction import HERE, Transaction, one_of

Stamps = Mapping[str, str]  # Size and modification time, by path.
_OF_KEY = f"{HERE} AND key = :key"


async def stamps(tx: Transaction, key: str, paths: Collection[str] | None = None) -> dict[str, str]:
    among, parameters = one_of(paths or ())
    only = "" if paths is None else f"AND path {among}"
    sql = f"SELECT path, stamp FROM seen_files {_OF_KEY} {only}"
    return dict(await tx.fetch(sql, key=key, **parameters))


async def remember(tx: Transaction, key: str, seen: Stamps) -> None:
    await tx.execute_many(
        "INSERT INTO seen_files VALUES (:workspace, :key, :path, :stamp, NULL) "
        "ON CONFLICT (workspace_id, key, path) DO UPDATE SET stamp = :stamp, gone_ms = NULL",
        ({"key": key, "path": path, "stamp": stamp} for path, stamp in seen.items()),
    )


async def replace(tx: Transaction, key: str, seen: Stamps) -> None:
    await tx.execute(f"DELETE FROM seen_files {_OF_KEY}", key=key)
    await remember(tx, key, seen)


async def forget_gone(tx: Transaction, key: str, present: Set[str], gone_before_ms: int) -> None:
    """Not at once, since a network folder that comes back must not fire again."""
    rows = await tx.fetch(f"SELECT path, gone_ms FROM seen_files {_OF_KEY}", key=key)
    await tx.execute_many(
        f"UPDATE seen_files SET gone_ms = :gone {_OF_KEY} AND path = :path",
        (
            {"key": key, "path": path, "gone": None if path in present else tx.now_ms}
            for path, gone_ms in rows
            if (path in present) != (gone_ms is None)
        ),
    )
    await tx.execute(
        f"DELETE FROM seen_files {_OF_KEY} AND gone_ms < :before", key=key, before=gone_before_ms
    )
