"""What the operations behind the editor take and answer."""

from pydantic import Field

from .base import Record, Sent
from .fields import WorkspacePath
from .json_values import JsonObject
from .params import Validate
from .records import Guards


class SuggestKey(Sent):
    definition: JsonObject = Field(description="A draft. Only its action is read.")


class SuggestedKey(Record):
    key: str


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
