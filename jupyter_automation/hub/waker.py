"""Starts servers by the plan. A wake-up stays until its server reports another."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from .accounts import Accounts
from .api import HubApi, HubFault, HubFull
from .awake import Awake
from .plan import LONGEST_GAP_MS, Pace, ServerId, Window, plan, spreading_gap_ms
from .register import DAY_MS, WEEK_MS, Register, Wakeup

STEP_MS = 1000
LEAST_WAIT_MS = 10_000
LONGEST_WAIT_MS = 600_000
PLAN_MS = 60_000  # What a limit allows changes with time alone.
STAY_FOR_LIMIT_MS = 3_600_000
GONE = (
    "The hub no longer has this user or server, so its automations do not run. "
    "It was deleted or renamed, perhaps by the culler."
)

log = logging.getLogger(__name__)


class Waker:
    def __init__(
        self,
        register: Register,
        accounts: Accounts,
        hub: HubApi,
        pace: Pace,
        clock: Callable[[], int],
    ) -> None:
        self.register, self.accounts, self.pace, self.clock = register, accounts, pace, clock
        self.under_way: dict[ServerId, asyncio.Task[None]] = {}
        self.awake = Awake(register, hub, clock, self.replan)
        self._hub = hub
        self._plan: dict[ServerId, int] | None = None
        self._windows: dict[ServerId, Window] = {}
        self._planned_ms = self._full_until_ms = 0
        self._spread_to_ms = 0.0

    @property
    def starts(self) -> dict[ServerId, int]:
        """The latest start of each server that is to be woken, earliest first."""
        now_ms = self.clock()
        if self._plan is None or abs(now_ms - self._planned_ms) > PLAN_MS:
            windows = ((each.server, self.window_of(each, now_ms)) for each in self.register)
            self._windows = {server: window for server, window in windows if window}
            self._plan = plan({s: w.latest_ms for s, w in self._windows.items()}, self.pace)
            self._planned_ms = now_ms
        return self._plan

    def replan(self) -> None:
        self._plan = None

    def _replan_for(self, server: ServerId, due_ms: int | None) -> None:
        """Most reports are of tomorrow, which can wait for the next plan."""
        horizon_ms = self.clock() + self.pace.max_lead_seconds * 1000 + 2 * PLAN_MS
        if self._plan is None or (due_ms is not None and due_ms < horizon_ms):
            self.replan()
        else:
            self._plan.pop(server, None)

    def window_of(self, wakeup: Wakeup, now_ms: int) -> Window | None:
        """What it asked for, as far as it may have it."""
        if wakeup.due_ms is None or self.accounts.why_barred(wakeup.server.user):
            return None
        due_ms = self.accounts.allowed_ms(wakeup.server, wakeup.due_ms, now_ms)
        if wakeup.silent_starts > 1:  # Or it would go round between start and cull.
            pause_ms = LONGEST_WAIT_MS * 2 ** min(wakeup.silent_starts - 1, 10)
            due_ms = max(due_ms, wakeup.failed_ms + min(pause_ms, DAY_MS))
        return Window(due_ms, max(due_ms, wakeup.latest_ms or 0))

    def held_until_ms(self, wakeup: Wakeup) -> int | None:
        """If `min_interval` would make it late."""
        if wakeup.due_ms is None or (wakeup.woken and wakeup.counted_to_ms is not None):
            return None
        allowed_ms = self.accounts.allowed_ms(wakeup.server, wakeup.due_ms, self.clock())
        return allowed_ms if allowed_ms > max(wakeup.due_ms, wakeup.latest_ms or 0) else None

    def report(
        self,
        server: ServerId,
        due_ms: int | None,
        latest_ms: int | None = None,
        counts: dict[str, Any] | None = None,
    ) -> int | None:
        """Returns the time from which the server should keep itself from being culled."""
        before, now_ms = self.register.get(server) or Wakeup(server, None), self.clock()
        wakeup = before
        if is_new := (before.due_ms, before.latest_ms) != (due_ms, latest_ms):
            wakeup = replace(before, due_ms=due_ms, latest_ms=latest_ms)
            wakeup.woken, wakeup.starts, wakeup.not_before_ms = False, 0, 0
        if is_new or wakeup.silent_starts:
            self._replan_for(server, due_ms)
        if wakeup.is_gone:
            wakeup.is_gone, wakeup.failure = False, None
        wakeup.lost = _lost(wakeup, counts or {})
        wakeup.counts, wakeup.reported_ms = counts or {}, now_ms
        wakeup.unheard_since_ms, wakeup.silent_starts = None, 0
        self.register.save(wakeup, durable=is_new)
        if due_ms is None or self.accounts.why_barred(server.user):
            return None
        if wakeup.woken or (self.held_until_ms(wakeup) and due_ms - now_ms < STAY_FOR_LIMIT_MS):
            return 0
        return due_ms - round(self.pace.lead_seconds * 1000)

    def step(self) -> None:
        self.awake.step()
        now_ms = self.clock()
        if 0 < self._full_until_ms - now_ms <= LEAST_WAIT_MS:
            return
        pressing: list[Wakeup] = []
        patient: list[Wakeup] = []
        for server, start_ms in self.starts.items():
            window = self._windows[server]
            if start_ms > now_ms < window.due_ms or server in self.under_way:
                continue
            wakeup = self.register.get(server)
            # A wait longer than any that we set means that the clock was set back.
            if wakeup and not 0 < wakeup.not_before_ms - now_ms <= LONGEST_WAIT_MS:
                (pressing if start_ms <= now_ms else patient).append(wakeup)
        # First tries go first, so that servers which cannot start make nobody else late.
        for wakeup in sorted(pressing, key=lambda each: each.not_before_ms):
            if not self._begin(wakeup):
                return
        self._spread(patient, now_ms)

    def _spread(self, waiting: list[Wakeup], now_ms: int) -> None:
        """Their windows have opened, and there is time."""
        gap_ms = spreading_gap_ms([self._windows[w.server] for w in waiting], self.pace, now_ms)
        self._spread_to_ms = min(max(self._spread_to_ms, now_ms - STEP_MS), now_ms + LONGEST_GAP_MS)
        for wakeup in waiting:
            if self._spread_to_ms > now_ms or not self._begin(wakeup):
                return
            self._spread_to_ms += gap_ms

    def _begin(self, wakeup: Wakeup) -> bool:
        if has_room := len(self.under_way) < self.pace.max_starting:
            self.under_way[wakeup.server] = asyncio.create_task(self._attend(wakeup))
        return has_room

    async def tidy(self, server: ServerId) -> None:
        """Notice a deleted user or server long before its slot, and forget what is old."""
        if await self._hub.state(server) == "gone":
            self._note_gone(server)
        if not (wakeup := self.register.get(server)):
            return
        is_old = wakeup.failure and self.clock() - wakeup.failed_ms > WEEK_MS
        is_idle = wakeup.awake_by_day and not wakeup.awake_in_the_week_to(self.clock())
        if is_old and wakeup.is_gone:
            self.register.drop(server)
            if not server.name and not self.accounts.why_barred(server.user):
                self.accounts.forget(server.user)
        elif is_old or is_idle:
            wakeup.failure = None if is_old else wakeup.failure
            wakeup.awake_by_day = {} if is_idle else wakeup.awake_by_day
            self.register.save(wakeup)

    async def _attend(self, wakeup: Wakeup) -> None:
        try:
            await self._wake(wakeup)
        except HubFull as refusal:  # It keeps its place, and everyone waits.
            self._full_until_ms = self.clock() + LEAST_WAIT_MS
            wakeup.starts, wakeup.not_before_ms = wakeup.starts - 1, 0
            self._fail(wakeup, str(refusal))
        except Exception as error:
            self._fail(wakeup, str(error) if isinstance(error, HubFault) else repr(error))
        finally:
            del self.under_way[wakeup.server]

    async def _wake(self, wakeup: Wakeup) -> None:
        server, planned = wakeup.server, self._windows.get(wakeup.server)
        wakeup.not_before_ms = self.clock() + LEAST_WAIT_MS
        state = await self._hub.state(server)
        self.awake.note(server, state)
        if state == "gone":  # Starting a named server that was deleted would create it again.
            self._note_gone(server)
            return
        if state == "stopped":
            # It may have reported since, or been suspended, or have used up what it is allowed.
            is_current = self.register.get(server) is wakeup
            if not is_current or self.window_of(wakeup, self.clock()) != planned:
                wakeup.not_before_ms = 0
                self.replan()
                return
            await self._start(wakeup)
        # It may yet be stopped, so look again: more often as its last good start comes near.
        # One that we woke keeps itself from being culled, and needs less watching.
        lead_ms = round(self.pace.lead_seconds * 1000)
        distance_ms = abs((wakeup.latest_ms or wakeup.due_ms or 0) - lead_ms - self.clock())
        wait_ms = max(distance_ms, lead_ms) if wakeup.woken else max(distance_ms // 2, lead_ms // 4)
        again_ms = self.clock() + min(wait_ms, LONGEST_WAIT_MS)
        wakeup.not_before_ms = max(wakeup.not_before_ms, again_ms)

    async def _start(self, wakeup: Wakeup) -> None:
        server, began_ms = wakeup.server, self.clock()
        wakeup.woken, wakeup.starts = True, wakeup.starts + 1
        self.register.keep(wakeup)
        try:
            await self._hub.start(server)
        finally:
            doubled_ms = LEAST_WAIT_MS * 2 ** min(wakeup.starts - 1, 10)
            wakeup.not_before_ms = self.clock() + min(doubled_ms, LONGEST_WAIT_MS)
        log.info("Started the server %s/%s", *server)
        self.awake.begin(server, began_ms)
        if self.accounts.limits(server.user).min_interval:
            self.replan()
            with suppress(OSError):
                self.accounts.note_waking(server, wakeup.due_ms or 0, began_ms)

    def _fail(self, attended: Wakeup, failure: str) -> None:
        if wakeup := self.register.get(attended.server):
            if wakeup.failure != failure:
                log.warning("The server %s/%s was not started: %s", *wakeup.server, failure)
            wakeup.failure, wakeup.failed_ms = failure, self.clock()
            self.register.keep(wakeup)

    def _note_gone(self, server: ServerId) -> None:
        if not (wakeup := self.register.get(server)) or wakeup.is_gone:
            return
        self.replan()
        if wakeup.due_ms is None and not wakeup.counts.get("automations"):
            self.register.drop(server)
            return
        log.warning("Dropped the wake-up of %s/%s, which the hub no longer has", *server)
        gone = replace(wakeup, due_ms=None, latest_ms=None, is_gone=True, counted_to_ms=None)
        self.register.keep(replace(gone, failure=GONE, failed_ms=self.clock()))


def _lost(wakeup: Wakeup, counts: dict[str, Any]) -> int:
    """As when its volume is new, or `database_url` has been taken away."""
    if counts.get("automations") or not counts:
        return 0
    is_another = wakeup.counts.get("store") not in (None, counts.get("store"))
    return (wakeup.counts.get("automations", 0) if is_another else 0) or wakeup.lost
