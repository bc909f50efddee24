"""Looks after running occurrences, whichever server started them."""

import asyncio
import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from ... import faults
from ...exchange.folder import AttemptFolder, Phase
from ...exchange.messages import Result
from ...store import automations, claims
from ...store.claims import Claimable
from ...store.occurrences import OccurrenceRow
from ..context import Context
from ..executors.local import Launcher
from . import cleanup, finish, results

RENEW_MS = 30_000
LEASE_MS = 300_000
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
    def __init__(self, context: Context, launcher: Launcher, on_exit: Callable[[], None]) -> None:
        self._context, self._launcher, self._on_exit = context, launcher, on_exit
        self._is_alive: dict[str, bool] = {}  # By claim, for the workers that we launched.
        self._pauses: dict[str | None, _Pause] = {}  # By executor, while its workers do not start.

    @property
    def problems(self) -> list[str]:
        recent_ms = self._context.clock() - LONGEST_PAUSE_MS
        return [each.problem for each in self._pauses.values() if each.until_ms > recent_ms]

    def paused_until_ms(self, executor: str | None) -> int | None:
        pause, now_ms = self._pauses.get(executor), self._context.clock()
        return pause.until_ms if pause and 0 < pause.until_ms - now_ms <= LONGEST_PAUSE_MS else None

    def launch(self, folder: AttemptFolder, executor: str | None) -> None:
        place = self._context.executors[executor] if executor else self._launcher
        claim, loop = str(folder.path), asyncio.get_running_loop()
        self._is_alive[claim] = True

        def exited() -> None:
            self._is_alive[claim] = False
            self._on_exit()

        def run_worker() -> None:
            try:
                place.run_worker(folder)
            except OSError as error:
                log.warning("A worker could not be started: %s", error)
            finally:
                with suppress(RuntimeError):  # The server has stopped; the next one takes over.
                    loop.call_soon_threadsafe(exited)

        threading.Thread(target=run_worker, daemon=True).start()

    async def look_after(self, running: list[Claimable]) -> list[Claimable]:
        """Returns those that are no longer running."""
        held = {row.claim for row in running}
        # Copied before the folders are read: an exit seen here has left its result there.
        launched = {c: alive for c, alive in self._is_alive.items() if alive or c in held}
        self._is_alive = dict(launched)
        if not running:
            return []
        phases = await asyncio.to_thread(lambda: [_phase(row) for row in running])
        ended, failures = [], []
        for row, phase in zip(running, phases, strict=True):
            try:
                if phase and await self._attend(row, phase, launched.get(row.claim or "")):
                    ended.append(row)
            except OSError as error:
                failures.append(error)
        if failures:
            raise failures[0]
        return ended

    async def _attend(self, row: Claimable, phase: Phase, ours_alive: bool | None) -> bool:
        folder, now_ms = _folder(row), self._context.clock()
        is_here = row.claim_host == self._context.settings.host
        is_stale = now_ms - (row.lease_renewed_ms or 0) > LEASE_MS
        if ours_alive is not None and phase in ("alive", "finished"):
            self._pauses.pop(row.executor, None)
        if phase == "finished":
            return await self._commit(row, await asyncio.to_thread(folder.result))
        if phase == "waiting":
            is_for_cluster = row.executor in self._context.executors
            if is_for_cluster and ours_alive is not False and row.cancel_requested_ms is None:
                # A busy cluster is no fault. Its task may have gone with the server that sent it.
                if ours_alive is None:
                    self.launch(folder, row.executor)
                return False
            patience_ms = START_GRACE_MS if is_here and ours_alive is None else LEASE_MS
            is_late = abs(now_ms - (row.started_at_ms or 0)) > patience_ms
            is_unwanted = is_late or ours_alive is False or row.cancel_requested_ms is not None
            return is_unwanted and folder.revoke() and await self._put_back(row)
        if phase == "revoked":
            return await self._put_back(row)
        if phase == "alive" or ours_alive:
            await self._keep_alive(row, is_here, now_ms)
            return await self._end_if_overdue(row, is_here)
        # An executor's workers share our locks, so there too a free lock means a dead worker.
        return (is_here or is_stale or bool(row.executor)) and await self._give_up(row, is_here)

    async def _keep_alive(self, row: Claimable, is_here: bool, now_ms: int) -> None:
        if row.cancel_requested_ms is not None:
            _folder(row).raise_flag("cancel")
            if is_here and now_ms - row.cancel_requested_ms > CANCEL_GRACE_MS:
                await asyncio.to_thread(cleanup.end_processes, _folder(row))
        if abs(now_ms - (row.lease_renewed_ms or 0)) >= RENEW_MS:
            if row.time_left_ms is None and (job := await asyncio.to_thread(_folder(row).job)):
                row.time_left_ms = job["timeout_seconds"] * 1000 + OVERDUE_GRACE_MS
            async with self._context.store.write() as tx:
                held = await claims.still_held(tx, row)
                if held and held.lease_renewed_ms == row.lease_renewed_ms:
                    if row.time_left_ms is not None:
                        # After a longer gap the machine may have slept, and the run with it.
                        awake_ms = min(tx.now_ms - (row.lease_renewed_ms or 0), 2 * RENEW_MS)
                        row.time_left_ms -= max(0, awake_ms)
                    row.lease_renewed_ms = tx.now_ms
                    await claims.save(tx, row, only=["lease_renewed_ms", "time_left_ms"])

    async def _end_if_overdue(self, row: Claimable, is_here: bool) -> bool:
        """Its worker is frozen, or it would have kept the time itself."""
        folder, spare_ms = _folder(row), 0 if is_here else LEASE_MS  # Its own host goes first.
        if row.time_left_ms is None or row.time_left_ms + spare_ms > 0:
            return False
        if folder.has_flag("holding"):  # It has ended, and waits for room on the disk.
            return False
        folder.raise_flag("overdue")
        folder.raise_flag("cancel")  # Should it wake where we cannot reach it.
        return await self._give_up(row, is_here)

    async def _put_back(self, row: Claimable) -> bool:
        """Its ticket was revoked, so nothing ran."""
        if row.cancel_requested_ms is not None:
            return await self._commit(
                row, {"status": "cancelled", "summary": "Cancelled before it began"}
            )
        found = await asyncio.to_thread(cleanup.salvage, _folder(row))
        if row.false_starts:  # Once is bad luck. Twice may be an upgrade, so give it time.
            said = "".join(found.get("logs", "").strip().splitlines()[-1:])[:300] or "nothing"
            self._pauses[row.executor] = _Pause(
                self._context.clock() + min(500 * 2**row.false_starts, LONGEST_PAUSE_MS),
                f"Workers do not start, so runs wait. The last one said: {said}",
            )
        if row.false_starts + 1 >= MAX_FALSE_STARTS:
            summary = f"No worker would start, in {MAX_FALSE_STARTS} tries. See the logs"
            return await self._commit(
                row, {**found, "status": "failed", "reason": "worker_lost", "summary": summary}
            )
        async with self._context.store.write() as tx:
            if await claims.still_held(tx, row) != row:
                return False
            again = replace(row)
            again.status, again.summary = "queued", "Waiting to start"
            again.claim = again.started_at_ms = None
            again.false_starts += 1
            await claims.save(tx, again)
            owner = await automations.get(tx, row.key)
            if isinstance(again, OccurrenceRow) and (
                not owner or owner.removed or owner.activation_id != again.activation_id
            ):
                await finish.cancel_queued(tx, self._context.settings, [again], finish.REMOVED)
        await asyncio.to_thread(_folder(row).delete)
        return True

    async def _give_up(self, row: Claimable, is_here: bool) -> bool:
        async with self._context.store.read() as tx:
            # Another server may have settled it, and deleted the folder, since we read the row.
            if await claims.still_held(tx, row) != row:
                return False
        folder = _folder(row)
        known = folder.processes()
        if is_here and known:
            await asyncio.to_thread(cleanup.end_processes, folder)
        result = await asyncio.to_thread(cleanup.salvage, folder)
        place = f" in cell {result['progress']['cell']}" if "progress" in result else ""
        if row.cancel_requested_ms is not None and is_here and known:
            result |= {"status": "cancelled", "summary": f"Cancelled{place}, by force"}
        elif folder.has_flag("overdue"):
            result |= await asyncio.to_thread(_overdue, folder, place, is_here)
        else:
            summary = f"The worker was lost{place}, so how the run ended is not known"
            result |= {"status": "outcome_unknown", "reason": "worker_lost", "summary": summary}
        return await self._commit(row, result)

    async def _commit(self, row: Claimable, result: Result | None) -> bool:
        if result is None:
            return False
        faults.reach("before_commit")
        is_ours = await results.commit(self._context, row, result)
        if is_ours and result["status"] != "outcome_unknown":
            asyncio.get_running_loop().run_in_executor(None, _folder(row).delete)
        return True


def _folder(row: Claimable) -> AttemptFolder:
    return AttemptFolder(row.claim or "")


def _overdue(folder: AttemptFolder, place: str, is_here: bool) -> Result:
    job = folder.job()
    limit = f" of {job['timeout_seconds']} s" if job else ""
    summary = f"Its worker stopped answering{place}, and outlasted the limit{limit}"
    if is_here and not (job and job["action"].get("side_effects") == "write"):
        return {"status": "timed_out", "summary": summary}
    summary += ", so how the run ended is not known"
    return {"status": "outcome_unknown", "reason": "worker_lost", "summary": summary}


def _phase(row: Claimable) -> Phase | None:
    try:
        return _folder(row).phase()
    except OSError as error:  # A network folder may come back, so this proves nothing.
        log.warning("The folder of occurrence %s cannot be read: %s", row.occurrence_id, error)
        return None
