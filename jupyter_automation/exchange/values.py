"""Turns the values that notebooks commonly have into JSON. It runs in Python 3.9 too."""

import json
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from numbers import Integral, Real
from pathlib import PurePath
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

MAX_DEPTH = 64


def as_json(values: dict[str, Any], subject: str, limit: int) -> dict[str, Any]:
    text = json.dumps(_with_plain_keys(values), default=plain_value)
    # NaN, which JSON lacks, becomes null: a missing metric should not fail the night's run.
    plain = dict(json.loads(text, parse_constant=lambda _: None))
    size = len(json.dumps(plain, separators=(",", ":"), ensure_ascii=False).encode())
    if size > limit or depth(plain) > MAX_DEPTH:
        raise ValueError(
            f"{subject} would be over {limit // 1024} KiB or {MAX_DEPTH} levels deep. "
            "Keep large data in a file."
        )
    return plain


def plain_value(value: Any) -> Any:
    """What JSON holds in its place. NumPy and pandas are known by name, and never imported."""
    kind = type(value).__name__
    if kind in ("NAType", "NaTType"):
        return None
    if getattr(getattr(value, "dtype", None), "kind", None) in ("M", "m"):
        return _plain_times(value)
    if isinstance(value, (date, time)):
        return value.isoformat()
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, (PurePath, ZoneInfo, UUID)) or kind in ("Period", "Interval"):
        return str(value)
    if isinstance(value, Decimal) and value.is_finite() and value == value.to_integral_value():
        return int(value)  # A float would round a long id.
    if isinstance(value, (Decimal, Real)):
        return int(value) if isinstance(value, Integral) else float(value)
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=str)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"The type {kind} is not a JSON value. Convert it first.")


def _plain_times(value: Any) -> Any:
    """NumPy's own `tolist` may give counts of nanoseconds."""
    if value.ndim:
        return list(value)
    if str(value) == "NaT":
        return None
    if value.dtype.kind == "M" and "T" not in str(value):
        return str(value)
    return plain_value(value.astype(f"{value.dtype.kind}8[us]").tolist())


def _with_plain_keys(value: Any) -> Any:
    """Such as the dates that a pandas index gives to `to_dict()`."""
    if isinstance(value, dict):
        return {_plain_key(key): _with_plain_keys(item) for key, item in value.items()}
    return list(map(_with_plain_keys, value)) if isinstance(value, (list, tuple)) else value


def _plain_key(key: Any) -> Any:
    return key if isinstance(key, (str, int, float, type(None))) else plain_value(key)


def depth(value: Any) -> int:
    if not isinstance(value, (dict, list)):
        return 0
    return 1 + max(map(depth, value.values() if isinstance(value, dict) else value), default=0)
