"""Carries out the order in a folder, and leaves each file there as soon as it is drawn."""

import faulthandler
import json
import sys
from pathlib import Path

from ..exchange.files import write_atomically
from .chromium import Chromium, ChromiumError
from .orders import Order

MAX_WARNINGS = 10


class Work:
    def __init__(self, folder: Path) -> None:
        self._folder, self._warnings = folder, list[str]()
        self._order: Order = json.loads((folder / "order.json").read_text())
        self._chromium = Chromium(self._order["rendering"]["chromium"], folder)

    def do(self) -> None:
        order, kinds = self._order, self._order["kinds"]
        # In case whoever ordered it has gone.
        faulthandler.dump_traceback_later(order["rendering"]["seconds"] + 5, exit=True)
        with self._chromium as chromium:
            if "pdf" in kinds:
                chromium.start()  # It starts while the rest is imported and drawn.
            from .keepsakes import METADATA, add_keepsakes
            from .page import Page, page_of

            def page(**options: bool) -> Page:
                drawn = page_of(notebook, order["heading"], order["root"], **options)
                self._warn(drawn.warnings)
                return drawn

            notebook = json.loads(Path(order["root"], order["notebook"]).read_bytes())
            if METADATA not in notebook["metadata"]:
                add_keepsakes(notebook, Path(order["root"]), order["notebook"])
            if "html" in kinds:
                self._leave("html", page(runs_scripts=True).as_html())
            if kinds != ["html"]:  # It also stands in for what Chromium cannot draw.
                self._leave("report", page(is_for_readers=True, runs_scripts=True).as_html())
            if "pdf" in kinds:
                from .pdf import pdf_of

                pdf, faults = pdf_of(page(is_for_readers=True), chromium)
                self._warn(faults)
                self._leave("pdf", pdf)
            if {"mail", "plain_mail"} & {*kinds}:
                from .mail import Mail

                mail = Mail(page(is_for_readers=True))
                files = mail.files(chromium if "mail" in kinds else None)
                self._warnings.clear()  # The run has told of what its report lacks.
                self._warn(mail.warnings)
                for name, content in files.items():
                    self._leave(name, content)

    def _warn(self, warnings: list[str]) -> None:
        self._warnings = list(dict.fromkeys([*self._warnings, *warnings]))
        shown, more = self._warnings[:MAX_WARNINGS], len(self._warnings) - MAX_WARNINGS
        self._leave("warnings", json.dumps(shown + [f"And {more} more."] * (more > 0)))

    def _leave(self, name: str, content: str | bytes) -> None:
        data = content.encode(errors="replace") if isinstance(content, str) else content
        write_atomically(self._folder / "files" / name, data)


if __name__ == "__main__":
    try:
        Work(Path(sys.argv[1])).do()
    except ChromiumError as error:
        sys.exit(str(error))
