"""What a declaration may say. Validating one also respells it into its normal form."""

from collections.abc import Mapping
from functools import partial
from hashlib import sha256
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from ..action_types import union_of
from . import events
from .action import ActionFields
from .checks import Checks
from .cron import parse_cron
from .durations import normalise_duration
from .fields import (
    NUMBER_AS_TEXT,
    Duration,
    EventName,
    Key,
    Name,
    Retry,
    SchemaVersion,
    Section,
    WorkspacePath,
    shaped,
)
from .json_values import JsonObject, compact
from .moments import DayOrMoment, Deadline, Moment
from .notify import Notify
from .workdays import Workdays
from .zones import normalise_zone

DEFAULT_KEEP_COUNT = 100
DEFAULT_SETTLE = "5s"


Zone = Annotated[str, AfterValidator(normalise_zone)]


class CronTrigger(Section):
    type: Literal["cron"]
    expression: Annotated[str, Field(max_length=500), AfterValidator(lambda t: str(parse_cron(t)))]
    timezone: Zone
    start: DayOrMoment | None = None
    end: DayOrMoment | None = None
    workdays: Workdays | None = None


class IntervalTrigger(Section):
    type: Literal["interval"]
    every: Annotated[
        str,
        NUMBER_AS_TEXT,
        AfterValidator(partial(normalise_duration, units="mhd", least="1m", most="365d")),
        shaped(" *[0-9]+ *[mhd] *"),
    ]
    timezone: Zone | None = None
    start: DayOrMoment | None = None
    end: DayOrMoment | None = None


class OnceTrigger(Section):
    type: Literal["once"]
    at: Moment
    timezone: Zone = "UTC"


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
    CronTrigger | IntervalTrigger | OnceTrigger | EventTrigger | ManualTrigger,
    Field(discriminator="type"),
]


def zone_of(trigger: Trigger) -> str | None:
    return getattr(trigger, "timezone", None)


if TYPE_CHECKING:
    Action = ActionFields
else:
    Action = Annotated[union_of(ActionFields), Field(discriminator="type")]


class Keep(Section):
    count: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    age: Duration | None = None

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if self.count is None and self.age is None:
            raise ValueError("This sets no limit. Give a count, an age or both.")
        return self


Hold = Annotated[
    str,
    NUMBER_AS_TEXT,
    AfterValidator(partial(normalise_duration, units="smhd", least="1s", most="365d")),
    shaped(" *[0-9]+ *[smhd] *"),
]


Window = Annotated[
    str,
    NUMBER_AS_TEXT,
    AfterValidator(partial(normalise_duration, units="mhd", least="1m", most="7d")),
    shaped(" *[0-9]+ *[mhd] *"),
]


class Policy(Section):
    """Defaults that depend on the trigger or the action are filled in by `Rule`."""

    overlap: Literal["skip", "queue"] | None = None
    misfire: Literal["once", "skip"] | None = None
    retry: Retry | None = None
    on_unknown_outcome: Literal["pause", "continue"] | None = None
    pause_after_failures: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    keep: Keep | None = None
    deadline: Deadline | None = None
    hold_on_failure: Hold | None = None
    start_within: Window | None = None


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
    checks: Annotated[Checks | None, AfterValidator(lambda checks: checks or None)] = None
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
        return isinstance(self.trigger, CronTrigger | IntervalTrigger | OnceTrigger)

    @property
    def secret_inputs(self) -> dict[str, str]:
        return getattr(self.action, "secret_inputs", {})

    @property
    def executor(self) -> str | None:
        return getattr(self.action, "executor", None)

    @property
    def timezone(self) -> str:
        return zone_of(self.trigger) or "UTC"


def _policy_defaults(trigger: Trigger, action: Action) -> JsonObject:
    shared: JsonObject = {"keep": {"count": DEFAULT_KEEP_COUNT}}
    if action.on_unknown_outcome:
        shared["onUnknownOutcome"] = action.on_unknown_outcome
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
