"""One request on its way through an operation: who asks, guards, and request ids."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial, wraps
from hashlib import sha256
from typing import Literal, NamedTuple, TypeVar, cast

from ..engine.context import Context
from ..engine.loop import Engine
from ..model import params
from ..model.base import Record, Sent
from ..model.errors import AutomationError, nearest, quoted
from ..model.json_values import compact
from ..model.operations import Operation
from ..store import automations, occurrences, receipts
from ..store.automations import AutomationRow
from ..store.occurrences import OccurrenceRow
from ..store.transaction import Transaction
from .automations.limits import within_the_count

Actor = Callable[[str, str], Awaitable[bool]]
"""Whether the caller may take an action on a resource, in the terms of Jupyter's authorizer."""

KEYS_COMPARED = 100  # With a key that is not found.

RecordT = TypeVar("RecordT", bound=Record)
RequestT = TypeVar("RequestT", bound=params.Request)


class Asker(NamedTuple):
    """For the record of who changed what."""

    user: str
    via: Literal["jupyter", "local", "agent", "workflow"]
    is_in_a_run: bool = False


class _AlreadyAnswered(Exception):
    """This request id has a receipt."""


@dataclass(frozen=True)
class Call:
    engine: Engine
    actor: Actor
    operation: Operation
    params: Sent
    asker: Asker

    @property
    def context(self) -> Context:
        return self.engine.context

    async def may_execute(self) -> bool:
        return await self.actor("execute", "automations") and await self.actor("execute", "kernels")

    async def require(self, action: str, resource: str) -> None:
        if not await self.actor(action, resource):
            raise AutomationError(
                "forbidden",
                f"{self.operation.name} needs the permission {action!r} on {resource}. "
                "Ask the server's administrator.",
            )

    @asynccontextmanager
    async def change(self) -> AsyncIterator[Transaction]:
        """The write transaction of an operation marked `@once`. End it with `remember`."""
        limits = self.context.settings.site.limits
        async with self.context.store.write() as tx, within_the_count(tx, limits):
            await self.check_unanswered(tx)
            yield tx
        self.context.alarm.wake()

    async def check_unanswered(self, tx: Transaction) -> None:
        """Also needed before any effect that a rollback would not undo."""
        if await receipts.get(tx, self._request_id):
            raise _AlreadyAnswered

    async def remember(self, tx: Transaction, reply: RecordT) -> RecordT:
        text = compact(told := reply.to_wire())
        for listener in self.engine.on_change:
            facts = self.params.model_dump() | told.get("occurrence", told) | self.asker._asdict()
            tx.after_commit.append(partial(listener, facts | {"action": self.operation.name}))
        await receipts.insert(
            tx, receipts.Receipt(self._request_id, self._fingerprint, text, tx.now_ms)
        )
        return reply

    async def replay(self) -> Record | None:
        async with self.context.store.read() as tx:
            receipt = await receipts.get(tx, self._request_id)
        if receipt and receipt.fingerprint != self._fingerprint:
            raise reused_request_id()
        return self.operation.result.model_validate(json.loads(receipt.reply)) if receipt else None

    @property
    def _request_id(self) -> str:
        return cast(params.Request, self.params).client_request_id

    @property
    def _fingerprint(self) -> str:
        # Without defaults, so that a receipt outlasts a release that adds a parameter.
        arguments = self.params.model_dump(exclude_defaults=True, exclude={"wait_seconds"})
        return sha256(
            json.dumps([self.operation.name, arguments], sort_keys=True).encode()
        ).hexdigest()


def reused_request_id() -> AutomationError:
    return AutomationError(
        "request_conflict",
        "This clientRequestId was used with other arguments. "
        "Send the same ones to retry, or a new id for a new request.",
    )


def once(
    handler: Callable[[Call, RequestT], Awaitable[RecordT]],
) -> Callable[[Call, RequestT], Awaitable[RecordT]]:
    """Answer a repeated request from its receipt, whatever the guards would say now."""

    @wraps(handler)
    async def answer(call: Call, request: RequestT) -> RecordT:
        try:
            return await handler(call, request)
        except (_AlreadyAnswered, AutomationError) as refusal:
            if getattr(refusal, "code", "") != "store_unavailable" and (
                reply := await call.replay()
            ):
                return cast(RecordT, reply)
            raise

    return answer


async def find(tx: Transaction, key: str, *, even_removed: bool = False) -> AutomationRow:
    row = await automations.get(tx, key)
    if row is None:
        some = await automations.page(tx, None, "", KEYS_COMPARED)
        meant = nearest(key.removesuffix(".ipynb"), (each.key for each in some))
        remedy = f"Did you mean {meant!r}?" if meant else "Use list to see them."
        raise AutomationError(
            "not_found", f"There is no automation {quoted(key)} in this workspace. {remedy}"
        )
    if row.removed and not even_removed:
        raise AutomationError(
            "not_found",
            f"The automation {quoted(key)} was removed. "
            "Schedule it again, or apply it with recreate.",
        )
    return row


async def find_guarded(
    tx: Transaction, request: params.Activation, *, even_removed: bool = False
) -> AutomationRow:
    row = await find(tx, request.key, even_removed=even_removed)
    check_activation(row, request.expected_activation_id)
    return row


async def find_occurrence(tx: Transaction, key: str, occurrence_id: str) -> OccurrenceRow:
    await find(tx, key, even_removed=True)
    row = await occurrences.get(tx, occurrence_id)
    if row is None or row.key != key:
        raise AutomationError(
            "not_found",
            f"{quoted(key)} has no occurrence {occurrence_id}. Use occurrences to see them.",
        )
    return row


def refuse_if_packed(row: AutomationRow) -> None:
    if row.pack_key and not row.removed:
        remedy = (
            "Remove it first." if row.unlisted else "Change its file, and import the pack again."
        )
        raise AutomationError(
            "source_conflict", f"{quoted(row.key)} belongs to the pack {row.pack_key}. {remedy}"
        )


def check_activation(row: AutomationRow, expected: str) -> None:
    if expected != row.activation_id:
        raise AutomationError(
            "stale_activation",
            f"expectedActivationId is not that of {quoted(row.key)} as it is now. Get it again.",
        )


def check_content_hash(row: AutomationRow, expected: str | None) -> None:
    if expected != row.content_hash:
        raise AutomationError(
            "stale_content_hash",
            f"expectedContentHash is not that of {quoted(row.key)} as it is now. "
            "Get it again, and check what has changed.",
        )
