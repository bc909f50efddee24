"""TeX between JupyterLab's delimiters becomes MathML, which browsers set with no script."""

import re
from html import escape
from xml.etree.ElementTree import tostring

from .parts import Drawing

PATTERN = r"""
      (?<!\\)\$\$ (?P<display> (?:[^$]|\$(?!\$)){1,9000}?) \$\$
    | \\{1,2}\[ (?P<bracketed> (?=[^\[\]]{0,200}[\\^_=][^\]]) (?:(?!\\\[).){1,9000}?) \\{1,2}\]
    | (?P<whole> \\begin\{(?P<name>[a-zA-Z]+\*?)\} (?:(?!\\begin\{(?P=name)\}).){1,9000}?
        \\end\{(?P=name)\})
    | \\{1,2}\( (?P<round> (?=[^()]{0,200}[\\^_=][^)]) (?:(?!\\\().){1,2000}?) \\{1,2}\)
    | (?<!\\)\$ (?P<inline> (?:\\.|[^$\\\n`]|\n(?!\s*\n)){1,9000}+) \$(?!\d)  # Not a price.
"""
FLAGS = re.VERBOSE | re.DOTALL
FORMULA = re.compile(PATTERN, FLAGS)
_PRICES = re.compile(r"\d[\d.,]*[a-zA-Z]?[\s/,;-][^\\^_={]*(?<=[\s(A-Z])")
_WRAPPER = re.compile(r"\\(?:begin|end)\{(?:equation|displaymath)\*?\}|\\(?:nonumber|notag)\b")
_ALIGNED = re.compile(r"(\\(?:begin|end))\{(?:aligned|align|eqnarray\*?|gather(?:ed|\*)?)\}")


def is_formula(found: re.Match[str]) -> bool:
    """In "$5 in US$", the dollars are money."""
    return not _PRICES.fullmatch(found["inline"] or "")


def typeset(found: re.Match[str], drawing: Drawing) -> str:
    from latex2mathml.converter import convert_to_element  # Slow to import.

    inline = found["inline"] or found["round"]
    tex = inline or found["display"] or found["bracketed"] or found["whole"]
    try:
        plain = _ALIGNED.sub(r"\1{align*}", _WRAPPER.sub("", tex))
        math = convert_to_element(plain, display="inline" if inline else "block")
        for element in math.iter():
            if element.tag == "mi" and re.match(r"\\[a-zA-Z]", element.text or ""):
                raise ValueError("An unknown command.")
            for name in ("style", "href"):  # These could load something.
                element.attrib.pop(name, None)
    except Exception:  # It has a class for each way to go wrong.
        drawing.faults.append(f"The formula {' '.join(tex.split())[:60]} could not be typeset.")
        return f"<code>{escape(found[0])}</code> <small>(not typeset)</small>"
    drawing.renderers.add("math")
    math.set("alttext", tex.strip())
    return tostring(math, encoding="unicode").replace("&amp;#x", "&#x")


def with_formulas(text: str, drawing: Drawing) -> str:
    """Plain text, as HTML."""
    pieces, done = [], 0
    for found in filter(is_formula, FORMULA.finditer(text)):
        pieces += [escape(text[done : found.start()]), typeset(found, drawing)]
        done = found.end()
    return "".join(pieces) + escape(text[done:])
