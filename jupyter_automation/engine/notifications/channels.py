"""Finds a channel by its name, and opens it with Apprise. A channel's URL is a secret."""

import re
from collections.abc import Mapping
from typing import Any, NoReturn
from urllib.parse import unquote

from ...model.errors import quoted, suggestion
from ...store import channels as stored_channels
from ...store.transaction import Transaction
from ..context import Context, Settings
from . import apprise_log

INSTALL = "Notifications need Apprise. Run: pip install 'jupyter-automation[notify]'"
ASK_TO_CONFIGURE = "Ask the server's administrator to add it to AutomationApp.channels."
_HOW_TO_ADD = "Add it in the dashboard's Channels tab, or with jupyter automation set-channel."
_FOR_WEBHOOKS = "For a webhook, write json:// for http://, and jsons:// for https://."


class Channels(dict[str, str]):
    """The URLs that are in force, by name. Asking for another raises a `LookupError` for users."""

    def __init__(self, settings: Settings, stored: Mapping[str, str]) -> None:
        super().__init__({**(stored if settings.user_channels else {}), **settings.channels})
        self.configured, self.stored = set(settings.channels), set(stored)
        self.may_set = settings.user_channels

    def __missing__(self, name: str) -> NoReturn:
        remedy = _HOW_TO_ADD if self.may_set else ASK_TO_CONFIGURE
        if name in self.stored:
            cause = f"The channel {name} is not used, since this server has user_channels off."
        elif "://" in name:
            cause = "This is a URL, where a channel's name belongs."
        else:
            cause = f"No channel is called {quoted(name)}. {suggestion(name, self)}"
        raise LookupError(f"{cause} {remedy}")

    def __repr__(self) -> str:
        return f"<Channels {sorted(self)}>"


async def read_channels(context: Context, tx: Transaction) -> Channels:
    """From the store each time, since another server may have changed them."""
    stored = await stored_channels.urls(tx)
    context.workspace.channel_urls[:] = stored.values()
    return Channels(context.settings, stored)


async def known_channels(context: Context) -> Channels:
    async with context.store.read() as tx:
        return await read_channels(context, tx)


def unknown_channel(channels: Mapping[str, str], name: str) -> str | None:
    try:
        channels[name]
    except LookupError as problem:
        return str(problem)
    return None


def open_channel(channels: Mapping[str, str], name: str) -> Any:
    """Raises a `LookupError` that says what would stop any message."""
    url = channels[name]
    try:
        import apprise
    except ImportError:
        raise LookupError(INSTALL) from None
    apprise_log.prepare()
    notifier = apprise.Apprise(asset=apprise.AppriseAsset(async_mode=False, app_id="Jupyter"))
    try:
        is_accepted = notifier.add(url)
    except Exception:  # A service's parser has failed, and its error may quote the URL.
        is_accepted = False
    if not is_accepted:
        raise LookupError(f"Apprise does not accept the URL of channel {name}. {_remedy(url)}")
    for service in notifier:
        if (
            service.schema.startswith("mailto")
            and not f"{service.user}{service.password}".isascii()
        ):
            from .smtp_login import allow_any_character

            allow_any_character(service)
    return notifier


def _remedy(url: str) -> str:
    from apprise.plugins import N_MGR

    scheme, has_scheme, _ = url.lower().partition("://")
    if not has_scheme:
        return "Start it with its service, such as mailtos:// or slack://."
    if scheme == "msteams" or ".webhook.office.com/" in url:
        return "It has no Office 365 connectors: give the address of a Teams Workflows webhook."
    if re.match(r"https://(hooks\.slack|[^/]*\.(logic\.azure|powerplatform)\.)", url):
        return "Copy the webhook's whole address again."
    if scheme in ("http", "https"):
        return _FOR_WEBHOOKS
    if scheme not in N_MGR:
        return "It knows no such service: check what comes before ://."
    service = N_MGR[scheme]
    if not service.enabled:
        return f"Install what Apprise needs for {service.service_name}."
    return f"Check its parts for {service.service_name}, and percent-encode any @ : / ? # in them."


def is_mail(service: Any) -> bool:
    return "cc" in service.template_args or "bcc" in service.template_args


def without_secrets(text: str, url: str) -> str:
    rest = url.partition("://")[2]
    parts = [
        part
        for part in re.split(r"[/:@?&=]", rest)
        if len(part) >= 6 and not re.fullmatch(r"[\d.]+|localhost", part)
    ]
    # A service that quotes a part has decoded it, and Apprise decodes some twice.
    spellings = {each for p in parts for each in (p, unquote(p), unquote(unquote(p)))}
    for spelling in sorted(spellings, key=len, reverse=True):
        if len(spelling) >= 4:
            text = text.replace(spelling, "…")
    return text
