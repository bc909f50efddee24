"""The kinds of value that declarations, manifests and requests share."""

import posixpath
import re
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from . import events
from .base import Sent
from .durations import normalise_duration
from .errors import quoted
from .keys import key_for

KEY_PATTERN = r"[a-z0-9][a-z0-9._:-]{0,199}"
DEFAULT_TIMEOUT_SECONDS = 6 * 3600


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


def _check_version(version: Any) -> Any:
    if not re.fullmatch(r"(0|[1-9][0-9]{0,8})(\.(0|[1-9][0-9]{0,8})){2}", str(version)):
        raise ValueError(f"{quoted(version)} is not a version. Give three numbers, such as 1.2.0.")
    return version


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def or_one(item: Any) -> BeforeValidator:
    """Lets a list of one be written without brackets."""
    return BeforeValidator(as_list, json_schema_input_type=list[item] | item)


def shaped(pattern: str) -> Any:
    """For schemas only: the validators beside it give better messages."""
    return Field(json_schema_extra={"pattern": f"^{pattern}$"})


def sorted_set(values: list[str]) -> list[str]:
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
NUMBER_AS_TEXT = BeforeValidator(lambda v: str(v) if type(v) in (int, float) else v)
Duration = Annotated[
    str,
    NUMBER_AS_TEXT,
    AfterValidator(partial(normalise_duration, units="smhd", least="0s", most="3650d")),
    shaped(" *[0-9]+ *[smhd] *"),
]
ScheduleField = Literal[
    "scheduledAt", "scheduledDate", "previousScheduledAt", "lastSucceededScheduledAt"
]
Cause = Literal["schedule", "event", "manual", "backfill"]
NotifyEvent = Literal[
    "failed", "succeeded", "recovered", "missed", "blocked", "late", "check_failed"
]
Format = Literal["html", "report", "pdf"]
Formats = Annotated[list[Format], or_one(Format), AfterValidator(sorted_set)]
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
        if not isinstance(data, dict) or None not in data.values():
            return data
        known = {field.alias for field in cls.model_fields.values()}
        return {k: v for k, v in data.items() if v is not None or k not in known}


class Retry(Section):
    attempts: Annotated[int, Field(ge=1, le=20)]
    delay: Duration = "1m"
