"""Reads whatever JupyterLab opens as a notebook, into a current one without outputs."""

import json
import os
import posixpath
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from ...model.errors import AutomationError, nearest, quoted
from ...model.json_values import json_fault
from ..workspace import Workspace
from . import pairs

MAX_NOTEBOOK_BYTES = 256 * 1024 * 1024
FOLDERS_SEARCHED = 200  # Few, since a blocked automation is checked again and again.
_TEXT_SUFFIXES = (".py", ".md", ".r", ".rmd", ".jl", ".qmd", ".myst", ".markdown", ".sh")
_STALE_METADATA = {"widgets", "papermill", "jupytext", "execution", "ExecuteTime", "signature"}
_STALE_METADATA |= {"jupyter_automation"}

Cell = dict[str, Any]
T = TypeVar("T")


@dataclass(frozen=True)
class Source:
    hash: str
    cells: list[Cell]
    metadata: dict[str, Any]

    @property
    def kernel_name(self) -> str | None:
        spec = self.metadata.get("kernelspec")
        return str(spec["name"]) if isinstance(spec, dict) and spec.get("name") else None

    @property
    def language(self) -> str | None:
        info = self.metadata.get("language_info")
        return str(info["name"]).lower() if isinstance(info, dict) and info.get("name") else None

    @property
    def outline(self) -> list[Any]:
        """What is neither text nor for looks."""
        return [self.kernel_name, [tags for c in self.cells if (tags := c["metadata"].get("tags"))]]

    def tagged(self, tag: str) -> list[int]:
        return [
            index
            for index, cell in enumerate(self.cells)
            if cell["cell_type"] == "code" and tag in cell["metadata"].get("tags", [])
        ]


class _File(NamedTuple):
    source: Source
    jupytext: Any  # That part of its metadata.

    @property
    def notebook(self) -> dict[str, Any]:
        metadata = self.source.metadata | {"jupytext": self.jupytext}
        return {
            "nbformat": 4,
            "nbformat_minor": 5,
            "metadata": metadata,
            "cells": self.source.cells,
        }


_recent: dict[str, Any] = {}


def read_source(workspace: Workspace, path: str) -> Source:
    workspace.require_support()
    try:
        config = pairs.jupytext_config(workspace, path)
        file = _read_file(workspace, path, config)
        pair = config and pairs.find_pair(workspace, path, file.notebook["metadata"], config)
        return _read_pair(workspace, path, pair, config) if pair else file.source
    except AutomationError:
        raise
    except Exception as error:  # jupytext has many ways to fail.
        cause = str(error).split("\n")[0][:400]
        raise _unavailable(
            f"{quoted(path)} cannot be opened: {cause}. Correct its pairing, or that file."
        ) from None


def _remembered(key: str, config: Any, make: Callable[[], T]) -> T:
    key += pairs.fingerprint(config) if config else ""
    if (found := _recent.get(key)) is None:
        if len(_recent) >= 32:
            _recent.clear()
        found = _recent[key] = [make()]
    return cast(T, found[0])


def _read_file(workspace: Workspace, path: str, config: Any, is_paired: bool = False) -> _File:
    content = _read_bytes(workspace, path, is_paired)
    digest = sha256(content).hexdigest()

    def parse() -> _File:
        notebook = _parse(content.decode("utf-8-sig"), path, config)
        return _File(
            _clean(notebook, digest), (notebook.get("metadata") or {}).get("jupytext") or {}
        )

    try:
        return _remembered(digest + Path(path).suffix.lower(), config, parse)
    except Exception as error:  # Each reader has its own ways to fail.
        fault = _fault(content, error)
        raise _unavailable(f"{quoted(path)} is not a readable notebook: {fault}") from None


def _read_pair(workspace: Workspace, path: str, pair: pairs.Pair, config: Any) -> Source:
    text, ipynb = (_read_file(workspace, each, config, True) for each in (pair.text, pair.ipynb))
    if ipynb.source.cells and not text.source.cells:  # As a full disk leaves it.
        raise _unavailable(
            f"{quoted(pair.text)} is empty, and stands for its pair {quoted(pair.ipynb)}. "
            "Restore it, or delete it."
        )
    digest = sha256((text.source.hash + ipynb.source.hash).encode()).hexdigest()
    combined = _remembered(
        digest, config, lambda: pairs.combine(text.notebook, ipynb.notebook, pair)
    )
    if combined is None:
        # A text file may leave its kernel and its tags to the .ipynb.
        is_whole = path == pair.text and text.source.outline == ipynb.source.outline
        return text.source if is_whole else ipynb.source
    if pair.is_text_older:
        raise _unavailable(
            f"{quoted(pair.ipynb)} is newer than its pair {quoted(pair.text)} and differs from it, "
            "so JupyterLab opens neither. Save the text file again if it is right, or else run: "
            f"jupytext --sync {shlex.quote(pair.ipynb)}"
        )
    return _clean(combined, digest)


def _fault(content: bytes, error: Exception) -> str:
    if re.search(rb"^<{7} ", content, re.MULTILINE):
        return "it has git conflict marks. Resolve the conflict."
    if content.startswith(b"version https://git-lfs"):
        return "it is a Git LFS pointer. Run: git lfs pull"
    if isinstance(error, UnicodeDecodeError):
        return "it is not UTF-8. Save it as UTF-8."
    cause = json_fault(error).split("\n")[0][:200]
    return f"{cause}. Repair it, or restore an earlier copy."


def _unavailable(message: str) -> AutomationError:
    return AutomationError("dependency_unavailable", message)


def _remedy_for_missing(workspace: Workspace, path: str) -> str:
    """One of the same name elsewhere has probably been moved, and one beside it misspelt."""
    folder, name = posixpath.split(path)
    moved = [p for p in workspace.notebooks(FOLDERS_SEARCHED) if posixpath.basename(p) == name]
    beside = {each.stem: each.name for each in workspace.locate(folder).glob("*.ipynb")}
    shown = os.path.realpath(getattr(workspace.contents_manager, "root_dir", workspace.root))
    if os.path.isfile(os.path.join(shown, path)):
        return (
            f"The file browser shows {shown}, but the workspace stays {workspace.root} while "
            "that has automations. Give a path from there, or move them with move-workspace."
        )
    if moved:
        return f"If it is now {quoted(moved[0])}, give that as the path."
    if meant := nearest(Path(name).stem, beside):
        return f"Did you mean {quoted(posixpath.join(folder, beside[meant]))}?"
    return "Restore it, or correct the path."


def _read_bytes(workspace: Workspace, path: str, is_paired: bool) -> bytes:
    file = workspace.locate(path)
    try:
        if workspace.commit and not file.is_file():
            raise _unavailable(workspace.uncommitted(path))
        if not file.is_file():
            remedy = _remedy_for_missing(workspace, path)
            raise _unavailable(f"There is no notebook {quoted(path)} in the workspace. {remedy}")
        if not is_paired and file.suffix.lower() not in (".ipynb", *_TEXT_SUFFIXES):
            raise _unavailable(
                f"{quoted(path)} is not a notebook. Give an .ipynb, .py or .md file."
            )
        if file.stat().st_size > MAX_NOTEBOOK_BYTES:
            raise _unavailable(f"{quoted(path)} is over 256 MiB. Clear its outputs and save it.")
        return file.read_bytes()
    except OSError as error:
        raise _unavailable(
            f"{quoted(path)} cannot be read: {error.strerror}. Check its name and permissions."
        ) from None


def _parse(text: str, path: str, config: Any) -> Any:
    if Path(path).suffix.lower() != ".ipynb":
        return pairs.read_text(text, path, config)
    notebook = json.loads(text)
    if not isinstance(notebook, dict) or "nbformat" not in notebook:
        raise ValueError("it names no notebook format")
    if notebook["nbformat"] == 4:
        return notebook
    if notebook["nbformat"] not in (1, 2, 3):
        raise ValueError(f"its nbformat is {quoted(notebook['nbformat'])}, not a number up to 4")
    import nbformat

    return nbformat.convert(nbformat.reader.reads(text), 4)


def _clean(notebook: Any, digest: str) -> Source:
    if not isinstance(notebook.get("cells"), list):
        raise ValueError("it has no list of cells")
    cells: dict[str, Cell] = {}
    for position, old in enumerate(notebook["cells"], 1):
        if not isinstance(old, dict) or old.get("cell_type") not in ("code", "markdown", "raw"):
            raise ValueError(f"cell {position} is not a code, markdown or raw cell")
        cell_id = str(old.get("id", ""))
        if cell_id in cells or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", cell_id):
            cell_id = f"{digest[:8]}-{position}"
        metadata = _fresh(old.get("metadata"))
        if "tags" in metadata:
            tags = metadata["tags"] or []
            metadata["tags"] = list(dict.fromkeys([tags] if isinstance(tags, str) else tags))
        cell = cells[cell_id] = {
            "id": cell_id,
            "cell_type": old["cell_type"],
            "metadata": metadata,
            "source": "".join(old.get("source") or "").replace("\r\n", "\n"),
        }
        if old["cell_type"] == "code":
            cell |= {"outputs": [], "execution_count": None}
        elif old.get("attachments"):
            cell["attachments"] = old["attachments"]
    source = Source(digest, list(cells.values()), _fresh(notebook.get("metadata")))
    json.dumps([source.cells, source.metadata], ensure_ascii=False).encode()
    return source


def _fresh(metadata: Any) -> dict[str, Any]:
    # A jupytext pairing goes too: opening the output would overwrite the paired file.
    kept = {name: value for name, value in (metadata or {}).items() if name not in _STALE_METADATA}
    return dict(json.loads(json.dumps(kept, default=str)))
