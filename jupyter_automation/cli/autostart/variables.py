"""The file of variables that a user keeps for a service, and the ones that it lacks."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

import click
from jupyter_core.paths import jupyter_config_dir

from ...client.transport import Transport
from ...model.errors import AutomationError
from ...model.json_values import JsonObject
from .service import Service

STORE_URL = "JUPYTER_AUTOMATION_STORE_URL"
_OFTEN_NEEDED = re.compile(r"(^|_)(KEY|TOKEN|SECRET|PROXY)(_|$)|PASSWORD", re.IGNORECASE)


def default_file(name: str) -> Path:
    return Path(jupyter_config_dir(), "automation", f"{name}.env").absolute()


def read(path: Path) -> dict[str, str]:
    from dotenv import dotenv_values

    try:
        with path.open(encoding="utf-8-sig") as file:
            values = dotenv_values(stream=file, interpolate=False)  # A password may have a $.
    except OSError as error:
        raise click.UsageError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeError:
        raise click.UsageError(f"{path} is not UTF-8 text. Save it as that.") from None
    return {name: value for name, value in values.items() if value is not None}


def warnings(service: Service, root: Path, path: Path) -> Iterator[str]:
    """They name variables, and never show a value."""
    given = {*service.environment, *read(path)}
    needed, supplied = set[str](), set[str]()
    try:
        with closing(Transport(None, None, root=str(root))) as server:
            for wanted, in_its_file in _secret_variables(server, root):
                needed |= wanted - in_its_file
                supplied |= in_its_file
    except AutomationError:
        yield "No server said which variables your automations' secretInputs need."
    if lacking := sorted(needed - given):
        yield f"Your automations need these, which the service lacks: {', '.join(lacking)}."
    if others := sorted(set(filter(_OFTEN_NEEDED.search, os.environ)) - given - needed - supplied):
        yield f"This shell has these, which the service lacks: {', '.join(others)}."
    if os.name == "posix" and path.stat().st_mode & 0o044:
        yield f"Other users may be able to read {path}. Give it mode 600."


def _secret_variables(server: Transport, root: Path) -> Iterator[tuple[set[str], set[str]]]:
    """Of each action and step: those that it needs, and those that its `envFile` has."""
    params: JsonObject = {"limit": 100}
    while True:
        page = server.call("list", params)
        for each in page["automations"]:
            action = each["definition"].get("automation", {}).get("action", {})
            shared = _names_in(root, action.get("envFile"))
            yield {*action.get("secretInputs", {}).values()}, shared
            folder, steps = _steps(server, action.get("workflow"))
            for step in steps:
                own = _names_in(root / folder, step["envFile"]) if step.get("envFile") else shared
                yield {*step.get("secretInputs", {}).values()}, own
        if not (cursor := page.get("nextCursor")):
            return
        params["cursor"] = cursor


def _names_in(folder: Path, file: str | None) -> set[str]:
    with suppress(click.UsageError):  # Its automation is blocked, and says why.
        return set(read(folder / file)) if file else set()
    return set()


def _steps(server: Transport, workflow: JsonObject | None) -> tuple[str, list[JsonObject]]:
    """And the folder where their paths start."""
    if workflow:
        with suppress(AutomationError):  # One broken workflow should not hide the others' needs.
            if workflow.get("path"):
                saved = server.call("inspect_workflow", workflow)
                return posixpath.dirname(saved["path"]), saved["steps"]
            published = server.call("describe_workflow", workflow)
            return published["folder"], published["steps"]
    return "", []
