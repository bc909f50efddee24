"""What the service's routes share: who is calling, and what they may see and do."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from jupyterhub.services.auth import HubOAuthenticated
from tornado import web

from .api import HubApi, HubFault
from .names import Names
from .protocol import ACCESS_SCOPE
from .waker import Waker

UNKNOWN_TOKEN = (
    "The hub does not accept this token. If its user's login has expired, log in to the hub again."
)


class Handler(HubOAuthenticated, web.RequestHandler):  # type: ignore[misc]
    def initialize(self, waker: Waker, hub: HubApi, names: Names, warnings: list[str]) -> None:
        self.waker, self.hub, self.names, self.warnings = waker, hub, names, warnings
        self.caller: dict[str, Any] = {}
        self.token = ""

    def set_default_headers(self) -> None:
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Cache-Control", "no-store")

    def refusal(self, status: int, message: str) -> web.Finish:
        self.set_status(status)
        return web.Finish({"message": message})

    @property
    def token_in_header(self) -> str:
        scheme, _, token = self.request.headers.get("Authorization", "").partition(" ")
        return token if scheme.lower() in ("token", "bearer") else ""

    @property
    def is_administrator(self) -> bool:
        """Not `admin:servers`, which a team has over its own account.

        A login here is given no more than `list:users`, so for that the hub's word must do.
        """
        scopes = self.caller["scopes"]
        is_login = not (self.token_in_header or self.get_argument("token", ""))
        is_admin = is_login and bool(self.caller.get("admin")) and "list:users" in scopes
        return is_admin or "admin:users" in scopes

    async def visible(self) -> Callable[[str], bool]:
        """Themselves, and the users whom the hub lets them list."""
        scopes = self.caller["scopes"]
        if "list:users" in scopes:
            return lambda user: True
        names = {self.caller["name"]} if self.caller["kind"] == "user" else set()
        if any(scope.startswith("list:users!") for scope in scopes):
            try:
                names |= await self.hub.users_listed_for(self.token)
            except HubFault as fault:
                raise self.refusal(503, str(fault)) from None
        return names.__contains__


class TokenHandler(Handler):
    async def prepare(self) -> None:
        """By a token alone, never a cookie, so that no page can act in its reader's name."""
        if not (token := self.token_in_header):
            raise self.lacks_scope()
        # A refusal must not be remembered: it ends when its user logs in again.
        caller = await self.hub_auth.user_for_token(token, sync=False)
        caller = caller or await self.hub_auth.user_for_token(token, use_cache=False, sync=False)
        if not caller:
            raise self.refusal(403, UNKNOWN_TOKEN)
        if not self.hub_auth.check_scopes(ACCESS_SCOPE, caller):
            raise self.lacks_scope()
        self.caller, self.token = caller, token

    def lacks_scope(self) -> web.Finish:
        return self.refusal(403, f"This needs a user's token with the scope {ACCESS_SCOPE}.")


class LoginHandler(Handler):
    async def prepare(self) -> None:
        await self.hub_auth.get_user(self, sync=False)  # Otherwise it would block the loop.
        if self.current_user:
            self.caller, self.token = self.current_user, self.hub_auth.get_token(self)


def when(time_ms: int) -> str:
    return f"{datetime.fromtimestamp(max(0, time_ms) / 1000, UTC):%Y-%m-%d %H:%M}"
