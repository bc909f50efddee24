"""The folder of checkouts and builds. It is in the workspace, so that a cluster sees it too."""

import os
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

CACHE = "automations/.projects"
KEEP_SECONDS = 86_400
_LEAVING = ".leaving"


def make_room(entry: Path) -> None:
    entry.parent.mkdir(parents=True, exist_ok=True)
    if not (ignore := entry.parent / ".gitignore").exists():
        ignore.write_text("*\n")


def note_use(entry: Path | str) -> bool:
    """Whether it is there. If so, it stays for another day."""
    with suppress(OSError):
        os.utime(entry)
    return os.path.isdir(entry)


def retire(entry: Path) -> None:
    with suppress(OSError):
        os.utime(entry, (0, 0))


def unused(root: Path) -> list[Path]:
    return [each for each in (root / CACHE).glob("*") if _is_unused(each)]


def _is_unused(entry: Path) -> bool:
    with suppress(OSError):
        return entry.is_dir() and time.time() - entry.stat().st_mtime > KEEP_SECONDS
    return False


def remove(entries: Iterable[Path]) -> None:
    """Each is moved aside first, so that nobody finds half of one."""
    for entry in filter(_is_unused, entries):
        aside = entry.with_name(entry.name.removesuffix(_LEAVING) + _LEAVING)
        with suppress(OSError):
            entry.rename(aside)
            if _is_unused(aside) or aside == entry:
                shutil.rmtree(aside)
            else:  # It was wanted just now.
                aside.rename(entry)
