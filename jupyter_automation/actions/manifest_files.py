"""Reads manifests from the workspace, and freezes what they describe."""

import os
import posixpath
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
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
from ..model.keys import MANIFEST_SUFFIXES, is_manifest_name
from ..model.manifests import Tool, ToolFile, Workflow, WorkflowFile
from ..model.releases import MAX_FROZEN_BYTES, SAVED, Frozen, Kind, Release
from ..model.yaml_text import MAX_TEXT_CHARACTERS, Document, read_yaml
from .tool.freezing import freeze_tool, meaning_of
from .workflow.freezing import freeze_workflow, one_step_workflow
from .workflow.graph import with_step_names
from .workspace import Workspace

SectionT = TypeVar("SectionT", bound=Section)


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
            if each.file is None
            else each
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


def read_file(workspace: Workspace, path: str, kind: str, text: str | None = None) -> File:
    """`path` may be a folder that holds `<kind>.yaml`. `text` stands in for what is saved."""
    workspace.require_support()
    try:
        file = workspace.locate(path)
        if file.is_dir():
            names = [f"{kind}{suffix}" for suffix in MANIFEST_SUFFIXES]
            name = next((each for each in names if (file / each).exists()), names[0])
            file = workspace.locate(path := posixpath.normpath(f"{path}/{name}"))
        text = _saved_text(file) if text is None else text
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


def _saved_text(file: Path) -> str:
    if not file.is_file():
        raise AutomationError("not_found", "There is no such file. Check the path.")
    if file.stat().st_size > MAX_TEXT_CHARACTERS:
        raise too_big("The file", MAX_TEXT_CHARACTERS)
    # Jupyter writes in place, with this copy beside it. Half a manifest can be valid YAML.
    if (copy := file.with_name(f".~{file.name}")).exists():
        raise AutomationError(
            "invalid_definition",
            f"Jupyter has not finished saving it. Save it again, or delete {copy.name}.",
        )
    return file.read_text(encoding="utf-8-sig")


def is_manifest(workspace: Workspace, path: str) -> bool:
    return is_manifest_name(path) or os.path.isdir(workspace.root / path)


def read_tool(workspace: Workspace, path: str) -> tuple[File, Frozen]:
    if workspace.no_tools:
        raise AutomationError("forbidden", workspace.no_tools)
    file = read_file(workspace, path, "tool")
    tool = file.read_as(ToolFile).tool
    files, found = freeze_tool(tool, file.folder, workspace)
    file.accept(found)
    return file, _frozen("tool", tool.id, tool.revision, tool, file, files, meaning_of(files))


def read_workflow(workspace: Workspace, path: str) -> tuple[File, Frozen]:
    """To publish it."""
    file = read_file(workspace, path, "workflow")
    workflow = file.read_as(WorkflowFile).workflow
    message = "Publishing needs this. Add it, or schedule the manifest by its path instead."
    missing = [name for name in ("key", "version") if getattr(workflow, name) is None]
    file.accept([error("invalid_definition", f"workflow.{name}", message) for name in missing])
    return file, freeze(workspace, file, workflow)


def read_as_saved(workspace: Workspace, path: str, text: str | None = None) -> tuple[File, Frozen]:
    """To run it now."""
    file = read_file(workspace, path, "workflow", text)
    frozen = freeze(workspace, file, file.read_as(WorkflowFile).workflow)
    digest = sha256(compact([frozen.release.manifest, frozen.files]).encode()).hexdigest()
    release = replace(frozen.release, kind=SAVED, name=file.path, version=digest)
    return file, Frozen(release, frozen.files)


def read_lone_notebook(
    workspace: Workspace, path: str, key: str, version: str
) -> tuple[File, Frozen]:
    file = File(path, Document(None, {}))
    return file, freeze(workspace, file, one_step_workflow(path, key, version, workspace))


def freeze(workspace: Workspace, file: File, workflow: Workflow) -> Frozen:
    files, found = freeze_workflow(workflow, file.folder, workspace)
    file.accept(with_step_names(found, workflow))
    if len(compact(files).encode()) > MAX_FROZEN_BYTES:
        raise too_big(f"The code of {quoted(file.path)}", MAX_FROZEN_BYTES)
    hashes = {path: source["hash"] for path, source in files.items()}
    return _frozen(
        "workflow", workflow.key or "", workflow.version or "", workflow, file, files, hashes
    )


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
