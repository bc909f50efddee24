"""Checks an action's variables, secrets and limits, and adds them to its job."""

from ...exchange.messages import KernelJob, Resources
from ...forking.commands import is_started_by_site
from ...model.diagnostics import Diagnostic, error, warning
from ...model.projects import size_in_bytes
from ...projects.builds import BUILD_SECONDS
from ...projects.kernels import is_unbuilt
from ...projects.programs import ProjectFault
from ...projects.variables import read_variables, secrets_in
from ...worker.redaction import SHORTEST_SECRET
from ..resolution import Request
from ..workspace import Workspace
from .fields import NotebookAction
from .job import NotebookJob

_ACTION = "automation.action"


def check_variables(action: NotebookAction, workspace: Workspace) -> list[Diagnostic]:
    around, own, file = workspace.environment(), {}, action.env_file
    try:
        if file:
            own = read_variables(workspace.root / file, file, around)
    except ProjectFault as fault:
        return [error("dependency_unavailable", f"{_ACTION}.envFile", str(fault))]
    lack = "The server has no environment variable {}. Set it and restart the server."
    if file:
        lack = "Neither the envFile nor the server has the variable {}. Add it to the file."
    tell = warning if workspace.executor else error
    if workspace.executor:
        lack = "The hosts of the executor must set {}, which cannot be checked from here."
        lack, around = f"{lack} Or put it in an envFile.", {}
    found = [
        tell("dependency_unavailable", f"{_ACTION}.secretInputs.{name}", lack.format(variable))
        for name, variable in action.secret_inputs.items()
        if variable not in own and variable not in around
    ]
    named = ((name, own[name]) for name in action.secret_inputs.values() if own.get(name))
    short = {name for name, value in (*secrets_in(own), *named) if len(value) < SHORTEST_SECRET}
    if short:
        message = (
            f"A secret of under {SHORTEST_SECRET} characters is not masked, since ordinary text "
            f"would match it. Choose a longer one for {', '.join(sorted(short))}."
        )
        found.append(warning("short_secret", f"{_ACTION}.envFile", message))
    return found


def check_limits(action: NotebookAction, kernel: KernelJob) -> list[Diagnostic]:
    message = (
        "This server starts kernels in its own way. If that is in a container or on another "
        "machine, these limits do not reach them. Set them there."
    )
    is_in_doubt = bool(action.resources) and is_started_by_site(kernel)
    return [warning("unenforced_limits", f"{_ACTION}.resources", message)] * is_in_doubt


def add_project(job: NotebookJob, action: NotebookAction, request: Request) -> None:
    kernel, limits = job["kernel"], Resources()
    if action.env_file:
        kernel["env_file"] = str(request.workspace.root / action.env_file)
    if action.resources and action.resources.memory:
        limits["memory_bytes"] = size_in_bytes(action.resources.memory)
    if action.resources and action.resources.cpus:
        limits["cpus"] = kernel["cpus"] = action.resources.cpus
    job["resources"], job["uses"] = limits, [kernel["build"]["home"]] if "build" in kernel else []
    if is_unbuilt(kernel):
        job["preparing_seconds"] = BUILD_SECONDS
    if checkout := request.checkout:
        job["git"] = {
            "label": checkout.label,
            "home": checkout.home,
            "root": str(request.code.root),
        }
        job["uses"].append(checkout.home)
