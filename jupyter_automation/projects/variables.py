"""Reads a `.env` file, and tells which of its values are secrets."""

import re
from collections import ChainMap
from collections.abc import Iterator, Mapping
from io import StringIO
from pathlib import Path
from urllib.parse import unquote

from ..exchange.messages import ENV_PREFIX
from .programs import ProjectFault

MAX_BYTES = 128 * 1024
MAX_FILLED_CHARACTERS = 1 << 20  # Lines that each repeat the last would fill any memory.
SHORTEST_KEY = 16  # A shorter one is more likely a column to sort by.
_SECRET_NAME = re.compile(
    r"PASS(WOR)?D|PASSPHRASE|SECRET|TOKEN(?![A-Z])|CREDENTIAL|(API|ACCESS|PRIVATE)_?KEY"
    r"|(^|_)(PASS|PW|PWD|PAT)(_|$)"
)
_ABOUT_A_SECRET = re.compile(r"_(FILE|PATH|DIR|NAME|TYPE|URL|URI|ENDPOINT|LIMIT|TTL)$")
_PASSWORD_WITHIN = re.compile(
    r"(?i)://[^\s/:@]*:(?!\d+/)(\S+)@|(?:^|[;&?\s])(?:password|pwd|accountkey) ?= ?([^;&\s]+)"
)


def read_variables(file: Path | str, name: str, around: Mapping[str, str]) -> dict[str, str]:
    """`around` fills in a `${NAME}` that the file does not set. No message quotes the file."""
    from dotenv.parser import parse_stream
    from dotenv.variables import parse_variables

    values: dict[str, str] = {}
    known, room = ChainMap(values, dict(around)), MAX_FILLED_CHARACTERS
    for line in parse_stream(StringIO(_text_of(Path(file), name))):
        text = line.original.string
        number = line.original.line + text[: len(text) - len(text.lstrip())].count("\n")
        if line.error or (line.key and (line.value is None or re.search("[=\0]", line.key))):
            raise ProjectFault(
                f"Line {number} of {name} cannot be read. Write it as NAME=value, "
                "and close any quotes."
            )
        if line.key and line.value is not None:
            if line.key.startswith(ENV_PREFIX):
                message = f"Line {number} of {name} sets a name that starts with {ENV_PREFIX}"
                raise ProjectFault(f"{message}, which is reserved. Remove it.")
            parts = [part.resolve(known) for part in parse_variables(line.value)]
            if (room := room - sum(map(len, parts))) < 0:
                message = f"By line {number}, each ${{NAME}} filled in, {name} is over 1 MiB"
                raise ProjectFault(f"{message}. Keep large values in files.")
            values[line.key] = "".join(parts)
    return values


def _text_of(file: Path, name: str) -> str:
    try:
        if not file.is_file():
            raise ProjectFault(f"There is no file {name}. Create it, or correct envFile.")
        if file.stat().st_size > MAX_BYTES:
            raise ProjectFault(f"{name} is over {MAX_BYTES >> 10} KiB. Keep only variables in it.")
        if "\0" not in (text := file.read_text(encoding="utf-8-sig")):
            return text
    except OSError as error:
        message = f"{name} cannot be read: {error.strerror}. Check its permissions."
        raise ProjectFault(message) from None
    except UnicodeError:
        pass
    raise ProjectFault(f"{name} is not UTF-8. Save it as UTF-8.")


def secrets_in(variables: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each with its variable's name. A URL with a password gives itself, and that password."""
    for name, value in variables.items():
        passwords = [found[1] or found[2] for found in _PASSWORD_WITHIN.finditer(value)]
        if value and (passwords or _is_named_as_one(name.upper(), value)):
            yield from ((name, each) for each in {value, *passwords, *map(unquote, passwords)})


def _is_named_as_one(name: str, value: str) -> bool:
    if name.endswith("KEY") and len(value) >= SHORTEST_KEY:
        return True
    return bool(_SECRET_NAME.search(name)) and not _ABOUT_A_SECRET.search(name)
