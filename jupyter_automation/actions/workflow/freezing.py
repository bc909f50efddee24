"""Copies a workflow's notebooks and prompts into its release."""

import posixpath
from dataclasses import replace
from hashlib import sha256

from ...model.diagnostics import Diagnostic, error
from ...model.errors import AutomationError, quoted
from ...model.fields import normalise_path
from ...model.json_values import JsonObject, compact
from ...model.manifests import Workflow
from ..notebook.check import inspect_notebook
from ..notebook.source import Source, read_source
from ..prompt.source import read_prompt
from ..workspace import Workspace
from .graph import faults

_JSON_TYPES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean"}


def freeze_workflow(
    workflow: Workflow, folder: str, workspace: Workspace
) -> tuple[JsonObject, list[Diagnostic]]:
    files, found = {}, faults(workflow)
    for index, step in enumerate(workflow.steps):
        place = f"workflow.steps.{index}.{step.kind}"
        try:
            if step.notebook and step.git:  # Each attempt reads it from its ref.
                path_from_root(folder, step.notebook)
            elif step.notebook:
                source = read_source(workspace, path_from_root(folder, step.notebook))
                files[step.notebook] = vars(source) | {"hash": _meaning_hash(source)}
            elif step.prompt:
                path = path_from_root(folder, step.prompt.path)
                if (prompt := read_prompt(workspace, path)) is None:
                    raise ValueError(f"There is no file {quoted(path)}. Check the path.")
                prompt = replace(prompt, text=prompt.text.replace("\r\n", "\n"))
                files[step.prompt.path] = {"text": prompt.text, "hash": prompt.hash}
        except ValueError as failure:
            found.append(error("invalid_definition", place, str(failure)))
        except AutomationError as failure:
            found.append(error(failure.code, place, failure.message))
    return files, found


def path_from_root(folder: str, path: str) -> str:
    return normalise_path(posixpath.join(folder, path))


def _meaning_hash(source: Source) -> str:
    """Running a notebook by hand and saving it does not make it another notebook."""
    cells = [[c["cell_type"], c["source"], c["metadata"].get("tags", [])] for c in source.cells]
    return sha256(compact([source.kernel_name, cells]).encode()).hexdigest()


def one_step_workflow(path: str, key: str, version: str, workspace: Workspace) -> Workflow:
    """Its inputs are the notebook's parameters, which keep their own defaults."""
    inputs: dict[str, JsonObject] = {}
    for parameter in inspect_notebook(path, workspace).parameters:
        schema = {
            "type": _JSON_TYPES.get(parameter.type or ""),
            "description": parameter.help,
            "optional": not parameter.required,
        }
        inputs[parameter.name] = {name: value for name, value in schema.items() if value}
    step = {
        "id": "notebook",
        "notebook": posixpath.basename(path),
        "inputs": {name: f"${{inputs.{name}}}" for name in inputs if "." not in name},
    }
    manifest = {"key": key, "version": version, "inputs": inputs, "steps": [step]}
    return Workflow.model_validate(manifest)
