"""Whether an occurrence speaks for its automation's present."""

from ...store.automations import AutomationRow
from ...store.occurrences import OccurrenceRow


def is_past(row: AutomationRow, occurrence: OccurrenceRow) -> bool:
    """A backfill, or one that a newer slot has overtaken."""
    # Events that a pause held are each still news, even after a run by hand.
    is_news = occurrence.cause == "event" and occurrence.attempt == 1
    is_overtaken = occurrence.position < row.newest_position and not is_news
    return occurrence.cause == "backfill" or is_overtaken


def may_recover(row: AutomationRow, occurrence: OccurrenceRow) -> bool:
    """One-off inputs can make up only for failures that had those very inputs."""
    has_fitting_inputs = occurrence.one_off_inputs in (None, row.failing_inputs)
    return has_fitting_inputs and not is_past(row, occurrence)


def may_replace_latest(row: AutomationRow, occurrence: OccurrenceRow) -> bool:
    if occurrence.rehearsal or (row.failures and not may_recover(row, occurrence)):
        return False
    if occurrence.attempt == 1 and not is_past(row, occurrence):
        return True
    is_newest = occurrence.position >= row.newest_position
    return is_newest and occurrence.scheduled_at_ms >= row.latest_slot_ms
