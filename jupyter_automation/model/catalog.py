"""What the operations on workflows, tools and packs take and answer."""

from typing import Literal, Self

from pydantic import Field, model_validator

from .base import Record, Sent
from .diagnostics import Diagnostic
from .fields import Key, Revision, Text, Version, WorkspacePath
from .json_values import JsonObject
from .manifests import MAX_STEPS
from .params import Paged, PlanHash, Request

Change = Literal["added", "changed", "unchanged", "unlisted", "adopted", "detached"]


class PublishWorkflow(Request):
    path: WorkspacePath = Field(description="A workflow's manifest, or a lone notebook.")
    key: Key | None = Field(None, description="For a notebook. By default, made from its path.")
    version: Version | None = Field(
        None, description="For a notebook. By default 1.0.0, then the next minor version."
    )


class InstallTool(Request):
    path: WorkspacePath = Field(description="A tool's manifest, or a folder with a tool.yaml.")


class ImportPack(Request):
    path: WorkspacePath = Field(description="A folder with a pack.yaml, or that file.")
    dry_run: bool = Field(False, description="Only show what would change.")
    expected_plan_hash: PlanHash = None
    adopt: bool = Field(
        False, description="Take over local automations of its keys, with history, state and pause."
    )
    detach: bool = Field(
        False, description="Import nothing, but make the pack's automations local and editable."
    )
    paused: bool = Field(False, description="Leave all of the pack's automations paused.")

    @model_validator(mode="after")
    def _goes_one_way(self) -> Self:
        if self.adopt and self.detach:
            raise ValueError("adopt and detach undo each other. Choose one.")
        return self


class DescribeWorkflow(Sent):
    key: Key = Field(description="The workflow's key.")
    version: Version | None = Field(None, description="By default, the highest not retired.")


class RetireWorkflow(Request):
    key: Key = Field(description="The workflow's key.")
    version: Version = Field(description="The version to retire.")


class PurgeWorkflow(Request):
    key: Key = Field(description="The workflow's key.")
    version: Version | None = Field(None, description="By default, all that nothing uses.")


class InspectWorkflow(Sent):
    path: WorkspacePath = Field(description="A workflow's manifest.")
    text: str | None = Field(None, description="Unsaved text, to check in place of the file's.")


class SuggestSteps(Sent):
    notebooks: list[WorkspacePath] = Field(
        [], max_length=MAX_STEPS, description="From the workspace's root, in the order of running."
    )
    path: WorkspacePath | None = Field(
        None, description="The manifest that they are for. By default, a free name beside them."
    )
    text: str | None = Field(None, description="Unsaved text, to read in place of the file's.")


class SaveWorkflow(Request):
    path: WorkspacePath = Field(description="A workflow's manifest.")
    text: Text = Field(description="All of its text. It is saved even if it has errors.")
    expected_text_hash: str | None = Field(
        None, description="The `textHash` of `inspect_workflow`. Without it, the file must be new."
    )


class DescribeTool(Sent):
    tool_id: Key = Field(description="The tool's id.")
    revision: Revision | None = Field(None, description="By default, the last installed.")


class RetireTool(Request):
    tool_id: Key = Field(description="The tool's id.")
    revision: Revision = Field(description="The revision to retire.")


class Listing(Paged):
    pass


class ListReleases(Listing):
    newest_first: bool = Field(False, description="Begin with the latest.")


class SwitchPack(Request):
    key: Key = Field(description="The pack's key.")


class Release(Record):
    title: str | None = None
    content_hash: str
    folder: str
    pack: str | None = None
    published_at_ms: int
    status: Literal["active", "retired", "source_disabled"]
    is_default: bool


class WorkflowRelease(Release):
    key: str
    version: str


class ToolRelease(Release):
    tool_id: str
    revision: str


class WorkflowChange(WorkflowRelease):
    changed: bool
    diagnostics: list[Diagnostic] = []


class ToolChange(ToolRelease):
    changed: bool


class WorkflowDetail(WorkflowRelease):
    inputs: dict[str, JsonObject]
    steps: list[JsonObject]
    versions: list[str]


class PurgedVersions(Record):
    key: str
    purged: list[str]
    kept: dict[str, str] = Field(description="Why each of the others is still needed.")


class StepSource(Record):
    path: str = Field(description="From the workspace's root.")
    outputs: list[str] = Field(description="The names that its code is seen to record.")


class SuggestedSteps(Record):
    path: str
    steps: list[JsonObject]


class SavedWorkflow(Record):
    path: str
    text_hash: str


class WorkflowInspection(Record):
    path: str
    valid: bool
    diagnostics: list[Diagnostic]
    title: str | None = None
    inputs: dict[str, JsonObject] = {}
    steps: list[JsonObject] = []
    sources: dict[str, StepSource] = Field({}, description="The file of each step that has one.")
    saved_text: str | None = Field(None, description="Null if no manifest is saved there.")
    text_hash: str | None = Field(None, description="Of what is saved, for `save_workflow`.")


class ToolDetail(ToolRelease):
    command: list[str]
    protocol: str
    timeout_seconds: int
    files: list[str]
    actions: list[JsonObject]
    revisions: list[str]


class WorkflowPage(Record):
    workflows: list[WorkflowRelease]
    next_cursor: str | None = None


class ToolPage(Record):
    tools: list[ToolRelease]
    next_cursor: str | None = None


class Pack(Record):
    key: str
    title: str | None = None
    path: str
    enabled: bool
    imported_at_ms: int
    automations: list[str]


class PackPage(Record):
    packs: list[Pack]
    next_cursor: str | None = None


class PackDifference(Record):
    kind: Literal["tool", "workflow", "automation"]
    name: str
    change: Change
    diff: str | None = None
    note: str | None = None  # What becomes of its state and its pause.


class PackImport(Record):
    key: str
    dry_run: bool
    changed: bool
    differences: list[PackDifference]
    diagnostics: list[Diagnostic] = []
    plan_hash: str | None = None
    detached: bool = False
