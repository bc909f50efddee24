"""Commands that do more than pass their options on."""

import getpass
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import click

from ..client.api import Client
from ..client.backfills import Backfill
from ..client.declaring import declare
from ..client.holds import warn_of_edits
from ..client.keywords import fields_of
from ..client.occurrence import Occurrence
from ..model import records
from ..model.base import Record
from ..model.errors import AutomationError
from ..model.operations import OPERATIONS, SUPPLIED
from . import keywords
from .calendar_options import unset_option
from .derived import Special, send
from .output import is_in_a_notebook
from .pairs import input_option, pairs_option, read_inputs, read_pairs


def _apply(client: Client, replace: bool, **values: Any) -> Record:
    if any(values[name] for name in (*SUPPLIED, "expected_prompt_hash")):
        return send(client, OPERATIONS["apply"], values)
    given = {name: values.get(name) for name in ("definition", "definition_yaml", "prompt")}
    if values["recreate"] and (definition := client.validate(**given).definition):
        values["expected_activation_id"] = client.get(definition["automation"]["key"]).activation_id
        return send(client, OPERATIONS["apply"], values)
    return declare(client, given, replace=replace, paused=values["paused"])


def _update(client: Client, path: str | None, pairs: tuple[str, ...], **values: Any) -> Record:
    given = keywords.take_keywords(values) | ({"path": path} if path else {})
    has_patch = values["patch"] is not None
    if (given or pairs) and has_patch:
        raise AutomationError("invalid_request", "--patch goes alone. Put the other changes in it.")
    if not (given or pairs or has_patch or values["prompt"] is not None):
        raise AutomationError("invalid_request", "Nothing is to change. See --help for what can.")
    seen = client.get(values["key"])
    rule = seen.definition.get("automation", {})
    values["expected_content_hash"] = values["expected_content_hash"] or seen.content_hash
    if pairs:  # Unlike a patch's, these keep the other inputs.
        action = rule.get("action", {}) | ({"path": client._workspace_path(path)} if path else {})
        given["inputs"] = action.get("inputs", {}) | read_inputs(client, action, pairs)
    if given:
        with keywords.in_the_shells_words():
            values["patch"] = fields_of(client, given, rule)
    reply = send(client, OPERATIONS["update"], values)
    keywords.tell_difference(seen.definition, client.get(seen.key).definition)
    return reply


@contextmanager
def _stoppable_by(command: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        click.echo(f"It goes on. To stop it, run: jupyter automation {command}", err=True)
        raise


def _awaited(
    start: Callable[..., records.OneOccurrence], client: Client, wait: bool, **values: Any
) -> Record:
    reply = start(client, **values)
    if not wait:
        return reply
    occurrence = Occurrence._of(reply.occurrence, client)
    with _stoppable_by(f"cancel {occurrence.key} {occurrence.occurrence_id}"):
        return records.OneOccurrence(occurrence=occurrence.wait())


def _run(client: Client, pairs: tuple[str, ...], **values: Any) -> Record:
    if pairs:
        action = client.get(values["key"]).definition.get("automation", {}).get("action", {})
        values["inputs"] = (values["inputs"] or {}) | read_inputs(client, action, pairs)
    values["rehearsal"] = values["rehearsal"] or None  # An older server refuses the param.
    return _awaited(Client.run, client, **values)


def _continue(client: Client, **values: Any) -> Record:
    warn_of_edits(client, values["key"], values["occurrence_id"], "run save-edits")
    return _awaited(Client.continue_occurrence, client, **values)


def _occurrences(client: Client, **values: Any) -> Record:
    if values["key"] is not None:
        return send(client, OPERATIONS["occurrences"], values)
    return client.list_occurrences(**{name: values[name] for name in ("status", "limit", "cursor")})


def _backfill(client: Client, wait: bool, **values: Any) -> Record:
    backfill = Backfill._request(client, **values)
    with _stoppable_by(f"cancel-backfill {values['key']}"):
        return backfill.wait() if wait else backfill


def _preview_checks(client: Client, checks: tuple[str, ...], **values: Any) -> Record:
    return client.preview_checks(checks=checks or None, **values)  # None means the saved ones.


def _emit(client: Client, pairs: tuple[str, ...], **values: Any) -> Record:
    return client.emit(fields=read_pairs(pairs), **values)


def _move_workspace(client: Client, from_root: str, **values: Any) -> Record:
    is_local = client._transport.root is not None
    return client.move_workspace(os.path.abspath(from_root) if is_local else from_root, **values)


def _set_channel(client: Client, channel_url: str | None, **values: Any) -> Record:
    if channel_url in (None, "-"):
        if is_in_a_notebook() or sys.stdin.isatty():
            with suppress(EOFError):
                channel_url = getpass.getpass("The channel's URL (not shown): ")
        else:
            channel_url = sys.stdin.read()
    if not (channel_url and channel_url.strip()):
        raise AutomationError(
            "invalid_request",
            "The channel's URL is missing (--url is a Jupyter server's). "
            "Type it at the prompt, pipe it in, or give it after the name.",
        )
    return client.set_channel(url=channel_url, **values)


_WAIT = click.Option(["--wait"], is_flag=True, help="Wait for it, with progress.")
_RANGE = [
    click.Option(
        ["--from", "start"],
        required=True,
        metavar="DATE",
        help="The first day or time, in the trigger's zone: 2027-01-31, or 2027-01-31T07:30.",
    ),
    click.Option(["--to", "end"], metavar="DATE", help="The last, inclusive. By default, now."),
]
SPECIAL = {
    "apply": Special(
        _apply, [click.Option(["--replace"], is_flag=True, help="Change it if it already exists.")]
    ),
    "update": Special(
        _update,
        [
            click.Option(["--path"], help="The notebook, if it has moved."),
            *keywords.options(),
            unset_option(),
        ],
    ),
    "run": Special(_run, [input_option(), _WAIT]),
    "occurrences": Special(_occurrences, help="With no KEY, list that of all automations."),
    "compare": Special(
        Client.compare, help="By default, compare the latest with the success before it."
    ),
    "retry_occurrence": Special(partial(_awaited, Client.retry_occurrence), [_WAIT]),
    "continue_occurrence": Special(_continue, [_WAIT]),
    "continue_conversation": Special(partial(_awaited, Client.continue_conversation), [_WAIT]),
    "backfill": Special(_backfill, [*_RANGE, _WAIT], replaced=["from_ms", "to_ms"]),
    "emit": Special(
        _emit,
        [pairs_option("-f", "--field", "pairs", help="One of the event's fields.")],
        replaced=["fields"],
    ),
    "preview_checks": Special(_preview_checks),
    "move_workspace": Special(_move_workspace),
    "set_channel": Special(
        _set_channel,
        [click.Argument(["channel_url"], required=False)],
        replaced=["url"],
        help="Without CHANNEL_URL it is asked for, or read from standard input, "
        "which keeps it out of the shell's history.",
    ),
}
