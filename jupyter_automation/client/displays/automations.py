"""The tables of automations, of their declarations and of their state."""

from collections.abc import Sequence
from typing import Any

from ...model import dashboard, records
from ...model.json_values import JsonObject
from ..table import ItemT, Table, Worded, cell_text, fields_table
from .base import MORE, as_json, as_yaml, diagnostic_lines, moment, qualified, table_of, zone_of
from .projects import declared_project
from .slots import backfill_in_words, holiday_lines, slots_table
from .statuses import health_in_words, held_in_words, status_in_words
from .targets import target_fields


def _notify_line(notify: JsonObject) -> str:
    to = f" (to {', '.join(notify['to'])})" if "to" in notify else ""
    return f"{notify['channel']}{to}: {', '.join(notify['when'])}"


def _check_line(check: JsonObject) -> str:
    return qualified(check["that"], "or the run fails" * check.get("fail", False))


def _automation_row(automation: records.AutomationSummary) -> JsonObject:
    last = automation.last_occurrence
    return {
        "key": automation.key,
        "title": automation.title,
        "status": Worded(automation.effective_status, health_in_words(automation)),
        "why": automation.status_message,
        "failures": automation.failures,
        "late": automation.late,
        "failed_checks": automation.failed_checks,
        "schedule": automation.description,
        "next": moment(automation.next_due_at_ms, zone_of(automation.definition)),
        "last": last and Worded(last.status, status_in_words(last)),
    }


def automations_table(
    automations: Sequence[records.AutomationSummary], items: Sequence[ItemT], note: str = ""
) -> Table[ItemT]:
    rows = list(map(_automation_row, automations))
    notes = [*(f"{row['key']}: {row['why']}" for row in rows if row["why"]), note]
    columns = ["key", "status", "schedule", "next", "last"]
    return Table(items, rows, columns, "No automations.", note="\n".join(filter(None, notes)))


@table_of.register
def _(page: records.AutomationPage) -> Table[Any]:
    engine = "The engine is off, so nothing runs." * (not page.engine_enabled)
    return automations_table(
        page.automations, page.automations, MORE * bool(page.next_cursor) + engine
    )


@table_of.register
def _(page: dashboard.OverviewPage) -> Table[Any]:
    late = f"{page.late} late" * bool(page.late)
    checked = f"{page.with_failed_checks} with failed checks" * bool(page.with_failed_checks)
    note = qualified(f"{page.total} in all, {page.troubled} troubled", late, checked)
    held = [f"A kernel of {each.key} is held {held_in_words(each)}." for each in page.held]
    return automations_table(page.automations, page.automations, "\n".join([f"{note}.", *held]))


@table_of.register
def _(automation: records.AutomationDetail) -> Table[Any]:
    last, rule = automation.last_occurrence, automation.definition.get("automation", {})
    action = rule.get("action", {})
    told = last and f"{status_in_words(last)} ({last.occurrence_id})\n{last.summary}"
    fields = _automation_row(automation) | {"failures": automation.failures or None, "last": told}
    del fields["late"], fields["failed_checks"]  # Its status tells of both.
    return fields_table(
        **fields,
        engine=None if automation.engine_enabled else "off, so nothing runs",
        pack=automation.source.pack,
        **{**target_fields(automation.target, action), **declared_project(action)},
        prompt_text=automation.prompt and automation.prompt.text.strip(),
        inputs=as_json(action.get("inputs")),
        schedule_inputs=as_json(action.get("scheduleInputs")),
        event_inputs=as_json(action.get("eventInputs")),
        strict=action.get("strict") or None,
        formats=", ".join(action.get("formats", [])),
        deadline=rule.get("policy", {}).get("deadline"),
        held_to_limits="\n".join(automation.limit_notes),
        start_within=rule.get("policy", {}).get("startWithin"),
        hold_on_failure=rule.get("policy", {}).get("holdOnFailure"),
        checks="\n".join(map(_check_line, rule.get("checks", []))),
        notify="\n".join(map(_notify_line, rule.get("notify", []))),
        backfill=automation.backfill and backfill_in_words(automation.backfill),
    )


@table_of.register
def _(reply: records.Acknowledgement) -> Table[Any]:
    return fields_table(
        key=reply.key,
        status=reply.effective_status,
        changed=reply.changed,
        diagnostics=diagnostic_lines(reply.diagnostics),
    )


@table_of.register
def _(reply: records.Validation) -> Table[Any]:
    fields: dict[str, Any] = {"valid": reply.valid}
    if isinstance(reply, records.Preview):
        fields["schedule"] = reply.description
        fields["upcoming"] = "\n".join(map(cell_text, slots_table(reply)))
        fields["passed_over"] = holiday_lines(reply.holidays)
        fields |= target_fields(reply.target, {})
        fields["inputs"] = as_json(reply.resolved_inputs)
        fields["matches"] = reply.matches
    return fields_table(**fields, diagnostics=diagnostic_lines(reply.diagnostics))


@table_of.register
def _(reply: records.State) -> Table[Any]:
    return fields_table(state_version=reply.state_version, state=as_yaml(reply.state))
