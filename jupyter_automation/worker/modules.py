"""The workspace's files that a kernel loaded as code, from the lines of `hooks/modules.py`."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from ..exchange.messages import Snapshot

MAX_VERSIONS = 2
_SECRET_NAME = r"(?:secret|passw(?:or)?d|token|(?:api|access|private)_?key)(?![a-z])\w{0,40}"
_ASSIGNED = r"""["']?\]? {0,9}(?:: {0,9}\w{1,9} {0,9})?[=:][\s(]{0,40}[rbuf]{0,2}"""
_TEXT = r"""(?:("{3}|'{3})[\s\S]*?\2|(["'])(?:\\.|[^\\\n])*?\3)"""
_SECRET = rf"(?i)({_SECRET_NAME}{_ASSIGNED}){_TEXT}"
_IN_URL = r"(://[^\s/:@]{0,200}:)[^\s/]{1,200}@"


def read_modules(journal: Path) -> Snapshot:
    lines = []
    # The last line is cut short if the kernel died as it wrote.
    with suppress(OSError, ValueError), journal.open("rb") as file:
        for line in file:
            lines.append(json.loads(line))
    if not lines:
        return {"modules_gap": "unsupported"}
    versions: dict[str, list[str | None]] = {}
    sources = {}
    for line in (each for each in lines if "path" in each):
        path = line["path"].replace(os.sep, "/")
        if path not in versions and line["text"] is not None:
            sources[path] = _masked(line["text"])
        known = versions.setdefault(path, [])
        if line["digest"] not in known:  # A forked process may load it too.
            known[MAX_VERSIONS - 1 :] = [line["digest"]]
    snapshot: Snapshot = {"modules": versions, "sources": sources}
    if any(line.get("is_last") for line in lines):
        snapshot["modules_gap"] = "too_many"
    elif not any(line.get("is_over") for line in lines):
        snapshot["modules_gap"] = "cut_short"
    return snapshot


def _masked(text: str) -> str:
    """People keep passwords in a module so that their notebooks can be shared."""
    return re.sub(_IN_URL, r"\1[secret]@", re.sub(_SECRET, r'\1"[secret]"', text))
