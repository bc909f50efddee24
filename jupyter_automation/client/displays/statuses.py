"""How a run or an automation stands, in words."""

from datetime import timedelta

from ...model import records
from ..table import cell_text
from .base import counted, moment, qualified


def duration_of(run: records.Occurrence | records.Part) -> timedelta | None:
    started, finished = run.started_at_ms, run.finished_at_ms
    return timedelta(milliseconds=finished - started) if started and finished else None


def skipped_itself(run: records.Occurrence | records.Part) -> bool:
    """Unlike any other that is skipped, it has run."""
    return run.reason == "by_notebook"


def _alarms(subject: records.Occurrence | records.AutomationSummary) -> list[str]:
    return ["late" * subject.late, counted(subject.failed_checks, "failed check")]


def status_in_words(run: records.Occurrence | records.Part) -> str:
    """Such as `succeeded (late, 1 failed check, 2 warnings)`."""
    count = len(run.warnings) if isinstance(run, records.Part) else run.warning_count
    return qualified(
        run.status,
        "by the notebook" * skipped_itself(run),
        "rehearsal" * getattr(run, "rehearsal", False),
        *(_alarms(run) if isinstance(run, records.Occurrence) else []),
        counted(count, "warning"),
        "kernel held" * bool(run.held),
    )


def held_in_words(held: records.Held, zone: str | None = None) -> str:
    """Such as `at cell 3 of step load, until Mon 2027-01-04 10:00 UTC, using 85 MiB`."""
    place = f" of step {held.step}" * bool(held.step)
    place += f", item {held.item}" * (held.item is not None)
    until = cell_text(moment(held.until_ms, zone).replace(second=0))
    return f"at cell {held.cell}{place}, until {until}, using {held.memory_bytes / 2**20:,.0f} MiB"


def health_in_words(automation: records.AutomationSummary) -> str:
    """The last occurrence cannot say, since it may be a rehearsal or a past slot."""
    failing = "failing" * bool(automation.failures)
    return qualified(automation.effective_status, failing, *_alarms(automation))
