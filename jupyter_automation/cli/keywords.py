"""The options of `schedule` and `update`, and the Python keywords that they stand for."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import get_args

import click

from ..client.exporting import to_yaml
from ..client.table import cell_text
from ..model.diffs import line_diff
from ..model.errors import AutomationError
from ..model.fields import Format, ScheduleField
from ..model.json_values import JsonObject
from .calendar_options import as_keywords, calendar_options
from .derived import read_mapping
from .pairs import input_option, pairs_option, read_pairs
from .project_options import as_project_keywords, project_options

_PAIRS = ("match", "schedule_inputs", "event_inputs", "secret_inputs", "env")


def options() -> list[click.Parameter]:
    def option(flag: str, help: str, metavar: str | None = None) -> click.Option:
        return click.Option([flag], help=help, metavar=metavar)

    times = ", ".join(get_args(ScheduleField))
    return [
        option("--workflow", "A published workflow's key, in place of a notebook."),
        option("--version", "That workflow's version. By default, the highest."),
        option("--cron", "Five fields, such as '30 7 * * 1-5'. It needs --timezone."),
        option(
            "--timezone",
            "The zone of --cron, --at, --start, --end and --deadline, such as Europe/Berlin.",
        ),
        option("--every", "An interval, such as 15m."),
        option("--at", "Run once, as in 2027-03-01T18:00. It needs --timezone.", "TIME"),
        option("--after", "Run when that automation succeeds.", "KEY"),
        option("--on-file", "Run for each such file that arrives or changes.", "GLOB"),
        option("--on-event", "Run for each such event, as in custom.order.", "EVENT"),
        pairs_option("--match", help="Only events with this value.", metavar="FIELD=VALUE"),
        *calendar_options(),
        input_option(),
        pairs_option(
            *("--schedule-input", "schedule_inputs"),
            help=f"An input from the slot: {times}.",
            metavar="NAME=FIELD",
        ),
        pairs_option(
            *("--event-input", "event_inputs"),
            help="An input from the event: file=absolutePath, or with --after, day=scheduledDate.",
            metavar="NAME=FIELD",
        ),
        pairs_option(
            *("--secret-input", "secret_inputs"),
            help="An input from --env-file, or the server's environment.",
            metavar="NAME=VARIABLE",
        ),
        pairs_option("--env", help="A variable for the kernel."),
        pairs_option(
            "--notify",
            help="A channel to tell: by default, when failed,blocked,recovered.",
            metavar="CHANNEL[=WHEN,…]",
        ),
        option("--policy", "Such as '{retry: {attempts: 3}}'.", "MAPPING"),
        option("--hold-on-failure", "Keep a failed run's kernel this long, as in 2h.", "DURATION"),
        option("--title", "A name for people."),
        option("--kernel", "By default, the notebook's."),
        *project_options(),
        click.Option(["--format", "formats"], multiple=True, type=click.Choice(get_args(Format))),
        click.Option(
            ["--strict/--no-strict"],
            default=None,
            help="Fail the run if a shell command fails, or a widget shows an error.",
        ),
        click.Option(["--timeout-seconds"], type=int, help="By default, six hours."),
        option("--executor", "A Slurm or Dask cluster of the server, to run it on."),
    ]


def take_keywords(values: JsonObject) -> JsonObject:
    """Removes these options, but `pairs`, from `values`, and gives those that were used."""
    names = [each.name or "" for each in options() if each.name != "pairs"]
    given = {name: value for name in names if (value := values.pop(name)) not in (None, ())}
    given |= {name: read_pairs(given[name]) for name in _PAIRS if name in given}
    if "policy" in given:
        given["policy"] = read_mapping(given["policy"], "--policy")
    if "notify" in given:
        split = [each.partition("=") for each in given["notify"]]
        given["notify"] = [
            {"channel": name, "when": re.split(", *", when)} if when else name
            for name, _, when in split
        ]
    return as_project_keywords(as_keywords(given, values.pop("unset", ())))


def tell_difference(before: JsonObject, after: JsonObject) -> None:
    """A change can drop or reset more than its author had in mind."""
    if before != after:
        difference = line_diff(to_yaml(before), to_yaml(after))
        click.echo(f"Changed:\n{cell_text(difference)}\n", err=True)


@contextmanager
def in_the_shells_words() -> Iterator[None]:
    try:
        yield
    except AutomationError as error:
        message = error.message.replace("replace=True", "--replace")
        message = re.sub(r"\bon_(file|event)\b", r"--on-\1", message)
        raise AutomationError(error.code, message, error.details) from None
