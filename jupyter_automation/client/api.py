"""A connection to one server."""

import os
from collections.abc import Iterator
from typing import Any, Literal, Self

from pydantic.alias_generators import to_camel
from ulid import ULID

from ..exchange.messages import ENV_PREFIX
from ..model.errors import AutomationError
from ..model.json_values import JsonObject
from ..model.operations import OPERATIONS
from ..model.records import AutomationSummary
from ..run_context import current
from .discovery import warn_if_elsewhere
from .operations import Operations
from .paging import pages
from .paths import GivenPath, workspace_path
from .transport import Transport

_GUARDS = {"expected_activation_id": "activationId", "expected_content_hash": "contentHash"}


class Client(Operations):
    """Every operation as a method, with paths that start at the current folder.

    Request ids are made for you, and guards fetched if left out.
    """

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        self._transport = Transport(url or os.environ.get("JUPYTER_AUTOMATION_URL") or None, token)
        if card := self._transport.card:
            warn_if_elsewhere(card)

    def call(self, action: str, params: JsonObject | None = None) -> JsonObject:
        """Any operation by name, with its params and its data as the REST API spells them."""
        arguments = dict(params or {})
        if action == "run" and current().key and arguments.get("key") == current().key:
            own = {"key": current().key, "occurrenceId": current().occurrence_id}
            return {"occurrence": self.call("occurrences", own)["occurrences"][0]}
        fields = OPERATIONS[action].params.model_fields if action in OPERATIONS else {}
        if "client_request_id" in fields:
            arguments.setdefault("clientRequestId", str(ULID()))
        if "caused_by" in fields and (cause := os.environ.get(f"{ENV_PREFIX}OCCURRENCE_ID")):
            arguments.setdefault("causedBy", cause)  # So that a cycle through this run is cut.
        missing = {
            to_camel(name): source
            for name, source in _GUARDS.items()
            if name in fields and fields[name].is_required() and to_camel(name) not in arguments
        }
        if action == "update" and "prompt" in arguments and "expectedPromptHash" not in arguments:
            missing["expectedPromptHash"] = "promptHash"
        if missing and "key" in arguments:
            automation = self.call("get", {"key": arguments["key"]})
            arguments |= {name: automation[source] for name, source in missing.items()}
        return self._transport.call(action, arguments)

    def close(self) -> None:
        self._transport.close()

    def __repr__(self) -> str:
        return f"<Client {self._transport.address}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _perform(self, action: str, **arguments: Any) -> JsonObject:
        if "path" in arguments:
            arguments["path"] = self._workspace_path(arguments["path"])
        return self.call(action, {to_camel(k): v for k, v in arguments.items() if v is not None})

    def _workspace_path(self, path: GivenPath) -> str:
        return workspace_path(self._transport, path)

    def _everything(self, status: Literal["removed"] | None = None) -> Iterator[AutomationSummary]:
        return (each for page in pages(self.list, status=status) for each in page.automations)

    def _find(self, key: str) -> JsonObject | None:
        try:
            return self.call("get", {"key": key})
        except AutomationError as error:
            if error.code != "not_found":
                raise
        return None


def connect(url: str | None = None, token: str | None = None) -> Client:
    """Connect to the server that this kernel or terminal belongs to, or to the one at `url`."""
    return Client(url, token)
