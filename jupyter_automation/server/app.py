"""The extension and its configuration. It imports the rest only once there is something to do."""

import asyncio
import gc
import os
import re
import secrets
import time
from contextlib import ExitStack
from datetime import UTC, datetime
from importlib import import_module
from typing import TYPE_CHECKING, Any

from jupyter_server.extension.application import ExtensionApp
from traitlets import (
    Bool,
    CaselessStrEnum,
    Dict,
    Instance,
    Integer,
    List,
    TraitError,
    Unicode,
    validate,
)

from .. import installation  # noqa: F401  It notes what is installed as the server starts.
from .handler import ApiHandler

if TYPE_CHECKING:
    from ..engine.loop import Engine
    from .held_kernels import HeldKernels
    from .under_hub import HubLink

DORMANT_SECONDS = 15


class AutomationApp(ExtensionApp):
    """Schedules notebooks. Set these traits in `jupyter_server_config.py`."""

    name = "jupyter_automation"

    store_url = Unicode(
        help="`sqlite:///` and an absolute path, or `postgresql://…`. By default "
        "`$JUPYTER_AUTOMATION_STORE_URL`, or else a file in Jupyter's data folder."
    ).tag(config=True)
    engine_enabled = Bool(
        True, help="If false, everything can be managed and nothing executes."
    ).tag(config=True)
    internal_timer = Bool(True, help="If false, schedules are evaluated only by `due`.").tag(
        config=True
    )
    trigger_token = Unicode(
        help="`Authorization: Bearer` with this token opens `POST due`, and nothing else. "
        "By default `$JUPYTER_AUTOMATION_TRIGGER_TOKEN`."
    ).tag(config=True)
    max_concurrent_runs = Integer(
        4, min=1, help="Runs at once, for this workspace on this host."
    ).tag(config=True)
    max_held_kernels = Integer(
        2, min=0, help="Failed runs' kernels held at once, for this workspace on this host."
    ).tag(config=True)
    max_hold = Unicode("24h", help="The longest `holdOnFailure`, such as `90m` or `3d`.").tag(
        config=True
    )
    kernel_start = CaselessStrEnum(
        ["auto", "cold"], "auto", help="`cold` turns the fast start off."
    ).tag(config=True)
    warm_seconds = Integer(
        120,
        min=1,
        help="How long the process that gives runs a fast start stays when nothing needs it.",
    ).tag(config=True)
    agent_tool_enabled = Bool(True, help="If false, agents get no `jupyter_automation` tool.").tag(
        config=True
    )
    agent_actions = List(
        Unicode(),
        None,
        allow_none=True,
        help="The operations that agents may call. By default, all but `install_tool`, "
        "`publish_workflow`, `import_pack`, `move_workspace`, `purge`, `purge_workflow` and the "
        "editor's own. "
        "Never `set_channel` or `remove_channel`.",
    ).tag(config=True)
    channels = Dict(
        value_trait=Unicode(),
        key_trait=Unicode(),
        help="Apprise URLs by name, for `notify`. Users cannot change these.",
    ).tag(config=True)
    default_notify = Unicode(
        help="The channel that hears of trouble with automations that have no `notify`."
    ).tag(config=True)
    limits = Dict(
        help="`min_interval`, `max_automations`, `max_run` and `max_memory`, under `default` or "
        "`user:NAME`. Under a hub that has its own, the stricter of each holds."
    ).tag(config=True)
    user_channels = Bool(
        True, help="If false, users can set no channels, and those that they have set are not used."
    ).tag(config=True)
    executors = Dict(
        key_trait=Unicode(),
        help="Slurm and Dask clusters by name, for `executor`: each a mapping, or a Dask address.",
    ).tag(config=True)
    notify_interval_seconds = Integer(
        3600, min=0, help="The least time between two like messages about one automation."
    ).tag(config=True)
    public_url = Unicode(
        help="The server's address as readers of notifications reach it, with any base URL. "
        "Under a hub, the hub's."
    ).tag(config=True)
    chromium = List(
        Unicode(),
        help="The command that starts Chromium or Chrome, for PDFs and pictures of charts. "
        "By default, it is looked for.",
    ).tag(config=True)
    render_seconds = Integer(
        120, min=1, help="How long the drawing of a run's formats, or of one mail, may take."
    ).tag(config=True)
    history_limit = Integer(10_000, min=1, help="Occurrences kept for each automation.").tag(
        config=True
    )
    receipt_days = Integer(30, min=30, help="How long a request id is remembered.").tag(config=True)

    _engine: "Engine | None" = None
    _held: "HeldKernels | None" = None
    _hub: "HubLink | None" = None
    _starting: "asyncio.Task[Engine] | None" = None
    _dormancy: "asyncio.Task[None] | None" = None
    _cleanup = Instance(ExitStack, ())

    @validate("max_hold")
    def _check_max_hold(self, proposal: Any) -> str:
        if not re.fullmatch("[1-9][0-9]{0,5}[smhd]", text := str(proposal["value"])):
            raise TraitError(f"max_hold is {text!r}. Give a duration, such as 90m or 3d.")
        return text

    @validate("limits")
    def _check_limits(self, proposal: Any) -> Any:
        from ..model.site import read_limits

        try:
            table = read_limits(proposal["value"])
        except ValueError as fault:
            raise TraitError(str(fault)) from None
        if any(whom.startswith("group:") for whom in table):
            raise TraitError("limits: Only a hub knows groups. Give these to its configure().")
        return table

    def initialize_settings(self) -> None:
        self.store_url = self.store_url or os.environ.get("JUPYTER_AUTOMATION_STORE_URL", "")
        self.trigger_token = self.trigger_token or os.environ.get(
            "JUPYTER_AUTOMATION_TRIGGER_TOKEN", ""
        )

    def initialize_handlers(self) -> None:
        self._secret = secrets.token_hex(32)
        options = {
            "engine": self._get_engine,
            "after_change": self._after_change,
            "secret": self._secret,
            "trigger_token": self.trigger_token,
        }
        self.handlers.append((r"automation/api/v1/.*", ApiHandler, options))

    async def _start_jupyter_server_extension(self, serverapp: Any) -> None:
        from .startup import announce

        card = announce(serverapp, self._secret, self._cleanup)
        self._cleanup.callback(card.unlink, missing_ok=True)
        self._dormancy = asyncio.create_task(self._start_when_needed(serverapp))

    async def _start_when_needed(self, serverapp: Any) -> None:
        """A request starts the engine too. Until then, only another server can add work."""
        from .startup import has_work, is_expected_by_hub

        is_needed = self.store_url or await has_work(serverapp) or await is_expected_by_hub()
        while not (is_needed or self._starting or await has_work(serverapp)):
            await asyncio.sleep(DORMANT_SECONDS)
        try:
            await self._get_engine()
        except Exception:
            self.log.exception("The engine could not start")

    async def stop_extension(self) -> None:
        if self._dormancy:
            self._dormancy.cancel()
        self._cleanup.close()
        if self._starting:
            await asyncio.wait([self._starting])
        if self._held:
            await self._held.close()
        if self._engine:
            if self._hub:
                await self._hub.take_leave()
            await self._engine.stop()
            if self._hub:
                await self._hub.close()
            await self._engine.context.store.close()

    def current_activity(self) -> bool:
        return bool(self._engine and self._engine.monitor.running_here)

    async def _after_change(self) -> None:
        if self._hub:
            await self._hub.catch_up()

    async def _get_engine(self) -> "Engine":
        self._starting = self._starting or asyncio.create_task(self._start_engine())
        return await asyncio.shield(self._starting)

    async def _start_engine(self) -> "Engine":
        assembly = await asyncio.to_thread(import_module, ".assembly", __package__)
        gc.freeze()  # Or each full collection would halt the server for 0.2 s, to scan libraries.
        engine: Engine = assembly.assemble(self, self._now_ms)
        engine.monitor.on_activity.append(self._note_activity)
        self._held = assembly.lend_kernels(self, engine)
        self._hub = await assembly.connect(self, engine)
        engine.start()
        self._engine = engine
        return engine

    def _note_activity(self) -> None:
        """Whatever stops idle machines reads this, as `last_activity` of `/api/status`."""
        server: Any = self.serverapp
        server.web_app.settings["last_activity_times"]["automation"] = datetime.now(UTC)

    def _now_ms(self) -> int:
        return time.time_ns() // 1_000_000
