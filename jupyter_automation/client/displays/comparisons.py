"""The tables of a comparison. The other run is on the left, as what came before."""

from collections.abc import Iterator
from datetime import timedelta
from html import escape
from typing import Any, get_args

from ...model.comparison import Aspect, Comparison, Difference
from ...model.records import Occurrence
from ..table import UNLIMITED, Row, Table, cell_text, html_text
from .base import moment, table_of
from .statuses import duration_of, status_in_words

SIDES = ("other run", "this run")
_TINTS = {"+": "#2a42", "-": "#d332"}
_PLAIN = "text-align:left;vertical-align:top"


def differences_of(found: Comparison) -> Iterator[tuple[str, Difference]]:
    if found.commit:
        yield "commit", found.commit
    for aspect in get_args(Aspect):
        yield from ((aspect, each) for each in getattr(found, aspect) or ())


def _seconds(duration_ms: int | None) -> str:
    if duration_ms is not None and duration_ms < 1000:
        return f"{duration_ms} ms"
    return "" if duration_ms is None else cell_text(timedelta(milliseconds=duration_ms))


def _table(rows: list[Row]) -> Table[Any]:
    columns = [name for name in rows[0] if any(row[name] for row in rows)]
    return Table(rows, rows, columns)


def _runs(found: Comparison) -> Table[Any]:
    def row(side: str, run: Occurrence) -> Row:
        return {
            "": side,
            "occurrence_id": run.occurrence_id,
            "scheduled_at": moment(run.scheduled_at_ms, run.timezone),
            "status": status_in_words(run),
            "duration": duration_of(run),
            "summary": run.summary,
        }

    return _table([*map(row, SIDES, (found.other, found.occurrence))])


def _times(found: Comparison) -> list[Table[Any]]:
    steps: list[Row] = [
        {
            "step": each.id,
            SIDES[0]: f"{each.other_status or ''} {_seconds(each.other_duration_ms)}".strip(),
            SIDES[1]: f"{each.status or ''} {_seconds(each.duration_ms)}".strip(),
        }
        for each in found.steps
    ]
    cells: list[Row] = [
        {
            "step": each.step,
            "cell": " → ".join(map(str, dict.fromkeys(filter(None, [each.other_cell, each.cell])))),
            SIDES[0]: _seconds(each.other_duration_ms),
            SIDES[1]: _seconds(each.duration_ms),
            "first line": each.first_line,
        }
        for each in found.cell_times
    ]
    return [_table(rows) for rows in (steps, cells) if rows]


class ComparisonTable(Table[Difference]):
    """A row for each difference. It shows itself between the two runs and their times."""

    def __init__(self, found: Comparison) -> None:
        pairs = list(differences_of(found))
        rows = [{"aspect": aspect, **vars(each)} for aspect, each in pairs]
        super().__init__([each for _, each in pairs], rows, ["aspect", *Difference.model_fields])
        self._found = found

    def _as_text(self, width: int = UNLIMITED, *, coloured: bool = False) -> str:
        lines = []
        for each in self._items:
            lines += [cell_text(each.summary)]
            for line in cell_text(each.diff).splitlines():
                colour = {"+": 32, "-": 31}.get(line[:1]) if coloured else None
                lines += [f"    \x1b[{colour}m{line}\x1b[0m" if colour else f"    {line}"]
        runs, *times = (
            each._as_text(width, coloured=coloured)
            for each in (_runs(self._found), *_times(self._found))
        )
        notes = "\n".join(map(cell_text, self._found.notes))
        return "\n\n".join(filter(None, [runs, "\n".join(lines), notes, *times]))

    def _repr_html_(self) -> str:
        rows = "".join(
            f'<tr><th style="{_PLAIN}">{aspect}</th>'
            f'<td style="{_PLAIN}">{html_text(each.summary)}{_diff_html(each.diff)}</td></tr>'
            for aspect, each in differences_of(self._found)
        )
        notes = "".join(f"<p>{html_text(note)}</p>" for note in self._found.notes)
        times = "".join(each._repr_html_() for each in _times(self._found))
        return (
            _runs(self._found)._repr_html_()
            + f"<table><tbody>{rows}</tbody></table>" * bool(rows)
            + notes
            + f"<details><summary>Times</summary>{times}</details>" * bool(times)
        )


def _diff_html(diff: str | None) -> str:
    lines = "".join(
        f'<div style="background:{_TINTS.get(line[:1], "none")}">{escape(line)}</div>'
        for line in cell_text(diff).splitlines()
    )
    style = "margin:4px 0;white-space:pre-wrap;background:none"
    return f'<pre style="{style}">{lines}</pre>' if lines else ""


table_of.register(Comparison, ComparisonTable)
