"""What a workspace uses, for a site's limits and for the counts that a hub is told."""

from .transaction import HERE, Transaction


async def count_automations(tx: Transaction) -> tuple[int, int, int]:
    """How many there are, how many are failing, and how many are blocked."""
    ((total, failing, blocked),) = await tx.fetch(
        "SELECT COUNT(*), COUNT(CASE WHEN failures > 0 THEN 1 END), "
        "COUNT(CASE WHEN blocked IS NOT NULL OR attention_id IS NOT NULL THEN 1 END) "
        f"FROM automations {HERE} AND removed = 0"
    )
    return total, failing, blocked


async def older_automations(tx: Transaction, key: str) -> int:
    sql = (
        f"SELECT COUNT(*) FROM automations {HERE} AND removed = 0 AND activation_id < "
        f"(SELECT activation_id FROM automations {HERE} AND key = :key)"
    )
    return int(await tx.value(sql, key=key))


async def time_run(tx: Transaction, since_ms: int) -> tuple[int, int | None]:
    """The milliseconds of the runs begun since then, and the end of the last success ever."""
    ((run_ms, success_ms),) = await tx.fetch(
        "SELECT SUM(CASE WHEN started_at_ms >= :since "
        "  THEN COALESCE(finished_at_ms, :now) - started_at_ms END), "
        "MAX(CASE WHEN status = 'succeeded' THEN finished_at_ms END) "
        f"FROM attempts {HERE} AND step_id = ''",
        since=since_ms,
        now=tx.now_ms,
    )
    return max(0, int(run_ms or 0)), success_ms


async def last_slot_run_ms(tx: Transaction, key: str) -> int | None:
    slot_ms: int | None = await tx.value(
        f"SELECT scheduled_at_ms FROM occurrences {HERE} AND key = :key AND cause = 'schedule' "
        "AND skipped_count IS NULL ORDER BY position DESC LIMIT 1",
        key=key,
    )
    return slot_ms


async def next_wanted(tx: Transaction, limit: int) -> list[tuple[str, int]]:
    """The keys and next slots that would run, soonest first. A paused one needs no server."""
    return await tx.fetch(
        f"SELECT key, next_due_ms FROM automations {HERE} AND next_due_ms IS NOT NULL "
        "AND unreadable = 0 AND paused IS NULL AND disabled IS NULL "
        "ORDER BY next_due_ms LIMIT :limit",
        limit=limit,
    )


async def keys_with_work(tx: Transaction) -> list[str]:
    sql = f"SELECT DISTINCT key FROM occurrences {HERE} AND status IN ('queued', 'running')"
    return await tx.column(sql)
