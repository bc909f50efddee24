"""From the keywords of `schedule` and `update` to a trigger."""

import glob
import re
from collections.abc import Iterable
from datetime import tzinfo
from pathlib import Path
from typing import Any

from ..model.drafts import patched
from ..model.errors import AutomationError, quoted
from ..model.events import FILE_CHANGED, FINISHED
from ..model.json_values import JsonObject
from .api import Client
from .times import day_text, duration_text, has_offset, moment_text, on_the_clock, zone_name

_KINDS = ("cron", "every", "at", "after", "on_file", "on_event")
_REPEATING = ("cron", "every")
_SCHEDULED = (*_REPEATING, "at")
_MOMENTS = ("at", "start", "end")
_TAKEN_BY = {"start": _REPEATING, "end": _REPEATING, "workdays": ("cron",)}
OF_THE_TRIGGER = (*_KINDS, *_TAKEN_BY, "timezone", "match")


def trigger_of(client: Client, given: JsonObject, present: JsonObject, deadline: Any) -> JsonObject:
    """A trigger keeps what is not given. `deadline` is the one that will hold with it."""
    kind, second, *_ = [name for name in _KINDS if given.get(name) is not None] + ["", ""]
    if second:
        raise _invalid(f"{kind} and {second} are both given. Choose one.")
    if not kind and _kind_of(present) not in given:
        kind = _kind_of(present)
    trigger = _kept(present, kind)
    if given.get(kind) is not None:
        trigger |= _fields_for(client, kind, given[kind], trigger.get("match", {}))
    trigger = _with_calendar(kind, trigger, given)
    if zone := _zone(kind, trigger, given, present, deadline):
        trigger["timezone"] = zone
    for name in given.keys() & trigger.keys() & set(_MOMENTS):
        trigger[name] = on_the_clock(trigger[name], zone)
    if trigger.get("type") == "event" and "match" in given:
        trigger["match"] = _filter(kind, trigger.get("match", {}), given["match"])
    elif given.get("match"):
        raise _invalid("match filters events, and this trigger has none. Leave it out.")
    return trigger or {"type": "manual"}


def is_time_of_day(deadline: Any) -> bool:
    return isinstance(deadline, str) and ":" in deadline


def _kind_of(trigger: JsonObject) -> str:
    """The keyword that would make it. A manual one has none."""
    if trigger.get("type") != "event":
        return {"cron": "cron", "interval": "every", "once": "at"}.get(trigger.get("type", ""), "")
    if trigger["event"] == FINISHED and "key" in trigger["match"]:
        return "after"
    return "on_file" if trigger["event"] == FILE_CHANGED else "on_event"


def _kept(present: JsonObject, kind: str) -> JsonObject:
    """All but the zone. A schedule that had an end must not lose it to a new rhythm."""
    if kind == _kind_of(present):
        return {name: value for name, value in present.items() if name != "timezone"}
    return {name: present[name] for name in _TAKEN_BY if name in present and kind in _REPEATING}


def _fields_for(client: Client, kind: str, value: Any, match: JsonObject) -> JsonObject:
    if kind == "cron":
        return {"type": "cron", "expression": value}
    if kind == "every":
        return {"type": "interval", "every": duration_text(value)}
    if kind == "at":
        if re.match(r"\s*\d\d?:\d\d", at := moment_text("at", value)):
            raise _invalid(
                "at runs it once, and needs a date too, as in 2027-03-01T18:00. "
                "For every day, give cron, such as '30 7 * * *'."
            )
        return {"type": "once", "at": at}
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


def _with_calendar(kind: str, trigger: JsonObject, given: JsonObject) -> JsonObject:
    changes: JsonObject = {
        name: None if given[name] is None else moment_text(name, given[name])
        for name in ("start", "end")
        if name in given
    }
    if "workdays" in given:
        changes["workdays"] = _workdays(trigger.get("workdays"), given["workdays"])
    trigger = {name: value for name, value in (trigger | changes).items() if value is not None}
    for name, kinds in _TAKEN_BY.items():
        if name in trigger and kind not in kinds:
            remedy = f"Leave it out, or give {kinds[0]}." if name in given else "Remove it too."
            other = f", not for {kind}" if kind else ""
            raise _invalid(f"{name} is for {' or '.join(kinds)}{other}. {remedy}")
    return trigger


def _workdays(present: JsonObject | None, given: Any) -> JsonObject | None:
    if given is None or isinstance(given, bool):
        return {} if given else None
    rule = dict(given) if isinstance(given, dict) else {"holidays": given}
    if present is None and rule and all(each is None for each in rule.values()):
        return None  # Removing a part of what it lacks must not close its weekends.
    if (closed := rule.get("closed")) is not None:
        are_many = isinstance(closed, Iterable) and not isinstance(closed, str)
        rule["closed"] = [day_text(each) for each in (closed if are_many else [closed])]
    return patched(present, rule)


def _zone(
    kind: str, trigger: JsonObject, given: JsonObject, present: JsonObject, deadline: Any
) -> Any:
    """Never a guess, since this machine's zone need not be its user's, or the server's."""
    moments = {name: trigger[name] for name in _MOMENTS if name in trigger}
    has_a_use = kind == "cron" or moments or (kind == "every" and is_time_of_day(deadline))
    is_kept = kind in _SCHEDULED and (has_a_use or kind == _kind_of(present))
    kept = present.get("timezone") if is_kept else None
    zone = given.get("timezone", kept)
    if zone is not None and not (has_a_use or kept):
        raise _invalid(
            "timezone is for cron, at, and an interval with a start, an end or a deadline at a "
            "time of day. Leave it out, or give cron for a time of day."
        )
    if zone is not None:
        return (zone_name(zone) or str(zone)) if isinstance(zone, tzinfo) else zone
    if kind not in _SCHEDULED:
        return None
    on_a_clock = [name for name, text in moments.items() if not has_offset(text)]
    # A datetime may bring its zone, unless that would move a time that is already declared.
    if kind != "cron" and given.keys() >= set(on_a_clock):
        zones = (zone_name(getattr(given.get(name), "tzinfo", None)) for name in moments)
        if zone := next(filter(None, zones), None):
            return zone
    needy = ["cron"] * (kind == "cron") + on_a_clock + ["deadline"] * is_time_of_day(deadline)
    for name in needy:
        if name == "cron" or name in given or "timezone" in given:
            raise _invalid(f"{name} needs a timezone. Give one, such as 'Europe/Berlin'.")
    return None


def _filter(kind: str, present: JsonObject, given: Any) -> Any:
    if given is None:
        return {"key": present["key"], "status": "succeeded"} if kind == "after" else {}
    return patched(present, given) if isinstance(given, dict) else given


def _invalid(message: str) -> AutomationError:
    return AutomationError("invalid_schedule", message)
