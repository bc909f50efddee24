"""A conversation as a notebook: cells to read, and in its metadata the messages to go on from."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from nbformat import from_dict, v4
from pydantic_ai import messages as parts
from pydantic_ai.messages import ModelMessage, ModelMessagesTypeAdapter

from ...worker.redaction import Redactor
from .prose import disarmed, fenced

MAX_SHOWN_CHARACTERS = 4000
_OURS = "jupyter_automation"

Cell = dict[str, Any]


class Transcript:
    def __init__(self, earlier: Path | None, redact: Redactor) -> None:
        self.notebook, self._redact = v4.new_notebook(), redact
        self.history: list[ModelMessage] = []
        self._earlier_cells: list[Cell] = []
        if earlier:
            saved = json.loads(earlier.read_bytes())
            messages = json.dumps(saved["metadata"][_OURS]["messages"])
            self.history = ModelMessagesTypeAdapter.validate_json(messages)
            self._earlier_cells = saved["cells"]

    def update(
        self,
        new: Sequence[ModelMessage],
        python_outputs: Mapping[str, list[dict[str, Any]]],
        ending: str | None = None,
    ) -> None:
        cells = [cell for message in new for cell in _cells(message, python_outputs)]
        cells += [_markdown(f"**Not finished.** {ending}")] * bool(ending)
        messages = json.loads(ModelMessagesTypeAdapter.dump_json([*self.history, *new]))
        shown = [each for cell in self._redact(cells) for each in _disarmed(cell)]
        self.notebook.cells = from_dict(self._earlier_cells + shown)
        self.notebook.metadata[_OURS] = {"messages": self._redact(messages)}


def _cells(message: ModelMessage, outputs: Mapping[str, list[dict[str, Any]]]) -> Iterator[Cell]:
    for part in message.parts:
        match part:
            case parts.UserPromptPart(content=content):
                text, *data = [content] if isinstance(content, str) else map(str, content)
                yield _markdown("\n\n".join(["### Prompt", text, *map(_fenced, data)]))
            case parts.TextPart(content=text) if text.strip():
                yield _markdown(f"### {getattr(message, 'model_name', None) or 'Model'}\n\n{text}")
            case parts.ThinkingPart(content=text) if text.strip():
                yield _markdown(f"*Thinking*\n\n{_fenced(text)}")
            case parts.ToolCallPart(tool_call_id=call_id) if call_id in outputs:
                cell = v4.new_code_cell(part.args_as_dict()["code"])
                yield {**cell, "outputs": outputs[call_id]}
            case parts.ToolCallPart():
                yield _markdown(f"*Tool call*\n\n{_fenced(f'{part.tool_name} {part.args or {}}')}")
            case parts.ToolReturnPart() if part.tool_call_id not in outputs:
                yield _markdown(f"*Its result*\n\n{_fenced(part.model_response_str())}")
            case parts.RetryPromptPart():
                yield _markdown(f"*Asked to try again*\n\n{_fenced(part.model_response())}")


def _markdown(text: str) -> Cell:
    return dict(v4.new_markdown_cell(text))


def _disarmed(cell: Cell) -> list[Cell]:
    """After redaction, which would not know a secret that had been escaped."""
    return (
        [*map(_markdown, disarmed(cell["source"]))] if cell["cell_type"] == "markdown" else [cell]
    )


def _fenced(text: str) -> str:
    if (more := len(text) - MAX_SHOWN_CHARACTERS) > 0:
        text = f"{text[:MAX_SHOWN_CHARACTERS]}\n[and {more} more characters]"
    return fenced(text)
