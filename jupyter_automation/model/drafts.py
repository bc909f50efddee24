"""Turns what a user wrote into a declaration, or into the reasons why it is not one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from . import events
from .checks import check_faults
from .cron import oversized_steps
from .declaration import CronTrigger, Declaration, EventTrigger, ManualTrigger, Rule, zone_of
from .diagnostics import Diagnostic, capped, error, errors_in, explain, warning
from .durations import duration_ms
from .errors import AutomationError, quoted
from .event_faults import event_faults
from .json_values import MAX_DECLARATION_BYTES, JsonObject, check_limits
from .notify import notify_faults
from .yaml_text import Document, read_yaml

_SCHEDULE_FIELDS = tuple(
    f"automation.trigger.{name}."
    for name in ("expression", "timezone", "every", "at", "start", "end", "workdays")
)
_REPLACED_WHOLE = {("trigger",), ("action", "inputs")}


@dataclass
class Draft:
    document: Document
    declaration: Declaration | None = None
    diagnostics: list[Diagnostic] = field(default_factory=list)

    @property
    def valid(self) -> bool:
        return not errors_in(self.diagnostics)

    def add(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics += [
            each.model_copy(update={"line": each.line or self.document.line_of(each.path)})
            if each.file is None
            else each
            for each in diagnostics
        ]
        self.diagnostics = capped(self.diagnostics)


def read_draft(definition: JsonObject | None = None, yaml_text: str | None = None) -> Draft:
    draft = Draft(Document(definition, {}))
    try:
        if yaml_text is not None:
            draft.document = read_yaml(yaml_text)
        if draft.document.value is None:
            raise AutomationError(
                "invalid_definition",
                "The declaration is empty. Write schemaVersion and automation.",
            )
        check_limits(draft.document.value, "The declaration", MAX_DECLARATION_BYTES)
        draft.declaration = Declaration.model_validate(draft.document.value)
    except AutomationError as failure:
        found = error(failure.code, "", failure.message)
        draft.add([found.model_copy(update={"line": failure.details.get("line")})])
    except ValidationError as failure:
        draft.add(
            each.model_copy(update={"code": "invalid_schedule"})
            if f"{each.path}.".startswith(_SCHEDULE_FIELDS)
            else each
            for each in explain(failure, Declaration, "invalid_definition")
        )
    else:
        written = draft.document.value["automation"]["trigger"]
        draft.add(_contradictions(draft.declaration.automation, written))
    return draft


def as_written(stored: JsonObject) -> JsonObject:
    """Without defaults. One that no longer loads stays as it is, so that it can be repaired."""
    declaration = read_draft(stored).declaration
    return declaration.without_defaults() if declaration else stored


def _contradictions(rule: Rule, written_trigger: JsonObject) -> Iterator[Diagnostic]:
    action = rule.action
    if rule.policy.misfire and not rule.is_scheduled:
        yield error(
            "invalid_definition",
            "automation.policy.misfire",
            "Only cron, interval and once triggers can misfire. Remove this field.",
        )
    yield from _window_faults(rule)
    if isinstance(rule.trigger, CronTrigger):  # Its normal form has lost such a step.
        for message in oversized_steps(written_trigger["expression"]):
            yield warning("oversized_step", "automation.trigger.expression", message)
        if written_trigger.get("workdays", {}) is None:
            message = "This is empty, so every day counts. For Monday to Friday, write workdays: {}"
            yield warning("empty_workdays", "automation.trigger.workdays", message)
    if isinstance(rule.trigger, EventTrigger):
        yield from event_faults(rule, rule.trigger, written_trigger.get("glob") or "")
        for name, time in action.schedule_inputs.items():
            if rule.trigger.event == events.FINISHED and time in events.SLOT_FIELDS:
                yield warning(
                    "event_time",
                    f"automation.action.scheduleInputs.{name}",
                    f"{quoted(name)} would get the time when the other automation ends, in UTC. "
                    f"For the slot that it ran for, use the field of the event, {time}, instead.",
                )
    elif action.event_inputs:
        yield error(
            "invalid_event_mapping",
            "automation.action.eventInputs",
            f"A {rule.trigger.type} trigger has no event to read from. Remove this field.",
        )
    given_in = dict.fromkeys(action.inputs, "inputs")
    mappings = {
        "scheduleInputs": [*action.schedule_inputs],
        "secretInputs": [*rule.secret_inputs],
        "eventInputs": [*action.event_inputs],
    }
    for section, names in mappings.items():
        for name in names:
            if given_in.setdefault(name, section) != section:
                yield error(
                    "invalid_event_mapping" if section == "eventInputs" else "invalid_definition",
                    f"automation.action.{section}.{name}",
                    f"{quoted(name)} is also in {given_in[name]}. Give each input once.",
                )
    shown = [name for name, section in given_in.items() if section != "secretInputs"]
    yield from check_faults(rule.checks or [], shown)
    yield from _deadline_faults(rule)
    for index, notify in enumerate(rule.notify):
        place = f"automation.notify.{index}"
        yield from notify_faults(notify, place, getattr(action, "formats", None), shown)


def _window_faults(rule: Rule) -> Iterator[Diagnostic]:
    window, deadline = rule.policy.start_within, rule.policy.deadline
    place = "automation.policy.startWithin"
    if window and not rule.is_scheduled:
        message = "Only cron, interval and once triggers have slots to start late. Remove this."
        yield error("invalid_definition", place, message)
    elif (
        window and deadline and ":" not in deadline and duration_ms(window) >= duration_ms(deadline)
    ):
        message = f"It may start as late as its deadline, {deadline}. Leave it time to run."
        yield warning("past_deadline", place, message)


def _deadline_faults(rule: Rule) -> Iterator[Diagnostic]:
    deadline, place = rule.policy.deadline, "automation.policy.deadline"
    if deadline and isinstance(rule.trigger, ManualTrigger):
        message = "Only a slot or an event can be late. Remove this, or use timeoutSeconds."
        yield error("invalid_definition", place, message)
    elif deadline and ":" in deadline and zone_of(rule.trigger) is None:
        remedy = "Give the trigger a timezone" if rule.is_scheduled else "Convert it to UTC"
        message = f"This means {deadline} in UTC. {remedy}, or use a duration such as 30m."
        yield warning("deadline_in_utc", place, message)
    for event, name, given in (
        ("late", "policy.deadline", deadline),
        ("check_failed", "checks", rule.checks),
    ):
        for index, notify in enumerate(rule.notify):
            if event in notify.when and not given:
                message = f"{event} is never sent without {name}. Add that."
                yield warning("never_sent", f"automation.notify.{index}.when", message)


def patched(section: Any, patch: JsonObject, path: tuple[str, ...] = ()) -> JsonObject:
    """Merge a patch into the `automation` section. Null deletes a field."""
    result = dict(section) if isinstance(section, dict) else {}
    for name, value in patch.items():
        if value is None:
            result.pop(name, None)
        elif isinstance(value, dict) and (*path, name) not in _REPLACED_WHOLE:
            old = result.get(name)
            is_retyped = (
                name == "action" and old and value.get("type") not in (None, old.get("type"))
            )
            # A manifest's path takes the place of a published version, and the reverse.
            is_retyped = is_retyped or (
                name == "workflow" and old and ("path" in value) != ("path" in old)
            )
            result[name] = patched(None if is_retyped else old, value, (*path, name))
        else:
            result[name] = value
    return result
