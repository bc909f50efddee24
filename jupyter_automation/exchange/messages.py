"""What the files in an attempt's folder hold.

A worker outlives its server, and so an upgrade: add fields here, but change none.
"""

from typing import Any, Literal, NotRequired, TypedDict

ENV_PREFIX = "JUPYTER_AUTOMATION_"
FOLDER_VARIABLE = f"{ENV_PREFIX}FOLDER"


class SiteStart(TypedDict):
    """How a site starts its kernels, if not with Jupyter's own classes alone."""

    managers: list[str]  # The classes for all kernels and for one. Empty if both are Jupyter's.
    config: str  # Their configuration and the provisioner's, pickled, in base 64.
    import_path: list[str]
    root: str


class KernelJob(TypedDict):
    name: str
    spec: dict[str, Any]
    resource_dir: str
    env: dict[str, str]
    folder: NotRequired[str]  # What its program's path is relative to, if it is.
    site: NotRequired[SiteStart]
    encryption: NotRequired[str]


class ForkAddress(TypedDict):
    socket: str
    fingerprint: str


class NotebookJob(TypedDict):
    type: Literal["notebook.run"]
    path: str
    notebook: dict[str, Any]
    positions: list[int | None]  # Of each cell in the source, from 1. None for the injected one.
    sources: list[str | None]  # As in `Snapshot.cells`.
    kernel: KernelJob
    formats: list[str]
    secret_variables: list[str]


class FrozenFile(TypedDict):
    base64: str
    is_program: bool


class ToolJob(TypedDict):
    type: Literal["user_tool.run"]
    tool_id: str
    revision: str
    action: str
    command: list[list[str | None]]  # The pieces of each word. None is the tool's folder.
    files: dict[str, FrozenFile]
    cwd: str
    protocol: Literal["json", "exit-code"]
    side_effects: Literal["read", "write"]
    input: dict[str, Any]
    timeout_seconds: int
    secret_variables: list[str]


class PromptJob(TypedDict):
    type: Literal["prompt.run"]
    path: str
    text: str
    history: str | None  # The notebook of the conversation that `text` continues.
    inputs: dict[str, Any]
    model: str
    thinking_level: str | None
    tools: list[str]
    max_requests: int
    max_tokens: int
    kernel: KernelJob | None  # If it may run Python.
    formats: list[str]
    secret_variables: list[str]


ActionJob = NotebookJob | ToolJob | PromptJob


class Job(TypedDict):
    key: str
    activation_id: str
    occurrence_id: str
    scheduled_at: str
    written_at: float
    root: str
    output_stem: str
    timeout_seconds: int
    state: dict[str, Any]
    kernel_fork: ForkAddress | None
    action: ActionJob
    step: NotRequired[str]
    event: NotRequired[dict[str, Any]]
    is_backfill: NotRequired[bool]
    cause: NotRequired[str]
    attempt: NotRequired[int]
    inputs: NotRequired[dict[str, Any]]
    is_strict: NotRequired[bool]
    is_rehearsal: NotRequired[bool]
    leaves_latest: NotRequired[bool]


class ProcessId(TypedDict):
    pid: int
    created: float


class Processes(TypedDict):
    worker: ProcessId
    kernel: NotRequired[ProcessId]  # Or the tool.
    scratch: NotRequired[str]


class Progress(TypedDict):
    cell: int
    cells: int


class Usage(TypedDict):
    requests: int
    input_tokens: int
    output_tokens: int


class Failure(TypedDict):
    name: str
    message: str
    cell: int | None
    step: NotRequired[str]


class Snapshot(TypedDict):
    """What a run depended on, to tell later what has changed."""

    cells: list[str | None]  # The source of each code cell; None for other cells.
    kernel: str
    packages: dict[str, str]


class SavedFile(TypedDict):
    name: str  # From the attempt's `output_dir`.
    path: str  # From the workspace's root.
    bytes: int


class Result(TypedDict, total=False):
    status: Literal["succeeded", "failed", "timed_out", "cancelled", "skipped", "outcome_unknown"]
    reason: str
    summary: str
    elapsed_ms: int
    error: Failure
    traceback: str
    logs: str
    warnings: list[str]
    progress: Progress
    cell_timings: list[dict[str, int]]
    peak_memory_bytes: int
    kernel_start: Literal["fast", "cold"]
    snapshot: Snapshot
    output_path: str
    format_paths: dict[str, str]
    files: dict[str, str]  # The SHA-256 of each file that is pruned with the attempt.
    saved_files: list[SavedFile]
    outputs: dict[str, Any]
    state: dict[str, Any]
    pause: bool
    prompt: str
    usage: Usage
    was_a_tool: bool  # Set by the engine, for a workflow whose outcome is unknown.
