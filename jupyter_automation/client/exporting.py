"""Writes automations out as declarations, alone or as a pack."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..model import records
from ..model.base import Record
from ..model.drafts import as_written
from ..model.errors import AutomationError
from ..model.json_values import JsonObject
from ..model.keys import file_name_for, key_for
from ..model.yaml_text import read_yaml, write_yaml
from .api import Client
from .paths import GivenPath
from .results import Shown


class ExportedPack(Shown, Record):
    folder: str
    automations: list[str]
    remarks: list[str]


def to_yaml(definition: JsonObject) -> str:
    return write_yaml(as_written(definition))


def text_of(automation: records.AutomationDetail) -> str:
    """As it was written, if it was given as YAML."""
    return (automation.definition_yaml or to_yaml(automation.definition)).removesuffix("\n") + "\n"


def export_pack(folder: GivenPath, *, client: Client | None = None) -> ExportedPack:
    """Write every automation into a new folder, as a pack named after it.

    The pack also lists the manifests of the workflows and tools that they use, where they are.
    """
    client, target = client or Client(), Path(folder).expanduser().resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise AutomationError("invalid_request", f"{target} already exists. Give a new folder.")
    automations = list(client._everything())
    keys = [each.key for each in automations]
    files = {f"{file_name_for(key)}.yaml": text_of(client.get(key)) for key in keys}
    pack: JsonObject = {"key": key_for(f"{target.name}.yaml"), "automations": list(files)}
    ended = [each.key for each in automations if _has_no_slot_left(client, each)]
    remarks = [
        f"{each.key} is {each.effective_status} here, but will be active where it is imported."
        for each in automations
        if each.effective_status in ("paused", "source_disabled") and each.key not in ended
    ]
    remarks += [
        f"{key} has no slot left, so where it is imported it runs only on request." for key in ended
    ]
    root = client._transport.root
    for kind, name, version, home in sorted({*_releases_used(client, automations)}):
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
        target.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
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


def _releases_used(
    client: Client, automations: list[records.AutomationSummary]
) -> Iterator[tuple[str, str, str, str]]:
    def tool(tool_id: str, revision: str | None) -> tuple[str, str, str, str]:
        found = client.describe_tool(tool_id, revision=revision)
        return "tool", tool_id, found.revision, found.folder

    for each in automations:
        action = each.definition.get("automation", {}).get("action", {})
        if "toolId" in action:
            yield tool(action["toolId"], action.get("revision"))
        elif "workflow" in action:
            if path := action["workflow"].get("path"):
                steps = client.call("inspect_workflow", {"path": path})["steps"]
            else:
                found = client.describe_workflow(**action["workflow"])
                yield "workflow", found.key, found.version, found.folder
                steps = found.steps
            calls = [step["tool"] for step in steps if "tool" in step]
            yield from (tool(call["id"], call.get("revision")) for call in calls)


def _manifest_of(kind: str, name: str, version: str, home: Path) -> Path | None:
    fields = ("key", "version") if kind == "workflow" else ("id", "revision")
    for path in sorted(p for end in ("yaml", "yml", "json") for p in home.glob(f"*.{end}")):
        with suppress(AutomationError, OSError, ValueError, KeyError, TypeError):
            section = read_yaml(path.read_text(encoding="utf-8-sig")).value[kind]
            if [str(section[field]) for field in fields] == [name, version]:
                return path
    return None
