"""`copy-store`: from SQLite to PostgreSQL."""

from pathlib import Path

import click
from jupyter_core.paths import jupyter_data_dir

from ..model.errors import AutomationError
from .output import refuse


@click.command("copy-store", short_help="Copy a SQLite store into PostgreSQL")
@click.argument("source", required=False, type=click.Path(path_type=Path))
@click.option(
    "--to",
    required=True,
    envvar="JUPYTER_AUTOMATION_STORE_URL",
    help="The postgresql:// URL. Also JUPYTER_AUTOMATION_STORE_URL, which keeps it out of ps.",
)
def copy_store(source: Path | None, to: str) -> None:
    """Copy a SQLite store into PostgreSQL: all of it, or nothing.

    SOURCE is by default the store in Jupyter's data folder. It is renamed, so that no schedule
    runs from both stores.
    """
    from ..store import copying, presence
    from ..store.loop import run_in_new_loop

    source = source or presence.default_path(Path(jupyter_data_dir()))
    try:
        counts, aside = run_in_new_loop(copying.copy_store(source, to))
    except AutomationError as error:
        refuse("copy_store", error, as_json=False)
    click.echo(
        f"Copied {sum(counts.values())} rows. Workspaces: {counts['workspaces']}, "
        f"automations: {counts['automations']}, occurrences: {counts['occurrences']}.\n"
        f"The old store is now {aside}."
    )
