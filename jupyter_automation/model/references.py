"""`${…}` in a step's inputs or a subject. A value that is filled in is not read for more."""

import re
from collections.abc import Callable, Iterator
from enum import Enum
from typing import Any

from .json_values import JsonObject, compact

ORIGIN_FIELDS = ("automationKey", "activationId", "occurrenceId", "scheduledAt")
_REFERENCE = re.compile(r"\$\$\{|\$\{([^}]*)\}?")  # `$${` stands for a plain `${`.


class Later(Enum):
    """Stands for a value that only a run will have, while the rest is checked."""

    TEXT = "text"
    ANYTHING = "anything"


class Absent(LookupError):
    """A reference has no value."""


def is_later(value: Any) -> bool:
    return any(isinstance(leaf, Later) for _, leaf in _leaves(value, ""))


def references_in(inputs: JsonObject) -> Iterator[tuple[str, str]]:
    """The dotted place of each reference, and its text."""
    for place, leaf in _leaves(inputs, "inputs"):
        for match in _REFERENCE.finditer(leaf) if isinstance(leaf, str) else ():
            if match[1] is not None:
                yield place, match[0]


def parts_of(reference: str) -> list[str]:
    return reference[2:-1].strip().split(".") if reference.endswith("}") else []


def fill(inputs: JsonObject, scope: JsonObject) -> JsonObject:
    return {
        name: _fill(value, scope)
        for name, value in inputs.items()
        if not _is_left_out(value, scope)
    }


def _is_left_out(value: Any, scope: JsonObject) -> bool:
    """If it is just an optional input that was not given, or needs what a step never got to."""
    for _, reference in references_in({"": value}):
        match parts_of(reference):
            case ["inputs", name] if reference == value and name not in scope["inputs"]:
                return True
            case ["steps", step, "outputs" | "outputPath", *_] if isinstance(scope["steps"], dict):
                try:
                    look_up(reference, scope)
                except Absent:
                    if scope["steps"][step]["status"] != "succeeded":
                        return True
    return False


def _fill(value: Any, scope: JsonObject) -> Any:
    if isinstance(value, dict):
        return {name: _fill(each, scope) for name, each in value.items()}
    if isinstance(value, list):
        return [_fill(each, scope) for each in value]
    if is_one_reference(value):
        return look_up(value, scope)
    if not isinstance(value, str):
        return value
    found = {text: look_up(text, scope) for _, text in references_in({"": value})}
    if is_later(found):
        return Later.TEXT
    texts = {text: each if isinstance(each, str) else compact(each) for text, each in found.items()}
    return fill_text(value, texts.__getitem__)


def fill_text(text: str, value_of: Callable[[str], str]) -> str:
    return _REFERENCE.sub(lambda match: "${" if match[1] is None else value_of(match[0]), text)


def is_one_reference(value: Any) -> bool:
    match = _REFERENCE.fullmatch(value) if isinstance(value, str) else None
    return match is not None and match[1] is not None


def look_up(reference: str, scope: JsonObject) -> Any:
    value: Any = scope
    for part in parts_of(reference):
        if isinstance(value, Later):
            return Later.ANYTHING
        try:
            value = value[int(part)] if isinstance(value, list) else value[part]
        except (LookupError, TypeError, ValueError):
            raise Absent(reference) from None
    return value


def _leaves(value: Any, place: str) -> Iterator[tuple[str, Any]]:
    if not isinstance(value, dict | list):
        yield place, value
        return
    for name, each in value.items() if isinstance(value, dict) else enumerate(value):
        yield from _leaves(each, f"{place}.{name}")
