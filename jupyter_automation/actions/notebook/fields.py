"""What a declaration says of a notebook, and what that is found to be."""

from typing import Literal

from ...model.action import ActionFields, TargetFields
from ...model.fields import (
    DEFAULT_TIMEOUT_SECONDS,
    Formats,
    Name,
    ScheduleField,
    Text,
    Timeout,
    Variable,
    WorkspacePath,
)
from ...model.json_values import JsonObject


class NotebookAction(ActionFields):
    type: Literal["notebook.run"]
    path: WorkspacePath
    kernel: Name | None = None
    inputs: JsonObject = {}
    schedule_inputs: dict[str, ScheduleField] = {}
    event_inputs: dict[str, str] = {}
    secret_inputs: dict[str, Variable] = {}
    env: dict[Variable, Text] = {}
    formats: Formats = []
    strict: bool = False
    timeout_seconds: Timeout = DEFAULT_TIMEOUT_SECONDS
    executor: Name | None = None

    def paths(self, key: str) -> list[str]:
        return [self.path]


class NotebookTarget(TargetFields):
    type: Literal["notebook"] = "notebook"
    path: str
    hash: str
    kernel: str
