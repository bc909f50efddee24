"""Sends an action to the `check` of its type."""

import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from ..action_types import part_of
from ..exchange.messages import ActionJob, KernelJob
from ..model.action import ActionFields, TargetFields
from ..model.diagnostics import Diagnostic, error, errors_in
from ..model.json_values import JsonObject
from ..model.releases import Catalog, Frozen, Wanted
from ..projects.checkouts import Checkout
from ..projects.git import Repository, top_of
from .workspace import Workspace

Occasion = Literal["start", "request", "patrol", "glance"]
"""Why it is checked, which decides how much that may cost."""


@dataclass(frozen=True)
class Request:
    workspace: Workspace
    catalog: Catalog
    inputs: JsonObject
    key: str = ""  # A step has none.
    message: JsonObject | None = None  # A `message` in place of its file's, with any `history`.
    occasion: Occasion = "glance"
    checkout: Checkout | None = None  # That its code comes from.
    made_at: float = field(default_factory=time.monotonic)

    @property
    def code(self) -> Workspace:
        """The workspace as its code sees it."""
        if not (checkout := self.checkout):
            return self.workspace
        root = checkout.place_of(self.workspace.root, self.workspace.root)
        return replace(self.workspace, root=root, commit=checkout.label)


@dataclass(frozen=True)
class Resolution:
    """There are jobs only if nothing is wrong: one, or with `steps` a draft for each step."""

    diagnostics: list[Diagnostic]
    target: TargetFields | None = None
    jobs: list[ActionJob] = field(default_factory=list)
    steps: Frozen | None = None
    paths: list[str] = field(default_factory=list)  # That it read, besides the action's own.
    wanted: list[Wanted] = field(default_factory=list)  # If any, ask again with these too.
    place: Path | None = None  # The file or folder whose repository its target names.
    checkouts: dict[str, Checkout] = field(default_factory=dict)  # By step, and "" for its own.

    @property
    def problem(self) -> str | None:
        return "\n".join(each.with_file for each in errors_in(self.diagnostics)[:5]) or None

    @property
    def kernels(self) -> list[KernelJob]:
        return [job["fast_kernel"] for job in self.jobs if "fast_kernel" in job]


def refused(code: str, place: str, message: str) -> Resolution:
    return Resolution([error(code, f"automation.action.{place}".removesuffix("."), message)])


def resolve(action: ActionFields, request: Request) -> Resolution:
    """Check the target as it is now, and the inputs against it. Reads files, so use a thread."""
    if request.message and not action.takes_message:
        message = f"{action.type} takes no prompt. Leave it out, or use prompt.run."
        return refused("invalid_definition", "type", message)
    resolution: Resolution = part_of(action.type, "check").resolve(action, request)
    return with_commit(resolution, request)


def with_commit(resolution: Resolution, request: Request) -> Resolution:
    """For a run of the work tree. git may run a repository's own filters, as a tool would."""
    target, place, workspace = resolution.target, resolution.place, request.workspace
    if request.occasion != "start" or workspace.no_tools or not target or target.commit:
        return resolution
    if not (place and (top := top_of(place))):
        return resolution
    commit, dirty = Repository(top, workspace.environment()).standing(place)
    return replace(resolution, target=target.model_copy(update={"commit": commit, "dirty": dirty}))
