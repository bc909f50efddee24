"""`inspect_notebook`: its parameters, and what its project offers."""

import asyncio

from ...actions.manifest_files import is_manifest
from ...actions.notebook.check import inspect_notebook as read_parameters
from ...actions.workspace import Workspace
from ...model import params
from ...model.errors import AutomationError
from ...model.records import NotebookInspection
from ...projects import nearby
from ...projects.git import Repository, top_of
from ..request import Call


async def inspect_notebook(call: Call, request: params.InspectNotebook) -> NotebookInspection:
    await call.require("read", "contents")
    try:
        return await asyncio.to_thread(_inspect, request.path, call.context.workspace)
    except AutomationError as failure:
        code = "invalid_request" if failure.code == "invalid_definition" else failure.code
        raise AutomationError(code, f"path: {failure.message}") from None


def _inspect(path: str, workspace: Workspace) -> NotebookInspection:
    """A workflow's manifest has a project too."""
    if is_manifest(workspace, path) and workspace.locate(path).is_file():
        found = NotebookInspection(parameters=[], kernel=workspace.default_kernel())
    else:
        found = read_parameters(path, workspace)
    top = None if workspace.no_tools else top_of(workspace.root / path)
    project = {
        "environments": nearby.environments_near(workspace.root, path),
        "env_files": nearby.env_files_near(workspace.root, path),
        "git_refs": Repository(top, workspace.environment()).refs() if top else None,
    }
    return found.model_copy(update=project)
