"""What the operations behind the editor take and answer."""

from typing import Any, Literal

from pydantic import Field

from .base import Record, Sent
from .checks import MAX_CHECKS, CheckResult
from .diagnostics import Diagnostic
from .fields import Text, WorkspacePath
from .json_values import JsonObject
from .params import Keyed, Validate
from .records import Guards


class SuggestKey(Sent):
    definition: JsonObject = Field(description="A draft. Only its action is read.")


class SuggestedKey(Record):
    key: str


class WarmUp(Sent):
    definition: JsonObject = Field(description="A declaration, applied or not.")


class WarmedUp(Record):
    could_run: bool  # On this host, and at the caller's request.


class PreviewRename(Sent):
    from_path: WorkspacePath = Field(description="The path that a file or folder had.")
    to_path: WorkspacePath = Field(description="The path that it has now.")


class PathChange(Record):
    field: str
    before: str
    after: str


class Renaming(Guards):
    title: str | None = None
    pack: str | None = None
    changes: list[PathChange]
    patch: JsonObject  # For `update`.


class StepChange(PathChange):
    step: str


class ManifestRenaming(Record):
    path: str
    text: str
    text_hash: str  # For `save_workflow`.
    changes: list[StepChange]


class RenamePreview(Record):
    automations: list[Renaming]
    manifests: list[ManifestRenaming] = Field(
        [], description="Those that automations run as saved."
    )


class PreviewMessage(Validate):
    index: int = Field(0, ge=0, description="Which entry of `notify`, from 0.")


class MessagePreview(Record):
    subject: str
    to: list[str] = Field(description="Empty if they are the channel's own.")
    text: str
    html: str | None = Field(description="The body, if it is a report. Its pictures are inline.")
    attachments: list[str]
    warnings: list[str]
    occurrence_id: str | None = Field(description="The run shown. Else the notebook as saved is.")


class ListHolidays(Sent):
    search: Text = Field("", max_length=200, description="Words that the code or name must have.")


class HolidayList(Record):
    code: str = Field(description="For `workdays.holidays`.")
    name: str
    kind: Literal["country", "subdivision", "market"]
    aliases: list[str] = Field([], description="Other codes for it.")


class HolidayLists(Record):
    lists: list[HolidayList]


class PreviewChecks(Keyed):
    checks: list[str | JsonObject] | None = Field(
        None, max_length=MAX_CHECKS, description="As in a declaration. Default: the saved ones."
    )
    limit: int = Field(10, ge=1, le=100, description="How many recent runs to judge, 1 to 100.")


class CheckedRun(Record):
    occurrence_id: str
    scheduled_at_ms: int
    timezone: str | None = None
    checks: list[CheckResult]


class Readable(Record):
    name: str = Field(description="As a check writes it, such as outputs.rows.")
    value: Any = Field(description="Null if it is too long to show.")


class ChecksPreview(Record):
    values: list[Readable] = Field(description="What the newest of those runs has for a check.")
    runs: list[CheckedRun] = Field(description="Newest first. Empty if a check has a fault.")
    diagnostics: list[Diagnostic] = []
