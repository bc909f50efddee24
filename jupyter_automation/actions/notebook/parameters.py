"""Reads the cell tagged `parameters`, without executing it."""

import ast
import io
import json
import re
import tokenize
from dataclasses import dataclass, field

from ...model.records import Parameter
from .annotations import schema_of

MAX_CELL_CHARACTERS = 256 * 1024
_ASSIGNMENT = re.compile(
    r"\s*(?:export\s+)?`?(\.?[^\W\d][\w.]*)`?\s*(?:<-|=)(?!=)\s*(.*?)\s*(?:#\s*(.*))?"
)
# Any other magic may define names, as %run, %store and %time do.
_INERT_MAGIC = r"!|%(?:matplotlib|config|(?:re)?load_ext|autoreload|env|cd|pip|conda)\b"
_REACH_THE_NAMESPACE = {"exec", "eval", "globals", "locals", "vars", "setattr", "get_ipython"}


@dataclass
class Signature:
    parameters: dict[str, Parameter] = field(default_factory=dict)
    annotations: dict[str, ast.expr] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)  # With those that an import or a loop defines.
    is_complete: bool = False  # Whether the cell certainly defines nothing else.


def read_signature(source: str, language: str) -> Signature:
    if len(source) > MAX_CELL_CHARACTERS:
        return Signature()
    if language == "python":
        plain = re.sub(rf"(?m)^([ \t]*)(?:{_INERT_MAGIC}).*", r"\1pass", source)
        for text in (source, re.sub(r"(?m)^([ \t]*)%.*", r"\1get_ipython()", plain)):
            try:
                return _read_python(text)
            except (SyntaxError, ValueError, RecursionError, MemoryError, tokenize.TokenError):
                continue
    assignments = (_ASSIGNMENT.fullmatch(line) for line in source.split("\n") if len(line) < 500)
    return Signature(
        {
            match[1]: Parameter(name=match[1], default_source=match[2], help=match[3])
            for match in assignments
            if match
        }
    )


def _read_python(source: str) -> Signature:
    tree, lines = ast.parse(source), source.split("\n")
    comments = {
        token.start[0]: token.string.lstrip("# ").strip()
        for token in tokenize.generate_tokens(io.StringIO(source).readline)
        if token.type == tokenize.COMMENT
    }
    signature = Signature(names=_names_bound(tree))
    for statement in _assignments(tree.body):
        above = statement.lineno - 1
        help_text = comments.get(statement.end_lineno or 0) or comments.get(statement.lineno)
        if not help_text and above and lines[above - 1].lstrip().startswith("#"):
            help_text = comments.get(above)
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        for target in targets:
            for name, value in _bindings(target, statement.value):
                if isinstance(statement, ast.AnnAssign):
                    signature.annotations[name] = statement.annotation
                signature.parameters[name] = _parameter(
                    name, value, signature.annotations.get(name), help_text
                )
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    is_open = "*" in signature.names or used & _REACH_THE_NAMESPACE - signature.names
    signature.is_complete = bool(signature.parameters) and not is_open
    return signature


def _names_bound(tree: ast.Module) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.alias):
            names.add(node.asname or node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names


def _assignments(body: list[ast.stmt]) -> list[ast.Assign | ast.AnnAssign]:
    found: list[ast.Assign | ast.AnnAssign] = []
    for statement in body:
        if isinstance(statement, ast.Assign | ast.AnnAssign):
            found.append(statement)
        elif isinstance(statement, ast.If | ast.Try | ast.With):
            blocks = [statement, *getattr(statement, "handlers", [])]
            for block in blocks:
                found += _assignments([*block.body, *getattr(block, "orelse", [])])
    return found


def _bindings(target: ast.expr, value: ast.expr | None) -> list[tuple[str, ast.expr | None]]:
    if isinstance(target, ast.Name):
        return [(target.id, value)]
    if not isinstance(target, ast.Tuple | ast.List) or value is None:
        return []
    values = getattr(value, "elts", [])
    if len(values) != len(target.elts):
        values = [ast.Subscript(value, ast.Constant(i)) for i in range(len(target.elts))]
    return [pair for t, v in zip(target.elts, values, strict=True) for pair in _bindings(t, v)]


def _parameter(
    name: str, value: ast.expr | None, annotation: ast.expr | None, help_text: str | None
) -> Parameter:
    default = None
    if value is not None:
        try:
            text = json.dumps(ast.literal_eval(value), allow_nan=False, ensure_ascii=False)
            default = json.loads(text.encode())
        except (ValueError, TypeError):
            default = None
    inferred = None if default is None else type(default).__name__
    return Parameter(
        name=name,
        type=ast.unparse(annotation) if annotation else inferred,
        default=default,
        default_source=ast.unparse(value) if value else None,
        required=value is None,
        help=help_text,
        value_schema=schema_of(annotation or ast.Name(inferred or "Any")),
    )
