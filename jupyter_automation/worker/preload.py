"""Imported by the workers' fork server: does once what each worker would do first."""

from importlib import import_module

from .imports import skip_uri_grammar

skip_uri_grammar()
for _name in ("filelock", ".attempt", ".cells", "..actions.notebook.run", "..actions.tool.run"):
    import_module(_name, __package__)
import_module("nbformat.v4").new_output("stream")  # Compiles the validator.
