"""Tells the hub that we are busy, and its service when we are next due. Stops when it is done."""

import asyncio
import logging
import os
import time
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx

from ..engine import retention
from ..engine.loop import Engine
from ..engine.site.next_work import Window, next_work
from ..hub.minder import Minder
from ..hub.protocol import (
    ACCESS_SCOPE,
    SERVICE_VARIABLE,
    WAKEUP_PATH,
    complaint_in,
    hub_client,
    read_briefing,
    why_runs_must_end,
)
from ..model.errors import AutomationError, cause_and_remedy
from ..model.json_values import JsonObject
from ..model.records import Finding
from ..model.site import SiteLimits, Suspension
from ..store import attempts, holds, occurrences, outbox, usage
from ..store.presence import default_path
from ..store.transaction import Transaction
from ..timing.misfire import GRACE_MS
from ..timing.slots import DAY_MS
from .arrival import Arrival
from .hub_counts import Counter
from .site import NO_PUBLIC_URL, apply_standing

ACTIVITY_SECONDS = 30
# The reply is how a suspension arrives, so it is asked for more often while there is work.
REPEAT_SECONDS = 60
BUSY_SECONDS = 10
CATCH_UP_SECONDS = 5
LINGER_SECONDS = 5
NEAR_MS = 300_000  # Stopping for less would cost more than it saves.
EXPIRED = (
    "The hub no longer accepts this server's token, as when a login has expired. "
    "Log in to the hub again, and if this stays, restart the server."
)
_REPORTING = "Registering a wake-up"

log = logging.getLogger(__name__)


class HubLink:
    def __init__(self, engine: Engine, server: Any, store_url: str, own_limits: SiteLimits) -> None:
        self._engine, self._jupyter, self._own_limits = engine, server, own_limits
        self._http, self._briefing = hub_client(), read_briefing()
        self._server = os.environ.get("JUPYTERHUB_SERVER_NAME", "")
        self._service = os.environ.get(SERVICE_VARIABLE)
        sqlite = default_path(Path(server.data_dir))
        former_names = self._briefing.get("formerNames", [])
        self._arrival = Arrival(engine.context, sqlite, store_url, former_names)
        self._counter, self._minder = Counter(engine.context), Minder()
        hubs_interval = float(os.environ.get("JUPYTERHUB_ACTIVITY_INTERVAL") or 0)
        self._activity_seconds = min(ACTIVITY_SECONDS, hubs_interval or ACTIVITY_SECONDS)
        self._activity_at = self._told_at = 0.0
        self._done_since: float | None = None
        self._told: Window | None = None
        self._told_counts: tuple[int, int, int] | None = None
        self._must_tell, self._is_stopping = True, False
        self._reply: JsonObject = {}
        self._reporting = asyncio.Lock()
        self._failure: str | None = None

    async def prepare(self) -> None:
        """Before the first tick, which must find the store whole and know of a suspension."""
        await self._engine.context.tasks.do("Bringing automations over", self._arrival.complete)
        await self.catch_up()

    def start(self) -> None:
        engine = self._engine
        engine.check_hub = self._findings
        engine.follow("Bringing automations over", self._arrival.complete)
        engine.follow("Reporting activity", self._report_activity, self._activity_seconds)
        if self._service:
            engine.follow(_REPORTING, self._report, BUSY_SECONDS)
            engine.follow("Minding runs", self._mind_runs)
        if self._briefing.get("isWoken"):
            engine.follow("Stopping when done", self._stop_if_done, 2)

    async def catch_up(self, *, in_full: bool = False) -> None:
        """Before a change is acknowledged, since a hub may stop a server with no last word."""
        self._must_tell |= in_full
        with suppress(TimeoutError):
            async with asyncio.timeout(CATCH_UP_SECONDS):
                if self._service:
                    report = partial(self._report, with_counts=False)
                    await self._engine.context.tasks.do(_REPORTING, report)

    async def close(self) -> None:
        await self._http.aclose()

    async def _mind_runs(self) -> None:
        context = self._engine.context
        if watch_key := self._reply.get("watchKey"):
            async with context.store.read() as tx:
                claims = [row.claim for row in await attempts.under_way(tx) if row.claim]
            self._minder.tell(watch_key, claims, context.workspace.environment())

    async def _findings(self) -> list[Finding]:
        await self.catch_up(in_full=True)
        warnings = [*self._briefing.get("warnings", []), *self._reply.get("warnings", [])]
        settings = self._engine.context.settings
        has_channels = settings.channels or self._engine.context.workspace.channel_urls
        warnings += [NO_PUBLIC_URL] if has_channels and settings.link_prefix[0] == "/" else []
        found = [
            Finding(subject="hub", level="warning", message=cause, remedy=remedy)
            for cause, remedy in map(cause_and_remedy, warnings)
        ]
        if self._service and not self._failure and not settings.site.suspension:
            message = (
                "The wake-up service answers. Nothing is due, so it will not start this server."
            )
            if self._told:
                due = datetime.fromtimestamp(self._told.due_ms / 1000, UTC)
                message = (
                    f"The wake-up service knows that this server is due at {due:%F %H:%M} UTC."
                )
            found.insert(0, Finding(subject="hub", level="ok", message=message))
        return found

    @property
    def _is_used(self) -> bool:
        """Jupyter notes every request of a user's. Our own clients' it does not."""
        settings = self._jupyter.web_app.settings
        terminals = getattr(settings.get("terminal_manager"), "terminals", None)
        kernels = self._jupyter.kernel_manager.list_kernel_ids()
        return bool("api_last_activity" in settings or kernels or terminals)

    async def _stop_if_done(self) -> None:
        if self._is_used or not await self._is_done():
            self._done_since = None
            return
        self._done_since = self._done_since or time.monotonic()
        if time.monotonic() - self._done_since < LINGER_SECONDS:
            return
        self._done_since, context = None, self._engine.context
        # It may never be up for long enough for the engine to come round to these.
        await context.tasks.do("Pruning history", partial(retention.prune_everything, context))
        await context.tasks.do("Clearing attempts", partial(retention.sweep_attempts, context))
        await self.take_leave()  # Now, since a hub leaves no time for it.
        self._is_stopping = await self._is_done() and not self._is_used
        if self._is_stopping:
            log.info("Stopping, since the work that this server was woken for is done")
            await self._stop()

    async def take_leave(self) -> None:
        """A last report, whoever is stopping this server."""
        self._is_stopping = True
        await self.catch_up(in_full=True)

    async def _is_done(self) -> bool:
        engine, stay_from_ms = self._engine, self._reply.get("stayFromMs")
        if self._must_tell or self._failure or engine.last_tick_ms is None or engine.awaits_files:
            return False
        async with engine.context.store.read() as tx:
            has_work = await occurrences.has_work(tx)
            is_known = await self._next_work(tx) == self._told
            message_ms = await outbox.next_attempt_ms(tx)  # Suspended or not, its user is told.
        is_near = any(t is not None and t - tx.now_ms < NEAR_MS for t in (stay_from_ms, message_ms))
        return is_known and not (has_work or is_near or await self._is_needed())

    async def _stop(self) -> None:
        """Through the hub if it may, which would otherwise notice only at its next poll."""
        user_url = os.environ.get("JUPYTERHUB_ACTIVITY_URL", "").removesuffix("/activity")
        with suppress(httpx.HTTPError):
            url = f"{user_url}/servers/{quote(self._server, safe='')}"
            if (await self._http.delete(url)).is_success:
                return
        self._jupyter.stop()

    async def _report_activity(self) -> None:
        if time.monotonic() < self._activity_at or not await self._is_needed():
            return
        now = datetime.now(UTC)
        self._jupyter.web_app.settings["last_activity_times"]["automation"] = now
        self._activity_at = time.monotonic() + self._activity_seconds
        # Jupyter would pass it on, but only every five minutes.
        if url := os.environ.get("JUPYTERHUB_ACTIVITY_URL"):
            stamp = {"last_activity": now.isoformat()}
            reply = await self._send("POST", url, stamp | {"servers": {self._server: stamp}})
            await self._check(reply, "The hub")

    async def _is_needed(self) -> bool:
        now_ms, stay_from_ms = self._engine.context.clock(), self._reply.get("stayFromMs")
        until_ms = self._told.due_ms + GRACE_MS if self._told else 0
        if stay_from_ms is not None and stay_from_ms <= now_ms <= until_ms:
            return True
        if self._engine.monitor.running_here:
            return True
        settings = self._engine.context.settings
        async with self._engine.context.store.read() as tx:
            held = (each for each in await holds.every(tx) if each.host == settings.host)
            is_holding = any(now_ms < each.failed_at_ms + settings.max_hold_ms for each in held)
            return is_holding or await occurrences.count(tx, "running") > 0

    async def _next_work(self, tx: Transaction) -> Window | None:
        window = await next_work(tx, self._engine.context.settings)
        tomorrow_ms = (tx.now_ms // DAY_MS + 1) * DAY_MS
        if not self._arrival.is_complete and (window is None or window.due_ms > tomorrow_ms):
            return Window(tomorrow_ms, tomorrow_ms)  # To try again.
        return window

    async def _report(self, *, with_counts: bool = True) -> None:
        async with self._reporting:  # Or an older report could overtake a newer one.
            async with self._engine.context.store.read() as tx:
                window, counts = await self._next_work(tx), await usage.count_automations(tx)
                has_work = await occurrences.has_work(tx)
            is_near = window and window.due_ms - tx.now_ms < (REPEAT_SECONDS + BUSY_SECONDS) * 1000
            is_busy = has_work or self._failure or self._engine.context.settings.site.suspension
            seconds = BUSY_SECONDS if is_busy or is_near else REPEAT_SECONDS
            is_news = window != self._told or (with_counts and counts != self._told_counts)
            if is_news or self._must_tell or time.monotonic() - self._told_at >= seconds:
                await self._tell(window, counts)
        if self._failure:
            raise AutomationError("dependency_unavailable", self._failure)

    async def _tell(self, window: Window | None, counts: tuple[int, int, int]) -> None:
        if window != self._told:
            self._reply.pop("stayFromMs", None)
        self._told, self._told_counts, self._must_tell = window, counts, True  # If interrupted.
        url = f"{self._service}{WAKEUP_PATH}"
        plain = {"server": self._server, "dueAtMs": window and window.due_ms}
        more = {
            "latestAtMs": window and window.latest_ms,
            "counts": await self._counter.report(*counts, stranded=not self._arrival.is_complete),
            "isUsed": self._is_used,
            "isStopping": self._is_stopping,
        }
        try:
            reply = await self._send("PUT", url, plain | more)
            if reply.status_code == 400:  # An older service takes nothing that it does not know.
                reply = await self._send("PUT", url, plain)
            if reply.status_code in (403, 404):
                await self._ask_if_unwanted()
            await self._check(reply, "The wake-up service")
            self._reply = reply.json()
            self._failure = self._reply["problem"]
            if "limits" in self._reply:
                self._take(self._reply)
        except AutomationError as error:
            self._failure = error.message
        self._must_tell, self._told_at = False, time.monotonic()

    def _take(self, standing: Any) -> None:
        context = self._engine.context
        if apply_standing(context.settings.site, standing, self._own_limits):
            context.alarm.wake()

    async def _ask_if_unwanted(self) -> None:
        """A hub may delete or block a user, and leave a server of theirs running."""
        context, watch_key = self._engine.context, self._reply.get("watchKey")
        if watch_key and (why := await asyncio.to_thread(why_runs_must_end, watch_key)):
            site = context.settings.site
            site.suspension = site.suspension or Suspension(reason=why, since_ms=context.clock())
            context.alarm.wake()

    async def _send(self, method: str, url: str, body: Any) -> httpx.Response:
        try:
            return await self._http.request(method, url, json=body)
        except httpx.HTTPError as error:
            problem = f"Nothing answers at {url}: {str(error) or type(error).__name__}"
        raise AutomationError("dependency_unavailable", f"{problem}. Tell the hub's administrator.")

    async def _check(self, response: httpx.Response, who: str) -> None:
        if response.is_success:
            return
        if response.status_code == 403 and (await self._send("GET", "user", None)).is_client_error:
            raise AutomationError("dependency_unavailable", EXPIRED)
        problem = f"{who} refused: {complaint_in(response)}"
        if ACCESS_SCOPE in problem:
            problem += ", from the role `user` and from Spawner.server_token_scopes"
        raise AutomationError("dependency_unavailable", f"{problem}. Tell the hub's administrator.")
