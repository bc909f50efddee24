"""Whether the default store has work for a workspace, found without loading the engine."""

from contextlib import closing
from pathlib import Path

_ANY = "SELECT 1 FROM workspaces JOIN automations USING (workspace_id) WHERE root = ? LIMIT 1"
_OWNERS = "SELECT DISTINCT owner FROM workspaces JOIN automations USING (workspace_id)"


def default_path(data_dir: Path) -> Path:
    return data_dir / "automation" / "automation.sqlite"


def owners_with_automations(path: Path) -> set[str]:
    """Raises an `OSError` if the store is there and cannot be read."""
    import sqlite3

    if not path.exists() or not path.stat().st_size:
        return set()
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as store:
            return {owner for (owner,) in store.execute(_OWNERS)}
    except sqlite3.Error as error:
        raise OSError(error) from None


def may_have_automations(path: Path, root: Path) -> bool:
    """Any doubt is a yes, so that the engine starts and says what is wrong."""
    import sqlite3

    try:
        if not path.stat().st_size:  # Another server is creating it.
            return False
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as store:
            return bool(store.execute(_ANY, [str(root)]).fetchall())
    except FileNotFoundError:
        return False
    except (OSError, sqlite3.Error):
        return True
