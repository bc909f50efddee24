"""What an administrator calls from `jupyterhub_config.py`."""

import asyncio
import inspect
import json
import re
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from traitlets.config import Config
from traitlets.config.loader import LazyConfigValue

from .plan import Pace
from .protocol import (
    ACCESS_SCOPE,
    BRIEFING_VARIABLE,
    NAME,
    OLDER_SERVICE_SCOPES,
    SERVICE_SCOPES,
    SERVICE_VARIABLE,
    STOP_SCOPE,
    write_briefing,
)

_LEAST_SECRET_LENGTH = 32
_FAILURE_LIMIT = "consecutive_failure_limit"
_provisioning = asyncio.Lock()  # PostgreSQL refuses simultaneous changes to one role.


def configure(
    c: Config,
    *,
    url: str = "http://127.0.0.1:10202",
    listen_ip: str | None = None,
    state_folder: str | Path = "jupyter-automation-wakeups",
    lead_seconds: float = Pace.lead_seconds,
    spawn_seconds: float = Pace.spawn_seconds,
    max_starting: int = Pace.max_starting,
    max_lead_seconds: float = Pace.max_lead_seconds,
    database_url: str | None = None,
    database_secret: str | None = None,
    limits: Mapping[str, Mapping[str, Any]] | None = None,
    channels: Mapping[str, str] | None = None,
    default_notify: str | None = None,
    public_url: str | None = None,
) -> None:
    """Add the wake-up service. Call it last, since it adds to what the file has set so far.

    Args:
        c: The hub's configuration.
        url: The service's address, as the proxy and users' servers reach it.
        listen_ip: The address to listen on, if that is not the host in `url`.
        state_folder: Where wake-ups are remembered across restarts.
        lead_seconds: How long before its slot a server is started, at least.
        spawn_seconds: How long a start takes. With `max_starting`, it spreads a crowd.
        max_starting: Starts under way at once. Keep it below `concurrent_spawn_limit`.
        max_lead_seconds: How early a server may be started, however large the crowd.
        database_url: PostgreSQL, as a role that may create roles and schemas. Each user then
            gets a role and a schema at spawn. Users never see this URL.
        database_secret: At least 32 random characters, from which users' passwords derive.
        limits: `min_interval`, `max_automations`, `max_run` and `max_memory`, for `default`,
            `group:NAME` or `user:NAME`.
        channels: Apprise URLs by name, for every user. `{user}` stands for the user's name.
        default_notify: The channel that hears of trouble with automations that name none.
        public_url: The hub's address, for links in messages, if `JupyterHub.public_url` is unset.
    """
    major = _require_hub()
    from ..model.site import read_limits
    from .spawning import Site, brief

    pace = Pace(lead_seconds, spawn_seconds, max_starting, max_lead_seconds)
    if not url.startswith("http://"):
        raise ValueError("url: Give the service's address as http://host:port.")
    if public_url is not None and not str(public_url).startswith(("http://", "https://")):
        raise ValueError("public_url: Give the hub's address, such as https://hub.example.org.")
    if database_url:
        _check_database(database_url, database_secret or "")
    table = read_limits({} if limits is None else limits)
    _check_channels({} if channels is None else channels, default_notify)
    site = Site(
        url,
        Path(state_folder).absolute(),
        table,
        dict(channels or {}),
        default_notify,
        public_url,
        _culler_warnings(c, "cull-users", "deletes idle users"),
        _culler_warnings(c, "remove-named-servers", "deletes idle named servers"),
    )
    scopes = SERVICE_SCOPES if major >= 6 else OLDER_SERVICE_SCOPES
    options = {
        "listen_ip": listen_ip,
        "state_folder": str(site.state_folder),
        "pace": asdict(pace),
        "scopes": scopes,
        "limits": table,
        "blocked": sorted(_blocked_users(c)),
        "warnings": [*site.warnings, *site.named_warnings],
    }
    service = {
        "name": NAME,
        "url": url,
        "command": [sys.executable, "-P", "-m", "jupyter_automation.hub", json.dumps(options)],
        "oauth_no_confirm": True,
        "oauth_client_allowed_scopes": ["list:users"],
        **({"timeout": 120} if major >= 6 else {}),  # The hub exits if it is slower to answer.
    }
    c.JupyterHub.services = [*_value(c.JupyterHub, "services", []), service]
    _grant(c, scopes, has_extra_scopes=major >= 6)

    for message in (*site.warnings, *site.named_warnings):
        warnings.warn(message, stacklevel=2)
    if any(_value(each, _FAILURE_LIMIT, 0) for each in _sections(c, _FAILURE_LIMIT)):
        warnings.warn(
            f"Spawner.{_FAILURE_LIMIT} is set, so repeated tries to wake one broken server "
            "would make the hub exit. Set it to 0.",
            stacklevel=2,
        )

    async def prepare(spawner: Any) -> None:
        former = await brief(spawner, site)
        if database_url:
            await provision_store(spawner, database_url, database_secret or "", former_names=former)

    for section in _sections(c, "pre_spawn_hook"):
        section.pre_spawn_hook = _chained(_value(section, "pre_spawn_hook", None), prepare)


def _grant(c: Config, service_scopes: Sequence[str], *, has_extra_scopes: bool) -> None:
    hub = c.JupyterHub
    roles = _value(hub, "load_roles", [])
    if not any(each["name"] == "user" and "scopes" in each for each in roles):
        if has_extra_scopes:
            hub.extra_user_scopes = [*_value(hub, "extra_user_scopes", []), ACCESS_SCOPE]
        else:
            own: dict[str, Any] = next((each for each in roles if each["name"] == "user"), {})
            others = [each for each in roles if each is not own]
            roles = [own | {"name": "user", "scopes": ["self"]}, *others]
    role = {"name": f"{NAME}-service", "scopes": list(service_scopes), "services": [NAME]}
    hub.load_roles = [*map(_with_access, roles), role]
    server_role: dict[str, Any] = next((each for each in roles if each["name"] == "server"), {})
    default_scopes = server_role.get("scopes", ["users:activity!user", "access:servers!server"])
    for section in _sections(c, "server_token_scopes"):
        scopes = _value(section, "server_token_scopes", [])
        section.server_token_scopes = _token_scopes(scopes, default_scopes)


async def provision_store(
    spawner: Any, database_url: str, database_secret: str, *, former_names: Sequence[str] = ()
) -> None:
    """For a `pre_spawn_hook`: give the user a PostgreSQL role and schema, and the server its URL.

    If the database is down the server still starts, and its `status` names the fault.
    A user who has no schema gets that of the first of their `former_names` to have one.
    """
    _check_database(database_url, database_secret)
    from ..model.errors import AutomationError
    from ..store import roles
    from .spawning import set_variable

    arguments = database_url, database_secret, spawner.user.name
    set_variable(spawner, "JUPYTER_AUTOMATION_STORE_URL", roles.user_url(*arguments))
    if former_names and SERVICE_VARIABLE not in spawner.environment:  # Or it has been told.
        set_variable(spawner, BRIEFING_VARIABLE, write_briefing({"formerNames": [*former_names]}))
    try:
        async with asyncio.timeout(15), _provisioning:
            await asyncio.to_thread(roles.provision, *arguments, former_names)
    except (AutomationError, TimeoutError) as error:
        cause = str(error) or "The database is too slow."
        spawner.log.error("The store of %s could not be provisioned: %s", spawner.user.name, cause)


def _require_hub() -> int:
    """Returns its major version."""
    try:
        major, minor = map(int, re.findall(r"\d+", version("jupyterhub"))[:2])
    except PackageNotFoundError:
        raise ImportError(
            "This needs JupyterHub. Run: pip install 'jupyter-automation[hub]'"
        ) from None
    if (major, minor) < (4, 1):
        raise ImportError(f"This needs JupyterHub 4.1 or later, not {major}.{minor}. Upgrade it.")
    return major


def _check_channels(channels: Any, default_notify: str | None) -> None:
    from ..model.errors import suggestion

    if not isinstance(channels, Mapping):
        raise ValueError("channels: Give a mapping of names to Apprise URLs.")
    for name, url in channels.items():
        if not (isinstance(name, str) and 0 < len(name) <= 200 and "://" not in name):
            raise ValueError("channels: Give each channel a short name, and its URL as the value.")
        if not isinstance(url, str) or "://" not in url:
            raise ValueError(f"channels.{name}: Give an Apprise URL, such as mailto://….")
        if re.search(r"\{(?!user\})\w+\}", url):
            raise ValueError(f"channels.{name}: Only {{user}} is filled in. Remove the others.")
    if default_notify is not None and default_notify not in channels:
        remedy = suggestion(str(default_notify), channels)
        raise ValueError(f"default_notify: This is not one of channels. {remedy}")


def _culler_warnings(c: Config, flag: str, effect: str) -> list[str]:
    commands = (each.get("command", []) for each in _value(c.JupyterHub, "services", []))
    words = [w for each in commands for w in (each.split() if isinstance(each, str) else each)]
    pattern = rf"--{flag.replace('-', '[-_]')}(=(?!(false|f|0)$).*)?"
    if not any(re.fullmatch(pattern, str(word), re.IGNORECASE) for word in words):
        return []
    return [
        f"The hub's culler has --{flag}, so it {effect}, and their schedules then stop. "
        "The hub's administrator should remove that option."
    ]


def _blocked_users(c: Config) -> set[str]:
    sections = (each for each in c.values() if isinstance(each, Config))
    return {name for each in sections for name in _value(each, "blocked_users", set())}


def _check_database(url: str, secret: str) -> None:
    if len(secret) < _LEAST_SECRET_LENGTH:
        raise ValueError("database_secret: This is too short. Use: openssl rand -hex 32")
    try:
        from ..store import roles
    except ImportError:
        raise ImportError(
            "PostgreSQL needs psycopg. Run: pip install 'jupyter-automation[postgres]'"
        ) from None
    roles.user_url(url, secret, "")


def _value(section: Config, name: str, default: Any) -> Any:
    value = section.get(name, default)
    return value.get_value(default) if isinstance(value, LazyConfigValue) else value


def _sections(c: Config, trait: str) -> Iterator[Config]:
    """A subclass's own setting would hide the one on `Spawner`."""
    yield c.Spawner
    for name, section in c.items():
        if name != "Spawner" and isinstance(section, Config) and trait in section:
            yield section


def _with_access(role: dict[str, Any]) -> dict[str, Any]:
    is_redefined = role["name"] == "user" and "scopes" in role
    return role | {"scopes": [*role["scopes"], ACCESS_SCOPE]} if is_redefined else role


def _token_scopes(given: Any, default: list[str]) -> Any:
    """Asynchronous only if `given` is: while it waits here, the hub can roll a spawn back."""
    if callable(given):
        return lambda spawner: _token_scopes(given(spawner), default)

    async def later() -> Any:
        return _token_scopes(await given, default)

    return (
        later() if inspect.isawaitable(given) else [*(given or default), ACCESS_SCOPE, STOP_SCOPE]
    )


def _chained(*hooks: Callable[[Any], Any] | None) -> Callable[[Any], Any]:
    async def hook(spawner: Any) -> None:
        for each in filter(None, hooks):
            if inspect.isawaitable(result := each(spawner)):
                await result

    return hook
