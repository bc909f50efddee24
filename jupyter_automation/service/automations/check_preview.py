"""`preview_checks`: how some checks would have judged the runs that there have been."""

import asyncio
from contextlib import suppress

from pydantic import ValidationError

from ...engine.runs import checks
from ...model import editing
from ...model.base import Sent
from ...model.checks import Checks, Values, judge
from ...model.diagnostics import Diagnostic, explain
from ...model.expressions import spell
from ...model.json_values import compact
from ...store import occurrences
from ...store.occurrences import OccurrenceRow
from ...store.transaction import Transaction
from ..request import Call, find

MAX_SHOWN_CHARACTERS = 200


class _Draft(Sent):
    checks: Checks


async def preview_checks(call: Call, request: editing.PreviewChecks) -> editing.ChecksPreview:
    async with call.context.store.read() as tx:
        rule = (await find(tx, request.key)).readable_rule
        runs = await _recent(tx, request.key, request.limit)
    wanted = (rule.checks if rule else None) or []
    faults: list[Diagnostic] = []
    try:
        if request.checks is not None:
            wanted = _Draft.model_validate({"checks": request.checks}).checks
    except ValidationError as failure:
        faults = explain(failure, _Draft, "invalid_definition")

    def judge_all() -> list[editing.CheckedRun]:
        return [
            editing.CheckedRun(**vars(row), checks=judge(wanted, values, previous))
            for row, values, previous in runs
        ]

    return editing.ChecksPreview(
        values=_readable(runs[0][1]) if runs else [],
        runs=[] if faults else await asyncio.to_thread(judge_all),
        diagnostics=faults,
    )


async def _recent(
    tx: Transaction, key: str, limit: int
) -> list[tuple[OccurrenceRow, Values, Values | None]]:
    found = []
    for row in reversed(await occurrences.checkable(tx, key, limit)):
        with suppress(ValueError, TypeError):  # A damaged one is left out.
            found.append(
                (row, await checks.values_of(tx, row), await checks.values_before(tx, row))
            )
    return found


def _readable(run: Values) -> list[editing.Readable]:
    named = {spell("outputs", *name.split(".", 1)): value for name, value in run.outputs.items()}
    named |= {"duration": run.duration}
    named |= {spell("inputs", name): value for name, value in run.inputs.items()}
    return [
        editing.Readable(name=name, value=value if is_short else None)
        for name, value in named.items()
        for is_short in [len(compact(value)) <= MAX_SHOWN_CHARACTERS]
    ]
