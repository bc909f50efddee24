"""What the operations behind the dashboard take and answer."""

from datetime import date
from typing import Annotated

from pydantic import AfterValidator, Field

from .base import Record, Sent
from .fields import Key, Text, WorkspacePath
from .json_values import JsonObject
from .params import LATEST_MS, Paged
from .records import AutomationSummary, Held, Holiday, OccurrenceStatus
from .zones import normalise_zone


class Overview(Paged):
    search: Text = Field(
        "", max_length=1024, description="Words that the key, title or target must all contain."
    )
    under: WorkspacePath | None = Field(
        None,
        description="Only automations of this notebook or manifest, or of those in this folder.",
    )
    with_steps: bool = Field(False, description="Also those with a step's file that is `under`.")
    removed: bool = Field(False, description="List the removed automations instead.")


def _check_day(text: str) -> str:
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        raise ValueError(f"There is no day {text[:20]}. Give one such as 2027-03-28.") from None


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
        "UTC", description="The zone in which days begin."
    )
    day: Annotated[str, AfterValidator(_check_day)] | None = Field(
        None,
        pattern=r"^[2-8][0-9]{3}-[0-9]{2}-[0-9]{2}$",
        description="List only the slots of this day, such as 2027-03-28.",
    )
    fold: bool = Field(
        False, description="List an automation once for a day on which it has 3 slots or more."
    )
    cursor: str | None = Field(None, max_length=1000, description="The last page's nextCursor.")


class Outcome(Record):
    occurrence_id: str
    status: OccurrenceStatus
    summary: str
    scheduled_at_ms: int
    finished_at_ms: int | None = None
    rehearsal: bool = False
    warning_count: int = 0
    late: bool = False
    failed_checks: int = 0
    timezone: str | None = None


class Standing(AutomationSummary):
    recent: list[Outcome]


class HeldKernel(Held):
    key: str
    title: str | None = None
    occurrence_id: str


class OverviewPage(Record):
    automations: list[Standing]
    total: int
    troubled: int
    held: list[HeldKernel] = Field([], description="Every held kernel of the workspace.")
    late: int = Field(0, description="How many of the troubled are late.")
    with_failed_checks: int = Field(0, description="How many of them have failed a check.")
    removed: int = Field(0, description="How many removed automations match.")
    removed_running: int = Field(0, description="How many of those have a run under way.")
    now_ms: int
    next_cursor: str | None = None


class UpcomingSlot(Record):
    key: str | None = None
    title: str | None = None
    scheduled_at_ms: int
    timezone: str | None = None
    count: int = Field(1, description="How many slots it stands for, if it is folded.")
    last_at_ms: int | None = Field(None, description="The last of those.")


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
    holidays: list[Holiday] = Field([], description="Among those slots, and in that month.")
    description: str | None = Field(None, description="A draft's trigger, in words.")
    now_ms: int
    timezone: str = Field("UTC", description="The zone that was asked for, in its usual spelling.")
    next_cursor: str | None = None


class Kernel(Record):
    name: str
    display_name: str


class Targets(Record):
    notebooks: list[str]
    kernels: list[Kernel]
    workflows: list[str]
    tools: list[str]
    manifests: list[str] = []
