"""Resolves a call of a user tool, and freezes a tool's files."""

import os
import posixpath
import re
import shutil
import sys
from base64 import b64decode, b64encode
from collections.abc import Iterator
from hashlib import sha256

from ...exchange.messages import ToolJob
from ...model.declaration import ToolAction
from ...model.diagnostics import Diagnostic, error, errors_in
from ...model.errors import AutomationError, quoted, suggestion
from ...model.json_values import JsonObject, compact
from ...model.manifests import Tool
from ...model.records import ToolTarget
from ...model.references import is_later
from ...model.releases import MAX_FROZEN_BYTES, Catalog
from ..places import input_path
from ..schemas import mismatches, schema_fault
from ..workspace import Workspace

_PLACEHOLDER = re.compile(r"\{(tool|action|input\.[^{}]+)\}")


def resolve_tool(
    action: ToolAction, inputs: JsonObject, workspace: Workspace, catalog: Catalog
) -> tuple[list[Diagnostic], ToolTarget | None, ToolJob | None]:
    def unavailable(field: str, message: str) -> Diagnostic:
        return error("dependency_unavailable", f"automation.action.{field}", message)

    try:
        frozen = catalog.get(("tool", action.tool_id, action.revision))
    except AutomationError as failure:
        return [unavailable("toolId", failure.message)], None, None
    tool = frozen.release.tool
    offered = {each.id: each for each in tool.actions}
    if (chosen := offered.get(action.tool_action)) is None:
        remedy = suggestion(action.tool_action, offered)
        message = f"The {frozen.release} has no action {quoted(action.tool_action)}. {remedy}"
        return [unavailable("toolAction", message)], None, None
    found = [
        error(*input_path(action, name), message)
        for name, message in (*mismatches(chosen.input_schema, inputs), *_unfit(tool, inputs))
    ]
    if not os.path.isdir(action.cwd):
        found.append(unavailable("cwd", f"There is no folder {quoted(action.cwd)}. Create it."))
    program = sys.executable if tool.command[0] in ("python", "python3") else tool.command[0]
    located = os.path.join(action.cwd, program) if os.path.dirname(program) else program
    search_path = workspace.environment().get("PATH")
    if "{tool}" not in program and not shutil.which(located, path=search_path):
        found.append(
            unavailable("toolId", f"The program {quoted(program)} is missing. Install it.")
        )
    target = ToolTarget(
        tool_id=tool.id, revision=tool.revision, action=chosen.id, hash=frozen.release.content_hash
    )
    if errors_in(found) or is_later(inputs):
        return found, target, None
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
    return found, target, job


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


def freeze_tool(
    tool: Tool, folder: str, workspace: Workspace
) -> tuple[JsonObject, list[Diagnostic]]:
    files, found, room = {}, list(_faults(tool)), MAX_FROZEN_BYTES
    for index, written in enumerate(tool.files):
        place, name = f"tool.files.{index}", posixpath.normpath(written)
        try:
            if name.split("/")[0] == "..":
                raise ValueError("it is outside the manifest's folder. Move it there")
            file = workspace.locate(posixpath.join(folder, name))
            if not file.is_file():
                raise ValueError("there is no such file. List files by name, not folders")
            if (room := room - file.stat().st_size) < 0:
                raise ValueError("a tool's files may take 8 MiB. Keep data in its cwd")
            content = file.read_bytes()
            if content.startswith(b"#!"):  # A script that Windows saved could not start.
                content = re.sub(rb"\A(.*)\r\n", rb"\1\n", content)
            is_program = os.access(file, os.X_OK) or content.startswith(b"#!")
            files[name] = {"base64": b64encode(content).decode(), "is_program": is_program}
        except (OSError, ValueError) as failure:
            message = f"{quoted(written)} cannot be frozen: {failure}."
            found.append(error("invalid_definition", place, message))
        except AutomationError as failure:
            found.append(error(failure.code, place, failure.message))
    return files, found


def meaning_of(files: JsonObject) -> JsonObject:
    """What a revision's hash covers. A checkout with Windows line ends is no other tool."""
    meanings = {}
    for name, frozen in files.items():
        content = b64decode(frozen["base64"])
        content = content if b"\0" in content else content.replace(b"\r\n", b"\n")
        meanings[name] = [sha256(content).hexdigest(), frozen["is_program"]]
    return meanings


def _faults(tool: Tool) -> Iterator[Diagnostic]:
    if "{input." in tool.command[0]:
        yield error("invalid_definition", "tool.command.0", "An input cannot name the program.")
    listed = {posixpath.normpath(name) for name in tool.files}
    for index, word in enumerate(tool.command):
        name = word.removeprefix("{tool}/")
        is_frozen = any(f"{each}/".startswith(f"{posixpath.normpath(name)}/") for each in listed)
        if name != word and "{" not in name and not is_frozen:
            message = f"{quoted(name)} is not among the tool's files. Add it to them."
            yield error("invalid_definition", f"tool.command.{index}", message)
    for index, action in enumerate(tool.actions):
        if action.id in [earlier.id for earlier in tool.actions[:index]]:
            message = f"Two actions are called {quoted(action.id)}. Rename one."
            yield error("invalid_definition", f"tool.actions.{index}.id", message)
        if fault := schema_fault(action.input_schema):
            yield error("invalid_definition", f"tool.actions.{index}.inputSchema", fault)
