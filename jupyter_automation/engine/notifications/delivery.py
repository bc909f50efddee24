"""Hands one message to one channel."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ...exchange.threads import in_own_thread
from .channels import open_channel, without_secrets

MAX_ATTACHMENT_BYTES = 20 * 1024 * 1024
# Chat services colour a message by this.
_TONES = {
    **dict.fromkeys(["failed", "blocked"], "failure"),
    **dict.fromkeys(["succeeded", "recovered"], "success"),
    "missed": "warning",
}


class Sent(NamedTuple):
    error: str | None = None  # Why it was not delivered.
    warning: str | None = None  # What it lacked, if it was.


async def send(
    channels: Mapping[str, str],
    name: str,
    title: str,
    body: str,
    attachment: Path | None = None,
    event: str = "",
) -> Sent:
    try:
        texts = await in_own_thread(
            lambda: _send(open_channel(channels, name), title, body, attachment, event)
        )
    except LookupError as problem:
        texts = Sent(str(problem))
    except Exception as error:
        texts = Sent(f"Apprise failed with {type(error).__name__}.")
    return Sent(*(text and without_secrets(text, channels.get(name, "")) for text in texts))


def _send(notifier: Any, title: str, body: str, attachment: Path | None, event: str) -> Sent:
    left_out = attachment and _why_not_attached(notifier[0], attachment)
    result = notifier.notify(
        title=title,
        body=f"{body}\n\n{left_out}" if left_out else body,
        body_format="text",
        notify_type=_TONES.get(event, "info"),
        attach=attachment.as_uri() if attachment and not left_out else None,
    )
    complaints = " ".join(entry.message for entry in result.logs())[:500]
    if not result:
        return Sent(error=complaints or "The channel refused it.")
    return Sent(warning=left_out or complaints or None)


def _why_not_attached(service: Any, file: Path) -> str | None:
    if not service.attachment_support:
        return f"{file.name} is not attached: {service.service_name} takes no files."
    if not file.is_file() or file.stat().st_size > MAX_ATTACHMENT_BYTES:
        return f"{file.name} is too large to attach, or has gone."
    return None
