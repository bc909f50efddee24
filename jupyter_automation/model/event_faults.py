"""Why an event trigger could never fire, as far as its own text shows."""

import posixpath
import re
from collections.abc import Iterator
from typing import get_args

from . import events, globs
from .declaration import EventTrigger, Rule
from .diagnostics import Diagnostic, error, warning
from .errors import AutomationError, quoted, suggestion
from .fields import Cause
from .records import ENDINGS

_GLOB, _MATCH = "automation.trigger.glob", "automation.trigger.match"
_DATE = r"\d{4}-\d\d-\d\d"
_FORMS = {
    "scheduledDate": (_DATE, "2027-01-31"),
    "scheduledAt": (rf"{_DATE}T[\d:.]{{8,}}[+-][\d:]{{5,}}", "2027-01-31T07:30:00+01:00"),
    "occurrenceId": ("[0-9A-Z]{26}", "01MARYWF1E3KMXMTWA8KC45941"),
}
# Regular expressions, templates, lists of globs and stray spaces.
_OTHER_SYNTAX = re.compile(r"[{}|]|^[\^!\s]|[$\s]$|\.\w+[,; ]+\S*\*")


def event_faults(rule: Rule, trigger: EventTrigger, written_glob: str) -> Iterator[Diagnostic]:
    is_watch = trigger.event == events.FILE_CHANGED
    if is_watch and not trigger.glob:
        message = "file.changed needs a glob, such as incoming/*.csv. Add it."
        yield error("invalid_definition", _GLOB, message)
    for name in ("glob", "settle"):
        if getattr(trigger, name) and not is_watch:
            message = f"Only file.changed takes a {name}. Remove this field."
            yield error("invalid_definition", f"automation.trigger.{name}", message)
    used = {f"trigger.match.{field}": field for field in trigger.match}
    for name, field in rule.action.event_inputs.items():
        if not events.is_output(trigger.event, field):
            used[f"action.eventInputs.{name}"] = field
    for place, field_name in used.items():
        if fault := events.unknown_field(trigger.event, field_name):
            yield error("invalid_event_mapping", f"automation.{place}", fault)
    if trigger.event == events.FINISHED:
        yield from _ending_faults(rule.key, trigger.match)
    elif is_watch and trigger.glob:
        try:
            yield from _glob_faults(trigger.glob, written_glob)
            yield from _file_faults(trigger.glob, trigger.match)
        except AutomationError as failure:
            yield error(failure.code, _GLOB, failure.message)


def unmatched(field: str, message: str) -> Diagnostic:
    return error("invalid_event_mapping", f"{_MATCH}.{field}", message)


def _ending_faults(key: str, match: dict[str, str]) -> Iterator[Diagnostic]:
    status, cause = match.get("status", "succeeded"), match.get("cause", "schedule")
    if status == "skipped":
        message = f"A skipped occurrence is no event. Use one of {', '.join(ENDINGS)}."
        yield unmatched("status", message)
    elif status not in ENDINGS:
        yield unmatched("status", f"No run ends as {quoted(status)}. {suggestion(status, ENDINGS)}")
    if cause == "rehearsal":
        yield unmatched("cause", "A rehearsal is no event. Use manual for a run on request.")
    elif cause not in (causes := get_args(Cause)):
        yield unmatched("cause", f"No run's cause is {quoted(cause)}. {suggestion(cause, causes)}")
    for field, (form, example) in _FORMS.items():
        if field in match and not re.fullmatch(form, match[field]):
            message = f"No {field} is {quoted(match[field])}. Give a whole one, such as {example}."
            yield unmatched(field, message)
    if "*" in match.get("outputPath", ""):
        yield unmatched("outputPath", "match takes no patterns. Match the key instead.")
    if match.get("key") == key:
        message = "An automation's own end is a cycle, which never runs it. Name another one."
        yield warning("cycle", f"{_MATCH}.key", message)


def _glob_faults(glob: str, written: str) -> Iterator[Diagnostic]:
    if written.endswith(("/", "\\")) and not glob.endswith("**"):
        # Its normal form has no slash, so with a wildcard it does match files.
        report = warning if globs.WILDCARD.search(posixpath.basename(glob)) else error
        message = f"{quoted(written)} names a folder, and only files fire. Write {glob}/*."
        yield report("invalid_definition", _GLOB, message)
    for pattern in globs.alternatives(glob):
        if globs.leaves_root(pattern):
            message = f"{quoted(pattern)} leaves the workspace. Start at the workspace's root."
            yield error("invalid_definition", _GLOB, message)
        elif odd := _OTHER_SYNTAX.search(pattern):
            message = (
                f"{quoted(odd[0])} is taken as part of a file's name. "
                "A glob has *, **, ?, [0-9] and {csv,xlsx}."
            )
            yield warning("unlikely_glob", _GLOB, message)


def _file_faults(glob: str, match: dict[str, str]) -> Iterator[Diagnostic]:
    for field in match:
        if "*" in match[field]:
            yield unmatched(field, "match takes no patterns. Put this one in the glob.")
    path, name = match.get("path"), match.get("name")
    if path is not None and not globs.covers(glob, path):
        message = f"{quoted(glob)} never finds {quoted(path)}. Give a path that it matches."
        yield unmatched("path", message)
    if name is not None:
        fits = any(globs.fits(name, parts[-1]) for parts in globs.patterns_of(glob))
        if not fits or not name or name != posixpath.basename(path or name):
            message = f"No file that this finds is called {quoted(name)}. Give a name that fits."
            yield unmatched("name", message)
