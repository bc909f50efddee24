"""What a declaration says of a tool, and what that is found to be."""

import os
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from pydantic import AfterValidator, Field

from ...model.action import ActionFields, TargetFields
from ...model.errors import quoted
from ...model.fields import Key, Name, Revision, ScheduleField, Text
from ...model.json_values import JsonObject

if TYPE_CHECKING:
    from ...model.releases import Wanted


def _check_absolute(path: str) -> str:
    if not os.path.isabs(path):
        raise ValueError(f"{quoted(path)} is not an absolute path. Give the folder's whole path.")
    return os.path.normpath(path)


class ToolAction(ActionFields):
    type: Literal["user_tool.run"]
    tool_id: Key
    tool_action: Name
    revision: Revision | None = None
    cwd: Annotated[Text, Field(max_length=4096), AfterValidator(_check_absolute)]
    inputs: JsonObject = {}
    schedule_inputs: dict[str, ScheduleField] = {}
    event_inputs: dict[str, str] = {}
    timeout_seconds: Annotated[int, Field(ge=1, le=300)] | None = None

    on_unknown_outcome: ClassVar = "pause"

    def releases(self) -> list["Wanted"]:
        return [("tool", self.tool_id, self.revision)]

    def paths(self, key: str) -> list[str]:
        return [self.cwd]


class ToolTarget(TargetFields):
    type: Literal["tool"] = "tool"
    tool_id: str
    revision: str
    action: str
    hash: str
