"""The table for each kind of record, shared by notebooks and the shell."""

# Each module registers its tables as it is loaded.
from . import catalog, channels, checks, doctor, holidays, targets  # noqa: F401
from .automations import automations_table
from .base import as_yaml, moment, table_of, zone_of
from .comparisons import SIDES
from .holds import console_command, link_to
from .occurrences import ending_of, occurrences_table, saved_files
from .slots import PASSED_OVER, backfill_in_words, holiday_lines, slots_table
from .statuses import duration_of, health_in_words, skipped_itself, status_in_words
from .steps import items_table, steps_table

__all__ = [
    "PASSED_OVER",
    "SIDES",
    "as_yaml",
    "automations_table",
    "backfill_in_words",
    "console_command",
    "duration_of",
    "ending_of",
    "health_in_words",
    "holiday_lines",
    "items_table",
    "link_to",
    "moment",
    "occurrences_table",
    "saved_files",
    "skipped_itself",
    "slots_table",
    "status_in_words",
    "steps_table",
    "table_of",
    "zone_of",
]
