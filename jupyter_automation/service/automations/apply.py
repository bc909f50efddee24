"""`apply` and `update`: a new declaration for a key."""

from functools import partial
from typing import get_args

from ulid import ULID

from ...actions.prompt.fields import PromptTarget
from ...engine.runs import deadlines
from ...engine.triggers import watched_files
from ...engine.triggers.events import trigger_of
from ...engine.triggers.schedules import record_slots
from ...exchange.threads import in_own_thread
from ...model import params, records
from ...model.declaration import Declaration, EventTrigger
from ...model.diagnostics import refusal
from ...model.drafts import Draft, as_written, patched
from ...model.errors import AutomationError, quoted
from ...model.events import FILE_CHANGED
from ...model.json_values import MAX_DECLARATION_BYTES, check_limits, compact
from ...store import automations, seen_files
from ...store.automations import AutomationRow
from ...store.seen_files import Stamps
from ...store.transaction import Transaction
from ...timing.slots import calendar_of
from .. import replies
from ..request import (
    Call,
    check_activation,
    check_content_hash,
    find_guarded,
    once,
    refuse_if_packed,
)
from . import prompt_file, written_text
from .lifecycle import set_paused
from .suspended import as_shown
from .validate import Checked, check, lack_of_slots


@once
async def apply(call: Call, request: params.Apply) -> records.Acknowledgement:
    checked = await check(call, request.definition, request.definition_yaml, request.prompt)
    declaration = _accepted(checked.draft)
    baseline = await baseline_of(call, declaration)
    async with call.change() as tx:
        row = await automations.get(tx, declaration.automation.key)
        _check_guards(row, request, declaration)
        key = declaration.automation.key
        checked.draft.add(await prompt_file.spare_leftover(call, request, key, row))
        _refuse_if_over(tx, row, declaration)
        if row is None or row.removed:
            row, changed = await activate(tx, declaration, row, baseline), True
        else:
            changed = await revise(call, tx, row, declaration, baseline)
        await written_text.keep(tx, declaration, checked.draft.document.text, changed=changed)
        if request.paused:
            changed |= await set_paused(call, tx, row)
        is_guarded = request.expected_activation_id is not None
        changed |= await prompt_file.save(call, request, row.key, may_replace=is_guarded)
        return await call.remember(tx, _acknowledge(as_shown(call, row), changed, checked))


@once
async def update(call: Call, request: params.Update) -> records.Acknowledgement:
    check_limits(patch := request.patch or {}, "patch", MAX_DECLARATION_BYTES)
    if patch.get("key", request.key) != request.key:
        raise AutomationError(
            "invalid_request",
            "patch.key: A key cannot change. Apply a declaration with the new key.",
        )
    async with call.context.store.read() as tx:
        row = await find_guarded(tx, request)
    refuse_if_packed(row)
    check_content_hash(row, request.expected_content_hash)
    stored = as_written(replies.definition_of(row.definition))  # Defaults follow a new trigger.
    section = patched(stored.get("automation"), patch) | {"key": request.key}
    definition = {"schemaVersion": "1.0", "automation": section}
    checked = await check(call, definition, prompt=request.prompt)
    declaration = _accepted(checked.draft)
    baseline = await baseline_of(call, declaration)
    async with call.change() as tx:
        row = await find_guarded(tx, request)
        check_content_hash(row, request.expected_content_hash)
        checked.draft.add(await prompt_file.spare_leftover(call, request, row.key, row))
        _refuse_if_over(tx, row, declaration)
        changed = await revise(call, tx, row, declaration, baseline)
        await written_text.keep(tx, declaration, "", changed=changed)
        changed |= await prompt_file.save(call, request, row.key, may_replace=False)
        return await call.remember(tx, _acknowledge(as_shown(call, row), changed, checked))


def _accepted(draft: Draft) -> Declaration:
    if draft.declaration is None or not draft.valid:
        raise refusal(draft.diagnostics)
    return draft.declaration


def _refuse_if_over(tx: Transaction, row: AutomationRow | None, new: Declaration) -> None:
    """Its last slot may have passed since it was checked."""
    if fault := lack_of_slots(row, new.automation.trigger, tx.now_ms):
        raise refusal([fault])


def _acknowledge(row: AutomationRow, changed: bool, checked: Checked) -> records.Acknowledgement:
    target = checked.resolution and checked.resolution.target
    return records.Acknowledgement(
        **replies.guards(row),
        changed=changed,
        prompt_hash=target.hash if isinstance(target, PromptTarget) else None,
        diagnostics=checked.draft.diagnostics,
    )


def _check_guards(row: AutomationRow | None, request: params.Apply, new: Declaration) -> None:
    key, activation = quoted(new.automation.key), request.expected_activation_id
    if row is None:
        if activation or request.expected_content_hash:
            raise _stale(f"{key} does not exist. Leave out the guards to create it.")
        return
    refuse_if_packed(row)
    if activation:
        check_activation(row, activation)
    if row.removed:
        if not (request.recreate and activation):
            raise _stale(f"{key} was removed. Give recreate and its old expectedActivationId.")
        return
    if request.recreate:
        raise AutomationError(
            "invalid_request", f"recreate: {key} is not removed. Remove it first."
        )
    differs = new.content_hash() != row.content_hash
    if differs and not activation:
        raise _stale(
            f"{key} exists with another declaration. "
            "To change it, give its expectedActivationId and expectedContentHash."
        )
    if differs or request.expected_content_hash:
        check_content_hash(row, request.expected_content_hash)


def _stale(message: str) -> AutomationError:
    return AutomationError("stale_activation", message)


async def baseline_of(call: Call, declaration: Declaration) -> dict[str, str]:
    """The files to add to those that it has seen, so that they will not fire."""
    trigger = declaration.automation.trigger
    if not isinstance(trigger, EventTrigger) or not trigger.glob:
        return {}
    async with call.context.store.read() as tx:
        row = await automations.get(tx, declaration.automation.key)
        old = trigger_of(row) if row and not row.removed else None
        if (old_glob := old.glob if old else None) == trigger.glob:
            return {}
        seen = await seen_files.stamps(tx, declaration.automation.key)
    root = call.context.workspace.root
    return await in_own_thread(partial(watched_files.baseline, root, trigger.glob, old_glob, seen))


async def activate(
    tx: Transaction,
    declaration: Declaration,
    removed: AutomationRow | None = None,
    baseline: Stamps | None = None,
) -> AutomationRow:
    row = AutomationRow(
        key=declaration.automation.key,
        activation_id=str(ULID()),
        revision_id=str(ULID()),
        content_hash=declaration.content_hash(),
        definition=compact(declaration.normal_form()),
        anchor_ms=tx.now_ms,
        executor=declaration.automation.executor,
        last_position=removed.last_position if removed else 0,
    )
    await _restart_trigger(tx, row, baseline or {})
    if removed:
        await automations.save(tx, row)
        for document in get_args(automations.Document):
            await automations.save_document(tx, row.key, document, {})
    else:
        await automations.insert(tx, row)
    await automations.add_revision(tx, row)
    return row


async def revise(
    call: Call, tx: Transaction, row: AutomationRow, declaration: Declaration, baseline: Stamps
) -> bool:
    definition = compact(declaration.normal_form())
    keeps_cadence = row.has_trigger(declaration.automation.trigger)
    changed = declaration.content_hash() != row.content_hash or not keeps_cadence
    if changed:
        if not keeps_cadence:
            await record_slots(tx, call.context.settings, row)
        if (old := row.readable_rule) is None or old.checks != declaration.automation.checks:
            row.failed_checks = 0
        row.revision_id, row.content_hash = str(ULID()), declaration.content_hash()
        row.definition, row.executor = definition, declaration.automation.executor
        await automations.add_revision(tx, row)
        if old is None or old.policy.deadline != row.rule.policy.deadline:
            await deadlines.follow_declaration(tx, row)
    if not keeps_cadence:
        await _restart_trigger(tx, row, baseline)
    row.blocked, row.unreadable = None, 0  # Its target has just been checked.
    await automations.save(tx, row)
    return changed


async def _restart_trigger(tx: Transaction, row: AutomationRow, baseline: Stamps) -> None:
    trigger, row.anchor_ms = row.rule.trigger, tx.now_ms
    calendar = calendar_of(trigger, tx.now_ms)
    row.plan(calendar.after(max(tx.now_ms, row.last_slot_ms)) if calendar else None)
    event = trigger.event if isinstance(trigger, EventTrigger) else None
    if event != row.event:
        row.event, row.stretch_id = event, None
    keep = seen_files.remember if event == FILE_CHANGED else seen_files.replace
    await keep(tx, row.key, baseline)
