"""Everything that follows from how an attempt ended, in one transaction."""

from contextlib import suppress

from pydantic.alias_generators import to_camel

from ..exchange.messages import Result
from ..model.declaration import NotifyEvent, Policy
from ..model.durations import duration_ms
from ..model.json_values import JsonObject, compact
from ..model.records import Attempt, Usage
from ..store import automations, occurrences
from ..store.automations import AutomationRow
from ..store.claims import Claimable
from ..store.occurrences import OccurrenceRow
from ..store.transaction import Transaction
from . import changes, events, metrics, notices
from .context import Settings
from .ledger import account_for_slots

REMOVED = "Cancelled: the automation was removed"
MAX_ANSWER_CHARACTERS = 4000
FAILURES = ("failed", "timed_out", "outcome_unknown")
_IN_REPORT = (
    "progress",
    "error",
    "outputs",
    "output_path",
    "format_paths",
    "kernel_start",
    "peak_memory_bytes",
    "usage",
)
_IN_DETAIL = ("traceback", "logs", "warnings", "cell_timings", "prompt")


def attempt_of(occurrence: Claimable, result: Result, now_ms: int) -> Attempt:
    started_ms = occurrence.started_at_ms
    has_duration = started_ms is not None and "elapsed_ms" in result
    return Attempt(
        attempt=occurrence.attempt,
        status=result["status"],
        reason=result.get("reason"),
        summary=result["summary"],
        started_at_ms=started_ms,
        finished_at_ms=(started_ms or 0) + result["elapsed_ms"] if has_duration else now_ms,
        output_path=result.get("output_path"),
        usage=Usage(**result["usage"]) if "usage" in result else None,
    )


def close(occurrence: Claimable, result: Result, now_ms: int) -> Attempt:
    attempt = attempt_of(occurrence, result, now_ms)
    occurrence.status, occurrence.reason = attempt.status, attempt.reason
    occurrence.summary, occurrence.finished_at_ms = attempt.summary, attempt.finished_at_ms
    return attempt


def queue_again(occurrence: OccurrenceRow) -> None:
    occurrence.attempt, occurrence.false_starts = occurrence.attempt + 1, 0
    occurrence.status, occurrence.reason, occurrence.claim = "queued", None, None
    occurrence.started_at_ms = occurrence.finished_at_ms = occurrence.cancel_requested_ms = None


async def settle(
    tx: Transaction, settings: Settings, occurrence: OccurrenceRow, result: Result
) -> None:
    attempt = close(occurrence, result, tx.now_ms)
    metrics.ended(tx, attempt)
    target = occurrence.read_report().get("target")
    occurrence.report = compact({"target": target, **_picked(result, _IN_REPORT)})
    if files := occurrence.read_files() | result.get("files", {}):
        occurrence.files = compact(files)
    earlier = await occurrences.detail(tx, occurrence)
    detail = {
        "inputs": earlier.get("inputs", {}),
        "attempts": [*earlier.get("attempts", []), attempt.to_wire()],
        "warnings": [],
        "files": result.get("saved_files", []),
        **_picked(result, _IN_DETAIL),
    }
    row = await automations.get(tx, occurrence.key)
    is_a_run = occurrence.follow_up is None  # A chat about a run is news to nobody else.
    if is_a_run and row and row.activation_id == occurrence.activation_id and not row.removed:
        await _Consequences(tx, settings, row, occurrence, result, detail).apply()
    occurrence.warning_count = len(detail["warnings"])
    await occurrences.save(tx, occurrence)
    await occurrences.save_detail(tx, occurrence, detail)
    if occurrence.status != "queued":
        await _publish_if_executed(tx, settings, occurrence)


async def cancel_queued(
    tx: Transaction, settings: Settings, rows: list[OccurrenceRow], summary: str
) -> None:
    for row in rows:
        close(row, {"status": "cancelled", "summary": summary}, tx.now_ms)
    await occurrences.save(tx, *rows)
    for row in rows:
        await _publish_if_executed(tx, settings, row)


async def _publish_if_executed(tx: Transaction, settings: Settings, ended: OccurrenceRow) -> None:
    """One that ends as it waits for a retry has executed too."""
    has_begun = ended.started_at_ms is not None
    if not has_begun and ended.attempt > 1:
        attempts = (await occurrences.detail(tx, ended)).get("attempts", [])
        has_begun = any(each["startedAtMs"] is not None for each in attempts)
    if has_begun and ended.follow_up is None:
        await events.publish(tx, settings, events.finished(ended))


def _picked(result: Result, names: tuple[str, ...]) -> JsonObject:
    return {to_camel(name): value for name, value in result.items() if name in names}


class _Consequences:
    """What an ending means for an automation that is still in the same activation."""

    def __init__(
        self,
        tx: Transaction,
        settings: Settings,
        row: AutomationRow,
        occurrence: OccurrenceRow,
        result: Result,
        detail: JsonObject,
    ) -> None:
        self._tx, self._settings, self._row = tx, settings, row
        self._occurrence, self._result, self._detail = occurrence, result, detail
        release = occurrence.read_report().get("target") or {}
        self._snapshot = {
            **result.get("snapshot", {}),
            "inputs": detail["inputs"],
            "release": release.get("version") or release.get("revision"),
            **(
                {"model": release["model"], "prompt": result["prompt"]}
                if "prompt" in result
                else {}
            ),
        }
        self._policy = Policy()
        with suppress(ValueError):
            self._policy = row.rule.policy

    async def apply(self) -> None:
        status = self._occurrence.status
        if self._result.get("pause"):
            await self._pause("The notebook paused its own automation.", is_news=False)
        if status == "succeeded":
            await self._succeed()
        elif status in FAILURES:
            changed = await self._compare_with_last_success()
            if not self._queue_retry():
                await self._fail(changed)
        await automations.save(self._tx, self._row)

    async def _succeed(self) -> None:
        row, occurrence = self._row, self._occurrence
        is_ordinary = occurrence.one_off_inputs is None and occurrence.cause != "backfill"
        if is_ordinary:
            row.last_success_ms = max(row.last_success_ms or 0, occurrence.scheduled_at_ms)
        if "state" in self._result:
            if not is_ordinary:
                why = (
                    "the run had one-off inputs"
                    if occurrence.one_off_inputs
                    else "it is a backfill"
                )
                self._detail["warnings"].append(f"State was not saved: {why}.")
            elif row.state_version != occurrence.state_version:
                self._detail["warnings"].append("State was not saved: a checkpoint is newer.")
            else:
                row.state_version += 1
                await automations.save_document(self._tx, row.key, "state", self._result["state"])
        snapshot = {**self._snapshot, "occurrence_id": occurrence.occurrence_id}
        await automations.save_document(self._tx, row.key, "last_success", snapshot)
        if row.failures:
            await self._announce(
                ["recovered", "succeeded"],
                f"Failures before this: {row.failures}.\n\n{self._answer()}".strip(),
            )
        else:
            await self._announce(["succeeded"], self._answer())
        row.failures = row.failures_at_resume = 0

    def _answer(self) -> str:
        """What a prompt found is the news itself."""
        text = str(self._result["outputs"]["text"]).strip() if "prompt" in self._result else ""
        return "" if text == self._occurrence.summary else text[:MAX_ANSWER_CHARACTERS]

    async def _compare_with_last_success(self) -> list[str]:
        before = await automations.document(self._tx, self._row.key, "last_success")
        if not before or not (
            self._snapshot.keys() & {"cells", "prompt"} or self._snapshot["release"]
        ):
            return []
        found = changes.compare(before, self._snapshot)
        self._detail["comparedWith"] = before["occurrence_id"]
        self._detail["changes"] = [change.to_wire() for change in found]
        return [change.summary for change in found]

    def _queue_retry(self) -> bool:
        occurrence, retry = self._occurrence, self._policy.retry
        is_unwanted = occurrence.status == "outcome_unknown" or occurrence.cancel_requested_ms
        if is_unwanted or not retry or occurrence.attempt >= retry.attempts:
            return False
        delay_ms = duration_ms(retry.delay) * 2 ** (occurrence.attempt - 1)
        ended_ms = min(occurrence.finished_at_ms or 0, self._tx.now_ms)
        occurrence.summary = (
            f"Waiting to retry after attempt {occurrence.attempt} of {retry.attempts}: "
            f"{occurrence.summary}"
        )
        occurrence.not_before_ms = ended_ms + delay_ms
        queue_again(occurrence)
        return True

    async def _fail(self, changed: list[str]) -> None:
        row, policy = self._row, self._policy
        row.failures += 1
        remarks = f"Since the last success: {'; '.join(changed[:10])}." if changed else ""
        await self._announce(["failed"], remarks)
        streak = row.failures - row.failures_at_resume
        on_unknown = policy.on_unknown_outcome or (
            "pause" if self._result.get("was_a_tool") else ""
        )
        if self._occurrence.status == "outcome_unknown" and on_unknown == "pause":
            row.attention_id = self._occurrence.occurrence_id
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
            await account_for_slots(self._tx, self._settings, self._row)
        self._row.paused = why
        if is_news:
            await self._announce(["blocked"], why)

    async def _announce(self, events: list[NotifyEvent], remarks: str) -> None:
        await notices.announce(
            self._tx, self._settings, self._row, events, self._occurrence, remarks
        )
