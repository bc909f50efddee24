"""What the engine and the operations both work with."""

import socket
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..actions.workspace import Workspace
from ..exchange.messages import DEFAULT_RENDERING, Rendering
from ..store.driver import Store
from .alarm import Alarm
from .executors.base import Executor
from .executors.local import LocalExecutor
from .site.rules import SiteRules
from .tasks import Tasks


@dataclass(frozen=True)
class Settings:
    """`AutomationApp` documents these."""

    owner: str
    attempts_folder: Path
    engine_enabled: bool
    internal_timer: bool
    max_concurrent_runs: int
    channels: Mapping[str, str]
    notify_interval_seconds: int
    history_limit: int
    receipt_days: int
    link_prefix: str
    user_channels: bool = True
    max_held_kernels: int = 2
    max_hold_ms: int = 86_400_000
    agent_tool_enabled: bool = True
    agent_actions: Collection[str] | None = None
    is_under_hub: bool = False
    is_woken: bool = False  # By the hub's wake-up service.
    site: SiteRules = field(default_factory=SiteRules)
    rendering: Rendering = field(default_factory=DEFAULT_RENDERING.copy)
    host: str = field(default_factory=socket.gethostname)


@dataclass(frozen=True)
class Context:
    settings: Settings
    store: Store[Any]
    workspace: Workspace
    clock: Callable[[], int]
    local: LocalExecutor
    executors: Mapping[str, Executor] = field(default_factory=dict)
    lenders: list[str] = field(default_factory=list)  # Runs that are waiting for another.
    tasks: Tasks = field(default_factory=Tasks)
    alarm: Alarm = field(default_factory=Alarm)

    def executor(self, name: str | None) -> Executor:
        """This host's knows nothing of one that is no longer configured, which is the truth."""
        return self.executors.get(name or "", self.local)

    @property
    def capacity(self) -> int:
        """A run that waits for another lends its place, or at the cap both would wait for ever."""
        return self.settings.max_concurrent_runs + len(set(self.lenders))
