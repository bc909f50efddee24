"""The options of `schedule` and `update` for dates, working days, a deadline and checks."""

import re

import click

from ..model.errors import AutomationError
from ..model.json_values import JsonObject
from . import project_options

_LISTS = ("holidays", "closed", "weekend")
_OF_WORKDAYS = (*_LISTS, "nth", "otherwise")
_REMOVABLE = (
    *("start", "end", "timezone", "workdays", *_OF_WORKDAYS),
    *("deadline", "checks", "hold-on-failure", "start-within"),
    *project_options.REMOVABLE,
)


def calendar_options() -> list[click.Parameter]:
    return [
        click.Option(["--start"], metavar="DATE", help="The first day, or day and time."),
        click.Option(["--end"], metavar="DATE", help="The last, inclusive."),
        click.Option(
            ["--workdays"],
            is_flag=True,
            default=None,
            help="Keep --cron to Monday to Friday. The next five imply it.",
        ),
        click.Option(
            ["--holidays"],
            multiple=True,
            metavar="CODE,…",
            help="Whose holidays are closed, such as US, DE-BY or NYSE. See list-holidays.",
        ),
        click.Option(["--closed"], multiple=True, metavar="DATE,…", help="More closed dates."),
        click.Option(
            ["--weekend"], multiple=True, metavar="DAY,…", help="By default, sat,sun. Or none."
        ),
        click.Option(["--nth"], type=int, help="Only the month's nth working day. -1 is the last."),
        click.Option(
            ["--otherwise"],
            type=click.Choice(["skip", "next", "previous"]),
            help="Skip a closed day's slots (the default), or move them to that working day.",
        ),
        click.Option(["--deadline"], help="When a run is late: 30m after its slot, or at 08:00."),
        click.Option(
            ["--start-within"], metavar="DURATION", help="How late a slot may start, as in 90m."
        ),
        click.Option(
            ["--check", "checks"],
            multiple=True,
            metavar="EXPRESSION",
            help="What should hold after a success, such as 'outputs.rows > 0'.",
        ),
        click.Option(
            ["--check-or-fail"],
            multiple=True,
            metavar="EXPRESSION",
            help="A check that also fails the run.",
        ),
    ]


def unset_option() -> click.Option:
    return click.Option(
        ["--unset"],
        multiple=True,
        type=click.Choice(_REMOVABLE),
        metavar="NAME",
        help=f"Remove one of: {', '.join(_REMOVABLE)}.",
    )


def as_keywords(options: JsonObject, unset: tuple[str, ...]) -> JsonObject:
    """Several options make up each of the keywords `workdays` and `checks`."""
    given = dict(options)
    if fatal := given.pop("check_or_fail", ()):
        given["checks"] = [*given.get("checks", ()), *({"that": e, "fail": True} for e in fatal)]
    for name in given.keys() & set(_LISTS):
        given[name] = re.findall(r"[^,\s][^,]*", ",".join(given[name]))
    if given.get("weekend") == ["none"]:
        given["weekend"] = []
    unset = tuple(name.replace("-", "_") for name in unset)
    for name in unset:
        if name in given or (name == "workdays" and given.keys() & set(_OF_WORKDAYS)):
            raise AutomationError("invalid_request", f"{name} is both set and unset. Choose one.")
    given |= dict.fromkeys(unset)
    rule = {name: given.pop(name) for name in _OF_WORKDAYS if name in given}
    if rule and "workdays" not in unset:
        given["workdays"] = rule
    return given
