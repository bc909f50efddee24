"""What both drivers do alike: one connection, taken in turns, and opened again after a failure."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from ..model.errors import AutomationError
from . import schema, workspaces
from .transaction import Connection, Transaction

PATIENCE_SECONDS = 20.0
SLOW_SECONDS = 1.0
_REPLACED = (
    "The store was emptied or replaced while this server was using it. "
    "Restore it from a backup, or restart the server to go on with it as it is."
)


class Busy(Exception):
    """Another process has the store, and it is worth trying again."""


class Link(Connection, Protocol):
    async def begin(self, *, to_write: bool) -> int:
        """Returns the schema's version. Raises `Busy` rather than wait."""

    async def commit(self) -> None: ...

    async def rollback(self) -> None: ...

    async def close(self) -> None: ...


LinkT = TypeVar("LinkT", bound=Link)


class Store(ABC, Generic[LinkT]):
    """Write transactions on one workspace take turns, so a row read in one cannot go stale.

    It opens on first use, so a repaired store needs no restart.
    """

    kind: str
    folder: Path | None = None  # If it is a file.

    def __init__(self, owner: str, root: Path | None, clock: Callable[[], int]) -> None:
        """With no root it belongs to no workspace, and is good only for copying."""
        self._owner, self._root, self._clock = owner, root, clock
        self._turn = asyncio.Lock()
        self._connection: LinkT | None = None
        self._workspace_id = ""
        self._closed = False
        self._is_refusing_writes = False
        self._failure: tuple[float, str] | None = None

    @abstractmethod
    async def _connect(self) -> LinkT: ...

    @abstractmethod
    async def _migrate(self, connection: LinkT) -> None:
        """Leaves a write transaction open."""

    @abstractmethod
    def _trouble(self, error: BaseException) -> str | None:
        """The cause and the remedy, if the fault is the store's and not the caller's."""

    @abstractmethod
    async def faults(self) -> list[str]:
        """What a thorough check finds wrong, each with its remedy."""

    def exposure(self) -> str | None:
        """Who else is known to be able to read it, with the remedy."""
        return None

    def now_ms(self) -> int:
        return self._clock()

    def read(
        self, patience_seconds: float = PATIENCE_SECONDS
    ) -> AbstractAsyncContextManager[Transaction]:
        return self._transaction(patience_seconds, to_write=False)

    def write(self) -> AbstractAsyncContextManager[Transaction]:
        return self._transaction(PATIENCE_SECONDS, to_write=True)

    async def check_writable(self, patience_seconds: float) -> None:
        """Raises if its last write failed, and another still does."""
        if self._is_refusing_writes:
            async with self._transaction(patience_seconds, to_write=True) as tx:
                await workspaces.rewrite(tx)

    async def close(self) -> None:
        async with self._turn:
            self._closed = True
            await self._disconnect()

    aclose = close

    @asynccontextmanager
    async def _transaction(self, patience: float, *, to_write: bool) -> AsyncIterator[Transaction]:
        asked = time.monotonic()
        while True:
            async with self._turn:
                # Those who stood in line behind a timeout need not each sit through another.
                if self._failure and self._failure[0] > asked:
                    raise AutomationError("store_unavailable", self._failure[1])
                async with self._rolling_back(to_write):
                    if connection := await self._begin(asked + patience, to_write=to_write):
                        tx = Transaction(connection, self._workspace_id, self.now_ms())
                        yield tx
                        await connection.commit()
                        self._is_refusing_writes &= not to_write
                        break
            # Reads get their turn while a write waits.
            await asyncio.sleep(0.005 if time.monotonic() - asked < 1 else 0.05)
        for callback in tx.after_commit:
            callback()

    async def _begin(self, deadline: float, *, to_write: bool) -> LinkT | None:
        was_open = self._connection is not None
        try:
            connection = self._connection or await self._open()
            version = await connection.begin(to_write=to_write)
        except Busy as busy:
            if time.monotonic() > deadline:
                raise AutomationError("store_unavailable", self._trouble(busy) or "") from busy
            if self._connection:
                await self._connection.rollback()
            return None
        except Exception as error:
            if not (was_open and self._trouble(error)):
                raise
            await self._disconnect()  # It may just have been cut while idle.
            return None
        schema.refuse_newer(version)
        return connection

    @asynccontextmanager
    async def _rolling_back(self, to_write: bool) -> AsyncIterator[None]:
        began = time.monotonic()
        try:
            yield
        except BaseException as error:
            if trouble := self._trouble(error):
                self._is_refusing_writes |= to_write
                if time.monotonic() - began > SLOW_SECONDS:
                    self._failure = time.monotonic(), trouble
                await self._disconnect()
                raise AutomationError("store_unavailable", trouble) from None
            if self._connection:
                try:
                    await self._connection.rollback()
                except Exception:
                    await self._disconnect()
            raise

    async def _open(self) -> LinkT:
        if self._closed:
            raise AutomationError("store_unavailable", "The server is stopping. Start it again.")
        connection = self._connection = await self._connect()
        found = ""
        try:
            await self._migrate(connection)
            if self._root:
                found = await workspaces.register(connection, self._owner, str(self._root))
                if self._workspace_id not in ("", found):
                    raise AutomationError("store_unavailable", _REPLACED)
            await connection.commit()
            self._workspace_id = found
        except BaseException:
            await self._disconnect()
            raise
        return connection

    async def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            await connection.close()
