"""Resolves a `workflow.start` action, and each of its steps."""

from ...exchange.messages import ActionJob
from ...model.declaration import NotebookAction, ToolAction, WorkflowAction
from ...model.diagnostics import Diagnostic, error, errors_in
from ...model.errors import AutomationError, quoted
from ...model.json_values import JsonObject
from ...model.manifests import Step, Workflow
from ...model.records import Target, WorkflowTarget
from ...model.references import ORIGIN_FIELDS, Absent, Later, fill
from ...model.releases import Catalog, Frozen
from ..notebook.check import resolve_notebook
from ..notebook.source import Source
from ..places import input_path
from ..prompt.check import resolve_prompt
from ..prompt.source import Prompt
from ..schemas import mismatches
from ..tool.check import resolve_tool
from ..workspace import Workspace
from .freezing import path_from_root

_PLACE = "automation.action.workflow"


def resolve_workflow(
    action: WorkflowAction, inputs: JsonObject, workspace: Workspace, catalog: Catalog
) -> tuple[list[Diagnostic], WorkflowTarget | None, list[ActionJob]]:
    """The jobs lack the inputs that only a run will have, so serve only to look ahead."""
    try:
        frozen = catalog.get(("workflow", action.workflow.key, action.workflow.version))
    except AutomationError as failure:
        return [error(failure.code, _PLACE, failure.message)], None, []
    release, workflow = frozen.release, frozen.release.workflow
    target = WorkflowTarget(key=release.name, version=release.version, hash=release.content_hash)
    schema = {
        "properties": workflow.inputs,
        "required": [n for n, s in workflow.inputs.items() if not _has_fallback(s)],
        "additionalProperties": False,
    }
    if found := [error(*input_path(action, n), why) for n, why in mismatches(schema, inputs)]:
        return found, target, []
    jobs = []
    for step, faults, job in look_ahead(
        frozen, with_defaults(workflow, inputs), workspace, catalog
    ):
        found += [
            each.model_copy(update={"path": _PLACE, "message": f"Step {step.id}: {each.message}"})
            for each in faults
        ]
        jobs += [job] if job else []
    return found, target, [] if errors_in(found) else jobs


def _has_fallback(schema: JsonObject) -> bool:
    return "default" in schema or schema.get("optional") is True


def with_defaults(workflow: Workflow, inputs: JsonObject) -> JsonObject:
    return {n: s["default"] for n, s in workflow.inputs.items() if "default" in s} | inputs


def look_ahead(
    frozen: Frozen, inputs: JsonObject, workspace: Workspace, catalog: Catalog
) -> list[tuple[Step, list[Diagnostic], ActionJob | None]]:
    origin = dict.fromkeys(ORIGIN_FIELDS, Later.TEXT)
    scope = {"inputs": inputs, "origin": origin, "steps": Later.ANYTHING}
    found: list[tuple[Step, list[Diagnostic], ActionJob | None]] = []
    for step in frozen.release.workflow.steps:
        try:
            faults, _, job = resolve_step(
                frozen, step, fill(step.inputs, scope), workspace, catalog
            )
        except Absent as reference:
            message = f"{reference} has no value. Give that input."
            faults, job = [error("invalid_definition", "automation.action.inputs", message)], None
        found.append((step, faults, job))
    return found


def resolve_step(
    frozen: Frozen, step: Step, inputs: JsonObject, workspace: Workspace, catalog: Catalog
) -> tuple[list[Diagnostic], Target | None, ActionJob | None]:
    folder = frozen.release.folder
    if step.tool:
        call = ToolAction.model_construct(
            tool_id=step.tool.id,
            tool_action=step.tool.action,
            revision=step.tool.revision,
            cwd=str(workspace.root / folder),
            timeout_seconds=step.timeout_seconds,
        )
        return resolve_tool(call, inputs, workspace, catalog)
    if step.prompt:
        text = frozen.files[step.prompt.path]["text"]
        prompt = Prompt(path_from_root(folder, step.prompt.path), text)
        return resolve_prompt(step.prompt, inputs, workspace, prompt)
    if not step.notebook:
        return [], None, None
    path = path_from_root(folder, step.notebook)
    if not (workspace.root / path).parent.is_dir():
        message = (
            f"The folder of {quoted(path)} has gone. Restore it, or publish from its new place."
        )
        return [error("dependency_unavailable", "automation.action.path", message)], None, None
    options = step.model_dump(include={"kernel", "secret_inputs", "env", "formats"})
    action = NotebookAction.model_validate({"type": "notebook.run", "path": path, **options})
    return resolve_notebook(action, inputs, workspace, Source(**frozen.files[step.notebook]))
