"""One JSON Schema for declarations and manifests, so that editors complete and check them."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from .declaration import Rule
from .fields import SchemaVersion, Section
from .json_values import JsonObject
from .manifests import Pack, Tool, Workflow


class _AnyFile(Section):
    """A file of jupyter-automation: schemaVersion and one of the other four."""

    schema_version: SchemaVersion
    automation: Rule | None = None
    workflow: Workflow | None = None
    tool: Tool | None = None
    pack: Pack | None = None


class _ForEditors(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> JsonObject:
        """An optional field may be left empty."""
        field = super().default_schema(schema)
        if field.get("default") is None:
            return {name: value for name, value in field.items() if name != "default"}
        return {"default": field.pop("default"), "anyOf": [field, {"type": "null"}]}


def file_schema() -> JsonObject:
    return {
        "$schema": _ForEditors.schema_dialect,
        **_AnyFile.model_json_schema(schema_generator=_ForEditors),
        "title": "jupyter-automation",
        "minProperties": 2,
        "maxProperties": 2,
    }
