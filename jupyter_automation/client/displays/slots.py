"""The tables of slots: those to come, and those of a backfill."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

from ...model import dashboard, records
from ..table import Table
from .base import moment, qualified, table_of, zone_of

PASSED_OVER = "Passed over:"


def backfill_in_words(progress: records.BackfillProgress) -> str:
    doubts = f"{progress.with_failed_checks} with failed checks" * bool(progress.with_failed_checks)
    counts = ", ".join(
        qualified(f"{count} {status}", doubts * (status == "succeeded"))
        for status, count in sorted(progress.counts.items())
    )
    return f"Of {progress.total} slot{'s' * (progress.total != 1)}: {counts}"


def holiday_lines(holidays: Sequence[records.Holiday], heading: str = "") -> str:
    def line(holiday: records.Holiday) -> str:
        moved = holiday.moved_to and f"moved to {_day(holiday.moved_to)}"
        shared = f"{holiday.automations} automations" * (holiday.automations > 1)
        return qualified(f"{_day(holiday.date)} {holiday.name}", moved or "", shared)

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
