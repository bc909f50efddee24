"""What this server takes from its site: its rules, its public address, and who its owner is."""

import json
import os
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from jupyter_server.auth import AllowAllAuthorizer, User

from ..engine.site.rules import SiteRules
from ..hub.protocol import Standing, read_briefing
from ..model.site import SiteLimits, Suspension, strictest

NO_PUBLIC_URL = (
    "Links in messages have no host, since the hub's address is not known. "
    "Ask the hub's administrator to give configure a public_url."
)


def apply_standing(site: SiteRules, standing: Standing, own_limits: SiteLimits) -> bool:
    """Returns whether anything has changed."""
    before, suspension = replace(site), standing.get("suspension")
    site.limits = strictest(own_limits, SiteLimits.model_validate(standing.get("limits", {})))
    site.suspension = Suspension.model_validate(suspension) if suspension else None
    site.lifted_ms = standing.get("liftedMs", 0)
    return site != before


def public_address(given: str, server: Any) -> str:
    """Under a hub, one setting serves all users, so it names the hub and not this server."""
    if "JUPYTERHUB_API_URL" not in os.environ:
        return given or server.connection_url
    if "/user/" in given or "/user-redirect" in given:
        return given
    variables = ("JUPYTERHUB_PUBLIC_URL", "JUPYTERHUB_HOST")
    known = given, read_briefing().get("publicUrl"), *map(os.environ.get, variables)
    address = urlsplit(next(filter(None, known), ""))
    origin = f"{address.scheme}://{address.netloc}" if address.netloc else ""
    return f"{origin}{server.base_url}"


async def owner_as_user(handler: Any, owner: str) -> User:
    """For a client that holds our own secret. A hub's authorizers read `hub_user`.

    It has what the hub gave the owner as this server started, and what the server's token has,
    since whoever can read the secret can read that too.
    """
    user = User(owner)
    hub_auth = getattr(handler.identity_provider, "hub_auth", None)
    if hub_auth and type(handler.authorizer) is not AllowAllAuthorizer:
        briefing = read_briefing()
        known: dict[str, Any] = {}
        with suppress(Exception):  # While the hub is down, the rest will do.
            known = await hub_auth.user_for_token(hub_auth.api_token, sync=False) or {}
        scopes = {*known.get("scopes", []), *briefing.get("scopes", [])}
        scopes |= {*json.loads(os.environ.get("JUPYTERHUB_OAUTH_ACCESS_SCOPES", "[]"))}
        assumed = {"kind": "user", "admin": False, "groups": briefing.get("groups", [])}
        vars(user)["hub_user"] = assumed | known | {"name": owner, "scopes": sorted(scopes)}
    return user
