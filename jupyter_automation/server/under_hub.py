"""Tells the hub that we are busy, and its wake-up service when we are next due."""

import asyncio
import os
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import httpx

from ..engine.loop import Engine
from ..hub.protocol import ACCESS_SCOPE, SERVICE_VARIABLE, WAKEUP_PATH, complaint_in, hub_client
from ..model.errors import AutomationError
from ..store import automations, holds, occurrences, outbox
from ..timing.misfire import GRACE_MS

ACTIVITY_SECONDS = 30
REPEAT_SECONDS = 300  # In case the service has lost its memory.
RETRY_SECONDS = 10
UNFINISHED_MS = 900_000
CATCH_UP_SECONDS = 5


class HubLink:
    def __init__(self, engine: Engine, activity_times: dict[str, datetime]) -> None:
        self._engine, self._activity_times = engine, activity_times
        self._http = hub_client()
        self._server = os.environ.get("JUPYTERHUB_SERVER_NAME", "")
        self._service = os.environ.get(SERVICE_VARIABLE)
        hubs_interval = float(os.environ.get("JUPYTERHUB_ACTIVITY_INTERVAL") or 0)
        self._activity_seconds = min(ACTIVITY_SECONDS, hubs_interval or ACTIVITY_SECONDS)
        self._activity_at = self._repeat_at = 0.0
        self._told_ms: int | None = None
        self._stay_from_ms: int | None = None
        self._reporting = asyncio.Lock()
        self._failure: str | None = None

    def start(self) -> None:
        self._engine.follow("Reporting activity", self._report_activity, self._activity_seconds)
        if self._service:
            self._engine.follow("Registering a wake-up", self._report_due)

    async def catch_up(self) -> None:
        """Before a change is acknowledged, since a hub may stop a server with no last word."""
        with suppress(AutomationError, TimeoutError):
            async with asyncio.timeout(CATCH_UP_SECONDS):
                if self._service:
                    await self._report_due()

    async def close(self) -> None:
        await self._http.aclose()

    async def _report_activity(self) -> None:
        if time.monotonic() < self._activity_at or not await self._is_needed():
            return
        now = self._activity_times["automation"] = datetime.now(UTC)
        self._activity_at = time.monotonic() + self._activity_seconds
        # Jupyter would pass it on, but only every five minutes.
        if url := os.environ.get("JUPYTERHUB_ACTIVITY_URL"):
            stamp = {"last_activity": now.isoformat()}
            await self._send("POST", url, stamp | {"servers": {self._server: stamp}}, "The hub")

    async def _is_needed(self) -> bool:
        now_ms, stay_from_ms = self._engine.context.clock(), self._stay_from_ms
        if stay_from_ms is not None and stay_from_ms <= now_ms <= (self._told_ms or 0) + GRACE_MS:
            return True
        if self._engine.monitor.running_here:
            return True
        settings = self._engine.context.settings
        async with self._engine.context.store.read() as tx:
            held = (each for each in await holds.every(tx) if each.host == settings.host)
            is_holding = any(now_ms < each.failed_at_ms + settings.max_hold_ms for each in held)
            return is_holding or await occurrences.count(tx, "running") > 0

    async def _report_due(self) -> None:
        async with self._reporting:  # Or an older report could overtake a newer one.
            await self._tell(await self._next_due_ms())

    async def _tell(self, due_ms: int | None) -> None:
        if due_ms != self._told_ms or time.monotonic() >= self._repeat_at:
            self._told_ms, self._stay_from_ms = due_ms, None
            report = {"server": self._server, "dueAtMs": due_ms}
            self._repeat_at = 0  # In case this is interrupted.
            try:
                url = f"{self._service}{WAKEUP_PATH}"
                reply = (await self._send("PUT", url, report, "The wake-up service")).json()
                self._stay_from_ms, self._failure = reply["stayFromMs"], reply["problem"]
            except AutomationError as error:
                self._failure = error.message
            self._repeat_at = time.monotonic() + (
                RETRY_SECONDS if self._failure else REPEAT_SECONDS
            )
        if self._failure:
            raise AutomationError("dependency_unavailable", self._failure)

    async def _next_due_ms(self) -> int | None:
        async with self._engine.context.store.read() as tx:
            times = [await occurrences.next_retry_ms(tx), await outbox.next_attempt_ms(tx)]
            times.append(await occurrences.next_deadline_ms(tx))
            if self._engine.context.settings.internal_timer:
                times.append(await automations.next_wanted_ms(tx))
            if await occurrences.has_work(tx):
                # Should we be stopped now. Rounded, so that it need not be told again every second.
                times.append((tx.now_ms // UNFINISHED_MS + 1) * UNFINISHED_MS)
        return min((each for each in times if each is not None), default=None)

    async def _send(self, method: str, url: str, body: Any, who: str) -> httpx.Response:
        try:
            response = await self._http.request(method, url, json=body)
        except httpx.HTTPError as error:
            problem = f"{who} does not answer at {url}: {str(error) or type(error).__name__}"
        else:
            if response.is_success:
                return response
            problem = f"{who} refused: {complaint_in(response)}"
            if ACCESS_SCOPE in problem:
                problem += ", from the role `user` and from Spawner.server_token_scopes"
        raise AutomationError("dependency_unavailable", f"{problem}. Tell the hub's administrator.")
