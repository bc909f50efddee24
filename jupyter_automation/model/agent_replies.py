"""Cuts a reply down to what a model's context can afford."""

from itertools import islice
from typing import Any

from .json_values import JsonObject, compact

MAX_RECORDS = 100
MAX_CHARACTERS = 16_384
BUDGET_CHARACTERS = 100_000
_WHOLE = (
    "definition",
    "state",
)  # A model sends these back changed, and they have their own limits.
_ELSEWHERE = ("unservedWorkspaces", "serveCommand", "definitionYaml")
_USERS_OWN = ("inputs", "oneOffInputs", "outputs", "resolvedInputs", "fields", "actions")


def bounded(data: JsonObject) -> JsonObject:
    """If anything was cut, `truncated` names the first few places."""
    kept = {name: value for name, value in data.items() if name in _WHOLE}
    if prompt := data.get("prompt"):
        is_long = prompt["characterCount"] > MAX_CHARACTERS
        kept["prompt"] = prompt | {"text": prompt["text"][:MAX_CHARACTERS], "truncated": is_long}
    rest = {k: v for k, v in data.items() if k not in kept and k not in _ELSEWHERE}
    for limit in (MAX_CHARACTERS, 2048, 256):
        cut: list[str] = []
        shrunk: JsonObject = _shrink(rest, "", limit, cut)
        if len(compact(shrunk)) <= BUDGET_CHARACTERS:
            break
    return shrunk | kept | ({"truncated": cut[:20]} if cut else {})


def _shrink(value: Any, place: str, limit: int, cut: list[str]) -> Any:
    name = place.rpartition(".")[2]
    if name in _USERS_OWN and value is not None:
        if len(text := compact(value)) <= limit:
            return value
        cut.append(place)
        return {"startOfJson": text[:limit]}
    if isinstance(value, str | list) and len(value) > (
        room := limit if isinstance(value, str) else MAX_RECORDS
    ):
        cut.append(place)
        value = value[-room:] if name in ("traceback", "logs") else value[:room]
    if isinstance(value, list):
        return [_shrink(each, f"{place}.{n}", limit, cut) for n, each in enumerate(value)]
    if isinstance(value, dict):
        return {
            key: _shrink(each, f"{place}.{key}".lstrip("."), limit, cut)
            for key, each in islice(value.items(), MAX_RECORDS)
            if key != "definition"  # In a summary, it is a snapshot. `get` has it.
        }
    return value
