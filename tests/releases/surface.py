"""`python -m tests.releases.surface` adds what has become public to this version's list."""

import ast
import inspect
import json
import re
from pathlib import Path

import click

import jupyter_automation as ja
from jupyter_automation import hub, widgets
from jupyter_automation.cli import main
from jupyter_automation.model.errors import HTTP_STATUS
from jupyter_automation.model.file_schema import file_schema
from jupyter_automation.model.operations import OPERATIONS
from jupyter_automation.server import openapi

LISTINGS = sorted(Path(__file__).parent.glob("*/surface*.txt"))


def _signature(function):
    signature = inspect.signature(function)
    plain = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    return signature.replace(parameters=plain, return_annotation=signature.empty)


def _members(name, kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("jupyter_automation")]
    names = {
        each for base in ours for each in (*vars(base), *vars(base).get("__annotations__", ()))
    }
    plain = []
    for each in sorted(n for n in names if not n.startswith(("_", "model_"))):
        if inspect.isfunction(member := inspect.getattr_static(kind, each, None)):
            yield f"python {name}.{each}{_signature(member)}"
        else:
            plain.append(each)
    if "__init__" in names:
        yield f"python {name}{_signature(kind.__init__)}"
    yield f"python {name}: {' '.join(plain)}".strip()


def _python():
    for module in (ja, hub, widgets):
        for each in sorted({*module.__all__} - {"AutomationApp", "__version__"}):
            name, thing = f"{module.__name__}.{each}".partition(".")[2], getattr(module, each)
            is_class = inspect.isclass(thing)
            yield from _members(name, thing) if is_class else [f"python {name}{_signature(thing)}"]
    for name, trait in sorted(ja.AutomationApp.class_own_traits(config=True).items()):
        yield f"trait {name} = {trait.default()!r}"


def _fields(schema):
    def choices(field):
        kinds = field.get("anyOf", [field])
        values = [v for k in kinds for v in k.get("enum", [k["const"]] if "const" in k else [])]
        return f"={'|'.join(map(str, values))}" if values else ""

    return " ".join(name + choices(field) for name, field in schema.get("properties", {}).items())


def _kinds(field):
    if options := field.get("anyOf") or field.get("oneOf"):
        return [kind for each in options for kind in _kinds(each)]
    if field.get("type") == "array":
        return [f"[{kind}]" for kind in _kinds(field.get("items", {}))]
    kind = field.get("type") or re.split("/|__", field.get("$ref", "any"))[-1]
    return kind if isinstance(kind, list) else [kind]


def _typed(schema, is_input):
    """What a program sends also has defaults, and required fields, which are starred."""
    words = []
    for name, field in schema.get("properties", {}).items():
        words.append(f"{name}={'|'.join(dict.fromkeys(_kinds(field)))}")
        if is_input and name in schema.get("required", ()):
            words.append(f"*{name}")
        elif is_input and field.get("default") not in (None, {}, []):
            words.append(f"{name}:{json.dumps(field['default'], sort_keys=True).replace(' ', '')}")
    return " ".join(words)


def _types():
    for name, schema in openapi.document("/")["components"]["schemas"].items():
        yield f"reply {name}: {_typed(schema, is_input=False)}"
    for name, operation in OPERATIONS.items():
        yield f"params {name}: {_typed(operation.params.model_json_schema(), is_input=True)}"
    for schema in file_schema()["$defs"].values():
        yield f"declared {schema['title']}: {_typed(schema, is_input=True)}"


def surface():
    yield from _python()
    for name, command in sorted(main.commands.items()):
        words = (
            p.name.upper() if isinstance(p, click.Argument) else "/".join(p.opts)
            for p in command.params
        )
        yield f"command {name} {' '.join(words)}".strip()
    for name, operation in sorted(OPERATIONS.items()):
        params = _fields(operation.params.model_json_schema())
        yield f"operation {name} {operation.route} ({params}) {operation.result.__name__}"
    for name, schema in sorted(openapi.document("/")["components"]["schemas"].items()):
        yield f"record {name}: {_fields(schema)}"
    yield from sorted(
        f"section {s['title']}: {_fields(s)}" for s in file_schema()["$defs"].values()
    )
    yield from (f"error {code} {status}" for code, status in sorted(HTTP_STATUS.items()))
    yield from sorted(_types())


def _parameters(signature):
    found = ast.parse(f"def f{signature}: ...").body[0].args
    defaults = [None] * (len(found.args) - len(found.defaults)) + found.defaults
    yield from (f"{place}:{each.arg}" for place, each in enumerate(found.args))
    yield from (f"...{each.arg}" for each in (found.vararg, found.kwarg) if each)
    for each, default in zip(
        found.args + found.kwonlyargs, defaults + found.kw_defaults, strict=True
    ):
        yield each.arg
        yield f"{each.arg}:{ast.unparse(default)}" if default else f"*{each.arg}"


def facts(lines):
    """Each thing that a program may rely on, as what has it and what it has."""
    found = set()
    for line in lines:
        if line.startswith(("trait", "error")):
            subject, words = line, []
        elif call := re.fullmatch(r"(python [\w.]+)(\(.*\))", line):
            subject, words = f"{call[1]}()", _parameters(call[2])
        else:
            kind, name, *words = re.sub(r"[()]", "", line).split()
            subject = f"{kind} {name.removesuffix(':')}"
            if kind == "command":
                arguments = [f"{n}:{w}" for n, w in enumerate(w for w in words if w.isupper())]
                words = [*arguments, *(flag for word in words for flag in word.split("/"))]
        for word in ("", *words):
            name, equals, choices = word.partition("=")
            found |= {(subject, name), *((subject, name + equals + c) for c in choices.split("|"))}
    return found


def listed(*listings):
    return facts(line for each in listings for line in each.read_text("utf-8").splitlines())


def broken(then, now):
    """What has gone, and what is newly required of a program that used it."""
    required = {fact for fact in then | now if fact[1].startswith("*")}
    return (then - now - required) | {f for f in (now - then) & required if (f[0], "") in then}


if __name__ == "__main__":
    known = listed(*LISTINGS)
    listing = Path(__file__).with_name(ja.__version__) / "surface.txt"
    listing.parent.mkdir(exist_ok=True)
    with listing.open("a", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in surface() if facts([line]) - known)
