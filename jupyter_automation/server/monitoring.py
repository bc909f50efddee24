"""Keeps the gauges current, and records who changed what as Jupyter events."""

from jupyter_events import EventLogger

from ..engine import metrics
from ..engine.loop import Engine
from ..model.json_values import JsonObject
from ..model.records import UNFINISHED
from ..store import occurrences

SCHEMA_ID = "urn:jupyter-automation:change"
_FIELDS = {
    "action": "The operation.",
    "user": "Who asked: Jupyter's name for the user, or else the owner's.",
    "via": "`jupyter`, `local` (the owner's runtime file), `agent` or `workflow` (a step).",
    "owner": "Whose automations these are.",
    "workspace": "The server's root folder.",
    "clientRequestId": "The request's id.",
}
# Names and ids only: declarations, inputs, state and event fields may be confidential.
_SUBJECTS = {
    "key": "The automation, workflow or pack.",
    "activationId": "The automation's activation.",
    "revisionId": "Its revision afterwards.",
    "occurrenceId": "The occurrence that was queued, retried or cancelled.",
    "acknowledgeOccurrenceId": "The unknown outcome that was acknowledged.",
    "name": "The channel.",
    "toolId": "The user tool.",
    "version": "The workflow's version.",
    "revision": "The tool's revision.",
    "path": "The manifest that was read.",
    "event": "The event that was emitted.",
    "fromRoot": "The workspace that was taken over.",
}
_SCHEMA = {
    "$id": SCHEMA_ID,
    "version": "1",
    "title": "A change to automations",
    "description": "Emitted once for each request that was saved. A replay emits nothing.",
    "type": "object",
    "required": list(_FIELDS),
    "properties": {
        name: {"type": "string", "description": text}
        for name, text in (_FIELDS | _SUBJECTS).items()
    },
}


def record_changes(engine: Engine, logger: EventLogger) -> None:
    logger.register_event_schema(_SCHEMA)
    context = engine.context
    place = {"owner": context.settings.owner, "workspace": str(context.workspace.root)}

    def emit(facts: JsonObject) -> None:
        told = {k: v for k, v in facts.items() if k in _FIELDS | _SUBJECTS and isinstance(v, str)}
        logger.emit(schema_id=SCHEMA_ID, data=told | place)

    engine.on_change.append(emit)


def measure(engine: Engine) -> None:
    async def count() -> None:
        async with engine.context.store.read() as tx:
            for status in UNFINISHED:
                metrics.unfinished.labels(status).set(await occurrences.count(tx, status))

    metrics.last_tick.set_function(lambda: (engine.last_tick_ms or 0) / 1000)
    metrics.problems.set_function(lambda: len(engine.problems))
    engine.follow("Counting occurrences", count)
