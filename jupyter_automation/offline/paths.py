"""From the paths that were given to the files that are checked."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..model.diagnostics import error, warning
from ..model.errors import AutomationError
from ..model.keys import MANIFEST_SUFFIXES
from .files import Checker
from .kinds import kind_of
from .report import Report
from .stand_ins import any_machine

# A file is checked by itself only if no earlier one has led to it, which knows more about it.
_ORDER = ("pack", "automation", "workflow", "tool", "handover", "notebook")


def check_paths(paths: Sequence[Path], root: Path | None = None) -> Report:
    located = [_located(each) for each in paths]
    root = root.resolve() if root else _usual_root(located)
    if outside := [each for each in located if not each.is_relative_to(root)]:
        raise AutomationError(
            "invalid_request",
            f"{outside[0]} is outside the workspace, {root}. Give its own workspace as --root.",
        )
    checker, found = Checker(root), {}
    for given in located:
        for file in _files_in(given):
            path = file.relative_to(root).as_posix()
            try:
                kind = kind_of(file, is_named=file == given)
            except OSError as failure:
                message = f"It cannot be read: {failure.strerror}. Check its permissions."
                fault = error("not_found", "", message).model_copy(update={"file": path})
                checker.report.add([fault])
                continue
            if kind:
                found[path] = kind
            elif file == given:
                checker.report.leave("file of another kind", path, path)
    for path, kind in sorted(found.items(), key=lambda each: (_ORDER.index(each[1]), each[0])):
        if path not in checker.report.files:
            checker.check(kind, path)
    if not found:
        message = "No declaration, manifest, pack or notebook is there. Check the paths."
        checker.report.add([warning("nothing_checked", "", message)])
    return checker.report


def _located(path: Path) -> Path:
    """A link to a file keeps its own place, from which its paths start."""
    whole = Path(os.path.abspath(path))
    return whole.resolve() if whole.is_dir() else whole.parent.resolve() / whole.name


def _usual_root(paths: list[Path]) -> Path:
    """Never a guess below the current folder: a path from the wrong place would then pass."""
    if all(each.is_relative_to(here := Path.cwd().resolve()) for each in paths):
        return here
    folder = paths[0] if paths[0].is_dir() else paths[0].parent
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)


def _files_in(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    inside = any_machine(path).files(MANIFEST_SUFFIXES, sys.maxsize)
    yield from (file for name in inside if (file := path / name).is_file())
