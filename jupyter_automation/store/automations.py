"""Automations, their revisions, and the documents that they keep."""

import json
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from ..model.declaration import Declaration, Rule, Trigger
from ..model.holiday_lists import holidays_version
from ..model.json_values import JsonObject, compact
from ..model.records import EffectiveStatus
from .transaction import HERE, Table, Transaction

Document = Literal["state", "last_success", "backfill", "text", "handover"]


@dataclass
class AutomationRow:
    key: str
    activation_id: str
    revision_id: str
    content_hash: str
    definition: str
    anchor_ms: int  # When the trigger was applied.
    next_due_ms: int | None = None
    last_slot_ms: int = 0  # The newest slot accounted for. None at or before it is ever due.
    last_position: int = 0
    stretch_id: str | None = None  # The skipped occurrence that counts slots while not active.
    removed: int = 0
    paused: str | None = None  # Why.
    blocked: str | None = None  # Why.
    unreadable: int = 0
    attention_id: str | None = None
    failures: int = 0  # In a row.
    failures_at_resume: int = 0
    last_started_ms: int = 0
    last_success_ms: int | None = None
    state_version: int = 0
    event: str | None = None  # The one that its trigger listens to.
    pack_key: str | None = None
    unlisted: int = 0  # By its pack's last import.
    disabled: str | None = None  # Why.
    executor: str | None = None  # The one that its action names.
    newest_position: int = 0  # Of the newest ordinary occurrence that succeeded or failed.
    latest_slot_ms: int = 0  # The slot whose output is `latest`.
    overlaps_in_a_row: int = 0
    failing_inputs: str | None = None  # The one-off inputs, if every one of `failures` had them.
    completed: int = 0  # It has a schedule, with no slot left.
    holidays_version: str | None = None  # Of the package, when it gave the next slot.
    late_position: int = 0  # Of the newest late occurrence, until a later one succeeds in time.
    failed_checks: int = 0  # In the newest ordinary run that was checked.
    status: EffectiveStatus = "active"  # Set by `save`. Never completed, which holds nothing up.

    @property
    def effective_status(self) -> EffectiveStatus:
        is_over = self.completed and self.status in ("active", "dependency_blocked")
        return "completed" if is_over else self.status

    def plan(self, due_ms: int | None) -> None:
        self.next_due_ms, self.completed = due_ms, int(due_ms is None and self.rule.is_scheduled)
        workdays = getattr(self.rule.trigger, "workdays", None)
        self.holidays_version = holidays_version() if workdays and workdays.holidays else None

    @property
    def rule(self) -> Rule:
        """Raises `ValueError` if the stored declaration no longer loads."""
        return _load(self.definition).automation

    @property
    def readable_rule(self) -> Rule | None:
        try:
            return self.rule
        except ValueError:
            return None

    def has_trigger(self, trigger: Trigger) -> bool:
        rule = self.readable_rule
        return not self.unreadable and rule is not None and rule.trigger == trigger


@lru_cache(maxsize=1024)
def _load(definition: str) -> Declaration:
    return Declaration.model_validate(json.loads(definition))


_table = Table("automations", AutomationRow, "key")
_SCHEDULED = f"{HERE} AND next_due_ms IS NOT NULL AND unreadable = 0"
_WITH_STATUS = {
    None: "removed = 0",
    "completed": "completed = 1 AND status || '' IN ('active', 'dependency_blocked')",
    "active": "status = :status AND completed = 0",
    "dependency_blocked": "status = :status AND completed = 0",
}

get = _table.get


def _derive_status(row: AutomationRow) -> None:
    status: EffectiveStatus = "dependency_blocked" if row.blocked else "active"
    status = "source_disabled" if row.disabled else "paused" if row.paused else status
    status = "removed" if row.removed else status
    if status != row.status:
        row.status, row.stretch_id = status, None


async def insert(tx: Transaction, row: AutomationRow) -> None:
    _derive_status(row)
    await _table.insert(tx, row)


async def save(tx: Transaction, row: AutomationRow) -> None:
    _derive_status(row)
    await _table.update(tx, row)


async def save_cadence(tx: Transaction, *rows: AutomationRow) -> None:
    cadence = ("next_due_ms", "last_slot_ms", "last_position", "stretch_id", "overlaps_in_a_row")
    await _table.update(tx, *rows, only=(*cadence, "completed", "holidays_version"))


async def note_start(tx: Transaction, key: str) -> None:
    sql = f"UPDATE automations SET last_started_ms = :now {HERE} AND key = :key"
    await tx.execute(sql, now=tx.now_ms, key=key)


async def due(
    tx: Transaction, by_ms: int, limit: int, status: EffectiveStatus | None = None
) -> list[AutomationRow]:
    # The concatenation keeps the planner on the index of due times.
    of_status = "AND status || '' = :status" if status else ""
    return await _table.select(
        tx,
        f"{_SCHEDULED} AND next_due_ms <= :by {of_status} ORDER BY next_due_ms LIMIT :limit",
        by=by_ms,
        limit=limit,
        status=status,
    )


async def next_due_ms(tx: Transaction) -> int | None:
    due_ms = await tx.value(f"SELECT MIN(next_due_ms) FROM automations {_SCHEDULED}")
    return due_ms if isinstance(due_ms, int) else None


async def blocked(tx: Transaction) -> list[AutomationRow]:
    return await _table.select(tx, f"{HERE} AND blocked IS NOT NULL")


async def using_releases(tx: Transaction) -> list[AutomationRow]:
    return await _table.select(
        tx,
        f"{HERE} AND removed = 0 AND disabled IS NULL "
        "AND (definition LIKE :workflow OR definition LIKE :tool)",
        workflow='%"workflow.start"%',
        tool='%"user_tool.run"%',
    )


async def with_other_holidays(tx: Transaction) -> list[AutomationRow]:
    """Those whose next slot is still to come, and was given by another version of the package."""
    rest = f"{HERE} AND holidays_version IS NOT NULL AND removed = 0 AND unreadable = 0"
    if not await tx.value(f"SELECT 1 FROM automations {rest} LIMIT 1"):
        return []  # So that the package is not loaded.
    rest += " AND holidays_version <> :version AND COALESCE(next_due_ms > :now, TRUE)"
    return await _table.select(tx, rest, version=holidays_version(), now=tx.now_ms)


async def uses_executor(tx: Transaction, name: str) -> bool:
    sql = f"SELECT 1 FROM automations {HERE} AND executor = :name AND removed = 0 LIMIT 1"
    return bool(await tx.value(sql, name=name))


async def listening_to(tx: Transaction, event: str) -> list[AutomationRow]:
    rows = await _table.select(tx, f"{HERE} AND event = :event AND unreadable = 0", event=event)
    return sorted(rows, key=lambda row: row.key)


async def of_pack(tx: Transaction, pack_key: str) -> list[AutomationRow]:
    rows = await _table.select(tx, f"{HERE} AND pack_key = :pack AND removed = 0", pack=pack_key)
    return sorted(rows, key=lambda row: row.key)


async def page(
    tx: Transaction, status: EffectiveStatus | None, after_key: str, limit: int
) -> list[AutomationRow]:
    """By their effective status."""
    return await _table.select(
        tx,
        f"{HERE} AND {_WITH_STATUS.get(status, 'status = :status')} AND key > :after "
        "ORDER BY key LIMIT :limit",
        status=status,
        after=after_key,
        limit=limit,
    )


async def keys(tx: Transaction) -> list[str]:
    return await tx.column(f"SELECT key FROM automations {HERE} ORDER BY key")


async def document(tx: Transaction, key: str, name: Document) -> JsonObject:
    body = await tx.value(
        f"SELECT body FROM automation_documents {HERE} AND key = :key AND name = :name",
        key=key,
        name=name,
    )
    return dict(json.loads(body or "{}"))


async def save_document(tx: Transaction, key: str, name: Document, body: JsonObject) -> None:
    await tx.execute(
        "INSERT INTO automation_documents VALUES (:workspace, :key, :name, :body) "
        "ON CONFLICT (workspace_id, key, name) DO UPDATE SET body = :body",
        key=key,
        name=name,
        body=compact(body),
    )


async def add_revision(tx: Transaction, row: AutomationRow) -> None:
    await tx.execute(
        "INSERT INTO revisions VALUES (:workspace, :key, :revision_id, :definition)", **vars(row)
    )


async def revision(tx: Transaction, key: str, revision_id: str) -> str | None:
    definition: str | None = await tx.value(
        f"SELECT definition FROM revisions {HERE} AND key = :key AND revision_id = :revision",
        key=key,
        revision=revision_id,
    )
    return definition


async def drop_unused_revisions(tx: Transaction, row: AutomationRow) -> None:
    await tx.execute(
        f"DELETE FROM revisions {HERE} AND key = :key AND revision_id <> :revision_id "
        f"AND revision_id NOT IN (SELECT revision_id FROM occurrences {HERE} AND key = :key)",
        **vars(row),
    )


async def purge(tx: Transaction, key: str) -> None:
    for table in (
        "notifications",
        "occurrences",
        "revisions",
        "seen_files",
        "snapshots",
        "automation_documents",
        "automations",
    ):
        await tx.execute(f"DELETE FROM {table} {HERE} AND key = :key", key=key)
