"""What the operations behind the dashboard take and answer."""

from typing import Annotated

from pydantic import AfterValidator, Field

from .base import Record, Sent
from .fields import Key, Text, WorkspacePath
from .json_values import JsonObject
from .params import LATEST_MS, Paged
from .records import AutomationSummary, OccurrenceStatus
from .zones import normalise_zone


class Overview(Paged):
    search: Text = Field(
        "", max_length=1024, description="Words that the key, title or target must all contain."
    )
    under: WorkspacePath | None = Field(
        None, description="Only automations of this notebook, or of those in this folder."
    )


class Upcoming(Sent):
    key: Key | None = Field(None, description="Only this automation.")
    trigger: JsonObject | None = Field(None, description="A draft's trigger, to use instead.")
    limit: int = Field(25, ge=1, le=100, description="How many slots to list, 1 to 100.")
    after_ms: int | None = Field(
        None, ge=0, le=LATEST_MS, description="List the slots after this time, not after now."
    )
    month: str | None = Field(
        None,
        pattern=r"^[2-8][0-9]{3}-(0[1-9]|1[0-2])$",
        description="Also count the slots on each day of this month, such as 2027-03.",
    )
    timezone: Annotated[str, AfterValidator(normalise_zone)] = Field(
        "UTC", description="The zone in which those days begin."
    )


class Outcome(Record):
    occurrence_id: str
    status: OccurrenceStatus
    summary: str
    scheduled_at_ms: int
    finished_at_ms: int | None = None
    rehearsal: bool = False
    warning_count: int = 0


class Standing(AutomationSummary):
    recent: list[Outcome]


class OverviewPage(Record):
    automations: list[Standing]
    total: int
    troubled: int
    now_ms: int
    next_cursor: str | None = None


class UpcomingSlot(Record):
    key: str | None = None
    title: str | None = None
    scheduled_at_ms: int
    timezone: str | None = None


class Day(Record):
    date: str
    start_ms: int
    slots: int


class ClockChange(Record):
    timezone: str
    at_ms: int
    shift_minutes: int


class Agenda(Record):
    slots: list[UpcomingSlot]
    days: list[Day]
    clock_changes: list[ClockChange]
    description: str | None = Field(None, description="A draft's trigger, in words.")
    now_ms: int


class Kernel(Record):
    name: str
    display_name: str


class Targets(Record):
    notebooks: list[str]
    kernels: list[Kernel]
    workflows: list[str]
    tools: list[str]
