"""The tables of a workflow's steps, and of a step's items."""

from collections.abc import Sequence
from typing import Any

from ...model import records
from ..table import Row, Table, Worded
from .base import MORE, table_of
from .projects import commit_columns, commit_in_words
from .statuses import duration_of, held_in_words, status_in_words


def _held_lines(parts: Sequence[records.Part]) -> list[str]:
    return [f"A kernel is held {held_in_words(each.held)}." for each in parts if each.held]


def inputs_of(run: records.Run) -> Row:
    """As they were read. The attribute of a client's `Occurrence` may ask the server."""
    return {f"inputs.{name}": value for name, value in vars(run)["inputs"].items()}


def _part_row(part: records.Part) -> Row:
    return {
        "status": Worded(part.status, status_in_words(part)),
        "duration": duration_of(part),
        "summary": part.summary,
        "attempt": part.attempt,
        "output_path": part.output_path,
        "warning_count": len(part.warnings),
        **commit_columns(part.target),
        **{f"outputs.{name}": value for name, value in part.outputs.items()},
        **inputs_of(part),
    }


def steps_table(steps: Sequence[records.Step]) -> Table[records.Step]:
    rows = [{"step": s.id, "needs": ", ".join(s.needs), **_part_row(s)} for s in steps]
    shown = ["step", "status", "duration", "attempt", "summary"]
    # Steps can differ: one may have a ref of its own, or be kept from before a retry.
    commits = {s.id: commit for s in steps if (commit := commit_in_words(s.target))}
    apart = [f"{step} ran at commit {each}." for step, each in commits.items()]
    notes = apart * (len({*commits.values()}) > 1) + _held_lines(steps)
    return Table(steps, rows, shown, "No steps.", note="\n".join(notes))


def items_table(items: Sequence[records.Item], note: str = "") -> Table[records.Item]:
    rows = [{"index": each.index, "item": each.name, **_part_row(each)} for each in items]
    shown = ["index", "item", "status", "duration", "attempt", "summary"]
    return Table(
        items, rows, shown, "No items.", note="\n".join([*_held_lines(items), note]).strip()
    )


@table_of.register
def _(page: records.ItemPage) -> Table[Any]:
    return items_table(page.items, MORE * bool(page.next_cursor))
