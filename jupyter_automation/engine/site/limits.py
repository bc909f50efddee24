"""Where a declaration goes beyond the site's limits, and how a stored one is held to them."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from ...exchange.messages import Job, Result
from ...model.declaration import CronTrigger, IntervalTrigger, Rule, Trigger
from ...model.durations import duration_ms
from ...model.projects import size_in_bytes
from ...model.site import SiteLimits
from ...store import usage
from ...store.automations import AutomationRow
from ...store.transaction import Transaction
from ...timing.slots import calendar_of
from .rules import SiteRules

SLOTS_COMPARED = 1500  # More than a day of every minute, and four years of every day.


class Excess(NamedTuple):
    path: str
    value: object  # As declared, to tell whether a new declaration changes it.
    cause: str
    remedy: str
    effect: str  # On one that is already stored.

    @property
    def note(self) -> str:
        return f"{self.cause} {self.effect}"


def excesses(rule: Rule, limits: SiteLimits, now_ms: int) -> Iterator[Excess]:
    if is_too_frequent(rule.trigger, limits, now_ms):
        yield Excess(
            "automation.trigger",
            rule.trigger,
            f"Its slots are closer than the limit min_interval, {limits.min_interval}.",
            "Run it less often",
            "Those that come too soon are skipped.",
        )
    seconds = rule.action.timeout_seconds
    is_chosen = seconds != type(rule.action).model_fields["timeout_seconds"].default
    if seconds and is_chosen and seconds > held_seconds(seconds, limits):
        yield Excess(
            "automation.action.timeoutSeconds",
            seconds,
            f"Its timeout is over the limit max_run, {limits.max_run}.",
            f"Give at most {held_seconds(seconds, limits)} seconds",
            "A run is ended at the limit.",
        )
    memory = getattr(getattr(rule.action, "resources", None), "memory", None)
    if memory and limits.max_memory and size_in_bytes(memory) > size_in_bytes(limits.max_memory):
        yield Excess(
            "automation.action.resources.memory",
            memory,
            f"Its memory is over the limit max_memory, {limits.max_memory}.",
            "Ask for less",
            "A run is ended at the limit.",
        )


def notes_on(row: AutomationRow, limits: SiteLimits) -> list[str]:
    rule = None if row.removed else row.readable_rule
    return [each.note for each in excesses(rule, limits, row.anchor_ms)] if rule else []


def is_too_frequent(trigger: Trigger, limits: SiteLimits, from_ms: int) -> bool:
    if not limits.min_interval:
        return False
    if isinstance(trigger, CronTrigger):
        # By the wall clock, or a daily schedule would break a limit of 1d as the clocks change.
        plain = trigger.model_copy(update={"timezone": "UTC", "start": None, "end": None})
        return _has_gap_below(plain.model_dump_json(), limits.min_interval_ms, from_ms)
    if isinstance(trigger, IntervalTrigger):
        return duration_ms(trigger.every) < limits.min_interval_ms
    return False


@lru_cache(maxsize=1024)
def _has_gap_below(cron: str, least_ms: int, from_ms: int) -> bool:
    calendar = calendar_of(CronTrigger.model_validate_json(cron), from_ms)
    slots = calendar.slots_after(from_ms) if calendar else iter(())
    for earlier, later in pairwise(islice(slots, SLOTS_COMPARED)):
        if later - earlier < least_ms:
            return True
        if later - from_ms > duration_ms("800d"):
            break
    return False


async def next_allowed_ms(tx: Transaction, row: AutomationRow, limits: SiteLimits) -> int:
    """Slots before this come too soon after the last one that ran."""
    rule = row.readable_rule if limits.min_interval else None
    if not rule or not is_too_frequent(rule.trigger, limits, row.anchor_ms):
        return 0
    last_ms = await usage.last_slot_run_ms(tx, row.key)
    return 0 if last_ms is None else last_ms + limits.min_interval_ms


async def one_too_many(tx: Transaction, key: str, limits: SiteLimits) -> str | None:
    """The oldest automations keep their places."""
    most = limits.max_automations
    if most is None or await usage.older_automations(tx, key) < most:
        return None
    return f"It is beyond the limit max_automations, {most}. Remove it, or an older one."


def held_seconds(seconds: int, limits: SiteLimits) -> int:
    return min(seconds, duration_ms(limits.max_run) // 1000) if limits.max_run else seconds


def hold_memory(job: Job, limits: SiteLimits) -> None:
    if limits.max_memory:
        most, resources = size_in_bytes(limits.max_memory), job.setdefault("resources", {})
        resources["memory_bytes"] = min(most, resources.get("memory_bytes", most))


def remarks_on(result: Result, site: SiteRules) -> list[str]:
    """The site's part in an ending, of which a worker knows nothing."""
    limits = site.limits
    if result["status"] == "cancelled" and site.suspension:
        return [site.suspension.message]
    if result["status"] == "timed_out" and limits.max_run:
        return [f"No run may take longer than the limit max_run, {limits.max_run}."]
    if result.get("reason") == "out_of_memory" and limits.max_memory:
        return [f"No run may use more than the limit max_memory, {limits.max_memory}."]
    return []
