"""`validate` and `preview`: they change nothing."""

import asyncio
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

from ...actions.notebook.preflight import foresee
from ...actions.resolution import Resolution, refused
from ...actions.tool.fields import ToolAction
from ...engine.context import Settings
from ...engine.notifications.channels import (
    INSTALL,
    is_mail,
    known_channels,
    open_channel,
    unknown_channel,
)
from ...engine.targets import RunInputs, resolve_rule
from ...engine.triggers.watched_files import fields_of, obstacles, would_match
from ...exchange.messages import Rendering
from ...exchange.threads import in_own_thread
from ...model import params, records
from ...model.declaration import EventTrigger, Rule, Trigger
from ...model.diagnostics import Diagnostic, error, warning
from ...model.drafts import Draft, read_draft
from ...model.durations import duration_ms
from ...model.errors import AutomationError, quoted
from ...model.event_faults import unmatched
from ...model.events import FILE_CHANGED, FINISHED
from ...model.json_values import JsonObject
from ...model.releases import Frozen
from ...reports.chromium import ChromiumError, find_chromium
from ...store import automations
from ...store.automations import AutomationRow
from ...timing.faults import doubts, no_slot_left
from ...timing.slots import calendar_of, local_time
from ...timing.words import describe
from ..request import Call, find
from .holidays import passed_over
from .limits import limit_faults


@dataclass
class Checked:
    draft: Draft
    resolution: Resolution | None = None

    def validation(self) -> JsonObject:
        draft, declaration = self.draft, self.draft.declaration
        return {
            "valid": draft.valid,
            "diagnostics": draft.diagnostics,
            "definition": declaration and declaration.normal_form(),
            "content_hash": declaration and declaration.content_hash(),
        }


async def check(
    call: Call,
    definition: JsonObject | None,
    yaml_text: str | None = None,
    prompt: str | None = None,
) -> Checked:
    await call.require("read", "contents")
    draft = await asyncio.to_thread(read_draft, definition, yaml_text)
    if draft.declaration is None:
        return Checked(draft)
    rule = draft.declaration.automation
    resolution = await check_rule(call, rule, prompt_text=prompt)
    draft.add([*resolution.diagnostics, *await _silences(call, rule)])
    async with call.context.store.read() as tx:
        row = await automations.get(tx, rule.key)
    if fault := await asyncio.to_thread(lack_of_slots, row, rule.trigger, tx.now_ms):
        draft.add([fault])
    return Checked(draft, resolution)


def lack_of_slots(row: AutomationRow | None, trigger: Trigger, now_ms: int) -> Diagnostic | None:
    """Only a new trigger needs a slot to come."""
    is_new = row is None or row.removed or not row.has_trigger(trigger)
    return no_slot_left(trigger, now_ms) if is_new else None


async def _silences(call: Call, rule: Rule) -> list[Diagnostic]:
    """What would keep it from ever firing, or from telling anyone, with no error to show."""
    found, trigger = [], rule.trigger
    if rule.notify and not await asyncio.to_thread(find_spec, "apprise"):
        found.append(warning("dependency_unavailable", "automation.notify", INSTALL))
    found += await asyncio.to_thread(_without_chromium, rule, call.context.settings.rendering)
    if why := rule.policy.hold_on_failure and _why_not_held(rule, call.context.settings):
        found.append(warning("not_held", "automation.policy.holdOnFailure", why))
    if isinstance(trigger, EventTrigger) and trigger.event == FINISHED and "key" in trigger.match:
        async with call.context.store.read() as tx:
            try:
                followed = await find(tx, trigger.match["key"])
                found += _never_ends_so(followed, trigger.match.get("cause"))
            except AutomationError as absent:
                found.append(warning("unknown_key", "automation.trigger.match.key", absent.message))
    return found


def _why_not_held(rule: Rule, settings: Settings) -> str | None:
    if rule.executor:
        return f"A kernel on {rule.executor} cannot be held, only one on the server's own host."
    if rule.action.type not in ("notebook.run", "workflow.start"):
        return "Only a notebook has a kernel to hold. Remove this."
    if not settings.max_held_kernels:
        return "This server holds no kernels: its max_held_kernels is 0."
    if duration_ms(rule.policy.hold_on_failure or "0s") > settings.max_hold_ms:
        return f"This server holds a kernel for at most {settings.max_hold_ms / 3_600_000:g} h."
    return None


def _without_chromium(rule: Rule, rendering: Rendering) -> list[Diagnostic]:
    lacks, instead = {}, "and the report will be attached as HTML."
    for index, notify in enumerate(rule.notify):
        place = f"automation.notify.{index}"
        if notify.body:
            lacks[f"{place}.body"] = f"Interactive charts and formulas get no picture, {instead}"
        if "pdf" in notify.files and not rule.executor:
            lacks[f"{place}.attach"] = f"No PDF will be made, {instead}"
    if "pdf" in getattr(rule.action, "formats", ()) and not rule.executor:
        lacks["automation.action.formats"] = "The report will be saved as HTML, not as a PDF."
    try:
        if lacks:
            find_chromium(rendering["chromium"])
    except ChromiumError as absent:
        return [
            warning("dependency_unavailable", p, f"{lack} {absent}") for p, lack in lacks.items()
        ]
    return []


def _never_ends_so(followed: AutomationRow, cause: str | None) -> list[Diagnostic]:
    is_scheduled = followed.next_due_ms is not None or followed.completed
    if {"schedule": is_scheduled, "event": followed.event}.get(cause or "", True):
        return []
    message = f"The trigger of {quoted(followed.key)} is no {cause}. Check which cause you meant."
    return [warning("unlikely_match", "automation.trigger.match.cause", message)]


def _watch_faults(root: Path, glob: str, match: dict[str, str]) -> list[Diagnostic]:
    found: list[Diagnostic] = []
    with suppress(AutomationError):  # A glob with too many choices has its diagnostic already.
        found += obstacles(root, glob)
        if (wanted := match.get("absolutePath")) is not None:
            path = wanted.removeprefix(os.path.join(root, "")).replace(os.sep, "/")
            if not (would_match(glob, path) and match.items() <= fields_of(root, path).items()):
                message = f"No file that this finds in {root} is {quoted(wanted)}. Match its path."
                found.append(unmatched("absolutePath", message))
    return found


async def check_rule(
    call: Call, rule: Rule, unsaved: Sequence[Frozen] = (), prompt_text: str | None = None
) -> Resolution:
    if call.asker.via == "agent" and isinstance(rule.action, ToolAction):
        # Every other path is held to the workspace for people too.
        root, cwd = call.context.workspace.root, rule.action.cwd
        if not Path(await asyncio.to_thread(os.path.realpath, cwd)).is_relative_to(root):
            message = f"{quoted(cwd)} is outside the workspace. Choose a folder in {root}."
            return refused("forbidden", "cwd", message)
    now_ms = call.context.clock()
    channels: Mapping[str, str] = await known_channels(call.context) if rule.notify else {}
    inputs = RunInputs.to_any_run(rule, now_ms).inputs(rule, now_ms, None)
    prompt = None if prompt_text is None else {"message": prompt_text}
    resolution = await resolve_rule(call.context, rule, inputs, unsaved, prompt)
    resolution.diagnostics.extend(
        error("dependency_unavailable", f"automation.notify.{index}.channel", problem)
        for index, notify in enumerate(rule.notify)
        if (problem := unknown_channel(channels, notify.channel))
    )
    resolution.diagnostics.extend(await asyncio.to_thread(lambda: [*doubts(rule, now_ms)]))
    resolution.diagnostics.extend(await limit_faults(call.context, rule))
    if any(notify.to for notify in rule.notify):
        resolution.diagnostics.extend(await asyncio.to_thread(_misaddressed, rule, channels))
    trigger, root = rule.trigger, call.context.workspace.root
    if isinstance(trigger, EventTrigger) and trigger.event == FILE_CHANGED and trigger.glob:
        look = partial(_watch_faults, root, trigger.glob, trigger.match)
        resolution.diagnostics.extend(await in_own_thread(look))
    return resolution


def _misaddressed(rule: Rule, channels: Mapping[str, str]) -> list[Diagnostic]:
    found = []
    for index, notify in enumerate(rule.notify):
        with suppress(LookupError):  # That is told elsewhere.
            if notify.to and not is_mail(open_channel(channels, notify.channel)[0]):
                message = f"The channel {notify.channel} is not mail. Remove to, or choose another."
                found.append(error("invalid_definition", f"automation.notify.{index}.to", message))
    return found


async def _check_with_preflight(call: Call, request: params.Validate) -> Checked:
    checked = await check(call, request.definition, request.definition_yaml, request.prompt)
    if checked.resolution:
        workspace, may_execute = call.context.workspace, await call.may_execute()
        found = await asyncio.to_thread(
            foresee, checked.resolution, workspace, may_execute=may_execute
        )
        checked.draft.add(found)
    return checked


async def validate(call: Call, request: params.Validate) -> records.Validation:
    return records.Validation(**(await _check_with_preflight(call, request)).validation())


async def preview(call: Call, request: params.Preview) -> records.Preview:
    checked = await _check_with_preflight(call, request)
    if checked.draft.declaration is None or checked.resolution is None:
        return records.Preview(**checked.validation())
    rule = checked.draft.declaration.automation
    async with call.context.store.read() as tx:
        row = await automations.get(tx, rule.key)
    after_ms = tx.now_ms if request.after_ms is None else request.after_ms
    anchor_ms, last_success_ms = after_ms, None
    if row and not row.removed:  # Show what would happen to the automation as it stands.
        last_success_ms = row.last_success_ms
        if row.has_trigger(rule.trigger):
            anchor_ms = row.anchor_ms
    calendar = calendar_of(rule.trigger, anchor_ms)
    wanted = islice(calendar.slots_after(after_ms), request.count) if calendar else ()
    slots = await asyncio.to_thread(list[int], wanted)
    spans = [(after_ms, slot) for slot in slots[-1:]]
    holidays = await asyncio.to_thread(passed_over, Counter(filter(None, [calendar])), spans)
    sample, matches = request.sample_event, None
    given = RunInputs(slots[0] if slots else after_ms, {}, None)
    if sample is not None:
        if not isinstance(rule.trigger, EventTrigger):
            raise AutomationError(
                "invalid_request", "sampleEvent: This trigger has no events. Leave it out."
            )
        matches = True
        if rule.trigger.glob and "path" in sample:
            sample = fields_of(call.context.workspace.root, sample["path"]) | sample
            matches = would_match(rule.trigger.glob, sample["path"])
        given, matches = (
            given._replace(event_fields=sample),
            matches and rule.trigger.matches(sample),
        )
        checked.draft.add(
            each.model_copy(update={"severity": "warning"}) for each in given.lacks(rule)
        )
    return records.Preview(
        **checked.validation(),
        target=checked.resolution.target,
        description=describe(rule.trigger),
        upcoming=[
            records.Slot(scheduled_at_ms=ms, scheduled_at=local_time(ms, rule.timezone).isoformat())
            for ms in slots
        ],
        holidays=holidays,
        resolved_inputs=given.inputs(rule, anchor_ms, last_success_ms),
        matches=matches,
    )
