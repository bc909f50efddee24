"""Rows that show themselves in a notebook and in a terminal. Their text is never markup."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from html import escape
from io import StringIO
from typing import TYPE_CHECKING, Any, Generic, TypeVar, overload
from zoneinfo import ZoneInfo

if TYPE_CHECKING:
    import pandas

ItemT = TypeVar("ItemT")
Row = Mapping[str, Any]

UNLIMITED = 100_000  # So that a row can be searched for.
_TIMES = ("scheduled_at", "started_at", "deadline_at")


@dataclass(frozen=True)
class Worded:
    """A cell that is shown as `words`, while a data frame gets its `value`."""

    value: str
    words: str

    def __str__(self) -> str:
        return self.words


def cell_text(value: Any) -> str:
    if isinstance(value, datetime):
        return f"{value:%a %Y-%m-%d %H:%M}{f':{value:%S}' if value.second else ''} {value:%Z}"
    if isinstance(value, timedelta):
        seconds = value.total_seconds()
        return f"{seconds:.1f} s" if seconds < 60 else str(timedelta(seconds=round(seconds)))
    return "" if value is None else re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", str(value))


def html_text(value: Any) -> str:
    # `tex2jax_ignore` and its successor keep MathJax away from dollar signs.
    return f'<span class="tex2jax_ignore mathjax_ignore">{escape(cell_text(value))}</span>'


def _one_zone(rows: Sequence[Row]) -> tzinfo:
    """A column takes one zone. Triggers may have several, and local time has two offsets."""
    zones = {each.tzinfo for row in rows for each in row.values() if isinstance(each, datetime)}
    return zone if len(zones) == 1 and isinstance(zone := zones.pop(), ZoneInfo) else UTC


def _as_data(value: Any, zone: tzinfo) -> Any:
    if isinstance(value, Worded):
        return value.value
    return value.astimezone(zone) if isinstance(value, datetime) else value


def _widths(columns: Sequence[Sequence[str]], room: int) -> list[int]:
    """No word is split, since a key, id or path could then not be copied."""
    from rich.cells import cell_len

    def longest(split: Callable[[str], list[str]], texts: Sequence[str]) -> int:
        return max((cell_len(part) for text in texts for part in split(text)), default=1)

    widths = [longest(str.splitlines, [t.expandtabs() for t in texts]) for texts in columns]
    least = [longest(str.split, texts) for texts in columns]
    excess = sum(widths) + 2 * (len(widths) - 1) - room
    if excess > sum(widths) - sum(least):  # The terminal must wrap it, so we need not.
        return widths
    for index in sorted(range(len(widths)), key=lambda i: -widths[i]):
        cut = max(0, min(excess, widths[index] - least[index]))
        widths[index], excess = widths[index] - cut, excess - cut
    return widths


class Table(Sequence[ItemT], Generic[ItemT]):
    """A sequence of items, one row each. `to_pandas()` also has the columns that are not shown."""

    def __init__(
        self,
        items: Sequence[ItemT],
        rows: Sequence[Row],
        columns: Sequence[str],
        empty: str = "Nothing yet.",
        *,
        has_header: bool = True,
        note: str = "",
        unshown: Sequence[str] = (),
        zone: tzinfo | None = None,
    ) -> None:
        self._items, self._rows, self._columns = items, rows, columns
        self._empty, self._has_header, self._note = empty, has_header, note
        self._unshown, self._zone = unshown, zone

    @overload
    def __getitem__(self, index: int) -> ItemT: ...
    @overload
    def __getitem__(self, index: slice) -> "Table[ItemT]": ...
    def __getitem__(self, index: int | slice) -> "ItemT | Table[ItemT]":
        if isinstance(index, slice):
            part = copy(self)
            part._items, part._rows, part._note = self._items[index], self._rows[index], ""
            return part
        return self._items[index]

    def __len__(self) -> int:
        return len(self._items)

    def to_pandas(self) -> "pandas.DataFrame":
        try:
            import pandas
        except ImportError:
            raise ImportError("to_pandas() needs pandas. Run: pip install pandas") from None
        zone = self._zone or _one_zone(self._rows)
        rows = [{name: _as_data(v, zone) for name, v in row.items()} for row in self._rows]
        names = dict.fromkeys([*self._unshown, *self._columns])
        frame = pandas.DataFrame(rows, columns=None if rows else [*names])
        # Left to itself, pandas would give a column with no value another type.
        samples = dict.fromkeys(_TIMES, datetime.now(zone)) | {"duration": timedelta(seconds=0.5)}
        blank = [name for name in samples if name in frame and frame[name].isna().all()]
        return frame.astype({name: pandas.Series([samples[name]]).dtype for name in blank})

    def _cells(self) -> Iterator[list[str]]:
        return ([cell_text(row.get(column)) for column in self._columns] for row in self._rows)

    def _repr_html_(self) -> str:
        def line(tag: str, texts: Sequence[str]) -> str:
            style = "text-align:left;vertical-align:top;white-space:pre-wrap"
            cells = (f'<{tag} style="{style}">{html_text(text)}</{tag}>' for text in texts)
            return f"<tr>{''.join(cells)}</tr>"

        if not self._rows:
            return f"<p>{html_text(self._empty)}</p>"
        head = f"<thead>{line('th', self._columns)}</thead>" * self._has_header
        body = "".join(line("td", cells) for cells in self._cells())
        note = f'<p style="white-space:pre-wrap">{html_text(self._note)}</p>' if self._note else ""
        return f"<table>{head}<tbody>{body}</tbody></table>{note}"

    def _as_text(self, width: int = UNLIMITED, *, coloured: bool = False) -> str:
        import rich.table
        from rich.console import Console
        from rich.text import Text

        if not self._rows:
            return cell_text(self._empty)
        table = rich.table.Table(box=None, pad_edge=False, show_header=self._has_header)
        cells = list(self._cells())
        columns = list(zip(*[self._columns] * self._has_header, *cells, strict=True))
        for name, fitted in zip(self._columns, _widths(columns, width), strict=True):
            table.add_column(name, width=fitted)
        for row in cells:
            table.add_row(*(Text(text, _colour(text)) for text in row))
        console = Console(
            file=(out := StringIO()),
            width=UNLIMITED,
            force_jupyter=False,
            color_system="standard" if coloured else None,
        )
        console.print(table)
        lines = [*out.getvalue().splitlines(), *cell_text(self._note).splitlines()]
        return "\n".join(line.rstrip() for line in lines)

    def __repr__(self) -> str:
        return self._as_text()


_COLOURS = {
    **dict.fromkeys(["succeeded", "active", "completed", "ok", "passed"], "green"),
    **dict.fromkeys(["queued", "running"], ""),
    **dict.fromkeys(
        ["failed", "timed_out", "outcome_unknown", "error", "dependency_blocked"], "red"
    ),
    **dict.fromkeys(["paused", "skipped", "cancelled", "warning"], "yellow"),
}


def _colour(text: str) -> str:
    status, _, remark = text.partition(" (")
    colour = _COLOURS.get(status)
    return "yellow" if remark and colour in ("green", "") else colour or ""


def fields_table(**fields: Any) -> Table[tuple[str, Any]]:
    """One thing, with a row for each field that has a value."""
    pairs = [(name, value) for name, value in fields.items() if value not in (None, "", [], {})]
    rows = [{"field": name, "value": _in_words(name, value)} for name, value in pairs]
    return Table(pairs, rows, ["field", "value"], has_header=False)


def _in_words(name: str, value: Any) -> Any:
    is_our_flag = isinstance(value, bool) and not name.startswith("outputs.")
    return ("yes" if value else "no") if is_our_flag else value
