"""The table for `preview_checks`."""

from typing import Any

from ...model import editing
from ...model.json_values import compact
from ..table import Row, Table
from .base import diagnostic_lines, moment, table_of

_VERDICTS = {True: "passed", False: "failed", None: "not judged"}


@table_of.register
def _(preview: editing.ChecksPreview) -> Table[Any]:
    judged = [(run, check) for run in preview.runs for check in run.checks]
    rows: list[Row] = [
        {
            "occurrence_id": run.occurrence_id,
            "scheduled_at": moment(run.scheduled_at_ms, run.timezone),
            "verdict": _VERDICTS[check.passed],
            "that": check.that,
            "message": check.message,
        }
        for run, check in judged
    ]
    lack = "There is no check to judge by." if preview.runs else "No run has succeeded yet."
    values = [
        f"  {each.name}" + f" = {compact(each.value)}" * (each.value is not None)
        for each in preview.values
    ]
    note = "\n".join(["The newest run has:", *values]) if values else ""
    empty = f"{diagnostic_lines(preview.diagnostics) or lack}\n{note}".rstrip()
    columns = ["occurrence_id", "scheduled_at", "verdict", "message"]
    return Table([check for _, check in judged], rows, columns, empty, note=note)
