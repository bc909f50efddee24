"""Rows as users see them."""

import json
from contextlib import suppress

from ..model import records
from ..model.json_values import JsonObject
from ..store.attempts import AttemptRow
from ..store.automations import AutomationRow
from ..store.holds import HoldRow
from ..store.occurrences import OccurrenceRow
from ..timing.words import describe


def guards(row: AutomationRow) -> JsonObject:
    return {
        "key": row.key,
        "activation_id": row.activation_id,
        "revision_id": row.revision_id,
        "content_hash": row.content_hash,
        "state_version": row.state_version,
        "effective_status": row.effective_status,
    }


def acknowledgement(row: AutomationRow, *, changed: bool) -> records.Acknowledgement:
    return records.Acknowledgement(**guards(row), changed=changed)


def definition_of(text: str | None) -> JsonObject:
    """Even one that no longer loads, so that its owner can repair it."""
    with suppress(ValueError, TypeError):
        return dict(json.loads(text or ""))
    return {}


def summary(row: AutomationRow, last: OccurrenceRow | None) -> JsonObject:
    title, description = None, "Unreadable"
    with suppress(ValueError):
        title, description = row.rule.title, describe(row.rule.trigger)
    attention = row.attention_id and {
        "occurrence_id": row.attention_id,
        "reason": "outcome_unknown",
    }
    return guards(row) | {
        "title": title,
        "description": description,
        "status_message": None if row.removed else row.disabled or row.paused or row.blocked,
        "definition": definition_of(row.definition),
        "source": records.Source(type="pack" if row.pack_key else "local", pack=row.pack_key),
        "next_due_at_ms": row.next_due_ms if row.status == "active" else None,
        "failures": row.failures,
        "late": bool(row.late_position),
        "failed_checks": row.failed_checks,
        "attention": attention,
        "last_occurrence": last and occurrence(last),
    }


def occurrence(row: OccurrenceRow, detail: JsonObject | None = None) -> records.Occurrence:
    fields = attempt(row.last) if row.last else {}
    if not (row.last and row.last.number == row.attempt):  # It waits for the next.
        fields |= {"started_at_ms": None, "cancel_requested": False}
    summary = (
        fields["summary"]
        if row.last and row.last.claim and row.status == "running"
        else row.summary
    )
    fields |= vars(row) | {"detail": detail, "rehearsal": bool(row.rehearsal), "summary": summary}
    fields["event"] = definition_of(row.event) or None
    fields["one_off_inputs"] = definition_of(row.one_off_inputs) or None
    fields["retry_at_ms"] = row.not_before_ms if row.status == "queued" else None
    fields["continues"] = definition_of(row.follow_up).get("occurrenceId")
    fields["held"] = held(row.held[0]) if row.held and row.finished_at_ms else None
    if row.skipped_count:
        span = {"fromMs": row.scheduled_at_ms, "toMs": row.skipped_to_ms}
        fields["skipped"] = span | {"count": row.skipped_count}
    return records.Occurrence.model_validate(fields)


def held(row: HoldRow) -> records.Held:
    place = {"step": row.step_id or None, "item": row.item - 1 if row.item else None}
    return records.Held.model_validate(vars(row) | place)


def attempt(row: AttemptRow, detail: JsonObject | None = None) -> JsonObject:
    """The fields that an occurrence, its detail, a step and an attempt take from it."""
    report = {}
    with suppress(ValueError, TypeError):
        report = row.read_report()
    fields = report | (detail or {})
    if row.files is None:
        fields |= {"output_path": None, "format_paths": {}, "saved_files": []}
    fields |= vars(row) | {"attempt": row.number, "files": fields.get("saved_files", [])}
    fields["retry_at_ms"] = row.not_before_ms if row.status == "queued" else None
    return fields | {"cancel_requested": row.cancel_requested_ms is not None} | _live(row)


def _live(row: AttemptRow) -> JsonObject:
    """Progress lives in the folder, so that a run costs no writes."""
    with suppress(OSError):
        if row.status != "running" or not row.claim:
            return {}
        return _on_cluster(row) | _progress(row)
    return {}


def _progress(row: AttemptRow) -> JsonObject:
    if now := row.folder.progress():
        return {"progress": now, "summary": f"Running cell {now['cell']} of {now['cells']}"}
    if usage := row.folder.usage():
        tokens = usage["input_tokens"] + usage["output_tokens"]
        return {"usage": usage, "summary": f"Running: {tokens:,} tokens so far"}
    return row.folder.read("preparing") or {}


def _on_cluster(row: AttemptRow) -> JsonObject:
    if row.executor and row.folder.is_waiting():
        noted = row.folder.read("waiting")
        why = noted["why"] if noted else f"Waiting for a worker of {row.executor}"
        return {"summary": why, "in_cluster_queue": True}
    if row.executor and row.started_at_ms and (begun := row.folder.read("begun")):
        return {"started_at_ms": row.started_at_ms + begun["waited_ms"]}
    return {}
