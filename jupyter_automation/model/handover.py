"""What an automation takes with it to another workspace, besides its declaration."""

from typing import Annotated

from pydantic import Field

from .base import Record
from .fields import Key, SchemaVersion, Section
from .json_values import JsonObject
from .params import LATEST_MS

MAX_DONE_SLOTS = 10_000
Instant = Annotated[int, Field(ge=0, le=LATEST_MS)]


class Handover(Section):
    key: Key
    exported_at_ms: Instant
    state: JsonObject = {}
    last_success_ms: Instant | None = None  # Its slot, for `lastSucceededScheduledAt`.
    anchor_ms: Instant | None = None  # From which an interval with no start counts.
    stopped_at_ms: Instant | None = None  # No later slot ran there. Absent if it was not stopped.
    done_slots_ms: Annotated[list[Instant], Field(max_length=MAX_DONE_SLOTS)] = []


class HandoverFile(Section):
    schema_version: SchemaVersion
    handover: Handover


class ExportedState(Record):
    file: JsonObject = Field(description="To be saved as JSON, and listed under a pack's `states`.")
    warnings: list[str] = Field(description="Why a slot might run twice, or the state be stale.")
