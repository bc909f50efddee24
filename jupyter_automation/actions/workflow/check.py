"""Resolves a `workflow.start` action, and each of its steps."""

from dataclasses import replace

from ...exchange.messages import ActionJob
from ...model.diagnostics import Diagnostic, diagnostics_of, error, errors_in
from ...model.errors import AutomationError, quoted
from ...model.json_values import JsonObject
from ...model.manifests import Step, Workflow
from ...model.references import ORIGIN_FIELDS, Absent, Later, fill
from ...model.releases import Catalog, Frozen, tools_of
from ..manifest_files import File, read_as_saved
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
from ..workspace import Workspace
from .fields import WorkflowAction, WorkflowTarget
from .freezing import path_from_root
from .graph import with_step_names

_PLACE = "automation.action.workflow"


def resolve(action: WorkflowAction, request: Request) -> Resolution:
    """The jobs lack the inputs that only a run will have, so serve only to look ahead."""
    file, inputs = None, request.inputs
    try:
        if action.workflow.path:
            file, frozen = read_as_saved(request.workspace, action.workflow.path)
        else:
            frozen = request.catalog.get(*action.releases())
    except AutomationError as failure:
        return Resolution([*map(_at_the_action, diagnostics_of(failure))])
    release, workflow = frozen.release, frozen.release.workflow
    known = request.catalog.found.keys() | request.catalog.missing.keys()
    if wanted := [each for each in tools_of(workflow.steps) if each not in known]:
        return Resolution([], wanted=wanted)
    key, version = ("", "") if file else (release.name, release.version)
    path = file.path if file else None
    target = WorkflowTarget(key=key, version=version, hash=release.content_hash, path=path)
    schema = {
        "properties": workflow.inputs,
        "required": [n for n, s in workflow.inputs.items() if not _has_fallback(s)],
        "additionalProperties": False,
    }
    if found := [error(*input_path(action, n), why) for n, why in mismatches(schema, inputs)]:
        return Resolution(found, target)
    request = replace(request, inputs=with_defaults(workflow, inputs))
    found, jobs = _look_at_steps(frozen, request)
    found = [*map(_at_the_action, file.placed(found) if file else found)]
    paths = (
        [file.path, *(path_from_root(file.folder, each) for each in frozen.files)] if file else []
    )
    return Resolution(found, target, [] if errors_in(found) else jobs, frozen, paths)


def _at_the_action(found: Diagnostic) -> Diagnostic:
    code = "dependency_unavailable" if found.code == "not_found" else found.code
    return found.model_copy(update={"path": _PLACE, "code": code})


def check_steps(
    file: File, frozen: Frozen, workspace: Workspace, catalog: Catalog
) -> list[Diagnostic]:
    """Each step against its notebook or tool, for any inputs. Returns the warnings."""
    inputs = dict.fromkeys(frozen.release.workflow.inputs, Later.ANYTHING)
    return file.accept(_look_at_steps(frozen, Request(workspace, catalog, inputs))[0])


def _has_fallback(schema: JsonObject) -> bool:
    return "default" in schema or schema.get("optional") is True


def with_defaults(workflow: Workflow, inputs: JsonObject) -> JsonObject:
    return {n: s["default"] for n, s in workflow.inputs.items() if "default" in s} | inputs


def _look_at_steps(frozen: Frozen, request: Request) -> tuple[list[Diagnostic], list[ActionJob]]:
    """The diagnostics have their places in the manifest."""
    origin, workflow = dict.fromkeys(ORIGIN_FIELDS, Later.TEXT), frozen.release.workflow
    scope = dict.fromkeys(["steps", "item", "index"], Later.ANYTHING)
    found, jobs = [], []
    for index, step in enumerate(workflow.steps):
        try:
            inputs = fill(step.inputs, {**scope, "inputs": request.inputs, "origin": origin})
            ahead = resolve_step(frozen, step, replace(request, inputs=inputs))
        except Absent as reference:
            message = f"{reference} has no value. Give that input."
            ahead = refused("invalid_definition", "inputs", message)
        jobs += ahead.jobs
        for each in ahead.diagnostics:
            field = each.path.removeprefix("automation.action.")
            is_own = field.split(".")[0] in ("inputs", "secretInputs", "kernel")
            place = f"workflow.steps.{index}.{field if is_own else step.kind}"
            found.append(each.model_copy(update={"path": place}))
    return with_step_names(found, workflow), jobs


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
