"""Finds a channel by its name, and opens it with Apprise. A channel's URL is a secret."""

import logging
import re
from collections.abc import Mapping
from typing import Any

from ...model.errors import quoted, suggestion

INSTALL = "Notifications need Apprise. Run: pip install 'jupyter-automation[notify]'"
_FOR_WEBHOOKS = "For a webhook, write json:// for http://, and jsons:// for https://."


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
        open_channel(channels, name)
    except LookupError as problem:
        return str(problem)
    return None


def open_channel(channels: Mapping[str, str], name: str) -> Any:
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


def without_secrets(text: str, url: str) -> str:
    for part in re.split(r"[/:@?&=]", url.partition("://")[2]):
        if len(part) >= 6 and not re.fullmatch(r"[\d.]+|localhost", part):
            text = text.replace(part, "…")
    return text
