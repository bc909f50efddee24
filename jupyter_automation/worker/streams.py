"""Joins printed text as JupyterLab does, so that a progress bar is one line of one output."""

import re
from typing import Any

CHUNK_CHARACTERS = 64 * 1024  # Adding to an output copies it, so a long one is left alone.
_PIECES = re.compile(r"[\r\n\x08]|[^\r\n\x08]+")


class Screen:
    def __init__(self) -> None:
        self._output: Any = None
        self._behind = 0  # How far the cursor is from the end of that output's text.

    def show_newest(self, outputs: list[Any]) -> None:
        """The last of `outputs` is a stream that has just arrived."""
        newest, shown = outputs[-1], ""
        earlier: Any = outputs[-2] if len(outputs) > 1 else {}
        if earlier is self._output and earlier["name"] == newest["name"]:
            shown = earlier["text"]
            if len(shown) < CHUNK_CHARACTERS:
                del outputs[-2]
            else:
                line_start = shown.rfind("\n", -CHUNK_CHARACTERS) + 1 or len(shown)
                earlier["text"], shown = shown[:line_start], shown[line_start:]
        newest["text"] = self._write(shown, newest["text"])
        self._output = newest

    def _write(self, shown: str, text: str) -> str:
        finished, newline, line = shown.rpartition("\n")
        lines, cursor = [finished, newline], max(0, len(line) - self._behind)
        if cursor == len(line) and "\r" not in text and "\b" not in text:
            self._behind = 0
            return shown + text
        for piece in _PIECES.findall(text.replace("\r\n", "\n")):
            if piece == "\n":
                lines.append(f"{line}\n")
                line, cursor = "", 0
            elif piece == "\r":
                cursor = 0
            elif piece != "\b":
                line = line[:cursor] + piece + line[cursor + len(piece) :]
                cursor += len(piece)
            elif cursor:
                line, cursor = line[: cursor - 1] + line[cursor:], cursor - 1
        self._behind = len(line) - cursor
        return "".join(lines) + line
