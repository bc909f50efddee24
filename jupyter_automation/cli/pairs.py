"""Options of the form NAME=VALUE."""

from contextlib import suppress
from typing import Any

import click

from ..client.api import Client
from ..model.errors import AutomationError
from ..model.json_values import JsonObject, loads
from ..model.keys import is_manifest_name
from .derived import read_value


def pairs_option(*declarations: str, help: str, metavar: str = "NAME=VALUE") -> click.Option:
    return click.Option(declarations, multiple=True, metavar=metavar, help=help)


def input_option() -> click.Option:
    return pairs_option(
        "-i",
        "--input",
        "pairs",
        help="An input. Unless the parameter is text, numbers, true, false, null, [lists] and "
        "{mappings} keep their types.",
    )


def read_pairs(pairs: tuple[str, ...]) -> dict[str, str]:
    values = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals:
            raise AutomationError("invalid_request", f"{pair!r} has no value. Write NAME=VALUE.")
        if name in values:
            raise AutomationError("invalid_request", f"{name!r} is given twice. Give it once.")
        values[name] = text
    return values


def read_inputs(client: Client, action: JsonObject, pairs: tuple[str, ...]) -> JsonObject:
    """The target says which are text, so that `version=1.10` does not arrive as 1.1."""
    texts, textual = read_pairs(pairs), set()
    if texts:
        with suppress(AutomationError):  # The operation itself reports what is wrong.
            textual = _textual_inputs(client, action)
    return {name: text if name in textual else _typed(text, name) for name, text in texts.items()}


def _textual_inputs(client: Client, action: JsonObject) -> set[str]:
    schemas: JsonObject = {}
    path = action.get("workflow", action).get("path")
    if path and ("workflow" in action or is_manifest_name(path)):
        schemas = client.call("inspect_workflow", {"path": path})["inputs"]
    elif path:
        parameters = client.call("inspect_notebook", {"path": path})["parameters"]
        return {each["name"] for each in parameters if each["type"] in ("str", "date", "datetime")}
    elif "workflow" in action:
        schemas = client.describe_workflow(**action["workflow"]).inputs
    elif "toolId" in action:
        tool = client.describe_tool(action["toolId"], revision=action.get("revision"))
        chosen = [each for each in tool.actions if each["id"] == action["toolAction"]]
        schemas = chosen[0]["inputSchema"].get("properties", {}) if chosen else {}
    return {n for n, s in schemas.items() if isinstance(s, dict) and s.get("type") == "string"}


def _typed(text: str, name: str) -> Any:
    """Anything that is not plainly something else stays the text that was typed."""
    if text[:1] in ("[", "{", '"'):
        return read_value(text, name)
    try:
        return loads(text, name)
    except AutomationError:
        return {"True": True, "False": False, "None": None}.get(text, text)
