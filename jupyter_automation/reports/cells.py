"""Walks through a notebook's cells: for the pane, for a page with code, or for readers."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator
from html import escape
from typing import Any

from .keepsakes import METADATA
from .outputs import bundle_of, draw_output, plain_text
from .parts import Bundle, Drawing, Part, text_of

Notebook = dict[str, Any]
Cell = dict[str, Any]


def drawing_of(notebook: Notebook, **options: Any) -> Drawing:
    metadata = notebook.get("metadata", {})
    kept = metadata.get(METADATA, {})
    widgets = metadata.get("widgets", {}).get("application/vnd.jupyter.widget-state+json", {})
    return Drawing(
        images=dict(kept.get("images", {})),
        widgets=widgets.get("state", {}),
        folder=kept.get("folder", ""),
        bokeh_folder=kept.get("bokeh_folder"),
        **options,
    )


def bundles_of(cell: Cell, drawing: Drawing) -> Iterator[Bundle]:
    """Its prose or its outputs. Draw them before the next cell's, whose attachments differ."""
    for name, forms in cell.get("attachments", {}).items():
        for mime, data in forms.items():
            drawing.images[f"attachment:{name}"] = f"data:{mime};base64,{text_of(data)}"
    if cell["cell_type"] == "markdown":
        yield {"text/markdown": text_of(cell["source"])}
    for output in cell.get("outputs", []):
        yield bundle_of(output, drawing)


def draw_document(notebook: Notebook, drawing: Drawing, root: str) -> tuple[list[str], list[str]]:
    """The HTML of each part, and a warning for each thing that could not be drawn."""
    pieces, warnings, position = list[str](), list[str](), 0
    language = notebook["metadata"].get("language_info", {}).get("name", "python")
    for cell in notebook["cells"]:
        tags = {tag.replace("_", "-") for tag in cell["metadata"].get("tags", [])}
        position += "injected-parameters" not in tags
        is_prose = cell["cell_type"] == "markdown"
        if "remove-cell" in tags or (is_prose and "remove-input" in tags):
            continue
        if not (is_prose or drawing.is_for_readers or "remove-input" in tags):
            pieces.append(_code(cell, language))
        if is_prose or "remove-output" not in tags:
            for bundle in bundles_of(cell, drawing):
                pieces += map(_as_html, draw_output(bundle, drawing))
            pieces += [] if drawing.is_for_readers else _tracebacks(cell)
        warnings += [f"Cell {position}: {fault}" for fault in dict.fromkeys(drawing.faults)]
        drawing.faults.clear()
    return [*map(path_hider(root) if drawing.is_for_readers else str, pieces)], warnings


def path_hider(root: str) -> Callable[[str], str]:
    """Leaves of a path only what follows the workspace, the home folder or the temporary one."""
    places = {tempfile.gettempdir(): "…", os.path.expanduser("~"): "~", root: "."}
    named = sorted((each for each in places if len(each) > 3), key=len, reverse=True)
    pattern = re.compile(rf"(?<![\w.+/-])({'|'.join(map(re.escape, named))})(?![\w+-])([/\\]?)")

    def shorten(found: re.Match[str]) -> str:
        return "" if found[1] == root and found[2] else places[found[1]] + found[2]

    return lambda text: pattern.sub(shorten, text) if any(n in text for n in named) else text


def _as_html(part: Part) -> str:
    if part.kind == "image":
        return f'<img src="{escape(part.content)}" alt="">'
    return part.content if part.kind == "html" else f"<pre>{escape(part.content)}</pre>"


def _code(cell: Cell, language: str) -> str:
    from pygments import highlight  # Readers see no code, and need not wait for these.
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import find_lexer_class_by_name
    from pygments.util import ClassNotFound

    try:
        lexer = find_lexer_class_by_name(language if cell["cell_type"] == "code" else "text")
    except ClassNotFound:
        lexer = find_lexer_class_by_name("text")
    formatter = HtmlFormatter(nowrap=True, noclasses=True, style="xcode")  # It marks no errors.
    code = highlight(text_of(cell["source"]), lexer(), formatter)
    return f'<pre class="ja-code">{code}</pre>' if code.strip() else ""


def _tracebacks(cell: Cell) -> Iterator[str]:
    for output in cell.get("outputs", []):
        if output["output_type"] == "error":
            text = "\n".join(output["traceback"]) or f"{output['ename']}: {output['evalue']}"
            yield f'<pre class="ja-error">{escape(plain_text(text))}</pre>'
