"""The values of `scheduleInputs`."""

from ..model.declaration import Rule
from .slots import calendar_of, local_time


def slot_fields(slot_ms: int, timezone: str) -> dict[str, str]:
    slot = local_time(slot_ms, timezone)
    return {"scheduledAt": slot.isoformat(), "scheduledDate": slot.date().isoformat()}


def schedule_inputs(
    rule: Rule, slot_ms: int, anchor_ms: int, last_success_ms: int | None
) -> dict[str, str]:
    if not rule.action.schedule_inputs:
        return {}
    calendar = calendar_of(rule.trigger, anchor_ms)
    previous_ms = calendar.before(slot_ms) if calendar else last_success_ms or slot_ms
    last_success = local_time(last_success_ms or previous_ms, rule.timezone)
    values = {
        **slot_fields(slot_ms, rule.timezone),
        "previousScheduledAt": local_time(previous_ms, rule.timezone).isoformat(),
        "lastSucceededScheduledAt": last_success.isoformat(),
    }
    return {name: values[field] for name, field in rule.action.schedule_inputs.items()}
