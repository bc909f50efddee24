"""Starts servers by the plan. A wake-up stays until its server reports another."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import replace

from .api import HubApi, HubFault, HubFull
from .plan import Pace, ServerId, plan
from .register import Register, Wakeup

STEP_MS = 1000
LEAST_WAIT_MS = 10_000
LONGEST_WAIT_MS = 600_000
FAILURE_SHOWN_MS = 7 * 86_400_000

log = logging.getLogger(__name__)


class Waker:
    def __init__(
        self, register: Register, hub: HubApi, pace: Pace, clock: Callable[[], int]
    ) -> None:
        self.register, self.pace = register, pace
        self.under_way: dict[ServerId, asyncio.Task[None]] = {}
        self._hub, self._clock = hub, clock
        self._plan: dict[ServerId, int] | None = None
        self._full_until_ms = 0

    @property
    def starts(self) -> dict[ServerId, int]:
        if self._plan is None:
            due = {w.server: w.due_ms for w in self.register if w.due_ms is not None}
            self._plan = plan(due, self.pace)
        return self._plan

    def report(self, server: ServerId, due_ms: int | None) -> int | None:
        """Returns the time from which the server should keep itself from being culled."""
        wakeup = self.register.get(server) or Wakeup(server, None)
        if is_new := wakeup.due_ms != due_ms:
            wakeup = replace(wakeup, due_ms=due_ms, woken=False, starts=0, not_before_ms=0)
            self._plan = None
        if due_ms is None and not wakeup.failure:
            self.register.drop(server)
        else:
            self.register.save(wakeup, durable=is_new)
        if due_ms is None:
            return None
        return 0 if wakeup.woken else due_ms - round(self.pace.lead_seconds * 1000)

    def step(self) -> None:
        now_ms = self._clock()
        if 0 < self._full_until_ms - now_ms <= LEAST_WAIT_MS:
            return
        wanted = []
        for server, start_ms in self.starts.items():
            if start_ms > now_ms:
                break
            wakeup = self.register.get(server)
            # A wait longer than any that we set means that the clock was set back.
            if wakeup and not 0 < wakeup.not_before_ms - now_ms <= LONGEST_WAIT_MS:
                wanted.append(wakeup)
        # First tries go first, so that servers which cannot start make nobody else late.
        for wakeup in sorted(wanted, key=lambda each: each.not_before_ms):
            if len(self.under_way) >= self.pace.max_starting:
                break
            if wakeup.server not in self.under_way:
                self.under_way[wakeup.server] = asyncio.create_task(self._attend(wakeup))

    async def tidy(self, server: ServerId) -> None:
        """Forget a deleted user or server, or an old failure, long before its slot."""
        if await self._hub.state(server) == "gone":
            self._drop(server)
        wakeup = self.register.get(server)
        if wakeup and wakeup.failure and self._clock() - wakeup.failed_ms > FAILURE_SHOWN_MS:
            wakeup.failure = None
            self.report(server, wakeup.due_ms)

    async def _attend(self, wakeup: Wakeup) -> None:
        try:
            await self._wake(wakeup)
        except HubFull as refusal:  # It keeps its place, and everyone waits.
            self._full_until_ms = self._clock() + LEAST_WAIT_MS
            wakeup.starts, wakeup.not_before_ms = wakeup.starts - 1, 0
            self._fail(wakeup, str(refusal))
        except Exception as error:
            self._fail(wakeup, str(error) if isinstance(error, HubFault) else repr(error))
        finally:
            del self.under_way[wakeup.server]

    async def _wake(self, wakeup: Wakeup) -> None:
        wakeup.not_before_ms = self._clock() + LEAST_WAIT_MS
        state = await self._hub.state(wakeup.server)
        if state == "gone":  # Starting a named server that was deleted would create it again.
            self._drop(wakeup.server)
            return
        if state == "stopped" and self.register.get(wakeup.server) is wakeup:
            wakeup.woken, wakeup.starts = True, wakeup.starts + 1
            self._keep(wakeup)
            try:
                await self._hub.start(wakeup.server)
            finally:
                doubled_ms = LEAST_WAIT_MS * 2 ** min(wakeup.starts - 1, 10)
                wakeup.not_before_ms = self._clock() + min(doubled_ms, LONGEST_WAIT_MS)
            log.info("Started the server %s/%s", *wakeup.server)
        # It may yet be stopped, so look again: more often as its last good start comes near.
        # One that we woke keeps itself from being culled, and needs less watching.
        lead_ms = round(self.pace.lead_seconds * 1000)
        distance_ms = abs((wakeup.due_ms or 0) - lead_ms - self._clock())
        wait_ms = max(distance_ms, lead_ms) if wakeup.woken else max(distance_ms // 2, lead_ms // 4)
        again_ms = self._clock() + min(wait_ms, LONGEST_WAIT_MS)
        wakeup.not_before_ms = max(wakeup.not_before_ms, again_ms)

    def _fail(self, attended: Wakeup, failure: str) -> None:
        if wakeup := self.register.get(attended.server):
            if wakeup.failure != failure:
                log.warning("The server %s/%s was not started: %s", *wakeup.server, failure)
            wakeup.failure, wakeup.failed_ms = failure, self._clock()
            self._keep(wakeup)

    def _keep(self, wakeup: Wakeup) -> None:
        try:
            self.register.save(wakeup)
        except OSError as error:  # A full disk is no reason to leave a server asleep.
            log.error("A wake-up could not be saved: %s", error)

    def _drop(self, server: ServerId) -> None:
        log.info("Dropped the wake-up of %s/%s, which the hub no longer has", *server)
        self._plan = None
        self.register.drop(server)
