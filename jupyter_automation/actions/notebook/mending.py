"""Carries the edits of a held kernel's working copy into the notebook that it was made from."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ...exchange.files import write_atomically
from ...model.errors import AutomationError, quoted
from ..workspace import Workspace
from . import pairs


class Edit(NamedTuple):
    cell_id: str
    position: int  # In the source, from 1.
    before: str
    after: str


def edits_in(
    file: Path, bases: dict[str, str], positions: dict[str, int]
) -> tuple[list[Edit], int]:
    """And how many cells were added or deleted, which stay out of the source."""
    try:
        cells = json.loads(file.read_bytes())["cells"]
        texts = {each.get("id"): "".join(each["source"]) for each in reversed(cells)}
    except FileNotFoundError:
        return [], 0
    except (OSError, ValueError, LookupError, TypeError) as error:
        message = f"The working copy cannot be read: {error}. Save it again."
        raise AutomationError("dependency_unavailable", message) from None
    edits = [
        Edit(name, position, bases[name], texts[name])
        for name, position in positions.items()
        if texts.get(name, bases[name]) != bases[name]
    ]
    added = [name for name, text in texts.items() if name not in bases and text.strip()]
    return edits, len(added) + len(positions.keys() - texts.keys())


def placed(edits: list[Edit], texts: list[str], path: str) -> list[Edit]:
    """Where each belongs among the source's cells as they are now, less those that it has."""
    found = []
    for edit in edits:
        at_its_place = texts[edit.position - 1 : edit.position]
        alike = [number for number, text in enumerate(texts, 1) if text == edit.before]
        if at_its_place == [edit.before] or (at_its_place != [edit.after] and len(alike) == 1):
            found.append(edit if edit.position in alike else edit._replace(position=alike[0]))
        elif edit.after not in texts:
            raise AutomationError(
                "source_conflict",
                f"Cell {edit.position} of {quoted(path)} has changed since the run, so nothing "
                "was written. Make your edit there, and continue without the working copy's.",
            )
    return found


def write_edits(workspace: Workspace, path: str, edits: list[Edit]) -> None:
    """Into both files of a pair, the text last, as JupyterLab saves them."""
    config = pairs.jupytext_config(workspace, path)
    notebook = _read(workspace, path, config)
    pair = config and pairs.find_pair(workspace, path, notebook["metadata"], config)
    contents = {}
    if pair:
        with suppress(AutomationError):  # It may lag behind its text, which is what runs.
            contents[workspace.locate(pair.ipynb)] = _edited(workspace, pair.ipynb, edits, config)
    path = pair.text if pair else path
    contents[workspace.locate(path)] = _edited(workspace, path, edits, config)
    for file in contents:
        file.open("ab").close()  # Replacing would get round its being read-only.
    for file, content in contents.items():
        mode, old = file.stat().st_mode, file.read_bytes()
        write_atomically(file, content.replace(b"\n", b"\r\n") if b"\r\n" in old else content)
        file.chmod(mode)


def _edited(workspace: Workspace, path: str, edits: list[Edit], config: Any) -> bytes:
    cells = (notebook := _read(workspace, path, config))["cells"]
    texts = ["".join(cell["source"]).replace("\r\n", "\n") for cell in cells]
    for edit in placed(edits, texts, path):
        cell = cells[edit.position - 1]
        is_split = isinstance(cell["source"], list)
        cell["source"] = edit.after.splitlines(keepends=True) if is_split else edit.after
    return _written(notebook, path, config)


def _read(workspace: Workspace, path: str, config: Any) -> Any:
    text = workspace.locate(path).read_text(encoding="utf-8-sig")
    notebook = json.loads(text) if _is_ipynb(path) else pairs.read_text(text, path, config)
    if "cells" not in notebook:
        message = f"{quoted(path)} has an old format. Open and save it once, or edit it yourself."
        raise AutomationError("source_conflict", message)
    return notebook


def _written(notebook: Any, path: str, config: Any) -> bytes:
    if _is_ipynb(path):
        return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()
    import jupytext

    text: str = jupytext.writes(notebook, fmt={"extension": Path(path).suffix}, config=config)
    return text.encode()


def _is_ipynb(path: str) -> bool:
    return path.lower().endswith(".ipynb")
