"""How a kernel would be started cold, which is what a fork must reproduce."""

import json
import os
import sys
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from string import Template

from ..exchange.messages import ENV_PREFIX, KernelJob

LAUNCHER = "ipykernel_launcher"
PYTHON_HOOKS = [
    str(Path(__file__).parents[1] / "worker" / "hooks" / name)
    for name in ("before_cells.py", "modules.py", "after_cells.py")
]
_OUR_PYTHON = {
    "python",
    "python3",
    f"python3.{sys.version_info.minor}",
}  # As jupyter_client has it.


def executable_of(kernel: KernelJob) -> str:
    first = str(kernel["spec"]["argv"][0])
    if first in _OUR_PYTHON:
        return sys.executable
    first = first.replace("{resource_dir}", kernel["resource_dir"]).replace("{prefix}", sys.prefix)
    return os.path.join(kernel.get("folder", ""), os.path.expanduser(first))


def is_relative(executable: str) -> bool:
    """To the kernel's folder. A bare name is looked up in PATH instead."""
    return bool(os.path.dirname(executable)) and not os.path.isabs(executable)


def is_started_by_site(kernel: KernelJob) -> bool:
    """Perhaps in a sandbox or on another machine, so we never run its program ourselves."""
    return "site" in kernel or "kernel_provisioner" in kernel["spec"].get("metadata", {})


def python_of(kernel: KernelJob) -> list[str] | None:
    """The interpreter and its flags, if the kernel is plain ipykernel on this machine."""
    argv = kernel["spec"]["argv"]
    if LAUNCHER not in argv[2:] or is_started_by_site(kernel):
        return None
    if is_relative(executable := executable_of(kernel)):
        return None
    *flags, dash_m = argv[1 : argv.index(LAUNCHER, 2)]
    is_python = os.path.basename(executable).lower().startswith("python")
    if is_python and dash_m == "-m" and all(flag.startswith("-") for flag in flags):
        return [executable, *flags]
    return None


def environment_of(kernel: KernelJob, server: Mapping[str, str]) -> dict[str, str]:
    """The server's variables, then the kernelspec's, then the action's."""
    spec = kernel["spec"].get("env", {})
    environment = {**server, **{k: Template(v).safe_substitute(server) for k, v in spec.items()}}
    environment.pop("PYTHONEXECUTABLE", None)
    return environment | kernel["env"]


def varies_by_run(variable: str) -> bool:
    return variable.startswith(ENV_PREFIX) or variable in ("JPY_SESSION_NAME", "JPY_PARENT_PID")


def fingerprint(python: list[str], environment: Mapping[str, str]) -> str:
    """Any variable may matter at start-up, so only equal environments share a fork server."""
    fixed = sorted(item for item in environment.items() if not varies_by_run(item[0]))
    return sha256(json.dumps([python, fixed]).encode()).hexdigest()


def depends_on_folder(python: list[str], environment: Mapping[str, str]) -> bool:
    """Relative paths are resolved at start-up, against a folder that a fork server is not in."""
    names = ("PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "LD_LIBRARY_PATH", "LD_PRELOAD")
    entries = [
        entry
        for name in names
        if environment.get(name)
        for entry in environment[name].split(os.pathsep)
        if entry or name == "PYTHONPATH"
    ]
    return not all(map(os.path.isabs, [python[0], *entries]))
