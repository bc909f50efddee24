"""From the keywords of `schedule` and `update` to the fields of a declaration."""

from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from inspect import signature
from typing import Any, ParamSpec, TypeVar

from pydantic.alias_generators import to_camel

from ..model.errors import AutomationError, nearest, suggestion
from ..model.json_values import JsonObject
from ..model.keys import is_manifest_name
from .api import Client
from .project_keywords import OF_THE_PROJECT, project_fields
from .times import deadline_text, duration_text
from .trigger_keywords import OF_THE_TRIGGER, is_time_of_day, trigger_of

P = ParamSpec("P")
ResultT = TypeVar("ResultT")

TROUBLE = ["failed", "blocked", "recovered"]  # What a channel that is named alone is told.
_OF_THE_ACTION = (
    *("path", "inputs", "schedule_inputs", "event_inputs", "secret_inputs"),
    *("kernel", "env", "formats", "strict", "timeout_seconds", "executor"),
)
_OF_THE_RULE = ("title", "trigger", "action", "policy", "checks", "notify", "resource")
_OF_A_WORKFLOW = {"workflow": "key", "version": "version"}
_OF_THE_POLICY = {
    "deadline": "what the deadline is",
    "hold_on_failure": "how long to hold",
    "start_within": "how late it may start",
}
KEYWORDS = (
    *(*OF_THE_TRIGGER, *_OF_THE_ACTION, *OF_THE_PROJECT),
    *(*_OF_A_WORKFLOW, *_OF_THE_RULE, *_OF_THE_POLICY),
)
_GUESSES = {
    **dict.fromkeys(["parameters", "params"], "A notebook's parameters are given as inputs={…}."),
    "schedule": "A time of day is given as cron='30 7 * * *'.",
    **dict.fromkeys(["once", "when"], "A single run is given as at='2027-03-01T18:00'."),
    "until": "The last day is given as end='2027-06-30'.",
    **{
        name: f"It belongs in workdays={{'{name}': …}}."
        for name in ("holidays", "closed", "weekend", "nth", "otherwise")
    },
    "retries": "Give policy={'retry': {'attempts': 3}}.",
    **dict.fromkeys(["hold", "debug"], "A failed run's kernel is kept with hold_on_failure='2h'."),
    **dict.fromkeys(["memory", "cpus"], "Give resources={'memory': '2G', 'cpus': 2}."),
    **dict.fromkeys(
        ["ref", "branch", "commit", "fetch"], "Give git={'ref': 'main', 'fetch': True}."
    ),
    **dict.fromkeys(["venv", "conda", "requirements"], "Give its path as environment='.venv'."),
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


def fields_of(client: Client, given: JsonObject, present: JsonObject) -> JsonObject:
    """What these keywords change in the `present` `automation` section. None stays None."""
    fields = {name: given[name] for name in _OF_THE_RULE if name in given}
    action = {to_camel(name): given[name] for name in _OF_THE_ACTION if name in given}
    action |= project_fields(client, given, present.get("action", {}))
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
    if given.keys() & {"policy", *_OF_THE_POLICY}:
        fields["policy"] = _policy(given)
    if trigger := _trigger(client, given, fields.get("policy", {}), present):
        fields["trigger"] = trigger
    if notify := fields.get("notify"):
        entries = notify if isinstance(notify, list | tuple) else [notify]
        fields["notify"] = [
            {"when": TROUBLE, "channel": each} if isinstance(each, str) else each
            for each in entries
        ]
    return fields


def _policy(given: JsonObject) -> Any:
    policy = _respelt(given.get("policy", {}))
    for name in filter(given.__contains__, _OF_THE_POLICY):
        if not isinstance(policy, dict) or to_camel(name) in policy:
            raise _invalid(f"policy and {name} both say {_OF_THE_POLICY[name]}. Choose one.")
        policy[to_camel(name)] = duration_text(given[name])
    if isinstance(policy, dict) and "deadline" in policy:
        policy["deadline"] = deadline_text(policy["deadline"])
    return policy


def _trigger(client: Client, given: JsonObject, policy: Any, present: JsonObject) -> JsonObject:
    """Empty if the keywords leave it alone."""
    wanted = {name: given[name] for name in OF_THE_TRIGGER if name in given}
    if "trigger" in given:
        if wanted:
            raise _invalid(f"trigger and {next(iter(wanted))} are both given. Choose one.")
        return {}
    deadline = present.get("policy", {}).get("deadline") if policy is not None else None
    if isinstance(policy, dict):
        deadline = policy.get("deadline", deadline)
        if is_time_of_day(policy.get("deadline")):  # It needs the trigger to have a zone.
            wanted["deadline"] = deadline
    return trigger_of(client, wanted, present.get("trigger", {}), deadline) if wanted else {}


def _respelt(value: Any) -> Any:
    """Python's names and durations, as a declaration has them."""
    if isinstance(value, dict):
        return {to_camel(str(name)): _respelt(each) for name, each in value.items()}
    return duration_text(value)


def _invalid(message: str) -> AutomationError:
    return AutomationError("invalid_request", message)
