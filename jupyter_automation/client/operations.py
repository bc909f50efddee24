"""A method for each operation. Written by `make generate`: do not edit."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, TypeVar

from ..model import editing, records
from ..model.base import Record
from ..model.json_values import JsonObject
from . import results
from .paths import GivenPath

ReplyT = TypeVar("ReplyT", bound=Record)


class Operations(ABC):
    @abstractmethod
    def _perform(self, action: str, **arguments: Any) -> JsonObject: ...

    def _ask(self, reply: type[ReplyT], action: str, scope: JsonObject) -> ReplyT:
        arguments = {name: value for name, value in scope.items() if name != "self"}
        return reply.model_validate(self._perform(action, **arguments))

    def validate(
        self,
        *,
        definition: JsonObject | None = None,
        definition_yaml: str | None = None,
        prompt: str | None = None,
    ) -> results.Validation:
        """Check a declaration and its target, without saving or running anything."""
        return self._ask(results.Validation, "validate", locals())

    def preview(
        self,
        *,
        definition: JsonObject | None = None,
        definition_yaml: str | None = None,
        prompt: str | None = None,
        count: int | None = None,
        after_ms: int | None = None,
        sample_event: JsonObject | None = None,
    ) -> results.Preview:
        """Validate a declaration, and show its schedule in words, next slots and inputs."""
        return self._ask(results.Preview, "preview", locals())

    def apply(
        self,
        *,
        definition: JsonObject | None = None,
        definition_yaml: str | None = None,
        prompt: str | None = None,
        client_request_id: str | None = None,
        expected_activation_id: str | None = None,
        expected_content_hash: str | None = None,
        expected_prompt_hash: str | None = None,
        recreate: bool | None = None,
        paused: bool | None = None,
    ) -> records.Acknowledgement:
        """Create an automation from a declaration, or replace its declaration."""
        return self._ask(records.Acknowledgement, "apply", locals())

    def update(
        self,
        key: str,
        *,
        expected_activation_id: str | None = None,
        client_request_id: str | None = None,
        expected_content_hash: str | None = None,
        patch: JsonObject | None = None,
        prompt: str | None = None,
        expected_prompt_hash: str | None = None,
    ) -> records.Acknowledgement:
        """Change some fields of a declaration, or its prompt."""
        return self._ask(records.Acknowledgement, "update", locals())

    def get(self, key: str) -> results.AutomationDetail:
        """Show an automation: its declaration, status, next slot and last occurrence."""
        return self._ask(results.AutomationDetail, "get", locals())

    def list(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        status: records.EffectiveStatus | None = None,
    ) -> results.AutomationPage:
        """List automations by key. Removed ones appear only when asked for."""
        return self._ask(results.AutomationPage, "list", locals())

    def pause(
        self,
        key: str,
        *,
        expected_activation_id: str | None = None,
        client_request_id: str | None = None,
    ) -> records.Acknowledgement:
        """Skip new slots and hold the queue. Started work goes on."""
        return self._ask(records.Acknowledgement, "pause", locals())

    def resume(
        self,
        key: str,
        *,
        expected_activation_id: str | None = None,
        client_request_id: str | None = None,
        acknowledge_occurrence_id: str | None = None,
    ) -> records.Acknowledgement:
        """End a pause. Slots that passed are not made up."""
        return self._ask(records.Acknowledgement, "resume", locals())

    def remove(
        self,
        key: str,
        *,
        expected_activation_id: str | None = None,
        client_request_id: str | None = None,
        cancel_running: bool | None = None,
    ) -> records.Acknowledgement:
        """Start no more of an automation's runs. Its history stays."""
        return self._ask(records.Acknowledgement, "remove", locals())

    def purge(
        self,
        key: str,
        *,
        expected_activation_id: str | None = None,
        client_request_id: str | None = None,
    ) -> records.Purged:
        """Delete a removed automation's history and output files."""
        return self._ask(records.Purged, "purge", locals())

    def get_state(self, key: str, *, expected_activation_id: str | None = None) -> records.State:
        """Read the state that an automation keeps between runs."""
        return self._ask(records.State, "get_state", locals())

    def export_state(self, key: str) -> results.ExportedState:
        """Give the state and the slots that have run, for a pack to carry."""
        return self._ask(results.ExportedState, "export_state", locals())

    def checkpoint(
        self,
        key: str,
        *,
        expected_activation_id: str | None = None,
        client_request_id: str | None = None,
        expected_state_version: int,
        state: JsonObject,
    ) -> records.StateVersion:
        """Replace an automation's state."""
        return self._ask(records.StateVersion, "checkpoint", locals())

    def run(
        self,
        key: str,
        *,
        client_request_id: str | None = None,
        caused_by: str | None = None,
        inputs: JsonObject | None = None,
        event_fields: JsonObject | None = None,
        rehearsal: bool | None = None,
        wait_seconds: float | None = None,
    ) -> results.OneOccurrence:
        """Run an automation now, even a paused one. Its cadence is left alone."""
        return self._ask(results.OneOccurrence, "run", locals())

    def cancel(
        self, key: str, occurrence_id: str, *, client_request_id: str | None = None
    ) -> results.OneOccurrence:
        """Cancel a queued or running occurrence."""
        return self._ask(results.OneOccurrence, "cancel", locals())

    def retry_occurrence(
        self,
        key: str,
        occurrence_id: str,
        *,
        client_request_id: str | None = None,
        wait_seconds: float | None = None,
    ) -> results.OneOccurrence:
        """Run an unsuccessful occurrence again. A workflow keeps the steps that succeeded."""
        return self._ask(results.OneOccurrence, "retry_occurrence", locals())

    def attach_kernel(
        self, key: str, occurrence_id: str, *, step: str | None = None, item: int | None = None
    ) -> results.AttachedKernel:
        """Make a failed run's held kernel one of this server's, with a notebook for it."""
        return self._ask(results.AttachedKernel, "attach_kernel", locals())

    def save_edits(
        self,
        key: str,
        occurrence_id: str,
        *,
        step: str | None = None,
        item: int | None = None,
        client_request_id: str | None = None,
        dry_run: bool | None = None,
        expected_plan_hash: str | None = None,
    ) -> results.SavedEdits:
        """Write the cell edits of a held kernel's working copy into its source notebook."""
        return self._ask(results.SavedEdits, "save_edits", locals())

    def continue_occurrence(
        self,
        key: str,
        occurrence_id: str,
        *,
        step: str | None = None,
        item: int | None = None,
        client_request_id: str | None = None,
        from_cell: int | None = None,
        wait_seconds: float | None = None,
    ) -> results.OneOccurrence:
        """Run the saved notebook in its held kernel, from the cell that failed."""
        return self._ask(results.OneOccurrence, "continue_occurrence", locals())

    def release_kernel(
        self,
        key: str,
        occurrence_id: str,
        *,
        step: str | None = None,
        item: int | None = None,
        client_request_id: str | None = None,
    ) -> results.OneOccurrence:
        """End a held kernel."""
        return self._ask(results.OneOccurrence, "release_kernel", locals())

    def continue_conversation(
        self,
        key: str,
        occurrence_id: str,
        message: str,
        *,
        client_request_id: str | None = None,
        caused_by: str | None = None,
        wait_seconds: float | None = None,
    ) -> results.OneOccurrence:
        """Send a prompt's conversation another message. The answer is a new occurrence."""
        return self._ask(results.OneOccurrence, "continue_conversation", locals())

    def backfill(
        self,
        key: str,
        *,
        expected_activation_id: str | None = None,
        client_request_id: str | None = None,
        from_ms: int,
        to_ms: int,
        dry_run: bool | None = None,
        parallel: int | None = None,
        expected_plan_hash: str | None = None,
    ) -> results.Backfill:
        """Run a schedule's past slots in a range, oldest first."""
        return self._ask(results.Backfill, "backfill", locals())

    def cancel_backfill(
        self, key: str, *, client_request_id: str | None = None
    ) -> records.Cancelled:
        """Cancel the rest of a backfill."""
        return self._ask(records.Cancelled, "cancel_backfill", locals())

    def emit(
        self,
        event: str,
        *,
        client_request_id: str | None = None,
        caused_by: str | None = None,
        fields: JsonObject | None = None,
    ) -> results.Emitted:
        """Announce an event, and queue an occurrence of each automation that it matches."""
        return self._ask(results.Emitted, "emit", locals())

    def occurrences(
        self,
        key: str,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        occurrence_id: str | None = None,
        status: records.OccurrenceStatus | None = None,
        wait_seconds: float | None = None,
    ) -> results.OccurrencePage:
        """List an automation's history, newest first, or show one occurrence in detail."""
        return self._ask(results.OccurrencePage, "occurrences", locals())

    def list_occurrences(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        status: records.OccurrenceStatus | None = None,
    ) -> results.History:
        """List the history of all automations, latest slot first."""
        return self._ask(results.History, "list_occurrences", locals())

    def list_items(
        self,
        key: str,
        occurrence_id: str,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        step: str,
        status: records.StepStatus | None = None,
    ) -> results.ItemPage:
        """List the items of a step with forEach."""
        return self._ask(results.ItemPage, "list_items", locals())

    def get_result(
        self,
        key: str,
        occurrence_id: str,
        *,
        step: str | None = None,
        attempt: int | None = None,
        item: int | None = None,
        repeat: int | None = None,
        live: bool | None = None,
    ) -> results.Result:
        """Show an executed notebook's prose and outputs. Its HTML is not sanitised."""
        return self._ask(results.Result, "get_result", locals())

    def compare(
        self, key: str, occurrence_id: str, *, other_occurrence_id: str | None = None
    ) -> results.Comparison:
        """Show what differs between two runs, what is the same, and what is unknown."""
        return self._ask(results.Comparison, "compare", locals())

    def get_renderer(
        self,
        key: str,
        occurrence_id: str,
        *,
        step: str | None = None,
        attempt: int | None = None,
        item: int | None = None,
        repeat: int | None = None,
        renderer: str,
    ) -> results.Renderer:
        """Give the script or the font that draws a result's charts or formulas."""
        return self._ask(results.Renderer, "get_renderer", locals())

    def get_source(
        self,
        key: str,
        occurrence_id: str,
        *,
        step: str | None = None,
        attempt: int | None = None,
        item: int | None = None,
        repeat: int | None = None,
    ) -> results.RunSource:
        """Show which file to edit before a retry, and whether a retry would run the edit."""
        return self._ask(results.RunSource, "get_source", locals())

    def locate_output(self, path: GivenPath) -> results.OutputOrigin:
        """Find the occurrence that made an executed notebook."""
        return self._ask(results.OutputOrigin, "locate_output", locals())

    def overview(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        search: str | None = None,
        under: str | None = None,
        with_steps: bool | None = None,
        removed: bool | None = None,
    ) -> results.OverviewPage:
        """Search the automations, with their recent outcomes. Troubled ones come first."""
        return self._ask(results.OverviewPage, "overview", locals())

    def upcoming(
        self,
        *,
        key: str | None = None,
        trigger: JsonObject | None = None,
        limit: int | None = None,
        after_ms: int | None = None,
        month: str | None = None,
        timezone: str | None = None,
        day: str | None = None,
        fold: bool | None = None,
        cursor: str | None = None,
    ) -> results.Agenda:
        """List the next slots of all active automations, of one, or of a draft's trigger."""
        return self._ask(results.Agenda, "upcoming", locals())

    def list_targets(self) -> results.Targets:
        """List notebooks and manifests, up to 1,000 each, and kernels, workflows and tools."""
        return self._ask(results.Targets, "list_targets", locals())

    def due(self) -> records.Due:
        """Start whatever is due now, for an outside timer."""
        return self._ask(records.Due, "due", locals())

    def status(self) -> results.Status:
        """Show the engine's health and load."""
        return self._ask(results.Status, "status", locals())

    def doctor(self) -> results.Checkup:
        """Check the store, engine, kernels, channels and disk, with a remedy for each fault."""
        return self._ask(results.Checkup, "doctor", locals())

    def inspect_notebook(self, path: GivenPath) -> results.NotebookInspection:
        """Show a notebook's parameters and kernel."""
        return self._ask(results.NotebookInspection, "inspect_notebook", locals())

    def suggest_key(self, *, definition: JsonObject) -> editing.SuggestedKey:
        """Give a free key for a new automation, named after its target."""
        return self._ask(editing.SuggestedKey, "suggest_key", locals())

    def warm_up(self, *, definition: JsonObject) -> editing.WarmedUp:
        """Get ready for a run of a declaration, so that one would start at once."""
        return self._ask(editing.WarmedUp, "warm_up", locals())

    def preview_rename(self, *, from_path: str, to_path: str) -> editing.RenamePreview:
        """Show how declarations must change after a rename or move."""
        return self._ask(editing.RenamePreview, "preview_rename", locals())

    def list_holidays(self, *, search: str | None = None) -> results.HolidayLists:
        """List the countries, subdivisions and markets whose holidays are known."""
        return self._ask(results.HolidayLists, "list_holidays", locals())

    def preview_checks(
        self, key: str, *, checks: Sequence[str] | None = None, limit: int | None = None
    ) -> results.ChecksPreview:
        """Show how some checks would have judged an automation's recent runs."""
        return self._ask(results.ChecksPreview, "preview_checks", locals())

    def list_channels(self) -> results.ChannelList:
        """List the notification channels, and the automations that use each."""
        return self._ask(results.ChannelList, "list_channels", locals())

    def set_channel(
        self, name: str, *, client_request_id: str | None = None, url: str
    ) -> results.ChannelSet:
        """Add a notification channel, or replace its URL."""
        return self._ask(results.ChannelSet, "set_channel", locals())

    def remove_channel(
        self, name: str, *, client_request_id: str | None = None
    ) -> results.ChannelRemoved:
        """Remove a channel that no automation uses."""
        return self._ask(results.ChannelRemoved, "remove_channel", locals())

    def preview_message(
        self,
        *,
        definition: JsonObject | None = None,
        definition_yaml: str | None = None,
        prompt: str | None = None,
        index: int | None = None,
    ) -> editing.MessagePreview:
        """Show what a declaration's notification would send."""
        return self._ask(editing.MessagePreview, "preview_message", locals())

    def test_channel(self, channel: str) -> records.ChannelTest:
        """Send a test message to a notification channel."""
        return self._ask(records.ChannelTest, "test_channel", locals())

    def move_workspace(
        self, from_root: str, *, client_request_id: str | None = None
    ) -> records.Moved:
        """Bring automations along after their workspace's folder has moved."""
        return self._ask(records.Moved, "move_workspace", locals())

    def inspect_workflow(
        self, path: GivenPath, *, text: str | None = None
    ) -> results.WorkflowInspection:
        """Check a workflow's manifest, and show its steps."""
        return self._ask(results.WorkflowInspection, "inspect_workflow", locals())

    def suggest_steps(
        self,
        *,
        notebooks: Sequence[str] | None = None,
        path: GivenPath | None = None,
        text: str | None = None,
    ) -> results.SuggestedSteps:
        """Give a workflow's step for each of some notebooks."""
        return self._ask(results.SuggestedSteps, "suggest_steps", locals())

    def save_workflow(
        self,
        path: GivenPath,
        *,
        client_request_id: str | None = None,
        text: str,
        expected_text_hash: str | None = None,
    ) -> results.SavedWorkflow:
        """Write a workflow's manifest, unless it has changed."""
        return self._ask(results.SavedWorkflow, "save_workflow", locals())

    def publish_workflow(
        self,
        path: GivenPath,
        *,
        client_request_id: str | None = None,
        key: str | None = None,
        version: str | None = None,
    ) -> results.WorkflowChange:
        """Freeze a workflow, or a lone notebook, as a version."""
        return self._ask(results.WorkflowChange, "publish_workflow", locals())

    def list_workflows(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        newest_first: bool | None = None,
    ) -> results.WorkflowPage:
        """List the workflow versions, in the order of publishing."""
        return self._ask(results.WorkflowPage, "list_workflows", locals())

    def describe_workflow(self, key: str, *, version: str | None = None) -> results.WorkflowDetail:
        """Show a workflow's inputs and steps."""
        return self._ask(results.WorkflowDetail, "describe_workflow", locals())

    def retire_workflow(
        self, key: str, *, client_request_id: str | None = None, version: str
    ) -> results.WorkflowChange:
        """Stop a workflow version from starting again."""
        return self._ask(results.WorkflowChange, "retire_workflow", locals())

    def purge_workflow(
        self, key: str, *, client_request_id: str | None = None, version: str | None = None
    ) -> results.PurgedVersions:
        """Delete published versions that nothing uses."""
        return self._ask(results.PurgedVersions, "purge_workflow", locals())

    def install_tool(
        self, path: GivenPath, *, client_request_id: str | None = None
    ) -> results.ToolChange:
        """Freeze a command and its files as a revision of a user tool."""
        return self._ask(results.ToolChange, "install_tool", locals())

    def list_tools(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        newest_first: bool | None = None,
    ) -> results.ToolPage:
        """List the tool revisions, in the order of installing."""
        return self._ask(results.ToolPage, "list_tools", locals())

    def describe_tool(self, tool_id: str, *, revision: str | None = None) -> results.ToolDetail:
        """Show a tool's command, limit and actions."""
        return self._ask(results.ToolDetail, "describe_tool", locals())

    def retire_tool(
        self, tool_id: str, *, client_request_id: str | None = None, revision: str
    ) -> results.ToolChange:
        """Stop a tool revision from starting again."""
        return self._ask(results.ToolChange, "retire_tool", locals())

    def import_pack(
        self,
        path: GivenPath,
        *,
        client_request_id: str | None = None,
        dry_run: bool | None = None,
        expected_plan_hash: str | None = None,
        adopt: bool | None = None,
        detach: bool | None = None,
        paused: bool | None = None,
    ) -> results.PackImport:
        """Import a folder's tools, workflows and automations: all of them, or none."""
        return self._ask(results.PackImport, "import_pack", locals())

    def list_packs(
        self, *, limit: int | None = None, cursor: str | None = None
    ) -> results.PackPage:
        """List the imported packs."""
        return self._ask(results.PackPage, "list_packs", locals())

    def enable_pack(self, key: str, *, client_request_id: str | None = None) -> results.Pack:
        """Let a pack's automations, workflows and tools run again."""
        return self._ask(results.Pack, "enable_pack", locals())

    def disable_pack(self, key: str, *, client_request_id: str | None = None) -> results.Pack:
        """Stop a pack's automations, workflows and tools from starting."""
        return self._ask(results.Pack, "disable_pack", locals())
