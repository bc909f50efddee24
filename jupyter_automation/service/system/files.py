"""`list_targets`: workspace files for a widget, which has no contents API."""

import asyncio
from itertools import islice

from ...actions.workflow.writing import read_saved
from ...actions.workspace import Workspace
from ...model import dashboard, params
from ...store import releases
from ..request import Call

MAX_NOTEBOOKS = 1000
MAX_FOLDERS = 2000
MAX_YAML_FILES = 1000  # Each must be read, to tell whether it is a manifest.


async def list_targets(call: Call, request: params.NoParams) -> dashboard.Targets:
    await call.require("read", "contents")
    await call.require("read", "kernelspecs")
    call.context.workspace.require_support()
    async with call.context.store.read() as tx:
        workflows, tools = await releases.names(tx, "workflow"), await releases.names(tx, "tool")
    return await asyncio.to_thread(_targets, call.context.workspace, workflows, tools)


def _targets(workspace: Workspace, workflows: list[str], tools: list[str]) -> dashboard.Targets:
    candidates = islice(workspace.files((".yaml", ".yml"), MAX_FOLDERS), MAX_YAML_FILES)
    saved = ((path, read_saved(workspace, path)) for path in candidates)
    return dashboard.Targets(
        manifests=sorted(path for path, found in saved if found and found.text.strip()),
        notebooks=sorted(islice(workspace.notebooks(MAX_FOLDERS), MAX_NOTEBOOKS)),
        kernels=[
            dashboard.Kernel(name=name, display_name=found["spec"].get("display_name") or name)
            for name, found in sorted(workspace.kernel_specs.get_all_specs().items())
        ],
        workflows=workflows,
        tools=tools,
    )
