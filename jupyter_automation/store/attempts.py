"""Attempts: each try at an occurrence, at a step of one, or at an item of a step."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from pydantic.alias_generators import to_snake

from ..exchange.folder import AttemptFolder
from ..model.json_values import JsonObject, compact
from ..model.records import StepStatus
from .transaction import HERE, RowT, Table, Transaction, one_of


@dataclass
class AttemptRow:
    attempt_id: str  # Made of its place, so that two servers can only ever make the same one.
    occurrence_id: str
    key: str
    number: int
    queued_at_ms: int
    step_id: str = ""  # Empty for the occurrence as a whole.
    item: int = 0  # From 1 for an item of the step.
    repeat: int = 0  # How often the step's own `retry` has repeated it.
    not_before_ms: int | None = None  # Of such a repeat.
    item_count: int | None = None  # Of a step that only stands for its items.
    kind: str | None = None  # The step's.
    status: StepStatus = "queued"
    reason: str | None = None
    summary: str = "Waiting to start"
    false_starts: int = 0  # Claims whose worker provably never began.
    started_at_ms: int | None = None
    finished_at_ms: int | None = None
    cancel_requested_ms: int | None = None
    # Its folder. Being unique, it is also the fencing token. What needs no worker has none.
    claim: str | None = None
    claim_host: str | None = None
    lease_renewed_ms: int | None = None
    time_left_ms: int | None = None  # Until the engine ends it. Sleep uses up none.
    executor: str | None = None  # If not a server's own host.
    executor_job_id: str | None = None
    state_version: int | None = None  # The one that it began with.
    fingerprint: str | None = None  # Of what a step ran with, so that a retry can keep its result.
    snapshot: str | None = None  # The digest of what it depended on.
    files: str | None = None  # JSON: the SHA-256 of each output file. None once they are pruned.
    report: str | None = None  # JSON: the part of its result that lists show.

    @property
    def folder(self) -> AttemptFolder:
        return AttemptFolder(self.claim or "")

    def another(self, item: int, repeat: int, **fields: Any) -> "AttemptRow":
        """A fresh one at the same step."""
        place = f"{self.occurrence_id}.{self.number}.{self.step_id}"
        name = place + f".{item}" * bool(item) + f"+{repeat}" * bool(repeat)
        same = self.occurrence_id, self.key, self.number, self.queued_at_ms, self.step_id
        return AttemptRow(
            name, *same, item, repeat, kind=self.kind, executor=self.executor, **fields
        )

    def read_report(self) -> JsonObject:
        return _read(self.report)

    def read_files(self) -> dict[str, str]:
        return dict(json.loads(self.files or "{}"))


_snake = cache(to_snake)
_table = Table("attempts", AttemptRow, "attempt_id")
_UNDER_WAY = f"{HERE} AND status IN ('queued', 'running')"

get = _table.get
insert = _table.insert
update = _table.update


def _read(text: str | None) -> JsonObject:
    """The first schema has some of these names in camel case."""
    return {_snake(name): value for name, value in dict(json.loads(text or "{}")).items()}


class WithLastAttempt(Table[RowT]):
    """Its rows come in the order of `position`, with the attempt that they name as `last`."""

    @cached_property
    def _joined(self) -> str:
        return ", ".join(
            [*(f"own.{c}" for c in self._columns), *(f"a.{c}" for c in _table._columns)]
        )

    async def select(self, tx: Transaction, rest: str, **parameters: Any) -> list[RowT]:
        rows, split = [], len(self._columns)
        for values in await tx.fetch(
            f"SELECT {self._joined} FROM (SELECT * FROM {self._name} {rest}) own "
            "LEFT JOIN attempts a ON a.attempt_id = own.attempt_id ORDER BY own.position",
            **parameters,
        ):
            rows.append(self._row_type(*values[:split]))
            vars(rows[-1])["last"] = values[split] and AttemptRow(*values[split:])
        return rows


async def save(tx: Transaction, row: AttemptRow, detail: JsonObject | None = None) -> None:
    await _table.insert_or_update(tx, row)
    if detail is not None:
        await save_detail(tx, row, detail)


async def detail(tx: Transaction, row: AttemptRow) -> JsonObject:
    """Its inputs, and the part of its result that can be large."""
    sql = "SELECT detail FROM attempts WHERE attempt_id = :id"
    return _read(await tx.value(sql, id=row.attempt_id))


async def details(
    tx: Transaction, rows: Iterable[AttemptRow]
) -> Callable[[AttemptRow], JsonObject]:
    """Of many at once. Each is parsed when it is asked for, which a thread can do."""
    among, parameters = one_of(row.attempt_id for row in rows)
    sql = f"SELECT attempt_id, detail FROM attempts WHERE attempt_id {among}"
    texts = dict(map(tuple, await tx.fetch(sql, **parameters)))
    return lambda row: _read(texts[row.attempt_id])


async def add_inputs(tx: Transaction, rows: Iterable[AttemptRow | None]) -> None:
    """To the reports of the first schema, which has them only in the detail."""
    lacking = {}
    for row in filter(None, rows):
        with suppress(ValueError, TypeError):
            if "inputs" not in row.read_report():
                lacking[row.attempt_id] = row
    among, parameters = one_of(lacking)
    sql = f"SELECT attempt_id, detail FROM attempts WHERE attempt_id {among}"
    for attempt_id, text in await tx.fetch(sql, **parameters) if lacking else ():
        with suppress(ValueError, TypeError, KeyError):  # A damaged one is listed all the same.
            row = lacking[attempt_id]
            row.report = compact(row.read_report() | {"inputs": json.loads(text)["inputs"]})


async def save_detail(tx: Transaction, row: AttemptRow, body: JsonObject) -> None:
    sql = "UPDATE attempts SET detail = :body WHERE attempt_id = :id"
    await tx.execute(sql, id=row.attempt_id, body=compact(body))


async def of(tx: Transaction, occurrence_id: str, *, with_items: bool = True) -> list[AttemptRow]:
    """Its own and its steps', oldest first."""
    rest = (
        f"WHERE occurrence_id = :id {'' if with_items else 'AND item = 0'} ORDER BY number, repeat"
    )
    return await _table.select(tx, rest, id=occurrence_id)


async def of_items(
    tx: Transaction, occurrence_id: str, step_id: str, items: Iterable[int]
) -> list[AttemptRow]:
    among = ", ".join(f"{each:d}" for each in items) or "NULL"
    rest = f"WHERE occurrence_id = :id AND step_id = :step AND item IN ({among})"
    return await _table.select(
        tx, f"{rest} ORDER BY number, repeat", id=occurrence_id, step=step_id
    )


async def under_way(tx: Transaction) -> list[AttemptRow]:
    """Those that are or need a worker, or perform an operation."""
    rest = f"{_UNDER_WAY} AND item_count IS NULL ORDER BY queued_at_ms, step_id, item"
    return await _table.select(tx, rest)


async def count_on(tx: Transaction, host: str) -> int:
    sql = (
        f"SELECT COUNT(*) FROM attempts {_UNDER_WAY} AND status = 'running' AND claim_host = :host"
    )
    return int(await tx.value(sql, host=host))


async def count_waiting(tx: Transaction, like: AttemptRow, most: int) -> int:
    """Its automation's queued occurrences and its step's items, as far as `most` of each."""
    queued = f"SELECT 1 FROM occurrences {HERE} AND status = 'queued' AND key = :key LIMIT :most"
    items = (
        "SELECT 1 FROM attempts WHERE occurrence_id = :occurrence_id AND step_id = :step_id "
        "AND item > 0 AND status || '' IN ('waiting', 'queued') LIMIT :most"
    )
    return max([len(await tx.fetch(sql, most=most, **vars(like))) for sql in (queued, items)])


async def with_files(tx: Transaction, key: str) -> list[AttemptRow]:
    rest = f"{HERE} AND key = :key AND files IS NOT NULL"
    return await _table.select(tx, rest, key=key)
