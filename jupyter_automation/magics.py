"""`%automation` and `%%automation`."""

import io
import json
import shlex
from contextlib import redirect_stdout, suppress
from typing import Any

import click
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell

from . import cli
from .client.api import Client
from .client.declaring import declare
from .client.displays import table_of
from .client.table import Table
from .model.drafts import read_draft
from .model.errors import AutomationError
from .model.operations import OPERATIONS
from .run_context import current
from .widgets import Dashboard, Editor


def register(shell: InteractiveShell) -> None:
    shell.register_magic_function(line_magic, "line", "automation")
    shell.register_magic_function(cell_magic, "cell", "automation")


def line_magic(line: str) -> Dashboard | Table[Any] | None:
    """Any command of `jupyter automation`, answered as a table. With none, the dashboard.

    `%automation --help` lists the commands.
    """
    words = _split(line)
    if not words:
        return Dashboard()
    prints_text = words[0] in ("check", "export")  # They are no operation, and so have no table.
    if prints_text or words[0].startswith("-") or {"-h", "--help", "--json"} & set(words):
        _invoke(words)
        return None
    command = cli.main.commands.get(words[0].replace("_", "-"))
    if command and not any("--json" in option.opts for option in command.params):
        raise UsageError(f"Run `jupyter automation {words[0]}` in a terminal.")
    with redirect_stdout(io.StringIO()) as printed:
        _invoke([words[0], "--json", *words[1:]])
    reply = json.loads(printed.getvalue())
    if not reply["ok"]:
        raise UsageError(f"{reply['error']['message']} [{reply['error']['code']}]")
    return table_of(OPERATIONS[reply["action"]].result.model_validate(reply["data"]))


def cell_magic(line: str, cell: str) -> Editor | Table[Any] | None:
    """Preview the declaration in this cell, with a button that applies it.

    `--apply` applies it now. Add `--replace` to change one that differs, and `--paused` to leave
    it paused.
    """
    flags = set(_split(line))
    if not flags:
        return Editor(declaration=cell)
    if flags - {"--replace", "--paused"} != {"--apply"}:
        raise UsageError("Write %%automation, or %%automation --apply [--replace] [--paused].")
    drafted = read_draft(None, cell).declaration
    if drafted and drafted.automation.key == current().key:
        return None  # So that a notebook can declare itself.
    try:
        with Client() as client:
            replace, paused = "--replace" in flags, "--paused" in flags
            applied = declare(client, {"definition_yaml": cell}, replace=replace, paused=paused)
    except AutomationError as error:
        raise UsageError(str(error)) from None
    return table_of(applied)


def _split(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError as error:
        raise UsageError(f"{error}.") from None


def _invoke(words: list[str]) -> None:
    try:
        with suppress(SystemExit):
            cli.main(words, prog_name="%automation", standalone_mode=False)
    except click.ClickException as error:
        raise UsageError(error.format_message()) from None
    except click.Abort:
        raise KeyboardInterrupt from None
