"""What a declaration may say. Validating one also respells it into its normal form."""

import os
import posixpath
import re
from collections.abc import Mapping
from functools import partial
from hashlib import sha256
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from . import events
from .base import Sent
from .cron import parse_cron
from .durations import normalise_duration
from .errors import quoted
from .json_values import JsonObject, compact
from .keys import key_for
from .zones import normalise_zone

KEY_PATTERN = r"[a-z0-9][a-z0-9._:-]{0,199}"
DEFAULT_KEEP_COUNT = 100
DEFAULT_SETTLE = "5s"
DEFAULT_TIMEOUT_SECONDS = 6 * 3600
PROMPT_TIMEOUT_SECONDS = 15 * 60


def _check_key(key: str) -> str:
    if not re.fullmatch(KEY_PATTERN, key):
        raise ValueError(
            f"{quoted(key)} is not a key. Use up to 200 lower-case letters, digits and . _ : -, "
            f"starting with a letter or digit, such as {key_for(key[:200])!r}."
        )
    return key


def _check_text(text: str) -> str:
    if "\0" in text:
        raise ValueError("This holds a NUL character. Remove it.")
    return text


def normalise_path(text: str) -> str:
    path = posixpath.normpath(text.replace("\\", "/"))
    if re.match(r"/|\.\.(/|$)|[A-Za-z]:/|~/", path):
        raise ValueError(
            f"{quoted(text)} leaves the workspace. "
            "Give the path from the workspace's root, such as reports/sales.ipynb."
        )
    return path


def _check_variable(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise ValueError(
            f"{quoted(name)} is not the name of an environment variable. Use letters, digits and _."
        )
    if name.startswith("JUPYTER_AUTOMATION_"):
        raise ValueError("Names that start with JUPYTER_AUTOMATION_ are reserved. Choose another.")
    return name


def _check_absolute(path: str) -> str:
    if not os.path.isabs(path):
        raise ValueError(f"{quoted(path)} is not an absolute path. Give the folder's whole path.")
    return os.path.normpath(path)


def _check_version(version: Any) -> Any:
    if not re.fullmatch(r"(0|[1-9][0-9]{0,8})(\.(0|[1-9][0-9]{0,8})){2}", str(version)):
        raise ValueError(f"{quoted(version)} is not a version. Give three numbers, such as 1.2.0.")
    return version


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


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def or_one(item: Any) -> BeforeValidator:
    """Lets a list of one be written without brackets."""
    return BeforeValidator(as_list, json_schema_input_type=list[item] | item)


def shaped(pattern: str) -> Any:
    """For schemas only: the validators beside it give better messages."""
    return Field(json_schema_extra={"pattern": f"^{pattern}$"})


def _sorted_set(values: list[str]) -> list[str]:
    return sorted(set(values))


Key = Annotated[str, AfterValidator(_check_key), shaped(KEY_PATTERN)]
Text = Annotated[str, AfterValidator(_check_text)]
Name = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_check_text)]
WorkspacePath = Annotated[
    str,
    Field(min_length=1, max_length=1024),
    AfterValidator(_check_text),
    AfterValidator(normalise_path),
]
Variable = Annotated[str, AfterValidator(_check_variable)]
# So that a bare number is asked for its unit, and not for quotes.
_NUMBER_AS_TEXT = BeforeValidator(lambda v: str(v) if type(v) in (int, float) else v)
Duration = Annotated[
    str,
    _NUMBER_AS_TEXT,
    AfterValidator(partial(normalise_duration, units="smhd", least="0s", most="3650d")),
    shaped(" *[0-9]+ *[smhd] *"),
]
ScheduleField = Literal[
    "scheduledAt", "scheduledDate", "previousScheduledAt", "lastSucceededScheduledAt"
]
NotifyEvent = Literal["failed", "succeeded", "recovered", "missed", "blocked"]
Format = Literal["html", "report"]
Formats = Annotated[list[Format], or_one(Format), AfterValidator(_sorted_set)]
Timeout = Annotated[int, Field(ge=1, le=365 * 86_400)]
Version = Annotated[str, BeforeValidator(_check_version)]
Revision = Annotated[
    Name,
    BeforeValidator(lambda v: str(v) if type(v) is int else v, json_schema_input_type=str | int),
]
EventName = Annotated[str, AfterValidator(events.check_name)]
SchemaVersion = Annotated[
    Literal["1.0"],
    BeforeValidator(
        lambda v: "1.0" if repr(v) in ("1.0", "1") else v, json_schema_input_type=Literal["1.0", 1]
    ),
]


class Section(Sent):
    @model_validator(mode="before")
    @classmethod
    def _empty_means_absent(cls, data: Any) -> Any:
        """YAML reads a bare `inputs:` as null."""
        if not isinstance(data, dict):
            return data
        known = {field.alias for field in cls.model_fields.values()}
        return {k: v for k, v in data.items() if v is not None or k not in known}


class CronTrigger(Section):
    type: Literal["cron"]
    expression: Annotated[str, Field(max_length=500), AfterValidator(lambda t: str(parse_cron(t)))]
    timezone: Annotated[str, AfterValidator(normalise_zone)]


class IntervalTrigger(Section):
    type: Literal["interval"]
    every: Annotated[
        str,
        _NUMBER_AS_TEXT,
        AfterValidator(partial(normalise_duration, units="mhd", least="1m", most="365d")),
        shaped(" *[0-9]+ *[mhd] *"),
    ]


class ManualTrigger(Section):
    type: Literal["manual"]


class EventTrigger(Section):
    type: Literal["event"]
    event: EventName
    match: dict[str, str] = {}
    glob: WorkspacePath | None = None
    settle: Duration | None = None

    @model_validator(mode="before")
    @classmethod
    def _fill_settle(cls, data: Any) -> Any:
        is_watch = isinstance(data, dict) and data.get("event") == events.FILE_CHANGED
        return (
            data | {"settle": DEFAULT_SETTLE} if is_watch and data.get("settle") is None else data
        )

    def matches(self, fields: Mapping[str, str]) -> bool:
        return self.match.items() <= fields.items()


Trigger = Annotated[
    CronTrigger | IntervalTrigger | EventTrigger | ManualTrigger, Field(discriminator="type")
]


class NotebookAction(Section):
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


class WorkflowChoice(Section):
    key: Key
    version: Version | None = None


class WorkflowAction(Section):
    type: Literal["workflow.start"]
    workflow: WorkflowChoice
    inputs: JsonObject = {}
    schedule_inputs: dict[str, ScheduleField] = {}
    event_inputs: dict[str, str] = {}
    strict: bool = False
    timeout_seconds: Timeout = DEFAULT_TIMEOUT_SECONDS
    executor: Name | None = None


class ToolAction(Section):
    type: Literal["user_tool.run"]
    tool_id: Key
    tool_action: Name
    revision: Revision | None = None
    cwd: Annotated[Text, Field(max_length=4096), AfterValidator(_check_absolute)]
    inputs: JsonObject = {}
    schedule_inputs: dict[str, ScheduleField] = {}
    event_inputs: dict[str, str] = {}
    timeout_seconds: Annotated[int, Field(ge=1, le=300)] | None = None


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
        AfterValidator(_sorted_set),
    ] = []
    limits: Limits = Field(default_factory=Limits)
    formats: Formats = []


class PromptAction(Conversing):
    type: Literal["prompt.run"]
    inputs: JsonObject = {}
    schedule_inputs: dict[str, ScheduleField] = {}
    event_inputs: dict[str, str] = {}
    timeout_seconds: Timeout = PROMPT_TIMEOUT_SECONDS


Action = Annotated[
    NotebookAction | WorkflowAction | ToolAction | PromptAction, Field(discriminator="type")
]


class Retry(Section):
    attempts: Annotated[int, Field(ge=1, le=20)]
    delay: Duration = "1m"


class Keep(Section):
    count: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    age: Duration | None = None

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if self.count is None and self.age is None:
            raise ValueError("This sets no limit. Give a count, an age or both.")
        return self


class Policy(Section):
    """Defaults that depend on the trigger or the action are filled in by `Rule`."""

    overlap: Literal["skip", "queue"] | None = None
    misfire: Literal["once", "skip"] | None = None
    retry: Retry | None = None
    on_unknown_outcome: Literal["pause", "continue"] | None = None
    pause_after_failures: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    keep: Keep | None = None


class Notify(Section):
    when: Annotated[
        list[NotifyEvent],
        Field(min_length=1),
        or_one(NotifyEvent),
        AfterValidator(_sorted_set),
    ]
    channel: Name
    attach: Literal["notebook", "html", "report"] | None = None


class Resource(Section):
    type: Name
    key: Name


class Rule(Section):
    """The `automation` section: one trigger, one action, a policy."""

    key: Key
    title: Name | None = None
    trigger: Trigger
    action: Action
    policy: Policy = Field(default={}, validate_default=True)
    notify: Annotated[list[Notify], Field(max_length=20)] = []
    resource: Resource | None = None

    @field_validator("policy", mode="before")
    @classmethod
    def _fill_policy(cls, policy: Any, info: Any) -> Any:
        if not isinstance(policy, dict) or not {"trigger", "action"} <= info.data.keys():
            return policy
        given = {name: value for name, value in policy.items() if value is not None}
        return _policy_defaults(info.data["trigger"], info.data["action"]) | given

    @property
    def is_scheduled(self) -> bool:
        return isinstance(self.trigger, CronTrigger | IntervalTrigger)

    @property
    def secret_inputs(self) -> dict[str, str]:
        return self.action.secret_inputs if isinstance(self.action, NotebookAction) else {}

    @property
    def executor(self) -> str | None:
        return getattr(self.action, "executor", None)

    @property
    def timezone(self) -> str:
        return self.trigger.timezone if isinstance(self.trigger, CronTrigger) else "UTC"


def _policy_defaults(trigger: Trigger, action: Action) -> JsonObject:
    shared: JsonObject = {"keep": {"count": DEFAULT_KEEP_COUNT}}
    if not isinstance(action, WorkflowAction):  # There it depends on the step.
        shared["onUnknownOutcome"] = "pause" if isinstance(action, ToolAction) else "continue"
    if isinstance(trigger, ManualTrigger | EventTrigger):
        return {"overlap": "queue", **shared}
    return {"overlap": "skip", "misfire": "once", **shared}


class Declaration(Section):
    schema_version: SchemaVersion
    automation: Rule

    def normal_form(self) -> JsonObject:
        return self.model_dump(exclude_none=True)

    def without_defaults(self) -> JsonObject:
        form = self.model_dump(exclude_defaults=True, exclude_none=True)
        if form["automation"]["trigger"].get("settle") == DEFAULT_SETTLE:
            del form["automation"]["trigger"]["settle"]
        defaults = _policy_defaults(self.automation.trigger, self.automation.action)
        policy = form["automation"].pop("policy", {})
        if chosen := {k: v for k, v in policy.items() if defaults.get(k) != v}:
            form["automation"]["policy"] = chosen
        return form

    def content_hash(self) -> str:
        return sha256(compact(self.without_defaults(), sort_keys=True).encode()).hexdigest()
