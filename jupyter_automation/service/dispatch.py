"""The one way into the operations."""

from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import ValidationError

from ..engine.loop import Engine
from ..model.base import Record
from ..model.diagnostics import explain, refusal
from ..model.errors import AutomationError, quoted, suggestion
from ..model.json_values import JsonObject, encoded
from ..model.operations import NEVER_AUTOMATED, OPERATIONS
from .automations import (
    apply,
    check_preview,
    free_key,
    holidays,
    inspect,
    lifecycle,
    message_preview,
    overview,
    read,
    renames,
    state,
    upcoming,
    validate,
    warm_up,
)
from .library import handover, manifests, packs, publish
from .request import Actor, Asker, Call
from .runs import backfill, compare, control, emit, history, holds, items, output, source
from .system import channels, doctor, files, status

Handler = Callable[[Call, Any], Awaitable[Record]]

# fmt: off
_NAMED_AS_THEIR_OPERATIONS: list[Handler] = [
    validate.validate, validate.preview, inspect.inspect_notebook, apply.apply, apply.update,
    read.get, overview.overview, upcoming.upcoming, state.get_state, state.checkpoint,
    lifecycle.pause, lifecycle.resume, lifecycle.remove, lifecycle.purge, lifecycle.move_workspace,
    control.run, control.cancel, control.retry_occurrence, control.continue_conversation,
    holds.attach_kernel, holds.save_edits, holds.continue_occurrence, holds.release_kernel,
    control.due, backfill.backfill, backfill.cancel_backfill, emit.emit,
    manifests.inspect_workflow, manifests.suggest_steps, manifests.save_workflow,
    publish.purge_workflow, handover.export_state,
    items.list_items, history.list_occurrences, compare.compare,
    free_key.suggest_key, renames.preview_rename, message_preview.preview_message,
    holidays.list_holidays, check_preview.preview_checks, warm_up.warm_up,
    publish.publish_workflow, publish.list_workflows, publish.describe_workflow,
    publish.retire_workflow, publish.install_tool, publish.list_tools, publish.describe_tool,
    publish.retire_tool, packs.import_pack, packs.list_packs, packs.enable_pack, packs.disable_pack,
    output.get_result, output.get_renderer, source.get_source, source.locate_output,
    files.list_targets, status.status, doctor.doctor,
    channels.list_channels, channels.set_channel, channels.remove_channel, channels.test_channel,
]
# fmt: on
HANDLERS = {each.__name__: each for each in _NAMED_AS_THEIR_OPERATIONS}
HANDLERS |= {"list": read.list_automations, "occurrences": history.of_automation}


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
    if action in NEVER_AUTOMATED and (asker.is_in_a_run or asker.via in ("agent", "workflow")):
        raise AutomationError(
            "forbidden", f"No agent, workflow or run may {action}. Ask the user to do it."
        )
    encoded(arguments, "params")
    try:
        call = Call(engine, actor, operation, operation.params.model_validate(arguments), asker)
    except ValidationError as failure:
        raise refusal(explain(failure, operation.params, "invalid_request")) from None
    await call.require(operation.permission, "automations")
    if operation.permission == "execute":
        await call.require("execute", "kernels")
    return await HANDLERS[action](call, call.params)
