"""Looks after running attempts, whichever server started them."""

import asyncio
import logging
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ... import faults
from ...exchange.folder import Phase
from ...exchange.messages import Result
from ...exchange.words import last_words
from ...model.errors import AutomationError
from ...store import attempts, automations, occurrences
from ...store.attempts import AttemptRow
from .. import retention
from ..alarm import BUSY_SLEEP_MS
from ..context import Context
from ..executors.base import JobState
from . import cleanup, cluster_endings, finish, results
from .statuses import move

RENEW_MS = 30_000
LEASE_MS = 300_000
AFTER_OUTAGE_MS = 3 * RENEW_MS  # For other hosts to find the store again, and renew.
START_GRACE_MS = 10_000
CANCEL_GRACE_MS = 60_000
OVERDUE_GRACE_MS = 120_000  # For the worker to end the run itself.
MAX_FALSE_STARTS = 16  # With the pauses between them, about ten minutes.
LONGEST_PAUSE_MS = 60_000

log = logging.getLogger(__name__)


class _Pause(NamedTuple):
    until_ms: int
    problem: str


class Monitor:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._pauses: dict[str | None, _Pause] = {}  # By executor, while its workers do not start.
        self._doubted_ms: dict[str | None, int] = {}  # By claim: since when a cluster is awaited.
        self._was_cut_off, self._store_back_ms = False, 0
        self.running_here = 0
        self.on_activity: list[Callable[[], None]] = []  # Told again and again while runs go on.

    @property
    def problems(self) -> list[str]:
        recent_ms = self._context.clock() - LONGEST_PAUSE_MS
        return [each.problem for each in self._pauses.values() if each.until_ms > recent_ms]

    def paused_until_ms(self, executor: str | None) -> int | None:
        pause, now_ms = self._pauses.get(executor), self._context.clock()
        return pause.until_ms if pause and 0 < pause.until_ms - now_ms <= LONGEST_PAUSE_MS else None

    async def submit(self, row: AttemptRow) -> None:
        self.running_here += row.executor is None
        executor = self._context.executor(row.executor)
        if job_id := await executor.submit(row, self._context.alarm.wake):
            faults.reach("after_submitting")
            await self._store_job_id(row, job_id)

    async def _store_job_id(self, row: AttemptRow, job_id: str) -> None:
        async with self._context.store.write() as tx:
            if (held := await attempts.get(tx, row.attempt_id)) and held.claim == row.claim:
                held.executor_job_id = row.executor_job_id = job_id
                await attempts.save(tx, held)

    async def look(self) -> None:
        try:
            await self._look()
        except AutomationError:
            self._was_cut_off = True
            raise

    async def _look(self) -> None:
        context, failures = self._context, []
        states: dict[str | None, JobState] = {}
        async with context.store.read() as tx:
            running = [row for row in await attempts.under_way(tx) if row.claim]
        if self._was_cut_off:
            self._was_cut_off, self._store_back_ms = False, tx.now_ms
        claims = {row.claim for row in running}
        self._doubted_ms = {c: since for c, since in self._doubted_ms.items() if c in claims}
        self.running_here = sum(map(self._is_here, running))
        if not running:
            return
        context.alarm.wake_by(tx.now_ms + BUSY_SLEEP_MS)
        for listener in self.on_activity:
            listener()
        # Asked before the folders are read: an exit seen here has left its result there.
        for executor in {context.executor(row.executor) for row in running}:
            own = [row for row in running if context.executor(row.executor) is executor]
            states |= dict(zip((row.claim for row in own), await executor.poll(own), strict=True))
            for row in own:
                if (job_id := executor.job_id(row)) and job_id != row.executor_job_id:
                    await self._store_job_id(row, job_id)
        phases = await asyncio.to_thread(lambda: [_phase(row) for row in running])
        for row, phase in zip(running, phases, strict=True):
            try:
                if phase and await self._attend(row, phase, states[row.claim]):
                    self.running_here -= self._is_here(row)
                    context.alarm.report_ending()
                    prune = partial(retention.prune, context, row.key)
                    context.tasks.begin("Pruning files", prune, row.key)
            except OSError as error:
                failures.append(error)
        if failures:
            raise failures[0]

    def _is_here(self, row: AttemptRow) -> bool:
        return row.claim_host == self._context.settings.host

    async def _attend(self, row: AttemptRow, phase: Phase, job: JobState) -> bool:
        """Whether it is no longer running."""
        now_ms, is_here = self._context.clock(), self._is_here(row)
        if phase in ("alive", "finished") and row.false_starts:
            self._pauses.pop(row.executor, None)
        if phase == "finished":
            result = await asyncio.to_thread(row.folder.result)
            is_open = (
                row.executor and job == "running" and cluster_endings.may_explain(result or {})
            )
            if is_open and not self._has_waited_out(row):  # The cluster will soon say why.
                return False
            return await self._commit(row, result)
        if phase == "waiting":
            patience_ms = START_GRACE_MS if is_here and job == "unknown" else LEASE_MS
            # A busy cluster is no fault.
            is_late = job != "queued" and abs(now_ms - (row.started_at_ms or 0)) > patience_ms
            is_unwanted = is_late or job == "ended" or row.cancel_requested_ms is not None
            return is_unwanted and row.folder.revoke() and await self._put_back(row)
        if phase == "revoked":
            return await self._put_back(row)
        # A lost node's lock can outlast it.
        if row.executor and job == "ended" and cluster_endings.noted(row.folder):
            return await self._give_up(row)
        if phase == "alive" or job == "running":
            self._doubted_ms.pop(row.claim, None)
            await self._keep_alive(row, now_ms)
            return await self._end_if_overdue(row)
        return self._is_lost(row, job, now_ms) and await self._give_up(row)

    def _is_lost(self, row: AttemptRow, job: JobState, now_ms: int) -> bool:
        """Its lock looks free, which proves that it has died only on the host that it ran on."""
        if self._is_here(row) or (row.executor and job == "ended"):
            return True
        if row.executor and not self._has_waited_out(row):
            return False
        could_renew = abs(now_ms - self._store_back_ms) > AFTER_OUTAGE_MS
        return could_renew and now_ms - (row.lease_renewed_ms or 0) > LEASE_MS

    def _has_waited_out(self, row: AttemptRow) -> bool:
        """Whether its cluster has been awaited for as long as a lease lasts."""
        now_ms = self._context.clock()
        return abs(now_ms - self._doubted_ms.setdefault(row.claim, now_ms)) > LEASE_MS

    async def _keep_alive(self, row: AttemptRow, now_ms: int) -> None:
        if row.cancel_requested_ms is not None:
            row.folder.raise_flag("cancel")
            if now_ms - row.cancel_requested_ms > CANCEL_GRACE_MS:
                await self._force(row)
        if abs(now_ms - (row.lease_renewed_ms or 0)) < RENEW_MS:
            return
        left_ms = row.time_left_ms
        if left_ms is None and (job := await asyncio.to_thread(row.folder.job)):
            seconds = job["timeout_seconds"] + job["action"].get("preparing_seconds", 0)
            left_ms = seconds * 1000 + OVERDUE_GRACE_MS
        async with self._context.store.write() as tx:
            if await attempts.get(tx, row.attempt_id) == row:
                # After a longer gap the machine may have slept, and the run with it.
                awake_ms = max(0, min(tx.now_ms - (row.lease_renewed_ms or 0), 2 * RENEW_MS))
                row.time_left_ms = None if left_ms is None else left_ms - awake_ms
                row.lease_renewed_ms = tx.now_ms
                await attempts.save(tx, row)

    async def _force(self, row: AttemptRow) -> None:
        """Ends its job, if that can be reached from this host."""
        if self._is_here(row):
            await self._context.local.cancel(row)
        elif executor := self._context.executors.get(row.executor or ""):
            await executor.cancel(row)

    async def _end_if_overdue(self, row: AttemptRow) -> bool:
        """Its worker is frozen, or it would have kept the time itself."""
        spare_ms = 0 if self._is_here(row) else LEASE_MS  # Its own host goes first.
        if row.time_left_ms is None or row.time_left_ms + spare_ms > 0:
            return False
        if row.folder.has_flag("holding"):  # It has ended, and waits for room on the disk.
            return False
        row.folder.raise_flag("overdue")
        row.folder.raise_flag("cancel")  # Should it wake where we cannot reach it.
        if row.executor:
            await self._force(row)
        return await self._give_up(row)

    async def _put_back(self, row: AttemptRow) -> bool:
        """Its ticket was revoked, so nothing ran."""
        folder = row.folder
        if row.executor:
            await self._force(row)
        if row.cancel_requested_ms is not None:
            summary = "Cancelled before it began"
            return await self._commit(row, {"status": "cancelled", "summary": summary})
        found = await asyncio.to_thread(cleanup.salvage, folder)
        if ending := cluster_endings.noted(folder):
            return await self._commit(row, cluster_endings.before_it_began(ending, found))
        if row.false_starts:  # Once is bad luck. Twice may be an upgrade, so give it time.
            said = last_words(found.get("logs", "")) or "nothing"
            self._pauses[row.executor] = _Pause(
                self._context.clock() + min(500 * 2**row.false_starts, LONGEST_PAUSE_MS),
                f"Workers do not start, so runs wait. The last one said: {said}",
            )
        if row.false_starts + 1 >= MAX_FALSE_STARTS:
            summary = f"No worker would start, in {MAX_FALSE_STARTS} tries. See the logs"
            found |= {"status": "failed", "reason": "worker_lost", "summary": summary}
            return await self._commit(row, found)
        async with self._context.store.write() as tx:
            if await attempts.get(tx, row.attempt_id) != row:
                return False
            move(row, "queued", "Waiting to start")
            row.claim = row.executor_job_id = row.started_at_ms = None
            row.false_starts += 1
            await attempts.save(tx, row)
            if not row.step_id and (occurrence := await occurrences.get(tx, row.occurrence_id)):
                move(occurrence, "queued", row.summary)
                await occurrences.save(tx, occurrence)
                owner = await automations.get(tx, row.key)
                if not owner or owner.removed or owner.activation_id != occurrence.activation_id:
                    settings = self._context.settings
                    await finish.cancel_queued(tx, settings, [occurrence], finish.REMOVED)
        await asyncio.to_thread(folder.delete)
        return True

    async def _give_up(self, row: AttemptRow) -> bool:
        async with self._context.store.read() as tx:
            # Another server may have ended it, and deleted the folder, since we read the row.
            if await attempts.get(tx, row.attempt_id) != row:
                return False
        is_here = self._is_here(row)
        if row.executor and row.folder.has_result() and (own := row.folder.result()):
            return await self._commit(row, own)
        if is_ended := is_here and row.folder.processes():
            await self._context.local.cancel(row)
        result = await asyncio.to_thread(cleanup.salvage, row.folder)
        place = f" in cell {result['progress']['cell']}" if "progress" in result else ""
        summary, is_known = f"The worker was lost{place}", False
        if row.folder.has_flag("overdue") and (job := await asyncio.to_thread(row.folder.job)):
            summary = f"Its worker stopped answering{place}, and outlasted the limit of "
            summary += f"{job['timeout_seconds']} s"
            is_known = is_here and job["action"].get("side_effects") != "write"
        if row.cancel_requested_ms is not None and is_ended:
            result |= {"status": "cancelled", "summary": f"Cancelled{place}, by force"}
        elif is_known:
            result |= {"status": "timed_out", "summary": summary}
        else:
            summary += ", so how the run ended is not known"
            result |= {"status": "outcome_unknown", "reason": "worker_lost", "summary": summary}
        return await self._commit(row, result)

    async def _commit(self, row: AttemptRow, result: Result | None) -> bool:
        if result is None:
            return False
        if row.executor:
            result = await self._with_clusters_word(row, result)
        faults.reach("before_commit")
        is_ours = await results.commit(self._context, row, result)
        is_in_use = "hold" in result and result["hold"]["folder"] == row.claim
        if is_ours and result["status"] != "outcome_unknown" and not is_in_use:
            asyncio.get_running_loop().run_in_executor(None, row.folder.delete)
        return True

    async def _with_clusters_word(self, row: AttemptRow, result: Result) -> Result:
        if (job := await asyncio.to_thread(row.folder.job)) is None:
            return result
        if begun := row.folder.read("begun"):
            result["waited_ms"] = result.get("waited_ms", 0) + begun["waited_ms"]
        if ending := cluster_endings.noted(row.folder):
            await self._force(row)  # It may be in the queue again.
            if ending["status"] == "cancelled" and row.cancel_requested_ms is not None:
                ending["summary"] = "Cancelled by force"
            writes = job["action"].get("side_effects") == "write"
            return cluster_endings.explained(result, ending, writes=writes)
        return result


def _phase(row: AttemptRow) -> Phase | None:
    try:
        return row.folder.phase()
    except OSError as error:  # A network folder may come back, so this proves nothing.
        log.warning("The folder of occurrence %s cannot be read: %s", row.occurrence_id, error)
        return None
