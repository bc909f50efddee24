"""Reads manifests from the workspace, and freezes what they describe."""

import os
import posixpath
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, TypeVar

from pydantic import ValidationError
from ulid import ULID

from ..model.diagnostics import Diagnostic, error, errors_in, explain, refusal
from ..model.errors import AutomationError, quoted
from ..model.fields import Section
from ..model.json_values import (
    MAX_DECLARATION_BYTES,
    JsonObject,
    check_limits,
    compact,
    loads,
    too_big,
)
from ..model.manifests import Tool, ToolFile, Workflow, WorkflowFile
from ..model.references import Later
from ..model.releases import MAX_FROZEN_BYTES, Catalog, Frozen, Kind, Release
from ..model.yaml_text import MAX_TEXT_CHARACTERS, Document, read_yaml
from .resolution import Request
from .tool.freezing import freeze_tool, meaning_of
from .workflow.check import look_ahead
from .workflow.freezing import freeze_workflow, one_step_workflow
from .workspace import Workspace

SectionT = TypeVar("SectionT", bound=Section)
_MANIFEST_SUFFIXES = (".yaml", ".yml", ".json")


@dataclass(frozen=True)
class File:
    path: str
    document: Document

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path) or "."

    def placed(self, found: list[Diagnostic]) -> list[Diagnostic]:
        return [
            each.model_copy(
                update={"file": self.path, "line": each.line or self.document.line_of(each.path)}
            )
            for each in found
        ]

    def accept(self, found: list[Diagnostic]) -> list[Diagnostic]:
        """Refuses if any is an error. Returns the warnings."""
        if errors_in(found := self.placed(found)):
            raise refusal(found)
        return found

    def read_as(self, model: type[SectionT]) -> SectionT:
        try:
            return model.model_validate(self.document.value)
        except ValidationError as failure:
            raise refusal(self.placed(explain(failure, model, "invalid_definition"))) from None


def read_file(workspace: Workspace, path: str, kind: str) -> File:
    """`path` may be a folder that holds `<kind>.yaml`."""
    workspace.require_support()
    try:
        file = workspace.locate(path)
        if file.is_dir():
            names = [f"{kind}{suffix}" for suffix in _MANIFEST_SUFFIXES]
            name = next((each for each in names if (file / each).exists()), names[0])
            file = workspace.locate(path := posixpath.normpath(f"{path}/{name}"))
        if not file.is_file():
            raise AutomationError("not_found", "There is no such file. Check the path.")
        if file.stat().st_size > MAX_TEXT_CHARACTERS:
            raise too_big("The file", MAX_TEXT_CHARACTERS)
        text = file.read_text(encoding="utf-8-sig")
        is_json = path.lower().endswith(".json")  # YAML would not take its escaped emoji.
        document = Document(loads(text, "This"), {}) if is_json else read_yaml(text)
        if document.value is None:
            raise AutomationError(
                "invalid_definition", f"It is empty. Write schemaVersion and {kind}."
            )
        check_limits(document.value, "The file", MAX_DECLARATION_BYTES)
        return File(path, document)
    except AutomationError as failure:
        found = error(failure.code, "", failure.message)
        found = found.model_copy(update={"line": failure.details.get("line")})
    except UnicodeDecodeError:
        found = error("invalid_definition", "", "This is not UTF-8. Save it as UTF-8.")
    except OSError as failure:
        found = error("not_found", "", f"It cannot be read: {failure.strerror}. Check the path.")
    raise refusal([found.model_copy(update={"file": path})])


def is_manifest(workspace: Workspace, path: str) -> bool:
    return path.lower().endswith(_MANIFEST_SUFFIXES) or os.path.isdir(workspace.root / path)


def read_tool(workspace: Workspace, path: str) -> tuple[File, Frozen]:
    if workspace.no_tools:
        raise AutomationError("forbidden", workspace.no_tools)
    file = read_file(workspace, path, "tool")
    tool = file.read_as(ToolFile).tool
    files, found = freeze_tool(tool, file.folder, workspace)
    file.accept(found)
    return file, _frozen("tool", tool.id, tool.revision, tool, file, files, meaning_of(files))


def read_workflow(workspace: Workspace, path: str) -> tuple[File, Frozen]:
    file = read_file(workspace, path, "workflow")
    return file, _freeze(workspace, file, file.read_as(WorkflowFile).workflow)


def read_lone_notebook(
    workspace: Workspace, path: str, key: str, version: str
) -> tuple[File, Frozen]:
    file = File(path, Document(None, {}))
    return file, _freeze(workspace, file, one_step_workflow(path, key, version, workspace))


def _freeze(workspace: Workspace, file: File, workflow: Workflow) -> Frozen:
    files, found = freeze_workflow(workflow, file.folder, workspace)
    file.accept(found)
    if len(compact(files).encode()) > MAX_FROZEN_BYTES:
        raise too_big(f"The code of {quoted(file.path)}", MAX_FROZEN_BYTES)
    hashes = {path: source["hash"] for path, source in files.items()}
    return _frozen("workflow", workflow.key, workflow.version, workflow, file, files, hashes)


def _frozen(
    kind: Kind,
    name: str,
    version: str,
    manifest: Workflow | Tool,
    file: File,
    files: JsonObject,
    contents: Any,
) -> Frozen:
    # Without defaults, so that a field added in a later release changes no hash.
    meaning = [
        manifest.model_dump(exclude_defaults=True, exclude={"version", "revision"}),
        contents,
    ]
    content_hash = sha256(compact(meaning, sort_keys=True).encode()).hexdigest()
    text = compact(manifest.model_dump(exclude_none=True))
    return Frozen(Release(str(ULID()), kind, name, version, content_hash, text, file.folder), files)


def check_steps(
    file: File, frozen: Frozen, workspace: Workspace, catalog: Catalog
) -> list[Diagnostic]:
    """Each step against its notebook or tool. Returns the warnings."""
    inputs = dict.fromkeys(frozen.release.workflow.inputs, Later.ANYTHING)
    found = []
    for index, (step, ahead) in enumerate(look_ahead(frozen, Request(workspace, catalog, inputs))):
        for each in ahead.diagnostics:
            field = each.path.removeprefix("automation.action.")
            is_own = field.split(".")[0] in ("inputs", "secretInputs", "kernel")
            place = f"workflow.steps.{index}.{field if is_own else step.kind}"
            found.append(each.model_copy(update={"path": place}))
    return file.accept(found)
