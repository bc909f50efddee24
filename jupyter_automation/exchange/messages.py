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


class Build(TypedDict):
    file: str  # A pyproject.toml, or a list of requirements.
    name: str  # What people call that file.
    content: str  # A digest of that file and its lock.
    home: str  # Of its builds.


class KernelJob(TypedDict):
    name: str
    spec: dict[str, Any]
    resource_dir: str
    env: dict[str, str]
    prefix: NotRequired[str]  # Of the environment that it runs in.
    build: NotRequired[Build]  # Or how that is made.
    env_file: NotRequired[str]
    cpus: NotRequired[int]  # For its libraries' threads.
    folder: NotRequired[str]  # What its program's path is relative to, if it is.
    site: NotRequired[SiteStart]
    encryption: NotRequired[str]


class ForkAddress(TypedDict):
    socket: str
    fingerprint: str


class Libraries(TypedDict):
    """That a notebook imports before it does anything else, and that are safe to fork with."""

    names: list[str]
    folder: str  # In which it runs.


class Resources(TypedDict, total=False):
    memory_bytes: int
    cpus: int


class ActionJob(TypedDict):
    """Each action type adds its own fields."""

    type: str
    secret_variables: list[str]
    side_effects: NotRequired[Literal["read", "write"]]  # A write that is cut short is in doubt.
    timeout_seconds: NotRequired[int]  # A limit of its own.
    fast_kernel: NotRequired[KernelJob]  # One that may be forked.
    libraries: NotRequired[Libraries]
    resources: NotRequired[Resources]  # As declared.
    preparing_seconds: NotRequired[int]  # That it may take before its own time begins.
    uses: NotRequired[list[str]]  # Checkouts and builds, which must stay for as long as it does.
    known: NotRequired["Result"]  # What is known of its result before it runs.


class SavesNotebook(ActionJob):
    path: str  # Of its source.
    formats: list[str]


class Rendering(TypedDict):
    chromium: list[str]  # Its command. Empty to look for one.
    seconds: int


DEFAULT_RENDERING: Rendering = {"chromium": [], "seconds": 120}


class HoldLimits(TypedDict):
    seconds: int
    longest_seconds: int  # That a cell which someone started may put the end off.


class Resume(TypedDict):
    folder: str  # Of the attempt whose kernel is held.
    from_cell: int | None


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
    index: NotRequired[int]  # Of a step's item.
    event: NotRequired[dict[str, Any]]
    is_backfill: NotRequired[bool]
    is_one_of_many: NotRequired[bool]  # Several more of its automation are waiting.
    cause: NotRequired[str]
    attempt: NotRequired[int]
    inputs: NotRequired[dict[str, Any]]
    is_strict: NotRequired[bool]
    is_rehearsal: NotRequired[bool]
    leaves_latest: NotRequired[bool]
    awaits_checks: NotRequired[bool]  # Which may yet fail it.
    title: NotRequired[str]
    rendering: NotRequired[Rendering]
    hold: NotRequired[HoldLimits]  # If a cell fails.
    resume: NotRequired[Resume]
    output_dir: NotRequired[str]  # If not its own.
    resources: NotRequired[Resources]  # Those that it is held to.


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


class Snapshot(TypedDict, total=False):
    """What a run depended on, to tell later what has changed."""

    cells: list[str | None]  # The source of each code cell; None for other cells.
    kernel: str
    packages: dict[str, str]
    settings: dict[str, str]  # These two by the kind of `Change`.
    texts: dict[str, str]
    # By path from the root: a digest for each version that was loaded. None if it is not known.
    modules: dict[str, list[str | None]]
    sources: dict[str, str]  # The text of those modules as first loaded, as far as it fits.
    modules_gap: Literal["unsupported", "cut_short", "too_many"]  # Why there may be others.


class SavedFile(TypedDict):
    name: str  # From the attempt's `output_dir`.
    path: str  # From the workspace's root.
    bytes: int


class Held(TypedDict):
    """A kernel that is kept after a failure."""

    folder: str  # Of the attempt that started it.
    path: str  # Of the working copy.
    cell: int
    seconds: int  # From the failure to its end.
    memory_bytes: int


class Continued(TypedDict):
    from_cell: int
    run_by_hand: list[str]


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
    memory_limited_by: Literal["cgroup", "watching"]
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
    news: str  # What it found, for a message about its success.
    needs_attention: bool  # Set by the engine, for a workflow whose outcome is unknown.
    checks: list[dict[str, Any]]  # Set by the engine.
    waited_ms: int  # The part of `elapsed_ms` spent in a cluster's queue, or on a build.
    hold: Held
    continued: Continued
