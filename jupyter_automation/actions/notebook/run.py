"""Executes a notebook job, and stays with its kernel if that is to be held."""

import asyncio

from ...exchange.folder import AttemptFolder
from ...exchange.messages import Job, Result
from ...worker.attempt import Lingering
from .execution import NotebookRun
from .holder import Holder
from .job import NotebookJob


def execute(job: Job, action: NotebookJob, folder: AttemptFolder) -> Result | Lingering:
    loop, run = asyncio.Runner(), NotebookRun(job, action, folder)
    result = loop.run(run.execute())
    if not run.is_held:
        loop.close()
        return result
    holder = Holder(loop, folder)
    return Lingering(holder.hold(job, run, result), holder.stay)
