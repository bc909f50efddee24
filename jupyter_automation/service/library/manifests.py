"""`inspect_workflow`, `suggest_steps` and `save_workflow`: a manifest, while it is edited."""

import asyncio
import posixpath
import re
from contextlib import suppress

from ...actions.manifest_files import read_as_saved, read_file
from ...actions.notebook.source import read_source
from ...actions.workflow import writing
from ...actions.workflow.check import check_steps
from ...actions.workflow.freezing import path_from_root
from ...actions.workspace import Workspace
from ...model import catalog
from ...model.diagnostics import diagnostics_of, errors_in
from ...model.errors import AutomationError
from ...model.json_values import JsonObject
from ...model.manifests import Step, WorkflowFile
from ...model.releases import tools_of
from ...store import releases
from ..request import Call, once

_RECORDED = re.compile(r"""\b(?:record|glue)\(\s*["']([\w-]+)["']""")


async def inspect_workflow(
    call: Call, request: catalog.InspectWorkflow
) -> catalog.WorkflowInspection:
    await call.require("read", "contents")
    workspace, path, text = call.context.workspace, request.path, request.text
    try:
        file, frozen = await asyncio.to_thread(read_as_saved, workspace, path, text)
        async with call.context.store.read() as tx:
            tools = await releases.gather(tx, tools_of(frozen.release.workflow.steps))
        found = await asyncio.to_thread(check_steps, file, frozen, workspace, tools)
    except AutomationError as failure:
        if failure.code == "store_unavailable":
            raise
        found = diagnostics_of(failure)
    described = await asyncio.to_thread(_describe, workspace, path, text)
    return catalog.WorkflowInspection(
        path=path, valid=not errors_in(found), diagnostics=found, **described
    )


def _describe(workspace: Workspace, path: str, text: str | None) -> JsonObject:
    """Even if a notebook is missing, or a reference is wrong."""
    described: JsonObject = {}
    if saved := writing.read_saved(workspace, path):
        described |= {"saved_text": saved.text, "text_hash": saved.hash}
    with suppress(AutomationError):
        file = read_file(workspace, path, "workflow", text)
        workflow = file.read_as(WorkflowFile).workflow
        sources = ((step.id, _source_of(workspace, file.folder, step)) for step in workflow.steps)
        described |= {
            "title": workflow.title,
            "inputs": workflow.inputs,
            "steps": [step.model_dump(exclude_defaults=True) for step in workflow.steps],
            "sources": {step_id: source for step_id, source in sources if source},
        }
    return described


async def suggest_steps(call: Call, request: catalog.SuggestSteps) -> catalog.SuggestedSteps:
    await call.require("read", "contents")
    workspace, notebooks = call.context.workspace, request.notebooks

    def suggest() -> catalog.SuggestedSteps:
        path, ids = request.path or writing.free_path(workspace, notebooks), []
        with suppress(AutomationError):
            file = read_file(workspace, path, "workflow", request.text)
            path, ids = file.path, _ids_in(file.document.value)
        steps = writing.steps_for(notebooks, posixpath.dirname(path), ids)
        return catalog.SuggestedSteps(path=path, steps=steps)

    return await asyncio.to_thread(suggest)


def _ids_in(written: object) -> list[str]:
    """A draft's steps have ids before they are valid."""
    match written:
        case {"workflow": {"steps": list(steps)}}:
            return [str(step["id"]) for step in steps if isinstance(step, dict) and "id" in step]
    return []


def _source_of(workspace: Workspace, folder: str, step: Step) -> catalog.StepSource | None:
    with suppress(ValueError, AutomationError):
        if step.prompt:
            path = path_from_root(folder, step.prompt.path)
            return catalog.StepSource(path=path, outputs=["text"])
        if step.notebook:
            cells = read_source(workspace, path := path_from_root(folder, step.notebook)).cells
            code = "\n".join(cell["source"] for cell in cells if cell["cell_type"] == "code")
            return catalog.StepSource(path=path, outputs=[*dict.fromkeys(_RECORDED.findall(code))])
    return None


@once
async def save_workflow(call: Call, request: catalog.SaveWorkflow) -> catalog.SavedWorkflow:
    await call.require("write", "contents")
    path, expected = request.path, request.expected_text_hash
    async with call.change() as tx:  # Its lock keeps two saves from passing the same guard.
        saved = await asyncio.to_thread(
            writing.save, call.context.workspace, path, request.text, expected
        )
        return await call.remember(tx, catalog.SavedWorkflow(path=path, text_hash=saved.hash))
