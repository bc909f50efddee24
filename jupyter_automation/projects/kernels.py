"""Gives a kernel its project's interpreter and variables, as they are when it starts.

A ticket holds only the paths, so that no secret is stored and a cluster's node reads its own. The
server does the same to choose a fork server, which is used only if both came to the same result.
"""

import os
from collections.abc import Mapping
from pathlib import Path

from ..exchange.messages import ActionJob, KernelJob
from ..forking.commands import is_started_by_site
from .builds import built
from .environments import activation, python_in
from .programs import ProjectFault
from .variables import read_variables, secrets_in

_THREADS = [f"{each}_NUM_THREADS" for each in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMEXPR")]
_THREADS += ["NUMBA_NUM_THREADS", "RAYON_NUM_THREADS", "POLARS_MAX_THREADS", "LOKY_MAX_CPU_COUNT"]
_THREADS += ["VECLIB_MAXIMUM_THREADS", "PYTHON_CPU_COUNT"]


def is_unbuilt(kernel: KernelJob) -> bool:
    return "build" in kernel and not built(kernel["build"])


def name_of(kernel: KernelJob) -> str:
    """As its declaration calls it."""
    is_environment = "prefix" in kernel or "build" in kernel
    return str(kernel["spec"]["display_name"]) if is_environment else kernel["name"]


def processors_here() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ready(kernel: KernelJob, around: Mapping[str, str]) -> tuple[KernelJob, dict[str, str]]:
    """And the variables that came from its `envFile`."""
    kernel, env = kernel.copy(), dict[str, str]()
    if "build" in kernel:
        if (prefix := built(kernel["build"])) is None:
            raise ProjectFault(f"The build of {name_of(kernel)} has gone. Run it again.")
        argv = [str(python_in(prefix)), *kernel["spec"]["argv"][1:]]
        kernel["prefix"], kernel["spec"] = str(prefix), kernel["spec"] | {"argv": argv}
    if "prefix" in kernel:
        with_scripts = not is_started_by_site(kernel)  # They would run outside its sandbox.
        env |= activation(Path(kernel["prefix"]), around, with_scripts=with_scripts)
    env |= (from_file := variables_of(kernel, {**around, **env}))
    if "cpus" in kernel:
        env |= dict.fromkeys(_THREADS, str(min(kernel["cpus"], processors_here())))
    kernel["env"] = env | kernel["env"]
    return kernel, from_file


def secrets_among(variables: Mapping[str, str], action: ActionJob) -> set[str]:
    named = {variables[name] for name in action["secret_variables"] if name in variables}
    return named | {value for _, value in secrets_in(variables)}


def variables_of(kernel: KernelJob, around: Mapping[str, str]) -> dict[str, str]:
    if (file := kernel.get("env_file")) is None:
        return {}
    return read_variables(file, os.path.basename(file), around)
