"""A worker's life: take the ticket, execute the job, leave the result."""

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, cast

from .. import faults
from ..action_types import part_of
from ..exchange import processes
from ..exchange.folder import AttemptFolder
from ..exchange.messages import Job, Result
from ..exchange.saved_files import add_saved_files
from . import endings
from .imports import skip_uri_grammar
from .limits import WORKER_SCORE, offer_for_killing
from .redaction import Redactor
from .running import home_of

MAX_MESSAGE_CHARACTERS = 2000
RESULT_PATIENCE_SECONDS = 7 * 86_400


class Lingering(NamedTuple):
    """A result, after which the worker has more to do."""

    result: Result
    stay: Callable[[], None]


Execute = Callable[[Job, AttemptFolder], Result | Lingering]


def _by_its_type(job: Job, folder: AttemptFolder) -> Result | Lingering:
    skip_uri_grammar()
    execute = part_of(job["action"]["type"], "run").execute
    return cast(Result | Lingering, execute(job, job["action"], folder))


def work(path: str, execute: Execute = _by_its_type) -> None:
    folder = AttemptFolder(path)
    if not folder.path.exists():
        return
    with folder.lock().acquire(poll_interval=0.002):
        folder.write("processes", {"worker": processes.identify(os.getpid())})
        if (job := folder.take()) is None:
            return
        offer_for_killing(os.getpid(), WORKER_SCORE)
        faults.reach("after_starting")
        ending = _execute(execute, job, folder)
        result, stay = ending if isinstance(ending, Lingering) else (ending, None)
        result = job["action"].get("known", {}) | result
        add_saved_files(job, result)
        home = home_of(job, folder)
        result["outputs"] = home.outputs() | result.get("outputs", {})
        result["pause"] = home.has_flag("pause")
        result["elapsed_ms"] = max(0, round((time.time() - job["written_at"]) * 1000))
        _mask_state(result)
        faults.reach("before_result")
        _deliver(_presentable(result, Redactor(job["action"]["secret_variables"])), folder)
        if stay:
            stay()


def _execute(execute: Execute, job: Job, folder: AttemptFolder) -> Result | Lingering:
    try:
        return execute(job, folder)
    except Exception as error:
        processes.kill(processes.of_attempt(folder))
        result = endings.worker_error(error)
        if job["action"].get("side_effects") == "write":
            result["status"] = "outcome_unknown"
        return result


def _mask_state(result: Result) -> None:
    if "state" in result and (masked := Redactor([])(result["state"])) != result["state"]:
        result["state"] = masked
        warning = "The state held a secret of the envFile, which was saved as [secret]."
        result.setdefault("warnings", []).append(warning)


def _presentable(result: Result, redact: Redactor) -> Result:
    """Without secrets, unbounded text, or the lone surrogates that no store can hold."""
    told = (
        "summary",
        "error",
        "traceback",
        "logs",
        "warnings",
        "outputs",
        "prompt",
        "news",
        "snapshot",
        "continued",
    )
    fields = {name: redact(value) if name in told else value for name, value in result.items()}
    result = cast(
        Result, json.loads(json.dumps(fields, ensure_ascii=False).encode(errors="replace"))
    )
    result["summary"] = result["summary"].strip().split("\n")[0][:300]
    result["warnings"] = [each[:MAX_MESSAGE_CHARACTERS] for each in result.get("warnings", [])]
    if "error" in result:
        result["error"]["message"] = result["error"]["message"][:MAX_MESSAGE_CHARACTERS]
    return result


def _deliver(result: Result, folder: AttemptFolder) -> None:
    """On a full disk, stay alive with the result until there is room for it."""
    for _ in range(RESULT_PATIENCE_SECONDS):
        with suppress(OSError):
            folder.write("result", result)
            return
        with suppress(OSError):
            folder.raise_flag("holding")  # Or the engine would take us for frozen.
        time.sleep(1)
