"""An automation, as an object that remembers its server and its guards."""

import warnings
from datetime import datetime
from functools import cached_property, partial
from typing import Any, Self

from ..model import records
from ..model.json_values import JsonObject
from ..run_context import current
from . import results
from .api import Client
from .backfills import Backfill, Moment
from .displays import occurrences_table, slots_table
from .exporting import text_of
from .history import frame_zone, read_history
from .keywords import KEYWORDS, fields_of, unknown_keyword, with_hints
from .occurrence import Occurrence, own_occurrence
from .table import Table, cell_text


class Automation:
    """One activation of a key. A change made elsewhere is refused here until `refresh()`."""

    def __init__(self, key: str, client: Client | None = None) -> None:
        self.key = key
        self._given_client = client
        self._state_version: int | None = None

    @classmethod
    def _seen_as(cls, guards: records.Guards, client: Client) -> Self:
        handle = cls(guards.key, client)
        handle._guards = guards
        return handle

    @cached_property
    def _client(self) -> Client:
        return self._given_client or Client()

    @cached_property
    def _guards(self) -> records.Guards:
        return self.get()

    @property
    def _is_own_run(self) -> bool:
        return self.key == current().key

    @property
    def _activation(self) -> dict[str, Any]:
        return {"expected_activation_id": self._guards.activation_id}

    @property
    def status(self) -> records.EffectiveStatus:
        """As it is now, such as `active`, `paused`, `completed` or `dependency_blocked`."""
        return self.get().effective_status

    def get(self) -> results.AutomationDetail:
        """Its declaration, status, next slot and last occurrence, as they are now."""
        return self._client.get(self.key)

    def refresh(self) -> Self:
        """Accept the automation as it is now, whoever has changed it."""
        self._guards, self._state_version = self.get(), None
        return self

    def to_yaml(self) -> str:
        """Its declaration, as `apply` takes it."""
        return text_of(self.get())

    def upcoming(self, count: int = 5) -> Table[datetime]:
        """Its next slots, up to 20."""
        return slots_table(self._client.preview(definition=self.get().definition, count=count))

    @with_hints
    def run(self, inputs: JsonObject | None = None, *, rehearsal: bool = False) -> Occurrence:
        """Run it now, with `inputs` over the declared ones this once.

        A `rehearsal` executes, but sends no message, starts no chain, saves no state, pauses
        nothing and leaves the `latest` files alone.
        """
        if self._is_own_run:
            return own_occurrence()
        # Left out unless true, since a server from before rehearsals refuses the param.
        reply = self._client.run(self.key, inputs=inputs, rehearsal=rehearsal or None)
        return Occurrence._of(reply.occurrence, self._client)

    def occurrences(
        self, limit: int | None = 100, *, status: records.OccurrenceStatus | None = None
    ) -> Table[Occurrence]:
        """Its history, newest first. `limit=None` reads all of it."""
        read_page = partial(self._client.occurrences, self.key, status=status)
        found, has_more = read_history(read_page, limit, self._client)
        zone = None if found else frame_zone(self.get().definition)
        return occurrences_table(found, has_more, zone=zone)

    def backfill(
        self, start: Moment, end: Moment | None = None, *, dry_run: bool = False, parallel: int = 1
    ) -> Backfill:
        """Run its slots from `start` to `end` (by default, now), leaving out those that succeeded.

        A date stands for the whole day. Dates, and times with no zone, are in the trigger's zone.
        On an executor, `parallel` slots run at once.
        """
        return Backfill._request(
            self._client,
            self.key,
            start,
            end,
            dry_run=dry_run,
            parallel=parallel,
            **self._activation,
        )

    def update(self, *, prompt: str | None = None, **changes: Any) -> Self:
        """Change some of it, by the keywords of `schedule`: `update(cron="0 8 * * *")`.

        `trigger` and `action` take a declaration's own fields. Mappings are merged, except
        `inputs` and `trigger`, and None deletes: `update(end=None)`.
        """
        for name in changes.keys() - KEYWORDS:
            raise unknown_keyword("update", name, [*KEYWORDS, "prompt"])
        patch = fields_of(self._client, changes, self.get().definition.get("automation", {}))
        seen_prompt = getattr(self._guards, "prompt_hash", None)
        self._guards = reply = self._client.update(
            self.key,
            expected_content_hash=self._guards.content_hash,
            patch=patch,
            prompt=prompt,
            expected_prompt_hash=seen_prompt,
            **self._activation,
        )
        if prompt is None and seen_prompt:  # An edit to the file has still not been seen here.
            self._guards = self._guards.model_copy(update={"prompt_hash": seen_prompt})
        for diagnostic in reply.diagnostics:
            warnings.warn(cell_text(diagnostic.message), stacklevel=2)
        return self

    def pause(self) -> Self:
        self._client.pause(self.key, **self._activation)
        return self

    def resume(self, acknowledge: str | None = None) -> Self:
        """`acknowledge` is the id of the occurrence that needs attention, if one does."""
        self._client.resume(self.key, acknowledge_occurrence_id=acknowledge, **self._activation)
        return self

    def remove(self) -> None:
        """Start no more runs. One that is under way goes on, and its history and files stay."""
        self._client.remove(self.key, **self._activation)

    def get_state(self) -> JsonObject:
        reply = self._client.get_state(self.key, **self._activation)
        self._state_version = reply.state_version
        return reply.state

    def checkpoint(self, state: JsonObject) -> None:
        """Replace its state, unless that has changed since this object last read it."""
        version = self._guards.state_version if self._state_version is None else self._state_version
        reply = self._client.checkpoint(
            self.key, expected_state_version=version, state=state, **self._activation
        )
        self._state_version = reply.state_version

    def _repr_html_(self) -> str | None:
        return None if self._is_own_run else self.get()._repr_html_()

    def __repr__(self) -> str:
        return f"<Automation {self.key}>"
