"""What an editor needs of a manifest: its text, a guarded save, and names for what is new."""

import os
import posixpath
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from itertools import count
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ...exchange.files import why_refused, write_atomically
from ...model.errors import AutomationError, quoted
from ...model.json_values import JsonObject, too_big
from ...model.keys import is_manifest_name
from ...model.yaml_text import MAX_TEXT_CHARACTERS
from ..workspace import Workspace

# By its looks, since one that cannot be parsed must still open, to be mended.
_SECTION = re.compile(r"""^["']?workflow["']?[ \t]*:""", re.MULTILINE)
_SECTION_IN_BRACES = re.compile(r"""\A\s*\{(?:[^{}]*,)?\s*["']?workflow["']?\s*:""")


class Saved(NamedTuple):
    text: str
    hash: str


def is_workflow_text(text: str) -> bool:
    return bool(_SECTION.search(text) or _SECTION_IN_BRACES.match(text))


def _is_open_to_editors(path: str) -> bool:
    return is_manifest_name(path) and not any(part.startswith(".") for part in path.split("/"))


def read_saved(workspace: Workspace, path: str) -> Saved | None:
    """None unless it is a workflow's manifest, or empty. Other YAML may hold secrets."""
    with suppress(OSError, UnicodeDecodeError, AutomationError):
        file = workspace.locate(path)
        is_fit = file.is_file() and file.stat().st_size <= MAX_TEXT_CHARACTERS
        if is_fit and _is_open_to_editors(path):
            content = file.read_bytes()
            text = re.sub(r"\r\n?", "\n", content.decode("utf-8-sig"))
            if is_workflow_text(text) or not text.strip():
                return Saved(text, sha256(content).hexdigest())
    return None


def save(workspace: Workspace, path: str, text: str, expected_hash: str | None) -> Saved:
    """Without a hash, it only creates."""
    workspace.require_support()
    if not _is_open_to_editors(path):
        message = f"{quoted(path)} is no name for a manifest. Use a visible .yaml or .json file."
        raise AutomationError("invalid_request", message)
    if not is_workflow_text(text):
        raise AutomationError("invalid_definition", "This has no workflow section. Add one.")
    file = workspace.locate(path)
    try:
        if expected_hash is None:
            content = _create(file, path, text)
        else:
            content = _replace(file, path, text, read_saved(workspace, path), expected_hash)
    except OSError as failure:
        why = why_refused(failure)
        message = f"{quoted(path)} cannot be saved: {why}. Check its folder and mode."
        raise AutomationError("dependency_unavailable", message) from None
    return Saved(text, sha256(content).hexdigest())


def _encoded(text: str) -> bytes:
    if len(content := text.encode()) > MAX_TEXT_CHARACTERS:
        raise too_big("The manifest", MAX_TEXT_CHARACTERS)
    return content


def _create(file: Path, path: str, text: str) -> bytes:
    content = _encoded(text)
    try:
        file.touch(exist_ok=False)  # Takes the name, which a rename would do from anyone.
    except FileExistsError:
        message = f"{quoted(path)} exists already. Choose another name."
        raise AutomationError("source_conflict", message) from None
    try:
        write_atomically(file, content, durable=True)
    except OSError:
        file.unlink(missing_ok=True)
        raise
    return content


def _replace(file: Path, path: str, text: str, old: Saved | None, expected_hash: str) -> bytes:
    if not old or old.hash != expected_hash:
        raise AutomationError(
            "stale_content_hash",
            f"{quoted(path)} has changed or gone since it was read. Read it again, and compare.",
        )
    mode = stat.S_IMODE(file.stat().st_mode)
    if not (mode & 0o222 and os.access(file, os.W_OK)):
        raise AutomationError("forbidden", f"{quoted(path)} is read-only. Make it writable.")
    content = _encoded(re.sub(r"\r?\n", "\r\n", text) if b"\r\n" in file.read_bytes() else text)
    write_atomically(file, content, durable=True)
    file.chmod(mode)
    return content


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}_{number}" for number in count(2))


def free_path(workspace: Workspace, notebooks: list[str]) -> str:
    """In the nearest folder that holds them all."""
    folder = posixpath.commonpath([posixpath.dirname(each) for each in notebooks or [""]])
    paths = (posixpath.join(folder, f"{name}.yaml") for name in _numbered("workflow"))
    return next(path for path in paths if not os.path.lexists(workspace.root / path))


def steps_for(notebooks: list[str], folder: str, ids: Iterable[str]) -> list[JsonObject]:
    """Each needs the one before it. An id has no dash, so that an expression can name it."""
    known, steps = list(ids), []
    for path in notebooks:
        stem = re.sub(r"[^a-z0-9]+", "_", PurePosixPath(path).stem.lower())
        name = re.sub(r"^[\d_]+(?=[a-z])", "", stem)[:58].strip("_") or "step"
        free = next(each for each in _numbered(name) if each not in map(str.lower, known))
        step: JsonObject = {"id": free, "notebook": posixpath.relpath(f"/{path}", f"/{folder}")}
        steps.append(step | ({"needs": known[-1:]} if known else {}))
        known.append(free)
    return steps
