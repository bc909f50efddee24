"""The SQLite driver. It uses the rollback journal, since WAL is not safe on an NFS home."""

import logging
import os
import shlex
import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import aiosqlite

from ..model.errors import AutomationError
from . import schema
from .driver import Busy, Store
from .transaction import Parameters

# Its debug log has every statement's values, and so the channels' URLs.
logging.getLogger("aiosqlite").setLevel(logging.INFO)


class _FileFault(Exception):
    """An `OSError` of the store's own file, as opposed to one of a caller's."""


def _identity(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except OSError:
        return None


def _rescued(path: Path) -> Path:
    return path.with_name(f"{path.name}.rescued")


class _Connection:
    def __init__(self, sqlite: aiosqlite.Connection, path: Path) -> None:
        self.sqlite, self._path, self._file = sqlite, path, _identity(path)

    async def fetch(self, sql: str, parameters: Parameters | None = None) -> list[Any]:
        try:
            return list(await self.sqlite.execute_fetchall(sql, parameters or {}))
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise Busy(error) from error
            raise

    async def execute_many(self, sql: str, parameters: Sequence[Parameters]) -> None:
        await self.sqlite.executemany(sql, parameters)

    async def schema_version(self) -> int:
        if not await self.fetch("SELECT 1 FROM sqlite_master WHERE name = 'schema_version'"):
            return 0
        return int((await self.fetch("SELECT version FROM schema_version"))[0][0])

    async def begin(self, *, to_write: bool) -> int:
        if _identity(self._path) != self._file:  # SQLite would go on reading the old one.
            await self._rescue()
            raise _FileFault("it was moved or deleted")
        # Taking every lock at the start means that COMMIT never finds the file busy.
        await self.fetch("BEGIN EXCLUSIVE" if to_write else "BEGIN")
        return int((await self.fetch("SELECT version FROM schema_version"))[0][0])

    async def _rescue(self) -> None:
        """This connection may be all that is left of it."""
        with suppress(OSError, sqlite3.Error, Busy):
            self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            await self.copy_to(_rescued(self._path), len(schema.MIGRATIONS))

    async def copy_to(self, path: Path, version: int) -> None:
        """Whole or not at all, and not if another server has migrated it meanwhile."""
        partial = path.with_name(f"{path.name}.{time.time_ns()}.partial")
        try:
            partial.touch(mode=0o600)
            await self.fetch("VACUUM INTO :path", {"path": str(partial)})
            if await self.schema_version() == version:
                partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    async def commit(self) -> None:
        await self.sqlite.commit()

    async def rollback(self) -> None:
        await self.sqlite.rollback()

    async def close(self) -> None:
        await self.sqlite.close()


class SqliteStore(Store[_Connection]):
    kind = "sqlite"

    def __init__(self, path: Path, owner: str, root: Path | None, clock: Callable[[], int]) -> None:
        super().__init__(owner, root, clock)
        self.path, self.folder = path, path.parent

    async def faults(self) -> list[str]:
        async with self.read() as tx:
            found = await tx.column("PRAGMA integrity_check(5)")
        remedy = "Stop the server, and restore it from a backup."
        return [f"{self.path} is damaged: {line}. {remedy}" for line in found if line != "ok"]

    def exposure(self) -> str | None:
        with suppress(OSError):
            path = self.path.resolve()
            is_reachable = all(folder.stat().st_mode & 0o011 for folder in path.parents)
            if os.name == "posix" and is_reachable and path.stat().st_mode & 0o044:
                return (
                    "Other users may read the store, and so the channels' URLs. "
                    f"Run: chmod 600 {shlex.quote(str(self.path))}"
                )
        return None

    async def _connect(self) -> _Connection:
        if self._workspace_id and not os.path.exists(self.path):
            copy = _rescued(self.path)
            source = (
                f"Rename its copy {copy.name} to that" if os.path.isfile(copy) else "Restore it"
            )
            raise AutomationError(
                "store_unavailable",
                f"The store {self.path} was moved or deleted while this server was using it. "
                f"{source}, or restart the server to begin with an empty one.",
            )
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with suppress(FileExistsError):
                self.path.touch(mode=0o600, exist_ok=False)
        except OSError as error:
            raise _FileFault(error) from error
        opening = aiosqlite.connect(self.path, isolation_level=None, timeout=0.05)
        # JupyterHub stops a server with SIGINT, which closes nothing. It must still exit.
        thread: Any = getattr(opening, "_thread", opening)
        thread.daemon = True
        return _Connection(await opening, self.path)

    async def _migrate(self, connection: _Connection) -> None:
        version = await connection.schema_version()
        schema.refuse_newer(version)
        for pragma in ("journal_mode = TRUNCATE", "synchronous = FULL", "foreign_keys = ON"):
            await connection.fetch(f"PRAGMA {pragma}")
        await connection.fetch("PRAGMA secure_delete = ON")  # A removed URL leaves the file too.
        if 0 < version < len(schema.MIGRATIONS):
            await self._back_up(connection, version)
        await connection.fetch("BEGIN EXCLUSIVE")
        version = await connection.schema_version()  # Another server may have been quicker.
        await schema.migrate(connection, version)

    async def _back_up(self, connection: _Connection, version: int) -> None:
        try:
            backup = self.path.with_name(f"{self.path.name}.schema-{version}.backup")
            await connection.copy_to(backup, version)
        except OSError as error:
            raise _FileFault(error) from error

    def _trouble(self, error: BaseException) -> str | None:
        if type(error) not in (Busy, _FileFault, sqlite3.OperationalError, sqlite3.DatabaseError):
            return None
        damaged = "Restore it from a backup, or move it aside to start with an empty one."
        remedy = {
            "SQLITE_BUSY": "Close the program that holds it open.",
            "SQLITE_FULL": "Free some disk space.",
            "SQLITE_CORRUPT": damaged,
            "SQLITE_NOTADB": damaged,
        }.get(
            "SQLITE_BUSY" if isinstance(error, Busy) else getattr(error, "sqlite_errorname", ""),
            "Check its folder's permissions and space.",
        )
        return f"The store {self.path} cannot be used: {error}. {remedy}"
