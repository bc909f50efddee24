"""`status`."""

import asyncio
import shlex
import shutil
from contextlib import suppress

from ... import installation, runtime_files
from ..._version import __version__
from ...engine.context import Context
from ...engine.notifications.channels import read_channels
from ...model import params, records
from ...model.errors import AutomationError
from ...model.json_values import JsonObject
from ...model.site import SiteLimits
from ...store import occurrences, usage, workspaces
from ..request import Call

STORE_PATIENCE_SECONDS = 1
FULL_DISK_BYTES = 256 * 1024
UPGRADED = (
    "jupyter-automation has been upgraded or removed since this server started. "
    "Restart the server; runs that have begun will go on."
)
NOT_WOKEN = (
    "This hub has no wake-up service, so schedules end when it stops this server. "
    "Ask its administrator to add jupyter_automation.hub.configure, then restart the server."
)


async def status(call: Call, request: params.NoParams) -> records.Status:
    """Answers even when the store does not."""
    engine, settings = call.engine, call.context.settings
    problems = [*engine.problems, *await asyncio.to_thread(_surroundings, call.context)]
    problems += [settings.site.suspension.message] if settings.site.suspension else []
    lifetime = await asyncio.to_thread(_lifetime, call.context)
    running, queued, others = None, None, []
    channels = sorted(settings.channels)
    try:
        async with call.context.store.read(STORE_PATIENCE_SECONDS) as tx:
            running = await occurrences.count(tx, "running")
            queued = await occurrences.count(tx, "queued")
            others = await workspaces.others_with_schedules(tx)
            channels = sorted(await read_channels(call.context, tx))
            is_exposed = lifetime and settings.is_under_hub and settings.engine_enabled
            problems += [NOT_WOKEN] if is_exposed and await usage.next_wanted(tx, 1) else []
        await call.context.store.check_writable(STORE_PATIENCE_SECONDS)
    except AutomationError as error:
        problems = [error.message, *(each for each in problems if error.message not in each)]
    is_stalled = settings.engine_enabled and engine.is_stalled
    is_well = "ok" if settings.engine_enabled else "disabled"
    return records.Status.model_validate(
        {
            "health": "stalled" if is_stalled else "degraded" if problems else is_well,
            "problems": problems,
            "engine_enabled": settings.engine_enabled,
            "internal_timer": settings.internal_timer,
            "last_tick_at_ms": engine.last_tick_ms,
            "running": running,
            "queued": queued,
            "max_concurrent_runs": settings.max_concurrent_runs,
            "store": call.context.store.kind,
            "version": __version__,
            "owner": settings.owner,
            "workspace": str(call.context.workspace.root),
            "channels": channels,
            "executors": sorted(call.context.executors),
            "unserved_workspaces": await asyncio.to_thread(_unserved, others) if others else [],
            "limits": settings.site.limits if settings.site.limits != SiteLimits() else None,
            "suspension": settings.site.suspension,
            **lifetime,
        }
    )


def _surroundings(context: Context) -> list[str]:
    """What stops runs, though no work has yet had to fail for it."""
    problems = [context.workspace.unsupported, UPGRADED if installation.has_changed() else None]
    folders = context.workspace.root, context.settings.attempts_folder.parent, context.store.folder
    for folder in dict.fromkeys(filter(None, folders)):
        with suppress(OSError):
            disk = shutil.disk_usage(folder)
            if disk.total and disk.free < FULL_DISK_BYTES:  # Some mounts count nothing.
                problems.append(f"The disk of {folder} is full. Free some space.")
    return [each for each in problems if each]


def _lifetime(context: Context) -> JsonObject:
    root, settings = str(context.workspace.root), context.settings
    cards = runtime_files.live_servers()
    if settings.is_woken or any(c["root"] == root and c.get("is_unattended") for c in cards):
        return {}
    command = None if settings.is_under_hub else _serve_command(root)
    return {"stops_with_server": True, "serve_command": command}


def _serve_command(root: str) -> str:
    return f"jupyter automation serve {shlex.quote(root)}"


def _unserved(others: list[tuple[str, int]]) -> list[records.UnservedWorkspace]:
    served = {card["root"] for card in runtime_files.live_servers()}
    return [
        records.UnservedWorkspace(root=root, schedules=count, command=_serve_command(root))
        for root, count in others
        if root not in served
    ]
