"""What a declaration says of a workflow, and what that is found to be."""

from typing import TYPE_CHECKING, ClassVar, Literal, Self

from pydantic import model_validator

from ...model.action import ActionFields, TargetFields
from ...model.fields import (
    DEFAULT_TIMEOUT_SECONDS,
    Key,
    Name,
    ScheduleField,
    Section,
    Timeout,
    Version,
    WorkspacePath,
)
from ...model.json_values import JsonObject
from ...model.projects import Environment, Git, Resources

if TYPE_CHECKING:
    from ...model.releases import Wanted


class WorkflowChoice(Section):
    path: WorkspacePath | None = None
    key: Key | None = None
    version: Version | None = None

    @model_validator(mode="after")
    def _is_one_way(self) -> Self:
        if (self.path is None) == (self.key is None) or (self.path and self.version):
            raise ValueError("Give the path of a manifest, or else a key and perhaps a version.")
        return self


class WorkflowAction(ActionFields):
    type: Literal["workflow.start"]
    workflow: WorkflowChoice
    environment: Environment | None = None
    git: Git | None = None
    env_file: WorkspacePath | None = None
    resources: Resources | None = None
    inputs: JsonObject = {}
    schedule_inputs: dict[str, ScheduleField] = {}
    event_inputs: dict[str, str] = {}
    strict: bool = False
    timeout_seconds: Timeout = DEFAULT_TIMEOUT_SECONDS
    executor: Name | None = None

    on_unknown_outcome: ClassVar = None  # It depends on the step.

    @model_validator(mode="after")
    def _is_frozen_once(self) -> Self:
        if self.git and not self.workflow.path:
            raise ValueError(
                "A published workflow has its own copies of its notebooks. "
                "To run it from git, give its manifest's path."
            )
        return self

    def releases(self) -> list["Wanted"]:
        key, version = self.workflow.key, self.workflow.version
        return [("workflow", key, version)] if key else []

    def paths(self, key: str) -> list[str]:
        return [self.workflow.path] if self.workflow.path else []


class WorkflowTarget(TargetFields):
    type: Literal["workflow"] = "workflow"
    key: str
    version: str  # Empty, as is the key, for a manifest that is run as saved.
    hash: str
    path: str | None = None
