"""`inspect_workflow`: a manifest as it is saved, or as it is being written."""

import asyncio
from contextlib import suppress

from ...actions.manifest_files import read_as_saved, read_file
from ...actions.workflow.check import check_steps
from ...model import catalog
from ...model.diagnostics import diagnostics_of, errors_in
from ...model.errors import AutomationError
from ...model.json_values import JsonObject
from ...model.manifests import WorkflowFile
from ...model.releases import tools_of
from ...store import releases
from ..request import Call


async def inspect_workflow(
    call: Call, request: catalog.InspectWorkflow
) -> catalog.WorkflowInspection:
    await call.require("read", "contents")
    workspace, path, text = call.context.workspace, request.path, request.text

    def describe() -> JsonObject:
        """Even if a notebook is missing, or a reference is wrong."""
        with suppress(AutomationError):
            workflow = read_file(workspace, path, "workflow", text).read_as(WorkflowFile).workflow
            steps = [step.model_dump(exclude_defaults=True) for step in workflow.steps]
            return {"title": workflow.title, "inputs": workflow.inputs, "steps": steps}
        return {}

    try:
        file, frozen = await asyncio.to_thread(read_as_saved, workspace, path, text)
        async with call.context.store.read() as tx:
            tools = await releases.gather(tx, tools_of(frozen.release.workflow.steps))
        found = await asyncio.to_thread(check_steps, file, frozen, workspace, tools)
    except AutomationError as failure:
        if failure.code == "store_unavailable":
            raise
        found = diagnostics_of(failure)
    described = await asyncio.to_thread(describe)
    return catalog.WorkflowInspection(
        path=path, valid=not errors_in(found), diagnostics=found, **described
    )
