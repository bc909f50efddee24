"""What `compare` takes and answers. "Before" is the other run, and "after" is this one."""

from typing import Any, Literal

from pydantic import Field

from .base import Record
from .params import Keyed, Ulid
from .records import Occurrence, StepStatus

Aspect = Literal["target", "inputs", "cells", "modules", "packages", "outputs"]


class Compare(Keyed):
    occurrence_id: Ulid = Field(description="The occurrence to compare.")
    other_occurrence_id: Ulid | None = Field(
        None, description="The one to compare it with. By default, the success before it."
    )


class Difference(Record):
    name: str
    summary: str
    change: Literal["added", "removed", "changed"] = "changed"
    before: Any = None
    after: Any = None
    diff: str | None = None
    steps: list[str] = Field(default=[], description="Of a workflow, the steps that have it.")


class Unknown(Record):
    aspect: Aspect
    why: str
    steps: list[str] = []


class CellTime(Record):
    step: str | None = None
    cell: int | None = None
    other_cell: int | None = None
    first_line: str | None = None
    duration_ms: int | None = None
    other_duration_ms: int | None = None


class StepPair(Record):
    id: str
    status: StepStatus | None = None
    other_status: StepStatus | None = None
    duration_ms: int | None = None
    other_duration_ms: int | None = None


class Differences(Record):
    """An empty list means the same. Null means not known, or that such a run has none."""

    target: list[Difference] | None = None
    inputs: list[Difference] | None = None
    cells: list[Difference] | None = None
    modules: list[Difference] | None = None
    packages: list[Difference] | None = None
    outputs: list[Difference] | None = None
    commit: Difference | None = None
    unknown: list[Unknown] = []
    notes: list[str] = Field(default=[], description="What is the same or unknown, in words.")
    cell_times: list[CellTime] = []
    steps: list[StepPair] = []
    suggested_step: str | None = Field(default=None, description="Whose results to show first.")


class Comparison(Differences):
    occurrence: Occurrence
    other: Occurrence
