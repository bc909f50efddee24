"""What a `file.changed` trigger's glob means."""

import posixpath
import re
from fnmatch import fnmatch
from functools import lru_cache

from .errors import AutomationError, quoted

MAX_ALTERNATIVES = 100
WILDCARD = re.compile(r"[*?[]")
_CHOICE = re.compile(r"\{([^{},]*,[^{}]*)\}")


@lru_cache(maxsize=1024)
def alternatives(glob: str) -> tuple[str, ...]:
    """The glob once for each choice in its braces."""
    found = [glob]
    while choosing := next(filter(None, map(_CHOICE.search, found)), None):
        found.remove(text := choosing.string)
        before, after = text[: choosing.start()], text[choosing.end() :]
        found += [f"{before}{choice.strip()}{after}" for choice in choosing[1].split(",")]
        if len(found) > MAX_ALTERNATIVES:
            raise AutomationError(
                "too_large", f"{quoted(glob)} makes over {MAX_ALTERNATIVES} choices. Use * instead."
            )
    return tuple(dict.fromkeys(map(posixpath.normpath, found)))


def leaves_root(pattern: str) -> bool:
    return pattern.split("/")[0] in ("", "..")


def patterns_of(glob: str) -> set[tuple[str, ...]]:
    """Each as its parts. The glob as written is one, since a name can hold braces."""
    found = [each.split("/") for each in (glob, *alternatives(glob)) if not leaves_root(each)]
    return {(*parts, "*") if parts[-1] == "**" else (*parts,) for parts in found}


def fits(name: str, part: str) -> bool:
    """As in a shell, `*` passes over hidden files."""
    return fnmatch(name, part) and (part.startswith(".") or not name.startswith("."))


def covers(glob: str, path: str) -> bool:
    names = path.split("/")
    return any(_covers(parts, names) for parts in patterns_of(glob))


def _covers(parts: tuple[str, ...], names: list[str]) -> bool:
    reached = {0}  # How many of the names the parts so far can account for.
    for part in parts:
        if part == "**":
            for index, name in enumerate(names):
                if index in reached and fits(name, "*"):
                    reached.add(index + 1)
        else:
            reached = {i + 1 for i, name in enumerate(names) if i in reached and fits(name, part)}
    return len(names) in reached and not {"", ".", ".."} & {*names}
