"""The gate in front of the operations, for calls that a model makes."""

from ..engine.context import Settings
from ..engine.loop import Engine
from ..engine.triggers.events import causes_of
from ..model.agent_replies import bounded
from ..model.agent_tool import DEFAULT_ACTIONS
from ..model.errors import AutomationError, quoted, suggestion
from ..model.json_values import JsonObject
from ..model.operations import NEVER_AUTOMATED, OPERATIONS
from ..store import occurrences
from .dispatch import dispatch
from .request import Actor, Asker


def allowed_actions(settings: Settings) -> list[str]:
    chosen = DEFAULT_ACTIONS if settings.agent_actions is None else settings.agent_actions
    possible = [name for name in OPERATIONS if name not in NEVER_AUTOMATED]
    return [name for name in possible if name in chosen and settings.agent_tool_enabled]


async def dispatch_for_agent(
    engine: Engine,
    actor: Actor,
    action: str,
    arguments: JsonObject,
    asker: Asker,
    occurrence_id: str | None,
) -> JsonObject:
    """`occurrence_id` is that of the prompt that calls, if one does."""
    _check_allowed(engine.context.settings, action)
    try:
        if occurrence_id and "caused_by" in OPERATIONS[action].params.model_fields:
            arguments = arguments | {"causedBy": occurrence_id}
        if occurrence_id and OPERATIONS[action].permission != "read":
            await _check_caller(engine, occurrence_id, action, arguments.get("key"))
        asker = asker._replace(via="agent")
        return bounded((await dispatch(engine, actor, action, arguments, asker)).to_wire())
    except AutomationError as error:
        if error.code != "store_unavailable":
            raise
        message = "The store does not answer. Try again, or ask the user to run the doctor."
        raise AutomationError(error.code, message) from None


def _check_allowed(settings: Settings, action: str) -> None:
    if not (allowed := allowed_actions(settings)):
        raise AutomationError("forbidden", "This server has the agent tool turned off.")
    if action not in OPERATIONS:
        remedy = suggestion(action, allowed)
        raise AutomationError("invalid_request", f"Unknown action {quoted(action)}. {remedy}")
    if action not in allowed:
        raise AutomationError(
            "forbidden", f"An agent may not {action} on this server. Ask the user to do it."
        )


async def _check_caller(engine: Engine, occurrence_id: str, action: str, key: object) -> None:
    async with engine.context.store.read() as tx:
        caller = await occurrences.get(tx, occurrence_id)
    if caller and caller.rehearsal:
        raise AutomationError(
            "forbidden", f"This run is a rehearsal, so it may not {action}. Say what you would do."
        )
    if action not in ("run", "retry_occurrence", "continue_conversation"):
        return
    if caller and caller.key == key:
        raise AutomationError(
            "already_running", "That is the automation that you are running as. Run another."
        )
    if caller and caller.key in causes_of(caller)[:-1]:
        raise AutomationError(
            "forbidden", "An earlier run of your own led to this one, so it may start no more."
        )
