"""Under a hub, brings a user's automations over from their SQLite store, or a former name."""

import asyncio
import logging
import time
from collections.abc import Sequence
from math import inf
from pathlib import Path

from ..engine.context import Context
from ..model.errors import AutomationError
from ..store import workspaces
from ..store.copying import copy_store
from ..store.presence import owners_with_automations

SECOND_TRY_SECONDS = 60

log = logging.getLogger(__name__)


class Arrival:
    def __init__(
        self, context: Context, sqlite: Path, store_url: str, former_names: Sequence[str]
    ) -> None:
        self._context, self._former_names = context, former_names
        self._sqlite, self._store_url = sqlite, store_url
        self._refusal: tuple[float, AutomationError | None] = -inf, None
        self.is_complete = False

    async def complete(self) -> None:
        """Raises for as long as any are left behind, so that `status` says so."""
        at, refusal = self._refusal
        if refusal and time.monotonic() - at < SECOND_TRY_SECONDS:
            raise refusal.with_traceback(None)
        if self.is_complete:
            return
        try:
            if self._context.store.kind == "postgresql":
                await self._leave_sqlite()
            for name in self._former_names:
                await self._take_from(name)
        except AutomationError as error:
            self._refusal = time.monotonic(), error
            raise
        self.is_complete = True
        self._context.alarm.wake()

    async def _leave_sqlite(self) -> None:
        try:
            owners = await asyncio.to_thread(owners_with_automations, self._sqlite)
        except OSError as error:
            raise AutomationError(
                "store_unavailable",
                f"{self._sqlite} may have automations, and cannot be read: {error}. "
                "Repair it, or delete it.",
            ) from None
        own = {self._context.settings.owner, *self._former_names}
        if not owners & own:
            return
        stranded = f"{self._sqlite} has automations, which do not run: the store is now PostgreSQL"
        if owners - own:  # The copy would take theirs too.
            raise AutomationError(
                "source_conflict",
                f"{stranded}. That file holds other owners' too, so it is not moved by itself. "
                "If they are all yours, run: jupyter automation copy-store",
            )
        try:
            _, aside = await copy_store(self._sqlite, self._store_url)
        except AutomationError as error:
            remedy = error.message
            if error.code == "source_conflict":
                remedy = (
                    "That already has automations, so they were not moved. "
                    "Schedule them again and delete the file, or ask the hub's administrator."
                )
            raise AutomationError(error.code, f"{stranded}. {remedy}") from None
        log.warning("Moved the automations to PostgreSQL. The old store is now %s", aside)

    async def _take_from(self, name: str) -> None:
        """A home folder is often renamed with its user."""
        owner, root = self._context.settings.owner, self._context.workspace.root
        former_root = Path(*(name if part == owner else part for part in root.parts))
        async with self._context.store.write() as tx:
            for old_root, old in await workspaces.of_owner(tx, name):
                if not await workspaces.is_in_use(old):
                    continue
                is_this_one = Path(old_root) in (root, former_root)
                parts = Path(old_root).parts
                if not Path(old_root).exists():
                    parts = tuple(owner if part == name else part for part in parts)
                new = tx if is_this_one else await workspaces.open_for(tx, owner, str(Path(*parts)))
                if await workspaces.is_in_use(new):
                    raise AutomationError(
                        "source_conflict",
                        f"Your automations in {old_root} under your former name, {name}, do not "
                        "run, since you have others there under this one. Ask the administrator.",
                    )
                await workspaces.take_over(new, old)
                log.warning("Took over the automations of %s in %s", name, old_root)
