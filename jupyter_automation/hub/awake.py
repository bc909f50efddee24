"""Watches the servers that the service has started: how long they stay, and if they report."""

import asyncio
import logging
from collections.abc import Callable

from .api import HubApi, HubFault, State
from .plan import ServerId
from .register import DAY_MS, Register

LOOK_MS = 300_000
SOON_MS = 10_000  # After it has said that it is stopping.
MOST_LOOKING = 10
SILENT = (
    "It started, but never reported. Its image may lack jupyter-automation, "
    "or the hub may refuse its token. See its log."
)

log = logging.getLogger(__name__)


class Awake:
    def __init__(
        self,
        register: Register,
        hub: HubApi,
        clock: Callable[[], int],
        on_silence: Callable[[], None],
    ) -> None:
        self._register, self._hub, self._clock = register, hub, clock
        self._on_silence = on_silence
        self._looks = {w.server: 0 for w in register if w.counted_to_ms is not None}
        self._stopping: dict[ServerId, int] = {}  # Until when we look often.
        self._looking: dict[ServerId, asyncio.Task[None]] = {}

    def begin(self, server: ServerId, began_ms: int) -> None:
        if wakeup := self._register.get(server):
            wakeup.counted_to_ms = began_ms
            wakeup.unheard_since_ms = self._clock() if wakeup.reported_ms < began_ms else None
            self._looks[server] = self._clock() + LOOK_MS
            self._count(server, is_over=False, most_ms=DAY_MS)

    def end(self, server: ServerId) -> None:
        """Its user has come, so from now on it is not up on our account."""
        self._count(server, is_over=True)

    def look_soon(self, server: ServerId) -> None:
        if server in self._looks:
            self._looks[server] = min(self._looks[server], self._clock() + SOON_MS)
            self._stopping[server] = self._clock() + 6 * SOON_MS

    def step(self) -> None:
        now_ms = self._clock()
        for server, at_ms in list(self._looks.items()):
            is_due = not 0 < at_ms - now_ms <= LOOK_MS and server not in self._looking
            if is_due and len(self._looking) < MOST_LOOKING:
                is_stopping = now_ms < self._stopping.get(server, 0)
                self._looks[server] = now_ms + (SOON_MS if is_stopping else LOOK_MS)
                self._looking[server] = asyncio.create_task(self._look(server))

    async def _look(self, server: ServerId) -> None:
        try:
            self.note(server, await self._hub.state(server))
        except HubFault:
            pass  # The page names it, and the next look makes up for this one.
        finally:
            del self._looking[server]

    def note(self, server: ServerId, state: State) -> None:
        wakeup, now_ms = self._register.get(server), self._clock()
        since_ms = wakeup.unheard_since_ms if wakeup and state != "gone" else None
        if wakeup and since_ms is not None and (state != "up" or now_ms - since_ms >= LOOK_MS):
            log.warning("The server %s/%s started, but never reported", *server)
            wakeup.unheard_since_ms, wakeup.silent_starts = None, wakeup.silent_starts + 1
            wakeup.failure, wakeup.failed_ms = SILENT, now_ms
            self._on_silence()
        self._count(server, is_over=state != "up")

    def _count(self, server: ServerId, *, is_over: bool, most_ms: int = 2 * LOOK_MS) -> None:
        """Of a longer gap, as while the hub was down, nothing is known."""
        wakeup, now_ms = self._register.get(server), self._clock()
        if is_over or not wakeup:
            self._looks.pop(server, None)
            self._stopping.pop(server, None)
        if not wakeup or wakeup.counted_to_ms is None:
            return
        passed_ms, today = max(0, min(now_ms - wakeup.counted_to_ms, most_ms)), now_ms // DAY_MS
        days = {day: ms for day, ms in wakeup.awake_by_day.items() if int(day) > today - 7}
        wakeup.awake_by_day = days | {str(today): days.get(str(today), 0) + passed_ms}
        wakeup.awake_ms += passed_ms
        wakeup.counted_to_ms = None if is_over else now_ms
        self._register.keep(wakeup)
