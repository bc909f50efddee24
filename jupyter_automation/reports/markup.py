"""Makes HTML stand without the notebook's folder, and says what it would need a network for."""

import posixpath
import re
from typing import TYPE_CHECKING
from urllib.parse import unquote

from .formulas import FORMULA, with_formulas
from .parts import Drawing

if TYPE_CHECKING:
    from bs4 import BeautifulSoup, Tag

_REACHES_OUT = re.compile(
    r"""<(?:script|iframe)\b | \bsrc=(?!["']?data:) | \bhref=(?!["']?(?:https?:|mailto:|\#))""",
    re.VERBOSE | re.IGNORECASE,
)
_HOST = re.compile(r"(?:https?:)?//(?:[^/@]*@)?([\w.-]+)", re.IGNORECASE)
_LOADS_CODE = re.compile(
    r"""(?:\bimport\b[^;\n]{0,200}?|\bsrc\s*=\s*)["'](?:https?:)?//|\brequire(?:js)?[.(]"""
)
_NO_FORMULAS = ["code", "pre", "script", "style", "textarea", "svg", "math"]


def parse(html: str) -> "BeautifulSoup":
    import warnings

    from bs4 import BeautifulSoup, ParserRejectedMarkup, UnusualUsageWarning  # Slow to import.

    warnings.simplefilter("ignore", UnusualUsageWarning)
    try:
        return BeautifulSoup(html, "html.parser")
    except ParserRejectedMarkup:  # Python's parser takes `<![` only before a few words.
        return BeautifulSoup(html.replace("<![", "&lt;!["), "html.parser")


def made_whole(html: str, drawing: Drawing, *, has_formulas: bool = False) -> str:
    """Most HTML needs nothing, and is not even parsed."""
    has_formulas = has_formulas and bool(re.search(r"\$[^$<>]+\$|\\[(\[]|\\begin", html))
    if not (has_formulas or _REACHES_OUT.search(html)):
        return html
    tree = parse(html)
    for image in tree.select("img[src]"):
        _embed(image, drawing)
    for link in tree.select("a[href]"):
        _aim(link, drawing)
    for text in tree.find_all(string=FORMULA) if has_formulas else ():
        if not text.find_parent(_NO_FORMULAS) and not text.find_parent(class_="tex2jax_ignore"):
            text.replace_with(parse(with_formulas(str(text), drawing)))
    lack = _what_it_lacks(tree, drawing)
    return str(tree) + (drawing.fault(lack) if lack else "")


def _embed(image: "Tag", drawing: Drawing) -> None:
    source = str(image["src"])
    path = unquote(re.split(r"[?#]", source)[0])
    if source.startswith("data:"):
        return
    if host := _HOST.match(source):
        sentence = f"An image comes from {host[1]}, so it is missing where there is no network."
        image.insert_after(parse(drawing.fault(sentence)))
    elif path in drawing.images:
        image["src"] = drawing.images[path]
    else:
        sentence = f"The image {posixpath.basename(path)} was not found, or is too large."
        image.replace_with(parse(drawing.fault(sentence)))


def _aim(link: "Tag", drawing: Drawing) -> None:
    """Only the result pane can follow a link to a file of the workspace."""
    address = str(link["href"])
    if not re.match(r"[a-zA-Z][\w+.-]*:|//|#|$", address):
        del link["href"]
        if not drawing.is_for_readers:
            path = posixpath.join(drawing.folder, unquote(re.split(r"[?#]", address)[0]))
            link["data-path"] = posixpath.normpath(path).lstrip("/")


def _what_it_lacks(tree: "BeautifulSoup", drawing: Drawing) -> str | None:
    if tree.select("iframe[src], video[src], audio[src], source[src]") and any(
        not str(each["src"]).startswith("data:") for each in tree.select(":not(img, script)[src]")
    ):
        return "An embedded page or recording is not part of the notebook, so it may be missing."
    scripts = [str(each) for each in tree.select("script:not([type*=json])")]
    scripts += [str(each["srcdoc"]) for each in tree.select("iframe[srcdoc]")]
    is_blank = not (tree.get_text(strip=True) or tree.find(["img", "svg"]))
    if scripts and not drawing.runs_scripts and (is_blank or tree.find("iframe")):
        return "An output is drawn by its own script, which is not run here."
    if any(map(_LOADS_CODE.search, scripts)):
        return "An output loads a script from the network, so it may be missing or incomplete."
    return None
