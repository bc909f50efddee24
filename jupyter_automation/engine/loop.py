"""The loop: tick, then sleep until something is due. A tick never waits for a run."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

from .. import faults
from ..exchange.messages import Result
from ..model.errors import AutomationError
from ..model.events import FILE_CHANGED, FINISHED
from ..model.json_values import JsonObject
from ..store import automations, claims, occurrences, outbox, steps
from ..store.claims import Claimable
from ..store.outbox import Message
from ..store.steps import StepRow
from . import patrol, retention, targets
from .context import Context
from .executors.local import Launcher
from .notifications import send
from .runs import finish, queue, results, retries, start
from .runs.job import room_on
from .runs.monitor import Monitor
from .tasks import Tasks
from .triggers import schedules
from .triggers.files import Watcher
from .workflows import start_step

# The longest sleep bounds how late we notice another server's change, or a laptop waking.
LONGEST_SLEEP_MS = 15_000
BUSY_SLEEP_MS = 1000
WARM_AHEAD_MS = 10_000
SECOND_TRY_MS = 10_000
STALLED_SECONDS = 90
FOLLOW_SECONDS = 1
BATCH = 1000
CATCH_UP_BATCH = 50  # So that requests get their turn at the store.
MAX_SENDING = 20
_STARTING, _SENDING = "Starting a run", "Sending a notification"
_REACHING = "Connecting to"

Operator = Callable[["Engine", str, JsonObject], Awaitable[JsonObject]]
"""Performs an operation as the owner, for a workflow's step."""


class Engine:
    def __init__(self, context: Context, launcher: Launcher, perform: Operator) -> None:
        self.context = context
        self.tasks = Tasks()
        self.last_tick_ms: int | None = None
        self.running_here = 0
        self.on_change: list[Callable[[JsonObject], None]] = []  # Told of each saved request.
        self.on_activity: list[Callable[[], None]] = []  # Told again and again while runs go on.
        self._launcher = launcher
        self._patrol = patrol.Patrol(context)
        self._perform = partial(perform, self)
        self._watcher = Watcher(context, self.tasks, self.wake)
        self._monitor = Monitor(context, launcher, self.wake)
        self._woken = asyncio.Event()
        self._progressed = asyncio.Event()
        self._ticked = asyncio.Event()
        self._loop: asyncio.Task[None] | None = None
        self._last_tick = time.monotonic()
        self._starting: set[str] = set()
        self._wake_at_ms = 0
        self._warmed_until_ms = 0
        self._last_done_ms = {"Pruning history": context.clock() - 3_570_000}

    def start(self) -> None:
        if self.context.settings.engine_enabled:
            self._loop = asyncio.create_task(self._run())

    async def stop(self) -> None:
        """Workers go on; the next server takes them over."""
        if self._loop:
            self._loop.cancel()
            await asyncio.wait([self._loop])
        await self.tasks.cancel()
        self._launcher.close()
        for executor in self.context.executors.values():
            await asyncio.to_thread(executor.close)

    def wake(self) -> None:
        self._woken.set()

    @contextmanager
    def lending(self, occurrence_id: str | None) -> Iterator[None]:
        """While that occurrence waits for another."""
        if occurrence_id:
            self.context.lenders.append(occurrence_id)
            self.wake()
        try:
            yield
        finally:
            if occurrence_id:
                self.context.lenders.remove(occurrence_id)

    @property
    def is_stalled(self) -> bool:
        return time.monotonic() - self._last_tick > STALLED_SECONDS

    @property
    def problems(self) -> list[str]:
        return [*self.tasks.problems.values(), *self._monitor.problems]

    def next_ending(self) -> asyncio.Event:
        """Set when this engine next sees an occurrence end."""
        return self._progressed

    def report_ending(self) -> None:
        self._progressed.set()
        self._progressed = asyncio.Event()

    def follow(
        self, kind: str, work: Callable[[], Awaitable[None]], at_least_seconds: float = 15
    ) -> None:
        """Do this after ticks, beside them, until the engine stops."""

        async def keep_up() -> None:
            while True:
                ticked = self._ticked
                await self.tasks.do(kind, work)
                await asyncio.sleep(FOLLOW_SECONDS)
                with suppress(TimeoutError):
                    async with asyncio.timeout(at_least_seconds - FOLLOW_SECONDS):
                        await ticked.wait()

        self.tasks.begin("Following", keep_up, kind)

    async def tick(self) -> None:
        self._wake_at_ms = self.context.clock() + LONGEST_SLEEP_MS
        await self.tasks.do("Watching runs", self._supervise)
        if self.context.settings.internal_timer:
            await self.tasks.do("Recording due slots", self.record_due)
        await self.tasks.do("Reading the queue", self._dispatch)
        await self.tasks.do("Planning ahead", self._plan_ahead)
        self.last_tick_ms, self._last_tick = self.context.clock(), time.monotonic()
        self._ticked.set()
        self._ticked = asyncio.Event()
        if self.tasks.problems:
            self._wake_by(self.last_tick_ms + BUSY_SLEEP_MS)

    async def record_due(self) -> int:
        """Returns how many occurrences were queued."""
        async with self.context.store.read() as tx:
            due_ms = await automations.next_due_ms(tx)
            if due_ms is None or due_ms > tx.now_ms:
                return 0
            blocked = await automations.due(tx, tx.now_ms, BATCH, "dependency_blocked")
        for row in blocked:
            await targets.recheck(self.context, row)
        queued, is_more = 0, True
        batch = CATCH_UP_BATCH if tx.now_ms - due_ms > schedules.LONG_OUTAGE_MS else BATCH
        while is_more:
            async with self.context.store.write() as tx:
                rows = await automations.due(tx, tx.now_ms, batch)
                queued += await schedules.record_slots(tx, self.context.settings, *rows)
            is_more = len(rows) == batch
        if queued:
            faults.reach("after_recording")
        return queued

    async def _run(self) -> None:
        while True:
            self._woken.clear()
            await self.tick()
            sleep_ms = min(LONGEST_SLEEP_MS, self._wake_at_ms - self.context.clock())
            with suppress(TimeoutError):
                async with asyncio.timeout(max(1, sleep_ms) / 1000):
                    await self._woken.wait()

    def _wake_by(self, time_ms: int | None) -> None:
        if time_ms is not None:
            self._wake_at_ms = min(self._wake_at_ms, time_ms)

    async def _supervise(self) -> None:
        async with self.context.store.read() as tx:
            running = await claims.held(tx)
        if running:
            for listener in self.on_activity:
                listener()
            self._wake_by(tx.now_ms + BUSY_SLEEP_MS)
        for row in await self._monitor.look_after(running):
            self.report_ending()
            self.tasks.begin(
                "Pruning files", partial(retention.prune, self.context, row.key), row.key
            )

    async def _dispatch(self) -> None:
        context, lines = self.context, []
        await self._hand_over_retries()
        async with context.store.read() as tx:
            self.running_here = await claims.count_on(tx, context.settings.host)
            stepping_on = await steps.under_way(tx)
            ready = [
                row for row in stepping_on if row.status == "queued" and row.kind != "operation"
            ]
            for executor in (None, *context.executors):
                room, heads = await room_on(tx, context, executor), []
                if paused_ms := self._monitor.paused_until_ms(executor):
                    self._wake_by(paused_ms)
                elif room > 0:
                    heads = await queue.next_in_line(tx, ready, room, executor, context.executors)
                    self._wake_by(await occurrences.next_retry_ms(tx))
                lines.append((executor, heads, room))
        for row in stepping_on:
            if row.kind == "operation":
                self.tasks.begin("Performing a step", partial(self._start, row), row.row_id)
                self._wake_by(tx.now_ms + BUSY_SLEEP_MS)
        self._starting = {head.key for _, heads, _ in lines for head in heads}
        for executor, heads, room in lines:
            if heads:
                self._wake_by(tx.now_ms + BUSY_SLEEP_MS)
            self._start_some(executor, heads, room)

    async def _hand_over_retries(self) -> None:
        async with self.context.store.read() as tx:
            if not await retries.taken_over(tx):
                return
        await targets.unblock_listeners(self.context, FINISHED)
        async with self.context.store.write() as tx:
            for row, occurrence in await retries.taken_over(tx):
                await finish.give_up_retry(tx, self.context.settings, row, occurrence)
        self.report_ending()

    def _start_some(self, executor: str | None, heads: list[Claimable], room: int) -> None:
        kind = f"{_STARTING} on {executor}" if executor else _STARTING
        if not heads:
            self.tasks.problems.pop(kind, None)
        elif executor and not self.context.executors[executor].is_connected:
            self.tasks.begin(f"{_REACHING} {executor}", partial(self._reach, executor))
            return
        for head in heads:
            if len(self.tasks.under_way(kind)) < room:
                if isinstance(head, StepRow):
                    subject = head.row_id
                else:
                    subject = head.occurrence_id if head.parallel > 1 else head.key
                self.tasks.begin(kind, partial(self._start, head), subject)

    async def _reach(self, name: str) -> None:
        executor = self.context.executors[name]
        if not executor.is_connected:
            await executor.reach()
            self.wake()

    async def _reach_if_used(self, name: str) -> None:
        """So that `status` knows before the night's run does."""
        async with self.context.store.read() as tx:
            is_used = await automations.uses_executor(tx, name)
        if is_used:
            await self._reach(name)

    async def _start(self, seen: Claimable) -> None:
        row, folder = replace(seen), None
        try:
            if not isinstance(row, StepRow):
                folder = await start.claim(self.context, self._launcher, row)
            elif row.kind == "operation":
                await start_step.operate(self.context, self._perform, row)
            else:
                folder = await start_step.claim(self.context, self._launcher, row)
        except (AutomationError, OSError, ImportError):  # As while a package is upgraded.
            raise
        except Exception as error:  # It must not stand at the head of the queue for ever.
            summary = f"It could not be started: {type(error).__name__}: {error}"
            result: Result = {"status": "failed", "reason": "internal_error", "summary": summary}
            await results.commit(self.context, seen, result)
            self.wake()
            raise
        if folder:
            faults.reach("after_claiming")
            self.running_here += row.executor is None
            self._monitor.launch(folder, row.executor)
        else:
            self.report_ending()
            self.wake()

    async def _plan_ahead(self) -> None:
        async with self.context.store.read() as tx:
            due_ms = await automations.next_due_ms(tx)
            message_ms = await outbox.next_attempt_ms(tx)
            watches = await automations.listening_to(tx, FILE_CHANGED)
        now_ms = tx.now_ms
        if watches:
            self._wake_by(now_ms + BUSY_SLEEP_MS)
        self._watcher.look_when_due(watches)
        if due_ms is not None and self.context.settings.internal_timer:
            self._wake_by(due_ms if due_ms - WARM_AHEAD_MS <= now_ms else due_ms - WARM_AHEAD_MS)
            if due_ms - WARM_AHEAD_MS <= now_ms < due_ms and due_ms != self._warmed_until_ms:
                self._warmed_until_ms = due_ms
                self.tasks.begin("Warming up", partial(self._warm, due_ms))
        if message_ms is not None:
            self._wake_by(message_ms if message_ms > now_ms else now_ms + BUSY_SLEEP_MS)
            room = MAX_SENDING - len(self.tasks.under_way(_SENDING))
            if message_ms <= now_ms and room > 0:
                for message in await send.take_deliverable(self.context, room):
                    self.tasks.begin(
                        _SENDING, partial(self._send, message), message.notification_id
                    )
        periodic: list[tuple[str, int, Callable[[], Awaitable[None]]]] = [
            ("Checking targets", patrol.EVERY_MS, self._walk_patrol),
            ("Clearing attempts", 60_000, partial(retention.sweep_attempts, self.context)),
            ("Pruning history", 3_600_000, partial(retention.prune_everything, self.context)),
        ]
        for name in self.context.executors:
            periodic.append((f"{_REACHING} {name}", 60_000, partial(self._reach_if_used, name)))
        for kind, every_ms, work in periodic:
            wait_ms = SECOND_TRY_MS if kind in self.tasks.problems else every_ms
            if abs(now_ms - self._last_done_ms.get(kind, 0)) >= wait_ms:
                self._last_done_ms[kind] = now_ms
                self.tasks.begin(kind, work)

    async def _send(self, message: Message) -> None:
        await send.deliver(self.context, message)
        self.wake()

    async def _warm(self, due_ms: int) -> None:
        async with self.context.store.read() as tx:
            rows = await automations.due(
                tx, due_ms, self.context.settings.max_concurrent_runs, "active"
            )
        for row in (row for row in rows if not row.executor):
            for job in (await targets.resolve_stored(self.context, row)).notebooks:
                await asyncio.to_thread(self._launcher.warm, job["kernel"])

    async def _walk_patrol(self) -> None:
        if await self._patrol.walk(self._starting):
            self.wake()
