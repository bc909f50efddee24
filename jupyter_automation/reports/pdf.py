"""A report on A4, with its title, its date and the page's number at the foot."""

from base64 import b64decode
from html import escape

from .chromium import Chromium
from .page import Page

TEXT_WIDTH = 672  # In pixels, between the margins that page.css sets.


def pdf_of(page: Page, chromium: Chromium) -> tuple[bytes, list[str]]:
    faults = chromium.show(page.as_html(), TEXT_WIDTH)
    chromium.evaluate("fitTables(); fitCharts()")
    foot = (
        '<div style="display:flex;width:100%;margin:0 16mm 3mm;font:8pt sans-serif;color:#666">'
        f'<span style="flex:1">{escape(page.title[:90])} · {page.day}</span>'
        '<span>Page <span class="pageNumber"></span> of <span class="totalPages"></span></span>'
        "</div>"
    )
    printed = chromium.call(
        "Page.printToPDF",
        preferCSSPageSize=True,
        printBackground=True,
        displayHeaderFooter=True,
        headerTemplate="<span></span>",
        footerTemplate=foot,
        generateDocumentOutline=True,
    )
    return b64decode(printed["data"]), faults
