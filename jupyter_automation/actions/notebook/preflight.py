"""Warns of what would fail at night, by reading the notebook in its kernel's interpreter."""

import json
import subprocess
import sys
from pathlib import Path
from typing import cast

from ...forking.commands import environment_of, python_of
from ...model.diagnostics import Diagnostic, warning
from ...projects.kernels import is_unbuilt, name_of, ready
from ...projects.programs import ProjectFault
from ..resolution import Resolution
from ..workspace import Workspace
from .job import NotebookJob
from .kernels import language_of

_PATH = "automation.action.path"
_REMEDIES = {
    "syntax_error": "cell {cell} has a syntax error: {what}. Correct it.",
    "asks_for_input": "cell {cell} calls {what}(), which nobody will answer. Use a parameter.",
    "no_ipykernel": "{kernel} lacks ipykernel, so no run can start. Install it there.",
    "missing_import": "cell {cell} imports {what}, which the kernel {kernel} lacks. Install it.",
}


def foresee(resolution: Resolution, workspace: Workspace, *, may_execute: bool) -> list[Diagnostic]:
    """Slower than `resolve`, and never an error."""
    found = []
    for job in (cast(NotebookJob, j) for j in resolution.jobs if j["type"] == "notebook.run"):
        for each in _preflight(job, workspace, may_execute):
            place = {
                "path": "automation.action.workflow",
                "message": f"{job['path']}: {each.message}",
            }
            found.append(each.model_copy(update=place) if resolution.steps else each)
    return found


def _preflight(job: NotebookJob, workspace: Workspace, may_execute: bool) -> list[Diagnostic]:
    kernel = job["kernel"]
    if not any(source and source.strip() for source in job["sources"]):
        return [warning("no_code", _PATH, "The notebook has no code. Check that it was saved.")]
    if language_of(kernel) != "python":
        return []
    # A kernel's environment can run code, so it is entered only for those who may execute.
    environment, python = workspace.environment(), None
    try:
        if may_execute and not is_unbuilt(kernel):
            python = python_of(kernel := ready(kernel, environment)[0])
    except ProjectFault as fault:
        return [warning("preflight_failed", _PATH, str(fault))]
    root = job["git"]["root"] if "git" in job else workspace.root
    folder = str(Path(root, job["path"]).parent) if python else None
    request = {
        "folder": folder,
        "needs_ipykernel": bool(python and "prefix" in kernel),
        "cells": [
            [position, cell["source"]]
            for position, cell in zip(job["positions"], job["notebook"]["cells"], strict=True)
            if cell["cell_type"] == "code"
            and not {"skip-execution", "raises-exception"} & {*cell["metadata"].get("tags", [])}
        ],
    }
    try:
        probe = subprocess.run(
            [*(python or [sys.executable]), Path(__file__).with_name("preflight_probe.py")],
            input=json.dumps(request).encode(),
            env=environment_of(kernel, environment) if python else environment,
            cwd=folder,
            capture_output=True,
            timeout=20,
            check=True,
        )
        findings = json.loads(probe.stdout.splitlines()[-1])
    except (OSError, subprocess.SubprocessError, ValueError, IndexError):
        message = f"The kernel {name_of(kernel)} could not check the notebook. Try starting it."
        return [warning("preflight_failed", _PATH, message)]
    return [
        warning(code, _PATH, _REMEDIES[code].format(cell=cell, what=what, kernel=name_of(kernel)))
        for code, cell, what in findings
    ]
