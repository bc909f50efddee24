"""What a declaration says of a workflow, and what that is found to be."""

from typing import TYPE_CHECKING, ClassVar, Literal

from ...model.action import ActionFields, TargetFields
from ...model.fields import (
    DEFAULT_TIMEOUT_SECONDS,
    Key,
    Name,
    ScheduleField,
    Section,
    Timeout,
    Version,
)
from ...model.json_values import JsonObject

if TYPE_CHECKING:
    from ...model.releases import Wanted


class WorkflowChoice(Section):
    key: Key
    version: Version | None = None


class WorkflowAction(ActionFields):
    type: Literal["workflow.start"]
    workflow: WorkflowChoice
    inputs: JsonObject = {}
    schedule_inputs: dict[str, ScheduleField] = {}
    event_inputs: dict[str, str] = {}
    strict: bool = False
    timeout_seconds: Timeout = DEFAULT_TIMEOUT_SECONDS
    executor: Name | None = None

    on_unknown_outcome: ClassVar = None  # It depends on the step.

    def releases(self) -> list["Wanted"]:
        return [("workflow", self.workflow.key, self.workflow.version)]


class WorkflowTarget(TargetFields):
    type: Literal["workflow"] = "workflow"
    key: str
    version: str
    hash: str
