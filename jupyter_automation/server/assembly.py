"""Builds an engine from a server's configuration."""

import asyncio
import getpass
import logging
import os
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jupyter_client.manager import AsyncKernelManager

from ..actions.notebook.site_start import managers_of_site, starts_every_kernel
from ..actions.workspace import Workspace
from ..engine.context import Context, Settings
from ..engine.executors.configured import executor_for
from ..engine.executors.local import LocalExecutor
from ..engine.loop import Engine
from ..engine.site.rules import SiteRules
from ..exchange.outputs import RUNS
from ..forking.pool import ForkPool
from ..hub.protocol import BRIEFING_VARIABLE, SERVICE_VARIABLE, read_briefing
from ..model.durations import duration_ms
from ..model.errors import AutomationError, suggestion
from ..model.operations import NEVER_AUTOMATED, OPERATIONS
from ..model.site import SiteLimits, limits_of, read_limits
from ..service.steps import ServedEngine
from ..store import automations
from ..store.opening import open_store, secrets_of
from ..store.presence import default_path
from . import monitoring
from .held_kernels import HeldKernels
from .site import apply_standing, public_address
from .startup import file_manager, workspace_root

if TYPE_CHECKING:
    from .app import AutomationApp
    from .under_hub import HubLink


def assemble(app: "AutomationApp", clock: Callable[[], int]) -> Engine:
    server: Any = app.serverapp
    logging.getLogger("jupyter_automation").parent = server.log
    home, root, owner = Path(server.data_dir, "automation"), workspace_root(server), _owner()
    for name in {*(app.agent_actions or ())} - OPERATIONS.keys():
        app.log.warning("agent_actions: There is no %r. %s", name, suggestion(name, OPERATIONS))
    for name in {*(app.agent_actions or ())} & {*NEVER_AUTOMATED}:
        app.log.warning("agent_actions: No agent may %s. Leave it out.", name)
    opens_files = "lab/tree" if "jupyterlab" in server.extension_manager.extensions else "files"
    briefing = read_briefing()
    site = SiteRules(default_notify=briefing.get("defaultNotify") or app.default_notify or None)
    apply_standing(site, briefing, _own_limits(app))
    settings = Settings(
        owner=owner,
        attempts_folder=home / "attempts",
        engine_enabled=app.engine_enabled,
        internal_timer=app.internal_timer,
        max_concurrent_runs=app.max_concurrent_runs,
        max_held_kernels=app.max_held_kernels,
        max_hold_ms=duration_ms(app.max_hold),
        channels=_channels(app),
        user_channels=app.user_channels,
        notify_interval_seconds=app.notify_interval_seconds,
        history_limit=app.history_limit,
        receipt_days=app.receipt_days,
        agent_tool_enabled=app.agent_tool_enabled,
        agent_actions=app.agent_actions,
        is_under_hub="JUPYTERHUB_API_URL" in os.environ,
        is_woken=bool(os.environ.get(SERVICE_VARIABLE)),
        rendering={"chromium": list(app.chromium), "seconds": app.render_seconds},
        link_prefix=f"{public_address(app.public_url, server).rstrip('/')}/{opens_files}/",
        site=site,
    )
    workspace = Workspace(
        root,
        server.kernel_spec_manager,
        lambda: str(server.kernel_manager.default_kernel_name),
        secrets=_secrets(app),
        unsupported=_unsupported(server),
        no_tools=_no_tools(server),
        kernel_manager=server.kernel_manager,
        contents_manager=server.contents_manager,
    )
    store = open_store(_store_url(app), owner, root, clock)
    can_fork = app.kernel_start == "auto" and sys.platform == "linux"
    local = LocalExecutor(workspace.environment, ForkPool(app.warm_seconds) if can_fork else None)
    executors = {name: executor_for(name, given, root) for name, given in app.executors.items()}
    return ServedEngine(Context(settings, store, workspace, store.now_ms, local, executors))


def lend_kernels(app: "AutomationApp", engine: Engine) -> HeldKernels:
    held = HeldKernels(app.serverapp)
    engine.attach_kernel = held.attach
    return held


async def connect(app: "AutomationApp", engine: Engine) -> "HubLink | None":
    """To the server's metrics and events, and to the hub if there is one."""
    server: Any = app.serverapp
    monitoring.record_changes(engine, server.event_logger)
    monitoring.measure(engine)
    if "JUPYTERHUB_API_URL" not in os.environ or not app.engine_enabled:
        return None
    under_hub = await asyncio.to_thread(import_module, ".under_hub", __package__)
    link: HubLink = under_hub.HubLink(engine, server, app.store_url, _own_limits(app))
    await link.prepare()
    link.start()
    return link


async def has_automations(app: "AutomationApp", root: Path) -> bool:
    store = open_store(_store_url(app), _owner(), root, app._now_ms)
    try:
        async with store.read() as tx:
            return bool(await automations.page(tx, None, "", 1))
    except AutomationError:  # The store is away, so go by what runs have left there.
        return (root / RUNS).is_dir()
    finally:
        await store.close()


def _own_limits(app: "AutomationApp") -> SiteLimits:
    return limits_of(read_limits(app.limits), _owner(), [])


def _channels(app: "AutomationApp") -> dict[str, str]:
    return {**app.channels, **read_briefing().get("channels", {})}


def _store_url(app: "AutomationApp") -> str:
    server: Any = app.serverapp
    return app.store_url or f"sqlite:///{default_path(Path(server.data_dir)).absolute()}"


def _unsupported(server: Any) -> str | None:
    if server.gateway_config.gateway_enabled:
        return (
            "This server's kernels run behind a kernel gateway, which automations do not support. "
            "Use a server that starts its own kernels, with a provisioner for remote ones."
        )
    if file_manager(server) is None:
        return (
            "This server's contents manager does not keep notebooks as files, which automations "
            "do not support. Use a server with a FileContentsManager, such as the default one."
        )
    managers = managers_of_site(server.kernel_manager)
    if managers and not issubclass(managers[1], AsyncKernelManager):
        return (
            f"This server's {managers[1].__name__} is synchronous, which automations do not "
            "support. Derive it from ServerKernelManager."
        )
    return None


def _no_tools(server: Any) -> str | None:
    """A tool is a plain process, which only a terminal would otherwise give."""
    if server.terminals_enabled or not starts_every_kernel(server.kernel_manager):
        return None
    return (
        "This server has no terminals and starts kernels in its own way, so a tool would run "
        "outside their sandbox. Run the command from a notebook."
    )


def _secrets(app: "AutomationApp") -> set[str]:
    hubs = (os.environ.get(name, "") for name in ("JUPYTERHUB_API_TOKEN", BRIEFING_VARIABLE))
    channels = *app.channels.values(), *_channels(app).values()
    return {*secrets_of(app.store_url), app.trigger_token, *hubs, *channels} - {""}


def _owner() -> str:
    if "JUPYTERHUB_API_URL" in os.environ:
        if user := os.environ.get("JUPYTERHUB_USER"):
            return user
        raise AutomationError(
            "forbidden", "This server is under a hub that names no user. Set JUPYTERHUB_USER."
        )
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return str(os.getuid())
