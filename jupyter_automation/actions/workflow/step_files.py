"""Where a saved manifest says that its steps' files are, whether or not they are there."""

import posixpath
from contextlib import suppress
from typing import NamedTuple

from ...model.errors import AutomationError
from ...model.manifests import WorkflowFile
from ..manifest_files import read_file
from ..workspace import Workspace


class StepFile(NamedTuple):
    step: str
    field: str  # Its place in the workflow, such as `steps.0.notebook`.
    written: str

    def seen_from(self, manifest: str) -> str:
        """From the workspace's root, if the manifest were at that path."""
        return posixpath.normpath(posixpath.join(posixpath.dirname(manifest), self.written))


def step_files(workspace: Workspace, manifest: str) -> list[StepFile]:
    """Empty if the manifest cannot be read."""
    with suppress(AutomationError):
        steps = read_file(workspace, manifest, "workflow").read_as(WorkflowFile).workflow.steps
        return [
            StepFile(step.id, f"steps.{index}.{'prompt.path' if step.prompt else 'notebook'}", file)
            for index, step in enumerate(steps)
            if (file := step.file)
        ]
    return []
