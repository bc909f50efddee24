"""Every route, behind Jupyter's authentication, XSRF check and authorizer."""

import json
from collections.abc import Awaitable, Callable
from hmac import compare_digest
from typing import TYPE_CHECKING, Any

from jupyter_core.utils import ensure_async
from jupyter_server.base.handlers import APIHandler
from tornado import web

from ..model.errors import HTTP_STATUS, AutomationError
from ..model.json_values import MAX_BODY_BYTES, JsonObject, too_big

if TYPE_CHECKING:
    from ..engine.loop import Engine


@web.stream_request_body
class ApiHandler(APIHandler):
    """Reads a body to its end before refusing it, or the client would never hear the refusal."""

    def initialize(
        self,
        engine: Callable[[], Awaitable["Engine"]],
        after_change: Callable[[], Awaitable[None]],
        secret: str,
        trigger_token: str,
    ) -> None:
        self._get_engine, self._secret, self._trigger_token = engine, secret, trigger_token
        self._after_change = after_change
        self._body = bytearray()
        self._action: str | None = None
        self._refusal: AutomationError | None = None
        self._is_trigger = False

    @property
    def _route(self) -> str:
        return self.request.path.removeprefix(self.base_url).removeprefix("automation/api/v1/")

    async def prepare(self) -> None:  # type: ignore[override]
        # Jupyter may refuse before it has looked for a user, and then fails when asked for one.
        self.current_user = self._jupyter_current_user = None
        if self._bears("Automation", self._secret):
            return
        if (self.request.method, self._route) == ("POST", "due") and self._bears(
            "Bearer", self._trigger_token
        ):
            self._is_trigger = True
        else:
            await self._authenticate()

    async def _authenticate(self) -> None:
        remedy = "Log in, or send the server's token."
        try:
            await super().prepare()
            if self.current_user:
                return
        except web.HTTPError as error:
            if error.log_message and self.current_user:
                remedy = f"{error.log_message}."
        self._refusal = AutomationError("forbidden", f"The request was not accepted. {remedy}")

    def decode_argument(self, value: bytes, name: str | None = None) -> str:
        """Jupyter reads the query even as it finishes a reply, when it is too late to refuse."""
        return value.decode(errors="replace")

    def _bears(self, scheme: str, secret: str) -> bool:
        given = self.request.headers.get("Authorization", "")
        return bool(secret) and compare_digest(given.encode(), f"{scheme} {secret}".encode())

    def data_received(self, chunk: bytes) -> None:
        if self._refusal is None:
            self._body += chunk
            if len(self._body) > MAX_BODY_BYTES:
                self._refusal = too_big("The request", MAX_BODY_BYTES)

    async def _answer(self) -> None:
        try:
            reply = await self._perform()
        except Exception as error:
            if not isinstance(error, AutomationError):
                self.log.exception("The operation %s failed", self._action)
                error = AutomationError("internal_error", "The server failed. See its log.")
            self.set_status(HTTP_STATUS[error.code])
            reply = {"action": self._action, "ok": False, "error": error.to_wire()}
        self.finish(json.dumps(reply))

    get = post = put = patch = delete = _answer

    async def _perform(self) -> JsonObject:
        if self._refusal:
            raise self._refusal
        engine = await self._get_engine()
        from ..model.operations import CALLER_HEADER, OPERATIONS
        from ..service import agent
        from ..service.dispatch import dispatch
        from ..service.request import Asker
        from . import openapi, routes
        from .site import owner_as_user

        method, owner = self.request.method or "", engine.context.settings.owner
        if (method, self._route) == ("GET", "openapi.json"):
            return openapi.document(self.base_url)
        if (method, self._route) == ("GET", "agent/actions"):
            actions = agent.allowed_actions(engine.context.settings)
            return {"action": None, "ok": True, "data": {"actions": actions}}
        self._action, parameters = routes.find(method, self._route)
        self._action, arguments = routes.read_request(
            self._action, parameters, self.request.query, bytes(self._body)
        )
        # Our secret is readable by the owner alone.
        user = self.current_user or await owner_as_user(self, owner)

        async def may(action: str, resource: str) -> bool:
            allowed: Any = self._is_trigger or self.authorizer.is_authorized(
                self, user, action, resource
            )
            return bool(await ensure_async(allowed))

        caller = self.request.headers.get(CALLER_HEADER)
        asker = Asker(user.username, "jupyter" if self.current_user else "local", bool(caller))
        with engine.lending(caller if arguments.get("waitSeconds") else None):
            if self._route.startswith("agent/"):
                data = await agent.dispatch_for_agent(
                    engine, may, self._action, arguments, asker, caller
                )
            else:
                data = (await dispatch(engine, may, self._action, arguments, asker)).to_wire()
        if OPERATIONS[self._action].permission != "read":
            await self._after_change()
        return {"action": self._action, "ok": True, "data": data}
