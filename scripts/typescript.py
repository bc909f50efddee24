"""The table of operations, as the front end's types."""

import json
from itertools import product

from pydantic.json_schema import models_json_schema

from jupyter_automation.exchange.outputs import RUNS
from jupyter_automation.model import events, records
from jupyter_automation.model.declaration import Declaration, Retry
from jupyter_automation.model.fields import KEY_PATTERN
from jupyter_automation.model.json_values import JsonObject
from jupyter_automation.model.operations import API_PATH, OPERATIONS

SCALARS = {"string": "string", "integer": "number", "number": "number", "boolean": "boolean"}
CONSTANTS = {
    "RUNS_FOLDER": RUNS,
    "KEY_PATTERN": f"^{KEY_PATTERN}$",
    "UNFINISHED": records.UNFINISHED,
    "FAILURES": records.FAILURES,
    "ENDINGS": records.ENDINGS,
    "RETRY_DELAY": Retry(attempts=1).delay,
}
SAMPLE_TRIGGERS = [
    {"type": "cron", "expression": "0 0 * * *", "timezone": "UTC"},
    {"type": "interval", "every": "1h"},
    {"type": "event", "event": events.FILE_CHANGED, "glob": "*"},
    {"type": "manual"},
]
SAMPLE_ACTIONS = [
    {"type": "notebook.run", "path": "a.ipynb"},
    {"type": "workflow.start", "workflow": {"key": "a"}},
    {"type": "user_tool.run", "toolId": "a", "toolAction": "a", "cwd": "/"},
    {"type": "prompt.run", "model": "a:b"},
]


def type_of(schema: JsonObject, indent: str = "") -> str:
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return " | ".join(type_of(choice, indent) for choice in choices)
    if "$ref" in schema:
        return str(schema["$ref"].rpartition("/")[2])
    if "enum" in schema or "const" in schema:
        return " | ".join(map(json.dumps, schema.get("enum") or [schema["const"]]))
    if "properties" in schema:
        fields = "".join(
            f"{indent}  {name}{'?' * (name not in schema.get('required', []))}: {type_of(field)};\n"
            for name, field in schema["properties"].items()
        )
        return f"{{\n{fields}{indent}}}" if fields else "Record<string, never>"
    match schema.get("type"):
        case "array":
            return f"Array<{type_of(schema['items'])}>"
        case "object":
            values = schema.get("additionalProperties")
            return f"Record<string, {type_of(values) if isinstance(values, dict) else 'unknown'}>"
        case "null":
            return "null"
        case kind:
            return SCALARS.get(kind, "unknown")


def defaults(trigger: JsonObject, action: JsonObject) -> JsonObject:
    """What normalising adds to a declaration with such a trigger and action."""
    given = {"trigger": trigger, "action": action, "policy": {}}
    rule = {"key": "a", **given}
    declaration = Declaration.model_validate({"schemaVersion": "1.0", "automation": rule})
    normal = declaration.normal_form()["automation"]
    return {
        section: {name: value for name, value in normal[section].items() if name not in fields}
        for section, fields in given.items()
    }


def module() -> str:
    results = dict.fromkeys(operation.result for operation in OPERATIONS.values())
    _, schemas = models_json_schema(
        [(Declaration, "validation"), *((result, "serialization") for result in results)]
    )
    lines = ["// Written by `make generate`: do not edit.\n"]
    lines += [f"export type {name} = {type_of(each)};\n" for name, each in schemas["$defs"].items()]
    lines.append("export interface Operations {")
    for name, operation in OPERATIONS.items():
        params = type_of(operation.params.model_json_schema(), "    ")
        lines.append(f"  /** {operation.summary} */")
        lines.append(f"  {name}: {{\n    params: {params};")
        lines.append(f"    result: {operation.result.__name__};\n  }};")
    lines.append("}\n")
    changes = [
        name for name, each in OPERATIONS.items() if "client_request_id" in each.params.model_fields
    ]
    lines.append(f"export const API_PATH = {json.dumps(API_PATH)};\n")
    lines.append("/** The operations that take a request id. */")
    lines.append(
        f"export const CHANGES: ReadonlyArray<keyof Operations> = {json.dumps(changes)};\n"
    )
    for name, value in CONSTANTS.items():
        lines.append(f"export const {name} = {json.dumps(value)} as const;\n")
    fields = json.dumps(events.FIELDS)
    lines.append(f"export const EVENT_FIELDS: Record<string, string[]> = {fields};\n")
    lines.append("/** By the types of the trigger and the action. */")
    lines.append("export const DEFAULTS: Record<string, Record<string, object>> = {")
    for trigger, action in product(SAMPLE_TRIGGERS, SAMPLE_ACTIONS):
        added = json.dumps(defaults(trigger, action))
        lines.append(f'  "{trigger["type"]} {action["type"]}": {added},')
    lines.append("};\n")
    return "\n".join(lines)
