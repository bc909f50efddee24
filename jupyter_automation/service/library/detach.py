"""Makes all that a pack owns local, as it is stored. Nothing that was stopped starts."""

import asyncio
import posixpath
from contextlib import suppress

from ...actions.manifest_files import read_file
from ...engine.triggers.schedules import record_slots
from ...model.catalog import PackDifference
from ...model.errors import AutomationError, quoted, suggestion
from ...model.manifests import PackFile
from ...model.releases import default_of
from ...store import automations, packs, releases
from ...store.automations import AutomationRow
from ...store.packs import PackRow
from ...store.transaction import Transaction
from ..automations.lifecycle import set_paused
from ..request import Call


async def key_in_file(call: Call, path: str) -> str | None:
    with suppress(AutomationError):
        file = await asyncio.to_thread(read_file, call.context.workspace, path, "pack")
        return file.read_as(PackFile).pack.key
    return None


async def find_pack(tx: Transaction, path: str, key: str | None) -> PackRow:
    """Its files may have been moved, broken or deleted since it was imported."""
    known = await packs.page(tx)
    named = [each for each in known if each.key == key]
    there = [each for each in known if path in (each.path, posixpath.dirname(each.path) or ".")]
    if found := named or there:
        return max(found, key=lambda each: each.imported_ms)
    remedy = suggestion(path, [each.path for each in known])
    raise AutomationError(
        "not_found", f"No pack is imported from {quoted(path)}, so none is detached. {remedy}"
    )


async def detach(
    call: Call, tx: Transaction, pack: PackRow, *, paused: bool
) -> list[PackDifference]:
    differences = []
    for row in await automations.of_pack(tx, pack.key):
        await record_slots(tx, call.context.settings, row)  # Under the status that they had.
        notes = ["It keeps its history, state and pause.", *await _other_releases(tx, row)]
        if row.disabled and not row.paused:
            row.paused = f"Paused when it was detached, since the pack {pack.key} had disabled it."
            notes.append("It is paused, since the pack had disabled it.")
        elif paused and await set_paused(call, tx, row):
            notes.append("It is left paused.")
        row.pack_key, row.unlisted, row.disabled = None, 0, None
        await automations.save(tx, row)
        differences.append(
            PackDifference(kind="automation", name=row.key, change="detached", note=" ".join(notes))
        )
    for release in await releases.of_pack(tx, pack.key):
        is_retired_now = release.disabled and not release.retired
        release.pack_key, release.retired = None, release.retired or release.disabled
        release.disabled = 0
        await releases.save(tx, release)
        note = "It is retired, since the pack was disabled." if is_retired_now else None
        name = f"{release.name} {release.version}"
        differences.append(
            PackDifference(kind=release.kind, name=name, change="detached", note=note)
        )
    await packs.delete(tx, pack.key)
    return differences


async def _other_releases(tx: Transaction, row: AutomationRow) -> list[str]:
    """In a pack it ran what the pack listed. A local one runs the highest."""
    notes, rule = [], row.readable_rule
    for kind, name, version in rule.action.releases() if rule else ():
        known = await releases.named(tx, kind, name)
        before, after = default_of(known, row.pack_key), default_of(known)
        if version is None and before and after is not before:
            notes.append(f"It names no version, and so runs the {after}, not {before.version}.")
    return notes
