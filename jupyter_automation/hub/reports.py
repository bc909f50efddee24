"""The routes for users' servers. Users control those, so nothing that they send is trusted."""

import time
from typing import Annotated

from pydantic import Field, ValidationError

from ..model.base import Sent
from ..model.site import Suspension
from .api import HubFault
from .handlers import Handler, TokenHandler, when
from .plan import ServerId

BURST = 120
PER_SECOND = 2
DELETED = "The hub no longer has this account"

Time = Annotated[int, Field(ge=0, le=2**47)]
Count = Annotated[int, Field(ge=0, le=10**9)]


class Counts(Sent):
    automations: Count
    failing: Count
    blocked: Count
    last_success_ms: Time | None
    seconds_run: Count
    store: str = Field(pattern=r"^[0-9a-f]{1,16}$")  # Tells one store from another, no more.


class Report(Sent):
    """It names no user: that is whoever the hub says holds the token."""

    server: str = Field(max_length=255, pattern=r"^([^./][^/]*|\.[^./][^/]*)?$")
    due_at_ms: Time | None
    latest_at_ms: Time | None = None
    counts: Counts | None = None  # An older server has none.
    is_used: bool = False
    is_stopping: bool = False


class Allowance:
    """How many more requests each user may make just now."""

    def __init__(self) -> None:
        self._left: dict[str, tuple[float, float]] = {}

    def take(self, user: str) -> bool:
        now = time.monotonic()
        left, then = self._left.get(user, (BURST, now))
        left = min(BURST, left + (now - then) * PER_SECOND)
        self._left[user] = left - (left >= 1), now
        return left >= 1


_allowance = Allowance()


def _within_allowance(handler: Handler, user: str) -> None:
    if not _allowance.take(user):
        handler.set_header("Retry-After", 1)
        raise handler.refusal(429, f"Your servers report more than {PER_SECOND} times a second.")


class WakeupHandler(TokenHandler):
    async def prepare(self) -> None:
        await super().prepare()
        if self.caller["kind"] != "user":
            raise self.lacks_scope()
        self._user = self.caller["name"]
        _within_allowance(self, self._user)

    def get(self) -> None:
        wakeup = self.waker.register.get(ServerId(self._user, self.get_argument("server", "")))
        self.write({"dueAtMs": wakeup and wakeup.due_ms})

    async def put(self) -> None:
        try:
            report = Report.model_validate_json(self.request.body)
        except ValidationError:
            raise self.refusal(400, 'Send {"server": name, "dueAtMs": time or null}.') from None
        server, accounts = ServerId(self._user, report.server), self.waker.accounts
        problem = await self.hub.problem()
        try:
            await self._admit(server)
            stay_from_ms = self._note(server, report)
        except (HubFault, OSError) as error:
            raise self.refusal(503, str(error)) from None
        standing = accounts.standing(self._user)
        if report.counts is None and standing["suspension"]:  # It knows no other way to say so.
            problem = Suspension.model_validate(standing["suspension"]).message
        self.write(
            {
                **standing,
                "stayFromMs": stay_from_ms,
                "problem": problem,
                "warnings": self._warnings(server, stay_from_ms),
                "watchKey": accounts.get(self._user).watch_key,
            }
        )

    async def _admit(self, server: ServerId) -> None:
        known = self.waker.register.get(server)
        if known and not known.is_gone:
            return
        # Only real servers, so that nobody can fill the disk or crowd the plan.
        if (server.name or known) and await self.hub.state(server) == "gone":
            raise self.refusal(404, "You have no server of that name.")
        for former in self.names.former(self._user):
            self.waker.accounts.rename(former, self._user)
            self.waker.register.drop(ServerId(former, server.name))
            self.waker.replan()

    def _note(self, server: ServerId, report: Report) -> int | None:
        self.waker.accounts.note_groups(self._user, self.caller.get("groups", []))
        if report.is_used:
            self.waker.awake.end(server)
        if report.is_stopping:
            self.waker.awake.look_soon(server)
        due_ms, latest_ms = report.due_at_ms, report.latest_at_ms
        if due_ms is None or latest_ms is None or latest_ms <= due_ms:
            latest_ms = None
        counts = report.counts.to_wire() if report.counts else None
        return self.waker.report(server, due_ms, latest_ms, counts)

    def _warnings(self, server: ServerId, stay_from_ms: int | None) -> list[str]:
        wakeup, found = self.waker.register.get(server), []
        if wakeup and stay_from_ms and (held_ms := self.waker.held_until_ms(wakeup)):
            found.append(
                f"Once stopped, this server is not woken before {when(held_ms)} UTC, for the limit "
                "min_interval. Schedule your automations together, or they will be late."
            )
        if wakeup and wakeup.lost:
            found.append(
                f"This server has an empty store, and last had one with {wakeup.lost} automations. "
                "Ask the hub's administrator whether its volume or database has changed."
            )
        return found


class StandingHandler(Handler):
    """For a run that has outlived its server, and with it the server's token."""

    async def get(self) -> None:
        key = self.request.headers.get("Authorization", "").removeprefix("key ")
        if (user := self.waker.accounts.user_with(key)) is None:
            raise self.refusal(404, "This needs the key from the reply to a report.")
        _within_allowance(self, user)
        why = self.waker.accounts.why_barred(user)
        try:
            is_deleted = not why and await self.hub.state(ServerId(user, "")) == "gone"
        except HubFault as fault:
            raise self.refusal(503, str(fault)) from None
        self.write({"why": DELETED if is_deleted else why})
