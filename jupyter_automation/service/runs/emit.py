"""`emit`."""

from ...engine import targets
from ...engine.triggers import events
from ...model import params, records
from ...model.errors import AutomationError
from ...model.events import FILE_CHANGED, FINISHED, Event, unknown_field
from ...model.json_values import MAX_STATE_BYTES, check_limits
from ...store import occurrences
from .. import replies
from ..request import Call, once


@once
async def emit(call: Call, request: params.Emit) -> records.Emitted:
    if request.event in (FINISHED, FILE_CHANGED):
        raise AutomationError(
            "invalid_request", f"event: Only the engine emits {request.event}. Use custom.<name>."
        )
    check_limits(request.fields, "fields", MAX_STATE_BYTES)
    for name in request.fields:
        if fault := unknown_field(request.event, name):
            raise AutomationError("invalid_request", f"fields.{name}: {fault}")
    await targets.unblock_listeners(call.context, request.event)
    async with call.change() as tx:
        origin = await occurrences.get(tx, request.caused_by) if request.caused_by else None
        event = Event(request.event, request.fields, events.causes_of(origin) if origin else [])
        is_real = not (origin and origin.rehearsal)
        caused = await events.publish(tx, call.context.settings, event) if is_real else []
        reply = records.Emitted(occurrences=[replies.occurrence(row) for row in caused])
        return await call.remember(tx, reply)
