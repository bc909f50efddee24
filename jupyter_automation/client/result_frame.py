"""A run's output in a cell: in a frame with no scripts and no network, as the widgets show it."""

from html import escape

from ..model.results import Result, ResultPart
from .displays import ending_of

_HEAD = """\
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
  body { font: 13px/1.5 system-ui, sans-serif; background: white; color: black }
  img { display: block; max-width: 100% }
  pre { white-space: pre-wrap }
  table { border: 0; border-collapse: collapse }
  th, td { border: 0; border-bottom: 1px solid #ddd; padding: 4px 8px; text-align: right }
</style>"""


def framed(result: Result) -> str:
    ending = ResultPart(kind="text", content=ending_of(result))
    page = _HEAD + "".join(map(_markup, [ending, *result.parts]))
    style = "width: 100%; height: 32em; border: 1px solid #8884; resize: vertical"
    return f'<iframe sandbox title="Result" style="{style}" srcdoc="{escape(page)}"></iframe>'


def _markup(part: ResultPart) -> str:
    if part.kind == "image":
        return f'<img src="{escape(part.content)}" alt="An image in the output">'
    return part.content if part.kind == "html" else f"<pre>{escape(part.content)}</pre>"
