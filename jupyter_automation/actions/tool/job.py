"""What a worker is given. It outlives an upgrade: add fields here, but change none."""

from typing import Any, Literal, TypedDict

from ...exchange.messages import ActionJob


class FrozenFile(TypedDict):
    base64: str
    is_program: bool


class ToolJob(ActionJob):
    tool_id: str
    revision: str
    action: str
    command: list[list[str | None]]  # The pieces of each word. None is the tool's folder.
    files: dict[str, FrozenFile]
    cwd: str
    protocol: Literal["json", "exit-code"]
    input: dict[str, Any]
