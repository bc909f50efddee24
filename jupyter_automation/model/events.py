"""The kinds of event, and their fields."""

import re
from typing import NamedTuple

from .errors import quoted, suggestion

FINISHED, FILE_CHANGED = "occurrence.finished", "file.changed"
SLOT_FIELDS = ("scheduledAt", "scheduledDate")
FIELDS = {
    "task.created": ("taskId", "taskKey", "projectId", "projectKey", "status"),
    FINISHED: ("key", "occurrenceId", "status", "outputPath", "cause", *SLOT_FIELDS),
    FILE_CHANGED: ("path", "name", "absolutePath"),
}


class Event(NamedTuple):
    name: str
    fields: dict[str, str]
    causes: list[str]  # The keys of the automations that led to it, oldest first.


def check_name(name: str) -> str:
    if name not in FIELDS and not re.fullmatch(r"custom\.[A-Za-z0-9._:-]{1,193}", name):
        raise ValueError(
            f"There is no event {quoted(name)}. {suggestion(name, FIELDS)} "
            "Your own are called custom.<name>, in letters, digits and . _ : -."
        )
    return name


def unknown_field(event: str, field: str) -> str | None:
    if event not in FIELDS or field in FIELDS[event]:
        return None
    return f"{event} has no field {quoted(field)}. {suggestion(field, FIELDS[event])}"
