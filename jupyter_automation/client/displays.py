"""The table for each kind of record, shared by notebooks and the shell."""

import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import singledispatch
from typing import Any, TypeVar, overload
from zoneinfo import ZoneInfo

from ..actions.notebook.fields import NotebookTarget
from ..actions.prompt.fields import PromptTarget
from ..actions.tool.fields import ToolTarget
from ..actions.workflow.fields import WorkflowTarget
from ..model import dashboard, records, results
from ..model.base import Record
from ..model.diagnostics import Diagnostic
from ..model.json_values import JsonObject
from ..model.yaml_text import write_yaml
from .table import ItemT, Row, Table, Worded, cell_text, fields_table

OccurrenceT = TypeVar("OccurrenceT", bound=records.Occurrence)

MORE = "There are more than these. "
PASSED_OVER = "Passed over:"
_OF_A_HISTORY = (
    *("occurrence_id", "status", "summary", "reason", "cause", "scheduled_at", "started_at"),
    *("duration", "attempt", "output_path", "rehearsal", "warning_count"),
    *("late", "deadline_at", "failed_checks", "key"),
)


@overload
def moment(time_ms: int, zone: str | None = None) -> datetime: ...
@overload
def moment(time_ms: None, zone: str | None = None) -> None: ...
def moment(time_ms: int | None, zone: str | None = None) -> datetime | None:
    """In a trigger's zone, so that a slot reads as it was scheduled. Without one, local time."""
    if time_ms is None:
        return None
    instant = datetime.fromtimestamp(time_ms / 1000, UTC)
    with suppress(KeyError, ValueError):  # A declaration whose zone has gone must still be listed.
        return instant.astimezone(ZoneInfo(zone) if zone else None)
    return instant


def zone_of(definition: JsonObject | None) -> str | None:
    zone: str | None = (definition or {}).get("automation", {}).get("trigger", {}).get("timezone")
    return zone


def as_yaml(value: Any) -> str:
    return write_yaml(value).strip()


def _as_json(value: Any) -> str | None:
    return json.dumps(value, ensure_ascii=False) if value else None


@singledispatch
def table_of(record: Record) -> Table[Any]:
    fields = record.model_dump(by_alias=False).items()
    return fields_table(**{name.removesuffix("_ms"): _shown(name, value) for name, value in fields})


def _shown(name: str, value: Any) -> Any:
    if name.endswith("_ms"):
        return moment(value)
    return as_yaml(value) if value and isinstance(value, dict | list) else value


def duration_of(run: records.Occurrence | records.Part) -> timedelta | None:
    started, finished = run.started_at_ms, run.finished_at_ms
    return timedelta(milliseconds=finished - started) if started and finished else None


def skipped_itself(run: records.Occurrence | records.Part) -> bool:
    """Unlike any other that is skipped, it has run."""
    return run.reason == "by_notebook"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}" if count else ""


def _qualified(status: str, *marks: str) -> str:
    said = ", ".join(filter(None, marks))
    return f"{status} ({said})" if said else status


def _alarms(subject: records.Occurrence | records.AutomationSummary) -> list[str]:
    return ["late" * subject.late, _counted(subject.failed_checks, "failed check")]


def status_in_words(run: records.Occurrence | records.Part) -> str:
    """Such as `succeeded (late, 1 failed check, 2 warnings)`."""
    count = len(run.warnings) if isinstance(run, records.Part) else run.warning_count
    return _qualified(
        run.status,
        "by the notebook" * skipped_itself(run),
        "rehearsal" * getattr(run, "rehearsal", False),
        *(_alarms(run) if isinstance(run, records.Occurrence) else []),
        _counted(count, "warning"),
        "kernel held" * bool(run.held),
    )


def held_in_words(held: records.Held, zone: str | None = None) -> str:
    """Such as `at cell 3 of step load, until Mon 2027-01-04 10:00 UTC, using 85 MiB`."""
    place = f" of step {held.step}" * bool(held.step)
    place += f", item {held.item}" * (held.item is not None)
    until = cell_text(moment(held.until_ms, zone).replace(second=0))
    return f"at cell {held.cell}{place}, until {until}, using {held.memory_bytes / 2**20:,.0f} MiB"


def _held_lines(parts: Sequence[records.Part]) -> list[str]:
    return [f"A kernel is held {held_in_words(each.held)}." for each in parts if each.held]


def _hold_fields(occurrence: records.Occurrence) -> Row:
    fields, detail = {}, occurrence.detail or records.OccurrenceDetail()
    if occurrence.held:
        ids = f"{occurrence.key} {occurrence.occurrence_id}"
        fields["held_kernel"] = held_in_words(occurrence.held, occurrence.timezone)
        fields["to_debug"] = f"debug(), or: jupyter automation debug {ids}"
        fields["to_continue"] = f"continue_run(), or: jupyter automation continue-occurrence {ids}"
        fields["to_release"] = f"release_kernel(), or: jupyter automation release-kernel {ids}"
    elif detail.released and occurrence.status != "succeeded":
        fields["released"] = detail.released
    if continued := detail.continued:
        fields["continued"] = f"from cell {continued.from_cell}, in its held kernel"
        fields["run_by_hand"] = "\n".join(continued.run_by_hand)
    return fields


def saved_files(detail: records.OccurrenceDetail) -> dict[str, records.SavedFile]:
    of_steps = {f"{step.id}/{each.name}": each for step in detail.steps for each in step.files}
    return of_steps or {each.name: each for each in detail.files}


def _occurrence_row(occurrence: records.Occurrence) -> Row:
    return {
        "occurrence_id": occurrence.occurrence_id,
        "status": Worded(occurrence.status, status_in_words(occurrence)),
        "summary": occurrence.summary,
        "reason": occurrence.reason,
        "cause": occurrence.cause,
        "scheduled_at": moment(occurrence.scheduled_at_ms, occurrence.timezone),
        "started_at": moment(occurrence.started_at_ms, occurrence.timezone),
        "duration": duration_of(occurrence),
        "attempt": occurrence.attempt,
        "output_path": occurrence.output_path,
        "rehearsal": occurrence.rehearsal,
        "warning_count": occurrence.warning_count,
        "late": occurrence.late,
        "deadline_at": moment(occurrence.deadline_at_ms, occurrence.timezone),
        "failed_checks": occurrence.failed_checks,
        **{f"outputs.{name}": value for name, value in occurrence.outputs.items()},
    }


def _inputs_of(run: records.Run) -> Row:
    """As they were read. The attribute of a client's `Occurrence` may ask the server."""
    return {f"inputs.{name}": value for name, value in vars(run)["inputs"].items()}


def occurrences_table(
    occurrences: Sequence[OccurrenceT],
    has_more: bool,
    *,
    names_keys: bool = False,
    zone: tzinfo | None = None,
) -> Table[OccurrenceT]:
    """`zone` is that of its data frame, if the rows are not to decide."""
    return Table(
        occurrences,
        [{**_occurrence_row(each), "key": each.key, **_inputs_of(each)} for each in occurrences],
        [*["key"] * names_keys, "occurrence_id", "scheduled_at", "status", "duration", "summary"],
        "No occurrences.",
        note=MORE * has_more,
        unshown=_OF_A_HISTORY,
        zone=zone,
    )


def _part_row(part: records.Part) -> Row:
    return {
        "status": Worded(part.status, status_in_words(part)),
        "duration": duration_of(part),
        "summary": part.summary,
        "attempt": part.attempt,
        "output_path": part.output_path,
        "warning_count": len(part.warnings),
        **{f"outputs.{name}": value for name, value in part.outputs.items()},
        **_inputs_of(part),
    }


def steps_table(steps: Sequence[records.Step]) -> Table[records.Step]:
    rows = [{"step": s.id, "needs": ", ".join(s.needs), **_part_row(s)} for s in steps]
    shown = ["step", "status", "duration", "attempt", "summary"]
    return Table(steps, rows, shown, "No steps.", note="\n".join(_held_lines(steps)))


def items_table(items: Sequence[records.Item], note: str = "") -> Table[records.Item]:
    rows = [{"index": each.index, "item": each.name, **_part_row(each)} for each in items]
    shown = ["index", "item", "status", "duration", "attempt", "summary"]
    return Table(
        items, rows, shown, "No items.", note="\n".join([*_held_lines(items), note]).strip()
    )


@table_of.register
def _(page: records.ItemPage) -> Table[Any]:
    return items_table(page.items, MORE * bool(page.next_cursor))


def backfill_in_words(progress: records.BackfillProgress) -> str:
    doubts = f"{progress.with_failed_checks} with failed checks" * bool(progress.with_failed_checks)
    counts = ", ".join(
        _qualified(f"{count} {status}", doubts * (status == "succeeded"))
        for status, count in sorted(progress.counts.items())
    )
    return f"Of {progress.total} slot{'s' * (progress.total != 1)}: {counts}"


def _target_fields(target: records.Target | None, action: JsonObject) -> Row:
    match target:
        case NotebookTarget():
            return {"notebook": target.path, "kernel": target.kernel}
        case WorkflowTarget():
            return {"workflow": target.path or f"{target.key} {target.version}"}
        case PromptTarget():
            return {"model": target.model, "prompt": target.path}
        case ToolTarget():
            return {"tool": f"{target.tool_id} {target.revision}, action {target.action}"}
    return {
        "notebook": action.get("path"),
        "workflow": next(iter(action.get("workflow", {}).values()), None),
        "tool": action.get("toolId"),
        "model": action.get("model"),
    }


def holiday_lines(holidays: Sequence[records.Holiday], heading: str = "") -> str:
    def line(holiday: records.Holiday) -> str:
        moved = holiday.moved_to and f"moved to {_day(holiday.moved_to)}"
        shared = f"{holiday.automations} automations" * (holiday.automations > 1)
        return _qualified(f"{_day(holiday.date)} {holiday.name}", moved or "", shared)

    return "\n".join(filter(None, [heading, *map(line, holidays)])) if holidays else ""


def _day(text: str) -> str:
    return f"{date.fromisoformat(text):%a} {text}"


def slots_table(preview: records.Preview) -> Table[datetime]:
    slots = [moment(slot.scheduled_at_ms, zone_of(preview.definition)) for slot in preview.upcoming]
    trigger = (preview.definition or {}).get("automation", {}).get("trigger", {})
    empty = "No slot is left." if trigger.keys() & {"at", "end"} else "No schedule."
    rows, note = (
        [{"scheduled_at": each} for each in slots],
        holiday_lines(preview.holidays, PASSED_OVER),
    )
    return Table(slots, rows, ["scheduled_at"], empty, note=note)


def diagnostic_lines(diagnostics: Sequence[Diagnostic]) -> str:
    return "\n".join(f"{each.severity}: {each}" for each in diagnostics)


@table_of.register
def _(page: records.OccurrencePage) -> Table[Any]:
    if len(page.occurrences) == 1 and page.occurrences[0].detail:
        return table_of(page.occurrences[0])
    return occurrences_table(page.occurrences, bool(page.next_cursor))


@table_of.register
def _(page: records.History) -> Table[Any]:
    return occurrences_table(page.occurrences, bool(page.next_cursor), names_keys=True, zone=UTC)


@table_of.register
def _(reply: records.OneOccurrence) -> Table[Any]:
    return table_of(reply.occurrence)


@table_of.register
def _(occurrence: records.Occurrence) -> Table[Any]:
    fields = {**_occurrence_row(occurrence), **occurrence.format_paths}
    for name in ("rehearsal", "warning_count", "late", "failed_checks"):  # Its status tells.
        del fields[name]
    fields["checks"] = "\n".join(each.message for each in occurrence.checks)
    if occurrence.attempt == 1:
        del fields["attempt"]
    if occurrence.peak_memory_bytes:
        fields["peak_memory"] = f"{occurrence.peak_memory_bytes / 2**20:.0f} MiB"
    if usage := occurrence.usage:
        tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
        fields["usage"] = f"{tokens}, in {usage.requests} request{'s' * (usage.requests != 1)}"
    fields |= _hold_fields(occurrence)
    fields["continues"] = occurrence.continues
    if event := occurrence.event:
        fields["event"] = _event_line(event)
    if detail := occurrence.detail:
        fields |= _target_fields(occurrence.target, {})
        if len(detail.skipped_events) > 1:
            fields["event"] = "\n".join(map(_event_line, detail.skipped_events))
        fields["held"] = detail.held
        fields["steps"] = repr(steps_table(detail.steps)) if detail.steps else None
        fields["inputs"] = _as_json(detail.inputs)
        fields["warnings"] = "\n".join(detail.warnings)
        fields["files"] = "\n".join(
            f"{each.path} ({each.bytes:,} bytes)" for each in saved_files(detail).values()
        )
        fields["notified"] = "\n".join(
            " ".join(filter(None, [f"{each.channel}: {each.status}", each.error, each.warning]))
            for each in detail.notifications
        )
        changed = filter(None, (text for c in detail.changes for text in (c.summary, c.diff)))
        fields["since_last_success"] = "\n".join([*changed, *detail.change_notes])
        fields["late_result"] = detail.late_result and detail.late_result.summary
        fields["traceback"] = detail.traceback
        if occurrence.status != "succeeded" and not detail.traceback:
            fields["logs"] = detail.logs
    return fields_table(**fields)


def _notify_line(notify: JsonObject) -> str:
    to = f" (to {', '.join(notify['to'])})" if "to" in notify else ""
    return f"{notify['channel']}{to}: {', '.join(notify['when'])}"


def _check_line(check: JsonObject) -> str:
    return _qualified(check["that"], "or the run fails" * check.get("fail", False))


def _event_line(event: records.Event) -> str:
    return f"{event.name} {_as_json(event.fields) or ''} {_as_json(event.outputs) or ''}".rstrip()


@table_of.register
def _(reply: records.Emitted) -> Table[Any]:
    rows = [{"key": each.key, **_occurrence_row(each)} for each in reply.occurrences]
    columns = ["key", "occurrence_id", "status", "summary"]
    return Table(reply.occurrences, rows, columns, "It caused no new occurrence.")


@table_of.register
def _(reply: records.Backfill) -> Table[Any]:
    verb = "would be queued" if reply.dry_run else "queued"
    note = f"{len(reply.slots)} {verb}."
    if not reply.slots and not reply.left_out:
        note += " The range holds no slot that has passed."
    if reply.left_out:
        note += f" {reply.left_out} left out, as succeeded, under way or unknown."
    if reply.progress and reply.progress.counts.keys() - {"queued"}:
        note += f" {backfill_in_words(reply.progress)}."
    note = "\n".join([note, *reply.warnings])
    rows = [{"scheduled_at": slot.scheduled_at} for slot in reply.slots]
    return Table(reply.slots, rows, ["scheduled_at"], note, note=note)


def health_in_words(automation: records.AutomationSummary) -> str:
    """The last occurrence cannot say, since it may be a rehearsal or a past slot."""
    failing = "failing" * bool(automation.failures)
    return _qualified(automation.effective_status, failing, *_alarms(automation))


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
    note = _qualified(f"{page.total} in all, {page.troubled} troubled", late, checked)
    held = [f"A kernel of {each.key} is held {held_in_words(each)}." for each in page.held]
    return automations_table(page.automations, page.automations, "\n".join([f"{note}.", *held]))


@table_of.register
def _(agenda: dashboard.Agenda) -> Table[Any]:
    rows = [
        {
            "scheduled_at": moment(slot.scheduled_at_ms, slot.timezone),
            "key": slot.key,
            "title": slot.title,
        }
        for slot in agenda.slots
    ]
    columns, note = ["scheduled_at", "key", "title"], holiday_lines(agenda.holidays, PASSED_OVER)
    return Table(agenda.slots, rows, columns, "Nothing is scheduled.", note=note)


@table_of.register
def _(targets: dashboard.Targets) -> Table[Any]:
    rows = [{"kind": "notebook", "name": path} for path in targets.notebooks]
    rows += [{"kind": "manifest", "name": path} for path in targets.manifests]
    rows += [{"kind": "kernel", "name": kernel.name} for kernel in targets.kernels]
    return Table(rows, rows, ["kind", "name"])


@table_of.register
def _(result: results.Result) -> Table[Any]:
    rows = [{"kind": part.kind, "content": _plain(part).rstrip()} for part in result.parts]
    ending = ending_of(result)
    return Table(result.parts, rows, ["content"], ending, has_header=False, note=ending)


def _plain(part: results.ResultPart) -> str:
    return "[image]" if part.kind == "image" else part.text or part.content


def ending_of(result: results.Result) -> str:
    lines = ["Some output is too large to show. Open the notebook for it."] * result.truncated
    if error := result.error:
        place = f" in cell {error.cell}" if error.cell else ""
        lines.append(f"It failed{place}: {error.name}: {error.message}")
    return "\n".join(lines)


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
        **_target_fields(automation.target, action),
        prompt_text=automation.prompt and automation.prompt.text.strip(),
        inputs=_as_json(action.get("inputs")),
        schedule_inputs=_as_json(action.get("scheduleInputs")),
        event_inputs=_as_json(action.get("eventInputs")),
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
        fields |= _target_fields(reply.target, {})
        fields["inputs"] = _as_json(reply.resolved_inputs)
        fields["matches"] = reply.matches
    return fields_table(**fields, diagnostics=diagnostic_lines(reply.diagnostics))


@table_of.register
def _(reply: records.State) -> Table[Any]:
    return fields_table(state_version=reply.state_version, state=as_yaml(reply.state))


@table_of.register
def _(reply: records.Checkup) -> Table[Any]:
    rows = [
        vars(each) | {"finding": "\n".join(filter(None, [each.message, each.remedy]))}
        for each in reply.findings
    ]
    return Table(reply.findings, rows, ["subject", "level", "finding"])


@table_of.register
def _(reply: records.NotebookInspection) -> Table[Any]:
    rows = [
        vars(each) | {"default": "(required)" if each.required else each.default_source}
        for each in reply.parameters
    ]
    columns, kernel = ["name", "type", "default", "help"], f"Kernel: {cell_text(reply.kernel)}"
    empty = f"No cell is tagged 'parameters', or it is empty. {kernel}"
    return Table(reply.parameters, rows, columns, empty, note=kernel)
