"""`doctor`: what is wrong, or soon will be, and what to do about it."""

import asyncio
import os
import shutil
import subprocess
from collections.abc import AsyncIterator, Iterator
from pathlib import Path

from ulid import ULID

from ...actions.notebook.kernels import find_kernel
from ...actions.workspace import Workspace
from ...engine import targets
from ...engine.context import Context
from ...engine.executors.base import SHARED_ATTEMPTS, Executor
from ...engine.notifications.channels import Channels
from ...engine.site.limits import notes_on
from ...engine.triggers import schedules
from ...exchange.folder import AttemptFolder
from ...exchange.outputs import RUNS
from ...exchange.words import some_of
from ...forking.commands import environment_of, python_of
from ...model import params, records
from ...model.channels import ChannelList
from ...model.errors import AutomationError, cause_and_remedy
from ...model.records import Finding
from ...store import automations, occurrences, outbox
from ...timing.faults import doubts
from ...timing.slots import DAY_MS
from ...worker import cgroups
from ..request import Call
from .channels import REMOVED, describe, list_channels
from .status import NOT_WOKEN, UPGRADED, status

LOW_DISK_BYTES = 500 * 1024 * 1024
MAX_CHECKED = 500


async def doctor(call: Call, request: params.NoParams) -> records.Checkup:
    context = call.context
    of_hub = await call.engine.check_hub() if call.engine.check_hub else []
    now = await status(call, request)
    if call.asker.via == "agent":  # It is shown nothing beyond its own workspace.
        now = now.model_copy(update={"unserved_workspaces": []})
    findings = [_finding("server", "ok", f"Version {now.version} serves {now.workspace}.")]
    findings += [*of_hub, *_site(context, now)]
    try:
        findings += [*_engine(now), *[finding async for finding in _stored(context)]]
    except AutomationError as error:  # The engine's troubles all follow from this one.
        findings.append(_finding("store", "error", error.message))
    kernels = _kernels(context.workspace, may_execute=await call.may_execute())
    try:
        listed = await list_channels(call, request)
    except AutomationError:  # The store has its finding already.
        listed = await asyncio.to_thread(describe, Channels(context.settings, {}), {}, [])
    channels = _channels(context, listed)
    findings += await asyncio.to_thread(
        lambda: [*kernels, _memory_limits(), *channels, *_disk(context)]
    )
    for executor in context.executors.values():
        found = await _executor(context, executor, await call.may_execute())
        findings += found if await _is_used(context, executor) else map(_of_no_concern, found)
    return records.Checkup(healthy=all(f.level != "error" for f in findings), findings=findings)


def _finding(subject: str, level: str, message: str, remedy: str | None = None) -> Finding:
    if remedy is None and level != "ok":
        message, remedy = cause_and_remedy(message)
    return Finding.model_validate(
        {"subject": subject, "level": level, "message": message, "remedy": remedy}
    )


def _site(context: Context, now: records.Status) -> Iterator[Finding]:
    if now.suspension:
        yield _finding("hub", "error", now.suspension.message)
    if context.settings.is_under_hub and now.stops_with_server:
        yield _finding("hub", "error" if NOT_WOKEN in now.problems else "warning", NOT_WOKEN)
    if now.limits:
        listed = ", ".join(f"{name} {value}" for name, value in now.limits if value is not None)
        yield _finding("server", "ok", f"The limits are {listed}.")


def _engine(now: records.Status) -> Iterator[Finding]:
    if not now.engine_enabled:
        remedy = "Set AutomationApp.engine_enabled to True."
        yield _finding("engine", "warning", "The engine is off, so nothing runs.", remedy)
    elif now.health == "stalled":
        remedy = "Look for a hung network folder, and restart the server."
        yield _finding("engine", "error", "The engine has stopped ticking.", remedy)
    elif not now.internal_timer:
        remedy = "Call `due` every minute, or set AutomationApp.internal_timer to True."
        yield _finding("engine", "warning", "Schedules are evaluated only on request.", remedy)
    elif not now.problems:
        yield _finding(
            "engine", "ok", f"Ticking, with {now.running} running and {now.queued} queued."
        )
    of_the_site = NOT_WOKEN, now.suspension and now.suspension.message
    for problem in (each for each in now.problems if each not in of_the_site):
        yield _finding(
            "engine",
            "error",
            problem,
            None if problem == UPGRADED else "It retries by itself once the cause has gone.",
        )
    for other in now.unserved_workspaces:
        message = f"{other.root} has schedules ({other.schedules}) and no server."
        remedy = f"Run: {other.command} (add --install to have it start at each login)"
        yield _finding("engine", "warning", message, remedy)


async def _stored(context: Context) -> AsyncIterator[Finding]:
    faults = await context.store.faults()
    for fault in faults:
        yield _finding("store", "error", fault)
    if not faults:
        yield _finding("store", "ok", f"The {context.store.kind} store is sound.")
    async with context.store.read() as tx:
        rows = await automations.page(tx, None, "", MAX_CHECKED)
        busy = {key for key, _ in await occurrences.unfinished_counts(tx, (r.key for r in rows))}
        troubled = await outbox.troubled(tx, tx.now_ms - DAY_MS)
    for stored in rows:
        row, _ = await targets.recheck(context, stored)
        if row.attention_id:
            message = f"{row.key}: Nobody knows how occurrence {row.attention_id} ended."
            resume = f"resume {row.key} --acknowledge-occurrence-id {row.attention_id}"
            remedy = f"Check what it did, then run: jupyter automation {resume}"
            yield _finding("automations", "error", message, remedy)
        for problem in (row.blocked or "").splitlines():
            # With no slot left, it only keeps a run on request from starting.
            level = "warning" if row.completed else "error"
            yield _finding("automations", level, f"{row.key}: {problem}")
        for note in notes_on(row, context.settings.site.limits):
            yield _finding("automations", "warning", f"{row.key}: {note}", "Change it to fit.")
        if row.overlaps_in_a_row >= schedules.OVERLAPS_TO_TELL and row.key in busy:
            level = "error" if schedules.is_held_up(row, tx.now_ms) else "warning"
            yield _finding("automations", level, f"{row.key}: {schedules.overlap_message(row)}")
        if row.last_slot_ms > tx.now_ms + DAY_MS:
            message = f"{row.key} has recorded slots in the future, and waits for the clock."
            remedy = "Check the clock. If it is right now, remove and recreate the automation."
            yield _finding("automations", "warning", message, remedy)
    for finding in await asyncio.to_thread(_doubtful_schedules, rows, tx.now_ms):
        yield finding
    for channel, warning in {m.channel: m.warning for m in troubled if m.warning}.items():
        message = f"A message to {channel} did not arrive whole: {warning}"
        yield _finding("channels", "warning", message, "Change what its entry in notify asks for.")
    for channel, error in {m.channel: m.error for m in troubled if m.error}.items():
        if error == REMOVED:
            message = f"The channel {channel} was removed with messages unsent."
            yield _finding("channels", "warning", message, "See the occurrences for their news.")
            continue
        message = f"Messages to {channel} are not getting through: {error}"
        yield _finding(
            "channels", "error", message, f"Run: jupyter automation test-channel {channel}"
        )


def _doubtful_schedules(rows: list[automations.AutomationRow], now_ms: int) -> list[Finding]:
    """Years pass, so holidays that were known when it was applied may have run out."""
    return [
        _finding("automations", "warning", f"{row.key}: {doubt.message}")
        for row in rows
        if (rule := row.readable_rule)
        for doubt in doubts(rule, now_ms)
    ]


def _kernels(workspace: Workspace, *, may_execute: bool) -> Iterator[Finding]:
    if workspace.unsupported:
        yield _finding("server", "error", workspace.unsupported)
        return
    names = sorted(workspace.kernel_specs.find_kernel_specs())
    if not names:
        yield _finding("kernels", "error", "No kernel is installed.", "Run: pip install ipykernel")
    for name in names:
        try:
            kernel = find_kernel(workspace, name, {})
            # A kernel's environment can run code, so it is entered only for those who may execute.
            if may_execute and (python := python_of(kernel)):
                subprocess.run(
                    [*python, "-c", "import ipykernel"],
                    env=environment_of(kernel, workspace.environment()),
                    cwd=os.sep,
                    capture_output=True,
                    timeout=60,
                    check=True,
                )
        except AutomationError as error:
            yield _finding("kernels", "warning", error.message)
        except (OSError, subprocess.SubprocessError):
            message = f"The kernel {name} cannot import ipykernel."
            yield _finding("kernels", "warning", message, "Install ipykernel in its environment.")
        else:
            yield _finding("kernels", "ok", f"The kernel {name} is installed.")


def _memory_limits() -> Finding:
    way = "a cgroup" if cgroups.delegated() else "watching, so a run can overshoot for a moment"
    return _finding("server", "ok", f"On this host, resources.memory is held by {way}.")


def _channels(context: Context, listed: ChannelList) -> Iterator[Finding]:
    for problem in dict.fromkeys(each.problem for each in listed.channels if not each.service):
        yield _finding("channels", "error", problem or "")
    for name in (each.name for each in listed.channels if each.service):
        yield _finding("channels", "ok", f"The channel {name} has a valid URL.")
    for each in listed.unavailable:
        if each.used_by:
            message = f"Messages about {some_of(each.used_by, 10)} cannot be sent. {each.reason}"
            yield _finding("channels", "error", message)
        else:
            yield _finding("channels", "warning", each.reason)
    if context.workspace.channel_urls and (exposure := context.store.exposure()):
        yield _finding("channels", "warning", exposure)
    if not listed.channels:
        yield _finding("channels", "ok", "There is no channel.")


async def _is_used(context: Context, executor: Executor) -> bool:
    """A site names its clusters for everyone. A step's use shows once it has had to wait."""
    if any(executor.name in kind.split() for kind in context.tasks.problems):
        return True
    try:
        async with context.store.read() as tx:
            return await automations.uses_executor(tx, executor.name)
    except AutomationError:
        return True


def _of_no_concern(finding: Finding) -> Finding:
    if finding.level != "error":
        return finding
    message = f"{finding.message} No automation's action names it."
    return finding.model_copy(update={"level": "warning", "message": message})


async def _executor(context: Context, executor: Executor, may_execute: bool) -> list[Finding]:
    name = f"The executor {executor.name}"
    if not may_execute:
        return [_finding("executors", "ok", f"{name} is configured.")]
    folder = AttemptFolder(context.workspace.root / SHARED_ATTEMPTS / f"probe-{ULID()}")
    try:
        await asyncio.to_thread(executor.attempts_folder, context)
        folder.path.mkdir(mode=0o700)
        with folder.lock():
            return [_finding("executors", *each) for each in await executor.check(folder)]
    except AutomationError as error:
        return [_finding("executors", "error", error.message)]
    except OSError as error:
        remedy = f"Make {folder.path.parent} writable."
        return [_finding("executors", "error", f"{name} cannot be checked: {error!r}.", remedy)]
    finally:
        await asyncio.to_thread(folder.delete)


def _disk(context: Context) -> Iterator[Finding]:
    for folder in (context.workspace.root / RUNS, context.settings.attempts_folder):
        nearest: Path = next(path for path in (folder, *folder.parents) if path.exists())
        free = shutil.disk_usage(nearest).free
        room = f"{folder} has {free / 2**30:.1f} GiB free."
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            remedy = f"Make {nearest} a folder that you can write to."
            yield _finding("disk", "error", f"{folder} cannot be written.", remedy)
        elif free < LOW_DISK_BYTES:
            yield _finding("disk", "warning", room, "Free some space, or lower policy.keep.")
        else:
            yield _finding("disk", "ok", room)
