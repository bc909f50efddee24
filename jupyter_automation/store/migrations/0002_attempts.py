"""The part of this migration that reads JSON, which each database's SQL does differently."""

import json
from contextlib import suppress
from typing import Any

from ..transaction import Connection

_EARLIER = """
    INSERT INTO attempts (
        workspace_id, attempt_id, occurrence_id, key, number, queued_at_ms, step_id, item, repeat,
        status, reason, summary, false_starts, started_at_ms, finished_at_ms, files, report, detail
    ) SELECT
        workspace_id, :id, occurrence_id, key, :attempt, queued_at_ms, '', 0, 0, :status, :reason,
        :summary, 0, :startedAtMs, :finishedAtMs, {} FROM attempts WHERE attempt_id = :last
"""
_EMPTY_IF_KEPT = "CASE WHEN files IS NOT NULL THEN '{}' END"
_SOME = """
    SELECT occurrence_id, attempt_id, number, status, detail FROM attempts
    WHERE step_id = '' AND detail IS NOT NULL AND (number > 1 OR detail LIKE :warned)
"""


async def finish(connection: Connection) -> None:
    for *row, text in await connection.fetch(_SOME, {"warned": '%"warnings":["%'}):
        with suppress(ValueError):  # One damaged value must not keep the store shut.
            await _spread(connection, json.loads(text), *row)


async def _spread(
    connection: Connection, detail: Any, occurrence: str, last: str, number: int, status: str
) -> None:
    """Earlier attempts were a list in the last one's detail."""
    ended, newest = detail.get("attempts", []), last
    for each in (each for each in ended if each["attempt"] < number):
        # Until a retry began, the occurrence went on holding the result of the attempt before.
        owns_result = each is ended[-1] and status != "running"
        rest = "files, report, detail" if owns_result else f"{_EMPTY_IF_KEPT}, :report, NULL"
        report = json.dumps({"output_path": each["outputPath"], "usage": each["usage"]})
        row = each | {"id": f"{occurrence}.{each['attempt']}", "last": last, "report": report}
        await connection.fetch(_EARLIER.format(rest), row)
        if owns_result:
            newest = row["id"]
            await connection.fetch("DELETE FROM attempts WHERE attempt_id = :last", row)
    await connection.fetch(
        "UPDATE occurrences SET attempt_id = :id, warning_count = :count WHERE occurrence_id = :of",
        {"id": newest, "count": len(detail.get("warnings", [])), "of": occurrence},
    )
