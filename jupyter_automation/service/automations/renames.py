"""`preview_rename`: how each declaration must change when a file or folder has another path."""

import asyncio
import glob
import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...actions.workflow.fields import WorkflowAction
from ...actions.workflow.step_files import step_files
from ...actions.workflow.writing import read_saved
from ...actions.workspace import Workspace
from ...model import editing
from ...model.errors import AutomationError
from ...model.globs import alternatives
from ...model.json_values import JsonObject
from ...store import automations
from ...store.automations import AutomationRow
from .. import replies
from ..request import Call


async def preview_rename(call: Call, request: editing.PreviewRename) -> editing.RenamePreview:
    await call.require("read", "contents")
    async with call.context.store.read() as tx:
        rows = await automations.page(tx, None, "", 2**62)
    rename = _Rename(call.context.workspace.root, request.from_path, request.to_path)
    found = await asyncio.to_thread(lambda: [_renaming(row, rename) for row in rows])
    manifests = await asyncio.to_thread(lambda: [*_manifests(call.context.workspace, rows, rename)])
    return editing.RenamePreview(automations=[each for each in found if each], manifests=manifests)


@dataclass(frozen=True)
class _Rename:
    root: Path
    old: str
    new: str

    def in_workspace(self, path: str) -> str:
        return _with_prefix(path, self.old, self.new)

    def absolute(self, path: str) -> str:
        return _with_prefix(path, str(self.root / self.old), str(self.root / self.new))

    def in_glob(self, pattern: str) -> str:
        def follow(text: str, new: str) -> str:
            escaped = _with_prefix(text, glob.escape(self.old), new)
            return escaped if escaped != text else _with_prefix(text, self.old, new)

        new = glob.escape(self.new)
        if (followed := follow(pattern, new)) == pattern:
            with suppress(AutomationError):
                # Only one choice in braces may have moved. There, a comma cannot be escaped.
                choices = alternatives(pattern)
                moved = tuple(follow(each, re.sub("[,{}]", "?", new)) for each in choices)
                if moved != choices:
                    return f"{{{','.join(moved)}}}" if len(moved) > 1 else moved[0]
        return followed

    def in_value(self, value: Any, folders: tuple[str, str] | None = None) -> Any:
        """Paths at any depth. A relative one starts from the run's folder, old and new."""
        if isinstance(value, dict):
            return {name: self.in_value(each, folders) for name, each in value.items()}
        if isinstance(value, list):
            return [self.in_value(each, folders) for each in value]
        if not isinstance(value, str):
            return value
        if os.path.isabs(value):
            return self.absolute(value)
        # A bare word, such as the name of a region, may be a folder's name by chance.
        if folders is None or not re.search(r"/|\w\.\w", value):
            return value
        folder, new_folder = folders
        after = self.absolute(before := os.path.normpath(os.path.join(folder, value)))
        still_leads_there = os.path.normpath(os.path.join(new_folder, value)) == after
        if still_leads_there or (after == before and not os.path.exists(after)):
            return value
        return Path(os.path.relpath(after, new_folder)).as_posix() + "/" * value.endswith("/")


def _with_prefix(path: str, old: str, new: str) -> str:
    is_inside = path == old or path.startswith((f"{old}/", f"{old}{os.sep}"))
    return new + path.removeprefix(old) if is_inside else path


def _followed(rule: JsonObject, rename: _Rename) -> JsonObject:
    trigger, action = rename.in_value(rule["trigger"]), rename.in_value(rule["action"])
    folders = (rule["action"]["cwd"], action["cwd"]) if "cwd" in action else None
    holder = action.get("workflow", action)
    if path := holder.get("path"):
        holder["path"] = rename.in_workspace(path)
        folders = str((rename.root / path).parent), str((rename.root / holder["path"]).parent)
    for field in action.keys() & {"environment", "envFile"}:
        action[field] = rename.in_workspace(action[field])
    for section in action.keys() & {"inputs", "env"}:
        action[section] = rename.in_value(rule["action"][section], folders)
    if pattern := trigger.get("glob"):
        trigger["glob"] = rename.in_glob(pattern)
        if path := trigger["match"].get("path"):
            trigger["match"]["path"] = rename.in_workspace(path)
    return {"trigger": trigger, "action": action}


def _changes(before: Any, after: Any, field: str) -> Iterator[editing.PathChange]:
    if isinstance(after, dict | list):
        for name in after if isinstance(after, dict) else range(len(after)):
            yield from _changes(before[name], after[name], f"{field}.{name}".lstrip("."))
    elif before != after:
        yield editing.PathChange(field=field, before=before, after=after)


def _renaming(row: AutomationRow, rename: _Rename) -> editing.Renaming | None:
    if not row.readable_rule:  # Then it could not be updated.
        return None
    rule = row.rule.model_dump(exclude_none=True)
    followed = _followed(rule, rename)
    if not (changes := list(_changes(rule, followed, ""))):
        return None
    return editing.Renaming(
        **replies.guards(row),
        title=rule.get("title"),
        pack=row.pack_key,
        changes=changes,
        patch={name: section for name, section in followed.items() if section != rule[name]},
    )


def _manifests(
    workspace: Workspace, rows: list[AutomationRow], rename: _Rename
) -> Iterator[editing.ManifestRenaming]:
    """Only for a step that has lost its file, since several files may have moved together."""
    actions = (row.rule.action for row in rows if row.readable_rule)
    paths = {each.workflow.path for each in actions if isinstance(each, WorkflowAction)}
    for old in sorted(filter(None, paths)):
        if not (saved := read_saved(workspace, path := rename.in_workspace(old))):
            continue
        changes = []
        for file in step_files(workspace, path):
            now = rename.in_workspace(file.seen_from(old))
            is_lost = not os.path.exists(rename.root / file.seen_from(path))
            if is_lost and os.path.exists(rename.root / now):
                after = posixpath.relpath(f"/{now}", f"/{posixpath.dirname(path)}")
                changes.append(
                    editing.StepChange(
                        step=file.step, field=file.field, before=file.written, after=after
                    )
                )
        if changes:
            yield editing.ManifestRenaming(
                path=path, text=saved.text, text_hash=saved.hash, changes=changes
            )
