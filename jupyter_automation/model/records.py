"""What operations answer."""

from typing import TYPE_CHECKING, Any, Literal

from ..action_types import union_of
from .action import TargetFields
from .base import Record
from .checks import CheckResult
from .diagnostics import Diagnostic
from .fields import Cause
from .json_values import JsonObject
from .site import SiteLimits, Suspension

EffectiveStatus = Literal[
    "removed", "source_disabled", "paused", "completed", "dependency_blocked", "active"
]
OccurrenceStatus = Literal[
    "queued",
    "running",
    "succeeded",
    "failed",
    "timed_out",
    "cancelled",
    "skipped",
    "outcome_unknown",
]
StepStatus = Literal["waiting", OccurrenceStatus]
OccurrenceAction = Literal[
    "retry_occurrence", "run", "cancel", "attach_kernel", "continue_occurrence", "release_kernel"
]
UNFINISHED: tuple[OccurrenceStatus, ...] = ("queued", "running")
FAILURES = ("failed", "timed_out", "outcome_unknown")
ENDINGS = ("succeeded", "failed", "timed_out", "cancelled", "outcome_unknown")  # Of a run.


if TYPE_CHECKING:
    Target = TargetFields
else:
    Target = union_of(TargetFields)


class Usage(Record):
    requests: int
    input_tokens: int
    output_tokens: int


class Prompt(Record):
    path: str
    text: str
    character_count: int
    truncated: bool = False


class Event(Record):
    name: str
    fields: dict[str, str]
    causes: list[str]
    outputs: JsonObject = {}  # Of the run that finished: those that `eventInputs` names.


class SkippedEvent(Event):
    # Of the newest run that was since asked for with these fields.
    occurrence_id: str | None = None
    status: OccurrenceStatus | None = None


class Progress(Record):
    cell: int
    cells: int


class RunError(Record):
    name: str
    message: str
    cell: int | None = None
    step: str | None = None
    item: int | None = None  # Its index.


class SkippedSlots(Record):
    count: int
    from_ms: int
    to_ms: int


class CellTiming(Record):
    cell: int
    duration_ms: int


class Change(Record):
    kind: Literal["cell", "input", "kernel", "package", "release", "model", "prompt"]
    name: str
    summary: str
    diff: str | None = None
    path: str | None = None  # Of a package that is one of the workspace's modules.
    steps: list[str] = []


class Standing(Record):
    """How an occurrence, a step or one of their attempts stands."""

    reason: str | None = None
    summary: str
    attempt: int
    repeat: int = 0  # How often a step's own `retry` had repeated it in that attempt.
    started_at_ms: int | None = None
    finished_at_ms: int | None = None
    error: RunError | None = None
    output_path: str | None = None
    usage: Usage | None = None
    executor: str | None = None
    executor_job_id: str | None = None
    in_cluster_queue: bool = False  # It is `running`, but its job has not begun.


class Held(Record):
    """A kernel that is kept after a failure."""

    until_ms: int
    memory_bytes: int
    path: str  # Of its working copy.
    cell: int  # That failed.
    step: str | None = None
    item: int | None = None


class Continued(Record):
    from_cell: int
    run_by_hand: list[str]  # The code that was executed while the kernel was held.


class Attempt(Standing):
    status: OccurrenceStatus
    target: Target | None = None
    traceback: str | None = None
    warnings: list[str] = []
    checks: list[CheckResult] = []
    continued: Continued | None = None


class SavedFile(Record):
    name: str
    path: str
    bytes: int


class Notification(Record):
    channel: str
    event: str
    status: Literal["pending", "sent", "failed", "merged"]
    attempts: int
    error: str | None = None
    warning: str | None = None


class Run(Standing):
    held: Held | None = None
    target: Target | None = None
    progress: Progress | None = None
    inputs: JsonObject = {}
    outputs: JsonObject = {}
    format_paths: dict[str, str] = {}
    peak_memory_bytes: int | None = None


class RunDetail(Record):
    prompt: str | None = None
    inputs: JsonObject = {}
    traceback: str | None = None
    logs: str | None = None
    warnings: list[str] = []
    files: list[SavedFile] = []
    cell_timings: list[CellTiming] = []
    attempts: list[Attempt] = []
    continued: Continued | None = None
    memory_limited_by: Literal["cgroup", "watching"] | None = None
    released: str | None = None  # Why its kernel is no longer held.


class Condition(Record):
    text: str
    passed: bool
    values: dict[str, str]  # What it read, as JSON that is cut short.


class Part(RunDetail, Run):
    """What a step and an item of one have in common."""

    kind: str
    status: StepStatus
    condition: Condition | None = None  # Its `if`, once that has been judged.
    retry_at_ms: int | None = None


class Step(Part):
    id: str
    needs: list[str]
    item_counts: dict[str, int] | None = None  # With `forEach`: its items, by status.


class Item(Part):
    index: int
    value: Any
    name: str  # Its value, as a short text.


class ItemPage(Record):
    items: list[Item]
    next_cursor: str | None = None


class OccurrenceDetail(RunDetail):
    definition: JsonObject | None = None
    steps: list[Step] = []
    compared_with: str | None = None
    changes: list[Change] = []
    change_notes: list[str] = []  # What is the same, and what is unknown.
    notifications: list[Notification] = []
    late_result: Attempt | None = None
    skipped_events: list[SkippedEvent] = []
    held: str | None = None
    actions: list[OccurrenceAction] = []


class Occurrence(Run):
    occurrence_id: str
    key: str
    activation_id: str
    revision_id: str
    cause: Cause
    status: OccurrenceStatus
    scheduled_at_ms: int
    timezone: str | None = None
    rehearsal: bool = False
    warning_count: int = 0
    deadline_at_ms: int | None = None
    late: bool = False
    checks: list[CheckResult] = []
    failed_checks: int = 0
    cancel_requested: bool = False
    skipped: SkippedSlots | None = None
    event: Event | None = None
    kernel_start: Literal["fast", "cold"] | None = None
    continues: str | None = None
    detail: OccurrenceDetail | None = None
    one_off_inputs: JsonObject | None = None
    retry_at_ms: int | None = None


class Attention(Record):
    occurrence_id: str
    reason: str


class Guards(Record):
    key: str
    activation_id: str
    revision_id: str
    content_hash: str
    state_version: int
    effective_status: EffectiveStatus


class Acknowledgement(Guards):
    changed: bool
    prompt_hash: str | None = None
    diagnostics: list[Diagnostic] = []


class Source(Record):
    type: Literal["local", "pack"] = "local"
    pack: str | None = None


class AutomationSummary(Guards):
    title: str | None = None
    description: str
    status_message: str | None = None
    definition: JsonObject
    source: Source
    next_due_at_ms: int | None = None
    failures: int = 0
    late: bool = False  # Until a later run succeeds in time.
    failed_checks: int = 0  # In the newest run that was checked.
    limit_notes: list[str] = []  # Each limit of the site that it goes beyond, and is held to.
    attention: Attention | None = None
    last_occurrence: Occurrence | None = None


class BackfillProgress(Record):
    from_ms: int
    to_ms: int
    total: int
    counts: dict[str, int]
    with_failed_checks: int = 0  # Of those that succeeded.


class AutomationDetail(AutomationSummary):
    definition_yaml: str | None = None  # As written, with its comments.
    backfill: BackfillProgress | None = None
    target: Target | None = None
    prompt: Prompt | None = None
    prompt_hash: str | None = None
    engine_enabled: bool


class AutomationPage(Record):
    automations: list[AutomationSummary]
    engine_enabled: bool
    next_cursor: str | None = None


class OccurrencePage(Record):
    occurrences: list[Occurrence]
    next_cursor: str | None = None


class History(OccurrencePage):
    """Of all automations."""


class OneOccurrence(Record):
    occurrence: Occurrence


class Validation(Record):
    valid: bool
    diagnostics: list[Diagnostic]
    definition: JsonObject | None = None
    content_hash: str | None = None


class Slot(Record):
    scheduled_at_ms: int
    scheduled_at: str


class Holiday(Record):
    """A holiday or closed date that slots pass over."""

    date: str
    name: str
    moved_to: str | None = None  # The day that has them instead.
    automations: int = 1


class Preview(Validation):
    target: Target | None = None
    description: str | None = None
    upcoming: list[Slot] = []
    holidays: list[Holiday] = []
    resolved_inputs: JsonObject | None = None
    matches: bool | None = None


class StateVersion(Record):
    state_version: int


class State(StateVersion):
    state: JsonObject


class Due(Record):
    queued: int


class Backfill(Record):
    slots: list[Slot]
    queued: int
    left_out: int
    warnings: list[str] = []
    dry_run: bool
    plan_hash: str | None = None
    progress: BackfillProgress | None = None


class Cancelled(Record):
    cancelled: int


class Emitted(Record):
    occurrences: list[Occurrence]


class Parameter(Record):
    name: str
    type: str | None = None
    default: Any = None
    default_source: str | None = None
    required: bool = False
    help: str | None = None
    value_schema: JsonObject = {}  # A JSON Schema, as far as the annotation or the default tells.


class NotebookInspection(Record):
    parameters: list[Parameter]
    kernel: str
    environments: list[str] = []  # Beside or above it, the nearest first. So are the next.
    env_files: list[str] = []
    git_refs: list[str] | None = None  # Branches and tags. Null outside a repository.


class UnservedWorkspace(Record):
    root: str
    schedules: int
    command: str


class Status(Record):
    health: Literal["ok", "degraded", "stalled", "disabled"]
    problems: list[str]
    engine_enabled: bool
    internal_timer: bool
    last_tick_at_ms: int | None
    running: int | None
    queued: int | None
    max_concurrent_runs: int
    store: str
    version: str
    owner: str
    workspace: str
    channels: list[str]
    executors: list[str] = []
    unserved_workspaces: list[UnservedWorkspace]
    stops_with_server: bool = False  # Whether nothing else would run the schedules, or wake it.
    serve_command: str | None = None  # The remedy, unless a hub starts this server.
    limits: SiteLimits | None = None
    suspension: Suspension | None = None


class Finding(Record):
    subject: Literal[
        "server",
        "store",
        "engine",
        "automations",
        "kernels",
        "channels",
        "executors",
        "disk",
        "hub",
    ]
    level: Literal["ok", "warning", "error"]
    message: str
    remedy: str | None = None


class Checkup(Record):
    healthy: bool
    findings: list[Finding]


class ChannelTest(Record):
    channel: str
    delivered: bool
    error: str | None = None


class Purged(Record):
    key: str
    occurrences: int
    files: int


class Moved(Record):
    keys: list[str]
