"""The action types. Each is a folder in `actions`, whose parts load only where they are used."""

from importlib import import_module
from types import ModuleType
from typing import Any, Literal, Union

FOLDERS = {
    "notebook.run": "notebook",
    "workflow.start": "workflow",
    "user_tool.run": "tool",
    "prompt.run": "prompt",
}


def part_of(action_type: str, name: Literal["fields", "check", "run"]) -> ModuleType:
    return import_module(f".actions.{FOLDERS[action_type]}.{name}", __package__)


def union_of(base: type) -> Any:
    """Of the classes that the types' `fields` derive from it."""
    found = [each for kind in FOLDERS for each in vars(part_of(kind, "fields")).values()]
    return Union[*(each for each in found if base in getattr(each, "__bases__", ()))]
