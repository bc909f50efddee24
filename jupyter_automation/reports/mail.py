"""A report as a mail's body: styles inline, no script, and pictures for what mail cannot draw."""

import re
from base64 import b64decode
from contextlib import suppress

import css_inline
from bs4 import Tag

from .chromium import Chromium, ChromiumError
from .markup import parse
from .page import Page
from .parts import note
from .renderers import static

WIDTH = 640
MAX_HTML_BYTES = 95_000  # Gmail cuts a mail at 102,000.
MAX_PICTURES = 60
MAX_PICTURE_BYTES = 4 * 2**20  # Of all together.
_DRAWN = ".ja-chart, math, svg:not(svg svg), img[src^='data:image/svg']"
_BITMAP = re.compile(r"data:image/(png|jpeg|gif|webp);base64,")
_NOT_IN_MAIL = ["script", "iframe", "object", "embed", "link", "form", "video", "audio", "input"]
_SEE_ATTACHED = "See the attached report."


class Mail:
    def __init__(self, page: Page) -> None:
        self.warnings: list[str] = []
        self._page, self._tree, self._end = page, parse(page.body), ""
        self._pictures: dict[str, bytes] = {}
        self._is_whole = True

    def files(self, chromium: Chromium | None) -> dict[str, bytes]:
        """The pictures, then the body: as `mail`, or as `partial_mail` if it lacks something."""
        for element in self._tree.find_all(_NOT_IN_MAIL):
            element.extract()
        if chromium:
            try:
                self._photograph(self._tree.select(_DRAWN)[:MAX_PICTURES], chromium)
            except ChromiumError as error:
                self.warnings.append(f"Its charts and formulas are not pictured. {error}")
        for element in self._tree.select(_DRAWN):
            self._leave_out(element)
        for image in self._tree.select("img[src^='data:']"):
            self._attach(image, has_room=chromium is not None)
        html = self._within_limit()
        pictures = {name: data for name, data in self._pictures.items() if f"cid:{name}" in html}
        return pictures | {
            "mail" if self._is_whole else "partial_mail": html.encode(errors="replace")
        }

    def _photograph(self, elements: list[Tag], chromium: Chromium) -> None:
        if not elements:
            return
        for element in elements:
            element["data-picture"] = ""
        self.warnings += chromium.show(self._page.as_html(str(self._tree)), WIDTH, scale=2)
        chromium.resize(WIDTH, chromium.evaluate("fitCharts()"), scale=2)
        for element, box in zip(elements, chromium.evaluate("placesOfPictures()"), strict=True):
            if not (box["width"] and box["height"]):  # A hidden icon.
                element.extract()
                continue
            shot = chromium.call("Page.captureScreenshot", clip=box | {"scale": 1})["data"]
            picture = self._tree.new_tag("img", src=f"data:image/png;base64,{shot}")
            picture["width"] = str(round(box["width"]))
            picture["alt"] = _name_of(element)
            if element.name == "math":
                picture["class"] = f"ja-math-{element.get('display')}"
            element.replace_with(picture)

    def _leave_out(self, element: Tag) -> None:
        self._is_whole = False
        if element.name == "math":
            element.replace_with(self._tree.new_tag("code", string=_name_of(element)))
        else:
            element.replace_with(parse(note(f"{_name_of(element)}. {_SEE_ATTACHED}")))

    def _attach(self, image: Tag, has_room: bool) -> None:
        source, content = str(image["src"]), b""
        if kind := _BITMAP.match(source):
            with suppress(ValueError):
                content = b64decode(source[kind.end() :])
        used = sum(map(len, self._pictures.values()))
        if not (kind and content and has_room) or used + len(content) > MAX_PICTURE_BYTES:
            self._leave_out(image)
            return
        name = f"picture-{len(self._pictures) + 1}.{kind[1]}"
        self._pictures[name], image["src"] = content, f"cid:{name}"
        # Outlook knows no max-width.
        own_width = int.from_bytes(content[16:20]) if kind[1] == "png" else WIDTH
        width = str(image.get("width") or own_width).removesuffix("px")
        if width.isdecimal():
            image["width"] = str(min(int(width), WIDTH))

    def _within_limit(self) -> str:
        """Long tables and texts are shortened first. Only then does the end go."""
        rows = 256
        while len((html := self._inlined()).encode(errors="replace")) > MAX_HTML_BYTES:
            if self._is_whole:
                self.warnings.append("The report is too long for a mail, so it was shortened.")
            self._is_whole = False
            if (rows := rows // 2) >= 8:
                self._shorten(rows)
                continue
            parts = self._tree.find_all(class_="ja-part", recursive=False)
            for part in parts[len(parts) * 3 // 4 :]:
                part.extract()
            self._end = note(f"There is more. {_SEE_ATTACHED}")
        return html

    def _shorten(self, most: int) -> None:
        for table in self._tree.find_all("table"):
            if extra := table.find_all("tr")[most:]:
                for row in reversed(extra):
                    row.extract()
                if not table.has_attr("data-cut"):
                    table["data-cut"] = ""
                    table.insert_after(parse(note(f"The table has more rows. {_SEE_ATTACHED}")))
        for block in self._tree.find_all("pre"):
            if len(text := block.get_text()) > most * 100:
                block.string = f"{text[: most * 100]}\n… {_SEE_ATTACHED}"

    def _inlined(self) -> str:
        html = (
            '<!doctype html><html><head><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f'<style>{static("mail.css")}</style></head><body><div class="ja-mail">'
            f"{self._tree}{self._end}</div></body></html>"
        )
        tree = parse(css_inline.inline(html, load_remote_stylesheets=False))
        for element in tree.find_all():
            element.attrs = {
                name: re.sub(r"(?<=[:;]) |;$", "", str(value)) if name == "style" else value
                for name, value in element.attrs.items()
                if not re.match("class|id|on|data-", name)
            }
        return re.sub(r"\s+(?=</?t[dhr]\b)", "", str(tree))


def _name_of(element: Tag) -> str:
    return str(
        element.get("aria-label") or element.get("alttext") or element.get("alt") or "Picture"
    )
