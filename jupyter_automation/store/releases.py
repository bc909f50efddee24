"""Workflow versions, tool revisions, and the files frozen with them."""

import asyncio
import json
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..model.json_values import JsonObject, compact
from ..model.releases import (
    SAVED,
    Catalog,
    Frozen,
    Kind,
    Release,
    Wanted,
    default_of,
    tools_of,
    why_unusable,
)
from .transaction import HERE, Table, Transaction

_table = Table("releases", Release, "release_id")
_OF_KIND = f"{HERE} AND kind = :kind"

RELEASES_IN_MEMORY = 8
_recent_files: dict[str, JsonObject] = {}  # The least recently used first.

get = _table.get
save = _table.update


async def insert(tx: Transaction, frozen: Frozen) -> None:
    release = frozen.release
    last = await tx.value(f"SELECT MAX(position) FROM releases {_OF_KIND}", kind=release.kind)
    release.position, release.published_ms = (last or 0) + 1, tx.now_ms
    await _table.insert(tx, release)
    await tx.execute(
        "INSERT INTO release_files VALUES (:id, :body)",
        id=release.release_id,
        body=compact(frozen.files),
    )


async def keep(tx: Transaction, frozen: Frozen) -> Frozen:
    """For as long as an attempt runs it. Its version is the digest of all that it holds."""
    release = frozen.release
    if release.kind != SAVED:
        return frozen
    rest = f"{_OF_KIND} AND name = :name AND version = :version"
    place = {"kind": release.kind, "name": release.name, "version": release.version}
    if found := await _table.first(tx, rest, **place):
        return Frozen(found, frozen.files)
    await insert(tx, frozen)
    return frozen


async def in_use(tx: Transaction) -> set[str]:
    """The ids of those that running workflows have."""
    running = f"SELECT occurrence_id FROM occurrences {HERE} AND status = 'running'"
    return {*await tx.column(f"SELECT release_id FROM steps WHERE occurrence_id IN ({running})")}


async def delete(tx: Transaction, release_ids: Iterable[str]) -> None:
    sql = f"DELETE FROM releases {HERE} AND release_id = :id"
    await tx.execute_many(sql, ({"id": each} for each in release_ids))


async def drop_saved(tx: Transaction) -> None:
    saved = await tx.column(f"SELECT release_id FROM releases {_OF_KIND}", kind=SAVED)
    await delete(tx, {*saved} - await in_use(tx))


async def named(tx: Transaction, kind: Kind, name: str) -> list[Release]:
    rest = f"{_OF_KIND} AND name = :name ORDER BY position"
    return await _table.select(tx, rest, kind=kind, name=name)


async def names(tx: Transaction, kind: Kind) -> list[str]:
    return sorted(await tx.column(f"SELECT DISTINCT name FROM releases {_OF_KIND}", kind=kind))


async def page(
    tx: Transaction, kind: Kind, past_position: int | None, limit: int, *, newest_first: bool
) -> list[Release]:
    beyond, order, start = ("<", "DESC", 2**62) if newest_first else (">", "ASC", 0)
    rest = f"{_OF_KIND} AND position {beyond} :past ORDER BY position {order} LIMIT :limit"
    past = start if past_position is None else past_position
    return await _table.select(tx, rest, kind=kind, past=past, limit=limit)


async def of_pack(tx: Transaction, pack_key: str) -> list[Release]:
    rest = f"{HERE} AND pack_key = :pack ORDER BY kind, position"
    return await _table.select(tx, rest, pack=pack_key)


async def set_disabled(tx: Transaction, pack_key: str, is_disabled: bool) -> None:
    sql = f"UPDATE releases SET disabled = :disabled {HERE} AND pack_key = :pack"
    await tx.execute(sql, disabled=int(is_disabled), pack=pack_key)


async def with_files(tx: Transaction, release: Release) -> Frozen:
    """They never change, and a workflow needs them at every step, so they are parsed once."""
    if (files := _recent_files.pop(release.release_id, None)) is None:
        sql = "SELECT body FROM release_files WHERE release_id = :id"
        files = await asyncio.to_thread(json.loads, await tx.value(sql, id=release.release_id))
    _recent_files[release.release_id] = files
    if len(_recent_files) > RELEASES_IN_MEMORY:
        del _recent_files[next(iter(_recent_files))]
    return Frozen(release, files)


async def gather(
    tx: Transaction,
    wanted: Sequence[Wanted],
    unsaved: Sequence[Frozen] = (),
    pack_key: str | None = None,
) -> Catalog:
    """Those releases, and the tools of their steps. `unsaved` ones stand in for stored ones."""
    catalog, pending = Catalog(), list(wanted)
    while pending:
        kind, name, version = want = pending.pop()
        if want in catalog.found:
            continue
        new = {
            f.release.version: f for f in unsaved if (f.release.kind, f.release.name) == want[:2]
        }
        known = await named(tx, kind, name)
        if new:
            known = _with_unsaved(known, [frozen.release for frozen in new.values()])
        if chosen := default_of(
            [each for each in known if version in (None, each.version)], pack_key
        ):
            catalog.found[want] = new.get(chosen.version) or await with_files(tx, chosen)
            pending += tools_of(chosen.workflow.steps) if kind == "workflow" else []
        else:
            catalog.missing[want] = why_unusable(known, want, await names(tx, kind))
    return catalog


def _with_unsaved(stored: list[Release], unsaved: list[Release]) -> list[Release]:
    """In the order that they will have once saved, which decides a tool's default revision."""
    by_version = {
        each.version: each for each in (*(replace(s, unlisted=1) for s in stored), *unsaved)
    }
    return [replace(each, position=n) for n, each in enumerate(by_version.values())]
