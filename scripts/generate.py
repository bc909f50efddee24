"""Writes the files that derive from the table of operations. `--check` only compares."""

import subprocess
import sys
from pathlib import Path
from typing import get_args

import typescript

from jupyter_automation import AutomationApp
from jupyter_automation.client import results
from jupyter_automation.model import records
from jupyter_automation.model.errors import HTTP_STATUS
from jupyter_automation.model.json_values import JsonObject
from jupyter_automation.model.operations import OPERATIONS, POSITIONAL, SUPPLIED, Operation
from jupyter_automation.server import openapi

ROOT = Path(__file__).parent.parent
PYTHON_TYPES = {
    "string": "str",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
    "object": "JsonObject",
    "array": "Sequence[str]",
}
CHOICES = {get_args(each): f"records.{name}" for name, each in vars(records).items()}


def python_type(schema: JsonObject) -> str:
    kind = schema.get("anyOf", [schema])[0]
    return CHOICES.get(tuple(kind.get("enum", [None])), PYTHON_TYPES[kind["type"]])


def client_method(operation: Operation) -> str:
    fields = operation.params.model_fields
    schemas = operation.params.model_json_schema(by_alias=False)["properties"]
    positional, keywords = ["self"], []
    for name, field in fields.items():
        kind = "GivenPath" if name == "path" else python_type(schemas[name])
        if not field.is_required() or name in SUPPLIED:
            keywords.append(f"{name}: {kind} | None = None")
        else:
            (positional if name in POSITIONAL else keywords).append(f"{name}: {kind}")
    name = operation.result.__name__
    module = "results" if hasattr(results, name) else operation.result.__module__.split(".")[-1]
    result = f"{module}.{name}"
    signature = ", ".join(positional + ["*"] * bool(keywords) + keywords)
    return (
        f"    def {operation.name}({signature}) -> {result}:\n"
        f'        """{operation.summary}"""\n'
        f"        return self._ask({result}, {operation.name!r}, locals())\n"
    )


def client_module() -> str:
    source = (
        '"""A method for each operation. Written by `make generate`: do not edit."""\n\n'
        "from abc import ABC, abstractmethod\nfrom collections.abc import Sequence\n"
        "from typing import Any, TypeVar\n\n"
        "from ..model import editing, records\nfrom ..model.base import Record\n"
        "from ..model.json_values import JsonObject\n"
        "from . import results\nfrom .paths import GivenPath\n\n"
        'ReplyT = TypeVar("ReplyT", bound=Record)\n\n\n'
        "class Operations(ABC):\n    @abstractmethod\n"
        "    def _perform(self, action: str, **arguments: Any) -> JsonObject: ...\n\n"
        "    def _ask(self, reply: type[ReplyT], action: str, scope: JsonObject) -> ReplyT:\n"
        '        arguments = {name: value for name, value in scope.items() if name != "self"}\n'
        "        return reply.model_validate(self._perform(action, **arguments))\n\n"
    ) + "\n".join(map(client_method, OPERATIONS.values()))
    command = [sys.executable, "-m", "ruff", "format", "-"]
    return subprocess.run(
        command, input=source, text=True, capture_output=True, check=True, cwd=ROOT
    ).stdout


def type_in_words(schema: JsonObject) -> str:
    if "anyOf" in schema:
        return " or ".join(map(type_in_words, schema["anyOf"]))
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return f"[{name}](#{name.lower()})"
    if "enum" in schema or "const" in schema:
        return ", ".join(f"`{value}`" for value in schema.get("enum") or [schema["const"]])
    if schema.get("type") == "array":
        return f"list of {type_in_words(schema['items'])}"
    return str(schema.get("type", "any"))


def operation_section(operation: Operation) -> list[str]:
    schema, result = operation.params.model_json_schema(), operation.result.__name__
    lines = [
        f"### {operation.name}\n",
        f"{operation.summary}\n",
        f"`{operation.route}` · needs `{operation.permission}` · "
        f"answers [{result}](#{result.lower()})\n",
    ]
    if schema["properties"]:
        lines += ["| Param | Type | Default | |", "| --- | --- | --- | --- |"]
        for name, field in schema["properties"].items():
            default = "" if field.get("default") is None else f"`{str(field['default']).lower()}`"
            default = "required" if name in schema.get("required", []) else default
            kind = type_in_words(field).removesuffix(" or null")
            lines.append(f"| `{name}` | {kind} | {default} | {field['description']} |")
        lines.append("")
    return lines


def operations_page() -> str:
    lines = [
        "# Operations\n",
        "<!-- Written by `make generate`: do not edit. -->\n",
        "Every operation is a REST route, a method of the Python client and a command of the CLI.",
        "[REST](rest.md) explains requests, guards and error codes.\n",
        "## Reference\n",
    ]
    for operation in OPERATIONS.values():
        lines += operation_section(operation)
    lines += ["## HTTP status of each error\n", "| Status | Codes |", "| --- | --- |"]
    for status in sorted(set(HTTP_STATUS.values())):
        codes = ", ".join(f"`{code}`" for code, each in HTTP_STATUS.items() if each == status)
        lines.append(f"| {status} | {codes} |")
    lines.append("\n## Records\n")
    for name, schema in openapi.document("/")["components"]["schemas"].items():
        if name != "Refusal":
            lines += [f"### {name}\n", "| Field | Type |", "| --- | --- |"]
            lines += [f"| `{k}` | {type_in_words(v)} |" for k, v in schema["properties"].items()]
            lines.append("")
    return "\n".join(lines)


def configuration_page() -> str:
    """Only the table, between its two marks, is generated."""
    mark = "<!-- traits -->\n"
    before, _, after = (ROOT / "docs/configuration.md").read_text(encoding="utf-8").split(mark)
    rows = ["| Trait | Default | Meaning |", "| --- | --- | --- |"]
    traits = AutomationApp.class_own_traits(config=True)
    for name in (name for name in vars(AutomationApp) if name in traits):
        default = traits[name].default()
        rows.append(f"| `{name}` | {f'`{default}`' if default else ''} | {traits[name].help} |")
    return mark.join([before, "\n".join(rows) + "\n", after])


GENERATED = {
    "jupyter_automation/client/operations.py": client_module,
    "labextension/src/api/operations.ts": typescript.module,
    "docs/operations.md": operations_page,
    "docs/configuration.md": configuration_page,
}

if __name__ == "__main__":
    for path, generate in GENERATED.items():
        text = generate()
        if "--check" not in sys.argv:
            (ROOT / path).write_text(text, encoding="utf-8")
        elif (ROOT / path).read_text(encoding="utf-8") != text:
            sys.exit(f"{path} is out of date. Run: make generate")
