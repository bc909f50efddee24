"""Empties the outbox. A message is delivered at least once, or given up on after a day."""

import asyncio
import logging
from functools import partial

from ...store import outbox
from ...store.outbox import Message
from ..context import Context
from . import delivery, parcels
from .channels import known_channels

MAX_ATTEMPTS = 30
MAX_SENDING = 20
_SENDING = "Sending a notification"
SENDING_MS = 120_000  # After this, a message that a crashed server was sending is sent again.

log = logging.getLogger(__name__)


async def send_what_is_due(context: Context) -> None:
    if (room := MAX_SENDING - len(context.tasks.under_way(_SENDING))) <= 0:
        return
    async with context.store.write() as tx:
        messages = await outbox.deliverable(tx, room)
        for message in messages:
            message.attempts += 1
            message.next_attempt_ms = tx.now_ms + _sending_ms(context, message)
        await outbox.save(tx, *messages)
    for message in messages:
        context.tasks.begin(_SENDING, partial(_deliver, context, message), message.notification_id)


def _sending_ms(context: Context, message: Message) -> int:
    letter = message.read_letter()
    drawing_seconds = parcels.QUEUE_SECONDS + context.settings.rendering["seconds"]
    return SENDING_MS + 1000 * (drawing_seconds * bool(letter.report) + 10 * len(letter.to))


async def _deliver(context: Context, message: Message) -> None:
    letter, pack = message.read_letter(), partial(parcels.pack, context, message)
    known = await known_channels(context)
    sending = delivery.send(known, message.channel, pack, letter, message.event)
    try:
        seconds = _sending_ms(context, message) / 1000 - 10
        message.error, message.warning = await asyncio.wait_for(sending, seconds)
    except TimeoutError:
        message.error = "The channel did not answer."
    if letter.reached:
        message.write_letter(letter)
    if message.error and message.attempts in (1, MAX_ATTEMPTS):
        log.warning(
            "A message about %s did not reach %s: %s", message.key, message.channel, message.error
        )
    if message.warning:
        log.warning("A message about %s to %s: %s", message.key, message.channel, message.warning)
    async with context.store.write() as tx:
        # Meanwhile another server may have tried it too, or its channel may have been removed.
        stored = await outbox.get(tx, message.notification_id)
        if stored is None or (message.error and stored.status != "pending"):
            return
        message.attempts = stored.attempts
        if message.error is None or message.attempts >= MAX_ATTEMPTS:
            message.status = "failed" if message.error else "sent"
            message.next_attempt_ms = tx.now_ms
        else:
            message.next_attempt_ms = tx.now_ms + min(3_600_000, 15_000 * 2**message.attempts)
        await outbox.save(tx, message)
    context.alarm.wake()
