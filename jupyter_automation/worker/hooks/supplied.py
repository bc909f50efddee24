"""Stands in for jupyter-automation where it is not installed, and has only `current()`."""

from importlib import import_module
from typing import Any

_run_context = import_module(".run_context", __name__)
current, RunContext = _run_context.current, _run_context.RunContext


def __getattr__(name: str) -> Any:
    message = f"{name} needs jupyter-automation in this kernel, which has only current()."
    # `from … import` would replace an AttributeError's message with its own.
    raise AttributeError(name) if name.startswith("_") else ImportError(f"{message} Install it.")
