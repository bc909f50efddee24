"""What a worker is given. It outlives an upgrade: add fields here, but change none."""

from typing import Any, NotRequired, TypedDict

from ...exchange.messages import KernelJob, SavesNotebook


class FromGit(TypedDict):
    label: str
    home: str  # Of its checkout.
    root: str  # What stands for the workspace's root there.


class NotebookJob(SavesNotebook):
    notebook: dict[str, Any]
    positions: list[int | None]  # Of each cell in the source, from 1. None for the injected one.
    sources: list[str | None]  # As in `Snapshot.cells`.
    kernel: KernelJob
    git: NotRequired[FromGit]
