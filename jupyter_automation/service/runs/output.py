"""`get_result`: what an attempt's notebook shows, once it has ended or while it runs."""

import asyncio
import json
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from typing import get_args

from ...actions.notebook.check import INJECTED
from ...actions.workspace import Workspace
from ...exchange.folder import AttemptFolder
from ...model import records, results
from ...model.errors import AutomationError, quoted, suggestion
from ...model.json_values import JsonObject
from ...model.manifests import MAX_ITEMS
from ...model.results import ResultPart, SourceCell
from ...reports.cells import bundles_of, drawing_of
from ...reports.outputs import draw_output
from ...reports.parts import Bundle, Drawing, text_of
from ...reports.renderers import renderer
from ...store import attempts, items, steps
from ...store.attempts import AttemptRow
from ...store.transaction import Transaction
from .. import replies
from ..request import Call, find_occurrence
from .items import step_with_items, tries_of

MAX_RESULT_CHARACTERS = 4 * 2**20
MAX_MARKDOWN_CHARACTERS = 2**19  # Rendering is slow, so what comes later is shown as text.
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
    every = await attempts.of(tx, row.occurrence_id, with_items=False)
    names = {each.step_id for each in every} - {""}
    if request.step is not None and request.step not in names:
        remedy = suggestion(request.step, step_ids or names)
        raise AutomationError("not_found", f"It has no step {quoted(request.step)}. {remedy}")
    if request.item is not None:
        every = await _tries_of_item(tx, row.occurrence_id, request.step or "", request.item)
    own = [
        each
        for each in every
        if each.step_id == (request.step or "")
        and request.attempt in (None, each.number)
        and request.repeat in (None, each.repeat)
    ]
    if not own and (request.attempt or request.repeat is not None):
        wanted = f"attempt {request.attempt}" if request.repeat is None else "such try"
        raise AutomationError("not_found", f"It has no {wanted}. See its detail.")
    if not own:
        return {"status": row.status}, step_ids
    return replies.attempt(own[-1]) | {"digests": own[-1].read_files()}, step_ids


async def _tries_of_item(
    tx: Transaction, occurrence_id: str, step_id: str, index: int
) -> list[AttemptRow]:
    step = await step_with_items(tx, occurrence_id, step_id)
    for row in await items.of(tx, step, after=min(index, MAX_ITEMS) - 1, limit=1):
        return tries_of(row, await attempts.of_items(tx, occurrence_id, step_id, [row.last.item]))
    raise AutomationError("not_found", f"item: The step has only {step.item_count}, from 0.")


async def get_renderer(call: Call, request: results.GetRenderer) -> results.Renderer:
    def read() -> results.Renderer:
        bokeh_folder = None
        with suppress(*_UNREADABLE):
            if request.renderer == "bokeh":
                content = call.context.workspace.locate(executed["output_path"]).read_bytes()
                bokeh_folder = drawing_of(json.loads(content)).bokeh_folder
        return results.Renderer(**renderer(request.renderer, bokeh_folder)._asdict())

    await call.require("read", "contents")
    async with call.context.store.read() as tx:
        executed, _ = await find_attempt(tx, request)
    return await asyncio.to_thread(read)


def _result_so_far(folder: AttemptFolder) -> results.Result:
    shown = folder.read("output") or {"bundles": [], "is_cut": False}
    drawing = Drawing(is_live=True, markdown_room=MAX_MARKDOWN_CHARACTERS)
    parts, _ = _fitting(shown["bundles"], drawing)
    return results.Result(parts=parts, truncated=shown["is_cut"])


def _result(workspace: Workspace, executed: JsonObject) -> results.Result:
    path, status, error = executed.get("output_path"), executed["status"], _error_of(executed)
    if path is None:
        why = "none was made, or policy.keep removed it"
        if status in (*records.UNFINISHED, "waiting", "skipped"):
            why = f"its status is {status}"
        elif executed.get("item_count") is not None:
            why = "each of its items has one, so give an item"
        elif (executed.get("target") or {}).get("type") == "tool":
            why = "a tool makes none"
        raise AutomationError("not_found", f"It has no executed notebook: {why}.")
    try:
        notebook = json.loads(content := workspace.locate(path).read_bytes())
        cells, drawing = (
            notebook["cells"],
            drawing_of(notebook, markdown_room=MAX_MARKDOWN_CHARACTERS),
        )
        bundles = (bundle for cell in cells for bundle in bundles_of(cell, drawing))
        parts, is_cut = _fitting(bundles, drawing)
        failing = _failing_cell(cells, error)
        failing_source = text_of(failing["source"]) if failing else None
    except _UNREADABLE:
        raise AutomationError(
            "not_found", f"{path} has gone or is no longer a notebook. Run the automation again."
        ) from None
    return results.Result(
        parts=parts,
        truncated=is_cut,
        renderers=[name for name in get_args(results.RendererName) if name in drawing.renderers],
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
            [SourceCell(id=cell.get("id"), source=text_of(cell["source"])) for cell in own],
            next((position for position, cell in enumerate(own, 1) if cell is failing), None),
        )
    return [], error.cell if error else None


def _error_of(executed: JsonObject) -> records.RunError | None:
    return records.RunError.model_validate(executed["error"]) if executed.get("error") else None


def _fitting(bundles: Iterable[Bundle], drawing: Drawing) -> tuple[list[ResultPart], bool]:
    """The parts that there is room for, and whether any are left out."""
    parts, room, is_cut = [], MAX_RESULT_CHARACTERS, False
    for bundle in bundles:
        if len(text_of(bundle.get("text/markdown", ""))) > room:
            is_cut = True  # Without the cost of drawing it.
            continue
        for part in draw_output(bundle, drawing):
            if (size := len(part.content) + len(part.text or "")) <= room:
                room -= size
                parts.append(ResultPart(**part._asdict()))
            else:
                is_cut = True
    return parts, is_cut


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
    return [c for c in cells if INJECTED not in c["metadata"].get("tags", [])]
