"""Importing, listing, enabling and disabling packs."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from ...actions.pack import PackContents, read_pack
from ...actions.workflow.check import check_steps
from ...model import catalog
from ...model.catalog import PackDifference
from ...model.diagnostics import Diagnostic, errors_in, refusal
from ...model.errors import AutomationError, quoted, suggestion
from ...model.releases import Release, tools_of
from ...store import automations, packs, releases
from ...store.packs import PackRow
from ...store.transaction import Transaction
from ...timing.faults import faults_in_a_pack
from ..automations.apply import baseline_of
from ..automations.validate import check_rule
from ..cursors import read_cursor, write_cursor
from ..plans import checked_hash
from ..request import Call, once
from . import detach
from .pack_automations import AutomationsImport, set_source
from .publish import change_of_releases, same_version


class _OnlyLooking(Exception):
    """Rolls a dry run back."""


class _Outcome(NamedTuple):
    key: str
    differences: list[PackDifference]
    warnings: list[Diagnostic]
    sources: list[object]  # What else a dry run holds the import to.


@once
async def import_pack(call: Call, request: catalog.ImportPack) -> catalog.PackImport:
    await call.require("read", "contents")
    if request.detach:
        key = await detach.key_in_file(call, request.path)
        return await _settle(call, request, partial(_detach, call, request, key))
    contents = await asyncio.to_thread(read_pack, call.context.workspace, request.path)
    warnings = await _check(call, contents)
    baselines = [await baseline_of(call, each) for _, each in contents.automations]

    async def perform(tx: Transaction) -> _Outcome:
        pack, differences = await _import_releases(tx, contents)
        importing = AutomationsImport(call, tx, request, contents, pack)
        differences += await importing.perform(baselines)
        return _Outcome(pack.key, differences, warnings + importing.warnings, _sources(contents))

    return await _settle(call, request, perform)


async def _detach(
    call: Call, request: catalog.ImportPack, key: str | None, tx: Transaction
) -> _Outcome:
    pack = await detach.find_pack(tx, request.path, key)
    return _Outcome(pack.key, await detach.detach(call, tx, pack, paused=request.paused), [], [])


async def _settle(
    call: Call, request: catalog.ImportPack, perform: Callable[[Transaction], Awaitable[_Outcome]]
) -> catalog.PackImport:
    """A dry run does all the same, and is rolled back."""
    with suppress(_OnlyLooking):
        async with change_of_releases(call) as tx:
            key, differences, warnings, sources = await perform(tx)
            resets = [each.message for each in warnings if each.code == "state_reset"]
            reply = catalog.PackImport(
                key=key,
                dry_run=request.dry_run,
                detached=request.detach,
                changed=request.detach or any(each.change != "unchanged" for each in differences),
                differences=differences,
                diagnostics=warnings,
                plan_hash=checked_hash(
                    [key, sources, resets, [each.to_wire() for each in differences]],
                    request.expected_plan_hash,
                    "The pack's files, or what they would replace,",
                ),
            )
            if request.dry_run:
                raise _OnlyLooking
            await call.remember(tx, reply)
    return reply


def _sources(contents: PackContents) -> list[object]:
    """The differences alone would miss an edit to a notebook of a release that is being added."""
    return [
        contents.pack.to_wire(),
        [frozen.release.content_hash for _, frozen in contents.releases],
        [declaration.without_defaults() for _, declaration in contents.automations],
        [state.to_wire() for _, state in contents.states.values()],
    ]


async def _check(call: Call, contents: PackContents) -> list[Diagnostic]:
    """As things will stand after the import. Returns the warnings."""
    unsaved, found = [frozen for _, frozen in contents.releases], []
    for file, frozen in contents.releases:
        if frozen.release.kind == "workflow":
            async with call.context.store.read() as tx:
                tools = await releases.gather(tx, tools_of(frozen.release.workflow.steps), unsaved)
            found += await asyncio.to_thread(
                check_steps, file, frozen, call.context.workspace, tools
            )
    for file, declaration in contents.automations:
        rule = declaration.automation
        found += file.placed((await check_rule(call, rule, unsaved)).diagnostics)
        found += file.placed(await asyncio.to_thread(faults_in_a_pack, rule, call.context.clock()))
    if errors_in(found):
        raise refusal(found)
    return found


async def _import_releases(
    tx: Transaction, contents: PackContents
) -> tuple[PackRow, list[PackDifference]]:
    pack = PackRow(contents.pack.key, contents.pack.title, contents.file.path, tx.now_ms)
    stored = await packs.get(tx, pack.key)
    pack.enabled = stored.enabled if stored else 1
    await (packs.save if stored else packs.insert)(tx, pack)
    differences = []
    for file, frozen in contents.releases:
        new = frozen.release
        new.pack_key, new.disabled = pack.key, int(not pack.enabled)
        change: catalog.Change = "added"
        if old := await same_version(tx, new, file.path):
            if old.pack_key not in (None, pack.key):
                raise _conflict(file.path, f"The {old} belongs to the pack {old.pack_key}")
            is_same = old.folder == new.folder and not (old.retired or old.unlisted)
            change = "unchanged" if is_same else "changed"
            old.folder, old.pack_key, old.disabled = new.folder, new.pack_key, new.disabled
            old.retired = old.unlisted = 0
            await releases.save(tx, old)
        else:
            await releases.insert(tx, frozen)
        differences.append(
            PackDifference(kind=new.kind, name=f"{new.name} {new.version}", change=change)
        )
    differences += await _unlist_replaced(tx, pack, [f.release for _, f in contents.releases])
    return pack, differences


async def _unlist_replaced(
    tx: Transaction, pack: PackRow, listed: list[Release]
) -> list[PackDifference]:
    """The pack's other releases of the same names. They still run where they are asked for."""
    differences = []
    for kind, name in sorted({(each.kind, each.name) for each in listed}):
        versions = {each.version for each in listed if (each.kind, each.name) == (kind, name)}
        known = await releases.named(tx, kind, name)
        highest = max(each.rank for each in known if each.version in versions)
        for old in known:
            if old.pack_key == pack.key and old.version not in versions and not old.unlisted:
                old.unlisted = 1
                await releases.save(tx, old)
                if old.rank > highest:  # That a lower one is replaced goes without saying.
                    differences.append(
                        PackDifference(kind=kind, name=f"{name} {old.version}", change="unlisted")
                    )
    return differences


def _conflict(path: str, cause: str) -> AutomationError:
    return AutomationError("source_conflict", f"{path}: {cause}. Choose another name.")


@once
async def enable_pack(call: Call, request: catalog.SwitchPack) -> catalog.Pack:
    return await _switch(call, request.key, is_enabled=True)


@once
async def disable_pack(call: Call, request: catalog.SwitchPack) -> catalog.Pack:
    return await _switch(call, request.key, is_enabled=False)


async def _switch(call: Call, key: str, *, is_enabled: bool) -> catalog.Pack:
    async with change_of_releases(call) as tx:
        if (pack := await packs.get(tx, key)) is None:
            remedy = suggestion(key, [each.key for each in await packs.page(tx)])
            raise AutomationError("not_found", f"There is no pack {quoted(key)}. {remedy}")
        pack.enabled = int(is_enabled)
        await packs.save(tx, pack)
        await releases.set_disabled(tx, key, not is_enabled)
        for row in await automations.of_pack(tx, key):
            await set_source(call, tx, row, pack, is_listed=not row.unlisted)
        return await call.remember(tx, await _view(tx, pack))


async def list_packs(call: Call, request: catalog.Listing) -> catalog.PackPage:
    async with call.context.store.read() as tx:
        listing = (tx.workspace_id, "packs")
        after_key = "" if request.cursor is None else read_cursor(listing, request.cursor)
        rows = await packs.page(tx, after_key, request.limit + 1)
        page = rows[: request.limit]
        return catalog.PackPage(
            packs=[await _view(tx, pack) for pack in page],
            next_cursor=write_cursor(listing, page[-1].key) if rows != page else None,
        )


async def _view(tx: Transaction, pack: PackRow) -> catalog.Pack:
    return catalog.Pack(
        key=pack.key,
        title=pack.title,
        path=pack.path,
        enabled=bool(pack.enabled),
        imported_at_ms=pack.imported_ms,
        automations=[
            row.key for row in await automations.of_pack(tx, pack.key) if not row.unlisted
        ],
    )
