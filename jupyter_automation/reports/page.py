"""One HTML file that holds all that it shows."""

import re
from dataclasses import dataclass
from datetime import date
from html import escape
from uuid import uuid4

from .cells import Notebook, draw_document, drawing_of, path_hider
from .markup import parse
from .orders import Heading
from .parts import Drawing, note
from .renderers import renderer, static


@dataclass
class Page:
    title: str
    day: str
    pieces: list[str]
    warnings: list[str]
    drawing: Drawing

    def as_html(self, body: str | None = None) -> str:
        """Unless the notebook's scripts are to run, it can load nothing and runs only ours."""
        is_sealed, nonce = not self.drawing.runs_scripts, uuid4().hex
        names = sorted(self.drawing.renderers | ({"charts"} if is_sealed else set()))
        needed = [renderer(name, self.drawing.bokeh_folder) for name in names]
        scripts = [each.script for each in needed if each.script]
        policy = (
            "default-src 'none'; img-src data: blob:; font-src data:; style-src 'unsafe-inline'; "
            f"script-src 'nonce-{nonce}' 'unsafe-eval'"  # Plotly's WebGL needs that.
        )
        head = [
            '<!doctype html><html><head><meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{policy}">' * is_sealed,
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{escape(self.title)}</title>",
            f"<style>{static('page.css')}{''.join(each.style for each in needed)}</style>",
            *(f'<script nonce="{nonce}">{script}</script>' for script in scripts),
        ]
        return f"{''.join(head)}</head><body><main>{body or self.body}</main></body></html>"

    @property
    def body(self) -> str:
        return "\n".join(self.pieces)


def page_of(notebook: Notebook, heading: Heading, root: str, **options: bool) -> Page:
    drawing = drawing_of(notebook, **options)
    pieces, warnings = draw_document(notebook, drawing, root)
    trees = [parse(piece) for piece in pieces if piece]  # Which closes what an output left open.
    for tree in trees:
        for element in tree.find_all(["meta", "base", "title"]):
            if not element.find_parent("svg"):
                element.extract()
        for element in tree.find_all(re.compile("^h[1-6]$"), id=False):
            element["id"] = element.get_text().strip().replace(" ", "-")
    when = date.fromisoformat(heading["date"])
    day = f"{when.day} {when:%B %Y}"
    lines = f'<p class="ja-date">{day}</p>'
    if ending := heading.get("ending"):
        lines += note(path_hider(root)(f"This is incomplete, as the run did not succeed: {ending}"))
    first = trees[0].find(True) if trees else None
    if first and first.name == "h1":
        title = first.get_text()
        first.insert_after(parse(lines))
    else:
        title = heading["title"]
        trees.insert(0, parse(f"<h1>{escape(title)}</h1>{lines}"))
    pieces = [f'<div class="ja-part">{tree}</div>' for tree in trees]
    return Page(title, day, pieces, warnings, drawing)
