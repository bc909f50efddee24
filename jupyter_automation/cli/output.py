"""What every command shares: its connection, its two ways to print, and its exit code."""

import json
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn, TypeVar

import click
from rich.console import Console

from ..client.api import Client
from ..client.backfills import Backfill
from ..client.displays import skipped_itself, table_of
from ..client.table import UNLIMITED, cell_text
from ..model import editing, records
from ..model.base import Record
from ..model.errors import HTTP_STATUS, AutomationError

FilesT = TypeVar("FilesT", records.OccurrenceDetail, records.Step)

_EXIT_CODES = {400: 2, 413: 2, 422: 2, 404: 3, 409: 4, 403: 6}
_STOPPING = ("cancel", "release_kernel")  # They have done their job, however the run ended.
_UNAVAILABLE = 5
_INTERRUPTED = 130


def shared_options() -> list[click.Parameter]:
    return [
        click.Option(["--json", "as_json"], is_flag=True, help="Print the reply as JSON."),
        click.Option(["--url"], help="A server elsewhere. Also JUPYTER_AUTOMATION_URL."),
        click.Option(["--token"], help="That server's token. Also JUPYTER_AUTOMATION_TOKEN."),
    ]


def is_in_a_notebook() -> bool:
    return click.get_current_context().find_root().info_name == "%automation"


@contextmanager
def connection(url: str | None, token: str | None) -> Iterator[Client]:
    """The client's warnings are printed as they come, without their place in the source."""
    with warnings.catch_warnings(action="always", category=UserWarning):
        warnings.showwarning = lambda message, *_, **__: click.echo(f"Warning: {message}", err=True)
        with Client(url, token) as client:
            yield client


def answer(
    action: str,
    perform: Callable[[Client], Record],
    as_json: bool,
    url: str | None,
    token: str | None,
) -> NoReturn:
    root = None
    try:
        with connection(url, token) as client:
            root = client._transport.root
            reply = perform(client)
            shown = _with_paths_from_here(reply, root) if root and not as_json else reply
            show(action, shown, as_json)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except AutomationError as error:
        if root and not as_json:  # From a subfolder, it may not be the one that they think.
            error.message = error.message.replace("in this workspace", f"in {root}")
        refuse(action, error, as_json)


def _with_paths_from_here(reply: Record, root: str) -> Record:
    """So that a printed path can be opened from the folder in which it was printed."""

    def from_here(path: str) -> str:
        whole = Path(root, path)
        return str(whole.relative_to(Path.cwd()) if whole.is_relative_to(Path.cwd()) else whole)

    def with_files(holder: FilesT) -> FilesT:
        files = [each.model_copy(update={"path": from_here(each.path)}) for each in holder.files]
        return holder.model_copy(update={"files": files})

    match reply:
        case (
            records.OneOccurrence(occurrence=one)
            | records.OccurrencePage(
                occurrences=[records.Occurrence(detail=records.OccurrenceDetail()) as one]
            )
        ):
            paths = {
                "detail": one.detail
                and with_files(one.detail).model_copy(
                    update={"steps": list(map(with_files, one.detail.steps))}
                ),
                "output_path": one.output_path and from_here(one.output_path),
                "format_paths": {kind: from_here(each) for kind, each in one.format_paths.items()},
            }
            one = one.model_copy(update=paths)
            held = {"occurrence": one} if hasattr(reply, "occurrence") else {"occurrences": [one]}
            return reply.model_copy(update=held)
    return reply


def refuse(action: str, error: AutomationError, as_json: bool) -> NoReturn:
    if as_json:
        click.echo(json.dumps({"action": action, "ok": False, "error": error.to_wire()}, indent=2))
    else:
        click.echo(f"Error: {cell_text(error)}", err=True)
    sys.exit(_EXIT_CODES.get(HTTP_STATUS.get(error.code, 503), _UNAVAILABLE))


def show(action: str, reply: Record, as_json: bool) -> NoReturn:
    is_good_news = _is_good_news(action, reply)  # First, since it may ask the server.
    if as_json:
        click.echo(json.dumps({"action": action, "ok": True, "data": reply.to_wire()}, indent=2))
    else:
        console = Console()
        width = console.width if console.is_terminal else UNLIMITED
        is_coloured = console.is_terminal and not console.no_color
        click.echo(table_of(reply)._as_text(width, coloured=is_coloured), color=is_coloured)
        if cursor := getattr(reply, "next_cursor", None):
            click.echo(f"For the next page, add --cursor {cursor}", err=True)
    sys.exit(0 if is_good_news else 1)


def _is_good_news(action: str, reply: Record) -> bool:
    match reply:
        case records.OneOccurrence(occurrence=occurrence) if action not in _STOPPING:
            is_well = occurrence.status in ("succeeded", *records.UNFINISHED)
            return is_well or skipped_itself(occurrence)
        case editing.ChecksPreview(diagnostics=faults):
            return not faults
        case Backfill():
            return not reply._has_failed()
        case records.Status(health=health):
            return health in ("ok", "disabled")
    return all(getattr(reply, verdict, True) for verdict in ("valid", "healthy", "delivered"))
