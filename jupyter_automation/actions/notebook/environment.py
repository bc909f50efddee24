"""Makes a kernel of an action's `environment`, which needs no kernelspec."""

import os
import shlex
from contextlib import suppress
from pathlib import Path

from jupyter_client.kernelspec import KernelSpec

from ...exchange.messages import Build, KernelJob
from ...forking.commands import LAUNCHER
from ...model.errors import AutomationError, quoted
from ...projects import cache, environments
from ...projects.builds import NO_UV, built, find_uv
from ...projects.programs import ProjectFault
from ...projects.recipes import Recipe, is_recipe
from ..from_git import outside_sandbox
from ..resolution import Request
from .site_start import follow_site


def kernel_in(request: Request, name: str, language: str | None, env: dict[str, str]) -> KernelJob:
    path = request.workspace.root / os.path.expanduser(name)
    kernel: KernelJob = {"name": "python3", "spec": {}, "resource_dir": "", "env": env}
    try:
        if language not in (None, "python"):
            kernel["prefix"], spec = str(path), _spec_for(path, name, str(language))
            kernel["name"] = os.path.basename(spec.resource_dir)
        elif is_recipe(name):
            kernel["build"], spec = _build_of(request, path, name), _python_spec("uv")
        else:
            _check_folder(path, name, (request.workspace.environment() | env).get("PYTHONPATH", ""))
            kernel["prefix"], spec = str(path), _python_spec(str(environments.python_in(path)))
    except ProjectFault as fault:
        raise AutomationError("dependency_unavailable", str(fault)) from None
    kernel["spec"], kernel["resource_dir"] = spec.to_dict(), spec.resource_dir
    kernel["spec"]["display_name"] = name
    follow_site(kernel, spec, request.workspace)
    return kernel


def _python_spec(python: str) -> KernelSpec:
    return KernelSpec(argv=[python, "-m", LAUNCHER, "-f", "{connection_file}"], language="python")


def _spec_for(prefix: Path, name: str, language: str) -> KernelSpec:
    for folder in environments.kernelspecs_in(prefix):
        with suppress(OSError, ValueError):
            if (spec := KernelSpec.from_resource_dir(str(folder))).language.lower() == language:
                return spec
    raise ProjectFault(
        f"The notebook is in {language}, and {quoted(name)} is no environment with a kernel for "
        "that. Install one there, or give kernel instead."
    )


def _check_folder(prefix: Path, name: str, python_path: str) -> None:
    python = environments.python_in(prefix)
    if not os.path.exists(prefix):
        raise ProjectFault(f"There is no environment {quoted(name)}. Create it, or correct it.")
    if not environments.is_environment(prefix):
        raise ProjectFault(
            f"{quoted(name)} is not an environment. Give the folder of a virtual or a conda "
            "environment, or a pyproject.toml or requirements.txt to build one from."
        )
    if not os.path.exists(python):
        raise ProjectFault(f"The Python of {quoted(name)} has gone. Create the environment again.")
    if not environments.has_ipykernel(prefix, python_path):
        command = f"{shlex.quote(str(python))} -m pip install"
        if environments.is_conda(prefix):
            command = f"conda install -p {shlex.quote(str(prefix))}"
        elif not os.path.exists(python.with_name(f"pip{python.suffix}")):
            command = f"uv pip install --python {shlex.quote(str(prefix))}"
        raise ProjectFault(f"{quoted(name)} lacks ipykernel. Run: {command} ipykernel")


def _build_of(request: Request, file: Path, name: str) -> Build:
    workspace, checkout = request.workspace, request.checkout
    if workspace.no_tools:
        raise ProjectFault(outside_sandbox("uv", "Give an environment's folder instead."))
    if checkout and file.is_relative_to(checkout.repository):
        file, name = checkout.place_of(workspace.root, file), f"{name} at {checkout.label}"
    content, digest = Recipe(file, name).digests()
    home = str(workspace.root / cache.CACHE / f"build-{digest}")
    build: Build = {"file": str(file), "name": name, "content": content, "home": home}
    if not (cache.note_use(home) and built(build)) and not find_uv(workspace.environment()):
        raise ProjectFault(NO_UV)
    return build
