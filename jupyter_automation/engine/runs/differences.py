"""What differs between two attempts, one aspect at a time."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import zip_longest
from pathlib import PurePosixPath
from typing import Any, Literal

from ...model.comparison import Aspect, CellTime, Difference
from ...model.diffs import line_diff
from ...model.json_values import JsonObject, compact
from ...model.records import UNFINISHED
from .facts import Facts

MAX_DIFF_CHARACTERS = 4000
MAX_DIFF_LINES = 1000
MAX_VALUE_CHARACTERS = 200
MAX_NAMED = 5
_CONTEXT = 2
_NAMES_IN_TARGET = {"version": "release", "revision": "release", "toolId": "tool"}
_MODULE_GAPS = {
    "unsupported": "the kernel of {} cannot tell what it imports",
    "cut_short": "the kernel of {} had not listed them all when the run ended",
    "too_many": "{} imported too many to record",
}


@dataclass
class Finding:
    differences: list[Difference] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)  # Why there may be more.


def listed(words: list[str], most: int = MAX_NAMED) -> str:
    if len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def names_in_target(facts: Facts) -> list[str]:
    """Those that people would expect to hear of, when they are the same."""
    names = [
        _NAMES_IN_TARGET.get(name, name)
        for name, value in (facts.target | _texts(facts)).items()
        if value
    ]
    return [name for name in names if name in ("release", "kernel", "model", "prompt")]


def _unrecorded(sides: list[Facts]) -> list[str]:
    """Why those runs cannot say."""
    if len(sides) == 2 and not any(each.status in UNFINISHED for each in sides):
        return ["neither run recorded them"]
    return [
        f"{each.name} {'has not finished' if each.status in UNFINISHED else 'did not record them'}"
        for each in sides
    ]


def _target(before: Facts, after: Facts) -> Finding:
    old, new = (
        {
            _NAMES_IN_TARGET.get(k, k): v
            for k, v in side.target.items()
            if k not in ("hash", "commit", "dirty") and v not in (None, "")
        }
        for side in (before, after)
    )
    if old.get("type") != new.get("type"):
        old, new = {"type": old.get("type")}, {"type": new.get("type")}
    found = [*_values("", old, new, str)]
    was, now = _texts(before), _texts(after)
    found += [
        Difference(name=name, summary=f"the {name} was edited", diff=_diff(was[name], text))
        for name, text in now.items()
        if was.get(name, text) != text
    ]
    # A notebook's hash also changes with its saved outputs.
    if not (found or after.has_cells) and before.target.get("hash") != after.target.get("hash"):
        kind = after.target.get("type")
        found.append(Difference(name="content", summary=f"the {kind}'s content was changed"))
    return Finding(found)


def _texts(facts: Facts) -> dict[str, str]:
    prompt = facts.told.get("prompt")
    return facts.snapshot.get("texts") or ({"prompt": prompt} if prompt else {})


def _inputs(before: Facts, after: Facts) -> Finding:
    if lacking := [each for each in (before, after) if each.told.get("inputs") is None]:
        return Finding(gaps=_unrecorded(lacking))
    return Finding([*_values("input ", before.told["inputs"], after.told["inputs"])])


def _outputs(before: Facts, after: Facts) -> Finding:
    if lacking := [each for each in (before, after) if each.status in UNFINISHED]:
        return Finding(gaps=_unrecorded(lacking))
    old, new = (side.told.get("outputs", {}) for side in (before, after))
    hidden = [n for n in new if old.get(n) == new[n] and "[secret]" in compact(new[n])]
    gaps = [f"a secret is hidden in {listed(hidden)}"] if hidden else []
    return Finding([*_values("output ", old, new)], gaps)


def _packages(before: Facts, after: Facts) -> Finding:
    if lacking := [each for each in (before, after) if not each.snapshot.get("packages")]:
        return Finding(gaps=_unrecorded(lacking))
    return Finding([*_values("", before.snapshot["packages"], after.snapshot["packages"], str)])


def _values(
    noun: str, old: JsonObject, new: JsonObject, spell: Callable[[Any], str] = compact
) -> Iterator[Difference]:
    for name in sorted(old | new):
        # As JSON, since to Python 1 equals True.
        was, now = (compact(s[name], sort_keys=True) if name in s else "" for s in (old, new))
        if was != now:
            shown = (_short(spell(s[name])) if name in s else "(none)" for s in (old, new))
            is_long = was and now and max(len(was), len(now)) > MAX_VALUE_CHARACTERS
            yield Difference(
                name=name,
                summary=f"{noun}{name} {' → '.join(shown)}",
                change=_change(was, now),
                before=old.get(name),
                after=new.get(name),
                diff=_diff(_as_lines(old[name]), _as_lines(new[name])) if is_long else None,
            )


def _change(was: object, now: object) -> Literal["added", "removed", "changed"]:
    return "changed" if was and now else "added" if now else "removed"


def _short(text: str) -> str:
    return text if len(text) <= MAX_VALUE_CHARACTERS else f"{text[:MAX_VALUE_CHARACTERS]}…"


def _as_lines(value: Any) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, indent=1, sort_keys=True, ensure_ascii=False)


def _shared_lines(old: list[str], new: list[str]) -> int:
    """At their start."""
    unlike = (n for n, (was, now) in enumerate(zip(old, new, strict=False)) if was != now)
    return next(unlike, min(len(old), len(new)))


def _diff(was: str, now: str) -> str | None:
    """Of the part between their common start and end, so that a long text's edit is not lost."""
    old, new = was.splitlines(), now.splitlines()
    start = max(0, _shared_lines(old, new) - _CONTEXT)
    end = max(0, _shared_lines(old[start:][::-1], new[start:][::-1]) - _CONTEXT)
    old, new = old[start : len(old) - end], new[start : len(new) - end]

    def renumbered(head: re.Match[str]) -> str:
        return f"@@ -{int(head[1]) + start}{head[2]} +{int(head[3]) + start}"

    sides = ("".join(f"{line}\n" for line in side) for side in (old, new))
    text = line_diff(*sides, context=_CONTEXT, max_lines=MAX_DIFF_LINES)
    text = re.sub(r"(?m)^@@ -(\d+)(\S*) \+(\d+)", renumbered, text)
    if len(text) > MAX_DIFF_CHARACTERS or max(len(old), len(new)) > MAX_DIFF_LINES:
        return f"{text[:MAX_DIFF_CHARACTERS]}\n\\ The rest is too long to compare."
    return text or None


def _is_same_file(before: Facts, after: Facts) -> bool:
    return "hash" in before.target and before.target["hash"] == after.target.get("hash")


def _paired_cells(
    before: Facts, after: Facts
) -> Iterator[tuple[tuple[int | None, str], tuple[int | None, str]]]:
    """Each code cell's position and source, beside those of the cell that it became."""
    old, new = (
        [(n, source) for n, source in enumerate(side.snapshot["cells"], 1) if source]
        for side in (before, after)
    )
    matcher = SequenceMatcher(a=[s for _, s in old], b=[s for _, s in new])
    for _, old_from, old_to, new_from, new_to in matcher.get_opcodes():
        yield from zip_longest(old[old_from:old_to], new[new_from:new_to], fillvalue=(None, ""))


def _cells(before: Facts, after: Facts) -> Finding:
    if _is_same_file(before, after):
        return Finding()
    if lacking := [each for each in (before, after) if "cells" not in each.snapshot]:
        return Finding(gaps=_unrecorded(lacking))
    found = [
        Difference(
            name=str(is_at or was_at),
            summary=f"cell {is_at or was_at} was {_change(was, now).replace('changed', 'edited')}",
            change=_change(was, now),
            diff=_diff(was, now),
        )
        for (was_at, was), (is_at, now) in _paired_cells(before, after)
        if was != now
    ]
    return Finding(found)


def cell_times(before: Facts, after: Facts, step: str | None) -> Iterator[CellTime]:
    old, new = (
        {each["cell"]: each["durationMs"] for each in side.told.get("cell_timings", [])}
        for side in (before, after)
    )
    pairs: list[tuple[tuple[int | None, str], tuple[int | None, str]]]
    if "cells" in before.snapshot and "cells" in after.snapshot:
        pairs = [*_paired_cells(before, after)]
    elif _is_same_file(before, after):
        pairs = [((n, ""), (n, "")) for n in sorted(old | new)]
    else:  # Nothing says which cell became which.
        pairs = [*(((n, ""), (None, "")) for n in old), *(((None, ""), (n, "")) for n in new)]
    for (was_at, was), (is_at, now) in pairs:
        if was_at in old or is_at in new:
            yield CellTime(
                step=step,
                cell=is_at,
                other_cell=was_at,
                first_line=(now or was).strip().partition("\n")[0][:80] or None,
                duration_ms=new.get(is_at),
                other_duration_ms=old.get(was_at),
            )


def _modules(before: Facts, after: Facts) -> Finding:
    sides = before, after
    gaps = {each.name: each.snapshot.get("modules_gap") for each in sides}
    if {*gaps.values()} == {"unsupported"}:
        return Finding(gaps=["the kernel cannot tell what it imports"])
    found = Finding(gaps=[_MODULE_GAPS[gap].format(name) for name, gap in gaps.items() if gap])
    if lacking := [each for each in sides if "modules" not in each.snapshot]:
        found.gaps += _unrecorded([each for each in lacking if "modules_gap" not in each.snapshot])
        return found
    old, new = (side.snapshot["modules"] for side in sides)
    if unread := [path for path in new if None in (*new[path], *old.get(path, ())) and path in old]:
        found.gaps.append(f"{listed(unread)} could not be read as loaded")
    found.differences += [
        _edited_module(before, after, path)
        for path in sorted(new)
        if old.get(path, new[path]) != new[path] and path not in unread
    ]
    for side, paths in ((after, old.keys() - new.keys()), (before, new.keys() - old.keys())):
        # A run that stopped early might have gone on to import them.
        is_whole = side.status == "succeeded" and "modules_gap" not in side.snapshot
        absent = [path for path in sorted(paths) if is_whole or _could_not_import(side, path)]
        found.differences += [
            Difference(name=path, summary=f"{path} was not imported", change="removed")
            if side is after
            else Difference(name=path, summary=f"{path} was newly imported", change="added")
            for path in absent
        ]
        if (rest := sorted(paths - {*absent})) and "modules_gap" not in side.snapshot:
            found.gaps.append(f"{side.name} stopped without importing {listed(rest)}")
    return found


def _could_not_import(facts: Facts, path: str) -> bool:
    error, file = facts.told.get("error") or {}, PurePosixPath(path)
    name = file.parent.name if file.stem == "__init__" else file.name.partition(".")[0]
    wanted = re.match(r"(?:No module named|cannot import name) '([^']+)'", error.get("message", ""))
    return bool(wanted and wanted[1].rpartition(".")[2] == name)


def _edited_module(before: Facts, after: Facts, path: str) -> Difference:
    was, now = (side.snapshot["sources"].get(path) for side in (before, after))
    diff = None if was is None or now is None else _diff(was, now)
    during = [side.name for side in (before, after) if len(side.snapshot["modules"][path]) > 1]
    if during and not diff:
        remark = f" and loaded again during {listed(during)}"
    elif was is None or now is None:
        remark = ", and its text was not kept"
    else:
        remark = "" if diff else ", in a secret or in its line endings"
    return Difference(name=path, summary=f"{path} was edited{remark}", diff=diff)


OF_ANY_RUN: dict[Aspect, Callable[[Facts, Facts], Finding]] = {
    "target": _target,
    "inputs": _inputs,
    "outputs": _outputs,
}
OF_NOTEBOOKS: dict[Aspect, Callable[[Facts, Facts], Finding]] = {
    "cells": _cells,
    "modules": _modules,
    "packages": _packages,
}
