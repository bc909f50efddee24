"""Readies a kernel's project before its run's own time begins."""

import os
import time
from contextlib import suppress

from ..exchange.folder import AttemptFolder
from ..exchange.messages import Job, KernelJob, Result
from ..projects import builds, kernels
from ..projects.programs import ProjectFault
from ..projects.variables import secrets_in
from . import endings
from .redaction import Redactor, mask_from_now_on
from .running import Stopper


class Unprepared(Exception):
    """Holds the run's result."""


def prepared(job: Job, kernel: KernelJob, folder: AttemptFolder) -> tuple[KernelJob, Result]:
    """And what the result should say of it."""
    facts: Result = {}
    try:
        if kernels.is_unbuilt(kernel):
            began = time.monotonic()
            _build(job, kernel, folder)
            facts["waited_ms"] = round((time.monotonic() - began) * 1000)
        kernel, variables = kernels.ready(kernel, os.environ)
    except (ProjectFault, OSError) as fault:
        result = endings.failure("environment_failed", "EnvironmentError", str(fault))
        result |= {"summary": str(fault), "logs": getattr(fault, "logs", "")}
        raise Unprepared(result) from None
    mask_from_now_on(kernels.secrets_among(variables, job["action"]))
    return kernel, facts


def _build(job: Job, kernel: KernelJob, folder: AttemptFolder) -> None:
    variables = kernels.variables_of(kernel, os.environ)  # An index may need its login.
    mask_from_now_on(value for _, value in secrets_in(variables))
    stopper, redact = Stopper(job | {"timeout_seconds": builds.BUILD_SECONDS}, folder), Redactor([])
    name, told = kernels.name_of(kernel), ""

    def tell(news: str) -> None:
        nonlocal told
        if (why := stopper.reason()) == "timeout":
            raise ProjectFault(f"uv did not finish {name} in an hour. Try it by hand.")
        if why:
            ending = endings.stopped(why, 0, None)
            ending["summary"] += f", while {name} was being built"
            raise Unprepared(ending)
        with suppress(OSError):
            if news != told:
                summary = f"Building the environment of {name}: {redact(told := news)[:120]}"
                folder.write("preparing", {"summary": summary})

    builds.build_once(kernel["build"], os.environ | variables | kernel["env"], tell)
    folder.clear("preparing")
