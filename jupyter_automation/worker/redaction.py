"""Keeps the values of secrets out of what we write, even if the notebook prints them."""

import html
import json
import os
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote, quote_plus

SHORTEST_SECRET = 6  # Shorter values would match ordinary text, and so give themselves away.
_known: set[str] = set()


def mask_from_now_on(secrets: Iterable[str]) -> None:
    """For those that are in no variable of the worker's own. It serves only one run."""
    _known.update(secrets)


def _spellings(value: str) -> set[str]:
    """As errors, tables and URLs show it."""
    raw = value.encode(errors="replace")
    quoted = {repr(value)[1:-1], json.dumps(value)[1:-1], quote(raw, safe=""), quote_plus(raw)}
    return {value, *quoted, html.escape(value), html.escape(value, quote=False)}


class Redactor:
    def __init__(self, variables: Iterable[str], secrets: Iterable[str] = ()) -> None:
        values = {*_known, *secrets, *(os.environ.get(variable, "") for variable in variables)}
        spellings = {
            s for value in values if len(value) >= SHORTEST_SECRET for s in _spellings(value)
        }
        self._secrets = sorted(spellings, key=len, reverse=True)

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
