"""Durations such as `90s` and `2h`."""

import re

from .errors import quoted

_SECONDS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}


def duration_ms(text: str) -> int:
    return int(text[:-1]) * _SECONDS[text[-1]] * 1000


def normalise_duration(text: str, *, units: str, least: str, most: str) -> str:
    """Respell in the largest unit that divides it, so that `60m` and `1h` are one thing."""
    match = re.fullmatch(rf"\s*([0-9]{{1,9}})\s*([{units}])\s*", text)
    if not match:
        raise ValueError(
            f"{quoted(text)} is not a duration. "
            f"Write a whole number and one of {', '.join(units)}, such as 15m or 2h."
        )
    seconds = int(match[1]) * _SECONDS[match[2]]
    if not duration_ms(least) <= seconds * 1000 <= duration_ms(most):
        raise ValueError(f"{quoted(text)} is out of range. Use {least} to {most}.")
    unit = next((u for u, size in _SECONDS.items() if seconds and seconds % size == 0), "s")
    return f"{seconds // _SECONDS[unit]}{unit}"
