"""Keeps the values of secret inputs out of what we write, even if the notebook prints them."""

import os
from collections.abc import Iterable
from typing import Any

SHORTEST_SECRET = 6  # Shorter values would match ordinary text, and so give themselves away.


class Redactor:
    def __init__(self, variables: Iterable[str]) -> None:
        values = {os.environ.get(variable, "") for variable in variables}
        spellings = values | {repr(value)[1:-1] for value in values}
        self._secrets = [s for s in sorted(spellings, key=len)[::-1] if len(s) >= SHORTEST_SECRET]

    def __call__(self, value: Any) -> Any:
        if not self._secrets:
            return value
        if isinstance(value, dict):
            return {name: self(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self(item) for item in value]
        if isinstance(value, str):
            for secret in self._secrets:
                value = value.replace(secret, "[secret]")
        return value

    def less_unfinished(self, text: str) -> str:
        """Without an end that more text could make into a secret."""
        starts = (s[:size] for s in self._secrets for size in range(1, len(s)))
        return text.removesuffix(max(filter(text.endswith, starts), key=len, default=""))
