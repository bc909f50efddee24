"""A workflow's result, from those of its steps."""

from typing import cast

from ...exchange.messages import Result
from ...model.json_values import MAX_STATE_BYTES, JsonObject, compact
from ...model.manifests import RISKY
from ...store import attempts, automations
from ...store.attempts import AttemptRow
from ...store.transaction import Transaction

MAX_SHOWN_CHARACTERS = 200
_STALE_STATE = "Its changes to the state were not saved: the state is newer than this step."
_WORST_FIRST = ("outcome_unknown", "timed_out", "failed", "cancelled")
_SHOWN_FOR_THE_WHOLE = ("error", "traceback", "logs", "output_path", "format_paths")


async def result_of(tx: Transaction, attempt: AttemptRow, steps: list[AttemptRow]) -> Result:
    results = {s.step_id: s.read_report() | await attempts.detail(tx, s) for s in steps}
    done = sum(step.status == "succeeded" for step in steps)
    # A skip is no failure, but a workflow that did nothing else has not succeeded either.
    order = _WORST_FIRST if done else (*_WORST_FIRST, "skipped")
    worst = next((step for status in order for step in steps if step.status == status), None)
    with_output = [step for step in steps if "output_path" in results[step.step_id]]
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
    if spent := [result["usage"] for result in results.values() if "usage" in result]:
        whole["usage"] = {name: sum(usage[name] for usage in spent) for name in spent[0]}
    if worst:
        whole |= {"summary": f"Step {worst.step_id}: {worst.summary}", "reason": worst.reason}
        if "error" in whole:
            whole["error"] = whole["error"] | {"step": worst.step_id}
    elif len(compact(state).encode()) > MAX_STATE_BYTES:
        summary = "The steps' state together is over 64 KiB. Keep large data in a file"
        whole |= {"status": "failed", "reason": "invalid_state", "summary": summary}
    return cast(Result, whole)
