"""`list_targets` and `get_result`: workspace files for a widget, which has no contents API."""

import asyncio
import json
import re
from base64 import b64encode
from collections.abc import Iterator
from itertools import islice
from typing import Any
from uuid import uuid4

import mistune

from ...actions.workspace import Workspace
from ...exchange.markup import DOLLAR
from ...model import dashboard, params, records, results
from ...model.errors import AutomationError, quoted, suggestion
from ...model.json_values import JsonObject
from ...model.results import ResultPart
from ...store import attempts, releases, steps
from .. import replies
from ..request import Call, find_occurrence

MAX_NOTEBOOKS = 1000
MAX_FOLDERS = 2000
MAX_RESULT_CHARACTERS = 4 * 2**20
MAX_MARKDOWN_CHARACTERS = 2**19  # Rendering is slow, so what comes later is shown as text.
_IMAGE_DATA = re.compile(r";base64,[A-Za-z0-9+/=]++(?:\n[A-Za-z0-9+/=]{60,}+)*+")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


async def list_targets(call: Call, request: params.NoParams) -> dashboard.Targets:
    await call.require("read", "contents")
    await call.require("read", "kernelspecs")
    if problem := call.context.workspace.unsupported:
        raise AutomationError("dependency_unavailable", problem)
    async with call.context.store.read() as tx:
        workflows, tools = await releases.names(tx, "workflow"), await releases.names(tx, "tool")
    return await asyncio.to_thread(_targets, call.context.workspace, workflows, tools)


def _targets(workspace: Workspace, workflows: list[str], tools: list[str]) -> dashboard.Targets:
    return dashboard.Targets(
        notebooks=sorted(islice(workspace.notebooks(MAX_FOLDERS), MAX_NOTEBOOKS)),
        kernels=[
            dashboard.Kernel(name=name, display_name=found["spec"].get("display_name") or name)
            for name, found in sorted(workspace.kernel_specs.get_all_specs().items())
        ],
        workflows=workflows,
        tools=tools,
    )


async def get_result(call: Call, request: results.GetResult) -> results.Result:
    await call.require("read", "contents")
    async with call.context.store.read() as tx:
        row = await find_occurrence(tx, request.key, request.occurrence_id)
        by_id = {each.step_id: each.last for each in await steps.of(tx, row.occurrence_id)}
        every = await attempts.of(tx, row.occurrence_id)
    if request.step is not None and request.step not in (
        names := {a.step_id for a in every} - {""}
    ):
        remedy = suggestion(request.step, by_id or names)
        raise AutomationError("not_found", f"It has no step {quoted(request.step)}. {remedy}")
    own = [
        a
        for a in every
        if a.step_id == (request.step or "") and request.attempt in (None, a.number)
    ]
    if not own and request.attempt:
        raise AutomationError("not_found", f"It has no attempt {request.attempt}. See its detail.")
    executed = replies.attempt(own[-1]) if own else {"status": row.status, "output_path": None}
    if request.step is None and by_id and not executed.get("output_path"):
        steps_named = ", ".join(by_id)
        raise AutomationError(
            "not_found", f"Its notebooks are its steps'. Give a step: {steps_named}."
        )
    return await asyncio.to_thread(_result, call.context.workspace, executed)


def _result(workspace: Workspace, executed: JsonObject) -> results.Result:
    path, status = executed.get("output_path"), executed["status"]
    error = records.RunError.model_validate(executed["error"]) if executed.get("error") else None
    if path is None:
        why = "none was made, or policy.keep removed it"
        if status in (*records.UNFINISHED, "waiting", "skipped"):
            why = f"its status is {status}"
        elif (executed.get("target") or {}).get("type") == "tool":
            why = "a tool makes none"
        raise AutomationError("not_found", f"It has no executed notebook: {why}.")
    try:
        cells = json.loads(workspace.locate(path).read_bytes())["cells"]
        found = [part for cell in cells for part in _parts(cell)]
        failing_source = _failing_source(cells, error)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise AutomationError(
            "not_found", f"{path} has gone or is no longer a notebook. Run the automation again."
        ) from None
    parts = [*_fitting(found)]
    return results.Result(
        parts=parts,
        truncated=len(parts) < len(found),
        failing_source=failing_source,
        error=error,
    )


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


def _failing_source(cells: list[JsonObject], error: records.RunError | None) -> str | None:
    """Positions count the source notebook's cells, among which the injected one is not."""
    if error is None or error.cell is None:
        return None
    raised = [
        cell
        for cell in cells
        if "raises-exception" not in cell["metadata"].get("tags", [])
        and any(output["output_type"] == "error" for output in cell.get("outputs", []))
    ]
    own = [c for c in cells if "injected-parameters" not in c["metadata"].get("tags", [])]
    return next((_text(c["source"]) for c in raised[-1:] or own[error.cell - 1 :]), None)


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
