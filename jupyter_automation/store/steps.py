"""The steps of workflow occurrences."""

import json
from dataclasses import dataclass

from ..model.json_values import JsonObject
from ..model.manifests import StepKind
from ..model.records import StepStatus
from .transaction import Table, Transaction


@dataclass
class StepRow:
    row_id: str
    occurrence_id: str
    key: str
    release_id: str
    step_id: str
    position: int  # After every step that it needs.
    kind: StepKind
    needs: str  # JSON.
    attempt: int  # The occurrence's attempt in which it ran.
    queued_at_ms: int
    status: StepStatus = "waiting"
    reason: str | None = None
    summary: str = "Waiting for the steps that it needs"
    false_starts: int = 0
    started_at_ms: int | None = None
    finished_at_ms: int | None = None
    cancel_requested_ms: int | None = None
    claim: str | None = None  # As for an occurrence. An operation needs none.
    claim_host: str | None = None
    lease_renewed_ms: int | None = None
    executor: str | None = None
    fingerprint: str | None = None  # Of what it ran with, so that a retry can keep its result.
    result: str | None = None  # JSON: a worker's `Result`, and the step's `inputs`.
    time_left_ms: int | None = None

    def read_needs(self) -> list[str]:
        return list(json.loads(self.needs))

    def read_result(self) -> JsonObject:
        return dict(json.loads(self.result or "{}"))


_table = Table("steps", StepRow, "row_id")
_HERE = "WHERE workspace_id = :workspace"

get = _table.get
insert = _table.insert
save = _table.update


async def of(tx: Transaction, occurrence_id: str) -> list[StepRow]:
    return await _table.select(tx, "WHERE occurrence_id = :id ORDER BY position", id=occurrence_id)


async def drop(tx: Transaction, occurrence_id: str) -> None:
    await tx.execute("DELETE FROM steps WHERE occurrence_id = :id", id=occurrence_id)


async def under_way(tx: Transaction) -> list[StepRow]:
    """Queued and running."""
    rows = await _table.select(tx, f"{_HERE} AND status IN ('queued', 'running')")
    return sorted(rows, key=lambda row: (row.queued_at_ms, row.position))
