"""What a notebook is drawn into, and what the drawing of one output needs of the others."""

from dataclasses import dataclass, field
from html import escape
from typing import Any, Literal, NamedTuple

Bundle = dict[str, Any]  # One output, by MIME type.

LATER = "This output is drawn when the run has ended."
_NOTE_STYLE = "margin:8px 0;padding:4px 10px;border-left:3px solid #d9a400;font-size:13px"


class Part(NamedTuple):
    kind: Literal["text", "html", "image"]
    content: str
    text: str | None = None  # For html: the same without markup, if it is known.


@dataclass
class Drawing:
    images: dict[str, str] = field(default_factory=dict)  # Data URLs, by the path as written.
    widgets: dict[str, Any] = field(default_factory=dict)
    folder: str = ""  # Of the source notebook, from the workspace's root.
    bokeh_folder: str | None = None
    is_for_readers: bool = False
    runs_scripts: bool = False  # The notebook's own. Only a saved page does.
    is_live: bool = False  # The run goes on, so charts and images from files must wait.
    markdown_room: float = float("inf")  # What comes later is shown as text.
    renderers: set[str] = field(default_factory=set)  # That the parts so far need.
    faults: list[str] = field(default_factory=list)  # What could not be drawn.

    def fault(self, sentence: str) -> str:
        """Records it, and gives the note that stands in its place."""
        self.faults.append(sentence)
        return note(LATER if self.is_live else sentence)

    def left_out(self, sentence: str) -> Part:
        return Part("html", self.fault(sentence), sentence)


def note(sentence: str) -> str:
    return f'<p class="ja-note" style="{_NOTE_STYLE}">{escape(sentence)}</p>'


def text_of(value: Any) -> str:
    """JupyterLab saves text as a list of lines."""
    return value if isinstance(value, str) else "".join(value)
