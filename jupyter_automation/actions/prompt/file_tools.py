"""What a model may read: the workspace, less what is hidden and Jupyter's own folders."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jupyter_core import paths

from ...worker import endings

PAGE_CHARACTERS = 20_000
MAX_FILE_BYTES = 32 * 1024 * 1024
MAX_ENTRIES = 500


class _Refused(Exception):
    pass


class Files:
    def __init__(self, root: str) -> None:
        self._root = Path(root)
        # They hold tokens, and are not hidden on every system.
        private = (paths.jupyter_runtime_dir, paths.jupyter_data_dir, paths.jupyter_config_dir)
        self._private = [Path(os.path.realpath(folder())) for folder in private]

    def list_files(self, folder: str = ".") -> str:
        """List a folder of the workspace. Folders end with a slash.

        Args:
            folder: The path from the workspace's root.
        """
        try:
            entries = sorted(filter(self._is_open, self._locate(folder).iterdir()))
        except (_Refused, OSError, ValueError) as error:
            return _refusal(folder, error)
        names = [entry.name + "/" * entry.is_dir() for entry in entries[:MAX_ENTRIES]]
        more = [f"[and {len(entries) - MAX_ENTRIES} more]"] * (len(entries) > MAX_ENTRIES)
        return "\n".join(names + more) or "[empty]"

    def read_file(self, path: str, offset: int = 0) -> str:
        """Read a text file of the workspace. A notebook comes as its cells and their outputs.

        Args:
            path: The path from the workspace's root.
            offset: The character to start at, to go on with a long file.
        """
        try:
            text = self._text_of(self._locate(path))
        except (_Refused, OSError, ValueError) as error:
            return _refusal(path, error)
        end = max(0, offset) + PAGE_CHARACTERS
        more = f"\n[{len(text) - end} more characters: use offset={end}]" * (len(text) > end)
        return text[end - PAGE_CHARACTERS : end] + more or "[empty]"

    def _locate(self, path: str) -> Path:
        if not self._is_open(given := self._root / path):
            raise _Refused("it is hidden, or outside the workspace")
        return Path(os.path.realpath(given))

    def _is_open(self, path: Path) -> bool:
        """Both as it is spelt and where it leads."""
        for each in (Path(os.path.normpath(path)), Path(os.path.realpath(path))):
            if not each.is_relative_to(self._root) or any(map(each.is_relative_to, self._private)):
                return False
            parts = each.relative_to(self._root).parts
            if any(part.startswith(".") for part in parts):
                return False
        return not paths.is_hidden(each, self._root)

    def _text_of(self, file: Path) -> str:
        if not file.is_file():
            raise _Refused("there is no such file")
        if file.stat().st_size > MAX_FILE_BYTES:
            raise _Refused("it is over 32 MiB")
        text = file.read_text(encoding="utf-8-sig")
        if file.suffix.lower() != ".ipynb":
            return text
        try:
            return "\n".join(_lines_of(json.loads(text)["cells"]))
        except (ValueError, LookupError, TypeError, RecursionError):
            return text


def _refusal(path: str, error: Exception) -> str:
    cause = "it is not UTF-8 text" if isinstance(error, UnicodeDecodeError) else error
    return f"Error: {path[:200]!r} cannot be read: {getattr(error, 'strerror', None) or cause}."


def _lines_of(cells: list[dict[str, Any]]) -> Iterator[str]:
    for cell in cells:
        yield f"--- {cell['cell_type']} cell\n{''.join(cell['source'])}"
        if cell.get("outputs"):
            yield f"--- output\n{outputs_as_text(cell['outputs'])}"


def outputs_as_text(outputs: list[dict[str, Any]]) -> str:
    def text_of(output: dict[str, Any]) -> str:
        if output["output_type"] == "error":
            return "\n".join(output["traceback"]) or f"{output['ename']}: {output['evalue']}"
        return "".join(output.get("text") or output.get("data", {}).get("text/plain", ""))

    return endings.plain("\n".join(text_of(each).rstrip("\n") for each in outputs))
