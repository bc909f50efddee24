"""Sends one message to one channel, through Apprise. A channel's URL is a secret."""

import logging
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ...exchange.threads import in_own_thread
from ...model.errors import quoted, suggestion

INSTALL = "Notifications need Apprise. Run: pip install 'jupyter-automation[notify]'"
_FOR_WEBHOOKS = "For a webhook, write json:// for http://, and jsons:// for https://."
MAX_ATTACHMENT_BYTES = 20 * 1024 * 1024
# Chat services colour a message by this.
_TONES = {
    **dict.fromkeys(["failed", "blocked"], "failure"),
    **dict.fromkeys(["succeeded", "recovered"], "success"),
    "missed": "warning",
}


def unknown_channel(channels: Mapping[str, str], name: str) -> str | None:
    if name in channels:
        return None
    return (
        f"No channel is called {quoted(name)}. {suggestion(name, channels)} "
        "Add it to c.AutomationApp.channels in jupyter_server_config.py, and restart the server."
    )


def channel_problem(channels: Mapping[str, str], name: str) -> str | None:
    """What would stop any message, found without sending one."""
    try:
        _open(channels, name)
    except LookupError as problem:
        return str(problem)
    return None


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
            lambda: _send(_open(channels, name), title, body, attachment, event)
        )
    except LookupError as problem:
        texts = Sent(str(problem))
    except Exception as error:
        texts = Sent(f"Apprise failed with {type(error).__name__}.")
    return Sent(*(text and _without_secrets(text, channels.get(name, "")) for text in texts))


def _open(channels: Mapping[str, str], name: str) -> Any:
    if problem := unknown_channel(channels, name):
        raise LookupError(problem)
    try:
        import apprise
    except ImportError:
        raise LookupError(INSTALL) from None
    logging.getLogger("apprise").propagate = False  # Its log can quote the URL.
    notifier = apprise.Apprise(asset=apprise.AppriseAsset(async_mode=False, app_id="Jupyter"))
    if not notifier.add(channels[name]):
        is_web = channels[name].lower().startswith("http")
        remedy = _FOR_WEBHOOKS if is_web else "Correct it."
        raise LookupError(f"Apprise does not accept the URL of channel {name}. {remedy}")
    return notifier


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


def _without_secrets(text: str, url: str) -> str:
    for part in re.split(r"[/:@?&=]", url.partition("://")[2]):
        if len(part) >= 6 and not re.fullmatch(r"[\d.]+|localhost", part):
            text = text.replace(part, "…")
    return text
