"""The one-line ways to create an automation."""

import re
import warnings
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta, tzinfo
from pathlib import Path

from ..model.drafts import read_draft
from ..model.errors import AutomationError
from ..model.fields import Format, ScheduleField
from ..model.json_values import JsonObject
from ..model.keys import key_for
from ..run_context import current
from .api import Client
from .declaring import declare, read_declaration
from .discovery import own_job
from .displays import automations_table
from .handles import Automation
from .keywords import fields_of, with_hints
from .paths import GivenPath, check_origin, inside
from .table import Table, cell_text


@with_hints
def schedule(
    path: GivenPath | None = None,
    *,
    workflow: str | None = None,
    version: str | None = None,
    cron: str | None = None,
    timezone: str | tzinfo | None = None,
    every: str | timedelta | None = None,
    at: str | datetime | None = None,
    start: str | date | None = None,
    end: str | date | None = None,
    workdays: bool | str | Sequence[str] | JsonObject | None = None,
    after: str | Automation | None = None,
    on_file: GivenPath | None = None,
    on_event: str | None = None,
    match: dict[str, str] | None = None,
    inputs: JsonObject | None = None,
    schedule_inputs: dict[str, ScheduleField] | None = None,
    event_inputs: dict[str, str] | None = None,
    secret_inputs: dict[str, str] | None = None,
    key: str | None = None,
    title: str | None = None,
    kernel: str | None = None,
    environment: GivenPath | None = None,
    git: str | JsonObject | None = None,
    env_file: GivenPath | None = None,
    resources: JsonObject | None = None,
    env: dict[str, str] | None = None,
    formats: Sequence[Format] | None = None,
    strict: bool | None = None,
    timeout_seconds: int | timedelta | None = None,
    executor: str | None = None,
    policy: JsonObject | None = None,
    deadline: str | time | timedelta | None = None,
    hold_on_failure: str | timedelta | None = None,
    start_within: str | timedelta | None = None,
    checks: str | JsonObject | Sequence[str | JsonObject] | None = None,
    notify: str | JsonObject | Sequence[str | JsonObject] | None = None,
    paused: bool = False,
    replace: bool = False,
    client: Client | None = None,
) -> Automation:
    """Schedule the notebook or the workflow's manifest at `path`, or a published `workflow`.

    The trigger is `cron` with `timezone`, `every`, `at` (once), `after` another automation
    succeeds, `on_file` (a glob) or `on_event`. With none, it runs on request. `start` and `end`
    bound `cron` or `every`. `workdays` keeps `cron` to working days: True for Monday to Friday, a
    code such as "DE-BY" to leave out its holidays too, or a dict as in a declaration.
    A run is late with no success by its `deadline`: a duration after its slot, or a time of day.
    `checks`, such as "outputs.rows > 0", judge each success. Paths start at the current folder.
    `environment` is a virtual or conda environment, or a pyproject.toml or requirements.txt to
    build one from, in place of a `kernel`. `git` is a ref to run, or {"ref": …, "fetch": True}.
    `env_file` is read at each start. `resources` has limits, as in {"memory": "2G", "cpus": 2}.
    With `strict`, a shell command that fails, or an error inside a widget, fails the run.
    `hold_on_failure` keeps a failed run's kernel for that long, to be debugged and continued.
    `start_within` lets a slot start that much later, so that a hub can spread its servers.
    `notify` may be just a channel's name, which is then told of trouble and of recovery.
    Called again, this changes nothing if nothing differs; otherwise it raises with the difference,
    unless `replace` is true.
    """
    given = {name: value for name, value in locals().items() if value is not None}
    if (path is None) == (workflow is None) or (version and not workflow):
        raise AutomationError(
            "invalid_request",
            "Give a notebook's or a manifest's path, or else a workflow and perhaps its version.",
        )
    if (job := own_job()) and job["key"] == (
        key or workflow or key_for(inside(job["root"], path or "") or "")
    ):
        return Automation(job["key"], client)
    client = client or Client()
    rule: JsonObject = {"trigger": {"type": "manual"}} | fields_of(client, given, {})
    action = rule["action"]
    action["type"] = "workflow.start" if "workflow" in action else "notebook.run"
    rule["key"] = key or workflow or key_for(action.get("workflow", action)["path"])
    definition = {"schemaVersion": "1.0", "automation": rule}
    return _create(client, {"definition": definition}, replace, paused)


@with_hints
def apply(
    declaration: JsonObject | GivenPath,
    *,
    prompt: str | None = None,
    paused: bool = False,
    replace: bool = False,
    client: Client | None = None,
) -> Automation:
    """Create an automation from any declaration: a dict, YAML text, or the path of a file.

    `prompt` is the text for a `prompt.run` action. Like `schedule`, this changes an existing
    automation only if `replace` is true.
    """
    file = None
    if isinstance(declaration, dict):
        given: JsonObject = {"definition": declaration}
    elif isinstance(declaration, str) and re.search(r"\n|^\s*\{", declaration):
        given = {"definition_yaml": declaration}
    else:
        file = Path(declaration).expanduser()
        given = read_declaration(file.read_bytes(), str(declaration))
    if current().key:
        drafted = read_draft(given.get("definition"), given.get("definition_yaml")).declaration
        if drafted and drafted.automation.key == current().key:
            return Automation(drafted.automation.key, client)
    client = client or Client()
    if file:
        check_origin(client._transport, file)
    return _create(client, given | {"prompt": prompt}, replace, paused)


def automation(key: str, client: Client | None = None) -> Automation:
    """An existing automation, by its key."""
    handle = Automation(key, client)
    return handle if handle._is_own_run else handle.refresh()


def automations(client: Client | None = None) -> Table[Automation]:
    """Every automation that is not removed, by key."""
    client = client or Client()
    found = list(client._everything())
    return automations_table(found, [Automation._seen_as(each, client) for each in found])


def _create(client: Client, given: JsonObject, replace: bool, paused: bool) -> Automation:
    applied = declare(client, given, replace=replace, paused=paused, flag="replace=True")
    for diagnostic in applied.diagnostics:
        warnings.warn(cell_text(diagnostic.message), stacklevel=4)
    return Automation._seen_as(applied, client)
