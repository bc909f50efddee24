"""What differs between two runs, step by step. What is not known is never called the same."""

from collections.abc import Collection, Iterator
from typing import Any, get_args

from ...model.comparison import Aspect, Difference, Differences, StepPair, Unknown
from ...model.json_values import compact
from ...model.records import FAILURES, Change
from .commits import commit_difference, commit_notes
from .differences import OF_ANY_RUN, OF_NOTEBOOKS, Finding, cell_times, listed, names_in_target
from .facts import Facts

MAX_DIFFERENCES = 100  # Of each aspect, and in a failure's detail.
ASPECTS: tuple[Aspect, ...] = get_args(Aspect)
CAUSES = [aspect for aspect in ASPECTS if aspect != "outputs"]
_NOUNS = {"cells": "code cells", "modules": "workspace modules", "outputs": "recorded outputs"}
_KINDS = {"cells": "cell", "modules": "package", "inputs": "input", "packages": "package"}

Found = list[tuple[Aspect, str | None, Finding]]  # With the step, if any.


def compare(before: Facts, after: Facts, aspects: Collection[Aspect] = ASPECTS) -> Differences:
    steps = {
        name: (before.steps.get(name), after.steps.get(name)) for name in after.steps | before.steps
    }
    pairs: dict[str | None, tuple[Facts, Facts]] = {None: (before, after)}
    pairs |= {name: (was, now) for name, (was, now) in steps.items() if was and now}
    ran = {step: pair for step, pair in pairs.items() if all(each.has_started for each in pair)}
    found: Found = [
        (aspect, step, finding)
        for step, pair in ran.items()
        for aspect, finding in _findings(*pair, aspects)
    ]
    if before.steps and after.steps:
        found.append(("target", None, Finding([*_new_or_gone(before, after)])))
    commit = commit_difference(before, after)
    for step, pair in ran.items():  # A step may have a ref of its own.
        if (own := commit_difference(*pair)) and own != commit:
            found.append(("target", step, Finding([own])))
    left_out = _left_out(before, after, steps, ran, aspects)
    unknown = _unknown(found)
    lists = {a: _merged(found, a) for a in ASPECTS if any(a == each[0] for each in found)}
    in_doubt = {each.aspect for each in unknown}
    same = [aspect for aspect in ASPECTS if lists.get(aspect) == [] and aspect not in in_doubt]
    notes = [
        *_same_in_words(same, [now for _, now in ran.values()], bool(left_out)),
        *commit_notes(before, after),
        *_unknown_in_words(unknown, lists),
        *dict.fromkeys(_left_out_in_words(each) for each in left_out),
        *(
            f"Only {MAX_DIFFERENCES} of {len(every):,} differences in {_noun(aspect)} are listed."
            for aspect, every in lists.items()
            if len(every) > MAX_DIFFERENCES
        ),
    ]
    in_doubt |= {each.aspect for each in left_out}
    known: dict[Any, Any] = {
        aspect: every[:MAX_DIFFERENCES]
        for aspect, every in lists.items()
        if every or aspect not in in_doubt
    }
    return Differences(
        **known,
        commit=commit,
        unknown=[*unknown, *left_out],
        notes=notes,
        cell_times=[time for step, pair in pairs.items() for time in cell_times(*pair, step)],
        steps=[_step_pair(name, *pair) for name, pair in steps.items()],
        suggested_step=_suggested_step(before, after),
    )


def as_changes(found: Differences) -> list[Change]:
    """For a failure's detail. Old clients read this, so it has no new kinds.

    A module is a `package` with a path, and a commit is a `release`.
    """
    lists = vars(found) | {"commit": found.commit and [found.commit]}
    changes = [
        Change.model_validate(
            vars(each)
            | {"kind": _kind(aspect, each), "path": each.name if aspect == "modules" else None}
        )
        for aspect in ("commit", "target", "cells", "modules", "inputs", "packages")
        for each in lists[aspect] or ()
    ]
    # Edits come first, as the likeliest cause.
    changes.sort(key=lambda each: not each.path and each.kind in ("kernel", "input", "package"))
    return changes[:MAX_DIFFERENCES]


def _kind(aspect: str, difference: Difference) -> str:
    own = difference.name if difference.name in ("kernel", "model", "prompt") else "release"
    return _KINDS.get(aspect, own)


def _findings(
    before: Facts, after: Facts, aspects: Collection[Aspect]
) -> list[tuple[Aspect, Finding]]:
    ways = OF_ANY_RUN | (OF_NOTEBOOKS if before.has_cells and after.has_cells else {})
    if before.steps and after.steps:  # Its outputs are only the short ones of its steps.
        del ways["outputs"]
    return [(aspect, find(before, after)) for aspect in aspects if (find := ways.get(aspect))]


def _new_or_gone(before: Facts, after: Facts) -> Iterator[Difference]:
    for name in sorted(after.steps.keys() - before.steps):
        yield Difference(name=name, summary=f"step {name} was added", change="added")
    for name in sorted(before.steps.keys() - after.steps):
        yield Difference(name=name, summary=f"step {name} was removed", change="removed")


def _left_out(
    before: Facts,
    after: Facts,
    steps: Collection[str],
    ran: Collection[str | None],
    aspects: Collection[Aspect],
) -> list[Unknown]:
    """Nothing can be said of what only one of them started."""
    if None not in ran:
        idle = [each.name for each in (before, after) if not each.has_started]
        return [Unknown(aspect=aspect, why=f"{listed(idle)} did not start") for aspect in aspects]
    names = [name for name in steps if name not in ran]
    why = f"{'they' if len(names) > 1 else 'it'} did not start in both runs"
    return [Unknown(aspect=aspect, why=why, steps=names) for aspect in aspects if names]


def _left_out_in_words(unknown: Unknown) -> str:
    if unknown.steps:
        return f"Nothing is known of {_steps(unknown.steps)}: {unknown.why}."
    return f"Nothing can be compared: {unknown.why}."


def _steps(names: list[str]) -> str:
    return f"step{'s' * (len(names) > 1)} {listed(names)}"


def _noun(aspect: str) -> str:
    return _NOUNS.get(aspect, aspect)


def _merged(found: Found, aspect: Aspect) -> list[Difference]:
    """What several steps share, such as a package's upgrade, is told once."""
    alike: dict[tuple[bool, str], tuple[Difference, list[str]]] = {}
    for _, step, finding in (each for each in found if each[0] == aspect):
        for each in finding.differences:
            _, steps = alike.setdefault((step is None, compact(each.to_wire())), (each, []))
            steps += filter(None, [step])
    return [
        each.model_copy(update={"steps": steps, "summary": f"{_steps(steps)}: {each.summary}"})
        if steps
        else each
        for each, steps in alike.values()
    ]


def _unknown(found: Found) -> list[Unknown]:
    alike: dict[tuple[Aspect, str], list[str]] = {}
    for aspect, step, finding in found:
        for why in finding.gaps:
            alike.setdefault((aspect, why), []).extend(filter(None, [step]))
    return [Unknown(aspect=aspect, why=why, steps=steps) for (aspect, why), steps in alike.items()]


def _same_in_words(same: list[Aspect], compared: list[Facts], is_partial: bool) -> list[str]:
    in_target = dict.fromkeys(name for facts in compared for name in names_in_target(facts))
    nouns = [n for aspect in same for n in (in_target if aspect == "target" else [_noun(aspect)])]
    if not nouns:
        return []
    verb = "is" if len(nouns) == 1 and nouns[0] in in_target else "are"
    start = "In the steps that both started, the" if is_partial else "The"
    return [f"{start} {listed(nouns, len(nouns))} {verb} the same."]


def _unknown_in_words(unknown: list[Unknown], lists: dict[Aspect, list[Difference]]) -> list[str]:
    alike: dict[tuple[str, str], list[str]] = {}
    for each in unknown:
        place = f" in {_steps(each.steps)}" if each.steps else ""
        has_some = any({*d.steps} & {*each.steps} or not each.steps for d in lists[each.aspect])
        alike.setdefault((place, each.why), []).append("other " * has_some + _noun(each.aspect))
    return [
        f"It is unknown whether {listed(nouns)} differ{place}: {why}."
        for (place, why), nouns in alike.items()
    ]


def _step_pair(name: str, before: Facts | None, after: Facts | None) -> StepPair:
    return StepPair(
        id=name,
        status=after.status if after else None,
        other_status=before.status if before else None,
        duration_ms=after.duration_ms if after else None,
        other_duration_ms=before.duration_ms if before else None,
    )


def _suggested_step(before: Facts, after: Facts) -> str | None:
    """One that failed, or else the last that has a notebook."""
    steps = [*after.steps.items(), *before.steps.items()]
    failed = [name for name, facts in steps if facts.status in FAILURES]
    own = after.steps or before.steps
    shown = [name for name, facts in own.items() if "output_path" in facts.told]
    return next(iter(failed or shown[::-1] or [name for name, _ in steps]), None)
