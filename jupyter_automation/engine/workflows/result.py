"""A workflow's result, from those of its steps, and a step's from those of its items."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, cast

from ...exchange.messages import Result
from ...exchange.outputs import slug_of
from ...exchange.saved_files import MAX_FILES
from ...model.json_values import MAX_DECLARATION_BYTES, MAX_STATE_BYTES, JsonObject, compact
from ...model.manifests import RISKY
from ...store import attempts, automations
from ...store.attempts import AttemptRow
from ...store.items import ItemRow
from ...store.transaction import Transaction
from .plan import ran_ms

MAX_SHOWN_CHARACTERS = 200
MAX_WARNINGS = 20
_STALE_STATE = "Its changes to the state were not saved: the state is newer than this step."
_WORST_FIRST = ("outcome_unknown", "timed_out", "failed", "cancelled")
_SHOWN_FOR_THE_WHOLE = ("error", "traceback", "logs", "output_path", "format_paths")


async def result_of(tx: Transaction, attempt: AttemptRow, steps: list[AttemptRow]) -> Result:
    results = {s.step_id: s.read_report() | await attempts.detail(tx, s) for s in steps}
    done = sum(step.status == "succeeded" for step in steps)
    worst = _worst(steps)
    if not (worst or done):  # One that its own code has ended has not succeeded either.
        worst = next((s for s in steps if s.reason not in (None, "condition")), None)
    # Of many items none is the workflow's notebook, and nor is that of a step before them.
    with_output = [
        step
        for step in steps
        if "output_path" in results[step.step_id]
        or any(results[step.step_id].get("output_paths", ()))
    ]
    shown = results[(worst or (with_output or steps)[-1]).step_id]
    whole: JsonObject = {
        **{name: value for name, value in shown.items() if name in _SHOWN_FOR_THE_WHOLE},
        "status": worst.status if worst else "succeeded",
        "summary": f"Ran {done} step{'s' * (done != 1)}"
        + f", and skipped {len(steps) - done}" * (done < len(steps)),
        "outputs": {},
        "warnings": [],
        "saved_files": [],
        "pause": any(results[s.step_id].get("pause") for s in steps if s.number == attempt.number),
        "needs_attention": any(s.kind in RISKY and s.status == "outcome_unknown" for s in steps),
    }
    state = await automations.document(tx, attempt.key, "state")
    for step in steps:
        name, result = step.step_id, results[step.step_id]
        for output, value in result.get("outputs", {}).items():
            if len(compact(value)) <= MAX_SHOWN_CHARACTERS:
                whole["outputs"][f"{name}.{output}"] = value
        whole["warnings"] += [f"Step {name}: {each}" for each in result.get("warnings", [])]
        for file in result.get("saved_files", []):
            whole["saved_files"].append(file | {"name": f"{name}/{file['name']}"})
        if "state_set" in result and step.state_version != attempt.state_version:
            whole["warnings"].append(f"Step {name}: {_STALE_STATE}")
        elif "state_set" in result:
            kept = {k: v for k, v in state.items() if k not in result["state_unset"]}
            state = whole["state"] = kept | result["state_set"]
    whole |= _usage([*results.values()])
    whole |= _continued([results[s.step_id] for s in steps if s.number == attempt.number])
    if worst:
        whole |= {"summary": f"Step {worst.step_id}: {worst.summary}", "reason": worst.reason}
        if "error" in whole:
            whole["error"] = whole["error"] | {"step": worst.step_id}
    elif len(compact(state).encode()) > MAX_STATE_BYTES:
        summary = "The steps' state together is over 64 KiB. Keep large data in a file"
        whole |= {"status": "failed", "reason": "invalid_state", "summary": summary}
    return cast(Result, whole)


def _worst(attempts: list[AttemptRow]) -> AttemptRow | None:
    return next((a for status in _WORST_FIRST for a in attempts if a.status == status), None)


def _usage(results: list[JsonObject]) -> JsonObject:
    spent = [result["usage"] for result in results if "usage" in result]
    return (
        {"usage": {name: sum(each[name] for each in spent) for name in spent[0]}} if spent else {}
    )


def _continued(results: list[JsonObject]) -> JsonObject:
    parts = [result["continued"] for result in results if "continued" in result]
    by_hand = [code for each in parts for code in each["run_by_hand"]]
    return {"continued": parts[0] | {"run_by_hand": by_hand}} if parts else {}


def result_of_items(
    step: AttemptRow, rows: list[ItemRow], detail_of: Callable[[AttemptRow], JsonObject]
) -> tuple[Result, JsonObject, AttemptRow | None]:
    """Also more for the step's report, and the item that stands for them in a comparison."""
    lasts = [row.last for row in rows]
    results = [last.read_report() | detail_of(last) for last in lasts]
    good = [r if last.status == "succeeded" else {} for r, last in zip(results, lasts, strict=True)]
    done, worst = sum(map(bool, good)), _worst(lasts)
    whole: JsonObject = {
        "status": "succeeded",
        "summary": f"Ran {done} item{'s' * (done != 1)}"
        + f", and skipped {len(rows) - done}" * (done < len(rows)),
        "pause": any(
            r.get("pause") for r, a in zip(results, lasts, strict=True) if a.number == step.number
        ),
        **_usage(results),
        **_continued([r for r, a in zip(results, lasts, strict=True) if a.number == step.number]),
        **_gathered(step, rows, results),
    }
    whole["outputs"] = {}
    for name in dict.fromkeys(name for result in good for name in result.get("outputs", {})):
        values = [result.get("outputs", {}).get(name) for result in good]
        if len(compact(values).encode()) <= MAX_DECLARATION_BYTES:
            whole["outputs"][name] = values
        else:
            whole["warnings"].append(f"The items' {name} are over 256 KiB together. Use files.")
    shown = worst or next((last for last in lasts if last.started_at_ms), None)
    index = lasts.index(shown) if shown else 0
    if worst:
        bad = sum(last.status in _WORST_FIRST for last in lasts)
        others = f" ({bad} of {len(rows)} items did not succeed)" * (bad > 1)
        whole |= {name: v for name, v in results[index].items() if name in _SHOWN_FOR_THE_WHOLE}
        whole["summary"] = f"Item {rows[index].name}: {worst.summary}{others}"
        whole |= {"status": worst.status, "reason": worst.reason}
        if "error" in whole:
            whole["error"] = whole["error"] | {"item": index}
    report = {
        "target": results[index].get("target") if shown else None,
        "output_paths": [result.get("output_path") for result in good],
        "longest_ms": max((ran_ms(a) for a in lasts if a.number == step.number), default=0),
    }
    return cast(Result, whole), report, shown


def _gathered(step: AttemptRow, rows: list[ItemRow], results: list[JsonObject]) -> JsonObject:
    """The items' warnings, files and changes to the state."""
    warned, files, changed, unset = defaultdict(list), [], dict[str, Any](), set[str]()
    for row, result in zip(rows, results, strict=True):
        is_stale = "state_set" in result and row.last.state_version != step.state_version
        for warning in [*result.get("warnings", []), *[_STALE_STATE] * is_stale]:
            warned[warning].append(row)
        for file in result.get("saved_files", []):
            files.append(file | {"name": f"{row.position}-{slug_of(row.name)}/{file['name']}"})
        if "state_set" in result and not is_stale:
            unset |= {*result["state_unset"]}
            changed = {k: v for k, v in changed.items() if k not in result["state_unset"]}
            changed |= result["state_set"]
    warnings = [
        f"Item {alike[0].name}{f' and {len(alike) - 1} more' * (len(alike) > 1)}: {warning}"
        for warning, alike in warned.items()
    ]
    if (more := len(warnings) - MAX_WARNINGS) > 0:
        warnings[MAX_WARNINGS:] = [f"Its items have {more} more warnings."]
    if len(files) > MAX_FILES:
        warnings.append(f"Of its items' {len(files)} files, only {MAX_FILES} are listed here.")
    state = {"state_set": changed, "state_unset": sorted(unset)} if changed or unset else {}
    return {"warnings": warnings, "saved_files": files[:MAX_FILES], **state}
