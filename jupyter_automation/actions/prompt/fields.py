"""What a declaration says of a prompt, and what that is found to be."""

import re
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from ...exchange.outputs import file_name_of
from ...model.action import ActionFields, TargetFields
from ...model.errors import quoted
from ...model.fields import Formats, Name, ScheduleField, Section, Timeout, as_list, sorted_set
from ...model.json_values import JsonObject

PROMPT_TIMEOUT_SECONDS = 15 * 60


def prompt_path(key: str) -> str:
    return f"automations/prompts/{file_name_of(key)}.md"


def _check_model(model: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9/_-]*:\S+", model):
        raise ValueError(
            f"{quoted(model)} names no provider, and none is guessed. "
            "Write provider:model-id, such as anthropic:claude-sonnet-4-5 or ollama:qwen3."
        )
    return model


def _as_tools(value: Any) -> Any:
    """`true` stands for those that only read."""
    return ["read_files", "read_history"] * value if isinstance(value, bool) else as_list(value)


class Limits(Section):
    requests: Annotated[int, Field(ge=1, le=1000)] = 20
    tokens: Annotated[int, Field(ge=1, le=100_000_000)] = 200_000


class Conversing(Section):
    """What a prompt action and a prompt step both say."""

    model: Annotated[Name, AfterValidator(_check_model)]
    thinking_level: Literal["off", "minimal", "low", "medium", "high", "xhigh", "max"] | None = None
    tools: Annotated[
        list[Literal["read_files", "read_history", "run_python", "jupyter_automation"]],
        BeforeValidator(_as_tools),
        AfterValidator(sorted_set),
    ] = []
    limits: Limits = Field(default_factory=Limits)
    formats: Formats = []


class PromptAction(Conversing, ActionFields):
    type: Literal["prompt.run"]
    inputs: JsonObject = {}
    schedule_inputs: dict[str, ScheduleField] = {}
    event_inputs: dict[str, str] = {}
    timeout_seconds: Timeout = PROMPT_TIMEOUT_SECONDS

    takes_message: ClassVar = True

    def paths(self, key: str) -> list[str]:
        return [prompt_path(key)]


class PromptTarget(TargetFields):
    type: Literal["prompt"] = "prompt"
    model: str
    path: str
    hash: str
