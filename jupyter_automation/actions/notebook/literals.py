"""Writes inputs as literals of the kernel's language. Text stays text: nothing is evaluated."""

import json
import keyword
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Any

_R_WORDS = re.compile(
    r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN"
    r"|NA(_(integer|real|character|complex)_)?"
)
_JULIA_WORDS = re.compile(
    r"baremodule|begin|break|catch|const|continue|do|else|elseif|end|export|false|finally|for"
    r"|function|global|if|import|let|local|macro|module|quote|return|struct|true|try|using|while"
    r"|ccall|cglobal|_+"
)
# Bash would run these as code, or does not let them be set.
_BASH_OWN = re.compile(r"_|PS\d|PROMPT_COMMAND|BASH\w*|SHELLOPTS|E?UID|PPID")


@dataclass(frozen=True)
class FromText:
    """An instance of a Python class that is made from text."""

    dotted_class: str
    text: str

    def call(self, argument: str) -> str:
        module, name = self.dotted_class.split(".")
        return f'__import__("{module}").{name}({argument})'


@dataclass(frozen=True)
class Language:
    is_name: Callable[[str], object]
    assignment: Callable[[str, str], str]
    literal: Callable[[Any], str]
    variable_lookup: str
    separator: str = "\n"

    def cell(self, inputs: dict[str, Any], secrets: dict[str, str]) -> str:
        """A secret that is among the inputs too gets the class of that value."""
        values = {name: self.literal(value) for name, value in inputs.items()}
        for name, variable in secrets.items():
            lookup = self.variable_lookup.format(variable)
            values[name] = inputs[name].call(lookup) if name in inputs else lookup
        lines = [self.assignment(name, value) for name, value in values.items()]
        return f"# Parameters\n{self.separator.join(lines)}"


def _python(value: Any) -> str:
    if isinstance(value, date):
        return f'__import__("datetime").{type(value).__name__}.fromisoformat({value.isoformat()!r})'
    if isinstance(value, FromText):
        return value.call(repr(value.text))
    if isinstance(value, list):
        return f"[{', '.join(map(_python, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(_python, value))}{',' * (len(value) == 1)})"
    if isinstance(value, set):  # Not by the name `set`, which may be a parameter's.
        return f"{{{', '.join(sorted(map(_python, value))) or '*()'}}}"
    if isinstance(value, frozenset):
        return f'__import__("builtins").frozenset({_python(set(value))})'
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_python(k)}: {_python(v)}' for k, v in value.items())}}}"
    return repr(value)


def _string(text: str, special: str = "") -> str:
    """A double-quoted string, as R and Julia both read it."""

    def escape(character: str) -> str:
        if character in f'\\"{special}':
            return f"\\{character}"
        is_safe = character.isprintable() or ord(character) > 0xFFFF
        return character if is_safe else f"\\u{ord(character):04x}"

    return f'"{"".join(map(escape, text))}"'


def _r(value: Any) -> str:
    if isinstance(value, list):
        return f"list({', '.join(map(_r, value))})"
    if isinstance(value, dict):
        names = ", ".join(map(_string, value))
        return f"structure({_r(list(value.values()))}, names = as.character(c({names})))"
    if value is None or isinstance(value, bool):
        return {None: "NULL", True: "TRUE", False: "FALSE"}[value]
    if isinstance(value, int) and abs(value) < 2**31:
        return f"{value}L"
    return _string(value) if isinstance(value, str) else repr(value)


def _julia(value: Any) -> str:
    if isinstance(value, list):
        return f"{'Any' * _would_be_converted(value)}[{', '.join(map(_julia, value))}]"
    if isinstance(value, dict):
        return f"Dict({', '.join(f'{_julia(k)} => {_julia(v)}' for k, v in value.items())})"
    if value is None or isinstance(value, bool):
        return {None: "nothing", True: "true", False: "false"}[value]
    return _string(value, special="$") if isinstance(value, str) else repr(value)


def _would_be_converted(values: list[Any]) -> bool:
    """Julia gives a list's numbers one type, which makes 1 of `true` and rounds a long integer."""
    numbers = [each for each in _flattened(values) if isinstance(each, int | float)]
    kinds = set(map(type, numbers))
    has_long = any(isinstance(each, int) and abs(each) > 2**53 for each in numbers)
    return len(kinds) > 1 and (bool in kinds or has_long)


def _flattened(value: Any) -> list[Any]:
    if not isinstance(value, list):
        return [value]
    return [leaf for each in value for leaf in _flattened(each)]


def _r_assignment(name: str, value: str) -> str:
    needs_quotes = name.startswith("_") or _R_WORDS.fullmatch(name)
    return f"`{name}` <- {value}" if needs_quotes else f"{name} <- {value}"


def _bash(value: Any) -> str:
    return f"({' '.join(map(_word, value))})" if isinstance(value, list) else _word(value)


def _word(value: Any) -> str:
    """The kernel types it at a terminal, where a tab, a `!` or a control key would act."""
    if not isinstance(value, str):
        value = "" if value is None else json.dumps(value, ensure_ascii=False)
    if "\0" in value:
        raise ValueError("Bash cannot hold the NUL character in an input. Remove it.")
    escaped = re.sub(rb"[^ -~]|['!\\]", lambda byte: rb"\x%02x" % ord(byte[0]), value.encode())
    return f"$'{escaped.decode()}'"


def _bash_assignment(name: str, value: str) -> str:
    # A variable that was declared an integer or an array would evaluate the text.
    return f"unset -v {name} && {name}={value} && export {name}"


LANGUAGES = {
    "python": Language(
        lambda name: name.isidentifier() and not keyword.iskeyword(name),
        "{} = {}".format,
        _python,
        '__import__("os").environ["{}"]',
    ),
    "r": Language(re.compile(r"\.?[^\W\d][\w.]*").fullmatch, _r_assignment, _r, 'Sys.getenv("{}")'),
    "julia": Language(
        lambda name: name.isidentifier() and not _JULIA_WORDS.fullmatch(name),
        "{} = {};".format,  # Without the semicolon it would show the last value, perhaps a secret.
        _julia,
        'ENV["{}"]',
    ),
    "bash": Language(
        lambda name: name.isascii() and name.isidentifier() and not _BASH_OWN.fullmatch(name),
        _bash_assignment,
        _bash,
        '"${}"',
        separator=" &&\n",  # A cell fails only if its last command does.
    ),
}
