"""The loop: tick, then sleep until something is due. A tick never waits for a run."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from ..exchange.holds import HeldKernel, HoldFolder
from ..model.events import FILE_CHANGED
from ..model.json_values import JsonObject
from ..model.records import Finding
from ..store import automations, holds, occurrences, outbox
from . import patrol, retention
from .alarm import BUSY_SLEEP_MS
from .context import Context
from .executors.warming import Warmer
from .holds.watch import watch_holds
from .notifications.send import send_what_is_due
from .projects import PRUNE_EVERY_MS, prune_projects
from .runs import deadlines
from .runs.monitor import Monitor
from .runs.queue import Queue
from .site.suspension import cancel_everything
from .triggers.files import Watcher
from .triggers.holidays import follow_holidays
from .triggers.schedules import record_due
from .workflows.operations import Operations

STALLED_SECONDS = 90
FOLLOW_SECONDS = 1


class Engine:
    def __init__(self, context: Context, operations: Operations) -> None:
        self.context = context
        self.last_tick_ms: int | None = None
        self.on_change: list[Callable[[JsonObject], None]] = []  # Told of each saved request.
        # Makes a held kernel one of the Jupyter server's own, for the notebook at that path.
        self.attach_kernel: Callable[[HoldFolder, HeldKernel, str], Awaitable[None]] | None = None
        # What `doctor` says of the hub that this server is under.
        self.check_hub: Callable[[], Awaitable[list[Finding]]] | None = None
        self.monitor = Monitor(context)
        self.queue = Queue(context, self.monitor, operations)
        self._patrol, self._watcher = patrol.Patrol(context), Watcher(context)
        self._warmer = Warmer(context)
        self._ticked = asyncio.Event()
        self._loop: asyncio.Task[None] | None = None
        self._last_tick = time.monotonic()
        # These read every automation, so they wait until a starting server has caught up.
        context.tasks.last_began_ms["Pruning history"] = context.clock() - 3_570_000
        context.tasks.last_began_ms["Pruning projects"] = context.clock() - PRUNE_EVERY_MS + 60_000
        context.tasks.last_began_ms["Checking targets"] = context.clock() - patrol.EVERY_MS + 10_000

    def start(self) -> None:
        if self.context.settings.engine_enabled:
            self._loop = asyncio.create_task(self._run())

    async def stop(self) -> None:
        """Workers go on; the next server takes them over."""
        if self._loop:
            self._loop.cancel()
            await asyncio.wait([self._loop])
        await self.context.tasks.cancel()
        for executor in (self.context.local, *self.context.executors.values()):
            await executor.close()

    @contextmanager
    def lending(self, occurrence_id: str | None) -> Iterator[None]:
        """While that occurrence waits for another."""
        if occurrence_id:
            self.context.lenders.append(occurrence_id)
            self.context.alarm.wake()
        try:
            yield
        finally:
            if occurrence_id:
                self.context.lenders.remove(occurrence_id)

    @property
    def is_stalled(self) -> bool:
        return time.monotonic() - self._last_tick > STALLED_SECONDS

    @property
    def awaits_files(self) -> bool:
        return self._watcher.is_unsettled

    @property
    def problems(self) -> list[str]:
        return [*self.context.tasks.problems.values(), *self.monitor.problems]

    def follow(
        self, kind: str, work: Callable[[], Awaitable[None]], at_least_seconds: float = 15
    ) -> None:
        """Do this after ticks, beside them, until the engine stops."""

        async def keep_up() -> None:
            while True:
                ticked = self._ticked
                await self.context.tasks.do(kind, work)
                await asyncio.sleep(FOLLOW_SECONDS)
                with suppress(TimeoutError):
                    async with asyncio.timeout(at_least_seconds - FOLLOW_SECONDS):
                        await ticked.wait()

        self.context.tasks.begin("Following", keep_up, kind)

    async def tick(self) -> None:
        context, tasks = self.context, self.context.tasks
        context.alarm.reset(context.clock())
        await tasks.do("Keeping to a suspension", partial(cancel_everything, context))
        await tasks.do("Watching runs", self.monitor.look)
        if context.settings.internal_timer:
            await tasks.do("Recording due slots", partial(record_due, context))
        await tasks.do("Reading the queue", self.queue.start_next)
        await tasks.do("Planning ahead", self._plan_ahead)
        self.last_tick_ms, self._last_tick = context.clock(), time.monotonic()
        self._ticked.set()
        self._ticked = asyncio.Event()
        if tasks.problems:
            context.alarm.wake_by(self.last_tick_ms + BUSY_SLEEP_MS)

    async def _run(self) -> None:
        while True:
            await self.tick()
            await self.context.alarm.sleep(self.context.clock())

    async def _plan_ahead(self) -> None:
        context, alarm = self.context, self.context.alarm
        async with context.store.read() as tx:
            due_ms = await automations.next_due_ms(tx)
            message_ms = await outbox.next_attempt_ms(tx)
            deadline_ms = await occurrences.next_deadline_ms(tx)
            held = await holds.every(tx)
            watches = await automations.listening_to(tx, FILE_CHANGED)
        soon_ms = tx.now_ms + BUSY_SLEEP_MS
        self._watcher.look_when_due(watches)
        alarm.wake_by(soon_ms if watches else None)
        if due_ms is not None and context.settings.internal_timer:
            alarm.wake_by(due_ms)
            self._warmer.plan(due_ms, tx.now_ms)
        if deadline_ms is not None and deadline_ms <= tx.now_ms:
            await context.tasks.do("Judging deadlines", partial(deadlines.judge_passed, context))
            message_ms, deadline_ms = tx.now_ms, tx.now_ms + BUSY_SLEEP_MS
        alarm.wake_by(deadline_ms)
        if held:
            await context.tasks.do("Watching held kernels", partial(watch_holds, context, held))
        if message_ms is not None and message_ms <= tx.now_ms:
            await send_what_is_due(context)
            message_ms = soon_ms
        alarm.wake_by(message_ms)
        repeat = partial(context.tasks.repeat, now_ms=tx.now_ms)
        repeat("Checking targets", partial(self._patrol.walk, self.queue.starting), patrol.EVERY_MS)
        repeat("Following holidays", partial(follow_holidays, context), 3_600_000)
        repeat("Clearing attempts", partial(retention.sweep_attempts, context), 60_000)
        repeat("Pruning history", partial(retention.prune_everything, context), 3_600_000)
        repeat("Pruning projects", partial(prune_projects, context), PRUNE_EVERY_MS)
        for name in context.executors:
            repeat(f"Connecting to {name}", partial(self.queue.connect, name), 60_000)
