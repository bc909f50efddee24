"""Keeps files and rows within their limits. A file goes only if it is just as we wrote it."""

import asyncio
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from hashlib import file_digest
from pathlib import Path

from ..exchange.files import may_be_in_use, patiently
from ..exchange.folder import AttemptFolder
from ..exchange.holds import HoldFolder
from ..exchange.outputs import SUFFIXES, runs_folder
from ..model.declaration import Keep
from ..model.durations import duration_ms
from ..model.json_values import compact
from ..model.records import Attempt
from ..store import attempts, automations, holds, occurrences, outbox, receipts, releases, snapshots
from ..store.attempts import AttemptRow
from ..store.occurrences import OccurrenceRow
from ..timing.slots import DAY_MS
from .context import Context
from .executors.base import SHARED_ATTEMPTS
from .runs import cleanup

NOTIFICATION_DAYS = 30
ORPHAN_SECONDS = 600


async def prune(context: Context, key: str) -> None:
    async with context.store.read() as tx:
        row = await automations.get(tx, key)
        if row is None or row.removed or row.unreadable:
            return
        successes = [
            await occurrences.last_success(tx, key, is_ordinary=True),
            *await occurrences.page(tx, key, "succeeded", limit=1),
        ]
        spare = [o.occurrence_id for o in successes if o]
        spare += filter(None, [row.attention_id, row.stretch_id])
        spare += [each.occurrence_id for each in await holds.every(tx) if each.key == key]
        keep, expired = rule.policy.keep if (rule := row.readable_rule) else None, []
        if names := keep and _expired(await occurrences.prunable(tx, key), keep, tx.now_ms):
            for name in names - {*spare, *await outbox.unsent_occurrence_ids(tx, key)}:
                expired += [each for each in await attempts.of(tx, name) if each.files]
    oldest_position = row.last_position - context.settings.history_limit
    if not expired and oldest_position <= 0:
        return
    gone, refused = await asyncio.to_thread(_delete_each, context.workspace.root, expired)
    spare += refused  # Without their rows, nothing would say that those files are ours.
    async with context.store.write() as tx:
        await attempts.update(tx, *(replace(each, files=None) for each in gone), only=["files"])
        if (now := await automations.get(tx, key)) and now.activation_id == row.activation_id:
            await occurrences.drop_history(tx, key, oldest_position, spare)
    for error in refused.values():
        if not may_be_in_use(error):  # Someone who is reading an old output is no fault.
            raise error


def _delete_each(root: Path, rows: list[AttemptRow]) -> tuple[list[AttemptRow], dict[str, OSError]]:
    """The attempts whose files have gone, and by occurrence why the others must wait."""
    gone, refused = [], {}
    for row in rows:
        try:
            delete_files(root, [row])
            gone.append(row)
        except OSError as error:
            refused[row.occurrence_id] = error
    return gone, refused


def _expired(newest_first: list[OccurrenceRow], keep: Keep, now_ms: int) -> set[str]:
    return {
        occurrence.occurrence_id
        for rehearsal in (0, 1)  # Trying it must not push out the real outputs.
        for rank, occurrence in enumerate((o for o in newest_first if o.rehearsal == rehearsal), 1)
        if (keep.count and rank > keep.count)
        or (keep.age and now_ms - (occurrence.finished_at_ms or now_ms) > duration_ms(keep.age))
    }


def delete_files(root: Path, rows: Iterable[AttemptRow]) -> int:
    deleted, folders = 0, set[Path]()
    for row in rows:
        files = {Path(path): digest for path, digest in row.read_files().items()}
        deleted += sum(_delete_if_ours(root / path, {digest}) for path, digest in files.items())
        parents = {folder for path in files for folder in path.parents}
        folders |= {each for each in parents if any(p.endswith("_files") for p in each.parts)}
        if row.item and files:  # Its value may never come again, so `latest` must not stay.
            home = min((path.parent for path in files), key=lambda each: len(each.parts))
            home = home.parent if home.name.endswith("_files") else home
            if not any((root / home).glob("[0-9]*.ipynb")):
                for end in SUFFIXES.values():
                    deleted += _delete_if_ours(root / home / f"latest{end}", {*files.values()})
            folders.add(home)
    for folder in sorted(folders, reverse=True):  # From the inside out.
        with suppress(OSError):
            (root / folder).rmdir()
    return deleted


def delete_all_files(root: Path, key: str, rows: list[AttemptRow]) -> int:
    digests = {digest for row in rows for digest in row.read_files().values()}
    home = root / runs_folder(key)
    folders = [*filter(Path.is_dir, home.glob("*")), home]  # A workflow has one for each step.
    latest = [folder / f"latest{end}" for folder in folders for end in SUFFIXES.values()]
    deleted = sum(_delete_if_ours(path, digests) for path in latest) + delete_files(root, rows)
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
    return deleted


def _delete_if_ours(path: Path, digests: set[str]) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with suppress(FileNotFoundError):  # Another server may be at it too.
        with path.open("rb") as file:
            is_ours = file_digest(file, "sha256").hexdigest() in digests
        if is_ours:
            patiently(path.unlink)
            return True
    return False


async def prune_everything(context: Context) -> None:
    async with context.store.write() as tx:
        await receipts.drop_older(tx, tx.now_ms - context.settings.receipt_days * DAY_MS)
        await outbox.drop_older(tx, tx.now_ms - NOTIFICATION_DAYS * DAY_MS)
        await releases.drop_saved(tx)
        keys = await automations.keys(tx)
    failures = []
    for key in keys:
        try:
            await prune(context, key)
        except OSError as error:  # One automation's file must not hold up the others.
            failures.append(error)
        async with context.store.write() as tx:
            if row := await automations.get(tx, key):
                await automations.drop_unused_revisions(tx, row)
                if row.last_position > context.settings.history_limit:
                    await snapshots.drop_unused(tx, key)
    if failures:
        raise failures[0]


async def sweep_attempts(context: Context) -> None:
    """Clear away attempts' folders that nobody needs, keeping any late result as evidence."""
    async with context.store.read() as tx:
        homes = context.settings.attempts_folder, context.workspace.root / SHARED_ATTEMPTS
    ours = f"{tx.workspace_id}/*-*"
    for path in await asyncio.to_thread(lambda: [p for home in homes for p in home.glob(ours)]):
        folder = AttemptFolder(path)
        async with context.store.read() as tx:
            rows = await attempts.of(tx, path.name.partition("-")[0])
            is_held = await holds.get(tx, str(path))
        row = next((each for each in rows if each.claim == str(path)), None)
        if (row and row.status == "running") or is_held:
            continue
        is_locked, hold = folder.is_locked(), HoldFolder(path)
        if hold.kernel() and (row is None or row.claim_host == context.settings.host):
            hold.release("The store no longer knows of it.")
            if not is_locked:  # Its worker may have been killed before it had ended the kernel.
                await asyncio.to_thread(cleanup.end_kernel, folder)
        if is_locked:
            continue
        if row and row.status == "outcome_unknown" and (late := folder.result()):
            whole = [each for each in rows if not each.step_id][-1]
            ended_ms = (row.started_at_ms or 0) + late.get("elapsed_ms", 0)
            times = {"started_at_ms": row.started_at_ms, "finished_at_ms": ended_ms}
            shown = Attempt.model_validate({**late, **times, "attempt": row.number}).to_wire()
            row.files = compact(row.read_files() | late.get("files", {}))
            async with context.store.write() as tx:
                await attempts.update(tx, row, only=["files"])
                detail = await attempts.detail(tx, whole) | {"late_result": shown}
                await attempts.save_detail(tx, whole, detail)
        elif _age_seconds(path) < ORPHAN_SECONDS:  # Its claim may be about to commit.
            continue
        await asyncio.to_thread(folder.delete)


def _age_seconds(path: Path) -> float:
    try:
        return time.time() - path.stat().st_mtime
    except FileNotFoundError:
        return 0
