"""Rows as users see them."""

import json
from contextlib import suppress

from ..exchange.folder import AttemptFolder
from ..model import records
from ..model.json_values import JsonObject
from ..store.automations import AutomationRow
from ..store.claims import Claimable
from ..store.occurrences import OccurrenceRow
from ..store.steps import StepRow
from ..timing.words import describe


def guards(row: AutomationRow) -> JsonObject:
    return {
        "key": row.key,
        "activation_id": row.activation_id,
        "revision_id": row.revision_id,
        "content_hash": row.content_hash,
        "state_version": row.state_version,
        "effective_status": row.status,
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
        "next_due_at_ms": None if row.paused or row.disabled else row.next_due_ms,
        "failures": row.failures,
        "attention": attention,
        "last_occurrence": last and occurrence(last),
    }


def occurrence(row: OccurrenceRow, detail: JsonObject | None = None) -> records.Occurrence:
    if detail and row.files is None:
        detail = detail | {"files": []}
    fields = definition_of(row.report) | vars(row) | {"detail": detail}
    fields["event"] = definition_of(row.event) or None
    fields["continues"] = definition_of(row.follow_up).get("occurrenceId")
    fields["rehearsal"] = bool(row.rehearsal)
    fields["cancel_requested"] = row.cancel_requested_ms is not None
    if row.skipped_count:
        span = {
            "count": row.skipped_count,
            "fromMs": row.scheduled_at_ms,
            "toMs": row.skipped_to_ms,
        }
        fields["skipped"] = span
    return records.Occurrence.model_validate(fields | _live(row))


def step(row: StepRow, *, has_files: bool) -> records.Step:
    fields = definition_of(row.result) | vars(row) | {"id": row.step_id, "needs": row.read_needs()}
    fields["files"] = fields.get("saved_files", []) if has_files else []
    if not has_files:
        fields |= {"output_path": None, "format_paths": {}}
    return records.Step.model_validate(fields | _live(row))


def _live(row: Claimable) -> JsonObject:
    """Progress lives in the folder, so that a run costs no writes."""
    with suppress(OSError):
        if row.status != "running" or not row.claim:
            return {}
        folder = AttemptFolder(row.claim)
        if now := folder.progress():
            return {"progress": now, "summary": f"Running cell {now['cell']} of {now['cells']}"}
        if usage := folder.usage():
            tokens = usage["input_tokens"] + usage["output_tokens"]
            return {"usage": usage, "summary": f"Running: {tokens:,} tokens so far"}
        if row.executor and folder.is_waiting():
            return {"summary": f"Waiting for a worker of {row.executor}"}
    return {}
