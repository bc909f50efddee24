"""`doctor`'s check: a job of a moment, which looks at the workspace from a node."""

import asyncio
import time
from contextlib import suppress

from ...._version import __version__
from ....exchange.folder import AttemptFolder
from ....exchange.words import last_words
from ..base import Verdict, of_worker
from . import commands, words
from .commands import Refused, SlurmJob, Unreachable

PROBE_SECONDS = 20
ASK_EVERY_SECONDS = 5


async def probe(
    executor: str, folder: AttemptFolder, options: list[str], command: list[str]
) -> Verdict:
    subject, name = f"The executor {executor}", f"automation.{folder.path.name}"
    try:
        await commands.submit(folder, name, options, [*command, __version__])
        job = await _wait_for(folder, name)
    except Refused as refusal:
        remedy = "Correct its partition, account or options in AutomationApp.executors."
        return Verdict("error", f"{subject} is refused by Slurm: {refusal}. {remedy}")
    finally:
        if not folder.read("probe"):
            with suppress(Refused, Unreachable):
                await commands.cancel(name)
    if found := folder.read("probe"):
        if found["fault"]:
            return of_worker(f"{subject} has a node, {found['node']}, that", found["fault"])
        return Verdict("ok", f"{subject} ran a job on {found['node']}, which shares the workspace.")
    if job and job.state not in words.ENDED:
        return Verdict(
            "warning",
            f"{subject} takes jobs, but none began in {PROBE_SECONDS} s, so no node was checked. "
            f"{words.why_waiting(job, executor)}. Try again when the cluster is less busy.",
        )
    with suppress(OSError):
        if said := last_words(folder.log_path.read_text(errors="replace")):
            remedy = "Set its `python` to one on the nodes that has jupyter-automation."
            return Verdict("error", f"{subject} cannot start a worker: {said}. {remedy}")
    return Verdict(
        "error",
        f"{subject} ran a job that left nothing in the workspace. "
        "Mount the workspace on the nodes at the same path.",
    )


async def _wait_for(folder: AttemptFolder, name: str) -> SlurmJob | None:
    """The job as it was last listed, unless it has answered."""
    deadline = time.monotonic() + PROBE_SECONDS
    while True:
        ask_at = min(time.monotonic() + ASK_EVERY_SECONDS, deadline)
        while time.monotonic() < ask_at:
            if await asyncio.to_thread(folder.read, "probe"):
                return None
            await asyncio.sleep(0.2)
        job = next((each for each in await commands.jobs() if each.name == name), None)
        if job is None or job.state in words.ENDED or time.monotonic() > deadline:
            return job
