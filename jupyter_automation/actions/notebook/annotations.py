"""Fits a JSON value to a parameter's annotation, which is read and never evaluated."""

import ast
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from ...model.errors import AutomationError
from ...model.json_values import JsonObject, compact, loads
from .literals import FromText

_PATHS = {
    name.lower(): f"pathlib.{name}"
    for pure in ("", "Pure")
    for name in (f"{pure}Path", f"{pure}PosixPath", f"{pure}WindowsPath")
} | {"pathlike": "pathlib.Path"}
_COLLECTIONS: dict[str, type] = {
    **dict.fromkeys(["list", "sequence"], list),
    **dict.fromkeys(["set", "abstractset", "mutableset"], set),
    "frozenset": frozenset,
    "tuple": tuple,
}
_PLAIN: dict[str, tuple[type, ...]] = {
    "int": (int,),
    "float": (int, float),
    "decimal": (int, float, str),
    "bool": (bool,),
    "none": (type(None),),
    **dict.fromkeys(["str", *_PATHS], (str,)),
    **dict.fromkeys(_COLLECTIONS, (list,)),
    **dict.fromkeys(["dict", "mapping"], (dict,)),
}
_JSON_TYPES: dict[type, str] = {
    int: "integer",
    float: "number",
    bool: "boolean",
    type(None): "null",
    str: "string",
    list: "array",
    dict: "object",
}
_ANYTHING = ast.Name("Any")


class Mismatch(Exception):
    """The value contradicts the annotation."""


def fit(value: Any, annotation: ast.expr) -> Any:
    """The value as the notebook should get it. Annotations that we do not know take anything."""
    name, arguments = _read(annotation)
    if name in ("annotated", "final") and arguments:
        return fit(value, arguments[0])
    if name in ("union", "optional"):
        # A path comes last, since it would take any text, and spoil a URL.
        for option in sorted(_options(annotation), key=lambda each: _read(each)[0] in _PATHS):
            with suppress(Mismatch):
                return fit(value, option)
        raise Mismatch
    if name == "literal":
        with suppress(ValueError, TypeError):
            if repr(value) not in [repr(ast.literal_eval(each)) for each in arguments]:
                raise Mismatch
    if name == "int" and isinstance(value, float) and value.is_integer():
        return int(value)  # JSON does not tell 3.0 from 3.
    if name in _PLAIN and type(value) not in _PLAIN[name]:
        raise Mismatch
    try:
        return _convert(value, name, arguments)
    except (TypeError, ValueError, ArithmeticError, AutomationError):
        raise Mismatch from None


def _convert(value: Any, name: str, arguments: list[ast.expr]) -> Any:
    if name in ("date", "datetime"):
        return (date if name == "date" else datetime).fromisoformat(value)
    if name == "decimal":
        return FromText("decimal.Decimal", str(Decimal(str(value))))
    if name in _PATHS:
        return FromText(_PATHS[name], value)
    if name in _COLLECTIONS or (name in ("iterable", "collection") and isinstance(value, list)):
        kinds = [each for each in arguments if getattr(each, "value", None) is not ...]
        kinds = kinds if len(kinds) > 1 else (kinds or [_ANYTHING]) * len(value)
        return _COLLECTIONS.get(name, list)(fit(*each) for each in zip(value, kinds, strict=True))
    if name in ("dict", "mapping") and len(arguments) == 2:
        return {_key(key, arguments[0]): fit(item, arguments[1]) for key, item in value.items()}
    return value


def _key(text: str, annotation: ast.expr) -> Any:
    """JSON's keys are always text."""
    with suppress(Mismatch):
        return fit(text, annotation)
    return fit(loads(text, "A key"), annotation)


def _options(annotation: ast.expr) -> list[ast.expr]:
    name, arguments = _read(annotation)
    if name not in ("union", "optional"):
        return [annotation]
    nothing = [ast.Constant(None)] * (name == "optional")
    return [option for each in (*arguments, *nothing) for option in _options(each)]


def takes_text(annotation: ast.expr) -> bool:
    """Whether some text would fit."""
    named = [node.value for node in ast.walk(annotation) if isinstance(node, ast.Constant)]
    for text in ("2026-01-05", "1", *(each for each in named if isinstance(each, str))):
        with suppress(Mismatch):
            fit(text, annotation)
            return True
    return False


def schema_of(annotation: ast.expr) -> JsonObject:
    """What a form should ask for, as a JSON Schema. It is empty if anything may fit."""
    name, arguments = _read(annotation)
    if name in ("annotated", "final") and arguments:
        return schema_of(arguments[0])
    if name in ("union", "optional"):
        return {"anyOf": [schema_of(each) for each in _options(annotation)]}
    if name == "literal":
        with suppress(ValueError, TypeError, AutomationError):
            choices = compact([ast.literal_eval(each) for each in arguments])
            return {"enum": loads(choices.encode(), "A choice")}
    if name in ("date", "datetime"):
        return {"type": "string", "format": "date" if name == "date" else "date-time"}
    return {"type": [_JSON_TYPES[each] for each in _PLAIN[name]]} if name in _PLAIN else {}


def _read(annotation: ast.expr) -> tuple[str, list[ast.expr]]:
    match annotation:
        case ast.Constant(None):
            return "none", []
        case ast.Constant(str(text)):
            with suppress(SyntaxError, ValueError):
                return _read(ast.parse(text, mode="eval").body)
        case ast.Name(name) | ast.Attribute(_, name):
            return name.lower(), []
        case ast.BinOp(left, ast.BitOr(), right):
            return "union", [left, right]
        case ast.Subscript(base, inner):
            return _read(base)[0], inner.elts if isinstance(inner, ast.Tuple) else [inner]
    return "", []
