"""Shares capacity fairly between queued occurrences and the steps of running workflows."""

from copy import deepcopy
from functools import partial

from ... import faults
from ...exchange.messages import Result
from ...model.errors import AutomationError
from ...model.events import FINISHED
from ...store import attempts, automations, occurrences
from ...store.attempts import AttemptRow
from ...store.occurrences import BACKFILLED, OccurrenceRow
from ...store.transaction import Transaction
from .. import targets
from ..alarm import BUSY_SLEEP_MS
from ..context import Context
from ..holds.attempts import wanted_elsewhere
from ..workflows import start_step
from ..workflows.operations import Operations
from . import finish, results, retries, start
from .job import room_on
from .monitor import Monitor

Waiting = OccurrenceRow | AttemptRow  # The second is a step's.


class Queue:
    def __init__(self, context: Context, monitor: Monitor, operations: Operations) -> None:
        self._context, self._monitor, self._operations = context, monitor, operations
        self.starting: set[str] = set()  # The keys of what the last look found ready.

    async def start_next(self) -> None:
        context, lines = self._context, []
        async with context.store.read() as tx:
            steps, overtaken = [], await retries.taken_over(tx)
            for step in (each for each in await attempts.under_way(tx) if each.step_id):
                if step.status == "queued" and (step.not_before_ms or 0) > tx.now_ms:
                    context.alarm.wake_by(step.not_before_ms)
                else:
                    steps.append(step)
            ready = [s for s in steps if s.status == "queued" and s.kind != "operation"]
            for executor in (None, *context.executors):
                room, heads = await room_on(tx, context, executor), []
                if paused_ms := self._monitor.paused_until_ms(executor):
                    context.alarm.wake_by(paused_ms)
                elif room > 0:
                    heads = await self._next_in_line(tx, ready, room, executor)
                    context.alarm.wake_by(await occurrences.next_retry_ms(tx))
                lines.append((executor, heads, room))
        if overtaken:
            await self._hand_over_retries()
            await self.start_next()
            return
        self.starting = {head.key for _, heads, _ in lines for head in heads}
        operations = [step for step in steps if step.kind == "operation"]
        for step in operations:
            context.tasks.begin("Performing a step", partial(self._start, step), step.attempt_id)
        if self.starting or operations:
            context.alarm.wake_by(tx.now_ms + BUSY_SLEEP_MS)
        for line in lines:
            self._start_some(*line)

    async def connect(self, name: str, *, is_needed: bool = False) -> None:
        """Also if it is only named, so that `status` knows before the night's run does."""
        async with self._context.store.read() as tx:
            is_needed = is_needed or await automations.uses_executor(tx, name)
        if is_needed and not self._context.executors[name].is_connected:
            await self._context.executors[name].connect()
            self._context.alarm.wake()

    def trouble_with(self, name: str) -> str | None:
        """Why that executor cannot be used, if it cannot."""
        problem = self._context.tasks.problems.get(f"Connecting to {name}")
        return problem and problem.partition(" failed: ")[2]

    async def _hand_over_retries(self) -> None:
        await targets.unblock_listeners(self._context, FINISHED)
        async with self._context.store.write() as tx:
            for row, occurrence in await retries.taken_over(tx):
                await finish.give_up_retry(tx, self._context.settings, row, occurrence)
        self._context.alarm.report_ending()

    async def _next_in_line(
        self, tx: Transaction, ready: list[AttemptRow], room: int, executor: str | None
    ) -> list[Waiting]:
        """Backfills come last. Otherwise, the automation that has waited longest is first.

        What names no known executor is the host's, which turns it away if it names another.
        """
        known = self._context.executors
        line: list[Waiting] = [
            *await occurrences.startable(tx, room, executor, known),
            *(s for s in ready if executor == (s.executor if s.executor in known else None)),
        ]
        if elsewhere := await wanted_elsewhere(tx, self._context.settings.host, line):
            line = [row for row in line if row.occurrence_id not in elsewhere]
        if len(line) <= room:
            return line
        places: dict[str, tuple[bool, int]] = {}
        for row in line:
            if row.key not in places:
                occurrence = await occurrences.get(tx, row.occurrence_id)
                owner = await automations.get(tx, row.key)
                is_backfill = occurrence is not None and occurrence.lane == BACKFILLED
                places[row.key] = is_backfill, owner.last_started_ms if owner else 0

        def place(row: Waiting) -> tuple[bool, int, int]:
            is_backfill, last_started_ms = places[row.key]
            return is_backfill, max(last_started_ms, row.queued_at_ms), last_started_ms

        return sorted(line, key=place)[:room]

    def _start_some(self, name: str | None, heads: list[Waiting], room: int) -> None:
        tasks, executor = self._context.tasks, self._context.executor(name)
        kind = f"Starting a run on {name}" if name else "Starting a run"
        if not heads:
            tasks.problems.pop(kind, None)
        if name and not executor.is_connected and (heads or room < executor.max_concurrent_runs):
            tasks.begin(f"Connecting to {name}", partial(self.connect, name, is_needed=True))
            return
        for head in heads:
            if isinstance(head, AttemptRow):
                subject = head.attempt_id
            else:
                subject = head.occurrence_id if head.parallel > 1 else head.key
            if len(tasks.under_way(kind)) < room:
                tasks.begin(kind, partial(self._start, head), subject)

    async def _start(self, seen: Waiting) -> None:
        context, row, claimed = self._context, deepcopy(seen), None
        try:
            if isinstance(row, OccurrenceRow):
                claimed = await start.claim(context, row)
            elif row.kind == "operation":
                await start_step.operate(context, self._operations, row)
            else:
                claimed = await start_step.claim(context, row)
        except (AutomationError, OSError, ImportError):  # As while a package is upgraded.
            raise
        except Exception as error:  # It must not stand at the head of the queue for ever.
            summary = f"It could not be started: {type(error).__name__}: {error}"
            result: Result = {"status": "failed", "reason": "internal_error", "summary": summary}
            await results.commit(
                context, seen if isinstance(seen, AttemptRow) else seen.current, result
            )
            context.alarm.wake()
            raise
        if claimed:
            faults.reach("after_claiming")
            await self._monitor.submit(claimed)
        else:
            context.alarm.report_ending()
            context.alarm.wake()
