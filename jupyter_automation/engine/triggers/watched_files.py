"""The files that a `file.changed` trigger matches."""

import heapq
import os
import posixpath
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from glob import escape
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from ...exchange.outputs import RUNS
from ...model import globs
from ...model.diagnostics import Diagnostic, error, warning
from ...model.errors import AutomationError, quoted

MAX_FILES = 100_000
# Kept among a watch's stamps once its braces have been read as choices, which 0.1.0 did not do.
CHOICES_READ = {"/": "choices"}
_GLOB = "automation.trigger.glob"


@dataclass
class Found:
    stamps: dict[str, str] = field(default_factory=dict)  # Size and modification time, by path.
    targets: dict[str, str] = field(default_factory=dict)  # Where the paths with a link lead.
    misnamed: set[str] = field(default_factory=set)  # Not UTF-8, and so escaped.

    def unseen(self, seen: Mapping[str, str]) -> dict[str, str]:
        """A new link to a file that has been seen is no news."""
        return {
            path: stamp
            for path, stamp in self.stamps.items()
            if stamp != (seen.get(path) or seen.get(self.targets.get(path, path)))
        }

    def to_remember(self, paths: Iterable[str]) -> dict[str, str]:
        return {name: self.stamps[p] for p in paths for name in (p, self.targets.get(p, p))}


def fields_of(root: Path, path: str) -> dict[str, str]:
    return {"path": path, "name": posixpath.basename(path), "absolutePath": str(root / path)}


def would_match(glob: str, path: str) -> bool:
    """Whether `scan` would find a file at that path, if there were one."""
    return globs.covers(glob, path) and not _is_ours(path)


def _is_ours(path: str) -> bool:
    return f"{path}/".startswith(f"{RUNS}/")


def scan(root: Path, glob: str) -> Found:
    found = Found()
    for place, status in _walk(root, glob):
        found.stamps[path := _as_text(place.path)] = f"{status.st_size}:{status.st_mtime_ns}"
        if place.links:
            found.targets[path] = _as_text(place.real)
        if path != place.path:
            found.misnamed.add(path)
        if len(found.stamps) > MAX_FILES:
            raise AutomationError(
                "too_large", f"{quoted(glob)} matches over {MAX_FILES:,} files. Narrow it."
            )
    return found


def baseline(
    root: Path, glob: str, old_glob: str | None, seen: Mapping[str, str]
) -> dict[str, str]:
    """The files that are there, and so will not fire, bar those that the old glob waits for."""
    found, waiting = scan(root, glob), set()
    with suppress(AutomationError):  # An old glob with too many choices waits for nothing.
        waiting = {
            path
            for path in found.unseen(seen)
            if old_glob and any(would_match(old_glob, p) for p in found.to_remember([path]))
        }
    stamps = found.to_remember(found.stamps.keys() - waiting) | CHOICES_READ
    return dict(stamps.items() - seen.items())


def _as_text(path: str) -> str:
    return path.encode(errors="backslashreplace").decode()


class _Place(NamedTuple):
    links: int  # How many lie on its path.
    path: str
    real: str
    parts: tuple[str, ...]  # What remains of the pattern.


def _walk(root: Path, glob: str) -> Iterator[tuple[_Place, os.stat_result]]:
    """Each file once, by the path with the fewest links."""
    places, visited = sorted(_Place(0, "", "", each) for each in globs.patterns_of(glob)), set()
    while places:
        place = heapq.heappop(places)
        if (place.real, place.parts) in visited or _is_ours(place.real):
            continue
        visited.add((place.real, place.parts))
        with suppress(OSError):
            if place.parts:
                for inner in _places_in(root, place):
                    heapq.heappush(places, inner)
            elif stat.S_ISREG((status := os.stat(f"{root}/{place.real}")).st_mode):
                yield place, status


def _places_in(root: Path, place: _Place) -> Iterator[_Place]:
    folder, part, rest = root / place.real, place.parts[0], place.parts[1:]
    if is_deep := part == "**":
        yield place._replace(parts=rest)
        rest = place.parts
    if globs.WILDCARD.search(part):
        with os.scandir(folder) as entries:
            names = [
                (each.name, each.is_symlink())
                for each in entries
                if globs.fits(each.name, part) and (not rest or each.is_symlink() or each.is_dir())
            ]
    else:
        names = [(part, os.path.islink(folder / part))]
    for name, is_link in names:
        real = f"{place.real}/{name}".removeprefix("/")
        if is_link:
            target = Path(os.path.realpath(folder / name))
            if not target.is_relative_to(root) or (is_deep and folder.is_relative_to(target)):
                continue
            real = "/".join(target.relative_to(root).parts)
        yield _Place(place.links + is_link, f"{place.path}/{name}".removeprefix("/"), real, rest)


def obstacles(root: Path, glob: str) -> Iterator[Diagnostic]:
    """Why, as the workspace stands, the glob or one of its choices can find nothing."""
    for pattern in globs.alternatives(glob):
        parts = pattern.split("/")
        fixed = [*takewhile(lambda part: not globs.WILDCARD.search(part), parts)]
        start, folder = "/".join(fixed), "/".join(fixed[: len(parts) - 1])
        real = Path(os.path.realpath(root / start))
        if not real.is_relative_to(root):
            yield _never(f"{quoted(start)} leads out of the workspace", "Move the files inside it.")
        elif real.is_relative_to(root / RUNS):
            remedy = "To follow a run, use the event occurrence.finished."
            yield _never(f"Files in {RUNS} are not watched", remedy)
        elif fixed == parts and os.path.isdir(real):
            remedy = f"For the files in it, write {posixpath.normpath(f'{start}/*')}."
            yield _never(f"{quoted(start)} is a folder", remedy)
        elif not os.path.isdir(root / folder):
            message = (
                f"There is no folder {quoted(folder)} in {root}, so nothing fires until there is. "
                "Check the glob, or make the folder."
            )
            yield warning("missing_folder", _GLOB, message)
        elif not os.access(root / folder, os.X_OK if fixed == parts else os.R_OK | os.X_OK):
            yield _never(f"The folder {quoted(folder)} cannot be read", "Check its permissions.")
        elif fixed != parts and "[" in (name := parts[len(fixed)]) and os.path.lexists(real / name):
            message = f"Brackets hold a choice of letters. For that name, write {escape(name)}."
            yield warning("unlikely_glob", _GLOB, message)


def _never(cause: str, remedy: str) -> Diagnostic:
    return error("invalid_definition", _GLOB, f"{cause}, so nothing there can fire. {remedy}")
