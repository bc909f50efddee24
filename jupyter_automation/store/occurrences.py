"""Occurrences: the queue and the history."""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, get_args

from ..model.events import Event
from ..model.fields import Cause
from ..model.json_values import JsonObject
from ..model.records import FAILURES, OccurrenceStatus
from . import holds
from .attempts import AttemptRow, WithLastAttempt, add_inputs
from .holds import HoldRow
from .transaction import HERE, Transaction, one_of

# A pause does not hold what a person asked for, and a backfill gives way to everything else.
REQUESTED, TRIGGERED, BACKFILLED = range(3)


@dataclass
class OccurrenceRow:
    occurrence_id: str
    key: str
    position: int
    activation_id: str
    revision_id: str
    cause: Cause
    scheduled_at_ms: int
    queued_at_ms: int
    status: OccurrenceStatus = "queued"
    reason: str | None = None
    summary: str = "Waiting to start"
    one_off_inputs: str | None = None
    skipped_count: int | None = None
    skipped_to_ms: int | None = None
    attempt: int = 1  # The number of the attempt that it is at, or waits for.
    not_before_ms: int | None = None
    finished_at_ms: int | None = None
    lane: int = TRIGGERED
    parallel: int = 1  # Above 1: how many of its backfill may run at once, beside other runs.
    event: str | None = None  # JSON.
    asked_by: str | None = None  # JSON: the keys that led to this request, oldest first.
    follow_up: str | None = None  # JSON: the conversation that it continues, and the message.
    timezone: str | None = None  # Its trigger's, when it was recorded.
    rehearsal: int = 0
    warning_count: int = 0
    deadline_at_ms: int | None = None
    awaits_deadline: int = 0  # Which has still to be judged.
    late: int = 0
    failed_checks: int = 0
    continuing: str | None = None  # JSON: see `read_continuing`.
    attempt_id: str | None = None
    last: AttemptRow | None = field(default=None, init=False)
    held: list[HoldRow] = field(default_factory=list, init=False, compare=False)  # Once it failed.

    @property
    def current(self) -> AttemptRow:
        """Its present attempt, which is saved only once something happens to it."""
        if self.last is None or self.last.number != self.attempt:
            return self.new_attempt()
        return self.last

    def new_attempt(self, step_id: str = "") -> AttemptRow:
        name = f"{self.occurrence_id}.{self.attempt}.{step_id}".removesuffix(".")
        return AttemptRow(
            name, self.occurrence_id, self.key, self.attempt, self.queued_at_ms, step_id
        )

    @property
    def is_ordinary(self) -> bool:
        """It does the automation's present work, as declared."""
        is_aside = self.one_off_inputs or self.follow_up or self.rehearsal
        return not is_aside and self.cause != "backfill"

    def read_follow_up(self) -> dict[str, str]:
        return dict(json.loads(self.follow_up or "{}"))

    def read_continuing(self) -> JsonObject:
        """If its present attempt goes on in held kernels: its `inputs`, and those `kernels`."""
        plan = dict(json.loads(self.continuing or "{}"))
        return plan if plan.get("attempt") == self.attempt else {}

    def keeps(self, hold: HoldRow) -> bool:
        """A retry, or a success, has no use for it."""
        is_current = hold.number == self.attempt or bool(self.read_continuing())
        return is_current and self.status not in ("succeeded", "skipped")

    def read_event(self) -> Event | None:
        return Event(**json.loads(self.event)) if self.event else None

    def read_report(self) -> JsonObject:
        return self.last.read_report() if self.last else {}


class _WithHolds(WithLastAttempt[OccurrenceRow]):
    async def select(self, tx: Transaction, rest: str, **parameters: Any) -> list[OccurrenceRow]:
        rows = await super().select(tx, rest, **parameters)
        failed = {row.occurrence_id: row for row in rows if row.status in (*FAILURES, "cancelled")}
        for hold in await holds.every(tx) if failed else ():
            if (row := failed.get(hold.occurrence_id)) and row.keeps(hold):
                row.held.append(hold)
        return rows


_table = _WithHolds("occurrences", OccurrenceRow, "occurrence_id")
_ORDINARY = "cause <> 'backfill' AND one_off_inputs IS NULL AND follow_up IS NULL AND rehearsal = 0"
_WITH_FILES = f"FROM attempts {HERE} AND key = :key AND files IS NOT NULL"
_AWAITS_RETRY = "status = 'queued' AND not_before_ms IS NOT NULL"
_AWAITS_DEADLINE = f"{HERE} AND awaits_deadline = 1"
_LATEST_FIRST = "ORDER BY scheduled_at_ms DESC, occurrence_id DESC LIMIT :limit"
# What another run would overlap.
_IN_THE_WAY = f"lane <> {BACKFILLED} AND rehearsal = 0 AND NOT ({_AWAITS_RETRY})"

get = _table.get
insert = _table.insert
save = _table.update


async def count(tx: Transaction, status: OccurrenceStatus) -> int:
    sql = f"SELECT COUNT(*) FROM occurrences {HERE} AND status = :status"
    return int(await tx.value(sql, status=status))


async def unfinished_counts(tx: Transaction, keys: Iterable[str]) -> dict[tuple[str, str], int]:
    """How many are queued and how many are running, by key and status, of those in the way."""
    among, parameters = one_of(keys)
    rows = await tx.fetch(
        f"SELECT key, status, COUNT(*) FROM occurrences {HERE} "
        f"AND status IN ('queued', 'running') AND key {among} AND {_IN_THE_WAY} "
        "GROUP BY status, key",
        **parameters,
    )
    return {(key, status): number for key, status, number in rows}


async def in_the_way(tx: Transaction, key: str) -> list[OccurrenceRow]:
    rest = f"{HERE} AND status IN ('queued', 'running') AND key = :key AND {_IN_THE_WAY}"
    return await _table.select(tx, rest, key=key)


async def overtaken_retries(tx: Transaction) -> list[OccurrenceRow]:
    """Those that wait for a retry while a newer ordinary occurrence is under way."""
    return await _table.select(
        tx,
        f"""
        {HERE} AND {_AWAITS_RETRY} AND lane <> {BACKFILLED} AND EXISTS (
            SELECT 1 FROM occurrences newer {HERE} AND status IN ('queued', 'running')
            AND key = occurrences.key AND position > occurrences.position AND {_ORDINARY}
        )
        """,
    )


async def last_success(
    tx: Transaction, key: str, before: int = 2**62, *, is_ordinary: bool = False
) -> OccurrenceRow | None:
    """Never a rehearsal, or a reply in a conversation."""
    kind = _ORDINARY if is_ordinary else "follow_up IS NULL AND rehearsal = 0"
    rest = f"{HERE} AND status = 'succeeded' AND key = :key AND position < :before AND {kind}"
    return await _table.first(tx, f"{rest} ORDER BY position DESC LIMIT 1", key=key, before=before)


async def success_before(tx: Transaction, row: OccurrenceRow) -> OccurrenceRow | None:
    """The last ordinary one of its activation, and for a backfill the last before its slot."""
    return await _table.first(
        tx,
        f"{HERE} AND status = 'succeeded' AND key = :key AND position < :position AND {_ORDINARY} "
        "AND activation_id = :activation_id AND scheduled_at_ms <= :scheduled_at_ms "
        "ORDER BY position DESC LIMIT 1",
        key=row.key,
        position=row.position,
        activation_id=row.activation_id,
        scheduled_at_ms=row.scheduled_at_ms,
    )


async def checkable(tx: Transaction, key: str, limit: int) -> list[OccurrenceRow]:
    """The last that ran to their end, whatever a check then made of them."""
    return await _table.select(
        tx,
        f"{HERE} AND key = :key AND (status = 'succeeded' OR reason = 'check_failed') "
        "AND follow_up IS NULL ORDER BY position DESC LIMIT :limit",
        key=key,
        limit=limit,
    )


async def past_deadline(tx: Transaction, limit: int) -> list[OccurrenceRow]:
    rest = f"{_AWAITS_DEADLINE} AND deadline_at_ms < :now ORDER BY deadline_at_ms LIMIT :limit"
    return await _table.select(tx, rest, now=tx.now_ms, limit=limit)


async def awaiting_deadline(tx: Transaction, key: str) -> list[OccurrenceRow]:
    return await _table.select(tx, f"{_AWAITS_DEADLINE} AND key || '' = :key", key=key)


async def next_deadline_ms(tx: Transaction) -> int | None:
    """The first moment at which something can be late."""
    sql = f"SELECT MIN(deadline_at_ms) + 1 FROM occurrences {_AWAITS_DEADLINE}"
    deadline_ms: int | None = await tx.value(sql)
    return deadline_ms


async def startable(
    tx: Transaction, limit: int, executor: str | None = None, known: Collection[str] = ()
) -> list[OccurrenceRow]:
    """For one executor, or else for the host, which also takes those of no `known` executor."""
    among, parameters = one_of([executor] if executor else known)
    placed = f"{'' if executor else 'NOT'} COALESCE(a.executor {among}, FALSE)"
    found = await _heads(tx, limit, placed, parameters)
    for key in await tx.column(
        f"SELECT key FROM automations a {HERE} AND a.status || '' = 'active' AND {placed} "
        f"AND key IN (SELECT key FROM occurrences {HERE} AND status = 'queued' AND parallel > 1)",
        **parameters,
    ):
        found += await _side_by_side(tx, key, limit - len(found))
    return found


async def has_seat(tx: Transaction, queued: OccurrenceRow) -> bool:
    return await _running_like(tx, queued) < queued.parallel


async def _running_like(tx: Transaction, row: OccurrenceRow) -> int:
    others = await page(tx, row.key, "running")
    return sum((other.parallel > 1) == (row.parallel > 1) for other in others)


async def _side_by_side(tx: Transaction, key: str, limit: int) -> list[OccurrenceRow]:
    rows = await _table.select(
        tx,
        f"{HERE} AND status = 'queued' AND parallel > 1 AND key = :key "
        "AND COALESCE(not_before_ms, 0) <= :now ORDER BY position LIMIT :limit",
        key=key,
        now=tx.now_ms,
        limit=limit,
    )
    return rows and rows[: max(0, rows[0].parallel - await _running_like(tx, rows[0]))]


async def _heads(
    tx: Transaction, limit: int, placed: str, parameters: dict[str, str]
) -> list[OccurrenceRow]:
    """The head of each queue that may start, for the automations that have waited longest.

    What a person asked for is held neither by a pause nor by a retry that is waiting.
    """
    is_due = "COALESCE(not_before_ms, 0) <= :now"
    return await _table.select(
        tx,
        f"""
        WHERE occurrence_id IN (
            SELECT o.occurrence_id
            FROM (
                SELECT key, MIN(position) AS oldest,
                       MIN(CASE WHEN lane <> {BACKFILLED} THEN position END) AS oldest_current,
                       MIN(CASE WHEN lane <> {BACKFILLED} AND {is_due} THEN position END) AS due,
                       MIN(CASE WHEN lane = {REQUESTED} AND {is_due} THEN position END) AS asked
                FROM occurrences WHERE workspace_id = :workspace AND status = 'queued'
                AND parallel = 1 GROUP BY key
            ) AS queue
            CROSS JOIN automations a CROSS JOIN occurrences o
            WHERE a.workspace_id = :workspace AND a.key = queue.key
              AND a.attention_id IS NULL AND a.disabled IS NULL AND {placed}
              AND o.workspace_id = :workspace AND o.key = queue.key
              AND o.position = CASE WHEN a.status <> 'active' OR due > oldest_current THEN asked
                                    ELSE COALESCE(oldest_current, oldest) END
              AND COALESCE(o.not_before_ms, 0) <= :now
              AND queue.key NOT IN (
                  SELECT key FROM occurrences WHERE workspace_id = :workspace AND status = 'running'
                  AND parallel = 1
              )
            ORDER BY o.lane = {BACKFILLED},
                     CASE WHEN a.last_started_ms > o.queued_at_ms
                          THEN a.last_started_ms ELSE o.queued_at_ms END, a.last_started_ms
            LIMIT :limit
        )
        """,
        now=tx.now_ms,
        limit=limit,
        **parameters,
    )


async def has_work(tx: Transaction) -> bool:
    return bool(await count(tx, "running") or await startable(tx, 1))


async def next_retry_ms(tx: Transaction) -> int | None:
    sql = f"SELECT MIN(not_before_ms) FROM occurrences {HERE} AND status = 'queued'"
    retry_ms: int | None = await tx.value(f"{sql} AND not_before_ms > :now", now=tx.now_ms)
    return retry_ms


async def page(
    tx: Transaction,
    key: str,
    status: OccurrenceStatus | None,
    *,
    before_position: int = 2**62,
    limit: int = 2**62,
) -> list[OccurrenceRow]:
    rows = await _table.select(
        tx,
        f"{HERE} AND key = :key {'AND status = :status' if status else ''} "
        "AND position < :before ORDER BY position DESC LIMIT :limit",
        key=key,
        status=status,
        before=before_position,
        limit=limit,
    )
    return rows[::-1]


async def page_of_all(
    tx: Transaction, status: OccurrenceStatus | None, before: tuple[int, str], limit: int
) -> list[OccurrenceRow]:
    """Of every automation, by slot and then id, descending. Each status is one index range."""
    ranges = " UNION ALL ".join(
        f"SELECT * FROM (SELECT scheduled_at_ms, occurrence_id FROM occurrences {HERE} "
        f"AND status = '{each}' AND position > 0 "
        f"AND (scheduled_at_ms, occurrence_id) < (:slot, :id) {_LATEST_FIRST}) AS of_{each}"
        for each in get_args(OccurrenceStatus)
        if status in (None, each)
    )
    rows = await _table.select(
        tx,
        f"WHERE occurrence_id IN (SELECT occurrence_id FROM ({ranges}) AS found {_LATEST_FIRST})",
        slot=before[0],
        id=before[1],
        limit=limit,
    )
    return sorted(rows, key=lambda row: (row.scheduled_at_ms, row.occurrence_id), reverse=True)


async def id_ending_in(tx: Transaction, key: str, end: str) -> str | None:
    found: str | None = await tx.value(
        f"SELECT MAX(occurrence_id) FROM occurrences {HERE} "
        "AND key = :key AND occurrence_id LIKE :end",
        key=key,
        end=f"%{end}",
    )
    return found


async def events_run_on_request(
    tx: Transaction, after: OccurrenceRow
) -> list[tuple[str, str, str]]:
    """The id, status and event of each later one, newest first."""
    return await tx.fetch(
        f"SELECT occurrence_id, status, event FROM occurrences {HERE} AND key = :key "
        "AND position > :after AND cause = 'manual' AND event IS NOT NULL AND rehearsal = 0 "
        "ORDER BY position DESC LIMIT 1000",
        key=after.key,
        after=after.position,
    )


async def newest_of_each(tx: Transaction, keys: Iterable[str]) -> dict[str, OccurrenceRow]:
    among, parameters = one_of(keys)
    rows = await _table.select(
        tx,
        f"""
        WHERE occurrence_id IN (
            SELECT o.occurrence_id FROM automations a CROSS JOIN occurrences o
            WHERE a.workspace_id = :workspace AND a.key {among}
              AND o.workspace_id = :workspace AND o.key = a.key AND o.position = a.last_position
        )
        """,
        **parameters,
    )
    await add_inputs(tx, (row.last for row in rows))
    return {row.key: row for row in rows}


async def covered_slots(tx: Transaction, key: str, from_ms: int, to_ms: int) -> set[int]:
    """Those that succeeded, are under way, or may have run."""
    rows = await tx.fetch(
        f"SELECT scheduled_at_ms FROM occurrences {HERE} AND key = :key "
        "AND status IN ('succeeded', 'queued', 'running', 'outcome_unknown') "
        "AND cause IN ('schedule', 'backfill') AND scheduled_at_ms BETWEEN :first AND :last",
        key=key,
        first=from_ms,
        last=to_ms,
    )
    return {slot for (slot,) in rows}


async def backfill_counts(tx: Transaction, key: str, from_position: int) -> dict[str, int]:
    rows = await tx.fetch(
        f"SELECT status, COUNT(*) FROM occurrences {HERE} AND key = :key "
        "AND position >= :position AND cause = 'backfill' GROUP BY status",
        key=key,
        position=from_position,
    )
    return dict(rows)


async def backfill_doubts(tx: Transaction, key: str, from_position: int) -> int:
    sql = (
        f"SELECT COUNT(*) FROM occurrences {HERE} AND key = :key AND position >= :position "
        "AND cause = 'backfill' AND status || '' = 'succeeded' AND failed_checks > 0"
    )
    return int(await tx.value(sql, key=key, position=from_position))


async def prunable(tx: Transaction, key: str) -> list[OccurrenceRow]:
    """Those that have ended and have files, newest first. Backfills are spared."""
    rest = (
        f"WHERE occurrence_id IN (SELECT occurrence_id {_WITH_FILES}) "
        "AND cause <> 'backfill' AND finished_at_ms IS NOT NULL"
    )
    return (await _table.select(tx, rest, key=key))[::-1]


async def count_history(tx: Transaction, key: str) -> int:
    return int(await tx.value(f"SELECT COUNT(*) FROM occurrences {HERE} AND key = :key", key=key))


async def drop_history(tx: Transaction, key: str, up_to_position: int, spare: list[str]) -> None:
    """Delete old finished occurrences, but none whose files would be orphaned."""
    among, parameters = one_of(["", *spare])
    await tx.execute(
        f"DELETE FROM occurrences {HERE} AND key = :key AND position <= :position "
        "AND status NOT IN ('queued', 'running') AND awaits_deadline = 0 "
        f"AND occurrence_id NOT {among} "
        f"AND occurrence_id NOT IN (SELECT occurrence_id {_WITH_FILES})",
        key=key,
        position=up_to_position,
        **parameters,
    )
