"""Writes a job into a new attempt's folder, and marks the attempt as claimed."""

import asyncio
import time
from dataclasses import dataclass

from ulid import ULID

from ...exchange.folder import AttemptFolder
from ...exchange.messages import ActionJob, Job
from ...exchange.outputs import output_stem, slug_of
from ...model.declaration import Rule
from ...model.json_values import JsonObject, compact
from ...model.records import Target
from ...store import attempts, automations
from ...store.attempts import AttemptRow
from ...store.automations import AutomationRow
from ...store.items import ItemRow
from ...store.occurrences import OccurrenceRow
from ...store.transaction import Transaction
from ...timing.slots import local_time
from ..context import Context
from ..holds.attempts import limits_for, resume_of
from ..notifications.letters import title_of
from ..site.limits import held_seconds, hold_memory
from . import recency
from .statuses import move

MANY_WAITING = 3  # With the one that is about to start.


@dataclass(frozen=True)
class JobOrder:
    automation: AutomationRow
    occurrence: OccurrenceRow
    attempt: AttemptRow
    rule: Rule
    state: JsonObject
    action: ActionJob
    inputs: JsonObject
    timeout_seconds: int
    is_strict: bool
    item: ItemRow | None = None
    will_repeat: bool = False  # If it fails, by its step's own `retry`.


async def offer(context: Context, workspace_id: str, order: JobOrder) -> AttemptFolder:
    def write() -> AttemptFolder:
        home = executor.attempts_folder(context) / workspace_id
        folder = AttemptFolder(home / f"{order.occurrence.occurrence_id}-{ULID()}")
        try:
            job = _job(context, order)
            job["is_one_of_many"] = waiting >= MANY_WAITING
            folder.offer(job if "resume" in job else executor.prepared(job))
            if "resume" in job:
                folder.write("resume", job["resume"])
        except OSError:
            folder.delete()
            raise
        return folder

    executor, waiting = context.executor(order.attempt.executor), 0
    if "libraries" in order.action:
        async with context.store.read() as tx:
            waiting = await attempts.count_waiting(tx, order.attempt, MANY_WAITING)
    return await asyncio.to_thread(write)


def _job(context: Context, order: JobOrder) -> Job:
    occurrence, step = order.occurrence, order.attempt.step_id
    slot = local_time(occurrence.scheduled_at_ms, order.rule.timezone)
    stem = output_stem(occurrence.key, slot, occurrence.occurrence_id, occurrence.attempt, step)
    folder, _, name = stem.rpartition("/")
    if item := order.item:  # By its value, so that `latest` there is always of the same item.
        folder += f"/{slug_of(item.name) or 'item'}-{item.digest}"
        name += f"_item{item.position}"
    name += f"_repeat{order.attempt.repeat}" * bool(order.attempt.repeat)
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
        "action": order.action,
        "written_at": time.time(),
        "is_backfill": occurrence.cause == "backfill",
        "cause": occurrence.cause,
        "attempt": occurrence.attempt,
        "inputs": order.inputs,
        "is_strict": order.is_strict,
        "is_rehearsal": bool(occurrence.rehearsal),
        "title": title_of(order.rule),
        "rendering": context.settings.rendering,
        "leaves_latest": not recency.may_replace_latest(order.automation, occurrence),
    }
    if own_limit := order.action.get("timeout_seconds"):
        job["timeout_seconds"] = min(order.timeout_seconds, own_limit)
    if resources := order.action.get("resources"):
        job["resources"] = resources.copy()
    job["timeout_seconds"] = held_seconds(job["timeout_seconds"], context.settings.site.limits)
    hold_memory(job, context.settings.site.limits)
    if item:
        job["index"], job["title"] = item.position, f"{job['title']}: {item.name}"
    if resume := resume_of(occurrence, order.attempt):
        job["resume"] = resume
    limits = limits_for(context.settings, order.rule, order.attempt)
    if limits and (resume or not order.will_repeat):
        job["hold"] = limits
    if not step and any(check.fail for check in order.rule.checks or []):
        job["awaits_checks"] = True
    if step:
        job["step"] = step
    elif event := occurrence.read_event():
        job["event"] = {"name": event.name, "fields": event.fields}
    return job


async def room_on(tx: Transaction, context: Context, executor: str | None) -> int:
    """On that executor, or else on this host."""
    most = context.executors[executor].max_concurrent_runs if executor else context.capacity
    return most - await attempts.count_on(tx, _host(context, executor))


def _host(context: Context, executor: str | None) -> str:
    return f"executor {executor}" if executor else context.settings.host


async def mark_running(
    tx: Transaction,
    context: Context,
    attempt: AttemptRow,
    folder: AttemptFolder | None,
    target: Target | None,
    inputs: JsonObject,
) -> None:
    move(attempt, "running", "Running")
    attempt.started_at_ms = attempt.lease_renewed_ms = tx.now_ms
    attempt.claim = str(folder.path) if folder else None
    attempt.claim_host = _host(context, attempt.executor) if folder else None
    report = {"target": target and target.to_wire(), "inputs": inputs}
    attempt.report = compact(attempt.read_report() | report)
    await attempts.save(tx, attempt, {"inputs": inputs})
    await automations.note_start(tx, attempt.key)
