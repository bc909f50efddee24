"""`get_result`: what an attempt's notebook shows, once it has ended or while it runs."""

import asyncio
import json
import re
from base64 import b64encode
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from typing import Any
from uuid import uuid4

import mistune

from ...actions.workspace import Workspace
from ...exchange.folder import AttemptFolder
from ...exchange.markup import DOLLAR
from ...model import records, results
from ...model.errors import AutomationError, quoted, suggestion
from ...model.json_values import JsonObject
from ...model.results import ResultPart, SourceCell
from ...store import attempts, steps
from ...store.transaction import Transaction
from .. import replies
from ..request import Call, find_occurrence

MAX_RESULT_CHARACTERS = 4 * 2**20
MAX_MARKDOWN_CHARACTERS = 2**19  # Rendering is slow, so what comes later is shown as text.
_IMAGE_DATA = re.compile(r";base64,[A-Za-z0-9+/=]++(?:\n[A-Za-z0-9+/=]{60,}+)*+")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_UNREADABLE = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError)


async def get_result(call: Call, request: results.GetResult) -> results.Result:
    await call.require("read", "contents")
    async with call.context.store.read() as tx:
        executed, step_ids = await find_attempt(tx, request)
    if request.step is None and step_ids and not executed.get("output_path"):
        steps_named = ", ".join(step_ids)
        raise AutomationError(
            "not_found", f"Its notebooks are its steps'. Give a step: {steps_named}."
        )
    if request.live and executed["status"] == "running" and executed.get("claim"):
        return await asyncio.to_thread(_result_so_far, AttemptFolder(executed["claim"]))
    return await asyncio.to_thread(_result, call.context.workspace, executed)


async def find_attempt(tx: Transaction, request: results.OfAttempt) -> tuple[JsonObject, list[str]]:
    """Its fields, and the ids of the occurrence's steps."""
    row = await find_occurrence(tx, request.key, request.occurrence_id)
    step_ids = [each.step_id for each in await steps.of(tx, row.occurrence_id)]
    every = await attempts.of(tx, row.occurrence_id)
    names = {each.step_id for each in every} - {""}
    if request.step is not None and request.step not in names:
        remedy = suggestion(request.step, step_ids or names)
        raise AutomationError("not_found", f"It has no step {quoted(request.step)}. {remedy}")
    own = [
        each
        for each in every
        if each.step_id == (request.step or "") and request.attempt in (None, each.number)
    ]
    if not own and request.attempt:
        raise AutomationError("not_found", f"It has no attempt {request.attempt}. See its detail.")
    if not own:
        return {"status": row.status}, step_ids
    return replies.attempt(own[-1]) | {"digests": own[-1].read_files()}, step_ids


def _result_so_far(folder: AttemptFolder) -> results.Result:
    shown = folder.read("output") or {"bundles": [], "is_cut": False}
    parts = [*_fitting([_richest(bundle) for bundle in shown["bundles"]])]
    return results.Result(parts=parts, truncated=shown["is_cut"])


def _result(workspace: Workspace, executed: JsonObject) -> results.Result:
    path, status, error = executed.get("output_path"), executed["status"], _error_of(executed)
    if path is None:
        why = "none was made, or policy.keep removed it"
        if status in (*records.UNFINISHED, "waiting", "skipped"):
            why = f"its status is {status}"
        elif (executed.get("target") or {}).get("type") == "tool":
            why = "a tool makes none"
        raise AutomationError("not_found", f"It has no executed notebook: {why}.")
    try:
        cells = json.loads(content := workspace.locate(path).read_bytes())["cells"]
        found = [part for cell in cells for part in _parts(cell)]
        failing = _failing_cell(cells, error)
        failing_source = _text(failing["source"]) if failing else None
    except _UNREADABLE:
        raise AutomationError(
            "not_found", f"{path} has gone or is no longer a notebook. Run the automation again."
        ) from None
    parts = [*_fitting(found)]
    return results.Result(
        parts=parts,
        truncated=len(parts) < len(found),
        failing_source=failing_source,
        error=error,
        edited=executed["digests"].get(path) not in (None, sha256(content).hexdigest()),
    )


def cells_of(workspace: Workspace, executed: JsonObject) -> tuple[list[SourceCell], int | None]:
    """The source's cells as they ran, if the copy is still there, and which of them failed."""
    error = _error_of(executed)
    with suppress(*_UNREADABLE):
        cells = json.loads(workspace.locate(executed["output_path"]).read_bytes())["cells"]
        own, failing = _own_cells(cells), _failing_cell(cells, error)
        return (
            [SourceCell(id=cell.get("id"), source=_text(cell["source"])) for cell in own],
            next((position for position, cell in enumerate(own, 1) if cell is failing), None),
        )
    return [], error.cell if error else None


def _error_of(executed: JsonObject) -> records.RunError | None:
    return records.RunError.model_validate(executed["error"]) if executed.get("error") else None


def _fitting(found: list[ResultPart | str]) -> Iterator[ResultPart]:
    """Text in `found` is Markdown, which is rendered only if there is room for it."""
    room, markdown_room = MAX_RESULT_CHARACTERS, MAX_MARKDOWN_CHARACTERS
    for part in found:
        if isinstance(part, str):
            if len(part) > room:
                continue
            text = _IMAGE_DATA.sub(";base64,…", part).replace(DOLLAR, "$")
            if len(text) > markdown_room:
                part = ResultPart(kind="text", content=text)
            else:
                markdown_room -= len(text)
                part = ResultPart(kind="html", content=_rendered(part), text=text)
        if (size := len(part.content) + len(part.text or "")) <= room:
            room -= size
            yield part


def _rendered(markdown: str) -> str:
    """The images' data goes round mistune, which would read it a character at a time."""
    mark, images = f";base64,{uuid4().hex}", list[str]()

    def hold(data: re.Match[str]) -> str:
        images.append(data[0])
        return f"{mark}{len(images) - 1}x"

    html = str(mistune.html(_IMAGE_DATA.sub(hold, markdown)))
    return re.sub(rf"{mark}(\d+)x", lambda held: images[int(held[1])], html)


def _failing_cell(cells: list[JsonObject], error: records.RunError | None) -> JsonObject | None:
    """Positions count the source notebook's cells, among which the injected one is not."""
    if error is None or error.cell is None:
        return None
    raised = [
        cell
        for cell in cells
        if "raises-exception" not in cell["metadata"].get("tags", [])
        and any(output["output_type"] == "error" for output in cell.get("outputs", []))
    ]
    return next(iter(raised[-1:] or _own_cells(cells)[error.cell - 1 :]), None)


def _own_cells(cells: list[JsonObject]) -> list[JsonObject]:
    return [c for c in cells if "injected-parameters" not in c["metadata"].get("tags", [])]


def _parts(cell: JsonObject) -> Iterator[ResultPart | str]:
    if cell["cell_type"] == "markdown":
        yield _richest({"text/markdown": cell["source"]})
    for output in cell.get("outputs", []):
        if output["output_type"] == "stream":
            yield _richest({"text/plain": output["text"]})
        elif output.get("data"):
            yield _richest(output["data"])


def _richest(data: JsonObject) -> ResultPart | str:
    for mime in ("image/png", "image/jpeg", "image/gif", "image/svg+xml"):
        if mime in data:
            content = _text(data[mime])
            encoded = b64encode(content.encode()).decode() if "svg" in mime else content
            return ResultPart(kind="image", content=f"data:{mime};base64,{encoded}")
    if "text/html" in data:
        text = _text(data.get("text/plain", "")) or None
        return ResultPart(kind="html", content=_text(data["text/html"]), text=text)
    if "text/markdown" in data:
        return _text(data["text/markdown"])
    plain = _text(data.get("text/plain", f"[{', '.join(data)}]"))
    return ResultPart(kind="text", content=_COLOUR_CODE.sub("", plain))


def _text(value: Any) -> str:
    """JupyterLab saves text as a list of lines."""
    return value if isinstance(value, str) else "".join(value)
