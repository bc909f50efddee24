"""The agent tool's side of the connection. It answers every fault, and raises none."""

from collections.abc import Callable
from functools import cache

from ulid import ULID

from ..client.transport import Transport
from ..model import agent_tool
from ..model.agent_replies import bounded
from ..model.errors import AutomationError
from ..model.json_values import JsonObject
from ..model.records import OccurrenceStatus

_NO_SERVER = (
    "No Jupyter server answers for this workspace. "
    "Ask the user to start one there, with `jupyter lab` or `jupyter automation serve`."
)


def generate_ulid() -> str:
    """Make a new clientRequestId for jupyter_automation. Use each for one change."""
    return str(ULID())


class AgentTool:
    """Whoever makes it chooses the server. Nothing that a model passes can choose another."""

    def __init__(
        self,
        *,
        root: str | None = None,
        url: str | None = None,
        token: str | None = None,
        occurrence_id: str | None = None,
    ) -> None:
        # It connects at the first call that finds the server.
        self._server = cache(
            lambda: Transport(url, token, root=root, may_guess=False, occurrence_id=occurrence_id)
        )

    def definition(self) -> JsonObject | None:
        """With the actions that the server allows. None if it has the tool turned off."""
        try:
            actions = self._server().send("agent/actions")["actions"]
        except AutomationError:  # It may yet start, and is asked about each call anyway.
            actions = agent_tool.DEFAULT_ACTIONS
        return agent_tool.definition(actions) if actions else None

    def call(self, arguments: JsonObject) -> JsonObject:
        action = arguments.get("action")
        name = action[:100] if isinstance(action, str) else None
        return _reply(name, lambda: self._server().send("agent/call", arguments))

    def read_history(
        self,
        key: str | None = None,
        occurrence_id: str | None = None,
        status: OccurrenceStatus | None = None,
        cursor: str | None = None,
    ) -> JsonObject:
        """Read what this workspace's automations did. Times named ...Ms are Unix milliseconds.

        Args:
            key: An automation, to list its runs, newest first. Leave it out to list all
                automations with their recent outcomes, troubled ones first.
            occurrence_id: With key, one run, with its traceback and logs.
            status: With key, only runs with this status.
            cursor: The last page's nextCursor, to get the next page.
        """
        action, params = "overview", {"cursor": cursor}
        if key:
            action = "occurrences"
            params |= {"key": key, "occurrenceId": occurrence_id, "status": status}
        return _reply(action, lambda: bounded(self._server().call(action, params)))


def _reply(action: str | None, ask: Callable[[], JsonObject]) -> JsonObject:
    try:
        return {"action": action, "ok": True, "data": ask()}
    except AutomationError as error:
        if error.code == "server_unavailable":
            error = AutomationError(error.code, _NO_SERVER)
        return {"action": action, "ok": False, "error": error.to_wire()}
