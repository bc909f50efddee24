"""The options of `schedule` and `update` for an environment, a git ref, variables and limits."""

import click

from ..model.json_values import JsonObject

REMOVABLE = ("kernel", "environment", "git", "env-file", "memory", "cpus")


def project_options() -> list[click.Parameter]:
    return [
        click.Option(
            ["--environment"],
            metavar="PATH",
            help="In place of a kernel: a virtual or conda environment, or a pyproject.toml or "
            "requirements.txt to build one from.",
        ),
        click.Option(["--git"], metavar="REF", help="Run this branch, tag or commit."),
        click.Option(["--fetch/--no-fetch"], default=None, help="Fetch that ref before each run."),
        click.Option(["--env-file"], metavar="PATH", help="A .env file, read at each start."),
        click.Option(["--memory"], metavar="SIZE", help="Fail a run that uses more, as in 2G."),
        click.Option(["--cpus"], type=int, help="How many processors a run may use."),
    ]


def as_project_keywords(options: JsonObject) -> JsonObject:
    """Two options make up each of the keywords `git` and `resources`. None is one that is unset."""
    given = dict(options)
    if limits := {name: given.pop(name) for name in ("memory", "cpus") if name in given}:
        given["resources"] = limits
    fetch = given.pop("fetch", None)
    if fetch is not None and given.get("git", "") is not None:
        given["git"] = {"fetch": fetch} | ({"ref": given["git"]} if "git" in given else {})
    return given
