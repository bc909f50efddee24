"""What an executed notebook takes along from its folder and its kernel, to be drawn later."""

import mimetypes
import os
import re
from base64 import b64encode
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

METADATA = "jupyter_automation"
MAX_IMAGE_BYTES = 20 * 2**20  # Of all together.
_IMAGE_PATH = re.compile(
    r"""(?:\]\(|\]:|src\s*=) [\s<"']{0,9} (?=([^"<>\n]{1,300}?\.(?:png|jpe?g|gif|svg|webp))\b)""",
    re.VERBOSE | re.IGNORECASE,
)


def add_keepsakes(
    notebook: dict[str, Any], root: Path, source: str, bokeh_folder: str | None = None
) -> None:
    """The copy lies in another folder than its source, whose images may change or go."""
    folder, images, room = PurePosixPath(source).parent, {}, MAX_IMAGE_BYTES
    for path in dict.fromkeys(_image_paths(notebook)):
        with suppress(OSError, ValueError):
            file = Path(os.path.realpath(root / folder / path))
            if file.is_relative_to(root) and file.is_file() and file.stat().st_size <= room:
                room -= len(content := file.read_bytes())
                mime = mimetypes.guess_type(path)[0] or "image/webp"
                images[path] = f"data:{mime};base64,{b64encode(content).decode()}"
    kept = {"folder": str(folder), "images": images, "bokeh_folder": bokeh_folder}
    notebook["metadata"].setdefault(METADATA, {}).update(kept)  # A conversation is there too.


def _image_paths(notebook: dict[str, Any]) -> Iterator[str]:
    for cell in notebook["cells"]:
        texts = [cell["source"]] if cell["cell_type"] == "markdown" else []
        for output in cell.get("outputs", []):
            texts += [
                output.get("data", {}).get(mime, "") for mime in ("text/html", "text/markdown")
            ]
        for text in map("".join, (each if isinstance(each, list) else [each] for each in texts)):
            if "![" in text or "<img" in text:
                yield from map(unquote, _IMAGE_PATH.findall(text))
