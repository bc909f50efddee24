"""Markdown that we did not write, made to show as written and to load nothing.

A model that was misled could put what it has read into an image's address, for a viewer to fetch.
Viewers disagree on where code begins and ends, so code is left as it is only if it would be
harmless as prose too.
"""

import re
from collections.abc import Iterator
from functools import partial
from html import unescape

from markdown_it import MarkdownIt

from ...exchange.markup import DOLLAR

_BLOCKS = MarkdownIt("commonmark", {"html": False}).disable("inline")
_COULD_LOAD = re.compile(
    r"""
      !\[
    | <[a-z][\w-]*[\s/] (?s:.*=|[^`~]*\Z)           # A tag with attributes, or room for them.
    | <(?:script|style|textarea|pre|code|kbd)\b     # After these, text is taken for HTML.
    | ^[^a-z`\n]* <[a-z/!?]                         # So it is after a tag that starts a line.
    | (?:```|~~~) .* (?:mermaid|&)                  # A diagram can hold images.
    """,
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
# JupyterLab leaves a formula's quotes as they are, so in a link's address one can start a style.
_STYLED = re.compile(r"style.*url\s*\(", re.IGNORECASE | re.DOTALL)
_INLINE = re.compile(
    r"""
      (?P<kept> \\[\\`] | <https?://[^\s<>`$!]+> | (?:(?<=[^\s>])|(?<=[a-z|]\ )) <br\ ?/?> )
    | (?P<span> (?P<ticks>`++) (?P<code>(?:.|\n(?!\s*\n|.*```))+?) (?<!`)(?P=ticks)(?!`) )
    | (?P<address> \bhttps?://[^\s<>`\\\[\]]+? (?=[\s<>`\\\[\]]|!\[|\Z) )
    | (?P<formula> \$\$ [^$`"]+ \$\$
        | \$ (?! \s | [\d.]+[a-z]?[,\s/-] [^$\\^_=+{]* \$ )     # A price, and then words.
          [^$`"\n]+ (?<![\s(\\]) \$ (?!\w) )
    | (?P<dollar> \\?\$ )
    | \\? (?P<markup> (?<=!)\[ | <(?=[a-z/!?]) | ~(?=~~) | `++ )
    """,
    re.VERBOSE | re.IGNORECASE,
)


def disarmed(text: str) -> Iterator[str]:
    """As cells. A block that could load something gets its own, where it can only be code."""
    lines = re.split(r"\r\n?|\n", text)
    is_styled = bool(_STYLED.search(unescape(text.replace("\\", ""))))
    cell, done = list[str](), 0
    for block in _BLOCKS.parse(text):
        if block.type in ("fence", "code_block") and block.map:
            start, end = block.map
            if start > done:
                cell.append(_prose(lines[done:start], is_styled))
            written, done = "\n".join(lines[start:end]), end
            if is_styled or _COULD_LOAD.search(written):
                yield from _unless_blank(cell)
                language = re.sub(r"(?i)^mermaid.*|[^\w+#-].*", "", block.info.strip())
                yield fenced(block.content.removesuffix("\n"), language)
                cell = []
            else:
                cell.append(written)
    yield from _unless_blank([*cell, _prose(lines[done:], is_styled)] if lines[done:] else cell)


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}"


def _unless_blank(pieces: list[str]) -> list[str]:
    text = "\n".join(pieces)
    return [text] if text.strip() else []


def _prose(lines: list[str], is_styled: bool) -> str:
    text = _INLINE.sub(partial(_inline, is_styled), "\n".join(lines))
    return text.replace('"', "&#34;") if is_styled else text


def _inline(is_styled: bool, found: re.Match[str]) -> str:
    match found.lastgroup:
        case "span" if is_styled or _COULD_LOAD.search(found[0]):
            return f"<code>{_escaped(found['code'])}</code>"
        case "address":
            return found[0].replace("$", "%24")
        case "formula":  # TeX ignores these spaces.
            return re.sub(r"<(?!\s)|!(?=\[)|~(?=~)", r"\g<0> ", found[0])
        case "dollar":
            return DOLLAR
        case "markup":
            return _escaped(found["markup"])
    return found[0]


def _escaped(text: str) -> str:
    return re.sub(r"[^a-zA-Z0-9 ]", lambda each: f"&#{ord(each[0])};", text)
