"""The widgets and their traits. What they look like is in labextension/."""

import json
import os
from contextlib import suppress
from typing import Any, get_args

from traitlets import Bool, Dict, Enum, Integer, Unicode, observe

from ..client.api import Client
from ..client.displays import (
    PASSED_OVER,
    health_in_words,
    holiday_lines,
    moment,
    occurrences_table,
    status_in_words,
    table_of,
    zone_of,
)
from ..client.table import Row, Table, fields_table
from ..model.errors import AutomationError
from ..model.records import OccurrenceStatus
from .base import AutomationWidget

SNAPSHOT_ROWS = 20


def _table(rows: list[Row], empty: str, note: str = "") -> Table[Any]:
    return Table(rows, rows, list(rows[0]) if rows else [], empty, note=note)


_NO_KEY = _table([], "No automation is chosen.")


class Dashboard(AutomationWidget):
    """Every automation, those in trouble first. `key` is the one that is open, if any."""

    _component = Unicode("Dashboard").tag(sync=True)

    search = Unicode(help="Words that the key, title or target must contain.").tag(sync=True)

    def _snapshot(self, client: Client) -> Table[Any]:
        if self.key:
            return table_of(client.get(self.key))
        page = client.overview(search=self.search, limit=SNAPSHOT_ROWS)
        rows: list[Row] = [
            {
                "automation": each.title or each.key,
                "status": health_in_words(each),
                "schedule": each.description,
                "next": moment(each.next_due_at_ms, zone_of(each.definition)),
                "last": each.last_occurrence and status_in_words(each.last_occurrence),
            }
            for each in page.automations
        ]
        if page.total > len(rows):
            rows.append({"automation": f"and {page.total - len(rows):,} more"})
        return _table(rows, "No automations.")


class Editor(AutomationWidget):
    """A form and its YAML. It edits `key`, or drafts from `declaration`, or schedules `path`.

    `path` starts at the current folder. With none of the three, it is this notebook.
    """

    _component = Unicode("Editor").tag(sync=True)
    _path = Unicode().tag(sync=True)

    declaration = Unicode(help="The draft, as YAML.").tag(sync=True)
    valid = Bool(False, read_only=True, help="Whether the draft passed its check.").tag(sync=True)
    revision_id = Unicode(read_only=True, help="The revision last applied here.").tag(sync=True)

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        client: Client | None = None,
        **traits: Any,
    ) -> None:
        super().__init__(client=client, **traits)
        own_notebook = os.environ.get("JPY_SESSION_NAME", "")
        if path is not None:
            self._path = self._connect()._workspace_path(path)
        elif self._is_local and os.path.isfile(own_notebook):
            with suppress(AutomationError):
                self._path = self._connect()._workspace_path(own_notebook)

    def _snapshot(self, client: Client) -> Table[Any]:
        if self.declaration:
            return table_of(client.preview(definition_yaml=self.declaration))
        if self.key:
            return table_of(client.get(self.key))
        return _table([], f"A draft for {self._path or 'a new automation'}.")


class Upcoming(AutomationWidget):
    """The next runs of `declaration`, or else of `key`, or else of all active automations."""

    _component = Unicode("Upcoming").tag(sync=True)

    declaration = Unicode(help="A draft, as YAML.").tag(sync=True)
    count = Integer(10, min=1, max=100, help="How many runs to list.").tag(sync=True)
    view = Enum(["list", "calendar"], "list").tag(sync=True)

    def _snapshot(self, client: Client) -> Table[Any]:
        if self.declaration:
            return table_of(client.preview(definition_yaml=self.declaration))
        agenda = client.upcoming(key=self.key or None, limit=self.count, fold=not self.key)
        rows: list[Row] = [
            {
                "scheduled_at": moment(slot.scheduled_at_ms, slot.timezone),
                "automation": slot.title or slot.key,
                "runs": f"{slot.count:,} until {moment(slot.last_at_ms, slot.timezone)}"
                if slot.last_at_ms
                else "1",
            }
            for slot in agenda.slots
        ]
        return _table(rows, "Nothing is scheduled.", holiday_lines(agenda.holidays, PASSED_OVER))


class Occurrences(AutomationWidget):
    """The history of `key`, with charts, and the result of the selected occurrence."""

    _component = Unicode("Occurrences").tag(sync=True)

    status = Enum(["", *get_args(OccurrenceStatus)], "", help="Only this status.").tag(sync=True)
    occurrence_id = Unicode(help="The selected one. If empty, the newest is shown.").tag(sync=True)

    @observe("key")
    def _forget_selection(self, change: Any) -> None:
        if change.old:
            self.occurrence_id = ""

    def _snapshot(self, client: Client) -> Table[Any]:
        if not self.key:
            return _NO_KEY
        status: Any = self.status or None
        page = client.occurrences(self.key, status=status, limit=SNAPSHOT_ROWS)
        return occurrences_table(page.occurrences, has_more=False)


class State(AutomationWidget):
    """Shows and edits the state of `key`. `state` and `state_version` follow what it shows."""

    _component = Unicode("State").tag(sync=True)
    _shown = Unicode().tag(sync=True)  # The reply to `get_state`, as JSON text.

    state = Dict(default_value=None, allow_none=True, read_only=True)
    state_version = Integer(None, allow_none=True, read_only=True)

    @observe("_shown")
    def _follow_the_page(self, change: Any) -> None:
        shown = json.loads(change.new or "{}")
        with self.hold_trait_notifications():
            self.set_trait("state", shown.get("state"))
            self.set_trait("state_version", shown.get("stateVersion"))

    def _snapshot(self, client: Client) -> Table[Any]:
        if not self.key:
            return _NO_KEY
        saved = client.get_state(self.key)
        text = json.dumps(saved.state, indent=2, ensure_ascii=False)
        return fields_table(version=saved.state_version, state=text)


def dashboard(client: Client | None = None) -> Dashboard:
    """The dashboard, to show in a notebook."""
    return Dashboard(client=client)
