"""The one exception that operations raise, and its stable codes."""

import os
import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

HTTP_STATUS = {
    "invalid_request": 400,
    "invalid_definition": 422,
    "invalid_schedule": 422,
    "invalid_event_mapping": 422,
    "dependency_unavailable": 422,
    "source_conflict": 409,
    "stale_activation": 409,
    "stale_content_hash": 409,
    "stale_state_version": 409,
    "stale_plan": 409,
    "request_conflict": 409,
    "invocation_in_flight": 409,
    "attention_required": 409,
    "already_running": 409,
    "engine_disabled": 409,
    "not_found": 404,
    "forbidden": 403,
    "too_large": 413,
    "store_unavailable": 503,
    "internal_error": 500,
}


class AutomationError(Exception):
    """An operation was refused. `code` is stable; `message` names the cause and the remedy."""

    def __init__(self, code: str, message: str, details: dict[str, Any] | None = None) -> None:
        super().__init__(code, message, details)
        self.code = code
        self.message = message
        self.details = details or {}

    def __str__(self) -> str:
        return f"{self.message} [{self.code}]"

    def _render_traceback_(self) -> list[str]:
        """For IPython: the caller's own lines. Ours would only bury the message."""
        ours = str(Path(__file__).parents[1]) + os.sep
        frames = traceback.extract_tb(self.__traceback__)
        theirs = [f for f in frames if not f.filename.startswith(ours) and f.name != "run_code"]
        lines = [f"line {frame.lineno}, in {frame.name}: {frame.line}" for frame in theirs]
        return [*lines, f"AutomationError: {self}"]

    def to_wire(self) -> dict[str, Any]:
        error = {"code": self.code, "message": self.message}
        return {**error, "details": self.details} if self.details else error


def cause_and_remedy(message: str) -> tuple[str, str | None]:
    """Our messages end with their remedy."""
    cause, _, remedy = message.rpartition(". ")
    return (f"{cause}.", remedy) if cause else (message, None)


def quoted(value: object) -> str:
    """A user's value as it appears in a message: in quotes, and never long."""
    text = repr(value)
    return text if len(text) <= 120 else f"{text[:117]}..."


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name of which this is a misspelling, or else the start or the end."""
    by_lower, name = {each.lower(): each for each in known}, name[:100].lower()
    longer = [e for e in by_lower if len(name) > 2 and (e.startswith(name) or e.endswith(name))]
    shuffled = [each for each in by_lower if sorted(each) == sorted(name)]
    found = get_close_matches(name, by_lower, 1, 0.7) or shuffled or sorted(longer, key=len)
    return by_lower[found[0]] if found else None


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that names the nearest known name, or else lists them."""
    names = list(known)
    if meant := nearest(name, names):
        return f"Did you mean {meant!r}?"
    return f"Known names: {', '.join(names[:40]) or 'none'}{', …' * (len(names) > 40)}."
