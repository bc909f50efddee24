"""A small, safe part of Python, for conditions and checks. simpleeval evaluates it."""

import ast
import math
import operator
from collections.abc import Callable
from functools import lru_cache
from keyword import iskeyword
from typing import Any, NamedTuple

from .errors import quoted, suggestion
from .json_values import JsonObject, compact

MAX_CHARACTERS = 1000
FUNCTIONS = {"abs": abs, "len": len, "min": min, "max": max, "sum": sum}
_AS_IN_YAML = {"true": True, "false": False, "null": None}
_ALLOWED = (
    *(
        ast.BoolOp,
        ast.And,
        ast.Or,
        ast.UnaryOp,
        ast.Not,
        ast.USub,
        ast.UAdd,
        ast.Compare,
        ast.cmpop,
    ),
    *(ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.Call),
    *(
        ast.Name,
        ast.Attribute,
        ast.Subscript,
        ast.Slice,
        ast.Constant,
        ast.List,
        ast.Tuple,
        ast.Load,
    ),
)
_WHAT_IT_HAS = "An expression has comparisons, arithmetic, and, or, not, in, indexing, and "

Path = tuple[str | int, ...]


class ExpressionError(ValueError):
    """Holds a cause, in a sentence."""


class NoValue(ExpressionError):
    def __init__(self, name: str, path: Path) -> None:
        super().__init__(f"{name} has no value.")
        self.name, self.path = name, path


class Expression(NamedTuple):
    tree: ast.expr
    paths: dict[str, Path]  # What it reads, as written and as steps into the names.


class Outcome(NamedTuple):
    is_true: bool
    values: dict[str, str]  # What it read, cut short.

    def with_values(self) -> str:
        return ", ".join(f"{name} is {value}" for name, value in self.values.items())


@lru_cache(maxsize=256)
def parse(text: str) -> Expression:
    if len(text) > MAX_CHARACTERS:
        raise ExpressionError(f"This has over {MAX_CHARACTERS} characters. Work it out in a step.")
    try:
        tree = ast.parse(f"({text}\n)", mode="eval").body
        for node in ast.walk(tree):
            _check(node)
        reader = _PathReader()
        tree = reader.visit(tree)
        _try_constants(tree)
        return Expression(tree, reader.paths)
    except (SyntaxError, MemoryError, RecursionError, UnicodeError) as failure:
        remedy = "Write it as in Python, such as inputs.rows > 0"
        remedy += ", with no ${ }." if "${" in text else "."
        cause = getattr(failure, "msg", "it is nested too deeply").partition(". ")[0]
        raise ExpressionError(f"This is no expression: {cause}. {remedy}") from None


def _check(node: ast.AST) -> None:
    if isinstance(node, ast.Compare):
        _check_identity(node)
    if isinstance(node, ast.Call) and (name := ast.unparse(node.func)) not in FUNCTIONS:
        raise ExpressionError(f"There is no function {quoted(name)}. {suggestion(name, FUNCTIONS)}")
    if not isinstance(node, _ALLOWED) or (isinstance(node, ast.Tuple) and not node.elts):
        what = quoted(ast.unparse(node)) if isinstance(node, ast.expr) else "An operator here"
        raise ExpressionError(f"{what} is not allowed. {_WHAT_IT_HAS}{', '.join(FUNCTIONS)}.")


def _check_identity(node: ast.Compare) -> None:
    """Whether two equal texts or numbers are the same object is a matter of chance."""
    for kind, *sides in zip(
        node.ops, [node.left, *node.comparators], node.comparators, strict=False
    ):
        is_fixed = {*map(ast.unparse, sides)} & {"None", "True", "False", *_AS_IN_YAML}
        if isinstance(kind, ast.Is | ast.IsNot) and not is_fixed:
            raise ExpressionError("`is` works only with None, True and False. Use == or !=.")


def _try_constants(tree: ast.expr) -> None:
    """Arithmetic that reads nothing, such as 9**9**9, would fail in every run if it fails now."""
    for node in ast.walk(tree):
        if isinstance(node, ast.BinOp) and not any(isinstance(n, ast.Name) for n in ast.walk(node)):
            _evaluate(Expression(node, {}), {})


class _PathReader(ast.NodeTransformer):
    """Makes each `a.b[0]` one name, so that a dot finds a recorded value and never a method."""

    def __init__(self) -> None:
        self.paths: dict[str, Path] = {}

    def visit(self, node: Any) -> Any:
        if isinstance(node, ast.Call):
            return ast.Call(node.func, [self.visit(each) for each in node.args], [])
        if isinstance(node, ast.Name) and node.id in _AS_IN_YAML:
            return ast.Constant(_AS_IN_YAML[node.id])
        if path := _path_of(node):
            self.paths[name := ast.unparse(node)] = path
            return ast.Name(name, ast.Load())
        if isinstance(node, ast.Attribute):
            return ast.Subscript(self.visit(node.value), ast.Constant(node.attr), ast.Load())
        return self.generic_visit(node)


def _path_of(node: ast.AST) -> Path | None:
    match node:
        case ast.Name(name):
            return (name,)
        case ast.Attribute(inner, part) | ast.Subscript(inner, ast.Constant(str() | int() as part)):
            return (*start, part) if (start := _path_of(inner)) else None
    return None


def spell(name: str, *path: str) -> str:
    """How an expression reads that value."""
    is_plain = (each.isascii() and each.isidentifier() and not iskeyword(each) for each in path)
    steps = (f".{e}" if plain else f"[{e!r}]" for e, plain in zip(path, is_plain, strict=True))
    return name + "".join(steps)


def evaluate(text: str, names: JsonObject) -> Outcome:
    return _evaluate(parse(text), names)


def _evaluate(expression: Expression, names: JsonObject) -> Outcome:
    import simpleeval

    values: dict[str, str] = {}

    def read(node: ast.Name) -> Any:
        value: Any = names
        try:
            for part in expression.paths[node.id]:
                value = value[part]
        except (LookupError, TypeError):
            raise NoValue(node.id, expression.paths[node.id]) from None
        shown = compact(value[:50] if isinstance(value, list) else value)
        values[node.id] = shown if len(shown) <= 80 else f"{shown[:79]}…"
        return value

    # On texts and lists, or on whole numbers, these could take any time and memory.
    bounded: dict[Any, Callable[..., Any]] = {ast.Mult: operator.mul, ast.Mod: operator.mod}
    bounded = {kind: _of_numbers(each) for kind, each in (bounded | {ast.Pow: math.pow}).items()}
    evaluator = simpleeval.EvalWithCompoundTypes(
        operators=simpleeval.DEFAULT_OPERATORS | bounded, functions=dict(FUNCTIONS), names=read
    )
    try:
        return Outcome(bool(evaluator.eval("", expression.tree)), values)
    except ExpressionError:
        raise
    except Exception as error:  # Python has a class for each way in which values do not fit.
        seen = Outcome(False, values).with_values()
        raise ExpressionError(
            f"{type(error).__name__}: {error}{f' ({seen})' * bool(seen)}."
        ) from None


def _of_numbers(operate: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def checked(left: Any, right: Any) -> Any:
        if not (isinstance(left, int | float) and isinstance(right, int | float)):
            raise TypeError("*, % and ** take only numbers")
        return operate(left, right)

    return checked
