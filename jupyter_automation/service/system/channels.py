"""`list_channels`, `set_channel`, `remove_channel` and `test_channel`."""

import asyncio
import json
import os
import re
from collections import defaultdict
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import unquote

from ...engine.context import Context
from ...engine.notifications import delivery
from ...engine.notifications.channels import (
    ASK_TO_CONFIGURE,
    INSTALL,
    Channels,
    is_mail,
    known_channels,
    open_channel,
    read_channels,
    unknown_channel,
)
from ...engine.notifications.parcels import Parcel
from ...exchange.words import some_of
from ...model import channels as model
from ...model import params, records
from ...model.errors import AutomationError, quoted, suggestion
from ...store import channels as stored
from ...store import outbox
from ...store.transaction import Transaction
from ..request import Call, once, reused_request_id

REMOVED = "The channel was removed before this was sent."


async def list_channels(call: Call, request: params.NoParams) -> model.ChannelList:
    async with call.context.store.read() as tx:
        known = await read_channels(call.context, tx)
        definitions, unsent = await stored.notifying_definitions(tx), await outbox.unsent(tx)
    return await asyncio.to_thread(lambda: describe(known, _users(definitions), unsent))


def describe(
    known: Channels, users: dict[str, list[str]], unsent: list[tuple[str, str, str | None]]
) -> model.ChannelList:
    channels = []
    for name in sorted(known):
        errors = [error for channel, _, error in unsent if channel == name]
        service, problem = None, next(filter(None, reversed(errors)), None)
        try:
            service = open_channel(known, name)[0]
        except LookupError as fault:
            problem = str(fault)
        channels.append(
            model.Channel(
                name=name,
                service=None if service is None else str(service.service_name),
                is_mail=service is not None and is_mail(service),
                is_configured=name in known.configured,
                used_by=users.get(name, []),
                unsent_messages=len(errors),
                problem=problem,
            )
        )
    hidden = known.stored & known.configured
    unavailable = [
        model.UnavailableChannel(
            name=name,
            reason=unknown_channel(known, name)
            or f"The server's configuration has a channel {name}, which is used in place of the "
            "one that you set. Remove yours.",
            is_stored=name in known.stored,
            used_by=[] if name in hidden else users.get(name, []),
        )
        for name in sorted(hidden | ((known.stored | users.keys()) - known.keys()))
    ]
    return model.ChannelList(channels=channels, unavailable=unavailable, may_set=known.may_set)


def _users(definitions: list[tuple[str, str]]) -> dict[str, list[str]]:
    """By channel, the keys of the automations that name it."""
    users = defaultdict(list)
    for key, definition in definitions:
        with suppress(ValueError, LookupError, TypeError):  # A damaged one tells nobody.
            for name in {
                each["channel"] for each in json.loads(definition)["automation"]["notify"]
            }:
                users[name].append(key)
    return dict(users)


async def set_channel(call: Call, request: model.SetChannel) -> model.ChannelSet:
    reply = await _set_channel(call, request)
    # A receipt knows nothing of the URL, so it cannot tell that this one differs.
    async with call.context.store.read() as tx:
        row = await stored.get(tx, request.name)
    if row and row.request_id == request.client_request_id and row.url != request.url:
        raise reused_request_id()
    return reply


@once
async def _set_channel(call: Call, request: model.SetChannel) -> model.ChannelSet:
    context, name = call.context, request.name
    if name in context.settings.channels:
        raise _is_configured(name)
    if not context.settings.user_channels:
        raise AutomationError(
            "forbidden",
            f"This server has user_channels off, so none can be set. {ASK_TO_CONFIGURE}",
        )
    service = await asyncio.to_thread(_service_of, name, request.url)
    warnings = await asyncio.to_thread(_warnings, context, request.url)
    async with call.change() as tx:
        replaced = await stored.get(tx, name) is not None
        row = stored.ChannelRow(name, request.url, request.client_request_id)
        await (stored.save if replaced else stored.insert)(tx, row)
        waiting = await _unsent_to(tx, name)
        await outbox.retry_now(tx, waiting)
        retry = partial(_retry_after_sending, context, waiting)
        tx.after_commit.append(
            partial(context.tasks.begin, "Retrying messages", retry, request.client_request_id)
        )
        reply = model.ChannelSet(
            name=name,
            service=str(service.service_name),
            is_mail=is_mail(service),
            replaced=replaced,
            warnings=warnings,
        )
        return await call.remember(tx, reply)


def _is_configured(name: str) -> AutomationError:
    return AutomationError(
        "forbidden",
        f"The channel {name} is in the server's configuration, and can be changed only there. "
        "Add one with another name.",
    )


def _service_of(name: str, url: str) -> Any:
    try:
        notifier = open_channel({name: url}, name)
    except LookupError as problem:
        if str(problem) == INSTALL:
            raise AutomationError("dependency_unavailable", INSTALL) from None
        raise AutomationError("invalid_request", str(problem)) from None
    if len(notifier) > 1:
        raise AutomationError("invalid_request", "These are several URLs. Give each a channel.")
    if notifier[0].schema.startswith("mailto"):
        _check_addresses(notifier[0], notifier[0].parse_url(url)["qsd"])
    return notifier[0]


def _check_addresses(mail: Any, query: dict[str, str]) -> None:
    """Apprise passes over a mistyped address, and reads o'neil@ as neil@, who is someone else."""

    def addresses_in(text: str) -> set[str]:
        without_names = re.sub(r'("[^"]*"|[^,;<>@"]*)\s*<([^<>]*)>', r" \2 ", text)
        return set(re.findall(r"[^\s,;]+", without_names))

    senders = {each for each in addresses_in(unquote(query.get("from", ""))) if "@" in each}
    if senders - {mail.from_addr[1]}:
        cause = "The sender"
    elif mail.invalid_targets or addresses_in(query.get("to", "")) - {a for _, a in mail.targets}:
        cause = "One of the recipients"
    else:
        return
    raise AutomationError(
        "invalid_request",
        f"{cause} is not an address that Apprise can read. "
        "Write name@example.org or Name <name@example.org>, with commas between several.",
    )


def _warnings(context: Context, url: str) -> list[str]:
    withheld = [
        f"The server's variable {name} holds this URL, so runs no longer get that variable."
        for name, value in os.environ.items()
        if value == url
    ]
    return [*withheld, *filter(None, [context.store.exposure()])]


async def _unsent_to(tx: Transaction, name: str) -> list[str]:
    return [message for channel, message, _ in await outbox.unsent(tx) if channel == name]


async def _retry_after_sending(context: Context, message_ids: list[str]) -> None:
    """One that is on its way to the old URL would set itself another long wait."""
    if were_under_way := await context.tasks.wait_for(message_ids):
        async with context.store.write() as tx:
            await outbox.retry_now(tx, were_under_way)
        context.alarm.wake()


@once
async def remove_channel(call: Call, request: model.RemoveChannel) -> model.ChannelRemoved:
    name = request.name
    async with call.change() as tx:
        known = await read_channels(call.context, tx)
        if name not in known.stored:
            if name in known.configured:
                raise _is_configured(name)
            raise AutomationError(
                "not_found",
                f"No channel is called {quoted(name)}. {suggestion(name, known.stored)}",
            )
        dropped = []
        if name in known and name not in known.configured:  # Otherwise nothing depends on it.
            await _refuse_if_used(tx, name)
            await outbox.give_up(tx, dropped := await _unsent_to(tx, name), REMOVED)
        await stored.delete(tx, name)
        return await call.remember(
            tx, model.ChannelRemoved(name=name, dropped_messages=len(dropped))
        )


async def _refuse_if_used(tx: Transaction, name: str) -> None:
    users = await asyncio.to_thread(_users, await stored.notifying_definitions(tx))
    if keys := users.get(name):
        raise AutomationError(
            "source_conflict",
            f"The channel {name} is used by {some_of(keys, 10)}, whose messages would be lost. "
            "Take it out of notify there first, or give the channel a new URL.",
            {"usedBy": keys},
        )


async def test_channel(call: Call, request: params.TestChannel) -> records.ChannelTest:
    context, name = call.context, request.channel
    if name in context.settings.channels:  # It can be tested while the store is away.
        known = Channels(context.settings, {})
    else:
        known = await known_channels(context)
    if problem := unknown_channel(known, name):
        raise AutomationError("not_found", problem)
    try:
        await asyncio.to_thread(open_channel, known, name)
    except LookupError as fault:
        raise AutomationError("dependency_unavailable", str(fault)) from None
    body = f"The channel {name} works for the automations in {call.context.workspace.root}."
    parcel = Parcel("Test message from jupyter-automation", body)
    failure, _ = await delivery.send(known, name, lambda _: parcel)
    return records.ChannelTest(channel=name, delivered=failure is None, error=failure)
