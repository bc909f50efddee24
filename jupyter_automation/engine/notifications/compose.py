"""Writes notifications into the outbox, and holds back repeats."""

import re
from collections.abc import Sequence
from hashlib import sha256

from ulid import ULID

from ...model.fields import NotifyEvent
from ...model.json_values import JsonObject
from ...model.notify import Notify
from ...store import outbox
from ...store.automations import AutomationRow
from ...store.occurrences import OccurrenceRow
from ...store.outbox import Message
from ...store.transaction import Transaction
from ...timing.slots import local_time
from ..context import Settings
from ..runs import recency
from . import letters
from .letters import News

# A held message gives way to later news on its topic, so the last one sent is always current.
_TOPICS = {"failed": "health", "recovered": "health"}
_TOPICS |= {event: event for event in ("missed", "blocked", "late", "check_failed")}
# Counts, times, ids and temporary names do not make an error another one.
_VARYING = re.compile(r"\w*\d\w*|\btmp\w+")
MAX_UNLIKE = 5  # In one interval. An error that differs every time must not flood a channel.


async def announce(
    tx: Transaction,
    settings: Settings,
    row: AutomationRow,
    events: Sequence[NotifyEvent],
    occurrence: OccurrenceRow | None,
    remarks: str = "",
    detail: JsonObject | None = None,
) -> None:
    """Each channel and list of recipients gets one message, for the first event it asked for."""
    try:
        rule = row.rule
    except ValueError:
        return
    told: set[tuple[str, ...]] = set()
    for event in events:
        # Being blocked is news of the automation, whichever run led to it.
        cause = occurrence.cause if occurrence and event != "blocked" else None
        for notify in rule.notify or settings.site.notify:
            readers = (notify.channel, *sorted(notify.to or []))
            has_cause = not (cause and notify.causes) or cause in (notify.causes or [])
            if event in notify.when and has_cause and readers not in told:
                told.add(readers)
                news = News(rule, event, local_time(tx.now_ms, rule.timezone))
                if occurrence:
                    news = News.of(rule, event, occurrence, detail or {})
                message = message_of(notify, news, remarks, tx.now_ms)
                message.occurrence_id = occurrence.occurrence_id if occurrence else None
                if event in _TOPICS:
                    message.likeness = _likeness(row, event, occurrence, remarks)
                    await _hold_if_repeated(tx, message, settings.notify_interval_seconds * 1000)
                await outbox.insert(tx, message)


def message_of(notify: Notify, news: News, remarks: str, now_ms: int) -> Message:
    subject, text, letter = letters.write(notify, news, remarks)
    linked = news.run.get("output_path") or getattr(news.rule.action, "path", None)
    message = Message(
        notification_id=str(ULID()),
        key=news.rule.key,
        occurrence_id=None,
        channel=notify.channel,
        event=news.event,
        title=subject,
        body=text,
        output_path=None if notify.body and news.is_good else linked,  # Readers have no login.
        attachment=None,
        merged_count=0,
        release_ms=now_ms,
        next_attempt_ms=now_ms,
    )
    if letter.to or letter.files or letter.report or letter.notes:
        message.write_letter(letter)
    return message


def _likeness(
    row: AutomationRow, event: NotifyEvent, occurrence: OccurrenceRow | None, remarks: str
) -> str:
    topic, cause = _TOPICS[event], ""
    if event == "failed" and occurrence:
        topic = "past" if recency.is_past(row, occurrence) else topic
        cell = (occurrence.read_report().get("error") or {}).get("cell")
        cause = f"{cell} {_VARYING.sub('', occurrence.summary)}"
    elif event == "check_failed" and occurrence:
        # One that fails the run stands in for `failed`, so `recovered` must come after it.
        is_failure = occurrence.status == "failed" and not recency.is_past(row, occurrence)
        topic = _TOPICS["failed"] if is_failure else topic
        cause = str([each["passed"] for each in occurrence.read_report()["checks"]])
    elif event != "recovered":
        cause = f"{occurrence and occurrence.reason} {_VARYING.sub('', remarks)}"
    return f"{topic}:{event} {sha256(cause.encode()).hexdigest()[:16]}"


async def _hold_if_repeated(tx: Transaction, message: Message, interval_ms: int) -> None:
    topic, released = message.likeness.partition(":")[0], []
    for earlier in await outbox.released_since(
        tx, message.key, message.channel, tx.now_ms - interval_ms
    ):
        if earlier.read_letter().to != message.read_letter().to:
            continue
        is_held = earlier.status == "pending" and earlier.release_ms > tx.now_ms
        if is_held and earlier.likeness.partition(":")[0] == topic:
            message.merged_count += earlier.merged_count + 1
            earlier.status = "merged"
            await outbox.save(tx, earlier)
        elif earlier.event == message.event and not is_held:
            released.append(earlier)
    for earlier in released:
        if earlier.likeness == message.likeness or len(released) >= MAX_UNLIKE:
            release_ms = min(earlier.release_ms, tx.now_ms) + interval_ms
            message.release_ms = message.next_attempt_ms = max(message.release_ms, release_ms)
