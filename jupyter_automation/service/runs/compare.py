"""`compare`: what differs between two occurrences of an automation."""

import asyncio
import json
from contextlib import suppress
from hashlib import sha256

from ...actions.notebook.check import INJECTED
from ...actions.workspace import Workspace
from ...engine.runs import compare as comparing
from ...engine.runs import facts
from ...engine.runs.facts import Facts
from ...model.comparison import Compare, Comparison, Differences
from ...model.errors import AutomationError, quoted
from ...store import attempts, occurrences
from ...store.occurrences import OccurrenceRow
from ...store.transaction import Transaction
from .. import replies
from ..request import Call, find_occurrence


async def compare(call: Call, request: Compare) -> Comparison:
    await call.require("read", "contents")
    async with call.context.store.read() as tx:
        row = await find_occurrence(tx, request.key, request.occurrence_id)
        other = await _other(tx, row, request.other_occurrence_id)
        sides = await facts.of(tx, other, "the other run"), await facts.of(tx, row, "this run")
        await attempts.add_inputs(tx, [row.last, other.last])
        digests: dict[str, str] = {}
        for each in (row, other):
            for attempt in await attempts.of(tx, each.occurrence_id):
                digests |= attempt.read_files()

    def find() -> Differences:
        for each in (each for side in sides for each in (side, *side.steps.values())):
            _recover_cells(call.context.workspace, each, digests)
        return comparing.compare(*sides)

    found = await asyncio.to_thread(find)
    return Comparison(
        **vars(found), occurrence=replies.occurrence(row), other=replies.occurrence(other)
    )


async def _other(tx: Transaction, row: OccurrenceRow, other_id: str | None) -> OccurrenceRow:
    if other_id == row.occurrence_id:
        raise AutomationError(
            "invalid_request", "otherOccurrenceId: This is the same occurrence. Choose another."
        )
    if other_id:
        return await find_occurrence(tx, row.key, other_id)
    if found := await occurrences.last_success(tx, row.key, row.position):
        return found
    raise AutomationError(
        "not_found",
        f"{quoted(row.key)} has no success before this occurrence. Choose one to compare it with.",
    )


def _recover_cells(workspace: Workspace, run: Facts, digests: dict[str, str]) -> None:
    """A run with no snapshot still has its executed notebook, unless that is pruned or edited."""
    path = run.told.get("output_path")
    if not run.has_cells or "cells" in run.snapshot or path not in digests:
        return
    with suppress(OSError, ValueError, AutomationError):
        content = workspace.locate(path).read_bytes()
        if sha256(content).hexdigest() == digests[path]:
            run.snapshot["cells"] = [
                "".join(cell["source"]) if cell["cell_type"] == "code" else None
                for cell in json.loads(content)["cells"]
                if INJECTED not in cell["metadata"].get("tags", [])
            ]
