"""The PostgreSQL driver. It keeps nothing in a session, so a pooler can stand in between."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict

from ..model.errors import AutomationError
from . import schema
from .driver import Busy, Store
from .sql_text import substitute
from .transaction import Parameters

ANSWER_SECONDS = 60
# A server that freezes inside a transaction holds up the others for no longer than this.
FROZEN_MS = 15_000
SAME_TIME_MS = 1000
_DEFAULTS = {"connect_timeout": "5", "application_name": "jupyter-automation"}
# Losing a commit would repeat a run, so this overrules a database that is set to risk it.
_BEGIN_TO_WRITE = (
    "BEGIN ISOLATION LEVEL READ COMMITTED; "
    "SELECT set_config('synchronous_commit', 'on', true) "
    "WHERE current_setting('synchronous_commit') = 'off'"
)
_BEGIN_TO_READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
_REMEDIES = {
    Busy: "End the session that holds the table schema_version.",
    errors.DiskFull: "Free some disk space on the database's host.",
    errors.InsufficientPrivilege: "Give the role a schema of its own.",
    errors.InvalidSchemaName: "Give the role a schema of its own.",
    errors.ReadOnlySqlTransaction: "Connect to the primary.",
    errors.UndefinedTable: "Restore the schema from a backup.",
    errors.DuplicateTable: "Give the role a schema of its own.",
    errors.IdleInTransactionSessionTimeout: "Try again.",
    psycopg.OperationalError: "Check AutomationApp.store_url, and that the database is up.",
    psycopg.InterfaceError: "Check AutomationApp.store_url, and that the database is up.",
}


def read_url(url: str) -> dict[str, Any]:
    """libpq's own complaints are not passed on, since they quote the password."""
    try:
        settings = conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):
        settings = None
    # A bare `@`, `/` or `?` in a password would make part of it the host or the database.
    is_ambiguous = re.search(r"[@/?].*@", url.partition("://")[2])
    if settings is None or is_ambiguous or re.search(r"[^\d,]", str(settings.get("port", ""))):
        raise AutomationError(
            "store_unavailable",
            "The store's URL is malformed. Write postgresql://user:password@host:port/database, "
            "and percent-encode any @, /, ? or % within those parts.",
        )
    return _DEFAULTS | settings


@lru_cache(maxsize=512)
def _translate(sql: str) -> tuple[str, list[str]]:
    """From `:name` to `$1`, and the names in that order."""
    numbers: dict[str, int] = {}
    text = substitute(
        sql, r":\w+", lambda name: f"${numbers.setdefault(name[1:], len(numbers) + 1)}"
    )
    return text, list(numbers)


def _storable(value: Any) -> Any:
    if isinstance(value, str):
        # JSON escapes it, so this touches only prose, such as a summary.
        return value.replace("\0", "\N{REPLACEMENT CHARACTER}")
    return int(value) if isinstance(value, bool) else value


class _Connection:
    def __init__(self, postgres: psycopg.AsyncConnection[Any]) -> None:
        self.postgres = postgres
        self.clock_ahead_ms = 0

    async def fetch(self, sql: str, parameters: Parameters | None = None) -> list[Any]:
        text, names = _translate(sql)
        async with self._cursor() as cursor:
            await cursor.execute(text, [_storable((parameters or {})[n]) for n in names] or None)
            while cursor.nextset():
                pass
            return await cursor.fetchall() if cursor.rownumber is not None else []

    async def execute_many(self, sql: str, parameters: Sequence[Parameters]) -> None:
        if len(parameters) == 1:
            await self.fetch(sql, parameters[0])
            return
        text, names = _translate(sql)
        async with self._cursor() as cursor:
            await cursor.executemany(text, ([_storable(r[n]) for n in names] for r in parameters))

    async def begin(self, *, to_write: bool) -> int:
        """Writers take turns at one row. An advisory lock could be held by any other role."""
        before_ms = time.time_ns() // 1_000_000
        rows = await self.fetch(
            f"{_BEGIN_TO_WRITE if to_write else _BEGIN_TO_READ}; "
            f"SET LOCAL idle_in_transaction_session_timeout = {FROZEN_MS}; "
            "SELECT version, CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT) "
            f"FROM schema_version {'FOR UPDATE SKIP LOCKED' if to_write else ''}"
        )
        if not rows:
            raise Busy("it is locked")
        version, there_ms = rows[0]
        # It was read at some time between the question and the answer.
        ahead_ms = there_ms - min(max(there_ms, before_ms), time.time_ns() // 1_000_000)
        self.clock_ahead_ms = ahead_ms if abs(ahead_ms) > SAME_TIME_MS else 0
        return int(version)

    async def commit(self) -> None:
        await self.fetch("COMMIT")

    async def rollback(self) -> None:
        await self.fetch("ROLLBACK")

    async def close(self) -> None:
        await self.postgres.close()

    @asynccontextmanager
    async def _cursor(self) -> AsyncIterator[psycopg.AsyncRawCursor[Any]]:
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                yield psycopg.AsyncRawCursor(self.postgres)
        except TimeoutError:
            raise psycopg.OperationalError(f"no answer in {ANSWER_SECONDS} s") from None


class PostgresStore(Store[_Connection]):
    kind = "postgresql"

    def __init__(self, url: str, owner: str, root: Path | None, clock: Callable[[], int]) -> None:
        super().__init__(owner, root, clock)
        self._settings = read_url(url)

    def now_ms(self) -> int:
        """The database's, so that hosts whose clocks differ agree on slots and leases."""
        return self._clock() + (self._connection.clock_ahead_ms if self._connection else 0)

    async def faults(self) -> list[str]:
        async with self.read() as tx:
            is_synced = await tx.value("SHOW fsync") == "on"
        fault = "PostgreSQL has fsync off, so a power cut could repeat a run. Turn it on."
        return [] if is_synced else [fault]

    async def _connect(self) -> _Connection:
        settings: dict[str, Any] = self._settings | {"client_encoding": "utf8"}
        return _Connection(
            await psycopg.AsyncConnection.connect(
                autocommit=True, prepare_threshold=None, **settings
            )
        )

    async def _migrate(self, connection: _Connection) -> None:
        encoding = connection.postgres.info.parameter_status("server_encoding")
        if encoding not in ("UTF8", "SQL_ASCII"):
            raise AutomationError(
                "store_unavailable",
                f"The database has the encoding {encoding}. Use one with the encoding UTF8.",
            )
        if (await connection.fetch("SELECT to_regclass('schema_version')"))[0][0]:
            version = await connection.begin(to_write=True)
        else:
            version = 0
            await connection.fetch(_BEGIN_TO_WRITE)
        try:
            # Text sorts as in SQLite, whatever the database's locale.
            await schema.migrate(connection, version, text_type='TEXT COLLATE "C"')
        except (errors.UniqueViolation, errors.DuplicateTable, errors.DuplicateObject) as error:
            await connection.rollback()
            is_there = (await connection.fetch("SELECT to_regclass('schema_version')"))[0][0]
            if version == 0 and is_there:
                raise Busy("another server is creating it") from error
            raise

    def _trouble(self, error: BaseException) -> str | None:
        remedy = next((text for kind, text in _REMEDIES.items() if isinstance(error, kind)), None)
        cause = str(error).partition("\n")[0].rstrip(".")
        return remedy and f"The PostgreSQL store cannot be used: {cause}. {remedy}"
