"""Rewrites SQL outside its quotes and comments. No driver does that without a whole parser."""

import re
from collections.abc import Callable

_PASSED_OVER = r"""'[^']*'|"[^"]*"|--[^\n]*|/\*[\s\S]*?\*/|::"""


def substitute(sql: str, pattern: str, replacement: Callable[[str], str]) -> str:
    found = re.compile(f"{_PASSED_OVER}|(?P<ours>{pattern})")
    return found.sub(lambda match: replacement(match[0]) if match["ours"] else match[0], sql)


def statements(script: str) -> list[str]:
    return [each for each in substitute(script, ";", lambda _: "\0").split("\0") if each.strip()]
