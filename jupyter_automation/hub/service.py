"""The wake-up service's process. The hub starts it, and tells it who it is."""

import asyncio
import logging
import os
import re
import secrets
import socket
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from jupyterhub.log import log_request
from jupyterhub.services.auth import HubOAuthCallbackHandler
from tornado import httpserver, web

from ..model.site import Table
from .accounts import Accounts
from .api import HubApi, HubFault
from .names import Names
from .page import JsonHandler, MetricsHandler, PageHandler
from .plan import Pace
from .protocol import STANDING_PATH, WAKEUP_PATH, hub_client
from .register import Register
from .reports import StandingHandler, WakeupHandler
from .suspensions import FormHandler, SuspensionHandler
from .waker import STEP_MS, Waker

MAX_BODY_BYTES = 8192
TIDY_SECONDS = 1
ROUND_SECONDS = 300


def now_ms() -> int:
    return time.time_ns() // 1_000_000


async def serve(
    sockets: list[socket.socket],
    state_folder: str,
    pace: dict[str, Any],
    scopes: list[str],
    limits: Table,
    blocked: list[str],
    warnings: list[str],
) -> None:
    logging.basicConfig(format="[%(levelname).1s %(asctime)s automation] %(message)s")
    logging.getLogger(__package__).setLevel(logging.INFO)
    hub, folder = HubApi(hub_client(), scopes), Path(state_folder)
    waker = Waker(Register(folder), Accounts(folder, limits, blocked), hub, Pace(**pace), now_ms)
    prefix = re.escape(os.environ["JUPYTERHUB_SERVICE_PREFIX"])
    shared = {"waker": waker, "hub": hub, "names": Names(folder), "warnings": warnings}
    application = web.Application(
        [
            (f"{prefix}?", PageHandler, shared),
            (f"{prefix}suspension", FormHandler, shared),
            (f"{prefix}metrics", MetricsHandler, shared),
            (f"{prefix}api/overview", JsonHandler, shared),
            (f"{prefix}api/suspensions/([^/]+)", SuspensionHandler, shared),
            (f"{prefix}{WAKEUP_PATH}", WakeupHandler, shared),
            (f"{prefix}{STANDING_PATH}", StandingHandler, shared),
            (f"{prefix}oauth_callback", HubOAuthCallbackHandler),
        ],
        cookie_secret=secrets.token_bytes(32),
        log_function=log_request,  # It leaves tokens and codes out.
    )
    server = httpserver.HTTPServer(application, xheaders=True, max_body_size=MAX_BODY_BYTES)
    server.add_sockets(sockets)
    await asyncio.gather(_keep_waking(waker), _keep_tidying(waker))


async def _keep_waking(waker: Waker) -> None:
    while True:
        waker.step()
        await asyncio.sleep(STEP_MS / 1000)


async def _keep_tidying(waker: Waker) -> None:
    while True:
        for wakeup in waker.register:
            await asyncio.sleep(TIDY_SECONDS)
            with suppress(HubFault, OSError):
                await waker.tidy(wakeup.server)
        await asyncio.sleep(ROUND_SECONDS)
