"""The little that the service asks of the hub."""

import json
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from math import inf
from typing import Literal
from urllib.parse import quote

import httpx

from .plan import ServerId
from .protocol import SERVICE_SCOPES, complaint_in

State = Literal["gone", "stopped", "up"]
CHECK_SECONDS = 60
START_SECONDS = 300  # The hub answers within its slow_spawn_timeout.
_NEVER_STARTED = {"stopped": True}


class HubFault(Exception):
    """The hub could not be asked, or refused."""


class HubFull(HubFault):
    """The hub is at one of its limits on spawning."""


class HubApi:
    def __init__(self, http: httpx.AsyncClient, scopes: Sequence[str] = SERVICE_SCOPES) -> None:
        self._http, self._scopes = http, scopes
        self._checked_at = -inf

    async def problem(self) -> str | None:
        """Why no server could be started. Good news is kept for a while."""
        if time.monotonic() - self._checked_at > CHECK_SECONDS:
            try:
                await self._check_scopes()
            except HubFault as fault:
                return str(fault)
            self._checked_at = time.monotonic()
        return None

    async def _check_scopes(self) -> None:
        async with _reaching():
            held = _checked(await self._http.get("user")).json()["scopes"]
        if missing := [scope for scope in self._scopes if scope not in held]:
            raise HubFault(
                f"The wake-up service lacks the scope {' and '.join(missing)}. "
                "Give it to the service's role in jupyterhub_config.py."
            )

    async def state(self, server: ServerId) -> State:
        """By its user, since JupyterHub 4 and 5 have no route for one server."""
        async with _reaching():
            user = f"users/{quote(server.user, safe='')}"
            response = await self._http.get(user, params={"include_stopped_servers": 1})
        if response.status_code not in (403, 404):
            servers = _checked(response).json().get("servers")
            if servers is not None and (server.name in servers or not server.name):
                return "stopped" if servers.get(server.name, _NEVER_STARTED)["stopped"] else "up"
        # The hub also says 404 of what we may not see, and that must drop nobody.
        await self._check_scopes()
        if response.status_code == 403:
            _checked(response)
        return "gone"

    async def users_listed_for(self, token: str) -> set[str]:
        """Those whom the hub lets the holder of this token list."""
        headers = {
            "Authorization": f"token {token}",
            "Accept": "application/jupyterhub-pagination+json",
        }
        names: set[str] = set()
        following = {"offset": 0}
        while following:
            async with _reaching():
                query = {"offset": following["offset"], "limit": 1000}  # It gives what it allows.
                response = await self._http.get("users", params=query, headers=headers)
            if response.status_code in (403, 404):
                break
            page = _checked(response).json()
            names |= {user["name"] for user in page["items"]}
            following = page["_pagination"]["next"]
        return names

    async def start(self, server: ServerId) -> None:
        """Returns once it is ready. With no body, it gets the options that its user last chose."""
        async with _reaching():
            response = await self._http.post(_path(server), timeout=START_SECONDS)
            if response.status_code == 400 and await self.state(server) == "up":
                return
            if _checked(response).status_code == 201:
                return
            async with self._http.stream("GET", f"{_path(server)}/progress") as progress:
                async for line in progress.aiter_lines():
                    event = json.loads(line[5:]) if line.startswith("data:") else {}
                    if event.get("ready"):
                        return
                    if event.get("failed"):
                        raise HubFault(str(event.get("message"))[:500])
        if await self.state(server) != "up":
            raise HubFault("The server did not start. See the hub's log.")


def _path(server: ServerId) -> str:
    return f"users/{quote(server.user, safe='')}/servers/{quote(server.name, safe='')}"


def _checked(response: httpx.Response) -> httpx.Response:
    if response.is_success:
        return response
    kind = HubFull if response.status_code == 429 else HubFault
    raise kind(f"The hub refused: {complaint_in(response)}.")


@asynccontextmanager
async def _reaching() -> AsyncIterator[None]:
    try:
        yield
    except httpx.HTTPError as error:
        raise HubFault(f"The hub does not answer: {str(error) or type(error).__name__}.") from None
