"""The steps of a workflow's occurrence, as its newest attempt has them."""

import json
from dataclasses import dataclass, field

from .attempts import AttemptRow, WithLastAttempt
from .transaction import Transaction


@dataclass
class StepRow:
    occurrence_id: str
    step_id: str
    position: int  # After every step that it needs.
    needs: str  # JSON.
    release_id: str
    attempt_id: str
    last: AttemptRow = field(init=False)

    def read_needs(self) -> list[str]:
        return list(json.loads(self.needs))


_table = WithLastAttempt("steps", StepRow, "attempt_id")


async def of(tx: Transaction, occurrence_id: str) -> list[StepRow]:
    return await _table.select(tx, "WHERE occurrence_id = :id", id=occurrence_id)


async def replace(tx: Transaction, occurrence_id: str, rows: list[StepRow]) -> None:
    await tx.execute("DELETE FROM steps WHERE occurrence_id = :id", id=occurrence_id)
    await _table.insert(tx, *rows)


async def point_to(tx: Transaction, old: AttemptRow, new: AttemptRow) -> None:
    """The step, or the item, now stands as `new` does."""
    sql = f"UPDATE {'items' if old.item else 'steps'} SET attempt_id = :new WHERE attempt_id = :old"
    await tx.execute(sql, old=old.attempt_id, new=new.attempt_id)
