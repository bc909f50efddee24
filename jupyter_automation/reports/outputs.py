"""Draws one output, in the richest of its forms."""

import json
import re
from base64 import b64encode
from collections.abc import Iterator
from html import escape
from typing import Any

from ..exchange.markup import TERMINAL_CODES
from .charts import draw_charts, plotly_chart
from .formulas import with_formulas
from .markup import made_whole
from .parts import Bundle, Drawing, Part, text_of
from .prose import draw_markdown

IMAGES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif", "image/webp")
_WIDGET = "application/vnd.jupyter.widget-view+json"
_SIZE = "size"  # No MIME type: the width that an image asks for.
# What a cell that ends with a call to matplotlib leaves, and any object with no form of its own.
_LEFTOVER = re.compile(r"(\W|array)*(<[^\n]* at 0x\w+>|<Axes|<Figure|Text\(|<\w+Container)")


def bundle_of(output: dict[str, Any], drawing: Drawing) -> Bundle:
    """Empty if there is nothing to show."""
    if output["output_type"] == "stream":
        is_hidden = drawing.is_for_readers and output.get("name") == "stderr"
        return {} if is_hidden else {"text/plain": output["text"]}
    bundle: Bundle = output.get("data", {})
    is_plain = bundle.keys() == {"text/plain"}
    if drawing.is_for_readers and is_plain and _LEFTOVER.match(text_of(bundle["text/plain"])):
        return {}
    sizes = [output.get("metadata", {}).get(mime) for mime in IMAGES]
    size = next((each for each in sizes if isinstance(each, dict) and "width" in each), None)
    return {**bundle, _SIZE: size["width"]} if size else bundle


def draw_output(bundle: Bundle, drawing: Drawing) -> list[Part]:
    try:
        if not bundle:
            return []
        if _WIDGET in bundle:
            return list(_widget(bundle[_WIDGET]["model_id"], drawing))
        charts = draw_charts(bundle, drawing)
        return [_richest(bundle, drawing)] if charts is None else charts
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return [drawing.left_out("An output is left out, since it is not well formed.")]


def _richest(bundle: Bundle, drawing: Drawing) -> Part:
    html, plain = (text_of(bundle.get(mime, "")) for mime in ("text/html", "text/plain"))
    image = next((mime for mime in IMAGES if mime in bundle), None)
    if html and not (image and "<script" in html):
        return Part("html", made_whole(html, drawing, has_formulas=True), plain or None)
    if "text/markdown" in bundle:
        return draw_markdown(text_of(bundle["text/markdown"]), drawing)
    if "text/latex" in bundle and (latex := text_of(bundle["text/latex"])):
        return Part("html", f"<p>{with_formulas(latex, drawing)}</p>", latex)
    if image:
        return _image(image, text_of(bundle[image]), bundle.get(_SIZE))
    if "application/json" in bundle:
        return Part("text", json.dumps(bundle["application/json"], indent=2, ensure_ascii=False))
    if script := text_of(bundle.get("application/javascript", "")).replace("</", r"<\/"):
        start = "<div></div><script>var element = document.currentScript.previousSibling;\n"
        return Part("html", made_whole(f"{start}{script}</script>", drawing), "[A script]")
    others = [mime for mime in bundle if mime != "text/plain"]
    if others and re.fullmatch(r"(?s)|<.*>", plain):
        return drawing.left_out(f"An output of the type {others[0]} cannot be drawn here.")
    return Part("text", plain_text(plain))


def plain_text(text: str) -> str:
    return TERMINAL_CODES.sub("", text)


def _image(mime: str, content: str, width: Any = None) -> Part:
    data = b64encode(content.encode()).decode() if "svg" in mime else content
    address = f"data:{mime};base64,{data}"
    if not width:
        return Part("image", address)
    return Part(
        "html", f'<img src="{escape(address)}" width="{escape(str(width))}" alt="">', "[image]"
    )


def _widget(model_id: str, drawing: Drawing) -> Iterator[Part]:
    """As it stood when the run ended."""
    model = drawing.widgets.get(model_id.removeprefix("IPY_MODEL_"), {})
    name, state = model.get("model_name", "").removesuffix("Model"), model.get("state", {})
    if "children" in state:
        for child in state["children"]:
            yield from _widget(child, drawing)
    elif name == "Output":
        for output in state["outputs"]:
            yield from draw_output(bundle_of(output, drawing), drawing)
    elif name in ("HTML", "HTMLMath"):
        yield from draw_output({"text/html": state["value"]} if state["value"] else {}, drawing)
    elif name == "Image" and model.get("buffers") and state["format"] not in ("url", "svg+xml"):
        yield _image(f"image/{state['format']}", model["buffers"][0]["data"], state["width"])
    elif figure := {
        part: state[key]
        for part in ("data", "layout")
        for key in (f"_{part}", f"_widget_{part}")
        if key in state and "_py2js_restyle" in state and not model.get("buffers")
    }:
        yield plotly_chart(figure, drawing)
    elif model.get("model_module") != "@jupyter-widgets/controls":
        yield drawing.left_out("A widget is left out, since it needs a live kernel.")
    elif (value := _value_of(state)) is not None and not name.endswith(("Progress", "Password")):
        yield Part(
            "text", ": ".join(filter(None, [state.get("description", "").rstrip(":"), value]))
        )


def _value_of(control: dict[str, Any]) -> str | None:
    if (chosen := control.get("index")) is not None:
        indexes = chosen if isinstance(chosen, list) else [chosen]
        return ", ".join(control["_options_labels"][index] for index in indexes)
    return None if control.get("value") is None else str(control["value"])
