"""Resolves a `workflow.start` action, and each of its steps."""

from dataclasses import replace
from functools import partial

from ...model.action import ActionFields
from ...model.diagnostics import Diagnostic, diagnostics_of, error, errors_in
from ...model.errors import AutomationError, quoted
from ...model.json_values import JsonObject
from ...model.manifests import Step, Workflow
from ...model.references import ORIGIN_FIELDS, Absent, Later, fill
from ...model.releases import Catalog, Frozen, tools_of
from ..from_git import from_git
from ..manifest_files import File, read_as_saved
from ..notebook.check import resolve as resolve_notebook
from ..notebook.source import Source
from ..places import input_path
from ..prompt.check import resolve as resolve_prompt
from ..prompt.source import Prompt
from ..resolution import Request, Resolution, refused, with_commit
from ..schemas import mismatches
from ..tool.check import resolve as resolve_tool
from ..tool.fields import ToolAction
from ..workspace import Workspace
from .fields import WorkflowAction, WorkflowTarget
from .freezing import path_from_root
from .graph import with_step_names
from .notebook_step import as_action

_PLACE = "automation.action.workflow"
_OF_A_STEP = ("inputs", "secretInputs", "kernel")  # Even if it does not give them.


def resolve(action: WorkflowAction, request: Request) -> Resolution:
    """The jobs lack the inputs that only a run will have, so serve only to look ahead."""
    path = action.workflow.path or ""
    return from_git(action.git, path, request, lambda at: _resolve(action, at))


def _resolve(action: WorkflowAction, request: Request) -> Resolution:
    file, inputs, code = None, request.inputs, request.code
    try:
        if action.workflow.path:
            if code.commit and not (code.root / action.workflow.path).exists():
                message = code.uncommitted(action.workflow.path)
                return refused("dependency_unavailable", "workflow", message)
            file, frozen = read_as_saved(code, action.workflow.path)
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
    steps = _look_at_steps(frozen, request, action)
    found = [*map(_at_the_action, file.placed(steps.diagnostics) if file else steps.diagnostics)]
    paths = (
        [file.path, *(path_from_root(file.folder, each) for each in frozen.files)] if file else []
    )
    return Resolution(
        found,
        target,
        [] if errors_in(found) else steps.jobs,
        frozen,
        paths + steps.paths,
        place=request.workspace.root / (path or release.folder),
        checkouts=steps.checkouts,
    )


def _at_the_action(found: Diagnostic) -> Diagnostic:
    code = "dependency_unavailable" if found.code == "not_found" else found.code
    return found.model_copy(update={"path": _PLACE, "code": code})


def check_steps(
    file: File, frozen: Frozen, workspace: Workspace, catalog: Catalog
) -> list[Diagnostic]:
    """Each step against its notebook or tool, for any inputs. Returns the warnings."""
    inputs = dict.fromkeys(frozen.release.workflow.inputs, Later.ANYTHING)
    request = Request(workspace, catalog, inputs, occasion="request")
    return file.accept(_look_at_steps(frozen, request, None).diagnostics)


def _has_fallback(schema: JsonObject) -> bool:
    return "default" in schema or schema.get("optional") is True


def with_defaults(workflow: Workflow, inputs: JsonObject) -> JsonObject:
    return {n: s["default"] for n, s in workflow.inputs.items() if "default" in s} | inputs


def _look_at_steps(frozen: Frozen, request: Request, action: WorkflowAction | None) -> Resolution:
    """The diagnostics have their places in the manifest."""
    origin, workflow = dict.fromkeys(ORIGIN_FIELDS, Later.TEXT), frozen.release.workflow
    scope = dict.fromkeys(["steps", "item", "index"], Later.ANYTHING)
    found, jobs, paths, checkouts = [], [], set[str](), {}
    for index, step in enumerate(workflow.steps):
        try:
            inputs = fill(step.inputs, {**scope, "inputs": request.inputs, "origin": origin})
            checkout = None if step.git else request.checkout
            own = replace(request, inputs=inputs, checkout=checkout)
            ahead = _resolve_step(frozen, step, own, action)
        except Absent as reference:
            message = f"{reference} has no value. Give that input."
            ahead = refused("invalid_definition", "inputs", message)
        jobs += ahead.jobs
        paths |= {*ahead.paths}
        if step.git and ahead.checkouts:
            checkouts[step.id] = ahead.checkouts[""]
        for each in ahead.diagnostics:
            field = each.path.removeprefix("automation.action.")
            is_own = field.split(".")[0] in (*_OF_A_STEP, *step.model_dump(exclude_defaults=True))
            place = f"workflow.steps.{index}.{field if is_own else step.kind}"
            found.append(each.model_copy(update={"path": place}))
    found = with_step_names(found, workflow)
    return Resolution(found, jobs=jobs, paths=sorted(paths), checkouts=checkouts)


def resolve_step(frozen: Frozen, step: Step, request: Request, action: ActionFields) -> Resolution:
    """For its start. The request has the checkout that was chosen as the workflow began."""
    assert isinstance(action, WorkflowAction)
    return with_commit(_resolve_step(frozen, step, request, action), request)


def _resolve_step(
    frozen: Frozen, step: Step, request: Request, action: WorkflowAction | None
) -> Resolution:
    folder, workspace = frozen.release.folder, request.code
    if step.tool:
        call = ToolAction.model_construct(
            tool_id=step.tool.id,
            tool_action=step.tool.action,
            revision=step.tool.revision,
            cwd=str(workspace.root / folder),
            timeout_seconds=step.timeout_seconds,
        )
        return from_git(None, folder, request, lambda at: resolve_tool(call, at))
    if step.prompt:
        text = frozen.files[step.prompt.path]["text"]
        prompt = Prompt(path_from_root(folder, step.prompt.path), text)
        return from_git(None, folder, request, partial(resolve_prompt, step.prompt, frozen=prompt))
    if not step.notebook:
        return Resolution([])
    path = path_from_root(folder, step.notebook)
    if not (step.git or request.checkout or (workspace.root / path).parent.is_dir()):
        message = (
            f"The folder of {quoted(path)} has gone. Restore it, or publish from its new place."
        )
        return refused("dependency_unavailable", "path", message)
    try:
        notebook = as_action(step, path, folder, action)
    except ValueError as failure:
        return refused("invalid_definition", "path", str(failure))
    source = None if step.git else Source(**frozen.files[step.notebook])
    return resolve_notebook(notebook, request, source)
