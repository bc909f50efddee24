"""Keeps `dependency_blocked` in step with what is installed and saved now."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, Self

from pydantic import ValidationError

from ..actions.resolution import Occasion, Request, Resolution, refused, resolve
from ..exchange.threads import in_own_thread
from ..model.declaration import Declaration, Rule
from ..model.diagnostics import Diagnostic, error, explain
from ..model.errors import quoted, suggestion
from ..model.events import OUTPUTS, is_output
from ..model.json_values import JsonObject
from ..model.releases import Catalog, Frozen
from ..store import automations, releases
from ..store.automations import AutomationRow
from ..store.transaction import Transaction
from ..timing.inputs import declared_inputs, fields_of_any_event
from .context import Context, Settings
from .notifications import compose
from .site.limits import one_too_many

SECOND_LOOK_SECONDS = 0.3  # Jupyter saves in place, so a first look may find a file torn.


def unreadable_message(failure: Exception) -> str:
    is_invalid = isinstance(failure, ValidationError)
    cause = explain(failure, Declaration, "")[0] if is_invalid else f"{failure}."  # type: ignore[arg-type]
    return f"The stored declaration no longer loads: {cause} Apply a corrected one."


class RunInputs(NamedTuple):
    """What one occurrence adds to the declared inputs."""

    slot_ms: int
    one_off: JsonObject
    event_fields: JsonObject | None
    message: JsonObject | None = None  # As in `Request`.
    earlier_success_ms: int | None = None  # The last before it, if one has followed.
    settled: JsonObject | None = None  # All of its inputs, if a held kernel has them already.

    @classmethod
    def to_any_run(cls, rule: Rule, now_ms: int) -> Self:
        return cls(now_ms, {}, fields_of_any_event(rule, now_ms))

    def inputs(self, rule: Rule, anchor_ms: int, last_success_ms: int | None) -> JsonObject:
        fields = self.event_fields or {}
        declared = declared_inputs(rule, self.slot_ms, anchor_ms, last_success_ms, fields)
        return declared | self.one_off

    def inputs_for(self, row: AutomationRow) -> JsonObject:
        if self.settled is not None:
            return self.settled
        # A later success would turn the range "since the last success" upside down.
        is_later = (row.last_success_ms or 0) > self.slot_ms
        success_ms = self.earlier_success_ms if is_later else row.last_success_ms
        return self.inputs(row.rule, row.anchor_ms, success_ms)

    def lacks(self, rule: Rule) -> list[Diagnostic]:
        fields = self.event_fields

        def why(field: str) -> str:
            if is_output(getattr(rule.trigger, "event", None), field):
                name = quoted(field.removeprefix(OUTPUTS))
                return f"The run that it follows recorded no {name}. Record it there."
            return f"The event has no field {quoted(field)}. {suggestion(field, fields or {})}"

        return [
            error("invalid_event_mapping", f"automation.action.eventInputs.{name}", why(field))
            for name, field in rule.action.event_inputs.items()
            if fields is not None and field not in fields
        ]


def unknown_executor(context: Context, name: str | None) -> str | None:
    if name is None or name in context.executors:
        return None
    return (
        f"No executor is called {quoted(name)}. {suggestion(name, context.executors)} "
        "Executors are set in AutomationApp.executors."
    )


async def resolve_rule(
    context: Context,
    rule: Rule,
    inputs: JsonObject,
    unsaved: Sequence[Frozen] = (),
    message: JsonObject | None = None,
    pack_key: str | None = None,
    occasion: Occasion = "request",
) -> Resolution:
    if problem := context.workspace.unsupported:
        return refused("dependency_unavailable", "", problem)
    if problem := unknown_executor(context, rule.executor):
        return refused("dependency_unavailable", "executor", problem)
    workspace = replace(context.workspace, executor=rule.executor)
    catalog, wanted = Catalog(), rule.action.releases()
    while True:  # Which tools a manifest uses is known only once it has been read.
        if wanted:
            async with context.store.read() as tx:
                catalog = await releases.gather(tx, wanted, unsaved, pack_key)
        request = Request(workspace, catalog, inputs, rule.key, message, occasion)
        # A fetch may hang for minutes.
        if not (resolution := await in_own_thread(partial(resolve, rule.action, request))).wanted:
            return resolution
        wanted += resolution.wanted


async def resolve_stored(
    context: Context,
    row: AutomationRow,
    given: RunInputs | None = None,
    occasion: Occasion = "glance",
) -> Resolution:
    """With nothing given: whether the automation can run at all."""
    try:
        given = given or RunInputs.to_any_run(row.rule, context.clock())
        inputs = given.inputs_for(row)
    except ValueError as failure:
        return Resolution([error("dependency_unavailable", "", unreadable_message(failure))])
    if context.settings.site.limits.max_automations is not None and not row.removed:
        async with context.store.read() as tx:
            if problem := await one_too_many(tx, row.key, context.settings.site.limits):
                return Resolution([error("forbidden", "", problem)])
    if lacking := given.lacks(row.rule):
        return Resolution(lacking)
    return await resolve_rule(context, row.rule, inputs, (), given.message, row.pack_key, occasion)


async def set_blocked(
    tx: Transaction, settings: Settings, row: AutomationRow, problem: str | None
) -> None:
    if problem and not row.blocked:
        await compose.announce(tx, settings, row, ["blocked"], None, problem)
    row.blocked = problem
    if problem is None:
        row.unreadable = 0
    await automations.save(tx, row)


async def recheck(
    context: Context, row: AutomationRow, occasion: Occasion = "glance"
) -> tuple[AutomationRow, Resolution]:
    resolution = await resolve_stored(context, row, occasion=occasion)
    # What has no more to do may lose its notebook, and that is no news.
    is_idle = row.removed or (row.completed and not row.blocked)
    if resolution.problem != row.blocked and not is_idle:
        async with context.store.write() as tx:
            current = await automations.get(tx, row.key)
            if current and current.revision_id == row.revision_id and not current.removed:
                await set_blocked(tx, context.settings, row := current, resolution.problem)
    return row, resolution


async def unblock_listeners(context: Context, event: str) -> None:
    """Before that event, so that none is skipped for a fault that has since been mended."""
    async with context.store.read() as tx:
        rows = await automations.blocked(tx)
    for row in rows:
        if row.event == event:
            await recheck(context, row)
