"""`schedule`: an automation without a declaration."""

from typing import Any

import click

from ..client import scheduling
from ..client.api import Client
from ..model.base import Record
from ..model.json_values import JsonObject
from ..model.keys import key_for
from . import keywords
from .output import answer, shared_options
from .pairs import read_inputs


@click.command(
    params=[*keywords.options(), *shared_options()], short_help="Schedule a notebook or a workflow"
)
@click.argument("path", required=False)
@click.option("--key", help="By default, made from the path, or the workflow's key.")
@click.option("--paused", is_flag=True, help="Leave it paused.")
@click.option("--replace", is_flag=True, help="Replace it whole if it exists. See also: update.")
def schedule(
    as_json: bool, url: str | None, token: str | None, pairs: tuple[str, ...], **options: Any
) -> None:
    """Schedule a notebook or a workflow without writing a declaration.

    With no trigger among the options, it runs only on request.
    """

    def perform(client: Client) -> Record:
        given = keywords.take_keywords(options)
        target = _target(client, options | given)
        given["inputs"] = read_inputs(client, target, pairs)
        key = options["key"] or given.get("workflow") or key_for(target.get("path", ""))
        before = client._find(key) if options["replace"] else None
        with keywords.in_the_shells_words():
            after = scheduling.schedule(client=client, **options, **given).get()
        if before:
            keywords.tell_difference(before["definition"], after.definition)
        return after

    answer("get", perform, as_json, url, token)


def _target(client: Client, options: JsonObject) -> JsonObject:
    if options["path"]:
        return {"path": client._workspace_path(options["path"])}
    return {"workflow": {"key": options.get("workflow"), "version": options.get("version")}}
