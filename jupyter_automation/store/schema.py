"""The numbered migrations, in SQL that any of the databases takes."""

from importlib import import_module
from pathlib import Path

from ..model.errors import AutomationError
from .sql_text import statements, substitute
from .transaction import Connection

MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("[0-9]*.sql"))


def refuse_newer(version: int) -> None:
    if version > len(MIGRATIONS):
        raise AutomationError(
            "store_unavailable",
            f"The store has schema {version}, from a newer jupyter-automation; this one knows "
            f"{len(MIGRATIONS)}. Nothing was changed. Upgrade jupyter-automation and restart.",
        )


async def migrate(connection: Connection, version: int, text_type: str = "TEXT") -> None:
    """Bring a store at `version` up to date, inside the caller's transaction."""
    refuse_newer(version)
    if version == 0:
        await connection.fetch("CREATE TABLE schema_version (version INTEGER NOT NULL)", {})
        await connection.fetch("INSERT INTO schema_version VALUES (0)", {})
    for migration in MIGRATIONS[version:]:
        script = migration.read_text(encoding="utf-8")
        for statement in statements(substitute(script, r"\bTEXT\b", lambda _: text_type)):
            await connection.fetch(statement, {})
        if migration.with_suffix(".py").exists():
            await import_module(f".migrations.{migration.stem}", __package__).finish(connection)
        await connection.fetch("UPDATE schema_version SET version = version + 1", {})
