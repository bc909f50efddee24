"""Runs in the hub as it starts a server, and tells that server what holds for its user."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jupyterhub.orm import Service
from jupyterhub.scopes import get_scopes_for
from tornado import web

from ..model.site import Table
from .accounts import Account, standing_of, stored_account
from .names import Names
from .protocol import BRIEFING_VARIABLE, NAME, SERVICE_VARIABLE, Briefing, write_briefing


@dataclass(frozen=True)
class Site:
    """`configure` documents these."""

    url: str
    state_folder: Path
    limits: Table
    channels: Mapping[str, str]
    default_notify: str | None
    public_url: str | None
    warnings: Sequence[str]
    named_warnings: Sequence[str]  # Of what befalls only named servers.


async def brief(spawner: Any, site: Site) -> list[str]:
    """Returns the user's former names."""
    user, asker = spawner.user, getattr(spawner.handler, "current_user", None)
    name, groups = user.name, sorted(group.name for group in user.groups)
    is_woken = isinstance(asker, Service) and asker.name == NAME
    is_blocked = name in spawner.authenticator.blocked_users
    scopes = [s for s in get_scopes_for(user.orm_user) if s.startswith(("custom:", "access:serv"))]
    person = f"{user.id} {user.created}"  # A database may give a deleted user's id to the next.
    former, account = await asyncio.to_thread(_recall, site.state_folder, person, name, spawner.log)
    standing = standing_of(replace(account, groups=groups), site.limits, is_blocked=is_blocked)
    if is_woken and (suspension := standing["suspension"]):
        raise web.HTTPError(403, "%s", suspension["reason"])
    briefing: Briefing = {
        **standing,
        "isWoken": is_woken,
        "channels": {
            k: v.replace("{user}", quote(name, safe="")) for k, v in site.channels.items()
        },
        "defaultNotify": site.default_notify,
        "publicUrl": site.public_url,
        "formerNames": former,
        "groups": groups,
        "scopes": sorted(scopes),
        "warnings": [*site.warnings, *(site.named_warnings if spawner.name else [])],
    }
    prefix = f"{spawner.hub.base_url.removesuffix('hub/')}services/{NAME}/"
    set_variable(spawner, SERVICE_VARIABLE, site.url.rstrip("/") + prefix)
    set_variable(spawner, BRIEFING_VARIABLE, write_briefing(briefing))
    return former


def _recall(state_folder: Path, person: str, name: str, log: Any) -> tuple[list[str], Account]:
    """A full disk here is no reason to keep anybody from their server."""
    names, former, found = Names(state_folder), [], []
    try:
        names.note(person, name)
    except OSError as error:
        log.error("The name of %s could not be noted in %s: %s", name, state_folder, error)
    try:
        former = names.former(name)
        found = [each for n in (name, *former) if (each := stored_account(state_folder, n))]
    except OSError as error:  # The reply to its first report tells the server the same.
        log.error("%s cannot be read: %s", state_folder, error)
    account = max(found, key=lambda each: bool(each.reason), default=Account(name))
    return former, replace(account, user=name)


def set_variable(spawner: Any, name: str, value: str) -> None:
    spawner.environment = {**spawner.environment, name: value}  # Spawners may share a mapping.
