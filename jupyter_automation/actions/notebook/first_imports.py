"""Finds the libraries that a notebook imports before it has done anything that could sway them."""

import ast
import re
import sys
from collections.abc import Iterator

from .source import Source

# What `forking/libraries.py` knows how to fork with.
SAFE_LIBRARIES = ("numpy", "pandas", "matplotlib", "matplotlib.pyplot")
MAX_CELL_CHARACTERS = 20_000
_HARMLESS_MODULES = {*sys.stdlib_module_names, "jupyter_automation"}


def first_libraries(source: Source) -> list[str]:
    found = []
    for name in _first_imports(source):
        package = name.partition(".")[0]
        found += [each for each in (package, name) if each in SAFE_LIBRARIES]
        if name not in SAFE_LIBRARIES and package not in _HARMLESS_MODULES:
            break
    return list(dict.fromkeys(found))


def _first_imports(source: Source) -> Iterator[str]:
    for cell in (each for each in source.cells if each["cell_type"] == "code"):
        text = re.sub(r"(?m)^%matplotlib inline *$", "", cell["source"])
        if "skip-execution" in cell["metadata"].get("tags", []) or len(text) > MAX_CELL_CHARACTERS:
            return
        try:
            statements = ast.parse(text).body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return
        for statement in statements:
            if isinstance(statement, ast.Import):
                yield from (alias.name for alias in statement.names)
            elif isinstance(statement, ast.ImportFrom) and not statement.level:
                yield (module := statement.module or "")
                parts = (f"{module}.{alias.name}" for alias in statement.names)
                yield from (part for part in parts if part in SAFE_LIBRARIES)
            elif not _is_inert(statement):
                return


def _is_inert(statement: ast.stmt) -> bool:
    """It only names values, as a cell of parameters does."""
    active = (ast.Call, ast.Attribute, ast.Await)
    is_plain = not any(isinstance(node, active) for node in ast.walk(statement))
    assigns_item = any(
        isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
        for node in ast.walk(statement)
    )
    is_naming = isinstance(statement, ast.Assign | ast.AnnAssign | ast.Expr)
    return is_naming and is_plain and not assigns_item
