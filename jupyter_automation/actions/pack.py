"""Reads all the files of a pack, and reports the faults of all of them at once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from ..model.declaration import Declaration
from ..model.diagnostics import Diagnostic, diagnostics_of, error, refusal
from ..model.drafts import read_draft
from ..model.errors import AutomationError
from ..model.handover import Handover, HandoverFile
from ..model.json_values import MAX_STATE_BYTES, check_limits
from ..model.manifests import Pack, PackFile
from ..model.releases import Frozen
from .manifest_files import File, read_file, read_tool, read_workflow
from .workflow.freezing import path_from_root
from .workspace import Workspace

ContentT = TypeVar("ContentT")


@dataclass(frozen=True)
class PackContents:
    file: File
    pack: Pack
    releases: list[tuple[File, Frozen]]
    automations: list[tuple[File, Declaration]]
    states: dict[str, tuple[File, Handover]]  # By key.


def read_pack(workspace: Workspace, path: str) -> PackContents:
    file = read_file(workspace, path, "pack")
    pack, faults = file.read_as(PackFile).pack, list[Diagnostic]()

    def read_all(
        section: str,
        read: Callable[[Workspace, str], tuple[File, ContentT]],
        name_of: Callable[[ContentT], str],
    ) -> list[tuple[File, ContentT]]:
        found: dict[str, tuple[File, ContentT]] = {}
        for index, listed in enumerate(getattr(pack, section)):
            try:
                member, content = read(workspace, path_from_root(file.folder, listed))
                if (name := name_of(content)) in found:
                    raise ValueError(
                        f"{found[name][0].path} and {member.path} both hold {name}. List one."
                    )
                found[name] = member, content
            except ValueError as failure:
                place = f"pack.{section}.{index}"
                faults.extend(file.placed([error("invalid_definition", place, str(failure))]))
            except AutomationError as failure:
                faults.extend(diagnostics_of(failure))
        return list(found.values())

    releases = [
        *read_all("tools", read_tool, lambda frozen: f"the {frozen.release}"),
        *read_all("workflows", read_workflow, lambda frozen: f"the {frozen.release}"),
    ]
    automations = read_all("automations", read_automation, lambda each: each.automation.key)
    states = read_all("states", read_state, lambda each: f"the state of {each.key}")
    if not faults:  # Otherwise, its declaration may be one of those that could not be read.
        keys = {declaration.automation.key for _, declaration in automations}
        for member, state in (each for each in states if each[1].key not in keys):
            message = f"The pack lists no automation {state.key}. Take this off its states."
            faults += member.placed([error("invalid_definition", "handover.key", message)])
    if faults:
        raise refusal(faults)
    return PackContents(file, pack, releases, automations, {each[1].key: each for each in states})


def read_state(workspace: Workspace, path: str) -> tuple[File, Handover]:
    file = read_file(workspace, path, "handover")
    handover = file.read_as(HandoverFile).handover
    try:
        check_limits(handover.state, "This", MAX_STATE_BYTES)
    except AutomationError as failure:
        file.accept([error(failure.code, "handover.state", failure.message)])
    return file, handover


def read_automation(workspace: Workspace, path: str) -> tuple[File, Declaration]:
    file = read_file(workspace, path, "automation")
    draft = read_draft(file.document.value)
    file.accept(draft.diagnostics)
    assert draft.declaration
    return file, draft.declaration
