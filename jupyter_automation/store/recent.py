"""The last few occurrences, and those under way, of many automations at once."""

from collections.abc import Iterable

from ..model.dashboard import Outcome
from .transaction import HERE, Transaction, one_of

_COLUMNS = list(Outcome.model_fields)


async def outcomes(tx: Transaction, keys: Iterable[str], count: int) -> dict[str, list[Outcome]]:
    """Newest first. Positions have no gaps at the end, so each key is one short index range."""
    among, parameters = one_of(keys)
    rows = await tx.fetch(
        f"""
        SELECT a.key, o.{", o.".join(_COLUMNS)} FROM automations a CROSS JOIN occurrences o
        WHERE a.workspace_id = :workspace AND a.key {among}
          AND o.workspace_id = :workspace AND o.key = a.key
          AND o.position > a.last_position - :count
        ORDER BY o.position DESC
        """,
        count=count,
        **parameters,
    )
    found: dict[str, list[Outcome]] = {}
    for key, *values in rows:
        found.setdefault(key, []).append(Outcome(**dict(zip(_COLUMNS, values, strict=True))))
    return found


async def running_keys(tx: Transaction) -> set[str]:
    sql = f"SELECT key FROM occurrences {HERE} AND status = 'running'"
    return set(await tx.column(sql))
