"""Executes a notebook job, and stays with its kernel if that is to be held."""

import asyncio
from typing import cast

from ...exchange.folder import AttemptFolder
from ...exchange.messages import Job, Result
from ...worker.attempt import Lingering
from ...worker.preparing import Unprepared, prepared
from .execution import NotebookRun
from .holder import Holder
from .job import NotebookJob


def execute(job: Job, action: NotebookJob, folder: AttemptFolder) -> Result | Lingering:
    try:
        kernel, facts = prepared(job, action["kernel"], folder)
    except Unprepared as ending:
        return cast(Result, ending.args[0])
    loop, run = asyncio.Runner(), NotebookRun(job, action, folder, kernel)
    result = loop.run(run.execute()) | facts
    if not run.is_held:
        loop.close()
        return result
    holder = Holder(loop, folder)
    return Lingering(holder.hold(job, run, result), holder.stay)
