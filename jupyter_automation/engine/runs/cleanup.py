"""What a dead worker leaves behind: processes, scratch files, and part of a notebook."""

import os
import shutil
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from ...exchange import processes
from ...exchange.folder import AttemptFolder
from ...exchange.messages import ActionJob, Result
from ...exchange.outputs import SUFFIXES, publish_latest
from ...exchange.saved_files import add_saved_files
from ...projects.kernels import secrets_among, variables_of
from ...projects.programs import ProjectFault
from ...worker.redaction import Redactor


def is_in_flight(folder: AttemptFolder) -> bool:
    return folder.is_locked() or bool(processes.of_attempt(folder))


def end_processes(folder: AttemptFolder) -> None:
    processes.kill(processes.of_attempt(folder))
    if (known := folder.processes()) and "scratch" in known:
        shutil.rmtree(known["scratch"], ignore_errors=True)


def end_kernel(folder: AttemptFolder) -> None:
    if (known := folder.processes()) and processes.find(known.get("kernel")):
        end_processes(folder)


def salvage(folder: AttemptFolder) -> Result:
    found: Result = {"outputs": folder.outputs(), "pause": folder.has_flag("pause")}
    with suppress(OSError):
        found["logs"] = folder.log_path.read_bytes()[-16_000:].decode(errors="replace")
    if progress := folder.progress():
        found["progress"] = progress
    if usage := folder.usage():
        found["usage"] = usage
    if job := folder.job():
        redact = _redactor(job["action"])  # Its worker would have.
        found |= {"outputs": redact(found["outputs"]), "logs": redact(found.get("logs", ""))}
        found |= job["action"].get("known", {})
        root, path = Path(job["root"]), job["output_stem"] + SUFFIXES["notebook"]
        with suppress(OSError):
            content = (root / path).read_bytes()
            found["output_path"], found["files"] = path, {path: sha256(content).hexdigest()}
            if not folder.read("skip"):
                found["warnings"] = publish_latest(job, {"notebook": content})
        add_saved_files(job, found)
    return found


def _redactor(action: ActionJob) -> Redactor:
    variables = {}
    with suppress(ProjectFault):
        if kernel := action.get("fast_kernel"):
            variables = variables_of(kernel, os.environ)
    return Redactor(action["secret_variables"], secrets_among(variables, action))
