"""Workspaces: one for each owner and root folder."""

from ulid import ULID

from .transaction import Connection, Transaction

_OF_THE_SAME_OWNER = (
    "w.workspace_id <> :workspace "
    "AND w.owner = (SELECT owner FROM workspaces WHERE workspace_id = :workspace)"
)
_TABLES = (
    "automations",
    "automation_documents",
    "revisions",
    "occurrences",
    "attempts",
    "steps",
    "items",
    "notifications",
    "holds",
    "releases",
    "packs",
    "seen_files",
    "channels",
    "snapshots",
)


async def register(connection: Connection, owner: str, root: str, new_id: str = "") -> str:
    row = {"id": new_id or str(ULID()), "owner": owner, "root": root}
    await connection.fetch(
        "INSERT INTO workspaces VALUES (:id, :owner, :root) ON CONFLICT DO NOTHING", row
    )
    found = await connection.fetch(
        "SELECT workspace_id FROM workspaces WHERE owner = :owner AND root = :root", row
    )
    return str(found[0][0])


async def rewrite(tx: Transaction) -> None:
    """A write that changes nothing. SQLite would not go to the disk for an equal value."""
    for root in ("root || '/'", "SUBSTR(root, 1, LENGTH(root) - 1)"):
        await tx.execute(f"UPDATE workspaces SET root = {root} WHERE workspace_id = :workspace")


async def is_in_use(tx: Transaction) -> bool:
    tests = (f"SELECT 1 FROM {table} WHERE workspace_id = :workspace" for table in _TABLES)
    return bool(await tx.fetch(f"{' UNION ALL '.join(tests)} LIMIT 1"))


async def others_with_schedules(tx: Transaction) -> list[tuple[str, int]]:
    """The root and the number of unpaused schedules of each of the owner's other workspaces."""
    rows = await tx.fetch(
        "SELECT w.root, (SELECT COUNT(*) FROM automations a WHERE a.workspace_id = w.workspace_id "
        "  AND (a.next_due_ms IS NOT NULL OR a.event = 'file.changed') "
        "  AND a.paused IS NULL AND a.disabled IS NULL) "
        f"FROM workspaces w WHERE {_OF_THE_SAME_OWNER} ORDER BY w.root"
    )
    return [(root, count) for root, count in rows if count]


async def find_other(tx: Transaction, root: str) -> Transaction | None:
    """The same transaction, on another workspace of the same owner."""
    other = await tx.value(
        f"SELECT workspace_id FROM workspaces w WHERE root = :root AND {_OF_THE_SAME_OWNER}",
        root=root,
    )
    return Transaction(tx.connection, other, tx.now_ms) if other else None


async def of_owner(tx: Transaction, owner: str) -> list[tuple[str, Transaction]]:
    """Each root, with the same transaction on that workspace."""
    rows = await tx.fetch("SELECT root, workspace_id FROM workspaces WHERE owner = :o", o=owner)
    return [(root, Transaction(tx.connection, found, tx.now_ms)) for root, found in rows]


async def open_for(tx: Transaction, owner: str, root: str) -> Transaction:
    return Transaction(tx.connection, await register(tx.connection, owner, root), tx.now_ms)


async def take_over(tx: Transaction, other: Transaction) -> None:
    await tx.execute(
        "UPDATE releases SET position = position + "
        "(SELECT COALESCE(MAX(position), 0) FROM releases WHERE workspace_id = :workspace) "
        "WHERE workspace_id = :other",
        other=other.workspace_id,
    )
    for table in _TABLES:
        await tx.execute(
            f"UPDATE {table} SET workspace_id = :workspace WHERE workspace_id = :other",
            other=other.workspace_id,
        )
