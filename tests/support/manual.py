"""Follows a page of the manual as its reader would."""

import json
import re
import shlex
from pathlib import Path

from .projects import git

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page):
    text = (DOCS / f"{page}.md").read_text(encoding="utf-8")
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```$", text)


def examples(page, language):
    return [block for marked, block in blocks(page) if marked == language]


def follow(page, cli, besides=()):
    """A block whose first line names a file is saved. Other Python and commands are run.

    Returns the Python's variables, and what each command printed.
    """
    variables, printed = {}, []
    for language, block in blocks(page):
        if named := re.match(r"# (\S+\.\w+)\n", block):
            Path(named[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(named[1]).write_text(block[named.end() :], encoding="utf-8")
        elif language == "python":
            exec(block, variables)
        elif language == "sh":
            for line in block.replace("\\\n", "").splitlines():
                # Never a real service, nor a variables file's lines, which are no commands.
                if line not in besides and "--install" not in line and not _is_variable(line):
                    printed.append(run_command(line, cli))
    return variables, printed


def _is_variable(line):
    return re.fullmatch(r"[A-Z_]+='[^']*'", line)


def run_command(line, cli):
    words, target = shlex.split(line, comments=True), None
    if words[0] == "git":
        return git(".", *words[1:])
    assert words[:2] == ["jupyter", "automation"], line
    if words[-2] == ">":
        *words, _, target = words
    output = cli(*words[2:])
    text = json.dumps(output) if isinstance(output, dict) else output.stdout
    if target:
        Path(target).write_text(text, encoding="utf-8")
    return text
