"""The environments and files of variables that lie beside a notebook, or above it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from .environments import is_environment

MAX_ENTRIES = 1000  # Of each folder.
_SAMPLES = (".example", ".sample", ".template", ".dist")


def environments_near(root: Path, path: str) -> list[str]:
    def is_one(entry: Path) -> bool:
        is_list = entry.name.startswith("requirements") and entry.suffix == ".txt"
        return is_list or entry.name == "pyproject.toml" or is_environment(entry)

    return [each.relative_to(root).as_posix() for each in _near(root, path) if is_one(each)]


def env_files_near(root: Path, path: str) -> list[str]:
    def is_one(entry: Path) -> bool:
        is_named_so = entry.name.endswith(".env") or entry.name.startswith(".env.")
        return is_named_so and not entry.name.endswith(_SAMPLES) and os.path.isfile(entry)

    return [each.relative_to(root).as_posix() for each in _near(root, path) if is_one(each)]


def _near(root: Path, path: str) -> Iterator[Path]:
    for folder in Path(path).parents:
        with suppress(OSError), os.scandir(root / folder) as entries:
            yield from sorted(Path(e) for e in islice(entries, MAX_ENTRIES) if e.name.isprintable())
