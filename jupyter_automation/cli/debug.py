"""`debug`: a console on a failed run's held kernel."""

import shutil
import signal
import subprocess
import sys
from importlib.util import find_spec

import click

from ..client.api import Client
from ..client.displays import table_of
from ..client.holds import held_kernels
from ..model.base import Record
from ..model.errors import AutomationError
from .derived import ABOUT_IDS, whole_id
from .output import answer, is_in_a_notebook, shared_options

_INSTALL = "The console is not installed. Run: pip install jupyter-console"


@click.command(
    params=shared_options(),
    short_help="Open a console on a failed run's held kernel",
    epilog=ABOUT_IDS,
)
@click.argument("key")
@click.argument("occurrence_id", required=False)
@click.option("--step", help="Of a workflow, the step, if several are held.")
@click.option("--item", type=int, help="Of a step with forEach, the item's index.")
def debug(
    key: str,
    occurrence_id: str | None,
    step: str | None,
    item: int | None,
    as_json: bool,
    url: str | None,
    token: str | None,
) -> None:
    """Open `jupyter console` on a failed run's held kernel, or print how to reach it.

    By default, that of the newest occurrence that has one. Leaving the console keeps it held.
    """

    def perform(client: Client) -> Record:
        name = whole_id(client, key, occurrence_id) if occurrence_id else _newest(client, key)
        kernel = client.attach_kernel(key, name, step=step, item=item)
        if as_json or not _is_at_a_terminal():
            return kernel
        if client._transport.root is None:
            click.echo("Run the console's command on the server's machine.", err=True)
        elif not (console := _console()):
            click.echo(_INSTALL, err=True)
        else:
            click.echo(f"{table_of(kernel)!r}\n\nLeave with Ctrl-D. The kernel stays held.\n")
            if status := _run([*console, "--existing", kernel.connection_file]):
                sys.exit(status)
            return client.occurrences(key, occurrence_id=name)  # It says what to do next.
        return kernel

    answer("attach_kernel", perform, as_json, url, token)


def _newest(client: Client, key: str) -> str:
    if found := [each.occurrence_id for each in held_kernels(client, key)]:
        return max(found)
    policy = client.get(key).definition.get("automation", {}).get("policy", {})
    remedy = (
        f"To see why, run: jupyter automation occurrences {key} latest"
        if policy.get("holdOnFailure")
        else f"To hold the next, run: jupyter automation update {key} --hold-on-failure 2h"
    )
    raise AutomationError("not_found", f"No kernel of {key} is held. {remedy}")


def _is_at_a_terminal() -> bool:
    """A kernel may have inherited its server's, which `%automation debug` must not take over."""
    return not is_in_a_notebook() and sys.stdin.isatty() and sys.stdout.isatty()


def _console() -> list[str] | None:
    if find_spec("jupyter_console"):
        return [sys.executable, "-P", "-m", "jupyter_console"]
    return [program] if (program := shutil.which("jupyter-console")) else None


def _run(command: list[str]) -> int:
    # Ctrl-C is for the console. It would inherit SIG_IGN, but does not inherit a handler.
    before = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        return subprocess.call(command)
    finally:
        signal.signal(signal.SIGINT, before)
