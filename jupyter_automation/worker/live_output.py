"""The end of what a run has shown so far, kept in its folder for whoever watches."""

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..exchange.folder import AttemptFolder
from .redaction import Redactor

EVERY_SECONDS = 0.5
MAX_OUTPUTS = 200
MAX_CHARACTERS = 512 * 1024
MAX_TEXT_CHARACTERS = 50_000
_TOO_LARGE = "[This output is too large to show while the run goes on.]"

Bundle = dict[str, str]  # One output, by MIME type.


class LiveOutput:
    def __init__(self, folder: AttemptFolder, redact: Redactor) -> None:
        self._folder, self._redact = folder, redact
        self._next_write = time.monotonic() + EVERY_SECONDS  # So a short run writes none.

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._next_write

    def write(self, cells: list[dict[str, Any]]) -> None:
        """The last of `cells` is the one that is running."""
        kept: list[Bundle] = []
        room, text_room, is_cut = MAX_CHARACTERS, MAX_TEXT_CHARACTERS, False
        for bundle in self._newest_first(cells):
            if sum(map(len, bundle.values())) > MAX_CHARACTERS and len(bundle) > 1:
                bundle = {"text/plain": _TOO_LARGE}
            if bundle.keys() == {"text/plain"}:
                text = bundle["text/plain"]
                if is_cut := len(text) > text_room:
                    end = text[len(text) - text_room :]
                    bundle = {"text/plain": end.partition("\n")[2] or end}
                text_room -= len(text)
            room -= sum(map(len, bundle.values()))
            if room < 0 or len(kept) == MAX_OUTPUTS:
                is_cut = True
            else:
                kept.append(bundle)
            if is_cut:
                break
        with suppress(OSError):
            self._folder.write("output", {"bundles": kept[::-1], "is_cut": is_cut})
        self._next_write = time.monotonic() + EVERY_SECONDS

    def _newest_first(self, cells: list[dict[str, Any]]) -> Iterator[Bundle]:
        for cell in reversed(cells):
            if cell["cell_type"] == "markdown":
                yield {"text/markdown": cell["source"]}
            for output in reversed(outputs := cell.get("outputs", [])):
                if output["output_type"] == "stream":
                    text, is_open = output["text"], cell is cells[-1] and output is outputs[-1]
                    yield {"text/plain": self._redact.less_unfinished(text) if is_open else text}
                elif data := output.get("data"):
                    texts = {mime: value for mime, value in data.items() if isinstance(value, str)}
                    yield {"text/plain": f"[{', '.join(data)}]"} | texts
