"""`check`: declarations, manifests and packs against the files around them, with no server."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..client.table import cell_text
from ..model.errors import AutomationError
from .output import refuse

if TYPE_CHECKING:
    from ..offline.report import Report


@click.command(short_help="Check declarations, manifests and packs, with no server")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--strict", is_flag=True, help="Fail on a warning too.")
@click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The workspace's root, where a declaration's paths start. By default, this folder.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
def check(paths: tuple[Path, ...], strict: bool, root: Path | None, as_json: bool) -> None:
    """Check declarations, manifests, packs and notebooks against the files around them.

    A folder stands for every declaration, manifest and pack in it. No server is needed, no code
    of yours is executed, and nothing is written. What only a server knows is listed as unchecked.
    """
    from ..offline.paths import check_paths  # It loads much that no other command needs.

    try:
        report = check_paths(paths, root)
    except AutomationError as error:
        refuse("check", error, as_json)
    is_valid = not (report.count("error") or (strict and report.count("warning")))
    if as_json:
        data = {"valid": is_valid, **report.to_wire()}
        click.echo(json.dumps({"action": "check", "ok": True, "data": data}, indent=2))
    else:
        click.echo(cell_text("\n".join(_lines(report))))
    sys.exit(0 if is_valid else 1)


def _lines(report: "Report") -> Iterator[str]:
    yield from (f"{each.severity}: {each}" for each in report.diagnostics)
    names: dict[str, list[str]] = {}
    for kind, name in sorted(report.unchecked):
        names.setdefault(kind, []).append(name)
    yield from (f"unchecked: {kind}: {', '.join(each)}" for kind, each in names.items())
    if any(each.code == "dependency_unavailable" for each in report.diagnostics):
        yield "A declaration's paths start at the workspace's root. For another, give --root."
    errors, warnings = (_counted(report.count(each), each) for each in ("error", "warning"))
    yield f"Checked {_counted(len(report.files), 'file')} in {report.root}: {errors}, {warnings}."


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
