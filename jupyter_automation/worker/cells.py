"""nbclient's cell semantics, with a limit on what a cell's output may take."""

import json
from dataclasses import dataclass
from typing import Any

from nbclient import NotebookClient
from nbformat import NotebookNode, ValidationError

from .cell_report import NOTE, CellReport
from .redaction import Redactor
from .streams import Screen

MIB = 1024 * 1024
MAX_CELL_TEXT = 2 * MIB
MAX_CELL_TOTAL = 32 * MIB
MAX_CELL_OUTPUTS = 5000
_SHOWING = ("display_data", "update_display_data", "execute_result")
CUT_MARK = "[jupyter-automation cut this cell's earlier output: it was over the limit]\n"


@dataclass
class _Usage:
    text: int = 0
    total: int = 0
    outputs: int = 0

    def add(self, output: NotebookNode, times: int = 1) -> None:
        if output["output_type"] == "stream":
            size = len(output["text"])
            self.text += size * times
        else:
            values = output.get("data", output).values()
            size = sum(len(v if isinstance(v, str) else json.dumps(v)) for v in values)
        self.total += size * times
        self.outputs += times

    def exceeds(self, slack: float = 1) -> bool:
        return (
            self.text > MAX_CELL_TEXT * slack
            or self.total > MAX_CELL_TOTAL * slack
            or self.outputs > MAX_CELL_OUTPUTS * slack
        )


class CellRunner(NotebookClient):
    def __init__(self, notebook: NotebookNode, redact: Redactor) -> None:
        super().__init__(notebook, record_timing=False, iopub_timeout=60, allow_errors=True)
        self.on_cell_executed = self._keep_reply
        self.has_unsaved_output = self.has_unshown_output = False
        self.cut_cells: set[int] = set()
        self.report = CellReport(NotebookNode())  # Of the cell that runs, or that ran last.
        self._redact = redact
        self._usage = _Usage()
        self._screen = Screen()

    async def run_cell(self, index: int) -> None:
        cell = self.nb.cells[index]
        self._usage, self.report = _Usage(), CellReport(cell)
        try:
            await self.async_execute_cell(cell, index)
        finally:
            if self._usage.exceeds():
                self._cut(cell.outputs, index)

    def process_message(
        self, msg: dict[str, Any], cell: NotebookNode, cell_index: int
    ) -> NotebookNode | None:
        content = msg["content"] = self._redact(msg["content"])
        self.has_unsaved_output = self.has_unshown_output = True
        is_in_widget = bool(self.output_hook_stack[msg["parent_header"].get("msg_id")])
        if msg["msg_type"] == "error":  # An exception may render its traceback as anything.
            lines = content.get("traceback") or []
            content["traceback"] = list(map(str, lines if isinstance(lines, list) else [lines]))
        for mime, value in content.get("data", {}).items() if msg["msg_type"] in _SHOWING else ():
            # The notebook format takes Altair's charts only as text.
            if mime.endswith(".json") and not isinstance(value, str):
                content["data"][mime] = json.dumps(value)
        output = None
        self.report.hear(msg, is_in_widget)
        try:
            if msg["msg_type"] == "stream" and not is_in_widget:
                output = self._add_stream(msg, cell, cell_index)
            elif msg["msg_type"] != NOTE:
                output = super().process_message(msg, cell, cell_index)
        except ValidationError as error:
            self.report.warn("OutputError", f"an output was left out, since {error.message[-200:]}")
        if output:
            self._count(output, cell.outputs)
            if self._usage.exceeds(slack=1.5):  # Cutting at every message would be quadratic.
                self._cut(cell.outputs, cell_index)
        return output

    def _add_stream(
        self, msg: dict[str, Any], cell: NotebookNode, index: int
    ) -> NotebookNode | None:
        """The format's validator would make a quoted copy of the text, only to find it is text."""
        if not isinstance(text := msg["content"].get("text"), str):
            return super().process_message(msg, cell, index)
        empty = msg | {"content": msg["content"] | {"text": ""}}
        if output := super().process_message(empty, cell, index):
            output["text"] = text
        return output

    def _count(self, newest: NotebookNode, outputs: list[NotebookNode]) -> None:
        if newest["output_type"] != "stream":
            self._usage.add(newest)
            return
        start = max(0, len(outputs) - 2)  # It may join the one before it.
        for each in outputs[start:-1]:
            self._count_stream(each, -1)
        self._screen.show_newest(outputs)
        outputs[-1]["text"] = self._redact(outputs[-1]["text"])  # A secret may come in pieces.
        for each in outputs[start:]:
            self._count_stream(each, 1)

    def _count_stream(self, output: NotebookNode, times: int) -> None:
        if output["output_type"] == "stream":
            self._usage.add(output, times)

    def _keep_reply(self, execute_reply: dict[str, Any], **_: Any) -> None:
        self.report.hear_reply(execute_reply["content"])

    def _cut(self, outputs: list[NotebookNode], cell_index: int) -> None:
        """Keep the newest outputs that fit, behind a mark."""
        kept, start, is_cut = _Usage(), len(outputs), False
        while start and not is_cut:
            output = outputs[start - 1]
            room = MAX_CELL_TEXT - kept.text
            if output["output_type"] == "stream" and len(output["text"]) > room > 0:
                output["text"], is_cut = output["text"][-room:], True
            kept.add(output)
            if kept.exceeds():
                is_cut = True
            else:
                start -= 1
        self._usage = kept
        if not is_cut:  # The cell cleared its own output.
            return
        outputs[:start] = [NotebookNode(output_type="stream", name="stderr", text=CUT_MARK)]
        self.cut_cells.add(cell_index)
        self.report.was_cut = True
        for cells in self._display_id_map.values():
            cells[cell_index] = [i - start + 1 for i in cells.get(cell_index, []) if i >= start]
