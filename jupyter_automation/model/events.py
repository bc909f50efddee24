"""The kinds of event, and their fields."""

import re
from typing import NamedTuple

from .errors import quoted, suggestion
from .json_values import JsonObject

FINISHED, FILE_CHANGED = "occurrence.finished", "file.changed"
OUTPUTS = "outputs."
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
    outputs: JsonObject = {}  # Of the run that finished: those that its listener takes.

    @property
    def values(self) -> JsonObject:
        """By the names that `eventInputs` uses."""
        return self.fields | {OUTPUTS + name: value for name, value in self.outputs.items()}

    def for_inputs(self, event_inputs: dict[str, str]) -> "Event":
        taken = {n: v for n, v in self.outputs.items() if OUTPUTS + n in event_inputs.values()}
        return self._replace(outputs=taken)


def check_name(name: str) -> str:
    if name not in FIELDS and not re.fullmatch(r"custom\.[A-Za-z0-9._:-]{1,193}", name):
        raise ValueError(
            f"There is no event {quoted(name)}. {suggestion(name, FIELDS)} "
            "Your own are called custom.<name>, in letters, digits and . _ : -."
        )
    return name


def is_output(event: str | None, field: str) -> bool:
    return event == FINISHED and field.startswith(OUTPUTS) and field != OUTPUTS


def unknown_field(event: str, field: str) -> str | None:
    if event not in FIELDS or field in FIELDS[event]:
        return None
    return f"{event} has no field {quoted(field)}. {suggestion(field, FIELDS[event])}"
