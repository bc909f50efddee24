"""What the operations on channels take and give. No record has a place for a URL."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from .base import Record
from .params import Request

MAX_URL_CHARACTERS = 8192


# Neither check quotes what it was given, since people put the URL in the wrong place.
def _check_name(name: Any) -> str:
    if not isinstance(name, str) or not re.fullmatch(r"\w([\w .-]{0,62}[\w.-])?", name):
        raise ValueError(
            "This is not a channel's name. Use up to 64 letters, digits, spaces and . _ -, "
            "starting with a letter or digit, such as team-chat."
        )
    return name


def _check_url(url: Any) -> str:
    if not isinstance(url, str) or not (url := url.strip()):
        raise ValueError("This is empty, or is not text. Give one Apprise URL.")
    if len(url) > MAX_URL_CHARACTERS:
        raise ValueError(f"This has over {MAX_URL_CHARACTERS:,} characters. Give one Apprise URL.")
    if not url.isprintable():
        raise ValueError("This holds a line break or an invisible character. Copy it again.")
    return str(url)


class RemoveChannel(Request):
    name: Annotated[str, BeforeValidator(_check_name)] = Field(
        description="The channel's name, which `notify` uses."
    )


class SetChannel(RemoveChannel):
    # Excluded from dumps, so that it reaches no event and no receipt, even as a hash.
    url: Annotated[str, BeforeValidator(_check_url)] = Field(
        description="An Apprise URL, or a webhook address from Slack or Teams. It is never shown.",
        exclude=True,
        repr=False,
        json_schema_extra={"writeOnly": True},
    )


class Channel(Record):
    name: str
    service: str | None  # Apprise's name for it. None if the URL cannot be opened.
    is_mail: bool
    is_configured: bool
    used_by: list[str]
    unsent_messages: int
    problem: str | None  # Why it cannot be opened, or why a message that still waits was refused.


class UnavailableChannel(Record):
    """One that is stored and not used, or that an automation names and the server lacks."""

    name: str
    reason: str
    is_stored: bool
    used_by: list[str]


class ChannelList(Record):
    channels: list[Channel]
    unavailable: list[UnavailableChannel]
    may_set: bool


class ChannelSet(Record):
    name: str
    service: str
    is_mail: bool
    replaced: bool
    warnings: list[str]


class ChannelRemoved(Record):
    name: str
    dropped_messages: int
