"""What queries need from a database, whichever it is."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Generic, Protocol, TypeVar

Parameters = Mapping[str, Any]
RowT = TypeVar("RowT")

HERE = "WHERE workspace_id = :workspace"


class Connection(Protocol):
    async def fetch(self, sql: str, parameters: Parameters) -> list[Any]: ...

    async def execute_many(self, sql: str, parameters: Sequence[Parameters]) -> None: ...


@dataclass(frozen=True)
class Transaction:
    """One owner's workspace, at one instant. Queries name the workspace as `:workspace`."""

    connection: Connection
    workspace_id: str
    now_ms: int
    after_commit: list[Callable[[], object]] = field(default_factory=list)

    async def fetch(self, sql: str, **parameters: Any) -> list[Any]:
        return await self.connection.fetch(sql, {"workspace": self.workspace_id, **parameters})

    async def column(self, sql: str, **parameters: Any) -> list[Any]:
        return [row[0] for row in await self.fetch(sql, **parameters)]

    async def value(self, sql: str, **parameters: Any) -> Any:
        return next(iter(await self.column(sql, **parameters)), None)

    async def execute(self, sql: str, **parameters: Any) -> None:
        await self.fetch(sql, **parameters)

    async def execute_many(self, sql: str, rows: Iterable[Parameters]) -> None:
        if batch := [{"workspace": self.workspace_id, **row} for row in rows]:
            await self.connection.execute_many(sql, batch)


class Table(Generic[RowT]):
    """Moves a dataclass to and from the table whose columns are its fields."""

    def __init__(self, name: str, row_type: type[RowT], identity: str) -> None:
        self._name, self._row_type, self._identity = name, row_type, identity
        self._columns = [f.name for f in fields(row_type) if f.init]  # type: ignore[arg-type]
        self._select = f"SELECT {', '.join(f'{name}.{c}' for c in self._columns)} FROM {name} "
        self._insert = (
            f"INSERT INTO {name} (workspace_id, {', '.join(self._columns)}) "
            f"VALUES (:workspace, :{', :'.join(self._columns)}) "
        )

    async def select(self, tx: Transaction, rest: str, **parameters: Any) -> list[RowT]:
        return [self._row_type(*row) for row in await tx.fetch(self._select + rest, **parameters)]

    async def first(self, tx: Transaction, rest: str, **parameters: Any) -> RowT | None:
        return next(iter(await self.select(tx, rest, **parameters)), None)

    async def get(self, tx: Transaction, identity: str) -> RowT | None:
        return await self.first(tx, f"{HERE} AND {self._identity} = :identity", identity=identity)

    async def insert(self, tx: Transaction, *rows: RowT) -> None:
        await tx.execute_many(self._insert, map(vars, rows))

    async def insert_or_update(self, tx: Transaction, row: RowT) -> None:
        changes = ", ".join(f"{c} = :{c}" for c in self._columns if c != self._identity)
        sql = f"{self._insert} ON CONFLICT ({self._identity}) DO UPDATE SET {changes}"
        await tx.execute(sql, **vars(row))

    async def update(self, tx: Transaction, *rows: RowT, only: Sequence[str] = ()) -> None:
        changes = ", ".join(f"{c} = :{c}" for c in only or self._columns if c != self._identity)
        sql = f"UPDATE {self._name} SET {changes} {HERE} AND {self._identity} = :{self._identity}"
        await tx.execute_many(sql, map(vars, rows))


def one_of(values: Iterable[str]) -> tuple[str, dict[str, str]]:
    """The SQL and the parameters of an `IN (…)` test."""
    parameters = {f"item{index}": value for index, value in enumerate(values)}
    return f"IN ({', '.join(f':{name}' for name in parameters) or 'NULL'})", parameters
