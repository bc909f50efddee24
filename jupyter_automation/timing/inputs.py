"""The values of `scheduleInputs`."""

from ..model.declaration import OnceTrigger, Rule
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
