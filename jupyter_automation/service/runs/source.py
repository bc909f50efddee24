"""`get_source` and `locate_output`: from what a run left to the file that would mend it."""

import asyncio
import re
from contextlib import suppress
from hashlib import file_digest

from ...actions.tool.freezing import freeze_tool, meaning_of
from ...actions.workflow.freezing import freeze_workflow, path_from_root
from ...actions.workspace import Workspace
from ...exchange.outputs import RUNS, runs_folder
from ...exchange.words import some_of
from ...model import results
from ...model.errors import AutomationError, quoted
from ...model.releases import Frozen, Release, Wanted, default_of
from ...store import attempts, automations, items, occurrences, releases, steps
from ...store.automations import AutomationRow
from ...store.transaction import Transaction
from ..request import Call, find
from . import output
from .items import tries_of

MAX_FILES_NAMED = 5
_OUTPUT = re.compile(
    rf"(?P<folder>{RUNS}/[^/]+)/(?:(?P<step>[^/]+)/(?:[^/]+/)?)?"
    r"(?:latest|[\d-]+_\d+_(?P<id_end>[0-9a-z]{8})(?:_attempt(?P<attempt>\d{1,9}))?"
    r"(?:_item(?P<item>\d{1,4}))?(?:_repeat(?P<repeat>\d{1,2}))?)\.ipynb"
)


async def get_source(call: Call, request: results.GetSource) -> results.RunSource:
    await call.require("read", "contents")
    workspace, step_file, note = call.context.workspace, None, None
    async with call.context.store.read() as tx:
        executed, step_ids = await output.find_attempt(tx, request)
        row = await find(tx, request.key, even_removed=True)
        paths, used = await _read_by_next_run(tx, row)
        if request.step and not paths:  # Or else the next run reads its file, whatever ran.
            ran = await releases.get(tx, (await steps.of(tx, request.occurrence_id))[0].release_id)
            candidates = [*(frozen.release for _, frozen, _ in used), *filter(None, [ran])]
            step_file, note = _file_of_step(candidates, request.step)
    own_path = (executed.get("target") or {}).get("path")
    path = step_file or own_path
    if own_path and paths and not (step_ids or used):  # It may have been given another since.
        path = paths[0]

    def read() -> results.RunSource:
        if path and not workspace.locate(path).is_file():
            raise AutomationError(
                "not_found",
                f"{quoted(path)} is no longer in the workspace. Restore it, or give its new path.",
            )
        # A whole workflow has no cells of its own.
        is_whole = step_ids and not request.step
        cells, failing = ([], None) if is_whole else output.cells_of(workspace, executed)
        warnings = [_unpublished(workspace, *each) for each in used]
        if git := getattr(row.readable_rule and row.rule.action, "git", None):
            how = "committed and pushed" if git.fetch else "committed"
            warnings.append(f"It runs the git ref {git.ref}, so an edit counts once it is {how}.")
        return results.RunSource(
            path=path,
            cells=cells,
            failing_cell=failing,
            note=note,
            warnings=[*filter(None, warnings)],
        )

    return await asyncio.to_thread(read)


async def _read_by_next_run(
    tx: Transaction, row: AutomationRow
) -> tuple[list[str], list[tuple[Wanted, Frozen, Frozen]]]:
    """Its files, and each release that it wants: the one that it gets, and the default one."""
    if not (rule := row.readable_rule):
        return [], []
    catalog, used = await releases.gather(tx, rule.action.releases(), (), row.pack_key), []
    for wanted, frozen in catalog.found.items():
        default = default_of(await releases.named(tx, *wanted[:2]), row.pack_key) or frozen.release
        used.append((wanted, frozen, await releases.with_files(tx, default)))
    return rule.action.paths(row.key), used


def _file_of_step(candidates: list[Release], step_id: str) -> tuple[str | None, str | None]:
    for release in candidates:
        for step in release.workflow.steps if release.kind == "workflow" else ():
            if step.id == step_id and step.file:
                note = (
                    f"Runs use the copy that was published in {release}. "
                    "An edit takes effect once a new version is published."
                )
                return path_from_root(release.folder, step.file), note
    return None, None


def _unpublished(workspace: Workspace, wanted: Wanted, used: Frozen, default: Frozen) -> str | None:
    if not (changed := _changed_files(workspace, used)):
        return None
    release, named = used.release, some_of(changed, MAX_FILES_NAMED)
    verb, noun = ("publish", "version") if release.kind == "workflow" else ("install", "revision")
    if default.release.version != release.version and not _changed_files(workspace, default):
        remedy = f"choose {noun} {default.release.version} in its place"
    else:
        remedy = f"{verb} a new {noun} in the Library"
        if release.pack_key:
            remedy = f"give it a new {noun} and import the pack {release.pack_key} again"
        if wanted[2]:
            remedy += f", then choose that in place of {release.version}"
    return (
        f"{named} changed after {release} was {verb}ed, and runs use the {verb}ed copy. "
        f"To run your changes, {remedy}."
    )


def _changed_files(workspace: Workspace, frozen: Frozen) -> list[str]:
    """Not those that have gone: a release is meant to outlive them."""
    release = frozen.release
    if release.kind == "tool":
        now = meaning_of(freeze_tool(release.tool, release.folder, workspace)[0])
        then = meaning_of(frozen.files)
    else:
        files, _ = freeze_workflow(release.workflow, release.folder, workspace)
        now, then = ({n: f["hash"] for n, f in each.items()} for each in (files, frozen.files))
    return [path_from_root(release.folder, name) for name in now if now[name] != then.get(name)]


async def locate_output(call: Call, request: results.LocateOutput) -> results.OutputOrigin:
    await call.require("read", "contents")
    if place := _OUTPUT.fullmatch(request.path):
        digest = await asyncio.to_thread(_digest, call.context.workspace, request.path)
        async with call.context.store.read() as tx:
            keys = (k for k in await automations.keys(tx) if runs_folder(k) == place["folder"])
            if (key := next(keys, None)) and (origin := await _origin(tx, key, place, digest)):
                return origin
    raise AutomationError(
        "not_found", f"No occurrence in the history made {quoted(request.path)}. It may be too old."
    )


def _digest(workspace: Workspace, path: str) -> str:
    with suppress(OSError), workspace.locate(path).open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
    return ""


async def _origin(
    tx: Transaction, key: str, place: re.Match[str], digest: str
) -> results.OutputOrigin | None:
    if place["id_end"]:
        found = await occurrences.id_ending_in(tx, key, place["id_end"].upper())
        number, repeat = int(place["attempt"] or 1), int(place["repeat"] or 0)
        item = int(place["item"]) + 1 if place["item"] else 0
    else:  # `latest`, which is a copy of another.
        alike = (a for a in await attempts.with_files(tx, key) if digest in a.read_files().values())
        places = ((a.occurrence_id, a.number, a.repeat, a.item) for a in alike)
        found, number, repeat, item = max(places, default=(None, 1, 0, 0))
    if not found:
        return None
    return results.OutputOrigin(
        key=key,
        occurrence_id=found,
        step=place["step"],
        attempt=number,
        repeat=repeat,
        item=item - 1 if item else None,
        item_name=await _item_name(tx, found, place["step"], item, number) if item else None,
    )


async def _item_name(
    tx: Transaction, occurrence_id: str, step_id: str, item: int, number: int
) -> str | None:
    """None if a retry has since put another value in its place."""
    lasts = (row.last for row in await steps.of(tx, occurrence_id) if row.step_id == step_id)
    step = next(lasts, None)
    rows = await items.of(tx, step, after=item - 2, limit=1) if step else []
    tries = await attempts.of_items(tx, occurrence_id, step_id, {item})
    own = (row for row in rows for each in tries_of(row, tries) if each.number == number)
    return next((row.name for row in own), None)
