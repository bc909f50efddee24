"""Carries the comments of a declaration's text over a change that came without text."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from typing import Any

import yaml

from .declaration import Declaration
from .drafts import as_written, read_draft
from .yaml_text import Document, Parser, read_yaml, write_yaml

_LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_ABSENT = object()


def rewritten(text: str, declaration: Declaration) -> str:
    """The declaration, with the order, spelling and comments of `text`. Empty if it had no comment.

    A comment stays with its field. If that has gone, it goes above the next one.
    """
    comments = _comments(text)
    if not comments:
        return ""
    old, wanted = read_yaml(text), declaration.without_defaults()
    value = _as_spelt(old.value, as_written(old.value), wanted)
    respelt = read_draft(value).declaration
    if not respelt or respelt.content_hash() != declaration.content_hash():
        value = wanted  # A default was spelt out, and is no longer the default.
    return _with_comments(read_yaml(write_yaml(value)), old, comments)


def _as_spelt(written: Any, before: Any, after: Any) -> Any:
    if repr(before) == repr(after):  # Unlike ==, this tells 1 from 1.0 and from True.
        return written
    if not all(isinstance(each, dict) for each in (written, before, after)):
        return after
    fields = {
        name: _as_spelt(*(each.get(name, _ABSENT) for each in (written, before, after)))
        for name in written | after
    }
    return {name: value for name, value in fields.items() if value is not _ABSENT}


def _ends(text: str) -> dict[int, float]:
    """The column at which each line's YAML ends. It has none if a value goes on in the next."""
    ends: dict[int, float] = defaultdict(int)
    for token in yaml.scan(text, Loader=Parser):
        first, last = token.start_mark.line + 1, token.end_mark.line + 1
        ends.update(dict.fromkeys(range(first, last), math.inf))
        if token.start_mark.index < token.end_mark.index:
            ends[last] = max(ends[last], token.end_mark.column)
    return ends


def _comments(text: str) -> dict[int, str]:
    ends, found = _ends(text), {}
    for number, line in enumerate(_LINE_BREAK.split(text), 1):
        if ends[number] < len(line) and (rest := line[int(ends[number]) :].strip()):
            found[number] = rest
    return found


def _with_comments(new: Document, old: Document, comments: dict[int, str]) -> str:
    lines, ends = new.text.split("\n"), _ends(new.text)
    kept = sorted((line, new.lines[path]) for path, line in old.lines.items() if path in new.lines)
    kept.append((len(old.text) + 1, len(lines)))  # The end, for comments after every field.
    above: dict[int, list[str]] = defaultdict(list)
    for number, comment in comments.items():
        was, now = kept[bisect_left(kept, (number, 0))]
        line = lines[now - 1]
        if was == number and ends[now] != math.inf:
            lines[now - 1] = f"{line}  {comment}"
        else:
            above[now].append(f"{re.sub(r'[^ ].*', '', line)}{comment}")
    return "\n".join(each for n, line in enumerate(lines, 1) for each in (*above[n], line))
