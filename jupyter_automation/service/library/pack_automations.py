"""What importing a pack does to each automation. No state is dropped without a word."""

from dataclasses import dataclass, field

from ...actions.manifest_files import File
from ...actions.pack import PackContents
from ...engine.triggers.schedules import record_slots
from ...model.catalog import Change, ImportPack, PackDifference
from ...model.declaration import Declaration
from ...model.diagnostics import Diagnostic, error, refusal, warning
from ...model.diffs import line_diff
from ...model.drafts import as_written
from ...model.errors import quoted
from ...model.handover import Handover
from ...model.json_values import JsonObject, compact
from ...model.yaml_text import write_yaml
from ...store import automations
from ...store.automations import AutomationRow
from ...store.packs import PackRow
from ...store.seen_files import Stamps
from ...store.transaction import Transaction
from ...timing.slots import local_time
from .. import replies
from ..automations import written_text
from ..automations.apply import activate, revise
from ..automations.lifecycle import set_paused
from ..request import Call
from . import handover

PAUSED = "Paused when its pack was imported."


@dataclass
class AutomationsImport:
    call: Call
    tx: Transaction
    request: ImportPack
    contents: PackContents
    pack: PackRow
    warnings: list[Diagnostic] = field(default_factory=list)

    async def perform(self, baselines: list[dict[str, str]]) -> list[PackDifference]:
        listed = self.contents.automations
        if conflicts := [fault for each in listed for fault in await self._conflicts(*each)]:
            raise refusal(conflicts)
        differences = [
            await self._import(file, declaration, baseline)
            for (file, declaration), baseline in zip(listed, baselines, strict=True)
        ]
        keys = {declaration.automation.key for _, declaration in listed}
        for row in await automations.of_pack(self.tx, self.pack.key):
            if row.key not in keys and not row.unlisted:
                await set_source(self.call, self.tx, row, self.pack, is_listed=False)
                differences.append(
                    PackDifference(kind="automation", name=row.key, change="unlisted")
                )
        return differences

    async def _conflicts(self, file: File, declaration: Declaration) -> list[Diagnostic]:
        row = await automations.get(self.tx, declaration.automation.key)
        if row is None or row.removed or row.pack_key == self.pack.key:
            return []
        if not row.pack_key or row.unlisted:
            if self.request.adopt:
                return []
            remedy = "To keep its history, state and pause in this pack, import with adopt."
        else:
            remedy = "Choose another key, or take it off that pack's list and import with adopt."
        owner = f"the pack {row.pack_key}" if row.pack_key else "a local automation"
        message = f"The key {quoted(row.key)} belongs to {owner}. {remedy}"
        return file.placed([error("source_conflict", "automation.key", message)])

    async def _import(
        self, file: File, declaration: Declaration, baseline: Stamps
    ) -> PackDifference:
        call, tx, key = self.call, self.tx, declaration.automation.key
        row, before = await automations.get(tx, key), {}
        carried = self.contents.states.get(key)
        if carried and await handover.was_taken(tx, carried[1]):
            carried = None
        change: Change
        if row is not None and not row.removed:
            before = as_written(replies.definition_of(row.definition))
            is_revised = await revise(call, tx, row, declaration, baseline)
            change = "changed" if is_revised or row.unlisted else "unchanged"
            change = change if row.pack_key == self.pack.key else "adopted"
            notes = ["It keeps its history, state and pause."] * (change == "adopted")
            await self._leave_unused(carried)
        elif row is not None and self.request.adopt and not carried:
            row, is_revised = await self._revive(row, declaration, baseline), False
            change, notes = "adopted", ["It was removed, and has its state and pause again."]
        else:
            row, notes = await self._add(file, row, declaration, baseline, carried)
            change, is_revised = "added", False
        await written_text.keep(tx, declaration, file.document.text, changed=is_revised)
        if self.request.paused and (await set_paused(call, tx, row) or change == "added"):
            change = "changed" if change == "unchanged" else change
            notes.append("It is left paused.")
        if change == "adopted" and not self.pack.enabled:
            notes.append("It stops, since the pack is disabled.")
        await set_source(call, tx, row, self.pack, is_listed=True)
        return PackDifference(
            kind="automation",
            name=key,
            change=change,
            diff=_diff(before, declaration.without_defaults()),
            note=" ".join(notes) or None,
        )

    async def _add(
        self,
        file: File,
        removed: AutomationRow | None,
        declaration: Declaration,
        baseline: Stamps,
        carried: tuple[File, Handover] | None,
    ) -> tuple[AutomationRow, list[str]]:
        tx, key = self.tx, declaration.automation.key
        old_state = await automations.document(tx, key, "state")
        row = await activate(tx, declaration, removed, baseline)
        if carried is None:
            if removed:
                self.warnings += file.placed(_what_is_reset(removed, old_state, declaration))
            return row, []
        state_file, taken = carried
        row.last_slot_ms = removed.last_slot_ms if removed else 0  # Its history has those.
        paused = PAUSED if self.request.paused else None
        found = await handover.take(self.call, tx, row, taken, paused=paused)
        if old_state and old_state != taken.state:
            message = f"This replaces the state of the removed {key}: {compact(old_state)}"
            found.append(warning("state_reset", "", message))
        self.warnings += state_file.placed(found)
        when = local_time(taken.exported_at_ms, row.rule.timezone)
        return row, [f"It takes the state that was exported on {when:%Y-%m-%d at %H:%M %Z}."]

    async def _revive(
        self, removed: AutomationRow, declaration: Declaration, baseline: Stamps
    ) -> AutomationRow:
        tx, key = self.tx, removed.key
        kept: list[tuple[automations.Document, JsonObject]] = [
            ("state", await automations.document(tx, key, "state")),
            ("handover", await automations.document(tx, key, "handover")),
        ]
        row = await activate(tx, declaration, removed, baseline)
        for name, body in kept:
            await automations.save_document(tx, key, name, body)
        row.state_version, row.last_success_ms = removed.state_version, removed.last_success_ms
        row.paused = removed.paused
        await automations.save(tx, row)
        return row

    async def _leave_unused(self, carried: tuple[File, Handover] | None) -> None:
        if carried is None:
            return
        file, offered = carried
        if offered.state != await automations.document(self.tx, offered.key, "state"):
            message = (
                f"{offered.key} is here already, and keeps its own state, which differs from this. "
                "To use this one, checkpoint it. Otherwise, take it off the pack's states."
            )
            self.warnings += file.placed([warning("state_unused", "", message)])


def _what_is_reset(
    removed: AutomationRow, state: JsonObject, declaration: Declaration
) -> list[Diagnostic]:
    """It quotes what is dropped, since after the import nothing else has it."""
    rule, lost = declaration.automation, [f"its state, {compact(state)}"] * bool(state)
    if (
        removed.last_success_ms
        and "lastSucceededScheduledAt" in rule.action.schedule_inputs.values()
    ):
        when = local_time(removed.last_success_ms, rule.timezone)
        lost.append(f"the time of its last success, {when.isoformat()}")
    message = (
        f"{rule.key} was removed, and without adopt it starts afresh. "
        f"It loses {', and '.join(lost)}."
    )
    return [warning("state_reset", "automation.key", message)] if lost else []


def _diff(before: JsonObject, after: JsonObject) -> str | None:
    old, new = (write_yaml(each) if each else "" for each in (before, after))
    return line_diff(old, new, context=3) or None


async def set_source(
    call: Call, tx: Transaction, row: AutomationRow, pack: PackRow, *, is_listed: bool
) -> None:
    await record_slots(tx, call.context.settings, row)  # Under the status that they had.
    row.pack_key, row.unlisted, row.disabled = pack.key, int(not is_listed), None
    if not is_listed:
        row.disabled = f"The pack {pack.key} no longer lists it. List it again, or remove it."
    elif not pack.enabled:
        row.disabled = f"The pack {pack.key} is disabled. Enable it."
    await automations.save(tx, row)
