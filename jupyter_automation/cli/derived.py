"""Makes a command from an operation's params."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import click

from ..client.api import Client
from ..client.declaring import read_declaration
from ..client.displays import skipped_itself
from ..client.paths import check_origin
from ..model.base import Record
from ..model.errors import AutomationError, quoted
from ..model.json_values import JsonObject, loads
from ..model.operations import POSITIONAL, SUPPLIED, Operation
from ..model.yaml_text import read_yaml
from .output import answer, shared_options

LATEST = "latest"
ABOUT_IDS = (
    "Name an occurrence by its id, the id's last eight characters, or its output's name. "
    f"`{LATEST}` is the newest, other than a slot or event that was skipped."
)
_TYPES = {"integer": click.INT, "number": click.FLOAT}


@dataclass(frozen=True)
class Special:
    """For a command that does more than pass its options on."""

    perform: Callable[..., Record]
    options: Sequence[click.Parameter] = ()
    replaced: Sequence[str] = ()  # The params that those options stand in for.
    help: str = ""


def send(client: Client, operation: Operation, values: JsonObject) -> Record:
    """Without the flags that are off, which a server from before them would refuse."""
    off = {name for name, field in operation.params.model_fields.items() if field.default is False}
    given = {name: value for name, value in values.items() if value or name not in off}
    return operation.result.model_validate(client._perform(operation.name, **given))


def read_value(text: str, subject: str) -> Any:
    """YAML, of which JSON is nearly a subset: `3`, `true`, `2026-01-05`, `{a: [1, 2]}`."""
    try:
        return loads(text, subject)
    except AutomationError:
        try:
            return read_yaml(text).value
        except AutomationError as error:
            raise AutomationError("invalid_request", f"{subject}: {error.message}") from None


def read_mapping(text: str, subject: str) -> JsonObject:
    if not isinstance(value := read_value(text, subject), dict):
        raise AutomationError(
            "invalid_request", f"{subject}: This must be a mapping. Write '{{name: value}}'."
        )
    return value


def whole_id(client: Client, key: str, given: str) -> str:
    if re.fullmatch(r"[0-9A-Za-z]{26}", given):
        return given
    in_name = re.search(
        r"(?:^|_)(?!(?:attempt|item|repeat)\d)([0-9A-Za-z]{8,25})(?:_(?:attempt|item|repeat)\d+)*(?:\.\w+)*$",
        given,
    )
    for each in client.occurrences(key, limit=100).occurrences:
        is_latest = given == LATEST and (each.status != "skipped" or skipped_itself(each))
        if is_latest or (in_name and each.occurrence_id.endswith(in_name[1].upper())):
            return each.occurrence_id
    raise AutomationError(
        "not_found", f"None of the last 100 occurrences of {key} is {quoted(given)}. {ABOUT_IDS}"
    )


def _parameter(operation: Operation, name: str, schema: JsonObject) -> click.Parameter:
    field, kind = operation.params.model_fields[name], schema.get("anyOf", [schema])[0]
    if name == "other_occurrence_id":
        return click.Argument([name], required=False)
    if name in POSITIONAL and (field.is_required() or name == "occurrence_id"):
        if operation.name in ("get_result", "compare") and name == "occurrence_id":
            return click.Argument([name], required=False, default=LATEST)
        if (operation.name, name) == ("occurrences", "key"):
            return click.Argument([name], required=False)
        return click.Argument([name], required=field.is_required())
    flag = f"--{name.replace('_', '-')}"
    if kind["type"] == "boolean":
        return click.Option([flag], is_flag=True, help=field.description)
    is_supplied = name in SUPPLIED and field.is_required()
    return click.Option(
        [flag],
        type=click.Choice(kind["enum"]) if "enum" in kind else _TYPES.get(kind["type"]),
        multiple=kind["type"] == "array",
        metavar="YAML" if kind["type"] == "object" else None,
        required=field.is_required() and not is_supplied,
        help=f"{field.description}{' Supplied for you if left out.' * is_supplied}",
    )


def command_for(operation: Operation, special: Special | None) -> click.Command:
    schemas = operation.params.model_json_schema(by_alias=False)["properties"]
    parameters = [
        click.Argument(["file"], type=click.File("rb"))
        if name == "definition"
        else _parameter(operation, name, schema)
        for name, schema in schemas.items()
        if name not in ("definition_yaml", *(special.replaced if special else ()))
    ]
    objects = [each.name or "" for each in parameters if each.metavar == "YAML"]

    def run(as_json: bool, url: str | None, token: str | None, **values: Any) -> None:
        def perform(client: Client) -> Record:
            if "file" in values:
                file = values.pop("file")
                name = getattr(file, "name", "The input")
                if os.path.isfile(name):  # Not a pipe.
                    check_origin(client._transport, name, is_a_verdict=operation.name != "apply")
                values.update(read_declaration(file.read(), name))
                if "definition_yaml" in values.keys() - schemas.keys():
                    values["definition"] = read_mapping(values.pop("definition_yaml"), name)
            values.update(
                {n: read_mapping(values[n], f"--{n}") for n in objects if values[n] is not None}
            )
            for name in filter(values.get, ("occurrence_id", "other_occurrence_id")):
                values[name] = whole_id(client, values["key"], values[name])
            return special.perform(client, **values) if special else send(client, operation, values)

        answer(operation.name, perform, as_json, url, token)

    return click.Command(
        operation.name.replace("_", "-"),
        callback=run,
        params=[*parameters, *(special.options if special else ()), *shared_options()],
        help=f"{operation.summary} {special.help if special else ''}".strip()
        + f"\n\n{ABOUT_IDS}" * ("occurrence_id" in schemas),
        short_help=operation.summary.split(". ")[0].rstrip("."),
    )
