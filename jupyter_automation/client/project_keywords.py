"""From the keywords `environment`, `git`, `env_file` and `resources` to an action's fields."""

import os
from pathlib import Path
from typing import Any

from ..model.errors import AutomationError, quoted
from ..model.json_values import JsonObject
from .api import Client
from .paths import GivenPath

OF_THE_PROJECT = ("environment", "git", "env_file", "resources")


def project_fields(client: Client, given: JsonObject, present: JsonObject) -> JsonObject:
    """What they change in the `present` action. None stays None."""
    fields: JsonObject = {}
    if "environment" in given:
        fields["environment"] = _environment(client, _path("environment", given["environment"]))
    if "env_file" in given:
        file = _path("env_file", given["env_file"])
        fields["envFile"] = None if file is None else client._workspace_path(file)
    if "git" in given:
        fields["git"] = {"ref": given["git"]} if isinstance(given["git"], str) else given["git"]
    if "resources" in given:
        fields["resources"] = _limits(given["resources"], present.get("resources") or {})
    # Each takes the place of the other. Given together, the server refuses them.
    for chosen, other in (("kernel", "environment"), ("environment", "kernel")):
        if given.get(chosen) and other not in given and present.get(other):
            fields[other] = None
    return fields


def _path(name: str, value: Any) -> GivenPath | None:
    if value is None or (isinstance(value, str | os.PathLike) and os.fspath(value)):
        return value
    remedy = " For variables, use env." * isinstance(value, dict)
    raise AutomationError("invalid_request", f"{name} takes a path, not {quoted(value)}.{remedy}")


def _environment(client: Client, path: GivenPath | None) -> str | None:
    """Unlike other paths, it may lie outside the workspace."""
    if path is None:
        return None
    try:
        return client._workspace_path(path)
    except AutomationError as outside:
        if outside.code != "invalid_definition":
            raise
    written = Path(path).as_posix()
    return written if written.startswith("~/") else Path(os.path.abspath(path)).as_posix()


def _limits(wanted: Any, present: JsonObject) -> Any:
    """Removing the last limit removes the section, which may not be empty."""
    is_emptied = isinstance(wanted, dict) and all(v is None for v in (present | wanted).values())
    return None if is_emptied else wanted
