"""From a URL to a store. Only the driver that it names is imported."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import unquote

from ..model.errors import AutomationError
from .driver import Store

_POSTGRES = ("postgresql://", "postgres://")


def open_store(url: str, owner: str, root: Path | None, clock: Callable[[], int]) -> Store[Any]:
    """Never raises, so that `status` and `doctor` can say what is wrong with the URL."""
    if url.startswith("sqlite:///"):
        from .sqlite import SqliteStore

        # Never relative to the current folder, or each starting place would get its own store.
        path = Path(os.sep, Path(url.removeprefix("sqlite:///")).expanduser())
        return SqliteStore(path, owner, root, clock)
    problem = (
        "The store's URL names no database that this version has. "
        "Start it with sqlite:/// or postgresql://, then restart the server."
    )
    if url.startswith(_POSTGRES):
        try:
            from .postgres import PostgresStore

            return PostgresStore(url, owner, root, clock)
        except ImportError:
            problem = "PostgreSQL needs psycopg. Run: pip install 'jupyter-automation[postgres]'"
        except AutomationError as error:
            problem = error.message
    return _Unusable(problem, clock)


def secrets_of(url: str) -> set[str]:
    """The URL, and the password that goes with it, wherever that is given."""
    if not url.startswith(_POSTGRES):
        return {url}
    address, _, query = url.partition("://")[2].partition("?")
    written = [address.rpartition("@")[0].partition(":")[2]]
    written += [pair[9:] for pair in query.split("&") if pair.startswith("password=")]
    passwords = {*written, *map(unquote, written)} - {""}
    return {url, *(passwords or [os.environ.get("PGPASSWORD", "")])}


class _Unusable(Store[Any]):
    kind = "none"

    def __init__(self, problem: str, clock: Callable[[], int]) -> None:
        super().__init__("", None, clock)
        self._problem = problem

    async def _refuse(self, *_: Any) -> NoReturn:
        raise AutomationError("store_unavailable", self._problem)

    _connect = _migrate = faults = _refuse  # type: ignore[assignment]

    def _trouble(self, error: BaseException) -> None:
        return None
