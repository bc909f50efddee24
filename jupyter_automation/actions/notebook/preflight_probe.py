"""Parses cells and looks for their imports. It executes no cell and imports no user module.

Run by path in the kernel's interpreter, which may be older than ours and lack this package.
"""

from __future__ import annotations

import sys

if not getattr(sys.flags, "safe_path", sys.flags.isolated):
    del sys.path[0]  # This file's folder.

import ast
import json
import re
import warnings
from collections.abc import Iterator
from importlib.util import find_spec

_CHANGES_WHAT_IMPORTS = re.compile(r"sys\.path|addsitedir|chdir|%cd|(pip|conda|mamba)\b.*\binstall")
_SUPPLIED = "jupyter_automation"  # A run is given its `current()`.
_MAYBE_NOT_REACHED = (ast.Try, ast.If, ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


def parse(source: str) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        return ast.parse(TransformerManager().transform_cell(source))


def reached(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, _MAYBE_NOT_REACHED):
        for child in ast.iter_child_nodes(node):
            yield from reached(child)


def imported(tree: ast.Module) -> Iterator[str]:
    for node in reached(tree):
        if isinstance(node, ast.Import):
            yield from (a.name.split(".")[0] for a in node.names if a.name != _SUPPLIED)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names = {alias.name for alias in node.names}
            if node.module != _SUPPLIED or names - {"current", "RunContext"}:
                yield node.module.split(".")[0]


def prompts(tree: ast.Module) -> set[str]:
    called = (node.func for node in ast.walk(tree) if isinstance(node, ast.Call))
    names = {getattr(each, "id", "") for each in called}
    names |= {node.attr for node in ast.walk(tree) if getattr(node, "attr", "") == "getpass"}  # type: ignore[attr-defined]
    return names & {"input", "getpass"}


def main() -> None:
    warnings.simplefilter("ignore")
    request = json.load(sys.stdin)
    findings, imports = [], {}
    if request["needs_ipykernel"] and find_spec("ipykernel") is None:
        findings.append(["no_ipykernel", None, None])
    checks_imports = request["folder"] is not None
    for position, source in request["cells"]:
        try:
            tree = parse(source)
        except (SyntaxError, ValueError) as error:
            findings.append(["syntax_error", position, re.sub(r"<unknown>, ", "", str(error))])
            continue
        findings += [["asks_for_input", position, name] for name in sorted(prompts(tree))]
        checks_imports = checks_imports and not (
            _CHANGES_WHAT_IMPORTS.search(source) or "%%writefile" in source
        )
        if checks_imports:
            imports.update({name: position for name in imported(tree) if name not in imports})
    sys.path.append(request["folder"] or "")  # Last, so that nothing is imported from it.
    for name, position in imports.items():
        if name not in sys.modules and find_spec(name) is None:
            findings.append(["missing_import", position, name])
    print("\n" + json.dumps(findings))


if __name__ == "__main__":
    main()
