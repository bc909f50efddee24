"""`get_state` and `checkpoint`."""

from ...model import params, records
from ...model.errors import AutomationError
from ...model.json_values import MAX_STATE_BYTES, check_limits
from ...store import automations
from ..request import Call, find_guarded, once


async def get_state(call: Call, request: params.Activation) -> records.State:
    async with call.context.store.read() as tx:
        row = await find_guarded(tx, request)
        state = await automations.document(tx, row.key, "state")
    return records.State(state=state, state_version=row.state_version)


@once
async def checkpoint(call: Call, request: params.Checkpoint) -> records.StateVersion:
    check_limits(request.state, "state", MAX_STATE_BYTES)
    async with call.change() as tx:
        row = await find_guarded(tx, request)
        if row.state_version != request.expected_state_version:
            raise AutomationError(
                "stale_state_version",
                f"The state is at version {row.state_version}, not the expected one. "
                "Read it again, and redo your change.",
            )
        row.state_version += 1
        await automations.save(tx, row)
        await automations.save_document(tx, row.key, "state", request.state)
        return await call.remember(tx, records.StateVersion(state_version=row.state_version))
