"""Findings about a declaration or a request, each with its field, cause and remedy."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from .base import Record
from .errors import AutomationError, quoted, suggestion

MAX_DIAGNOSTICS = 50
_MORE = "more"  # The code of one that stands for those left out.
# By a file's top-level field: what it is, and what takes it.
_KINDS_OF_FILE = {
    "automation": ("an automation's declaration", "validate or apply"),
    "workflow": ("a workflow's manifest", "schedule, inspect-workflow or publish-workflow"),
    "tool": ("a tool's manifest", "install-tool"),
    "pack": ("a pack's manifest", "import-pack (with --dry-run to check it)"),
    "cells": ("a notebook", "schedule"),
}


class Diagnostic(Record):
    severity: Literal["error", "warning"]
    code: str
    path: str
    message: str
    line: int | None = None
    file: str | None = None

    @property
    def with_file(self) -> str:
        place = f"{self.file}, line {self.line}" if self.line else self.file
        return f"{place}: {self.message}" if self.file else self.message

    def __str__(self) -> str:
        line = f"line {self.line}" if self.line else ""
        place = f"{self.path} ({line})" if self.path and line else self.path or line
        return ": ".join(filter(None, [self.file, place, self.message]))


def error(code: str, path: str, message: str) -> Diagnostic:
    return Diagnostic(severity="error", code=code, path=path, message=message)


def warning(code: str, path: str, message: str) -> Diagnostic:
    return Diagnostic(severity="warning", code=code, path=path, message=message)


def errors_in(diagnostics: Sequence[Diagnostic]) -> list[Diagnostic]:
    return [diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"]


def capped(diagnostics: Sequence[Diagnostic], most: int = MAX_DIAGNOSTICS) -> list[Diagnostic]:
    """The first errors, then warnings, and a count of the rest. It can be capped again."""
    ranked = sorted(diagnostics, key=lambda each: (each.code == _MORE, each.severity))
    shown = [each for each in ranked[:most] if each.code != _MORE]
    left_out = Counter[str]()
    for each in ranked[len(shown) :]:
        left_out[each.severity] += int(each.message.split()[1]) if each.code == _MORE else 1
    return shown + _more(error, left_out["error"]) + _more(warning, left_out["warning"])


def _more(report: Callable[[str, str, str], Diagnostic], count: int) -> list[Diagnostic]:
    return [report(_MORE, "", f"and {count} more")] if count else []


def refusal(diagnostics: Sequence[Diagnostic]) -> AutomationError:
    errors = capped(errors_in(diagnostics), 5)
    return AutomationError(
        errors[0].code,
        "\n".join(map(str, errors)),
        {"diagnostics": [each.to_wire() for each in capped(diagnostics)]},
    )


def diagnostics_of(failure: AutomationError) -> list[Diagnostic]:
    """Those that `refusal` was given, or else one for the whole."""
    whole = error(failure.code, "", failure.message).to_wire()
    return [*map(Diagnostic.model_validate, failure.details.get("diagnostics", [whole]))]


def explain(failure: ValidationError, model: type[BaseModel], code: str) -> list[Diagnostic]:
    """Pydantic's errors in plain words. Unknown fields come first: they cause the missing ones."""
    details = sorted(failure.errors(), key=lambda each: each["type"] != "extra_forbidden")
    if "schema_version" in model.model_fields and (mix_up := _other_kind_of_file(details)):
        return [error(code, "", mix_up)]
    shown = [error(code, *_describe(each, model)) for each in details[:MAX_DIAGNOSTICS]]
    return shown + _more(error, len(details) - len(shown))


def _other_kind_of_file(details: list[ErrorDetails]) -> str | None:
    top = {(each["type"], *each["loc"]) for each in details}
    given, wanted = (
        [words for name, words in _KINDS_OF_FILE.items() if (fault, name) in top]
        for fault in ("extra_forbidden", "missing")
    )
    if not given or not wanted or ("extra_forbidden", "action") in top:  # That is bad indentation.
        return None
    return (
        f"This is {given[0][0]}, not {wanted[0][0]}. Give it to jupyter automation {given[0][1]}."
    )


_EXPECTED = {
    "string_type": "text. Put it in quotes",
    "int_type": "a whole number, without quotes or a decimal point",
    "float_type": "a number, without quotes",
    "bool_type": "true or false",
    "list_type": "a list, such as [a, b]",
    "dict_type": "a mapping of names to values",
    "model_type": "a mapping of names to values",
    "model_attributes_type": "a mapping of names to values",
}
_BORROWED_NAMES = {"parameters": "inputs", "params": "inputs", "schedule": "trigger"}


def _describe(detail: ErrorDetails, model: type[BaseModel]) -> tuple[str, str]:
    path, siblings, children = _locate(model, detail["loc"])
    kind, given, context = detail["type"], detail["input"], detail.get("ctx", {})
    if kind == "extra_forbidden":
        name = str(detail["loc"][-1])
        return (
            path,
            f"Unknown field {quoted(name)}. {_remedy_for_unknown(path, name, siblings, model)}",
        )
    if kind == "missing":
        return path, "This field is required. Add it."
    if kind == "union_tag_not_found":
        return f"{path}.type", "This field is required. Add it."
    if kind == "union_tag_invalid":
        types = context["expected_tags"].replace("'", "").split(", ")
        return f"{path}.type", (
            f"Unknown type {quoted(context['tag'])}. {suggestion(context['tag'], types)}"
        )
    if kind == "value_error":
        return path, str(context["error"])
    if kind in ("string_too_short", "too_short") and not given:
        return path, "This is empty. Give it a value, or leave an optional field out."
    if kind == "model_type" and children:
        return path, f"Got {quoted(given)}, but this must be a mapping of {', '.join(children)}."
    if kind in _EXPECTED:
        return path, f"Got {quoted(given)}, but this must be {_EXPECTED[kind]}."
    return path, f"Got {quoted(given)}. {detail['msg']}."


def _remedy_for_unknown(place: str, name: str, siblings: list[str], model: type[BaseModel]) -> str:
    meant = _BORROWED_NAMES.get(name, name)
    if meant in siblings:
        return suggestion(meant, siblings)
    homes = [path for path in _paths_in(model) if path.rpartition(".")[2] == meant]
    if place in homes:
        return f"Only another type takes it. This one has: {', '.join(siblings)}."
    if homes:
        return f"Did you mean {homes[0]}? Move it there."
    return suggestion(name, siblings)


def _paths_in(model: type[BaseModel]) -> Iterator[str]:
    for name, field in model.model_fields.items():
        yield (step := field.alias or name)
        for section in _models_in(field.annotation):
            yield from (f"{step}.{path}" for path in _paths_in(section))


def _locate(
    model: type[BaseModel], location: Sequence[int | str]
) -> tuple[str, list[str], list[str]]:
    """An error's dotted path, less pydantic's union tags, and the fields beside and within it."""
    parts: list[str] = []
    models, siblings = [model], []
    for step in location:
        if len(models) > 1 and (tagged := [each for each in models if step in _tags_of(each)]):
            models = tagged
        elif step != "[key]":
            parts.append(str(step))
            if models and isinstance(step, str):
                fields = {f.alias or name: f for name, f in models[0].model_fields.items()}
                siblings = list(fields)
                models = list(_models_in(fields[step].annotation)) if step in fields else []
    children = [f.alias or name for each in models[:1] for name, f in each.model_fields.items()]
    return ".".join(parts), siblings, children


def _tags_of(model: type[BaseModel]) -> tuple[Any, ...]:
    return get_args(model.model_fields["type"].annotation) if "type" in model.model_fields else ()


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    arguments = get_args(annotation)
    for argument in arguments[:1] if get_origin(annotation) is Annotated else arguments:
        yield from _models_in(argument)
