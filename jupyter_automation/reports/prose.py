"""Markdown, as JupyterLab shows it."""

import re
from html import escape, unescape
from uuid import uuid4

import mistune

from ..exchange.markup import DOLLAR
from . import formulas
from .charts import diagram
from .markup import made_whole
from .parts import Drawing, Part

_IMAGE_DATA = re.compile(r";base64,[A-Za-z0-9+/=]++(?:\n[A-Za-z0-9+/=]{60,}+)*+")
_CODE_OR_FORMULA = re.compile(
    r"""(?P<code> ^[ >]*(?P<fence>```+|~~~+)[^`\n]*\n .*? (?:^[ >]*(?P=fence)|\Z)
        | (?P<ticks>`++) (?:[^\n]|\n(?!\s*\n)){1,2000}? (?P=ticks) ) |"""
    + formulas.PATTERN,
    formulas.FLAGS | re.MULTILINE,
)
_DIAGRAM = re.compile(r'<pre><code class="language-mermaid">([^<]*)</code></pre>')
to_html = mistune.create_markdown(
    renderer=mistune.HTMLRenderer(False, allow_harmful_protocols=["attachment:", "data:image/"]),
    plugins=["strikethrough", "footnotes", "table", "task_lists", "url"],
)


def draw_markdown(markdown: str, drawing: Drawing) -> Part:
    """Formulas go round mistune, which would misread them. So does the data of images."""
    mark, images, held = uuid4().hex, list[str](), list[re.Match[str]]()

    def hold_image(data: re.Match[str]) -> str:
        images.append(data[0])
        return f";base64,{mark}i{len(images) - 1}x"

    def hold_formula(found: re.Match[str]) -> str:
        if found["code"] or not formulas.is_formula(found):
            return found[0]
        held.append(found)
        return f"{mark}f{len(held) - 1}x"

    def put_back(found: re.Match[str]) -> str:
        if found[1]:
            return formulas.typeset(held[int(found[1])], drawing)
        return re.sub(formula, lambda each: escape(held[int(each[1])][0]), found[0])

    text = _IMAGE_DATA.sub(";base64,…", markdown).replace(DOLLAR, "$")
    if len(text) > drawing.markdown_room:
        return Part("text", text)
    drawing.markdown_room -= len(text)
    html = str(to_html(_CODE_OR_FORMULA.sub(hold_formula, _IMAGE_DATA.sub(hold_image, markdown))))
    if held:  # In code and in a tag, it was no formula after all.
        formula = rf"{mark}f(\d+)x"
        html = re.sub(rf"(?s)<code\b.*?</code>|<[^<>]*>|{formula}", put_back, html)
    html = made_whole(html, drawing)
    html = _DIAGRAM.sub(lambda found: diagram(unescape(found[1]), drawing).content, html)
    html = re.sub(rf";base64,{mark}i(\d+)x", lambda found: images[int(found[1])], html)
    return Part("html", html, text)
