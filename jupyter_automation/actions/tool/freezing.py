"""Copies a tool's files into its release."""

import os
import posixpath
import re
from base64 import b64decode, b64encode
from collections.abc import Iterator
from hashlib import sha256

from ...model.diagnostics import Diagnostic, error
from ...model.errors import AutomationError, quoted
from ...model.json_values import JsonObject
from ...model.manifests import Tool
from ...model.releases import MAX_FROZEN_BYTES
from ..schemas import schema_fault
from ..workspace import Workspace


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
