"""Operations as steps. This is all that the engine asks of the layer above it."""

from hashlib import sha256
from typing import Protocol

from ulid import ULID

from ...exchange.messages import Result
from ...model.errors import AutomationError
from ...model.json_values import JsonObject, compact
from ...model.manifests import Step
from ...model.operations import OPERATIONS
from ...store.occurrences import OccurrenceRow


class Operations(Protocol):
    async def perform(self, name: str, params: JsonObject) -> JsonObject:
        """As the workspace's owner. Raises `AutomationError` if it is refused."""


async def perform_once(
    operations: Operations, occurrence: OccurrenceRow, step: Step, inputs: JsonObject, item: int
) -> Result:
    operation, occurrence_id = OPERATIONS[step.operation or ""], occurrence.occurrence_id
    if occurrence.rehearsal and operation.permission != "read":
        summary = f"A rehearsal does not {operation.name}"
        return {"status": "skipped", "reason": "rehearsal", "summary": summary}
    fields = operation.params.model_fields

    async def request(seed: str) -> JsonObject:
        place = f"{step.id}.{item}" if item else step.id
        tail = sha256(f"{occurrence_id}:{place}{seed}".encode()).digest()[:10]
        request_id = ULID.from_bytes(ULID.from_str(occurrence_id).bytes[:6] + tail)
        ours = {"client_request_id": str(request_id), "caused_by": occurrence_id}
        own = {fields[name].alias or name: value for name, value in ours.items() if name in fields}
        return await operations.perform(operation.name, inputs | own)

    try:
        outputs = await request("")
    except AutomationError as failure:
        if failure.code != "request_conflict":
            raise
        # An earlier attempt asked for something else, so this is a request of its own.
        outputs = await request(compact([operation.name, inputs], sort_keys=True))
    return {"status": "succeeded", "summary": f"Did {operation.name}", "outputs": outputs}
