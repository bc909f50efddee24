"""Reads YAML as JSON values: the 1.2 core schema, no duplicate keys, bounded anchors.

Built on PyYAML's events: its own values are YAML 1.1's (`NO` is false, `07:30` is 450), and
ruamel.yaml is over ten times slower and still reads `2026-01-05` as a date and `1_000` as a number.
"""

import math
import re
from dataclasses import dataclass
from typing import Any

import yaml

from .errors import AutomationError, quoted
from .json_values import MAX_DECLARATION_BYTES, MAX_DEPTH, too_big, too_deep

MAX_TEXT_CHARACTERS = 1024 * 1024

Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(["", "~", "null", "Null", "NULL"]),
    **dict.fromkeys(["true", "True", "TRUE"], True),
    **dict.fromkeys(["false", "False", "FALSE"], False),
}
_INTEGER = re.compile(r"[-+]?[0-9]+|0o[0-7]+|0x[0-9a-fA-F]+")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")
_CORE_TAGS = {
    f"tag:yaml.org,2002:{name}" for name in ("map", "seq", "int", "float", "bool", "null")
}


@dataclass(frozen=True)
class Document:
    value: Any
    lines: dict[str, int]
    text: str = ""  # If it was YAML.

    def line_of(self, path: str) -> int | None:
        """The line of a dotted path or, if it is absent, of the nearest field around it."""
        while path and path not in self.lines:
            path = path.rpartition(".")[0]
        return self.lines.get(path)


def read_yaml(text: str) -> Document:
    """Raises `AutomationError`, with the `line` in its details where there is one."""
    if len(text) > MAX_TEXT_CHARACTERS:
        raise too_big("The YAML text", MAX_TEXT_CHARACTERS)
    text = text.removeprefix("\ufeff")
    try:
        return _Reader(text).document()
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # libyaml scans ahead, and may get there first.
            raise too_deep("The declaration") from None
        raise _syntax_error(text, error) from None
    except (yaml.YAMLError, UnicodeError) as error:
        cause = str(error).splitlines()[0]
        line = text.count("\n", 0, getattr(error, "position", 0)) + 1
        raise _mistake(f"This is not valid YAML: {cause}. Remove that character.", line) from None


class _Writer(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        """Quotes text such as 1e3, which only YAML 1.2 reads as a number."""
        is_ambiguous = any(each.fullmatch(data) for each in (_INTEGER, _FLOAT, _NOT_FINITE))
        style = '"' if is_ambiguous or not data.isprintable() else None
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)

    def ignore_aliases(self, data: Any) -> bool:
        return True


_Writer.add_representer(str, _Writer.represent_str)


def write_yaml(value: Any) -> str:
    return yaml.dump(value, Dumper=_Writer, sort_keys=False, allow_unicode=True)


def _mistake(message: str, line: int) -> AutomationError:
    return AutomationError("invalid_definition", message, {"line": line})


def _syntax_error(text: str, error: yaml.MarkedYAMLError) -> AutomationError:
    last = text.rstrip().count("\n")  # An unclosed bracket is noticed only after the end.
    index = min(error.problem_mark.line, last) if error.problem_mark else 0
    line = "".join(text.split("\n")[index : index + 1])
    if re.match(r" *\t", line):
        remedy = "Indent with spaces, not tabs."
    elif pasted := re.search(r"(?m)(^ *|:)\xa0", text):
        index = text.count("\n", 0, pasted.start())
        remedy = "Use ordinary spaces, not no-break spaces."
    elif line.startswith("```"):
        remedy = "Remove the ``` lines."
    elif re.search(r":\s+[*@]", line):
        remedy = "Put quotes around a value that starts with * or @."
    else:
        remedy = "Check the indentation, brackets and quotes."
    return _mistake(f"This is not valid YAML: {error.problem}. {remedy}", index + 1)


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._events = yaml.parse(text, Loader=Parser)
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._lines: dict[str, int] = {}
        self._size = 0  # A lower bound on the size as JSON, with anchors expanded.

    def document(self) -> Document:
        documents: list[Any] = []
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                value = self._value(next(self._events), ())
                if value is not None and documents:
                    raise _mistake("There is a second document. Keep one a file.", _line(event))
                documents += [] if value is None else [value]
        return Document(documents[0] if documents else None, self._lines, self._text)

    def _value(self, event: Any, path: tuple[str, ...]) -> Any:
        size_before = self._size
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise _mistake(
                    f"*{event.anchor} names no earlier anchor. Define it, or quote the text.",
                    _line(event),
                )
            value, size = self._anchors[event.anchor]
            self._grow(size)
            return value
        is_text = event.tag in ("!", "tag:yaml.org,2002:str")
        if event.tag and not is_text and event.tag not in _CORE_TAGS:
            raise _mistake(f"The tag {quoted(event.tag)} is not allowed. Remove it.", _line(event))
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if is_text or (event.style and not event.tag) else _plain(event)
            self._grow(len(value) + 2 if isinstance(value, str) else 1)
        elif len(path) >= MAX_DEPTH:
            raise too_deep("The declaration")
        else:
            self._grow(2)
            is_list = isinstance(event, yaml.SequenceStartEvent)
            value = self._sequence(path) if is_list else self._mapping(path)
        if event.anchor:
            self._anchors[event.anchor] = value, self._size - size_before
        return value

    def _sequence(self, path: tuple[str, ...]) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            items.append(self._value(event, self._enter(path, str(len(items)), event)))
        return items

    def _mapping(self, path: tuple[str, ...]) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while not isinstance(key := next(self._events), yaml.MappingEndEvent):
            if not isinstance(key, yaml.ScalarEvent):
                raise _mistake("A key must be text. Quote a value that starts with {.", _line(key))
            if key.value in own:
                raise _mistake(f"The key {quoted(key.value)} appears twice. Keep one.", _line(key))
            self._grow(len(key.value))
            value = self._value(next(self._events), self._enter(path, key.value, key))
            if key.value != "<<" or key.style:
                own[key.value] = value
                continue
            for source in value if isinstance(value, list) else [value]:
                if not isinstance(source, dict):
                    raise _mistake("<< merges mappings only. Give it one.", _line(key))
                merged = source | merged
        return merged | own

    def _enter(self, path: tuple[str, ...], step: str, event: Any) -> tuple[str, ...]:
        if len(path) < 5:  # No diagnostic points deeper.
            self._lines[".".join(part[:200] for part in (*path, step))] = _line(event)
        return (*path, step)

    def _grow(self, size: int) -> None:
        self._size += size
        if self._size > MAX_DECLARATION_BYTES:
            raise too_big("The declaration, with its anchors expanded,", MAX_DECLARATION_BYTES)


def _plain(event: yaml.ScalarEvent) -> Any:
    text = event.value
    if text in _WORDS:
        return _WORDS[text]
    if _INTEGER.fullmatch(text):
        if len(text) <= 1000:
            return int(text, 0 if text[:2] in ("0o", "0x") else 10)
    elif _FLOAT.fullmatch(text):
        if math.isfinite(number := float(text)):
            return number
    elif not _NOT_FINITE.fullmatch(text):
        return text
    raise _mistake(
        f"{quoted(text)} is not a number that JSON can hold. Quote it, or use null.", _line(event)
    )
