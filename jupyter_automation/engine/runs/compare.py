"""What differs between a failed run and the last success."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice, zip_longest
from typing import Any

from ...model.diffs import line_diff
from ...model.json_values import JsonObject, compact
from ...model.records import Change

MAX_CHANGES = 100
MAX_DIFF_CHARACTERS = 4000
_NOTHING: JsonObject = {"cells": [], "kernel": "", "packages": {}, "release": None}


def compare(before: JsonObject, after: JsonObject) -> list[Change]:
    """Each side is a `Snapshot`, as far as the run has one, with its `inputs` and `release`."""
    return list(islice(_changes(_NOTHING | before, _NOTHING | after), MAX_CHANGES))


def _changes(before: JsonObject, after: JsonObject) -> Iterator[Change]:
    if before["release"] != after["release"]:
        summary = f"release {before['release'] or '(none)'} → {after['release'] or '(none)'}"
        yield Change(kind="release", name=after["release"] or "", summary=summary)
    for name, was, now in _changed("settings", before, after):
        yield Change(kind=name, name=now, summary=f"{name} {was} → {now}")
    for name, was, now in _changed("texts", before, after):
        yield Change(kind=name, name=name, summary=f"the {name} was edited", diff=_diff(was, now))
    yield from _cell_changes(before["cells"], after["cells"])
    if before["kernel"] != after["kernel"]:
        summary = f"kernel {before['kernel']} → {after['kernel']}"
        yield Change(kind="kernel", name=after["kernel"], summary=summary)
    old, new = (
        {k: compact(v)[:200] for k, v in side["inputs"].items()} for side in (before, after)
    )
    for name in _differing(before["inputs"], after["inputs"]):
        summary = f"input {name} {old.get(name, '(none)')} → {new.get(name, '(none)')}"
        yield Change(kind="input", name=name, summary=summary)
    old, new = before["packages"], after["packages"]
    for name in _differing(old, new) if old and new else ():  # A dead kernel lists none.
        summary = f"{name} {old.get(name, '(none)')} → {new.get(name, '(none)')}"
        yield Change(kind="package", name=name, summary=summary)


def _changed(group: str, before: JsonObject, after: JsonObject) -> list[tuple[Any, str, str]]:
    old = before.get(group, before)  # The first schema has them ungrouped.
    return [(n, old[n], now) for n, now in after.get(group, {}).items() if old.get(n, now) != now]


def _diff(was: str, now: str) -> str:
    return line_diff(was, now, max_lines=1000)[:MAX_DIFF_CHARACTERS]


def _differing(old: JsonObject, new: JsonObject) -> list[str]:
    return [name for name in sorted(old | new) if old.get(name, ...) != new.get(name, ...)]


def _cell_changes(before: list[str | None], after: list[str | None]) -> Iterator[Change]:
    old, new = ([(n, s) for n, s in enumerate(cells, 1) if s] for cells in (before, after))
    matcher = SequenceMatcher(a=[source for _, source in old], b=[source for _, source in new])
    for kind, old_from, old_to, new_from, new_to in matcher.get_opcodes():
        if kind == "equal":
            continue
        pairs = zip_longest(old[old_from:old_to], new[new_from:new_to], fillvalue=(0, ""))
        for (was_at, was), (is_at, now) in pairs:
            verb = "edited" if was_at and is_at else "added" if is_at else "removed"
            yield Change(
                kind="cell",
                name=str(is_at or was_at),
                summary=f"cell {is_at or was_at} was {verb}",
                diff=_diff(was, now),
            )
