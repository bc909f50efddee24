"""Parses a notebook's cells, as `validate` does for someone who may not execute."""

from dataclasses import replace

from ..actions.notebook.check import resolve
from ..actions.notebook.fields import NotebookAction
from ..actions.notebook.preflight import foresee
from ..actions.notebook.source import Cell, read_source
from ..actions.resolution import Request
from ..actions.workspace import Workspace
from ..model.diagnostics import Diagnostic, errors_in
from ..model.errors import AutomationError
from ..model.releases import Catalog

# On a server these are warnings. Here, nothing else would stop the commit.
_ERRORS_HERE = ("syntax_error", "preflight_failed")


def faults_in_code(workspace: Workspace, path: str, kernel: str | None) -> list[Diagnostic]:
    try:
        source = read_source(workspace, path)
    except AutomationError:  # The file that names it tells of that, with its line.
        return []
    source = replace(source, cells=[*map(_needing_no_input, source.cells)])
    action = NotebookAction(type="notebook.run", path=path, kernel=kernel)
    resolution = resolve(action, Request(workspace, Catalog(), {}), source)
    found = errors_in(resolution.diagnostics) + foresee(resolution, workspace, may_execute=False)
    return [
        each.model_copy(
            update={
                "file": path,
                "path": "",
                "severity": "error" if each.code in _ERRORS_HERE else each.severity,
            }
        )
        for each in found
    ]


def _needing_no_input(cell: Cell) -> Cell:
    tags = [tag for tag in cell["metadata"].get("tags", []) if tag != "parameters"]
    return cell | {"metadata": {"tags": tags}}
