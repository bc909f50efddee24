"""What a hold means for an attempt: whether it asks for one, leaves one, or goes on in one."""

from collections.abc import Sequence
from urllib.parse import quote

from ...exchange.messages import Held, HoldLimits, Result, Resume
from ...model.declaration import Rule
from ...model.durations import duration_ms
from ...store import holds, occurrences
from ...store.attempts import AttemptRow
from ...store.holds import HoldRow
from ...store.occurrences import OccurrenceRow
from ...store.transaction import Transaction
from ...timing.slots import local_time
from ..context import Settings

GONE: Result = {
    "status": "failed",
    "reason": "kernel_released",
    "summary": "Its kernel was released before it could continue. Retry it",
}


def limits_for(settings: Settings, rule: Rule, attempt: AttemptRow) -> HoldLimits | None:
    hold, retry = rule.policy.hold_on_failure, rule.policy.retry
    is_last = retry is None or attempt.number >= retry.attempts
    if not (hold and is_last and settings.max_held_kernels) or attempt.executor:
        return None
    longest_ms = settings.max_hold_ms
    return {
        "seconds": min(duration_ms(hold), longest_ms) // 1000,
        "longest_seconds": longest_ms // 1000,
    }


def resume_of(occurrence: OccurrenceRow, attempt: AttemptRow) -> Resume | None:
    for each in occurrence.read_continuing().get("kernels", []):
        if (each["step_id"], each["item"]) == (attempt.step_id, attempt.item):
            return {"folder": each["folder"], "from_cell": each["from_cell"]}
    return None


async def usable(tx: Transaction, resume: Resume, attempt: AttemptRow) -> HoldRow | None:
    """Without it the attempt must fail: starting afresh would repeat what nobody asked for."""
    hold = await holds.get(tx, resume["folder"])
    return hold if hold and not attempt.executor and not hold.files.why_released() else None


async def wanted_elsewhere(
    tx: Transaction, host: str, waiting: Sequence[OccurrenceRow | AttemptRow]
) -> set[str]:
    """The occurrences that continue in a kernel of another host, whose server starts them."""
    found = set()
    for hold in await holds.every(tx) if waiting else ():
        row = await occurrences.get(tx, hold.occurrence_id) if hold.host != host else None
        if row and row.read_continuing():
            found.add(row.occurrence_id)
    return found


async def keep(tx: Transaction, attempt: AttemptRow, held: Held, is_new: bool) -> None:
    """`is_new` is false if the kernel turned the attempt away, and is as it was."""
    failed_at_ms = attempt.finished_at_ms or tx.now_ms
    hold = HoldRow(
        folder=held["folder"],
        key=attempt.key,
        occurrence_id=attempt.occurrence_id,
        attempt_id=attempt.attempt_id,
        number=attempt.number,
        step_id=attempt.step_id,
        item=attempt.item,
        host=attempt.claim_host or "",
        state_version=attempt.state_version,
        path=held["path"],
        cell=held["cell"],
        failed_at_ms=failed_at_ms,
        used_at_ms=failed_at_ms,
        until_ms=failed_at_ms + held["seconds"] * 1000,
        memory_bytes=held["memory_bytes"],
    )
    if not is_new and (old := await holds.get(tx, held["folder"])):
        hold.failed_at_ms, hold.until_ms = old.failed_at_ms, old.until_ms
    await holds.save(tx, hold)


async def invitation(tx: Transaction, settings: Settings, occurrence: OccurrenceRow) -> str:
    """For the message about its failure."""
    lines = []
    for hold in await holds.of(tx, occurrence.occurrence_id):
        if occurrence.keeps(hold) and not hold.files.why_released():
            until = local_time(hold.until_ms, occurrence.timezone or "UTC")
            whose = f"The kernel of step {hold.step_id}" if hold.step_id else "Its kernel"
            lines.append(
                f"{whose} is held until {until:%Y-%m-%d %H:%M} {until.tzinfo}, with its variables. "
                f"Mend the cell and continue:\n{settings.link_prefix}{quote(hold.path)}"
            )
    return "\n".join(lines)
