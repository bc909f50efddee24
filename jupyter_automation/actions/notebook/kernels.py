"""Finds a kernel as the server does."""

import os
import shutil
from pathlib import Path

from jupyter_client.kernelspec import NoSuchKernel

from ...exchange.messages import KernelJob
from ...forking.commands import environment_of, executable_of, is_relative, is_started_by_site
from ...model.errors import AutomationError, quoted
from ..workspace import Workspace
from .site_start import follow_site


def find_kernel(
    workspace: Workspace, name: str, env: dict[str, str], folder: Path | None = None
) -> KernelJob:
    """Without the `folder` that it starts in, a program with a relative path is taken on trust."""
    try:
        spec = workspace.kernel_specs.get_kernel_spec(name)
        kernel: KernelJob = {
            "name": name,
            "spec": spec.to_dict(),
            "resource_dir": spec.resource_dir,
            "env": env,
        }
        follow_site(kernel, spec, workspace)
        if folder and is_relative(executable_of(kernel)):
            kernel["folder"] = str(folder)
        executable = executable_of(kernel)
    except AutomationError:
        raise
    except NoSuchKernel:
        if name in workspace.kernel_specs.find_kernel_specs():
            raise AutomationError(
                "dependency_unavailable",
                f"The kernel {quoted(name)} needs a kernel provisioner that is not installed. "
                "Install the one that the server's log names.",
            ) from None
        present = ", ".join(sorted(workspace.kernel_specs.find_kernel_specs())) or "none"
        raise AutomationError(
            "dependency_unavailable",
            f"There is no kernel {quoted(name)}. Install it, or set the action's kernel to one "
            f"of those present: {present}.",
        ) from None
    except Exception as error:  # Custom managers and hand-edited specs fail in their own ways.
        raise AutomationError(
            "dependency_unavailable",
            f"The kernel {quoted(name)} cannot be read: {error}. Reinstall it.",
        ) from None
    if workspace.executor or is_started_by_site(kernel) or is_relative(executable):
        return kernel
    entries = os.get_exec_path(environment_of(kernel, workspace.environment()))
    search_path = os.pathsep.join(os.path.join(folder or workspace.root, each) for each in entries)
    if not shutil.which(executable, path=search_path):
        raise AutomationError(
            "dependency_unavailable",
            f"The kernel {quoted(name)} needs {executable}, which has gone. "
            "Restore its environment, or choose another kernel.",
        )
    return kernel


def kernel_for(workspace: Workspace, language: str | None) -> str:
    """For a notebook that names none: the default, unless only others speak its language."""
    default = workspace.default_kernel()
    specs = workspace.kernel_specs.get_all_specs() if language else {}
    fitting = [
        name
        for name, found in sorted(specs.items())
        if str(found["spec"].get("language")).lower() == language
    ]
    return fitting[0] if fitting and default not in fitting else default


def language_of(kernel: KernelJob) -> str:
    return str(kernel["spec"].get("language", "")).lower().rstrip("0123456789")
