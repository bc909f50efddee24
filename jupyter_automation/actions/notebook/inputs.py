"""Checks inputs against a notebook's parameters."""

from typing import get_args

from ...model.diagnostics import Diagnostic, error, warning
from ...model.errors import quoted, suggestion
from ...model.fields import ScheduleField
from ...model.json_values import JsonObject
from ...model.references import Later, is_later
from ..places import input_path
from .annotations import Mismatch, fit, takes_text
from .fields import NotebookAction
from .literals import FromText, Language
from .parameters import Signature

_ANY_TEXT = "text"


def check_inputs(
    action: NotebookAction, inputs: JsonObject, signature: Signature | None, language: Language
) -> tuple[JsonObject, list[Diagnostic]]:
    """The inputs as the notebook should get them, and what is wrong with them."""
    fitted, found = {}, []
    given = inputs | dict.fromkeys(action.secret_inputs, _ANY_TEXT)
    for name, value in given.items():
        code, path = input_path(action, name)
        if signature and signature.is_complete and name not in signature.names:
            remedy = suggestion(name, signature.parameters)
            message = f"The notebook has no parameter {quoted(name)}. {remedy}"
            found.append(error(code, path, message))
        elif not language.is_name(name):
            found.append(error(code, path, _bad_name(name)))
        elif signature and name in signature.annotations:
            try:
                if value is Later.TEXT and not takes_text(signature.annotations[name]):
                    raise Mismatch
                value = value if is_later(value) else fit(value, signature.annotations[name])
            except Mismatch:
                found.append(error(code, path, _mismatch(action, name, value, signature)))
        elif signature and (doubt := _doubt(name, value, signature)):
            found.append(warning(doubt[0], path, doubt[1]))
        if isinstance(value, FromText) or not (name in action.secret_inputs or is_later(value)):
            fitted[name] = value
    for parameter in signature.parameters.values() if signature else ():
        if parameter.required and parameter.name not in given:
            message = f"The parameter {quoted(parameter.name)} has no default. Give it an input."
            path = "automation.action.inputs"
            found.append(
                error("invalid_definition", path, message)
                if signature and signature.is_complete
                else warning("unchecked_input", path, message)
            )
    return fitted, found


def _bad_name(name: str) -> str:
    if name.isascii() and name.isidentifier():
        return f"{quoted(name)} is reserved in the kernel's language. Choose another name."
    return (
        f"{quoted(name)} cannot be a variable's name. "
        "Start with a letter, and use only A to Z, digits and _."
    )


def _mismatch(action: NotebookAction, name: str, value: object, signature: Signature) -> str:
    given = "text from the environment" if name in action.secret_inputs else quoted(value)
    given = "text" if value is Later.TEXT else given
    wanted = signature.parameters[name].type or ""
    remedy = "Change the value or the annotation."
    if value in get_args(ScheduleField):
        remedy = "For the slot's own value, move it from inputs to scheduleInputs."
    elif "date" in wanted:
        remedy = "A date takes 2026-01-05, or scheduledDate. Times need datetime."
    return f"The parameter {quoted(name)} is annotated {wanted}, but would get {given}. {remedy}"


def _doubt(name: str, value: object, signature: Signature) -> tuple[str, str] | None:
    if name not in signature.parameters:
        return "unchecked_input", (
            f"The parameters cell was not seen to define {quoted(name)}, so it is not checked. "
            f"{suggestion(name, signature.parameters)}"
        )
    default = signature.parameters[name].default
    value = _ANY_TEXT if value is Later.TEXT else value
    kinds = {type(default), type(value)}
    if len(kinds) == 1 or kinds & {type(None), Later} or kinds == {int, float}:
        return None
    return "input_type", (
        f"The parameter {quoted(name)} has a default of the type {type(default).__name__}, "
        f"but would get one of the type {type(value).__name__}. Check the value, and any quotes."
    )
