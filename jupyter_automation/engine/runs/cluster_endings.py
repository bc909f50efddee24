"""Joins what a cluster says of a job's end with what the run left in its folder."""

from typing import cast

from ...exchange.folder import AttemptFolder
from ...exchange.messages import Result
from ...exchange.words import last_words

# A worker knows that it was stopped, or that its kernel or tool died, but not why.
_UNEXPLAINED = ("terminated", "kernel_died", "tool_error", "worker_error", "worker_lost")


def noted(folder: AttemptFolder) -> Result | None:
    return cast("Result | None", folder.read("ending"))


def may_explain(result: Result) -> bool:
    return result.get("reason") in _UNEXPLAINED


def before_it_began(ending: Result, found: Result) -> Result:
    """Its ticket was revoked, so the outcome is known, whatever became of the job."""
    if ending.get("reason") == "job_refused":
        return _with(found, ending, ending["summary"])
    summary = f"{ending['summary']} before the run began"
    if ending["status"] != "outcome_unknown":
        return _with(found, ending, summary)
    said = last_words(found.get("logs", ""))
    summary += f": {said}" * bool(said)
    return _with(found, {"status": "failed", "reason": "worker_lost"}, summary)


def explained(result: Result, ending: Result, *, writes: bool) -> Result:
    """The result is the worker's own, or else what was salvaged and says `worker_lost`."""
    is_salvaged = result.get("reason") == "worker_lost"
    if not may_explain(result) or (ending["status"] == "outcome_unknown" and not is_salvaged):
        return result
    cell = result.get("progress", {}).get("cell")
    summary = ending["summary"] + (f" in cell {cell}" if cell else "")
    if ending["status"] == "outcome_unknown":
        return _with(result, ending, f"{summary}, so how the run ended is not known")
    if writes and result["status"] == "outcome_unknown":
        return result | {"summary": f"The tool may have acted, but {summary}"}
    return _with(result, ending, summary, cell)


def _with(result: Result, ending: Result, summary: str, cell: int | None = None) -> Result:
    kept = cast(Result, {k: v for k, v in result.items() if k not in ("reason", "error")})
    joined = kept | ending | {"summary": summary}
    if ending["status"] in ("failed", "timed_out"):
        joined["error"] = {"name": "ClusterError", "message": summary, "cell": cell}
    return joined
