"""Copies a SQLite store, whole, into another store."""

import os
import time
from contextlib import AsyncExitStack, aclosing
from pathlib import Path

from ..exchange.files import may_be_in_use
from ..model.errors import AutomationError
from . import workspaces
from .opening import open_store
from .sqlite import SqliteStore
from .transaction import Transaction

BATCH = 500


async def copy_store(source: Path, target_url: str) -> tuple[dict[str, int], Path]:
    """Returns each table's number of rows, and the source's new name.

    Two stores with the same schedules would each run them, so the source is moved aside.
    """
    if not source.is_file():
        raise AutomationError("not_found", f"There is no store at {source}. Give its path.")
    aside = source.with_name(f"{source.name}.copied-{time.strftime('%Y%m%d-%H%M%S')}")
    async with (
        aclosing(open_store(target_url, "", None, lambda: 0)) as new,
        AsyncExitStack() as holding,
    ):
        old = await holding.enter_async_context(aclosing(SqliteStore(source, "", None, lambda: 0)))
        reading = await holding.enter_async_context(old.write())
        if new.kind == "sqlite":
            raise AutomationError(
                "invalid_request", "The target is SQLite too. Give a postgresql:// URL."
            )
        try:
            # The rename comes first: after a crash here nothing runs, rather than twice.
            async with new.write() as writing:
                counts = await _copy(reading, writing)
                # Windows renames no open file. So it also refuses if a server, which could write
                # as soon as we let go, has it open.
                if os.name == "nt":
                    await holding.aclose()
                source.rename(aside)
        except OSError as error:
            remedy = "Check its permissions."
            if may_be_in_use(error):
                remedy = "Stop the server that has it open, and copy again."
            raise AutomationError(
                "forbidden", f"{source} cannot be renamed: {error}. {remedy}"
            ) from None
        except AutomationError as error:
            if aside.exists():
                error.message += f" If the target is empty, copy again from {aside}."
            raise
    return counts, aside


async def _copy(reading: Transaction, writing: Transaction) -> dict[str, int]:
    # A server that has already opened the target knows its workspace by the target's id.
    ids = {}
    for old_id, owner, root in await reading.fetch("SELECT * FROM workspaces"):
        ids[old_id] = await workspaces.register(writing.connection, owner, root, old_id)
        if await workspaces.is_in_use(Transaction(writing.connection, ids[old_id], 0)):
            raise AutomationError(
                "source_conflict",
                f"The target already holds automations, releases or channels of {owner} in {root}, "
                "so nothing was copied. Use an empty schema.",
            )
    counts = {"workspaces": len(ids)}
    tables = await reading.fetch(  # In the order of creation, which foreign keys follow.
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%' "
        "AND name NOT IN ('schema_version', 'workspaces') ORDER BY rowid"
    )
    for (table,) in tables:
        counts[table] = await _copy_table(reading, writing, table, ids)
    return counts


async def _copy_table(
    reading: Transaction, writing: Transaction, table: str, ids: dict[str, str]
) -> int:
    described = await reading.fetch("SELECT name FROM pragma_table_info(:table)", table=table)
    columns = [name for (name,) in described]
    listed, copied, last = ", ".join(columns), 0, 0
    select = f"SELECT rowid, {listed} FROM {table} WHERE rowid > :last ORDER BY rowid LIMIT :limit"
    while batch := await reading.fetch(select, last=last, limit=BATCH):
        rows = [dict(zip(columns, values, strict=True)) for _, *values in batch]
        await writing.execute_many(
            f"INSERT INTO {table} ({listed}) VALUES (:{', :'.join(columns)})",
            (row | {"workspace_id": ids.get(row.get("workspace_id", ""))} for row in rows),
        )
        copied, last = copied + len(batch), batch[-1][0]
    return copied
