"""What Slurm says of a job, in our terms: why it waits, and how it ended."""

import re

from ....exchange.messages import Result
from .commands import SlurmJob

ENDED = {"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL"}
ENDED |= {"OUT_OF_MEMORY", "PREEMPTED", "REVOKED", "TIMEOUT"}
PENDING = {"PENDING", "REQUEUED", "REQUEUE_FED", "REQUEUE_HOLD", "RESV_DEL_HOLD", "SPECIAL_EXIT"}
_REASONS = {
    "Priority": "other jobs come first",
    "Resources": "no node has room for it yet",
    "BeginTime": "its earliest start has not come",
    "Dependency": "it depends on another job",
    "JobHeldAdmin": "an administrator holds it",
    "JobHeldUser": "it is held",
    "PartitionDown": "its partition is down",
    "PartitionInactive": "its partition is inactive",
    "PartitionTimeLimit": "it asks for more time than its partition allows",
    "ReqNodeNotAvail": "a node that it needs is not available",
}
# What Slurm writes into a job's output as it ends it. That outlasts the controller's memory.
_MARKS = {
    "TIME LIMIT": "TIMEOUT",
    "PREEMPTION": "PREEMPTED",
    "NODE FAILURE": "NODE_FAIL",
    "JOB REQUEUE": "REQUEUED",
}


def why_waiting(job: SlurmJob, executor: str) -> str:
    subject = f"job {job.job_id} on {executor}"
    if job.state not in PENDING:
        return f"Starting as {subject}"
    if job.reason in ("", "None"):
        return f"Waiting as {subject}"
    meaning = _REASONS.get(job.reason.partition(",")[0])
    return f"Waiting as {subject}: " + (f"{meaning} ({job.reason})" if meaning else job.reason)


def cause_of_end(job_id: str, state: str | None, log: str) -> str | None:
    """Why Slurm ended it, as one of its states. None if it ended by itself, or nobody knows."""
    if re.search(rf"(oom.kill event.*={job_id}\.|={job_id}\.\w+ exceeded memory limit)", log):
        return "OUT_OF_MEMORY"
    if state in ("TIMEOUT", "DEADLINE", "NODE_FAIL", "BOOT_FAIL", "OUT_OF_MEMORY", "PREEMPTED"):
        return state
    if line := re.search(rf"\*\*\* JOB {job_id} ON \S+ CANCELLED AT (.*)", log):
        return next((cause for mark, cause in _MARKS.items() if mark in line[1]), "CANCELLED")
    return state if state == "CANCELLED" else None


def ending(job_id: str, job: SlurmJob | None, cause: str | None) -> Result:
    """Its summary goes on with the cell, or with the news that the run never began."""
    subject = f"Slurm's job {job_id}"
    match cause:
        case "TIMEOUT":
            limit = f" of {job.time_limit}" if job else ""
            return {"status": "timed_out", "summary": f"{subject} reached its time limit{limit}"}
        case "DEADLINE":
            return {"status": "timed_out", "summary": f"{subject} reached its deadline"}
        case "OUT_OF_MEMORY":
            summary = f"{subject} ran out of memory"
            return {"status": "failed", "reason": "out_of_memory", "summary": summary}
        case "PREEMPTED" | "REQUEUED":
            summary = f"{subject} was {cause.lower()}"
            return {"status": "failed", "reason": "preempted", "summary": summary}
        case "CANCELLED":
            return {"status": "cancelled", "summary": f"{subject} was cancelled from outside"}
        case "NODE_FAIL" | "BOOT_FAIL":
            summary = f"{subject} lost its node" + (f" {job.node}" if job and job.node else "")
        case _ if job is None:
            summary = f"{subject} vanished"
        case _ if job.state in PENDING:
            summary = f"{subject} was put back in the queue"
        case _:
            why = "" if job.reason in ("", "None") else f" ({job.reason})"
            summary = f"{subject} ended as {job.state}{why}"
    return {"status": "outcome_unknown", "reason": "worker_lost", "summary": summary}
