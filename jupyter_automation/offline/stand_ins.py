"""Stands in for all that only a server or its machine has, so that the server's checks can run.

Whatever is stood in for is reported as unchecked.
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from jupyter_client.kernelspec import KernelSpec, KernelSpecManager

from ..actions.notebook.fields import NotebookAction
from ..actions.notebook.source import Source, read_source
from ..actions.workflow.fields import WorkflowAction
from ..actions.workspace import Workspace
from ..model.errors import AutomationError
from ..model.json_values import compact
from ..model.manifests import Step, Workflow
from ..model.releases import Catalog, Frozen

PartT = TypeVar("PartT", NotebookAction, WorkflowAction, Step)
Leave = Callable[[str, str], None]
"""Reports the kind and the name of something that is not checked."""

_USUAL_KERNELS = {"ir": "r", "julia": "julia", "bash": "bash"}


class _KernelOfEachLanguage(KernelSpecManager):
    """A kernel's name is its language. None is ever started."""

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        return KernelSpec(argv=[sys.executable], language=kernel_name, display_name=kernel_name)


@dataclass(frozen=True)
class AnyMachine(Workspace):
    assumed: set[str] = field(default_factory=set)  # Variables that are taken to be set.

    def environment(self) -> dict[str, str]:
        return dict.fromkeys(self.assumed, "") | super().environment()


def any_machine(root: Path) -> AnyMachine:
    return AnyMachine(root, _KernelOfEachLanguage(), lambda: "python")


def without_machine(
    part: PartT, notebook: str | None, workspace: AnyMachine, leave: Leave
) -> PartT:
    """With no ref, environment, file of variables or limits, and with a kernel that is there."""
    changes: dict[str, Any] = dict.fromkeys(["git", "environment", "env_file", "resources"])
    if part.git:
        leave("git ref", part.git.ref)
    for variable in getattr(part, "secret_inputs", {}).values():
        workspace.assumed.add(variable)
        leave("secret", variable)
    if notebook and not isinstance(part, WorkflowAction):
        changes["kernel"] = "python"
        with suppress(AutomationError):  # The check of the notebook tells of that.
            source = read_source(workspace, notebook)
            name = part.kernel or source.kernel_name
            changes["kernel"] = _language_of(source, name)
            if not part.environment:
                leave("kernel", name or "the default")
    return part.model_copy(update=changes)


def _language_of(source: Source, kernel: str | None) -> str:
    spec = source.metadata.get("kernelspec")
    declared = spec.get("language") if isinstance(spec, dict) else None
    usual = _USUAL_KERNELS.get((kernel or "").partition("-")[0])
    return str(usual or declared or source.language or "python").lower()


def with_any_program(tool: Frozen, leave: Leave) -> Frozen:
    manifest = tool.release.tool
    program, *words = manifest.command
    if program not in ("python", "python3") and "{tool}" not in program:
        leave("program", program)
    return _with_manifest(tool, manifest.model_copy(update={"command": ["python", *words]}))


def without_unknown_steps(frozen: Frozen, catalog: Catalog, leave: Leave) -> Frozen:
    """A prompt, or a tool that is not in the catalog, becomes a step with nothing to look up."""
    workflow: Workflow = frozen.release.workflow
    steps = []
    for step in workflow.steps:
        tool = step.tool
        if step.prompt:
            leave("model", step.prompt.model)
        elif tool and ("tool", tool.id, tool.revision) not in catalog.found:
            leave("tool", tool.id)
        else:
            steps.append(step)
            continue
        steps.append(step.model_copy(update={"prompt": None, "tool": None, "operation": "status"}))
    return _with_manifest(frozen, workflow.model_copy(update={"steps": steps}))


def _with_manifest(frozen: Frozen, manifest: Any) -> Frozen:
    text = compact(manifest.model_dump(exclude_none=True))
    return Frozen(replace(frozen.release, manifest=text), frozen.files)
