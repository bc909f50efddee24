"""Resolves a `notebook.run` action: the notebook as saved now, its kernel, and its inputs."""

from ...exchange.messages import KernelJob
from ...exchange.outputs import RUNS
from ...model.diagnostics import Diagnostic, error, errors_in, warning
from ...model.errors import AutomationError, quoted
from ...model.json_values import JsonObject
from ...model.records import NotebookInspection
from ...projects.kernels import name_of
from ..from_git import from_git
from ..resolution import Request, Resolution, refused
from ..workspace import Workspace
from .environment import kernel_in
from .fields import NotebookAction, NotebookTarget
from .first_imports import first_libraries
from .inputs import check_inputs
from .job import NotebookJob
from .kernels import find_kernel, kernel_for, language_of
from .literals import LANGUAGES
from .parameters import Signature, read_signature
from .project import add_project, check_limits, check_variables
from .source import Cell, Source, read_source

INJECTED = "injected-parameters"


def resolve(action: NotebookAction, request: Request, frozen: Source | None = None) -> Resolution:
    return from_git(action.git, action.path, request, lambda at: _resolve(action, at, frozen))


def _resolve(action: NotebookAction, request: Request, frozen: Source | None) -> Resolution:
    workspace, field = request.workspace, "path"
    try:
        source = frozen or read_source(request.code, action.path)
        field = "environment" if action.environment else "kernel"
        kernel = _kernel_of(action, request, source)
    except AutomationError as failure:
        return refused(failure.code, field, failure.message)
    target = NotebookTarget(path=action.path, hash=source.hash, kernel=name_of(kernel))
    injected, found = _inject(action, request.inputs, source, language_of(kernel))
    if action.path.startswith(f"{RUNS}/"):
        message = "This is the executed copy of a run, and may be deleted. Choose its original."
        found.append(warning("executed_copy", "automation.action.path", message))
    found += check_variables(action, workspace) + check_limits(action, kernel)
    if errors_in(found):
        return Resolution(found, target)
    add_project(job := _job(action, source, kernel, injected), action, request)
    if names := first_libraries(source):
        job["libraries"] = {"names": names, "folder": str((request.code.root / action.path).parent)}
    own_files = [*filter(None, [action.env_file, action.environment])]
    return Resolution(found, target, [job], paths=own_files, place=workspace.root / action.path)


def _kernel_of(action: NotebookAction, request: Request, source: Source) -> KernelJob:
    if action.environment:
        spec = source.metadata.get("kernelspec")
        language = str(spec.get("language", "")).lower() if isinstance(spec, dict) else None
        return kernel_in(
            request, action.environment, source.language or language or None, action.env
        )
    workspace, folder = request.workspace, (request.code.root / action.path).parent
    name = action.kernel or source.kernel_name or kernel_for(workspace, source.language)
    return find_kernel(workspace, name, action.env, folder)


def inspect_notebook(path: str, workspace: Workspace) -> NotebookInspection:
    source = read_source(workspace, path)
    name = source.kernel_name or kernel_for(workspace, source.language)
    try:
        language = language_of(find_kernel(workspace, name, {}))
    except AutomationError:  # The parameters are still worth showing.
        language = "python"
    signature = _signature(source, language) or Signature()
    return NotebookInspection(parameters=list(signature.parameters.values()), kernel=name)


def _signature(source: Source, language: str) -> Signature | None:
    tagged = source.tagged("parameters")
    return read_signature(source.cells[tagged[0]]["source"], language) if tagged else None


def _inject(
    action: NotebookAction, inputs: JsonObject, source: Source, language_name: str
) -> tuple[str | None, list[Diagnostic]]:
    """The source of the injected cell, if there are inputs to inject."""
    has_inputs, path = bool(inputs or action.secret_inputs), "automation.action.inputs"
    if language_name not in LANGUAGES:
        message = (
            f"Inputs can be given to Python, R, Julia and Bash, not to {quoted(language_name)}. "
            "Pass them in env."
        )
        return None, [error("invalid_definition", path, message)] * has_inputs
    language = LANGUAGES[language_name]
    signature = _signature(source, language_name)
    fitted, found = check_inputs(action, inputs, signature, language)
    if not has_inputs:
        return None, found
    tagged = len(source.tagged("parameters"))
    if tagged != 1:
        place = "after the first" if tagged else "at the top, where later cells may overwrite them"
        message = (
            f"{tagged or 'No'} cells are tagged 'parameters', so the inputs go {place}. Tag one."
        )
        found.append(warning("parameters_cell", path, message))
    if language_name == "bash":
        taken = {*inputs, *action.secret_inputs, *(signature.parameters if signature else ())}
        found += _overwritten_secrets(action, taken)
    try:
        return language.cell(fitted, action.secret_inputs), found
    except ValueError as failure:
        return None, [*found, error("invalid_definition", path, str(failure))]


def _overwritten_secrets(action: NotebookAction, parameters: set[str]) -> list[Diagnostic]:
    return [
        error(
            "invalid_definition",
            f"automation.action.secretInputs.{name}",
            f"In Bash, the parameter {variable} would overwrite the environment's variable. "
            "Give the parameter another name.",
        )
        for name, variable in action.secret_inputs.items()
        if variable in parameters
    ]


def _job(
    action: NotebookAction, source: Source, kernel: KernelJob, injected: str | None
) -> NotebookJob:
    cells: list[tuple[int | None, Cell]] = list(enumerate(source.cells, 1))
    if injected:
        cell: Cell = {
            "id": f"injected-{source.hash[:8]}",
            "cell_type": "code",
            "metadata": {"tags": [INJECTED]},
            "source": injected,
            "outputs": [],
            "execution_count": None,
        }
        cells.insert(next(iter(source.tagged("parameters")), -1) + 1, (None, cell))
        stale = {index + 1 for index in source.tagged(INJECTED)}
        cells = [(position, cell) for position, cell in cells if position not in stale]
    kernelspec = {"name": kernel["name"]} | {
        name: kernel["spec"][name] for name in ("display_name", "language")
    }
    return {
        "type": "notebook.run",
        "path": action.path,
        "notebook": {
            "nbformat": 4,
            "nbformat_minor": 5,
            "metadata": source.metadata | {"kernelspec": kernelspec},
            "cells": [cell for _, cell in cells],
        },
        "positions": [position for position, _ in cells],
        "sources": [c["source"] if c["cell_type"] == "code" else None for c in source.cells],
        "kernel": kernel,
        "fast_kernel": kernel,
        "formats": list(action.formats),
        "secret_variables": list(action.secret_inputs.values()),
    }
