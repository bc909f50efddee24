"""The tables of a history, of one occurrence, and of its result."""

from collections.abc import Sequence
from datetime import UTC, tzinfo
from typing import Any, TypeVar

from ...model import records, results
from ..table import Row, Table, Worded, fields_table
from .base import MORE, as_json, moment, table_of
from .projects import commit_columns, project_of_run
from .statuses import duration_of, held_in_words, status_in_words
from .steps import inputs_of, steps_table
from .targets import target_fields

OccurrenceT = TypeVar("OccurrenceT", bound=records.Occurrence)

_OF_A_HISTORY = (
    *("occurrence_id", "status", "summary", "reason", "cause", "scheduled_at", "started_at"),
    *("duration", "attempt", "output_path", "rehearsal", "warning_count"),
    *("late", "deadline_at", "failed_checks", "key"),
)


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
        [
            {
                **_occurrence_row(each),
                "key": each.key,
                **commit_columns(each.target),
                **inputs_of(each),
            }
            for each in occurrences
        ],
        [*["key"] * names_keys, "occurrence_id", "scheduled_at", "status", "duration", "summary"],
        "No occurrences.",
        note=MORE * has_more,
        unshown=_OF_A_HISTORY,
        zone=zone,
    )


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
    fields |= project_of_run(occurrence)
    if usage := occurrence.usage:
        tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
        fields["usage"] = f"{tokens}, in {usage.requests} request{'s' * (usage.requests != 1)}"
    fields |= _hold_fields(occurrence)
    fields["continues"] = occurrence.continues
    if event := occurrence.event:
        fields["event"] = _event_line(event)
    if detail := occurrence.detail:
        fields |= target_fields(occurrence.target, {})
        if len(detail.skipped_events) > 1:
            fields["event"] = "\n".join(map(_event_line, detail.skipped_events))
        fields["held"] = detail.held
        fields["steps"] = repr(steps_table(detail.steps)) if detail.steps else None
        fields["inputs"] = as_json(detail.inputs)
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


def _event_line(event: records.Event) -> str:
    return f"{event.name} {as_json(event.fields) or ''} {as_json(event.outputs) or ''}".rstrip()


@table_of.register
def _(reply: records.Emitted) -> Table[Any]:
    rows = [{"key": each.key, **_occurrence_row(each)} for each in reply.occurrences]
    columns = ["key", "occurrence_id", "status", "summary"]
    return Table(reply.occurrences, rows, columns, "It caused no new occurrence.")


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
