"""Strict JSON, and the limits on what users may send."""

import json
import math
import re
from typing import Any

from .errors import AutomationError, quoted

JsonObject = dict[str, Any]

MAX_DECLARATION_BYTES = 256 * 1024
MAX_STATE_BYTES = 64 * 1024
MAX_BODY_BYTES = 2 * 1024 * 1024
MAX_DEPTH = 64


def compact(value: Any, *, sort_keys: bool = False) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False, sort_keys=sort_keys)


def too_deep(subject: str) -> AutomationError:
    return AutomationError(
        "too_large", f"{subject} is nested over {MAX_DEPTH} levels deep. Flatten it."
    )


def too_big(subject: str, limit: int) -> AutomationError:
    return AutomationError(
        "too_large",
        f"{subject} is over {limit // 1024} KiB. Keep large data in a file and pass its path.",
    )


def check_depth(value: Any, subject: str, levels: int = MAX_DEPTH) -> None:
    level = [value]
    for _ in range(levels):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
        ]
    if any(isinstance(item, dict | list) for item in level):
        raise too_deep(subject)


def encoded(value: Any, subject: str) -> bytes:
    try:
        return compact(value).encode()
    except UnicodeEncodeError:
        raise AutomationError(
            "invalid_request", f"{subject} holds half a surrogate pair. Send valid Unicode text."
        ) from None


def check_limits(value: Any, subject: str, limit: int) -> None:
    """Refuse a value that is too deep or too big, or that JSON in UTF-8 cannot hold."""
    check_depth(value, subject)
    if len(encoded(value, subject)) > limit:
        raise too_big(subject, limit)


def loads(text: str | bytes, subject: str) -> Any:
    """Parse JSON, refusing the duplicate keys and NaN that `json` lets through."""
    try:
        value = json.loads(
            text, object_pairs_hook=_unique, parse_constant=_finite, parse_float=_finite
        )
    except RecursionError:
        raise too_deep(subject) from None
    except ValueError as error:
        raise AutomationError(
            "invalid_request",
            f"{subject} is not valid JSON: {json_fault(error)}. Correct it and try again.",
        ) from None
    # With room for an envelope. Much deeper, whatever walks the value would overflow the stack.
    check_depth(value, subject, 2 * MAX_DEPTH)
    return value


def json_fault(error: Exception) -> str:
    """The parser says what it expected. This says what it met, where people commonly slip."""
    if isinstance(error, json.JSONDecodeError):
        before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
        if not before and not after:
            return "it is empty"
        if after.startswith(("//", "/*", "#", "```")):
            return f"line {error.lineno} has a comment or a ``` mark"
        # Python 3.13 stops at the comma, and earlier ones at the bracket.
        if re.match(r",\s*[]}]", after) or (before.endswith(",") and after.startswith(("}", "]"))):
            return f"a comma comes before the closing bracket on line {error.lineno}"
    return str(error)


def _unique(pairs: list[tuple[str, Any]]) -> JsonObject:
    result: JsonObject = {}
    for key, value in pairs:
        if key in result:
            raise ValueError(f"the key {quoted(key)} appears twice")
        result[key] = value
    return result


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{quoted(text)} is not a finite number")
    return number
