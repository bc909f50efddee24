"""What an automation runs, and what it could."""

from typing import Any

from ...actions.notebook.fields import NotebookTarget
from ...actions.prompt.fields import PromptTarget
from ...actions.tool.fields import ToolTarget
from ...actions.workflow.fields import WorkflowTarget
from ...model import dashboard, records
from ...model.json_values import JsonObject
from ..table import Row, Table, cell_text
from .base import table_of
from .projects import nearby_lines


def target_fields(target: records.Target | None, action: JsonObject) -> Row:
    match target:
        case NotebookTarget():
            return {"notebook": target.path, "kernel": target.kernel}
        case WorkflowTarget():
            return {"workflow": target.path or f"{target.key} {target.version}"}
        case PromptTarget():
            return {"model": target.model, "prompt": target.path}
        case ToolTarget():
            return {"tool": f"{target.tool_id} {target.revision}, action {target.action}"}
    return {
        "notebook": action.get("path"),
        "workflow": next(iter(action.get("workflow", {}).values()), None),
        "tool": action.get("toolId"),
        "model": action.get("model"),
    }


@table_of.register
def _(targets: dashboard.Targets) -> Table[Any]:
    rows = [{"kind": "notebook", "name": path} for path in targets.notebooks]
    rows += [{"kind": "manifest", "name": path} for path in targets.manifests]
    rows += [{"kind": "kernel", "name": kernel.name} for kernel in targets.kernels]
    return Table(rows, rows, ["kind", "name"])


@table_of.register
def _(reply: records.NotebookInspection) -> Table[Any]:
    rows = [
        vars(each) | {"default": "(required)" if each.required else each.default_source}
        for each in reply.parameters
    ]
    columns = ["name", "type", "default", "help"]
    note = cell_text("\n".join([f"Kernel: {reply.kernel}", *nearby_lines(reply)]))
    empty = f"No cell is tagged 'parameters', or it is empty. {note}"
    return Table(reply.parameters, rows, columns, empty, note=note)
