"""What an exported pack names but does not hold, and so what its new workspace must supply."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator

from ..exchange.words import some_of
from ..model.json_values import JsonObject
from ..model.projects import is_outside
from ..projects.recipes import is_recipe

_SHOWN_KEYS = 5


def needs_of(action: JsonObject, steps: list[JsonObject], folder: str) -> Iterator[str]:
    """A step's paths start at its manifest's `folder`."""
    for part, home in ((action, ""), *((step, folder) for step in steps)):
        if file := part.get("envFile"):
            yield (
                f"{_from_root(home, file)} is not copied, since it may hold passwords. "
                "Keep it out of git, and write one in each workspace."
            )
        if environment := part.get("environment"):
            path = _from_root(home, environment)
            if is_recipe(path):
                yield f"The environment is built from {path}, which must be in the workspace too."
            else:
                yield (
                    f"The environment {path} is not copied. Make one there in each workspace, "
                    "or name a pyproject.toml or requirements.txt instead."
                )
        if git := part.get("git"):
            yield f"The code comes from the git ref {git['ref']}, which each clone must have."


def _from_root(folder: str, path: str) -> str:
    return path if is_outside(path) else posixpath.normpath(posixpath.join(folder, path))


def grouped(needs: Iterable[tuple[str, str]]) -> list[str]:
    """One remark for each need, with the keys of the automations that have it."""
    users: dict[str, dict[str, None]] = defaultdict(dict)
    for key, need in needs:
        users[need][key] = None
    return [f"{some_of([*keys], _SHOWN_KEYS)}: {need}" for need, keys in users.items()]
