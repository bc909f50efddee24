"""Writes a job into a new attempt's folder, and marks what it is for as claimed."""

import asyncio
import time
from dataclasses import dataclass
from pathlib import Path

from ulid import ULID

from ...exchange.folder import AttemptFolder
from ...exchange.messages import ActionJob, Job
from ...exchange.outputs import output_stem
from ...model.json_values import JsonObject
from ...store import claims
from ...store.claims import Claimable
from ...store.occurrences import OccurrenceRow
from ...store.transaction import Transaction
from ...timing.slots import local_time
from ..context import Context
from ..executors.local import Launcher


@dataclass(frozen=True)
class JobOrder:
    workspace_id: str
    occurrence: OccurrenceRow
    timezone: str
    state: JsonObject
    action: ActionJob
    timeout_seconds: int
    executor: str | None
    inputs: JsonObject
    is_strict: bool
    may_replace_latest: bool
    step: str | None = None


async def offer(context: Context, launcher: Launcher, order: JobOrder) -> AttemptFolder:
    name = f"{order.occurrence.occurrence_id}-{ULID()}"
    home = shared_attempts(context) if order.executor else context.settings.attempts_folder
    folder = AttemptFolder(home / order.workspace_id / name)
    try:
        if order.executor:
            await asyncio.to_thread(make_shared_attempts, context)
        await asyncio.to_thread(lambda: folder.offer(_job(context, launcher, order)))
    except OSError:
        folder.delete()
        raise
    return folder


def shared_attempts(context: Context) -> Path:
    """For executors, whose workers see only the workspace."""
    return context.workspace.root / "automations" / ".attempts"


def make_shared_attempts(context: Context) -> None:
    shared_attempts(context).mkdir(parents=True, exist_ok=True, mode=0o700)
    (shared_attempts(context) / ".gitignore").write_text("*\n")


def _job(context: Context, launcher: Launcher, order: JobOrder) -> Job:
    occurrence, action = order.occurrence, order.action
    slot = local_time(occurrence.scheduled_at_ms, order.timezone)
    folder, _, name = output_stem(
        occurrence.key, slot, occurrence.occurrence_id, occurrence.attempt, order.step
    ).rpartition("/")
    job: Job = {
        "key": occurrence.key,
        "activation_id": occurrence.activation_id,
        "occurrence_id": occurrence.occurrence_id,
        "scheduled_at": slot.isoformat(),
        "root": str(context.workspace.root),
        "output_stem": f"{folder}/{'rehearsal_' * occurrence.rehearsal}{name}",
        "timeout_seconds": order.timeout_seconds,
        "state": order.state,
        "kernel_fork": None,
        "action": action,
        "written_at": time.time(),
        "is_backfill": occurrence.cause == "backfill",
        "cause": occurrence.cause,
        "attempt": occurrence.attempt,
        "inputs": order.inputs,
        "is_strict": order.is_strict,
        "is_rehearsal": bool(occurrence.rehearsal),
        "leaves_latest": not order.may_replace_latest,
    }
    if action["type"] == "notebook.run" and not order.executor:
        job["kernel_fork"] = launcher.kernel_fork(action["kernel"])
    elif action["type"] == "user_tool.run":
        job["timeout_seconds"] = min(order.timeout_seconds, action["timeout_seconds"])
    if order.step:
        job["step"] = order.step
    elif event := occurrence.read_event():
        job["event"] = {"name": event.name, "fields": event.fields}
    return job


async def room_on(tx: Transaction, context: Context, executor: str | None) -> int:
    """On that executor, or else on this host."""
    most = context.executors[executor].max_concurrent_runs if executor else context.capacity
    return most - await claims.count_on(tx, _host(context, executor))


def _host(context: Context, executor: str | None) -> str:
    return f"executor {executor}" if executor else context.settings.host


def mark_running(
    tx: Transaction, context: Context, row: Claimable, folder: AttemptFolder | None
) -> None:
    row.status, row.summary = "running", "Running"
    row.started_at_ms = row.lease_renewed_ms = tx.now_ms
    row.time_left_ms = None
    row.claim = str(folder.path) if folder else None
    row.claim_host = _host(context, row.executor) if folder else None
