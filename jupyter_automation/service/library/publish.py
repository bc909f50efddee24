"""Publishing, describing and retiring workflows and tools."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from ...actions import manifest_files as publishing
from ...actions.workflow.check import check_steps
from ...engine import targets
from ...model import catalog
from ...model.errors import AutomationError
from ...model.json_values import JsonObject
from ...model.keys import key_for
from ...model.releases import Frozen, Kind, Release, default_of, tools_of, why_unusable
from ...store import automations, releases
from ...store.transaction import Transaction
from ..cursors import read_cursor, write_cursor
from ..request import Call, once


@asynccontextmanager
async def change_of_releases(call: Call) -> AsyncIterator[Transaction]:
    """Before the reply, what uses a release is blocked or cleared to match."""
    async with call.change() as tx:
        yield tx
        users = await automations.using_releases(tx)
    for row in users:
        await targets.recheck(call.context, row)
    call.context.alarm.wake()


@once
async def publish_workflow(call: Call, request: catalog.PublishWorkflow) -> catalog.WorkflowChange:
    await call.require("read", "contents")
    workspace = call.context.workspace
    if not publishing.is_manifest(workspace, request.path):
        file, frozen = await _read_lone_notebook(call, request)
    elif request.key or request.version:
        raise AutomationError(
            "invalid_request", "A manifest states its own key and version. Leave them out."
        )
    else:
        file, frozen = await asyncio.to_thread(publishing.read_workflow, workspace, request.path)
    async with call.context.store.read() as tx:
        tools = await releases.gather(tx, tools_of(frozen.release.workflow.steps))
    warnings = await asyncio.to_thread(check_steps, file, frozen, workspace, tools)
    async with change_of_releases(call) as tx:
        reply = await _publish(tx, frozen, file.path)
        return await call.remember(tx, catalog.WorkflowChange(**reply, diagnostics=warnings))


async def _read_lone_notebook(
    call: Call, request: catalog.PublishWorkflow
) -> tuple[publishing.File, Frozen]:
    key = request.key or key_for(request.path)

    async def read(version: str) -> tuple[publishing.File, Frozen]:
        return await asyncio.to_thread(
            publishing.read_lone_notebook, call.context.workspace, request.path, key, version
        )

    async with call.context.store.read() as tx:
        published = await releases.named(tx, "workflow", key)
    if request.version or not published:
        return await read(request.version or "1.0.0")
    highest = max(published, key=lambda release: release.rank)
    file, frozen = await read(highest.version)
    if frozen.release.content_hash == highest.content_hash:
        return file, frozen
    return await read(f"{highest.rank[0]}.{highest.rank[1] + 1}.0")


@once
async def install_tool(call: Call, request: catalog.InstallTool) -> catalog.ToolChange:
    await call.require("read", "contents")
    workspace = call.context.workspace
    file, frozen = await asyncio.to_thread(publishing.read_tool, workspace, request.path)
    async with change_of_releases(call) as tx:
        return await call.remember(tx, catalog.ToolChange(**await _publish(tx, frozen, file.path)))


async def _publish(tx: Transaction, frozen: Frozen, path: str) -> JsonObject:
    if stored := await same_version(tx, frozen.release, path):
        changed = bool(stored.retired or stored.unlisted) or stored.folder != frozen.release.folder
        if stored.unlisted:  # Its pack has let it go.
            stored.pack_key, stored.disabled = None, 0
        stored.retired, stored.unlisted, stored.folder = 0, 0, frozen.release.folder
        await releases.save(tx, stored)
    else:
        await releases.insert(tx, frozen)
    release = stored or frozen.release
    return await _view(tx, release) | {"changed": stored is None or changed}


async def same_version(tx: Transaction, new: Release, path: str) -> Release | None:
    """The stored release of that version. Refuses if it has other content."""
    for stored in await releases.named(tx, new.kind, new.name):
        if stored.version == new.version:
            if stored.content_hash != new.content_hash:
                field = "version" if new.kind == "workflow" else "revision"
                raise AutomationError(
                    "source_conflict",
                    f"{path}: {new.kind}.{field}: The {stored} exists with other content, "
                    f"and cannot change. Give this one a new {field}.",
                )
            return stored
    return None


@once
async def retire_workflow(call: Call, request: catalog.RetireWorkflow) -> catalog.WorkflowChange:
    async with change_of_releases(call) as tx:
        reply = await _retire(tx, "workflow", request.key, request.version)
        return await call.remember(tx, catalog.WorkflowChange(**reply))


@once
async def retire_tool(call: Call, request: catalog.RetireTool) -> catalog.ToolChange:
    async with change_of_releases(call) as tx:
        reply = await _retire(tx, "tool", request.tool_id, request.revision)
        return await call.remember(tx, catalog.ToolChange(**reply))


@once
async def purge_workflow(call: Call, request: catalog.PurgeWorkflow) -> catalog.PurgedVersions:
    async with call.change() as tx:
        await _find(tx, "workflow", request.key, request.version)
        known = await releases.named(tx, "workflow", request.key)
        meant = [each for each in known if request.version in (None, each.version)]
        uses = await _uses(tx, known)
        kept = {each.version: uses[each.release_id] for each in meant if each.release_id in uses}
        if request.version and kept:
            raise AutomationError(
                "source_conflict", f"The {meant[0]} is needed. {kept[request.version]}"
            )
        unused = [each for each in meant if each.version not in kept]
        await releases.delete(tx, (each.release_id for each in unused))
        purged = [each.version for each in unused]
        return await call.remember(
            tx, catalog.PurgedVersions(key=request.key, purged=purged, kept=kept)
        )


async def _uses(tx: Transaction, known: list[Release]) -> dict[str, str]:
    """Of the versions of one workflow, by id, why each is needed."""
    uses = dict.fromkeys(await releases.in_use(tx), "An occurrence is running it.")
    for each in known:
        if each.pack_key and not each.unlisted:
            uses[each.release_id] = f"The pack {each.pack_key} lists it."
    for row in await automations.using_releases(tx):
        with suppress(ValueError):
            for kind, name, version in row.rule.action.releases():
                meant = [each for each in known if version in (None, each.version)]
                if (kind, name) == ("workflow", known[0].name) and meant:
                    chosen = default_of(meant, row.pack_key) or max(meant, key=lambda r: r.rank)
                    uses[chosen.release_id] = f"The automation {row.key} runs it."
    return uses


async def _retire(tx: Transaction, kind: Kind, name: str, version: str) -> JsonObject:
    release = await _find(tx, kind, name, version)
    changed, release.retired = not release.retired, 1
    await releases.save(tx, release)
    return await _view(tx, release) | {"changed": changed}


async def describe_workflow(
    call: Call, request: catalog.DescribeWorkflow
) -> catalog.WorkflowDetail:
    async with call.context.store.read() as tx:
        release = await _find(tx, "workflow", request.key, request.version)
        versions = sorted(await releases.named(tx, "workflow", request.key), key=lambda r: r.rank)
        return catalog.WorkflowDetail(
            **await _view(tx, release),
            inputs=release.workflow.inputs,
            steps=[step.model_dump(exclude_defaults=True) for step in release.workflow.steps],
            versions=[each.version for each in versions],
        )


async def describe_tool(call: Call, request: catalog.DescribeTool) -> catalog.ToolDetail:
    async with call.context.store.read() as tx:
        release = await _find(tx, "tool", request.tool_id, request.revision)
        shown = {"command", "protocol", "timeout_seconds", "files", "actions"}
        return catalog.ToolDetail(
            **await _view(tx, release),
            **release.tool.model_dump(include=shown),
            revisions=[each.version for each in await releases.named(tx, "tool", request.tool_id)],
        )


async def list_workflows(call: Call, request: catalog.ListReleases) -> catalog.WorkflowPage:
    views, cursor = await _page(call, "workflow", request)
    return catalog.WorkflowPage.model_validate({"workflows": views, "next_cursor": cursor})


async def list_tools(call: Call, request: catalog.ListReleases) -> catalog.ToolPage:
    views, cursor = await _page(call, "tool", request)
    return catalog.ToolPage.model_validate({"tools": views, "next_cursor": cursor})


async def _page(
    call: Call, kind: Kind, request: catalog.ListReleases
) -> tuple[list[JsonObject], str | None]:
    async with call.context.store.read() as tx:
        listing = (tx.workspace_id, kind, *["newest first"] * request.newest_first)
        past = None if request.cursor is None else int(read_cursor(listing, request.cursor, int))
        rows = await releases.page(
            tx, kind, past, request.limit + 1, newest_first=request.newest_first
        )
        page = rows[: request.limit]
        cursor = write_cursor(listing, page[-1].position) if rows != page else None
        return [await _view(tx, release) for release in page], cursor


async def _find(tx: Transaction, kind: Kind, name: str, version: str | None) -> Release:
    known = await releases.named(tx, kind, name)
    meant = [each for each in known if version in (None, each.version)]
    if not meant:
        names = await releases.names(tx, kind)
        raise AutomationError("not_found", why_unusable(known, (kind, name, version), names))
    return default_of(meant) or max(meant, key=lambda each: each.rank)


async def _view(tx: Transaction, release: Release) -> JsonObject:
    default = default_of(await releases.named(tx, release.kind, release.name))
    is_workflow = release.kind == "workflow"
    status = "retired" if release.retired else "source_disabled" if release.disabled else "active"
    return {
        "key" if is_workflow else "tool_id": release.name,
        "version" if is_workflow else "revision": release.version,
        "title": (release.workflow if is_workflow else release.tool).title,
        "content_hash": release.content_hash,
        "folder": release.folder,
        "pack": release.pack_key,
        "published_at_ms": release.published_ms,
        "status": status,
        "is_default": default is not None and default.release_id == release.release_id,
    }
