"""What a declaration says of a notebook, and what that is found to be."""

from typing import Literal, Self

from pydantic import model_validator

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
from ...model.projects import ONE_OF_TWO, Environment, Git, Resources


class NotebookAction(ActionFields):
    type: Literal["notebook.run"]
    path: WorkspacePath
    kernel: Name | None = None
    environment: Environment | None = None
    git: Git | None = None
    env_file: WorkspacePath | None = None
    resources: Resources | None = None
    inputs: JsonObject = {}
    schedule_inputs: dict[str, ScheduleField] = {}
    event_inputs: dict[str, str] = {}
    secret_inputs: dict[str, Variable] = {}
    env: dict[Variable, Text] = {}
    formats: Formats = []
    strict: bool = False
    timeout_seconds: Timeout = DEFAULT_TIMEOUT_SECONDS
    executor: Name | None = None

    @model_validator(mode="after")
    def _has_one_kernel(self) -> Self:
        if self.kernel and self.environment:
            raise ValueError(ONE_OF_TWO)
        return self

    def paths(self, key: str) -> list[str]:
        return [self.path]


class NotebookTarget(TargetFields):
    type: Literal["notebook"] = "notebook"
    path: str
    hash: str
    kernel: str
