"""Schedule notebooks in Jupyter.

The names in `__all__` and in `widgets` are the public Python API. Other submodules are private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._version import __version__ as __version__

if TYPE_CHECKING:
    from .client.api import Client as Client
    from .client.api import connect as connect
    from .client.backfills import Backfill as Backfill
    from .client.comparing import Comparison as Comparison
    from .client.exporting import export_pack as export_pack
    from .client.handles import Automation as Automation
    from .client.history import occurrences as occurrences
    from .client.occurrence import Occurrence as Occurrence
    from .client.scheduling import apply as apply
    from .client.scheduling import automation as automation
    from .client.scheduling import automations as automations
    from .client.scheduling import schedule as schedule
    from .model.errors import AutomationError as AutomationError
    from .run_context import RunContext as RunContext
    from .run_context import current as current
    from .server.app import AutomationApp as AutomationApp
    from .widgets.toolkit import dashboard as dashboard

# Imported on first use: servers, workers and kernels each need a different part.
_NAMES = {
    ".client.api": ("Client", "connect"),
    ".client.backfills": ("Backfill",),
    ".client.comparing": ("Comparison",),
    ".client.exporting": ("export_pack",),
    ".client.handles": ("Automation",),
    ".client.history": ("occurrences",),
    ".client.occurrence": ("Occurrence",),
    ".client.scheduling": ("apply", "automation", "automations", "schedule"),
    ".model.errors": ("AutomationError",),
    ".run_context": ("RunContext", "current"),
    ".server.app": ("AutomationApp",),
    ".widgets.toolkit": ("dashboard",),
}

if not TYPE_CHECKING:
    __all__ = sorted(["__version__", *(name for names in _NAMES.values() for name in names)])

    def __getattr__(name: str) -> Any:
        for module in (module for module, names in _NAMES.items() if name in names):
            return getattr(import_module(module, __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


def _jupyter_server_extension_points() -> list[dict[str, Any]]:
    app = import_module(".server.app", __name__).AutomationApp
    return [{"module": __name__, "app": app}]


def load_ipython_extension(shell: Any) -> None:
    import_module(".magics", __name__).register(shell)
