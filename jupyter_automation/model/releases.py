"""Published workflow versions and installed tool revisions, and which one an action means."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, cast

from .errors import AutomationError, quoted, suggestion
from .json_values import JsonObject
from .manifests import Step, Tool, Workflow

Kind = Literal["workflow", "tool"]
# The stored kind of a manifest that is not published, but kept as an attempt found it.
SAVED = cast(Kind, "saved")
Wanted = tuple[Kind, str, str | None]  # With no version, the default one.
MAX_FROZEN_BYTES = 8 * 1024 * 1024
_ADD = {"workflow": "Publish", "tool": "Install"}


@dataclass
class Release:
    release_id: str
    kind: Kind
    name: str
    version: str
    content_hash: str
    manifest: str
    folder: str  # The manifest's, from the workspace's root.
    pack_key: str | None = None
    position: int = 0  # In the order of publishing.
    published_ms: int = 0
    retired: int = 0
    disabled: int = 0  # With its pack.
    unlisted: int = 0  # Its pack now lists another release of this name.

    @property
    def workflow(self) -> Workflow:
        return _workflow(self.manifest)

    @property
    def tool(self) -> Tool:
        return _tool(self.manifest)

    @property
    def rank(self) -> tuple[int, ...]:
        is_numbered = self.kind == "workflow"
        return tuple(map(int, self.version.split("."))) if is_numbered else (self.position,)

    def __str__(self) -> str:
        return f"{self.kind} {self.name} {self.version}"


@lru_cache(maxsize=64)
def _workflow(manifest: str) -> Workflow:
    return Workflow.model_validate(json.loads(manifest))


@lru_cache(maxsize=64)
def _tool(manifest: str) -> Tool:
    return Tool.model_validate(json.loads(manifest))


@dataclass(frozen=True)
class Frozen:
    release: Release
    files: JsonObject  # By their paths in the manifest.


@dataclass
class Catalog:
    """The releases that one action needs, read from the store beforehand."""

    found: dict[Wanted, Frozen] = field(default_factory=dict)
    missing: dict[Wanted, str] = field(default_factory=dict)

    def get(self, wanted: Wanted) -> Frozen:
        if wanted in self.missing:
            raise AutomationError("dependency_unavailable", self.missing[wanted])
        return self.found[wanted]


def default_of(releases: Sequence[Release], pack_key: str | None = None) -> Release | None:
    """For the automations of that pack, what it lists comes first."""

    def preference(each: Release) -> tuple[bool, bool, tuple[int, ...]]:
        return not each.unlisted, pack_key is not None and each.pack_key == pack_key, each.rank

    usable = [each for each in releases if not each.retired and not each.disabled]
    return max(usable, key=preference, default=None)


def why_unusable(releases: Sequence[Release], wanted: Wanted, names: Sequence[str]) -> str:
    """`releases` are those of the wanted name, and `names` all that there are of its kind."""
    kind, name, version = wanted
    meant = [each for each in releases if version in (None, each.version)]
    if not releases:
        return (
            f"There is no {kind} {quoted(name)}. {suggestion(name, names)} {_ADD[kind]} it first."
        )
    if not meant:
        known = ", ".join(each.version for each in releases[-20:])
        return f"The {kind} {name} has no release {quoted(version)}. Choose one of {known}."
    if disabled := [each for each in meant if not each.retired]:
        return f"The {disabled[-1]} is in the disabled pack {disabled[-1].pack_key}. Enable that."
    return f"The {meant[-1]} is retired. {_ADD[kind]} it again, or choose another release."


def tools_of(steps: Sequence[Step]) -> list[Wanted]:
    return [("tool", step.tool.id, step.tool.revision) for step in steps if step.tool]
