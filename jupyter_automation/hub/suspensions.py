"""Suspending a user's automations, and lifting that: by a token, or from the page's form."""

import logging

from pydantic import ValidationError
from tornado import web
from tornado.httputil import url_concat

from ..model.base import Sent
from .api import HubFault
from .handlers import Handler, LoginHandler, TokenHandler
from .plan import ServerId

MAX_REASON = 500

log = logging.getLogger(__name__)


class Suspend(Sent):
    reason: str


async def _set(handler: Handler, user: str, reason: str | None) -> None:
    """No reason lifts it."""
    waker, by = handler.waker, handler.caller["name"]
    if not handler.is_administrator:
        raise handler.refusal(403, "Only an administrator of the hub may do this.")
    try:
        if reason is None:
            waker.accounts.lift(user, waker.clock())
        else:
            reason = " ".join(reason.split())
            if not (0 < len(reason) <= MAX_REASON and reason.isprintable()):
                message = f"reason: Say why, in up to {MAX_REASON} printable characters."
                raise handler.refusal(400, message)
            if user in (".", "..") or await handler.hub.state(ServerId(user, "")) == "gone":
                raise handler.refusal(404, "The hub has no user of that name.")
            waker.accounts.suspend(user, reason, by, waker.clock())
    except (HubFault, OSError) as error:
        raise handler.refusal(503, str(error)) from None
    log.info("%r %s %r", by, f"suspended, for {reason!r}," if reason else "reinstated", user)
    waker.replan()


class SuspensionHandler(TokenHandler):
    async def put(self, user: str) -> None:
        try:
            reason = Suspend.model_validate_json(self.request.body).reason
        except ValidationError:
            raise self.refusal(400, 'Send {"reason": text}.') from None
        await _set(self, user, reason)
        self.write({"suspension": self.waker.accounts.standing(user)["suspension"]})

    async def delete(self, user: str) -> None:
        await _set(self, user, None)
        self.write({"suspension": self.waker.accounts.standing(user)["suspension"]})


class FormHandler(LoginHandler):
    @web.authenticated
    async def post(self) -> None:
        self.check_xsrf_cookie()
        user, is_lifted = self.get_body_argument("user"), self.get_body_argument("lift", "")
        await _set(self, user, None if is_lifted else self.get_body_argument("reason", ""))
        self.redirect(url_concat(self.hub_auth.base_url, {"user": user}), status=303)
