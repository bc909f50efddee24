"""The files that a run's own code saved in its `output_dir`."""

import os
from collections.abc import Iterator
from contextlib import suppress
from hashlib import file_digest
from pathlib import Path

from .messages import Job, Result, SavedFile
from .outputs import hide_from_git, output_dir

MAX_FILES = 1000


def add_saved_files(job: Job, result: Result) -> None:
    """Lists them, and has them pruned with the attempt."""
    root, home = Path(job["root"]), output_dir(job)
    if not os.path.isdir(root / home):
        return
    with suppress(OSError):
        hide_from_git(root)
    saved: list[SavedFile] = []
    found = 0
    for file in _files_in(root / home):
        found += 1
        if len(saved) < MAX_FILES:
            with suppress(OSError, UnicodeError), file.open("rb") as content:
                name = file.relative_to(root / home).as_posix()
                name.encode()  # No store can hold a name that is not UTF-8.
                path, digest = f"{home}/{name}", file_digest(content, "sha256").hexdigest()
                result.setdefault("files", {})[path] = digest
                saved.append({"name": name, "path": path, "bytes": content.tell()})
    result["saved_files"] = saved
    if found > len(saved):
        result.setdefault("warnings", []).append(
            f"Only {len(saved)} of the {found} files in {home} are listed, and will be pruned. "
            f"Save at most {MAX_FILES} readable files with UTF-8 names, or one archive."
        )
    if not found and "hold" not in result:  # A held kernel may still write there.
        with suppress(OSError):
            (root / home).rmdir()


def _files_in(home: Path) -> Iterator[Path]:
    """What a link leads to is not the attempt's own."""
    for folder, subfolders, names in os.walk(home):
        subfolders.sort()
        files = (Path(folder, name) for name in sorted(names))
        yield from (file for file in files if os.path.isfile(file) and not os.path.islink(file))
