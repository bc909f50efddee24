"""What an action type's `fields` derive from."""

from typing import TYPE_CHECKING, ClassVar

from .base import Record
from .fields import ScheduleField, Section
from .json_values import JsonObject

if TYPE_CHECKING:
    from .releases import Wanted


class ActionFields(Section):
    if TYPE_CHECKING:  # Each type declares these itself, in the order that people read them.
        type: str
        inputs: JsonObject = {}
        schedule_inputs: dict[str, ScheduleField] = {}
        event_inputs: dict[str, str] = {}
        timeout_seconds: int | None = None

    on_unknown_outcome: ClassVar[str | None] = "continue"  # The policy's default.
    takes_message: ClassVar[bool] = False

    def releases(self) -> list["Wanted"]:
        """Those that its check needs in the catalog."""
        return []

    def paths(self, key: str) -> list[str]:
        """From the workspace's root. When one changes, the action is checked again."""
        return []


class TargetFields(Record):
    """What an action was found to run."""

    if TYPE_CHECKING:
        type: str = ""
        hash: str

    commit: str | None = None  # Of the git repository that it is in.
    dirty: bool | None = None  # Whether the files differed from that commit.
