"""A notebook step as the action that it would be alone. What it leaves out is its workflow's."""

from ...model.manifests import FOR_A_KERNEL, Step
from ...model.projects import is_outside
from ..notebook.fields import NotebookAction
from .fields import WorkflowAction
from .freezing import path_from_root


def as_action(step: Step, path: str, folder: str, whole: WorkflowAction | None) -> NotebookAction:
    """Raises `ValueError` for a path that leaves the workspace."""
    own = step.model_dump(include={*FOR_A_KERNEL, "formats"}, exclude_none=True)
    if step.environment and not is_outside(step.environment):
        own["environment"] = path_from_root(folder, step.environment)
    if step.env_file:
        own["envFile"] = path_from_root(folder, step.env_file)
    inherited = {"env_file", "resources"} | (set() if step.kernel else {"environment"})
    shared = whole.model_dump(include=inherited, exclude_none=True) if whole else {}
    if limits := shared.get("resources", {}) | own.get("resources", {}):
        own["resources"] = limits
    return NotebookAction.model_validate({"type": "notebook.run", "path": path, **shared, **own})
