"""Resolves a `workflow.start` action, and each of its steps."""

from collections.abc import Iterator
from dataclasses import replace

from ...model.diagnostics import error, errors_in
from ...model.errors import AutomationError, quoted
from ...model.json_values import JsonObject
from ...model.manifests import Step, Workflow
from ...model.references import ORIGIN_FIELDS, Absent, Later, fill
from ...model.releases import Frozen
from ..notebook.check import resolve as resolve_notebook
from ..notebook.fields import NotebookAction
from ..notebook.source import Source
from ..places import input_path
from ..prompt.check import resolve as resolve_prompt
from ..prompt.source import Prompt
from ..resolution import Request, Resolution, refused
from ..schemas import mismatches
from ..tool.check import resolve as resolve_tool
from ..tool.fields import ToolAction
from .fields import WorkflowAction, WorkflowTarget
from .freezing import path_from_root

_PLACE = "automation.action.workflow"


def resolve(action: WorkflowAction, request: Request) -> Resolution:
    """The jobs lack the inputs that only a run will have, so serve only to look ahead."""
    try:
        frozen, inputs = request.catalog.get(*action.releases()), request.inputs
    except AutomationError as failure:
        return refused(failure.code, "workflow", failure.message)
    release, workflow = frozen.release, frozen.release.workflow
    target = WorkflowTarget(key=release.name, version=release.version, hash=release.content_hash)
    schema = {
        "properties": workflow.inputs,
        "required": [n for n, s in workflow.inputs.items() if not _has_fallback(s)],
        "additionalProperties": False,
    }
    if found := [error(*input_path(action, n), why) for n, why in mismatches(schema, inputs)]:
        return Resolution(found, target)
    jobs, request = [], replace(request, inputs=with_defaults(workflow, inputs))
    for step, ahead in look_ahead(frozen, request):
        found += [
            each.model_copy(update={"path": _PLACE, "message": f"Step {step.id}: {each.message}"})
            for each in ahead.diagnostics
        ]
        jobs += ahead.jobs
    return Resolution(found, target, [] if errors_in(found) else jobs, frozen)


def _has_fallback(schema: JsonObject) -> bool:
    return "default" in schema or schema.get("optional") is True


def with_defaults(workflow: Workflow, inputs: JsonObject) -> JsonObject:
    return {n: s["default"] for n, s in workflow.inputs.items() if "default" in s} | inputs


def look_ahead(frozen: Frozen, request: Request) -> Iterator[tuple[Step, Resolution]]:
    origin = dict.fromkeys(ORIGIN_FIELDS, Later.TEXT)
    scope = {"inputs": request.inputs, "origin": origin, "steps": Later.ANYTHING}
    for step in frozen.release.workflow.steps:
        try:
            yield (
                step,
                resolve_step(frozen, step, replace(request, inputs=fill(step.inputs, scope))),
            )
        except Absent as reference:
            message = f"{reference} has no value. Give that input."
            yield step, refused("invalid_definition", "inputs", message)


def resolve_step(frozen: Frozen, step: Step, request: Request) -> Resolution:
    folder, workspace = frozen.release.folder, request.workspace
    if step.tool:
        call = ToolAction.model_construct(
            tool_id=step.tool.id,
            tool_action=step.tool.action,
            revision=step.tool.revision,
            cwd=str(workspace.root / folder),
            timeout_seconds=step.timeout_seconds,
        )
        return resolve_tool(call, request)
    if step.prompt:
        text = frozen.files[step.prompt.path]["text"]
        prompt = Prompt(path_from_root(folder, step.prompt.path), text)
        return resolve_prompt(step.prompt, request, prompt)
    if not step.notebook:
        return Resolution([])
    path = path_from_root(folder, step.notebook)
    if not (workspace.root / path).parent.is_dir():
        message = (
            f"The folder of {quoted(path)} has gone. Restore it, or publish from its new place."
        )
        return refused("dependency_unavailable", "path", message)
    options = step.model_dump(include={"kernel", "secret_inputs", "env", "formats"})
    action = NotebookAction.model_validate({"type": "notebook.run", "path": path, **options})
    return resolve_notebook(action, request, Source(**frozen.files[step.notebook]))
