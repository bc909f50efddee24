"""The one way into the operations."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import ValidationError

from ..engine.loop import Engine
from ..model.base import Record
from ..model.diagnostics import explain, refusal
from ..model.errors import AutomationError, quoted, suggestion
from ..model.json_values import JsonObject
from ..model.operations import OPERATIONS
from .automations import apply, lifecycle, overview, read, state, upcoming, validate
from .library import packs, publish
from .request import Actor, Asker, Call
from .runs import backfill, control, emit
from .system import doctor, files, status

HANDLERS: dict[str, Callable[[Call, Any], Awaitable[Record]]] = {
    "validate": validate.validate,
    "preview": validate.preview,
    "inspect_notebook": validate.inspect_notebook,
    "apply": apply.apply,
    "update": apply.update,
    "get": read.get,
    "list": read.list_automations,
    "occurrences": read.list_occurrences,
    "overview": overview.overview,
    "upcoming": upcoming.upcoming,
    "get_result": files.get_result,
    "list_targets": files.list_targets,
    "pause": lifecycle.pause,
    "resume": lifecycle.resume,
    "remove": lifecycle.remove,
    "purge": lifecycle.purge,
    "move_workspace": lifecycle.move_workspace,
    "get_state": state.get_state,
    "checkpoint": state.checkpoint,
    "run": control.run,
    "cancel": control.cancel,
    "retry_occurrence": control.retry_occurrence,
    "continue_conversation": control.continue_conversation,
    "backfill": backfill.backfill,
    "cancel_backfill": backfill.cancel_backfill,
    "emit": emit.emit,
    "due": control.due,
    "publish_workflow": publish.publish_workflow,
    "list_workflows": publish.list_workflows,
    "describe_workflow": publish.describe_workflow,
    "retire_workflow": publish.retire_workflow,
    "install_tool": publish.install_tool,
    "list_tools": publish.list_tools,
    "describe_tool": publish.describe_tool,
    "retire_tool": publish.retire_tool,
    "import_pack": packs.import_pack,
    "list_packs": packs.list_packs,
    "enable_pack": packs.enable_pack,
    "disable_pack": packs.disable_pack,
    "status": status.status,
    "test_channel": status.test_channel,
    "doctor": doctor.doctor,
}


async def dispatch(
    engine: Engine, actor: Actor, action: str, arguments: JsonObject, asker: Asker | None = None
) -> Record:
    if action not in OPERATIONS:
        raise AutomationError(
            "invalid_request",
            f"action: Unknown action {quoted(action)}. {suggestion(action, OPERATIONS)}",
        )
    operation = OPERATIONS[action]
    asker = asker or Asker(engine.context.settings.owner, "local")
    try:
        json.dumps(arguments, ensure_ascii=False).encode()
        call = Call(engine, actor, operation, operation.params.model_validate(arguments), asker)
    except ValidationError as failure:
        raise refusal(explain(failure, operation.params, "invalid_request")) from None
    except UnicodeEncodeError:
        raise AutomationError(
            "invalid_request", "params holds half a surrogate pair. Send valid Unicode text."
        ) from None
    await call.require(operation.permission, "automations")
    if operation.permission == "execute":
        await call.require("execute", "kernels")
    return await HANDLERS[action](call, call.params)
