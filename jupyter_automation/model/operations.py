"""The table of operations. Routes, OpenAPI, the client, the CLI and the docs derive from it."""

from dataclasses import dataclass
from typing import Literal

from . import catalog, channels, comparison, dashboard, editing, holds, params, records, results
from .base import Record, Sent
from .handover import ExportedState

API_PATH = "automation/api/v1"
CALLER_HEADER = "X-Automation-Occurrence"  # The run that a request comes from, if any.

# In the Python client and the CLI: the params that need no name, and those that need no value.
POSITIONAL = (
    "key",
    "occurrence_id",
    "path",
    "channel",
    "from_root",
    "tool_id",
    "event",
    "message",
    "name",
)
SUPPLIED = ("client_request_id", "expected_activation_id", "expected_content_hash")

# They decide where results are sent, so no agent, workflow or run may call them.
NEVER_AUTOMATED = ("set_channel", "remove_channel")

Permission = Literal["read", "write", "execute"]


@dataclass(frozen=True)
class Operation:
    name: str
    route: str
    permission: Permission
    params: type[Sent]
    result: type[Record]
    summary: str

    @property
    def method(self) -> str:
        return self.route.split()[0]

    @property
    def path(self) -> str:
        return self.route.split()[1]


_KERNEL = "automations/{key}/occurrences/{occurrenceId}/kernel"

# fmt: off
OPERATIONS = {operation.name: operation for operation in [
    Operation("validate", "POST validate", "read", params.Validate, records.Validation,
              "Check a declaration and its target, without saving or running anything."),
    Operation("preview", "POST preview", "read", params.Preview, records.Preview,
              "Validate a declaration, and show its schedule in words, next slots and inputs."),
    Operation("apply", "POST automations", "execute", params.Apply, records.Acknowledgement,
              "Create an automation from a declaration, or replace its declaration."),
    Operation("update", "PATCH automations/{key}", "execute", params.Update,
              records.Acknowledgement, "Change some fields of a declaration, or its prompt."),
    Operation("get", "GET automations/{key}", "read", params.Keyed, records.AutomationDetail,
              "Show an automation: its declaration, status, next slot and last occurrence."),
    Operation("list", "GET automations", "read", params.List, records.AutomationPage,
              "List automations by key. Removed ones appear only when asked for."),
    Operation("pause", "POST automations/{key}/pause", "write", params.Guarded,
              records.Acknowledgement, "Skip new slots and hold the queue. Started work goes on."),
    Operation("resume", "POST automations/{key}/resume", "execute", params.Resume,
              records.Acknowledgement, "End a pause. Slots that passed are not made up."),
    Operation("remove", "DELETE automations/{key}", "write", params.Remove,
              records.Acknowledgement, "Start no more of an automation's runs. Its history stays."),
    Operation("purge", "POST automations/{key}/purge", "write", params.Guarded, records.Purged,
              "Delete a removed automation's history and output files."),
    Operation("get_state", "GET automations/{key}/state", "read", params.Activation,
              records.State, "Read the state that an automation keeps between runs."),
    Operation("export_state", "GET automations/{key}/handover", "read", params.Keyed,
              ExportedState, "Give the state and the slots that have run, for a pack to carry."),
    Operation("checkpoint", "PUT automations/{key}/state", "write", params.Checkpoint,
              records.StateVersion, "Replace an automation's state."),
    Operation("run", "POST automations/{key}/run", "execute", params.Run, records.OneOccurrence,
              "Run an automation now, even a paused one. Its cadence is left alone."),
    Operation("cancel", "POST automations/{key}/occurrences/{occurrenceId}/cancel", "write",
              params.Cancel, records.OneOccurrence, "Cancel a queued or running occurrence."),
    Operation("retry_occurrence", "POST automations/{key}/occurrences/{occurrenceId}/retry",
              "execute", params.Retry, records.OneOccurrence,
              "Run an unsuccessful occurrence again. A workflow keeps the steps that succeeded."),
    Operation("attach_kernel", f"POST {_KERNEL}", "execute", holds.OfHold, holds.AttachedKernel,
              "Make a failed run's held kernel one of this server's, with a notebook for it."),
    Operation("save_edits", f"POST {_KERNEL}/edits", "execute", holds.SaveEdits, holds.SavedEdits,
              "Write the cell edits of a held kernel's working copy into its source notebook."),
    Operation("continue_occurrence", f"POST {_KERNEL}/continue", "execute",
              holds.ContinueOccurrence, records.OneOccurrence,
              "Run the saved notebook in its held kernel, from the cell that failed."),
    Operation("release_kernel", f"DELETE {_KERNEL}", "write", holds.ReleaseKernel,
              records.OneOccurrence, "End a held kernel."),
    Operation("continue_conversation", "POST automations/{key}/occurrences/{occurrenceId}/continue",
              "execute", params.ContinueConversation, records.OneOccurrence,
              "Send a prompt's conversation another message. The answer is a new occurrence."),
    Operation("backfill", "POST automations/{key}/backfill", "execute", params.Backfill,
              records.Backfill, "Run a schedule's past slots in a range, oldest first."),
    Operation("cancel_backfill", "POST automations/{key}/backfill/cancel", "write",
              params.CancelBackfill, records.Cancelled, "Cancel the rest of a backfill."),
    Operation("emit", "POST events", "execute", params.Emit, records.Emitted,
              "Announce an event, and queue an occurrence of each automation that it matches."),
    Operation("occurrences", "GET automations/{key}/occurrences", "read", params.Occurrences,
              records.OccurrencePage,
              "List an automation's history, newest first, or show one occurrence in detail."),
    Operation("list_occurrences", "GET occurrences", "read", params.ListOccurrences,
              records.History, "List the history of all automations, latest slot first."),
    Operation("list_items", "GET automations/{key}/occurrences/{occurrenceId}/items", "read",
              results.ListItems, records.ItemPage, "List the items of a step with forEach."),
    Operation("get_result", "GET automations/{key}/occurrences/{occurrenceId}/result", "read",
              results.GetResult, results.Result,
              "Show an executed notebook's prose and outputs. Its HTML is not sanitised."),
    Operation("compare", "GET automations/{key}/occurrences/{occurrenceId}/compare", "read",
              comparison.Compare, comparison.Comparison,
              "Show what differs between two runs, what is the same, and what is unknown."),
    Operation("get_renderer", "GET automations/{key}/occurrences/{occurrenceId}/renderer", "read",
              results.GetRenderer, results.Renderer,
              "Give the script or the font that draws a result's charts or formulas."),
    Operation("get_source", "GET automations/{key}/occurrences/{occurrenceId}/source", "read",
              results.GetSource, results.RunSource,
              "Show which file to edit before a retry, and whether a retry would run the edit."),
    Operation("locate_output", "GET output", "read", results.LocateOutput, results.OutputOrigin,
              "Find the occurrence that made an executed notebook."),
    Operation("overview", "GET overview", "read", dashboard.Overview, dashboard.OverviewPage,
              "Search the automations, with their recent outcomes. Troubled ones come first."),
    Operation("upcoming", "POST upcoming", "read", dashboard.Upcoming, dashboard.Agenda,
              "List the next slots of all active automations, of one, or of a draft's trigger."),
    Operation("list_targets", "GET targets", "read", params.NoParams, dashboard.Targets,
              "List notebooks and manifests, up to 1,000 each, and kernels, workflows and tools."),
    Operation("due", "POST due", "execute", params.NoParams, records.Due,
              "Start whatever is due now, for an outside timer."),
    Operation("status", "GET status", "read", params.NoParams, records.Status,
              "Show the engine's health and load."),
    Operation("doctor", "GET doctor", "read", params.NoParams, records.Checkup,
              "Check the store, engine, kernels, channels and disk, with a remedy for each fault."),
    Operation("inspect_notebook", "GET notebook", "read", params.InspectNotebook,
              records.NotebookInspection, "Show a notebook's parameters and kernel."),
    Operation("suggest_key", "POST suggest-key", "read", editing.SuggestKey, editing.SuggestedKey,
              "Give a free key for a new automation, named after its target."),
    Operation("warm_up", "POST warm-up", "read", editing.WarmUp, editing.WarmedUp,
              "Get ready for a run of a declaration, so that one would start at once."),
    Operation("preview_rename", "POST preview-rename", "read", editing.PreviewRename,
              editing.RenamePreview, "Show how declarations must change after a rename or move."),
    Operation("list_holidays", "GET holidays", "read", editing.ListHolidays, editing.HolidayLists,
              "List the countries, subdivisions and markets whose holidays are known."),
    Operation("preview_checks", "POST automations/{key}/preview-checks", "read",
              editing.PreviewChecks, editing.ChecksPreview,
              "Show how some checks would have judged an automation's recent runs."),
    Operation("list_channels", "GET channels", "read", params.NoParams, channels.ChannelList,
              "List the notification channels, and the automations that use each."),
    Operation("set_channel", "PUT channels/{name}", "execute", channels.SetChannel,
              channels.ChannelSet, "Add a notification channel, or replace its URL."),
    Operation("remove_channel", "DELETE channels/{name}", "write", channels.RemoveChannel,
              channels.ChannelRemoved, "Remove a channel that no automation uses."),
    Operation("preview_message", "POST preview-message", "execute", editing.PreviewMessage,
              editing.MessagePreview, "Show what a declaration's notification would send."),
    Operation("test_channel", "POST channels/{channel}/test", "write", params.TestChannel,
              records.ChannelTest, "Send a test message to a notification channel."),
    Operation("move_workspace", "POST workspace/move", "execute", params.MoveWorkspace,
              records.Moved, "Bring automations along after their workspace's folder has moved."),
    Operation("inspect_workflow", "POST inspect-workflow", "read", catalog.InspectWorkflow,
              catalog.WorkflowInspection, "Check a workflow's manifest, and show its steps."),
    Operation("suggest_steps", "POST suggest-steps", "read", catalog.SuggestSteps,
              catalog.SuggestedSteps, "Give a workflow's step for each of some notebooks."),
    Operation("save_workflow", "POST save-workflow", "execute", catalog.SaveWorkflow,
              catalog.SavedWorkflow, "Write a workflow's manifest, unless it has changed."),
    Operation("publish_workflow", "POST workflows", "execute", catalog.PublishWorkflow,
              catalog.WorkflowChange, "Freeze a workflow, or a lone notebook, as a version."),
    Operation("list_workflows", "GET workflows", "read", catalog.ListReleases,
              catalog.WorkflowPage, "List the workflow versions, in the order of publishing."),
    Operation("describe_workflow", "GET workflows/{key}", "read", catalog.DescribeWorkflow,
              catalog.WorkflowDetail, "Show a workflow's inputs and steps."),
    Operation("retire_workflow", "POST workflows/{key}/retire", "execute", catalog.RetireWorkflow,
              catalog.WorkflowChange, "Stop a workflow version from starting again."),
    Operation("purge_workflow", "POST workflows/{key}/purge", "execute", catalog.PurgeWorkflow,
              catalog.PurgedVersions, "Delete published versions that nothing uses."),
    Operation("install_tool", "POST tools", "execute", catalog.InstallTool, catalog.ToolChange,
              "Freeze a command and its files as a revision of a user tool."),
    Operation("list_tools", "GET tools", "read", catalog.ListReleases, catalog.ToolPage,
              "List the tool revisions, in the order of installing."),
    Operation("describe_tool", "GET tools/{toolId}", "read", catalog.DescribeTool,
              catalog.ToolDetail, "Show a tool's command, limit and actions."),
    Operation("retire_tool", "POST tools/{toolId}/retire", "execute", catalog.RetireTool,
              catalog.ToolChange, "Stop a tool revision from starting again."),
    Operation("import_pack", "POST packs", "execute", catalog.ImportPack, catalog.PackImport,
              "Import a folder's tools, workflows and automations: all of them, or none."),
    Operation("list_packs", "GET packs", "read", catalog.Listing, catalog.PackPage,
              "List the imported packs."),
    Operation("enable_pack", "POST packs/{key}/enable", "execute", catalog.SwitchPack, catalog.Pack,
              "Let a pack's automations, workflows and tools run again."),
    Operation("disable_pack", "POST packs/{key}/disable", "execute", catalog.SwitchPack,
              catalog.Pack, "Stop a pack's automations, workflows and tools from starting."),
]}
# fmt: on
