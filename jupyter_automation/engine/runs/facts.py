"""What the store knows of a run, gathered so that it can be compared with another."""

from dataclasses import dataclass, field

from ...model.json_values import JsonObject
from ...model.records import StepStatus
from ...store import attempts, automations, snapshots, steps
from ...store.attempts import AttemptRow
from ...store.occurrences import OccurrenceRow
from ...store.transaction import Transaction


@dataclass
class Facts:
    """Of an occurrence's last attempt, or of a step's."""

    name: str  # What sentences call the occurrence.
    status: StepStatus
    has_started: bool = False
    duration_ms: int | None = None
    told: JsonObject = field(default_factory=dict)  # Its report and its detail.
    snapshot: JsonObject = field(default_factory=dict)
    steps: dict[str, "Facts"] = field(default_factory=dict)

    @property
    def target(self) -> JsonObject:
        return self.told.get("target") or {}

    @property
    def has_cells(self) -> bool:
        return "kernel" in self.target


async def of(
    tx: Transaction, row: OccurrenceRow, name: str, unsaved_detail: JsonObject | None = None
) -> Facts:
    if row.last is None:
        return Facts(name, row.status)
    facts = await _of_attempt(tx, row.last, name)
    facts.told |= unsaved_detail or {}
    if facts.target.get("type") == "workflow":
        for step in await steps.of(tx, row.occurrence_id):
            facts.steps[step.step_id] = await _of_attempt(tx, step.last, name)
    elif row.status == "succeeded" and not row.last.snapshot:
        # The first schema has a snapshot of each automation's last success, and of no other run.
        last = await automations.document(tx, row.key, "last_success")
        if last.get("occurrence_id") == row.occurrence_id:
            facts.snapshot = last
    return facts


async def _of_attempt(tx: Transaction, row: AttemptRow, name: str) -> Facts:
    detail = await attempts.detail(tx, row)
    told = row.read_report() | detail
    snapshot = {"packages": told.get("packages")}  # Where the first schema has a step's.
    if row.snapshot:
        snapshot = await snapshots.get(tx, row.key, row.snapshot)
    if row.kind == "operation" and not detail:  # The first schema left them out.
        told["inputs"] = None
    began, ended = row.started_at_ms, row.finished_at_ms
    duration_ms = ended - began if began is not None and ended is not None else None
    return Facts(name, row.status, began is not None, duration_ms, told, snapshot)
