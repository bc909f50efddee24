"""What users' servers, the hub and the wake-up service agree on. Every server imports this."""

import json
import os
import ssl
from base64 import urlsafe_b64decode, urlsafe_b64encode
from http.client import HTTPException
from typing import TYPE_CHECKING, Any, TypedDict, cast
from urllib import request
from urllib.parse import urlencode

if TYPE_CHECKING:
    import httpx

NAME = "automation"
SERVICE_VARIABLE = "JUPYTER_AUTOMATION_HUB_SERVICE"
BRIEFING_VARIABLE = "JUPYTER_AUTOMATION_HUB_BRIEFING"
ACCESS_SCOPE = f"access:services!service={NAME}"
STOP_SCOPE = "delete:servers!server"
SERVICE_SCOPES = ("start:servers", "read:servers")
OLDER_SERVICE_SCOPES = ("servers",)  # Before JupyterHub 6, no narrower scope starts a server.
WAKEUP_PATH = "api/wakeup"
STANDING_PATH = "api/standing"


class Standing(TypedDict, total=False):
    """What holds for a user. A server is told as it starts, and in the reply to each report."""

    limits: dict[str, Any]
    suspension: dict[str, Any] | None
    liftedMs: int


class Briefing(Standing, total=False):
    """What the hub tells a server as it starts it. An older hub tells it nothing."""

    isWoken: bool
    channels: dict[str, str]
    defaultNotify: str | None
    publicUrl: str | None
    formerNames: list[str]
    groups: list[str]
    scopes: list[str]  # The owner's, of those that an authorizer may ask for.
    warnings: list[str]


def write_briefing(briefing: Briefing) -> str:
    """Not plain JSON: some spawners fill in braces, and some pass variables through a shell."""
    return urlsafe_b64encode(json.dumps(briefing).encode()).decode()


def read_briefing() -> Briefing:
    text = os.environ.get(BRIEFING_VARIABLE)
    return cast(Briefing, json.loads(urlsafe_b64decode(text))) if text else {}


def may_have_wakeup() -> bool:
    """Whether the service would wake this server. Any doubt is a yes. Imports no HTTP library."""
    if not os.environ.get(SERVICE_VARIABLE):
        return False
    briefing = read_briefing()
    if briefing.get("isWoken") or briefing.get("formerNames"):
        return True
    query = urlencode({"server": os.environ.get("JUPYTERHUB_SERVER_NAME", "")})
    try:
        return _ask(f"{WAKEUP_PATH}?{query}", _authorization())["dueAtMs"] is not None
    except (OSError, HTTPException, ValueError, KeyError):
        return True


def why_runs_must_end(watch_key: str) -> str | None:
    """By a key that outlasts the server's token, and is good for only this. Any doubt is a no."""
    try:
        return cast(str | None, _ask(STANDING_PATH, {"Authorization": f"key {watch_key}"})["why"])
    except (OSError, HTTPException, ValueError, KeyError):
        return None


def _ask(path: str, headers: dict[str, str]) -> Any:
    asked = request.Request(f"{os.environ[SERVICE_VARIABLE]}{path}", headers=headers)
    with request.build_opener(request.ProxyHandler({})).open(asked, timeout=5) as reply:
        return json.load(reply)


def _authorization() -> dict[str, str]:
    return {"Authorization": f"token {os.environ.get('JUPYTERHUB_API_TOKEN', '')}"}


def hub_client() -> "httpx.AsyncClient":
    """With the token, and any certificates, that the hub gave this process."""
    import httpx

    tls = ssl.create_default_context(cafile=os.environ.get("JUPYTERHUB_SSL_CLIENT_CA") or None)
    if certificate := os.environ.get("JUPYTERHUB_SSL_CERTFILE"):
        tls.load_cert_chain(certificate, os.environ.get("JUPYTERHUB_SSL_KEYFILE"))
    return httpx.AsyncClient(
        base_url=os.environ["JUPYTERHUB_API_URL"],
        headers=_authorization(),
        verify=tls,
        trust_env=False,
        timeout=30,
        limits=httpx.Limits(max_connections=None),
    )


def complaint_in(response: "httpx.Response") -> str:
    try:
        return str(response.json()["message"])[:500].rstrip(".")
    except (ValueError, KeyError, TypeError):
        return f"HTTP {response.status_code}"
