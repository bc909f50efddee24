"""What an ending means for an automation that is still in the same activation."""

import asyncio
from contextlib import suppress

from ...exchange.messages import Result
from ...model.declaration import Policy
from ...model.fields import NotifyEvent
from ...model.json_values import JsonObject
from ...model.records import FAILURES
from ...store import automations, occurrences
from ...store.automations import AutomationRow
from ...store.occurrences import OccurrenceRow
from ...store.transaction import Transaction
from ...timing.faults import uncovered_years
from ...timing.slots import calendar_of
from ..context import Settings
from ..holds.attempts import invitation
from ..notifications import compose
from ..triggers.schedules import record_slots
from . import checks, compare, facts, recency, retries

MAX_NEWS_CHARACTERS = 4000
MAX_WARNINGS = 5


class HealthUpdate:
    def __init__(
        self,
        tx: Transaction,
        settings: Settings,
        row: AutomationRow,
        occurrence: OccurrenceRow,
        detail: JsonObject,
    ) -> None:
        self._tx, self._settings, self._row = tx, settings, row
        self._occurrence, self._detail = occurrence, detail
        self._is_past = recency.is_past(row, occurrence)
        self._rule = row.readable_rule
        self._policy = self._rule.policy if self._rule else Policy()

    async def of(self, result: Result) -> None:
        row, occurrence = self._row, self._occurrence
        if occurrence.status in FAILURES:
            with suppress(ValueError, LookupError):  # A damaged success must not hide a failure.
                await self._compare_with_last_success()
        if occurrence.cause in ("schedule", "backfill") and self._rule:
            calendar = calendar_of(self._rule.trigger, row.anchor_ms)
            self._detail["warnings"] += uncovered_years(calendar, [occurrence.scheduled_at_ms])
        if occurrence.rehearsal:
            return
        is_a_slot = occurrence.status != "skipped" and not occurrence.one_off_inputs
        if (
            is_a_slot
            and occurrence.current.started_at_ms
            and recency.may_replace_latest(row, occurrence)
        ):
            row.latest_slot_ms = occurrence.scheduled_at_ms
        if "checks" in result and occurrence.is_ordinary and not self._is_past:
            row.failed_checks = occurrence.failed_checks if self._rule and self._rule.checks else 0
        if result.get("pause"):
            await self._pause("The notebook paused its own automation.", is_news=False)
        if occurrence.status == "succeeded":
            await self._succeed(result)
        elif occurrence.status in FAILURES and not self._queue_retry():
            await self._fail(result.get("needs_attention", False))
        await automations.save(self._tx, row)

    async def of_giving_up(self) -> None:
        await self._fail(needs_attention=False)
        await automations.save(self._tx, self._row)

    def _queue_retry(self) -> bool:
        occurrence = self._occurrence
        # A workflow's retry keeps the steps that succeeded, so it would judge the same values.
        is_futile = occurrence.reason == checks.REASON and occurrence.current.claim is None
        retry = None if is_futile or occurrence.read_continuing() else self._policy.retry
        return retries.queue_by_policy(occurrence, retry, self._tx.now_ms)

    async def _succeed(self, result: Result) -> None:
        row, occurrence = self._row, self._occurrence
        if "state" in result:
            if why := self._why_state_stays():
                self._detail["warnings"].append(f"State was not saved: {why}.")
            else:
                row.state_version += 1
                await automations.save_document(self._tx, row.key, "state", result["state"])
        if occurrence.is_ordinary:
            row.last_success_ms = max(row.last_success_ms or 0, occurrence.scheduled_at_ms)
            if occurrence.position > row.late_position:
                row.late_position = 0
        self._note_newest()
        if occurrence.failed_checks:
            await self._announce(["check_failed"])
        text = result.get("news", "")
        news = "" if text == occurrence.summary else text[:MAX_NEWS_CHARACTERS]
        if row.failures and recency.may_recover(row, occurrence):
            before = f"Failures before this: {row.failures}."
            await self._announce(["recovered", "succeeded"], before, news=news)
            row.failures, row.failures_at_resume, row.failing_inputs = 0, 0, None
        else:
            await self._announce(["succeeded"], news=news)

    def _why_state_stays(self) -> str | None:
        if self._occurrence.one_off_inputs:
            return "the run had one-off inputs"
        if self._occurrence.cause == "backfill":
            return "it is a backfill"
        if self._is_past and (self._row.last_success_ms or 0) >= self._occurrence.scheduled_at_ms:
            return "a newer run has succeeded"
        if self._row.state_version != self._occurrence.current.state_version:
            return "a checkpoint is newer"
        return None

    def _note_newest(self) -> None:
        if self._occurrence.is_ordinary:
            self._row.newest_position = max(self._row.newest_position, self._occurrence.position)

    async def _compare_with_last_success(self) -> None:
        if self._occurrence.current.started_at_ms is None:
            return
        if success := await occurrences.last_success(self._tx, self._row.key):
            before = await facts.of(self._tx, success, "the last success")
            after = await facts.of(self._tx, self._occurrence, "this run", self._detail)
            found = await asyncio.to_thread(compare.compare, before, after, compare.CAUSES)
            self._detail["compared_with"] = success.occurrence_id
            self._detail["changes"] = [each.to_wire() for each in compare.as_changes(found)]
            self._detail["change_notes"] = found.notes

    async def _fail(self, needs_attention: bool) -> None:
        row, occurrence, policy = self._row, self._occurrence, self._policy
        if not self._is_past:
            is_alike = not row.failures or row.failing_inputs == occurrence.one_off_inputs
            row.failing_inputs = occurrence.one_off_inputs if is_alike else None
            row.failures += 1
        self._note_newest()
        changed = "; ".join(each["summary"] for each in self._detail.get("changes", [])[:10])
        events: list[NotifyEvent] = ["check_failed"] if occurrence.failed_checks else []
        held = await invitation(self._tx, self._settings, occurrence)
        since = changed and f"Since the last success: {changed}."
        await self._announce([*events, "failed"], held, since)
        streak = 0 if self._is_past else row.failures - row.failures_at_resume
        on_unknown = policy.on_unknown_outcome or ("pause" if needs_attention else "")
        if occurrence.status == "outcome_unknown" and on_unknown == "pause":
            row.attention_id = occurrence.occurrence_id
            await self._pause(
                f"Nobody knows how occurrence {row.attention_id} ended. "
                "Check what it did, then resume and acknowledge it."
            )
        elif (
            policy.pause_after_failures and streak >= policy.pause_after_failures and not row.paused
        ):
            await self._pause(f"Paused after {streak} failures in a row. Repair it, then resume.")

    async def _pause(self, why: str, *, is_news: bool = True) -> None:
        if self._row.paused is None:  # Slots from before the pause are not the pause's.
            await occurrences.save(self._tx, self._occurrence)
            await record_slots(self._tx, self._settings, self._row)
        self._row.paused = why
        if is_news:
            await self._announce(["blocked"], why)

    async def _announce(self, events: list[NotifyEvent], *remarks: str, news: str = "") -> None:
        warnings = [f"Warning: {each}" for each in self._detail["warnings"]]
        if (more := len(warnings) - MAX_WARNINGS) > 0:
            warnings[MAX_WARNINGS:] = [f"And {more} more."]
        verdicts = self._occurrence.read_report().get("checks", [])
        failed = "\n".join(f"Check: {c['message']}" for c in verdicts if c["passed"] is False)
        text = "\n\n".join(filter(None, [failed, *remarks, news, "\n".join(warnings)]))
        detail = self._detail | {"news": news}
        await compose.announce(
            self._tx, self._settings, self._row, events, self._occurrence, text, detail
        )
