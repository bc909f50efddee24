"""Resolves a call of a user tool."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from ...model.diagnostics import Diagnostic, error, errors_in
from ...model.errors import AutomationError, quoted, suggestion
from ...model.json_values import JsonObject, compact
from ...model.manifests import Tool
from ...model.references import is_later
from ..places import input_path
from ..resolution import Request, Resolution
from ..schemas import mismatches
from .fields import ToolAction, ToolTarget
from .job import ToolJob

_PLACEHOLDER = re.compile(r"\{(tool|action|input\.[^{}]+)\}")


def resolve(action: ToolAction, request: Request) -> Resolution:
    def unavailable(field: str, message: str) -> Diagnostic:
        return error("dependency_unavailable", f"automation.action.{field}", message)

    inputs = request.inputs
    try:
        frozen = request.catalog.get(*action.releases())
    except AutomationError as failure:
        return Resolution([unavailable("toolId", failure.message)])
    tool = frozen.release.tool
    offered = {each.id: each for each in tool.actions}
    if (chosen := offered.get(action.tool_action)) is None:
        remedy = suggestion(action.tool_action, offered)
        message = f"The {frozen.release} has no action {quoted(action.tool_action)}. {remedy}"
        return Resolution([unavailable("toolAction", message)])
    found = [
        error(*input_path(action, name), message)
        for name, message in (*mismatches(chosen.input_schema, inputs), *_unfit(tool, inputs))
    ]
    if not os.path.isdir(action.cwd):
        found.append(unavailable("cwd", f"There is no folder {quoted(action.cwd)}. Create it."))
    program = sys.executable if tool.command[0] in ("python", "python3") else tool.command[0]
    located = os.path.join(action.cwd, program) if os.path.dirname(program) else program
    search_path = request.workspace.environment().get("PATH")
    if "{tool}" not in program and not shutil.which(located, path=search_path):
        found.append(
            unavailable("toolId", f"The program {quoted(program)} is missing. Install it.")
        )
    target = ToolTarget(
        tool_id=tool.id, revision=tool.revision, action=chosen.id, hash=frozen.release.content_hash
    )
    if errors_in(found) or is_later(inputs):
        return Resolution(found, target)
    job: ToolJob = {
        "type": "user_tool.run",
        "tool_id": tool.id,
        "revision": tool.revision,
        "action": chosen.id,
        "command": [_pieces(word, chosen.id, inputs) for word in (program, *tool.command[1:])],
        "files": frozen.files,
        "cwd": action.cwd,
        "protocol": tool.protocol,
        "side_effects": chosen.side_effects,
        "input": inputs,
        "timeout_seconds": min(tool.timeout_seconds, action.timeout_seconds or sys.maxsize),
        "secret_variables": [],
    }
    return Resolution(found, target, [job], place=Path(action.cwd))


def _pieces(word: str, action: str, inputs: JsonObject) -> list[str | None]:
    """In one pass, so that a value that looks like a placeholder stays as it is."""
    values = {f"input.{k}": v if isinstance(v, str) else compact(v) for k, v in inputs.items()}
    filled = {"tool": None, "action": action, **values}
    return [filled[p] if n % 2 else p for n, p in enumerate(_PLACEHOLDER.split(word))]


def _unfit(tool: Tool, inputs: JsonObject) -> Iterator[tuple[str, str]]:
    placed = {p for word in tool.command for p in _PLACEHOLDER.findall(word) if "." in p}
    for name in sorted(each.removeprefix("input.") for each in placed):
        if name not in inputs:
            yield "", f"The tool's command needs the input {quoted(name)}. Give it a value."
        elif isinstance(inputs[name], str) and "\0" in inputs[name]:
            yield name, "A command's argument cannot hold a NUL character. Remove it."
