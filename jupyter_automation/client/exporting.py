"""Writes automations out as declarations, alone or as a pack."""

import os
import posixpath
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..model import records
from ..model.base import Record
from ..model.drafts import as_written
from ..model.errors import AutomationError
from ..model.json_values import JsonObject, compact
from ..model.keys import file_name_for, key_for
from ..model.yaml_text import read_yaml, write_yaml
from .api import Client
from .pack_remarks import grouped, needs_of
from .paths import GivenPath
from .results import Shown

_STARTS = "The pause is not in the pack. To keep it, import with paused."
_STAYS = (
    "The state is not in the pack. To keep it in this workspace, import with adopt. "
    "To take it to another, export with state."
)


class _Uses(NamedTuple):
    key: str
    releases: list[tuple[str, str, str, str]]  # Each one's kind, name, version and folder.
    needs: list[str]


class ExportedPack(Shown, Record):
    folder: str
    automations: list[str]
    remarks: list[str]


def to_yaml(definition: JsonObject) -> str:
    return write_yaml(as_written(definition))


def text_of(automation: records.AutomationDetail) -> str:
    """As it was written, if it was given as YAML."""
    return (automation.definition_yaml or to_yaml(automation.definition)).removesuffix("\n") + "\n"


def export_pack(
    folder: GivenPath, *, with_state: bool = False, client: Client | None = None
) -> ExportedPack:
    """Write every automation into a new folder, as a pack named after it.

    The pack also lists the manifests of the workflows and tools that they use, where they are.
    `with_state` adds each one's state and the slots that it has run, for another workspace's
    first import. To move them into the pack in this workspace, import it with `adopt`.
    """
    client, target = client or Client(), Path(folder).expanduser().resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise AutomationError("invalid_request", f"{target} already exists. Give a new folder.")
    automations = list(client._everything())
    keys = [each.key for each in automations]
    files = {f"{file_name_for(key)}.yaml": text_of(client.get(key)) for key in keys}
    pack: JsonObject = {"key": key_for(f"{target.name}.yaml"), "automations": list(files)}
    ended = [each.key for each in automations if _has_no_slot_left(client, each)]
    remarks = grouped(
        (each.key, _STARTS)
        for each in automations
        if each.effective_status in ("paused", "source_disabled") and each.key not in ended
    )
    remarks += [
        f"{key} has no slot left, so where it is imported it runs only on request." for key in ended
    ]
    remarks += [
        f"{each.key} belongs to the pack {each.source.pack}, so no other can adopt it here."
        for each in automations
        if each.source.pack
    ]
    if with_state:
        states = {f"state/{file_name_for(k)}.json": client.export_state(k) for k in keys}
        files |= {name: f"{compact(each.file)}\n" for name, each in states.items()}
        pack["states"] = list(states)
        remarks += [warning for each in states.values() for warning in each.warnings]
    else:
        remarks += grouped((each.key, _STAYS) for each in automations if _remembers(client, each))
    uses = [_uses_of(client, each) for each in automations]
    remarks += grouped((each.key, need) for each in uses for need in each.needs)
    root = client._transport.root
    for kind, name, version, home in sorted({one for each in uses for one in each.releases}):
        if root and (manifest := _manifest_of(kind, name, version, Path(root, home))):
            pack.setdefault(f"{kind}s", []).append(
                Path(os.path.relpath(manifest, target)).as_posix()
            )
        else:
            remarks.append(
                f"The {kind} {name} {version} is left out: no manifest in {home} has it."
            )
    files["pack.yaml"] = write_yaml({"schemaVersion": "1.0", "pack": pack})
    try:
        for name, text in files.items():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            (target / name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise AutomationError(
            "invalid_request", f"{target} cannot be written: {error.strerror}. Give another folder."
        ) from None
    return ExportedPack(folder=str(target), automations=keys, remarks=remarks)


def _has_no_slot_left(client: Client, automation: records.AutomationSummary) -> bool:
    """Its status does not tell while it is paused."""
    trigger = automation.definition.get("automation", {}).get("trigger", {})
    if automation.effective_status in ("paused", "source_disabled") and {"at", "end"} & {*trigger}:
        return not client.preview(definition=automation.definition, count=1).upcoming
    return automation.effective_status == "completed"


def _remembers(client: Client, automation: records.AutomationSummary) -> bool:
    action = automation.definition.get("automation", {}).get("action", {})
    if "lastSucceededScheduledAt" in action.get("scheduleInputs", {}).values():
        return automation.last_occurrence is not None
    guard = automation.activation_id
    return bool(
        automation.state_version
        and client.get_state(automation.key, expected_activation_id=guard).state
    )


def _uses_of(client: Client, automation: records.AutomationSummary) -> _Uses:
    def tool(tool_id: str, revision: str | None) -> tuple[str, str, str, str]:
        found = client.describe_tool(tool_id, revision=revision)
        return "tool", tool_id, found.revision, found.folder

    action = automation.definition.get("automation", {}).get("action", {})
    releases, steps, folder = [], [], ""
    if "toolId" in action:
        releases.append(tool(action["toolId"], action.get("revision")))
    elif path := action.get("workflow", {}).get("path"):
        manifest = client.call("inspect_workflow", {"path": path})
        steps, folder = manifest["steps"], posixpath.dirname(manifest["path"])
    elif "workflow" in action:
        found = client.describe_workflow(**action["workflow"])
        releases.append(("workflow", found.key, found.version, found.folder))
        steps, folder = found.steps, found.folder
    calls = [step["tool"] for step in steps if "tool" in step]
    releases += [tool(call["id"], call.get("revision")) for call in calls]
    return _Uses(automation.key, releases, [*needs_of(action, steps, folder)])


def _manifest_of(kind: str, name: str, version: str, home: Path) -> Path | None:
    fields = ("key", "version") if kind == "workflow" else ("id", "revision")
    for path in sorted(p for end in ("yaml", "yml", "json") for p in home.glob(f"*.{end}")):
        with suppress(AutomationError, OSError, ValueError, KeyError, TypeError):
            section = read_yaml(path.read_text(encoding="utf-8-sig")).value[kind]
            if [str(section[field]) for field in fields] == [name, version]:
                return path
    return None
