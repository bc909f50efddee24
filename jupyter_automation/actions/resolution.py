"""Sends a rule to the module of its action type."""

from dataclasses import dataclass

from ..exchange.messages import ActionJob, NotebookJob
from ..model.declaration import (
    Action,
    NotebookAction,
    PromptAction,
    Rule,
    ToolAction,
    WorkflowAction,
)
from ..model.diagnostics import Diagnostic, error, errors_in
from ..model.json_values import JsonObject
from ..model.records import Target
from ..model.releases import Catalog, Wanted
from .notebook.check import resolve_notebook
from .notebook.preflight import preflight
from .prompt.check import resolve_prompt
from .prompt.source import Prompt, prompt_path
from .tool.check import resolve_tool
from .workflow.check import resolve_workflow
from .workspace import Workspace


@dataclass(frozen=True)
class Resolution:
    """There are jobs only if nothing is wrong: one, or for a workflow a draft for each step."""

    diagnostics: list[Diagnostic]
    target: Target | None
    jobs: list[ActionJob]

    @property
    def problem(self) -> str | None:
        return "\n".join(each.message for each in errors_in(self.diagnostics)[:5]) or None

    @property
    def notebooks(self) -> list[NotebookJob]:
        return [job for job in self.jobs if job["type"] == "notebook.run"]


def releases_of(action: Action) -> list[Wanted]:
    if isinstance(action, WorkflowAction):
        return [("workflow", action.workflow.key, action.workflow.version)]
    return [("tool", action.tool_id, action.revision)] if isinstance(action, ToolAction) else []


def resolve(
    rule: Rule, inputs: JsonObject, workspace: Workspace, catalog: Catalog, prompt: Prompt | None
) -> Resolution:
    """Check the target as it is now, and the inputs against it. Reads files, so use a thread.

    `prompt` stands in for the automation's file.
    """
    action, source = rule.action, prompt or prompt_path(rule.key)
    if prompt and not isinstance(action, PromptAction):
        message = f"{action.type} takes no prompt. Leave it out, or use prompt.run."
        return Resolution(
            [error("invalid_definition", "automation.action.type", message)], None, []
        )
    if isinstance(action, WorkflowAction):
        return Resolution(*resolve_workflow(action, inputs, workspace, catalog))
    found, target, job = (
        resolve_notebook(action, inputs, workspace)
        if isinstance(action, NotebookAction)
        else resolve_prompt(action, inputs, workspace, source)
        if isinstance(action, PromptAction)
        else resolve_tool(action, inputs, workspace, catalog)
    )
    return Resolution(found, target, [job] if job else [])


def foresee(resolution: Resolution, workspace: Workspace, *, may_execute: bool) -> list[Diagnostic]:
    """Warnings of what would fail at night. Slower than `resolve`, and never an error."""
    is_workflow = resolution.target is not None and resolution.target.type == "workflow"
    found = []
    for job in resolution.notebooks:
        for each in preflight(job, workspace, may_execute):
            place = {
                "path": "automation.action.workflow",
                "message": f"{job['path']}: {each.message}",
            }
            found.append(each.model_copy(update=place) if is_workflow else each)
    return found
