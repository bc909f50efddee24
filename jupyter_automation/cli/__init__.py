"""`jupyter automation`: every operation, from the shell."""

import sys
from io import TextIOWrapper

import click

from .._version import __version__
from ..model.operations import OPERATIONS
from . import check, commands, copying, debug, derived, doctor, exporting, mcp, schedule, serve
from .group import Commands
from .importing.command import import_jupyter_scheduler


@click.group(
    "jupyter automation",
    cls=Commands,
    context_settings={
        "help_option_names": ["-h", "--help"],
        "token_normalize_func": lambda token: token.replace("_", "-"),
        "max_content_width": 100,
    },
    epilog="Exit codes: 0 done; 1 the run or check failed; 2 bad input; 3 not found; "
    "4 conflict; 5 no server or store; 6 forbidden; 130 interrupted.",
)
@click.version_option(__version__, message="%(version)s")
def main() -> None:
    """Schedule notebooks, and see what they did."""
    if isinstance(sys.stdout, TextIOWrapper):  # A title may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")


for _operation in OPERATIONS.values():
    main.add_command(derived.command_for(_operation, commands.SPECIAL.get(_operation.name)))
main.add_command(doctor.doctor)  # In place of the derived one, which would need a server.
main.add_command(check.check)
main.add_command(schedule.schedule)
main.add_command(debug.debug)
main.add_command(serve.serve)
main.add_command(mcp.mcp)
main.add_command(copying.copy_store)
main.add_command(exporting.export)
main.add_command(exporting.schema)
main.add_command(import_jupyter_scheduler)
