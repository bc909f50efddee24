"""Finds a Plotly, Vega, Bokeh or Mermaid chart in an output. Our script then draws it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from html import escape
from typing import Any

from .parts import LATER, Bundle, Drawing, Part, note, text_of
from .renderers import bokeh_files

_PLOTLY = "application/vnd.plotly.v1+json"
_VEGA = re.compile(r"application/vnd\.vega(lite)?\.v\d+[+.]json")
_BOKEH = "application/vnd.bokehjs_exec.v0+json"
_MAP = re.compile(r"choropleth.*|.*(geo|map|mapbox)")
_ONLINE = "A chart loads a map or data from the network, so it may be missing or empty."
_NEEDS_SCRIPTS = (
    "It needs scripts, which are off here. "
    "Open the report in a browser, or press Trust HTML in JupyterLab's viewer."
)
# What these libraries display only to load themselves, or as a place to draw in.
_SET_UP = re.compile(
    r"""class="bk-notebook-logo"|\A\s*<div [^>]*data-root-id=[^>]*></div>\s*\Z"""
    r"|\A\s*<script[^>]*>\s*window\.PlotlyConfig"
)


def draw_charts(bundle: Bundle, drawing: Drawing) -> list[Part] | None:
    """None if it is some other output."""
    html = text_of(bundle.get("text/html", ""))
    if _PLOTLY in bundle:
        return [plotly_chart(bundle[_PLOTLY], drawing)]
    if mime := next(filter(_VEGA.fullmatch, bundle), None):
        spec = bundle[mime]
        return [_vega_chart(json.loads(spec) if isinstance(spec, str) else spec, drawing)]
    if "text/vnd.mermaid" in bundle:
        return [diagram(text_of(bundle["text/vnd.mermaid"]), drawing)]
    if _BOKEH in bundle:
        script = text_of(bundle.get("application/javascript", ""))
        for documents, *_ in _values_after(r"docs_json = ", script):
            return [_bokeh_chart(each, drawing) for each in documents.values()]
    found = [
        plotly_chart({"data": values[1], "layout": values[2]}, drawing)
        for values in _values_after(r"Plotly\.newPlot\(", html)
        if len(values) > 2
    ]
    if "vegaEmbed" in html:  # Altair's page for a notebook, and the one that it saves.
        specs = _values_after(r"\}\)\((?=\{)|var spec = ", html)
        found += [_vega_chart(spec, drawing) for spec, *_ in specs if "$schema" in spec]
    is_set_up = "application/vnd.bokehjs_load.v0+json" in bundle or _SET_UP.search(html)
    return found or ([] if is_set_up else None)


def plotly_chart(figure: dict[str, Any], drawing: Drawing) -> Part:
    types = {trace.get("type", "") for trace in figure.get("data", [])} - {"heatmap", "treemap"}
    title = figure.get("layout", {}).get("title")
    return _chart("plotly", figure, title, any(map(_MAP.fullmatch, types)), drawing)


def diagram(text: str, drawing: Drawing) -> Part:
    return _chart("mermaid", text, None, False, drawing)


def _vega_chart(spec: dict[str, Any], drawing: Drawing) -> Part:
    layout = json.dumps({name: value for name, value in spec.items() if name != "datasets"})
    return _chart("vega", spec, spec.get("title"), '"url": "' in layout, drawing)


def _bokeh_chart(document: dict[str, Any], drawing: Drawing) -> Part:
    if not bokeh_files(drawing.bokeh_folder):
        return drawing.left_out("A Bokeh chart is left out, since Bokeh is no longer installed.")
    title = document["roots"][0].get("attributes", {}).get("title") or {}
    is_online = "TileSource" in json.dumps(document)
    return _chart("bokeh", document, title.get("attributes"), is_online, drawing)


def _chart(renderer: str, chart: Any, title: Any, is_online: bool, drawing: Drawing) -> Part:
    if drawing.is_live:
        return drawing.left_out(LATER)
    drawing.renderers |= {renderer, "charts"}
    title = title.get("text") if isinstance(title, dict) else title
    name = f"Chart: {re.sub('<[^>]*>', ' ', title)}" if isinstance(title, str) else "Chart"
    data = escape(json.dumps(chart, ensure_ascii=False), quote=False).replace("'", "&#39;")
    stand_in = note(f"{name}. {_NEEDS_SCRIPTS}")
    html = (
        f'<figure class="ja-chart" aria-label="{escape(name)}" data-renderer="{renderer}" '
        f"data-chart='{data}'>{stand_in}</figure>"
    )
    return Part("html", html + (drawing.fault(_ONLINE) if is_online else ""), f"[{name}]")


def _values_after(opening: str, script: str) -> Iterator[list[Any]]:
    """The JSON values, parted by commas, that follow each `opening` in JavaScript."""
    gap = re.compile(r"[\s,]*")
    for found in re.finditer(opening, script):
        values, at = [], found.end()
        with suppress(ValueError):
            while space := gap.match(script, at):
                value, at = json.JSONDecoder().raw_decode(script, space.end())
                values.append(value)
        if values:
            yield values
