"""Writes notifications into the outbox, and holds back repeats."""

import re
from collections.abc import Sequence
from hashlib import sha256

from ulid import ULID

from ...model.declaration import Notify, Rule
from ...model.fields import NotifyEvent
from ...store import outbox
from ...store.automations import AutomationRow
from ...store.occurrences import OccurrenceRow
from ...store.outbox import Message
from ...store.transaction import Transaction
from ...timing.slots import local_time
from ..context import Settings
from ..runs import recency

_HEADLINES = {
    "failed": "failed",
    "succeeded": "succeeded",
    "recovered": "has recovered",
    "missed": "missed a run",
    "blocked": "is blocked",
}
# A held message gives way to later news on its topic, so the last one sent is always current.
_TOPICS = {"failed": "health", "recovered": "health", "missed": "missed", "blocked": "blocked"}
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
) -> None:
    """Each channel gets one message, for the first of `events` that it asked for."""
    try:
        rule = row.rule
    except ValueError:
        return
    told: set[str] = set()
    for event in events:
        for notify in rule.notify:
            if event in notify.when and notify.channel not in told:
                told.add(notify.channel)
                message = _compose(rule, notify, event, occurrence, remarks, tx.now_ms)
                if event in _TOPICS:
                    message.likeness = _likeness(row, event, occurrence, remarks)
                    await _hold_if_repeated(tx, message, settings.notify_interval_seconds * 1000)
                await outbox.insert(tx, message)


def _compose(
    rule: Rule,
    notify: Notify,
    event: NotifyEvent,
    occurrence: OccurrenceRow | None,
    remarks: str,
    now_ms: int,
) -> Message:
    report = occurrence.read_report() if occurrence else {}
    lines = [f"Automation: {rule.key}"]
    if occurrence:
        slot = local_time(occurrence.scheduled_at_ms, rule.timezone)
        lines += [
            f"Scheduled for: {slot:%Y-%m-%d %H:%M} {rule.timezone}",
            f"Occurrence: {occurrence.occurrence_id} ({occurrence.status})",
            "",
            occurrence.summary,
        ]
    files = {"notebook": report.get("output_path"), **report.get("format_paths", {})}
    return Message(
        notification_id=str(ULID()),
        key=rule.key,
        occurrence_id=occurrence.occurrence_id if occurrence else None,
        channel=notify.channel,
        event=event,
        title=f"{' '.join((rule.title or rule.key).split())} {_HEADLINES[event]}",
        body="\n".join([*lines, "", remarks] if remarks else lines),
        output_path=files["notebook"] or getattr(rule.action, "path", None),
        attachment=files.get(notify.attach or ""),
        merged_count=0,
        release_ms=now_ms,
        next_attempt_ms=now_ms,
    )


def _likeness(
    row: AutomationRow, event: NotifyEvent, occurrence: OccurrenceRow | None, remarks: str
) -> str:
    topic, cause = _TOPICS[event], ""
    if event == "failed" and occurrence:
        topic = "past" if recency.is_past(row, occurrence) else topic
        cell = (occurrence.read_report().get("error") or {}).get("cell")
        cause = f"{cell} {_VARYING.sub('', occurrence.summary)}"
    elif event != "recovered":
        cause = f"{occurrence and occurrence.reason} {_VARYING.sub('', remarks)}"
    return f"{topic}:{event} {sha256(cause.encode()).hexdigest()[:16]}"


async def _hold_if_repeated(tx: Transaction, message: Message, interval_ms: int) -> None:
    topic, released = message.likeness.partition(":")[0], []
    for earlier in await outbox.released_since(
        tx, message.key, message.channel, tx.now_ms - interval_ms
    ):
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
