"""The values of `scheduleInputs` and `eventInputs`."""

from ..model.declaration import OnceTrigger, Rule
from ..model.events import FINISHED, is_output
from ..model.json_values import JsonObject
from ..model.references import Later
from .slots import calendar_of, local_time


def slot_fields(slot_ms: int, timezone: str) -> dict[str, str]:
    slot = local_time(slot_ms, timezone)
    return {"scheduledAt": slot.isoformat(), "scheduledDate": slot.date().isoformat()}


def schedule_inputs(
    rule: Rule, slot_ms: int, anchor_ms: int, last_success_ms: int | None
) -> dict[str, str]:
    if not rule.action.schedule_inputs:
        return {}
    is_once = isinstance(rule.trigger, OnceTrigger)
    calendar = None if is_once else calendar_of(rule.trigger, anchor_ms)
    # Also before `start`, so that the first slot's period is as long as the others.
    previous_ms = (calendar and calendar.rhythm.before(slot_ms)) or last_success_ms or slot_ms
    last_success = local_time(last_success_ms or previous_ms, rule.timezone)
    values = {
        **slot_fields(slot_ms, rule.timezone),
        "previousScheduledAt": local_time(previous_ms, rule.timezone).isoformat(),
        "lastSucceededScheduledAt": last_success.isoformat(),
    }
    return {name: values[field] for name, field in rule.action.schedule_inputs.items()}


def fields_of_any_event(rule: Rule, now_ms: int) -> JsonObject:
    """Placeholders, with which its inputs can be checked before any event has come."""
    event = getattr(rule.trigger, "event", None)
    fields: JsonObject = {
        field: Later.ANYTHING if is_output(event, field) else Later.TEXT
        for field in rule.action.event_inputs.values()
    }
    if event == FINISHED:
        fields |= slot_fields(now_ms, "UTC")  # Their form is known, and so can be checked.
    return fields


def declared_inputs(
    rule: Rule, slot_ms: int, anchor_ms: int, last_success_ms: int | None, fields: JsonObject
) -> JsonObject:
    mapping = rule.action.event_inputs
    from_event = {name: fields[field] for name, field in mapping.items() if field in fields}
    from_slot = schedule_inputs(rule, slot_ms, anchor_ms, last_success_ms)
    return rule.action.inputs | from_slot | from_event
