"""The items of a step with `forEach`, as they were last listed."""

import json
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from . import attempts
from .attempts import AttemptRow, WithLastAttempt
from .transaction import Transaction

MAX_NAME_CHARACTERS = 80


@dataclass
class ItemRow:
    occurrence_id: str
    step_id: str
    position: int  # From 0.
    attempt_id: str
    value: str  # JSON.
    last: AttemptRow = field(init=False)

    def read_value(self) -> Any:
        return json.loads(self.value)

    @property
    def digest(self) -> str:
        return sha256(self.value.encode()).hexdigest()[:8]

    @property
    def name(self) -> str:
        value = self.read_value()
        text = " ".join(value.split()) if isinstance(value, str) else ""
        text = text if text and text.isprintable() else self.value
        return text if len(text) <= MAX_NAME_CHARACTERS else f"{text[: MAX_NAME_CHARACTERS - 1]}…"


_table = WithLastAttempt("items", ItemRow, "attempt_id")
_OF_STEP = "WHERE items.occurrence_id = :id AND items.step_id = :step"
_STATUS = "(SELECT status FROM attempts WHERE attempts.attempt_id = items.attempt_id)"

get = _table.get


def _place(step: AttemptRow) -> dict[str, str]:
    return {"id": step.occurrence_id, "step": step.step_id}


async def of(
    tx: Transaction,
    step: AttemptRow,
    status: str | None = None,
    after: int = -1,
    limit: int = 2**31,
) -> list[ItemRow]:
    rest = f"{_OF_STEP} AND position > :after {f'AND {_STATUS} = :status' if status else ''}"
    parameters = {"status": status, "after": after, "limit": limit, **_place(step)}
    return await _table.select(tx, f"{rest} ORDER BY position LIMIT :limit", **parameters)


async def counts(tx: Transaction, step: AttemptRow) -> dict[str, int]:
    """By status."""
    rows = await tx.fetch(
        f"SELECT status, COUNT(*) FROM items JOIN attempts USING (attempt_id) {_OF_STEP} "
        "GROUP BY status",
        **_place(step),
    )
    return dict(map(tuple, rows))


async def replace(tx: Transaction, step: AttemptRow, rows: list[ItemRow]) -> None:
    await tx.execute(f"DELETE FROM items {_OF_STEP}", **_place(step))
    await attempts.insert(tx, *(row.last for row in rows if row.last.number == step.number))
    await _table.insert(tx, *rows)
