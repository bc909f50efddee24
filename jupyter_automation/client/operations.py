"""A method for each operation. Written by `make generate`: do not edit."""

from abc import ABC, abstractmethod
from typing import Any, Literal

from ..model import records
from ..model.json_values import JsonObject
from . import results
from .paths import GivenPath


class Operations(ABC):
    @abstractmethod
    def _perform(self, action: str, **arguments: Any) -> JsonObject: ...

    def validate(
        self,
        *,
        definition: JsonObject | None = None,
        definition_yaml: str | None = None,
        prompt: str | None = None,
    ) -> results.Validation:
        """Check a declaration and its target, without saving or running anything."""
        return results.Validation.model_validate(
            self._perform(
                "validate", definition=definition, definition_yaml=definition_yaml, prompt=prompt
            )
        )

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
        return results.Preview.model_validate(
            self._perform(
                "preview",
                definition=definition,
                definition_yaml=definition_yaml,
                prompt=prompt,
                count=count,
                after_ms=after_ms,
                sample_event=sample_event,
            )
        )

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
        return records.Acknowledgement.model_validate(
            self._perform(
                "apply",
                definition=definition,
                definition_yaml=definition_yaml,
                prompt=prompt,
                client_request_id=client_request_id,
                expected_activation_id=expected_activation_id,
                expected_content_hash=expected_content_hash,
                expected_prompt_hash=expected_prompt_hash,
                recreate=recreate,
                paused=paused,
            )
        )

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
        return records.Acknowledgement.model_validate(
            self._perform(
                "update",
                key=key,
                expected_activation_id=expected_activation_id,
                client_request_id=client_request_id,
                expected_content_hash=expected_content_hash,
                patch=patch,
                prompt=prompt,
                expected_prompt_hash=expected_prompt_hash,
            )
        )

    def get(self, key: str) -> results.AutomationDetail:
        """Show an automation: its declaration, status, next slot and last occurrence."""
        return results.AutomationDetail.model_validate(self._perform("get", key=key))

    def list(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        status: Literal["removed", "source_disabled", "paused", "dependency_blocked", "active"]
        | None = None,
    ) -> results.AutomationPage:
        """List automations by key. Removed ones appear only when asked for."""
        return results.AutomationPage.model_validate(
            self._perform("list", limit=limit, cursor=cursor, status=status)
        )

    def pause(
        self,
        key: str,
        *,
        expected_activation_id: str | None = None,
        client_request_id: str | None = None,
    ) -> records.Acknowledgement:
        """Skip new slots and hold the queue. Started work goes on."""
        return records.Acknowledgement.model_validate(
            self._perform(
                "pause",
                key=key,
                expected_activation_id=expected_activation_id,
                client_request_id=client_request_id,
            )
        )

    def resume(
        self,
        key: str,
        *,
        expected_activation_id: str | None = None,
        client_request_id: str | None = None,
        acknowledge_occurrence_id: str | None = None,
    ) -> records.Acknowledgement:
        """End a pause. Slots that passed are not made up."""
        return records.Acknowledgement.model_validate(
            self._perform(
                "resume",
                key=key,
                expected_activation_id=expected_activation_id,
                client_request_id=client_request_id,
                acknowledge_occurrence_id=acknowledge_occurrence_id,
            )
        )

    def remove(
        self,
        key: str,
        *,
        expected_activation_id: str | None = None,
        client_request_id: str | None = None,
    ) -> records.Acknowledgement:
        """Stop an automation for good, keeping history and files."""
        return records.Acknowledgement.model_validate(
            self._perform(
                "remove",
                key=key,
                expected_activation_id=expected_activation_id,
                client_request_id=client_request_id,
            )
        )

    def purge(
        self,
        key: str,
        *,
        expected_activation_id: str | None = None,
        client_request_id: str | None = None,
    ) -> records.Purged:
        """Delete a removed automation's history and output files."""
        return records.Purged.model_validate(
            self._perform(
                "purge",
                key=key,
                expected_activation_id=expected_activation_id,
                client_request_id=client_request_id,
            )
        )

    def get_state(self, key: str, *, expected_activation_id: str | None = None) -> records.State:
        """Read the state that an automation keeps between runs."""
        return records.State.model_validate(
            self._perform("get_state", key=key, expected_activation_id=expected_activation_id)
        )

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
        return records.StateVersion.model_validate(
            self._perform(
                "checkpoint",
                key=key,
                expected_activation_id=expected_activation_id,
                client_request_id=client_request_id,
                expected_state_version=expected_state_version,
                state=state,
            )
        )

    def run(
        self,
        key: str,
        *,
        client_request_id: str | None = None,
        caused_by: str | None = None,
        inputs: JsonObject | None = None,
        rehearsal: bool | None = None,
        wait_seconds: float | None = None,
    ) -> results.OneOccurrence:
        """Run an automation now, even a paused one. Its cadence is left alone."""
        return results.OneOccurrence.model_validate(
            self._perform(
                "run",
                key=key,
                client_request_id=client_request_id,
                caused_by=caused_by,
                inputs=inputs,
                rehearsal=rehearsal,
                wait_seconds=wait_seconds,
            )
        )

    def cancel(
        self, key: str, occurrence_id: str, *, client_request_id: str | None = None
    ) -> results.OneOccurrence:
        """Cancel a queued or running occurrence."""
        return results.OneOccurrence.model_validate(
            self._perform(
                "cancel", key=key, client_request_id=client_request_id, occurrence_id=occurrence_id
            )
        )

    def retry_occurrence(
        self,
        key: str,
        occurrence_id: str,
        *,
        client_request_id: str | None = None,
        wait_seconds: float | None = None,
    ) -> results.OneOccurrence:
        """Run an unsuccessful occurrence again. A workflow keeps the steps that succeeded."""
        return results.OneOccurrence.model_validate(
            self._perform(
                "retry_occurrence",
                key=key,
                client_request_id=client_request_id,
                occurrence_id=occurrence_id,
                wait_seconds=wait_seconds,
            )
        )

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
        return results.OneOccurrence.model_validate(
            self._perform(
                "continue_conversation",
                key=key,
                client_request_id=client_request_id,
                caused_by=caused_by,
                occurrence_id=occurrence_id,
                message=message,
                wait_seconds=wait_seconds,
            )
        )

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
    ) -> results.Backfill:
        """Run a schedule's past slots in a range, oldest first."""
        return results.Backfill.model_validate(
            self._perform(
                "backfill",
                key=key,
                expected_activation_id=expected_activation_id,
                client_request_id=client_request_id,
                from_ms=from_ms,
                to_ms=to_ms,
                dry_run=dry_run,
                parallel=parallel,
            )
        )

    def cancel_backfill(
        self, key: str, *, client_request_id: str | None = None
    ) -> records.Cancelled:
        """Cancel the rest of a backfill."""
        return records.Cancelled.model_validate(
            self._perform("cancel_backfill", key=key, client_request_id=client_request_id)
        )

    def emit(
        self,
        event: str,
        *,
        client_request_id: str | None = None,
        caused_by: str | None = None,
        fields: JsonObject | None = None,
    ) -> results.Emitted:
        """Announce an event, and queue an occurrence of each automation that it matches."""
        return results.Emitted.model_validate(
            self._perform(
                "emit",
                client_request_id=client_request_id,
                caused_by=caused_by,
                event=event,
                fields=fields,
            )
        )

    def occurrences(
        self,
        key: str,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        occurrence_id: str | None = None,
        status: Literal[
            "queued",
            "running",
            "succeeded",
            "failed",
            "timed_out",
            "cancelled",
            "skipped",
            "outcome_unknown",
        ]
        | None = None,
        wait_seconds: float | None = None,
    ) -> results.OccurrencePage:
        """List an automation's history, newest first, or show one occurrence in detail."""
        return results.OccurrencePage.model_validate(
            self._perform(
                "occurrences",
                key=key,
                limit=limit,
                cursor=cursor,
                occurrence_id=occurrence_id,
                status=status,
                wait_seconds=wait_seconds,
            )
        )

    def get_result(
        self, key: str, occurrence_id: str, *, step: str | None = None, attempt: int | None = None
    ) -> results.Result:
        """Show an executed notebook's prose and outputs. Its HTML is not sanitised."""
        return results.Result.model_validate(
            self._perform(
                "get_result", key=key, occurrence_id=occurrence_id, step=step, attempt=attempt
            )
        )

    def overview(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        search: str | None = None,
        under: str | None = None,
    ) -> results.OverviewPage:
        """Search the automations, with their recent outcomes. Troubled ones come first."""
        return results.OverviewPage.model_validate(
            self._perform("overview", limit=limit, cursor=cursor, search=search, under=under)
        )

    def upcoming(
        self,
        *,
        key: str | None = None,
        trigger: JsonObject | None = None,
        limit: int | None = None,
        after_ms: int | None = None,
        month: str | None = None,
        timezone: str | None = None,
    ) -> results.Agenda:
        """List the next slots of all active automations, of one, or of a draft's trigger."""
        return results.Agenda.model_validate(
            self._perform(
                "upcoming",
                key=key,
                trigger=trigger,
                limit=limit,
                after_ms=after_ms,
                month=month,
                timezone=timezone,
            )
        )

    def list_targets(self) -> results.Targets:
        """List the workspace's notebooks, up to 1,000, and its kernels, workflows and tools."""
        return results.Targets.model_validate(self._perform("list_targets"))

    def due(self) -> records.Due:
        """Start whatever is due now, for an outside timer."""
        return records.Due.model_validate(self._perform("due"))

    def status(self) -> results.Status:
        """Show the engine's health and load."""
        return results.Status.model_validate(self._perform("status"))

    def doctor(self) -> results.Checkup:
        """Check the store, engine, kernels, channels and disk, with a remedy for each fault."""
        return results.Checkup.model_validate(self._perform("doctor"))

    def inspect_notebook(self, path: GivenPath) -> results.NotebookInspection:
        """Show a notebook's parameters and kernel."""
        return results.NotebookInspection.model_validate(
            self._perform("inspect_notebook", path=path)
        )

    def test_channel(self, channel: str) -> records.ChannelTest:
        """Send a test message to a notification channel."""
        return records.ChannelTest.model_validate(self._perform("test_channel", channel=channel))

    def move_workspace(
        self, from_root: str, *, client_request_id: str | None = None
    ) -> records.Moved:
        """Bring automations along after their workspace's folder has moved."""
        return records.Moved.model_validate(
            self._perform(
                "move_workspace", client_request_id=client_request_id, from_root=from_root
            )
        )

    def publish_workflow(
        self,
        path: GivenPath,
        *,
        client_request_id: str | None = None,
        key: str | None = None,
        version: str | None = None,
    ) -> results.WorkflowChange:
        """Freeze a workflow, or a lone notebook, as a version."""
        return results.WorkflowChange.model_validate(
            self._perform(
                "publish_workflow",
                client_request_id=client_request_id,
                path=path,
                key=key,
                version=version,
            )
        )

    def list_workflows(
        self, *, limit: int | None = None, cursor: str | None = None
    ) -> results.WorkflowPage:
        """List the workflow versions, in the order of publishing."""
        return results.WorkflowPage.model_validate(
            self._perform("list_workflows", limit=limit, cursor=cursor)
        )

    def describe_workflow(self, key: str, *, version: str | None = None) -> results.WorkflowDetail:
        """Show a workflow's inputs and steps."""
        return results.WorkflowDetail.model_validate(
            self._perform("describe_workflow", key=key, version=version)
        )

    def retire_workflow(
        self, key: str, *, client_request_id: str | None = None, version: str
    ) -> results.WorkflowChange:
        """Stop a workflow version from starting again."""
        return results.WorkflowChange.model_validate(
            self._perform(
                "retire_workflow", client_request_id=client_request_id, key=key, version=version
            )
        )

    def install_tool(
        self, path: GivenPath, *, client_request_id: str | None = None
    ) -> results.ToolChange:
        """Freeze a command and its files as a revision of a user tool."""
        return results.ToolChange.model_validate(
            self._perform("install_tool", client_request_id=client_request_id, path=path)
        )

    def list_tools(
        self, *, limit: int | None = None, cursor: str | None = None
    ) -> results.ToolPage:
        """List the tool revisions, in the order of installing."""
        return results.ToolPage.model_validate(
            self._perform("list_tools", limit=limit, cursor=cursor)
        )

    def describe_tool(self, tool_id: str, *, revision: str | None = None) -> results.ToolDetail:
        """Show a tool's command, limit and actions."""
        return results.ToolDetail.model_validate(
            self._perform("describe_tool", tool_id=tool_id, revision=revision)
        )

    def retire_tool(
        self, tool_id: str, *, client_request_id: str | None = None, revision: str
    ) -> results.ToolChange:
        """Stop a tool revision from starting again."""
        return results.ToolChange.model_validate(
            self._perform(
                "retire_tool",
                client_request_id=client_request_id,
                tool_id=tool_id,
                revision=revision,
            )
        )

    def import_pack(
        self, path: GivenPath, *, client_request_id: str | None = None, dry_run: bool | None = None
    ) -> results.PackImport:
        """Import a folder's tools, workflows and automations: all of them, or none."""
        return results.PackImport.model_validate(
            self._perform(
                "import_pack", client_request_id=client_request_id, path=path, dry_run=dry_run
            )
        )

    def list_packs(
        self, *, limit: int | None = None, cursor: str | None = None
    ) -> results.PackPage:
        """List the imported packs."""
        return results.PackPage.model_validate(
            self._perform("list_packs", limit=limit, cursor=cursor)
        )

    def enable_pack(self, key: str, *, client_request_id: str | None = None) -> results.Pack:
        """Let a pack's automations, workflows and tools run again."""
        return results.Pack.model_validate(
            self._perform("enable_pack", client_request_id=client_request_id, key=key)
        )

    def disable_pack(self, key: str, *, client_request_id: str | None = None) -> results.Pack:
        """Stop a pack's automations, workflows and tools from starting."""
        return results.Pack.model_validate(
            self._perform("disable_pack", client_request_id=client_request_id, key=key)
        )
