"""What the files of workflows, tools and packs may say."""

import re
from graphlib import TopologicalSorter
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from ..actions.prompt.fields import PROMPT_TIMEOUT_SECONDS, Conversing
from .errors import quoted
from .fields import (
    Formats,
    Key,
    Name,
    Retry,
    Revision,
    SchemaVersion,
    Section,
    Text,
    Timeout,
    Variable,
    Version,
    or_one,
)
from .json_values import JsonObject
from .projects import ONE_OF_TWO, Git, Resources, StepEnvironment
from .references import is_one_reference

MAX_STEPS = 100
MAX_ITEMS = 1000
MAX_PARALLEL = 100
RunIf = Literal["all_succeeded", "none_failed", "all_ended", "any_failed"]
StepKind = Literal["notebook", "tool", "prompt", "operation"]
_KINDS: tuple[StepKind, ...] = ("notebook", "tool", "prompt", "operation")
FOR_A_KERNEL = ("kernel", "environment", "git", "env_file", "resources", "secret_inputs", "env")
RISKY = ("tool",)  # If nobody knows how such a step ended, the automation pauses.


def _check_step_id(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", text):
        raise ValueError(f"{quoted(text)} is not a step id. Use up to 64 letters, digits, _ and -.")
    return text


def _relative(text: str) -> str:
    path = text.replace("\\", "/")
    if re.match(r"/|[A-Za-z]:/|~/", path):
        raise ValueError(f"{quoted(text)} is absolute. Give the path from this file's folder.")
    return path


def _check_for_each(value: Any) -> Any:
    if not (isinstance(value, list) or is_one_reference(value)):
        raise ValueError(
            f"{quoted(value)} is no list. Give one, or a reference: ${{steps.ID.outputs.NAME}}."
        )
    if isinstance(value, list) and len(value) > MAX_ITEMS:
        raise ValueError(f"This has over {MAX_ITEMS:,} items. Give each item several.")
    return value


# YAML reads `if: false` as a truth value.
Condition = Annotated[
    Text,
    BeforeValidator(
        lambda v: str(v) if isinstance(v, bool) else v, json_schema_input_type=str | bool
    ),
]
StepId = Annotated[str, AfterValidator(_check_step_id)]
RelativePath = Annotated[Text, Field(min_length=1, max_length=1024), AfterValidator(_relative)]
Paths = Annotated[list[RelativePath], Field(max_length=1000), or_one(str)]


class ToolCall(Section):
    id: Key
    action: Name
    revision: Revision | None = None


class PromptCall(Conversing):
    path: RelativePath


class Step(Section):
    id: StepId
    notebook: RelativePath | None = None
    tool: ToolCall | None = None
    prompt: PromptCall | None = None
    operation: Name | None = None
    needs: Annotated[list[StepId], or_one(str)] = []
    inputs: JsonObject = {}
    kernel: Name | None = None
    environment: StepEnvironment | None = None
    git: Git | None = None
    env_file: RelativePath | None = None
    resources: Resources | None = None
    secret_inputs: dict[str, Variable] = {}
    env: dict[Variable, Text] = {}
    formats: Formats = []
    strict: bool = False
    timeout_seconds: Timeout | None = None
    condition: Condition | None = Field(None, alias="if")
    run_if: RunIf = "all_succeeded"
    for_each: Annotated[list[Any] | str, BeforeValidator(_check_for_each)] | None = None
    max_parallel: Annotated[int, Field(ge=1, le=MAX_PARALLEL)] | None = None
    retry: Retry | None = None

    @model_validator(mode="before")
    @classmethod
    def _has_no_empty_rule(cls, data: Any) -> Any:
        """Taken as absent, these would let the step run when it was meant not to."""
        for name in ("if", "forEach", "runIf"):
            if isinstance(data, dict) and data.get(name, "") is None:
                raise ValueError(f"Its {name} is empty. Fill it in, or remove that line.")
        return data

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in _KINDS) != 1:
            raise ValueError(f"Give a step exactly one of {', '.join(_KINDS)}.")
        for name in () if self.notebook else (*FOR_A_KERNEL, "formats", "strict"):
            if getattr(self, name):
                alias = Step.model_fields[name].alias
                raise ValueError(f"Only a notebook step takes {alias}. Remove it.")
        if self.kernel and self.environment:
            raise ValueError(ONE_OF_TWO)
        if self.max_parallel and self.for_each is None:
            raise ValueError("Only a step with forEach takes maxParallel. Remove it.")
        if self.run_if != "all_succeeded" and not self.needs:
            raise ValueError("runIf looks at the steps in needs, and there are none. Add some.")
        return self

    @property
    def file(self) -> str | None:
        """The one that is frozen with it."""
        return self.prompt.path if self.prompt else self.notebook

    @property
    def needs_server(self) -> bool:
        return bool(self.operation or self.prompt)

    @property
    def limit_seconds(self) -> int | None:
        return self.timeout_seconds or (PROMPT_TIMEOUT_SECONDS if self.prompt else None)

    @property
    def kind(self) -> StepKind:
        return next(kind for kind in _KINDS if getattr(self, kind) is not None)


class Workflow(Section):
    key: Key | None = None  # These two are needed only for publishing.
    version: Version | None = None
    title: Name | None = None
    inputs: dict[Name, JsonObject] = {}
    steps: Annotated[list[Step], Field(min_length=1, max_length=MAX_STEPS)]

    def in_order(self) -> list[Step]:
        """Each after those that it needs. Raises `graphlib.CycleError`."""
        by_id = {step.id: step for step in self.steps}
        order = TopologicalSorter({step.id: step.needs for step in self.steps}).static_order()
        return [by_id[step_id] for step_id in order]


class ToolAction(Section):
    id: Name
    description: Text | None = None
    input_schema: JsonObject = {"type": "object"}
    side_effects: Literal["read", "write"] = "write"


class Tool(Section):
    id: Key
    revision: Revision
    title: Name | None = None
    files: Paths = []
    command: Annotated[list[Text], Field(min_length=1)]
    protocol: Literal["json", "exit-code"] = "json"
    timeout_seconds: Timeout = 60
    actions: Annotated[list[ToolAction], Field(min_length=1, max_length=100)]


class Pack(Section):
    key: Key
    title: Name | None = None
    tools: Paths = []
    workflows: Paths = []
    automations: Paths = []
    states: Paths = []


class WorkflowFile(Section):
    schema_version: SchemaVersion
    workflow: Workflow


class ToolFile(Section):
    schema_version: SchemaVersion
    tool: Tool


class PackFile(Section):
    schema_version: SchemaVersion
    pack: Pack
