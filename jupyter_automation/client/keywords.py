"""From the keywords of `schedule` and `update` to the fields of a declaration."""

import glob
from collections.abc import Callable
from datetime import UTC, timedelta
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from pydantic.alias_generators import to_camel

from ..model.drafts import patched
from ..model.errors import AutomationError, nearest, quoted, suggestion
from ..model.events import FILE_CHANGED, FINISHED
from ..model.json_values import JsonObject
from ..model.keys import is_manifest_name
from .api import Client

P = ParamSpec("P")
ResultT = TypeVar("ResultT")

TROUBLE = ["failed", "blocked", "recovered"]  # What a channel that is named alone is told.
_TRIGGERS = ("cron", "every", "after", "on_file", "on_event")
OF_THE_TRIGGER = (*_TRIGGERS, "timezone", "match")
_OF_THE_ACTION = (
    *("path", "inputs", "schedule_inputs", "event_inputs", "secret_inputs"),
    *("kernel", "env", "formats", "strict", "timeout_seconds", "executor"),
)
_OF_THE_RULE = ("title", "trigger", "action", "policy", "notify", "resource")
_OF_A_WORKFLOW = {"workflow": "key", "version": "version"}
KEYWORDS = (*OF_THE_TRIGGER, *_OF_THE_ACTION, *_OF_A_WORKFLOW, *_OF_THE_RULE)
_GUESSES = {
    **dict.fromkeys(["parameters", "params"], "A notebook's parameters are given as inputs={…}."),
    **dict.fromkeys(["at", "schedule"], "A time of day is given as cron='30 7 * * *'."),
    "retries": "Give policy={'retry': {'attempts': 3}}.",
    "paused": "Call pause() or resume().",
    "wait": "Call wait() on what it returns.",
}


def unknown_keyword(function: str, name: str, known: list[str]) -> TypeError:
    usual = suggestion(name, known)
    if function == "run" and not nearest(name, known):
        usual = _GUESSES["parameters"]
    return TypeError(f"{function}() takes no argument {name!r}. {_GUESSES.get(name, usual)}")


def with_hints(function: Callable[P, ResultT]) -> Callable[P, ResultT]:
    """An unknown keyword is refused with what was probably meant."""
    known = [name for name in signature(function).parameters if name != "self"]

    @wraps(function)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> ResultT:
        for name in keywords.keys() - known:
            raise unknown_keyword(function.__name__, name, known)
        return function(*arguments, **keywords)

    return checked


def fields_of(client: Client, given: JsonObject, present_trigger: JsonObject) -> JsonObject:
    """What these keywords say of the `automation` section. None stays None."""
    fields = {name: given[name] for name in _OF_THE_RULE if name in given}
    action = {to_camel(name): given[name] for name in _OF_THE_ACTION if name in given}
    if workflow := {field: given[name] for name, field in _OF_A_WORKFLOW.items() if name in given}:
        action["workflow"] = workflow
    if action:
        if action.get("path") is not None:
            action["path"] = client._workspace_path(action["path"])
            if is_manifest_name(action["path"]):
                action["workflow"] = {"path": action.pop("path")}
        if isinstance(timeout := action.get("timeoutSeconds"), timedelta):
            action["timeoutSeconds"] = round(timeout.total_seconds())
        own = fields.get("action") or {}
        fields["action"] = own | action if isinstance(own, dict) else own
    if trigger := {name: given[name] for name in OF_THE_TRIGGER if name in given}:
        fields["trigger"] = _trigger(client, trigger, present_trigger)
    if "policy" in fields:
        fields["policy"] = _respelt(fields["policy"])
    if notify := fields.get("notify"):
        entries = notify if isinstance(notify, list | tuple) else [notify]
        fields["notify"] = [
            {"when": TROUBLE, "channel": each} if isinstance(each, str) else each
            for each in entries
        ]
    return fields


def _respelt(value: Any) -> Any:
    """Python's names and durations, as a declaration has them."""
    if isinstance(value, dict):
        return {to_camel(str(name)): _respelt(each) for name, each in value.items()}
    if isinstance(value, timedelta):
        minutes, rest = divmod(value, timedelta(minutes=1))
        return f"{value.total_seconds():.15g}s" if rest else f"{minutes}m"
    return value


def _kind_of(trigger: JsonObject) -> str:
    """The keyword that would make it. A manual one has none."""
    if trigger.get("type") != "event":
        return {"cron": "cron", "interval": "every"}.get(trigger.get("type", ""), "")
    if trigger["event"] == FINISHED and "key" in trigger["match"]:
        return "after"
    return "on_file" if trigger["event"] == FILE_CHANGED else "on_event"


def _trigger(client: Client, given: JsonObject, present: JsonObject) -> JsonObject:
    """While its kind stays, a trigger keeps whatever is not given."""
    kind, second, *_ = [name for name in _TRIGGERS if given.get(name) is not None] + ["", ""]
    if second:
        raise _invalid(f"{kind} and {second} are both given. Choose one.")
    if not kind and _kind_of(present) not in given:
        kind = _kind_of(present)
    trigger = dict(present) if kind == _kind_of(present) else {}
    if given.get(kind) is not None:
        trigger |= _fields_for(client, kind, given[kind], trigger.get("match", {}))
    if kind == "cron":
        if (zone := given.get("timezone", trigger.get("timezone"))) is None:
            raise _invalid("cron needs a timezone. Give one, such as 'Europe/Berlin'.")
        trigger["timezone"] = "UTC" if zone is UTC else zone
    elif given.get("timezone") is not None:
        raise _invalid("timezone is for cron alone. Leave it out, or give cron for a time of day.")
    if trigger.get("type") == "event" and "match" in given:
        trigger["match"] = _filter(kind, trigger.get("match", {}), given["match"])
    elif given.get("match"):
        raise _invalid("match filters events, and this trigger has none. Leave it out.")
    return trigger or {"type": "manual"}


def _fields_for(client: Client, kind: str, value: Any, match: JsonObject) -> JsonObject:
    if kind == "cron":
        return {"type": "cron", "expression": value}
    if kind == "every":
        return {"type": "interval", "every": _respelt(value)}
    if kind == "after":
        if not isinstance(key := getattr(value, "key", value), str):
            raise _invalid(f"after takes one automation or its key, not {quoted(value)}. Give one.")
        # Read, so that a misspelt key is refused now instead of never firing.
        match = (match or {"status": "succeeded"}) | {"key": client.get(key).key}
        return {"type": "event", "event": FINISHED, "match": match}
    if kind == "on_file":
        pattern = Path(value).expanduser()
        if pattern.is_absolute():
            watched = client._workspace_path(pattern)
        else:  # The current folder's own name is no pattern, whatever it holds.
            watched = f"{glob.escape(client._workspace_path('.'))}/{pattern.as_posix()}"
        return {"type": "event", "event": FILE_CHANGED, "glob": watched}
    return {"type": "event", "event": value}


def _filter(kind: str, present: JsonObject, given: Any) -> Any:
    if given is None:
        return {"key": present["key"], "status": "succeeded"} if kind == "after" else {}
    return patched(present, given) if isinstance(given, dict) else given


def _invalid(message: str) -> AutomationError:
    return AutomationError("invalid_schedule", message)
