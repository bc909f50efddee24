"""`export` and `schema`: files for git and for editors."""

import json
from typing import Any

import click

from ..client.api import Client
from ..client.exporting import export_pack, text_of
from ..model.base import Record
from ..model.file_schema import file_schema
from .output import answer, shared_options


@click.command(params=shared_options(), short_help="Print a declaration, or write all as a pack")
@click.argument("key", required=False)
@click.option("--pack", metavar="FOLDER", help="Write every automation into this new folder.")
@click.option(
    "--with-state", is_flag=True, help="With --pack: add each state, for another workspace."
)
def export(key: str | None, pack: str | None, with_state: bool, **shared: Any) -> None:
    """Print the declaration of KEY as YAML, or write all automations as a pack."""
    if (key is None) == (pack is None):
        raise click.UsageError("Give an automation's key, or else --pack and a folder.")
    if with_state and pack is None:
        raise click.UsageError("Only a pack carries state. Give --pack and a folder.")

    def perform(client: Client) -> Record:
        if key is None:
            return export_pack(pack or "", with_state=with_state, client=client)
        automation = client.get(key)
        if not shared["as_json"]:
            click.echo(text_of(automation).encode(), nl=False)
            raise SystemExit(0)
        return automation

    answer("export", perform, **shared)


@click.command(short_help="Print the JSON Schema of declarations and manifests")
def schema() -> None:
    """Print the JSON Schema of declarations and manifests."""
    click.echo(json.dumps(file_schema(), indent=2))
