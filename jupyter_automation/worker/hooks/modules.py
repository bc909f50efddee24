"""Writes a line for each workspace file that the kernel loads as code, as the file is just then.

It runs in the kernel's interpreter, which may be older than ours and lack this package.
"""

from __future__ import annotations

import atexit
import io
import json
import os
import sys
import time
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from importlib.machinery import SourceFileLoader
from typing import Any

MAX_FILES = 500
MAX_FILE_BYTES = 8 << 20
MAX_TEXT_BYTES = 128 << 10
MAX_ALL_TEXT_BYTES = 512 << 10


def watch_modules(shell: Any, root: str, journal: str) -> None:
    seen: dict[str, str | None] = {}
    root = os.path.join(os.path.realpath(root), "")
    library = os.path.join(os.path.dirname(os.__file__), "")
    real_path, open_file = lru_cache(None)(os.path.realpath), io.open
    began, pid, room = time.time(), os.getpid(), MAX_ALL_TEXT_BYTES

    def write(**line: Any) -> None:
        with suppress(OSError), open_file(journal, "ab", buffering=0) as file:
            file.write(json.dumps(line).encode() + b"\n")

    def note(path: str, is_late: bool = False) -> None:
        nonlocal room
        # An environment may be inside the workspace, and a workspace inside an environment.
        if "site-packages" in path or "dist-packages" in path or path.startswith(library):
            return
        real = real_path(path := os.path.abspath(path))
        place = real if real.startswith(root) else path
        if not place.startswith(root) or (is_late and place in seen) or len(seen) > MAX_FILES:
            return
        content, digest = b"", None
        with suppress(OSError, ValueError, LookupError):  # It may be in a zip file.
            status = os.stat(real)
            if status.st_size <= MAX_FILE_BYTES and not (is_late and status.st_mtime > began):
                with open_file(real, "rb") as file:
                    content = file.read()
                if real.endswith(".ipynb"):  # Its outputs are no part of what ran.
                    cells = (c["source"] for c in json.loads(content)["cells"] if "outputs" in c)
                    content = "\n\n".join(map("".join, cells)).encode(errors="replace")
                digest = sha256(content).hexdigest()[:32]
        if seen.get(place, "") != digest:
            seen[place], text = digest, None
            fits = len(content) <= min(room, MAX_TEXT_BYTES)
            if digest and fits and place == real and b"\0" not in content:
                text, room = content.decode(errors="replace"), room - len(content)
            write(path=place[len(root) :], digest=digest, text=text, is_last=len(seen) > MAX_FILES)

    def path_stats(loader: Any, path: str, original: Any = SourceFileLoader.path_stats) -> Any:
        """Asked before each file is compiled, so it sees a broken one, and is in no traceback."""
        with suppress(Exception):
            note(path)
        return original(loader, path)

    def noting(original: Any) -> Any:
        def run_file(path: Any, *arguments: Any, **options: Any) -> Any:
            __tracebackhide__ = True
            with suppress(Exception):
                note(os.path.expanduser(path))
            return original(path, *arguments, **options)

        return run_file

    def finish() -> None:
        """For what was loaded before the first cell, or in another way, as a compiled module is."""
        for module in list(sys.modules.values()):
            try:  # Asked politely, a lazy module would import itself.
                path = object.__getattribute__(module, "__dict__").get("__file__") or ""
                if os.sep in path:
                    note(path, is_late=True)
            except Exception:
                continue
        write(is_over=os.getpid() == pid)

    SourceFileLoader.path_stats = path_stats  # type: ignore[method-assign, assignment]
    shell.safe_execfile = noting(shell.safe_execfile)
    shell.safe_execfile_ipy = noting(shell.safe_execfile_ipy)
    atexit.register(finish)
    write()
