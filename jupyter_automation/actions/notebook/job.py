"""What a worker is given. It outlives an upgrade: add fields here, but change none."""

from typing import Any

from ...exchange.messages import KernelJob, SavesNotebook


class NotebookJob(SavesNotebook):
    notebook: dict[str, Any]
    positions: list[int | None]  # Of each cell in the source, from 1. None for the injected one.
    sources: list[str | None]  # As in `Snapshot.cells`.
    kernel: KernelJob
