"""Keeps a failed run's kernel alive, with no server, until it is continued or released."""

import asyncio
import signal
import time
from contextlib import suppress
from pathlib import Path
from typing import cast

from ...exchange import processes
from ...exchange.folder import AttemptFolder
from ...exchange.holds import HeldKernel, HoldFolder, Use
from ...exchange.messages import Held, Job, Result
from ...exchange.outputs import output_dir
from ...worker import attempt, endings
from ...worker.kernel import EXIT_SECONDS, KernelGone
from ...worker.kernel_use import KernelUse
from ...worker.redaction import Redactor
from .continuing import ContinuedRun
from .execution import NotebookRun
from .job import NotebookJob
from .resuming import SourceConflict, first_cell
from .working_copy import write_working_copy

LISTEN_SECONDS = 0.05
WEIGH_SECONDS = 5


class Holder:
    _run: NotebookRun
    _job: Job
    _held: Held
    _ran: list[str]
    _use: KernelUse

    def __init__(self, loop: asyncio.Runner, folder: AttemptFolder) -> None:
        self._loop, self._home = loop, HoldFolder(folder.path)

    def hold(self, job: Job, run: NotebookRun, result: Result) -> Result:
        """A full disk must not hide why the run failed."""
        self._job, self._run = job, run
        try:
            result["hold"] = self._held = self._announce(result)
        except OSError as error:
            result["warnings"].append(f"The kernel could not be held: {error}")
            run.is_held = False
        return result

    def _announce(self, result: Result) -> Held:
        job, run, kernel = self._job, self._run, self._run.kernel
        action, cells = cast(NotebookJob, job["action"]), run.runner.nb.cells
        position = action["positions"][run.index] or 1
        self._ran = [text for text in action["sources"][: position - 1] if text is not None]
        self._use = KernelUse(kernel, job["hold"], Redactor(action["secret_variables"]))
        facts: HeldKernel = {
            "kernel_id": str(kernel.manager.kernel_id),
            "kernel_name": action["kernel"]["name"],
            "connection_file": kernel.manager.connection_file,
            "source": action["path"],
            "cell_id": cells[run.index].id,
            "ran": self._ran,
            "is_from_git": "git" in action,
            "positions": {c.id: p for c, p in zip(cells, action["positions"], strict=True) if p},
        }
        memory_bytes = kernel.memory_bytes()
        result["peak_memory_bytes"] = max(result["peak_memory_bytes"], memory_bytes)
        path = write_working_copy(job, action, run.runner.nb, self._home, result)
        self._home.write("use", self._use.as_note(memory_bytes))
        self._home.write("held", facts)
        return {
            "folder": str(self._home.path),
            "path": path,
            "cell": position,
            "seconds": job["hold"]["seconds"],
            "memory_bytes": memory_bytes,
        }

    def stay(self) -> None:
        try:
            while self._run.is_held and (folder := self._loop.run(self._wait())):
                attempt.work(folder, self._continue)
        finally:
            self._loop.run(self._end())

    async def _wait(self) -> str | None:
        """Returns the folder of an attempt that continues it, or None when it is over."""
        home, use, kernel = self._home, self._use, self._run.kernel
        stopped = "The system told the process that held the kernel to stop."
        signal.signal(signal.SIGTERM, lambda *_: home.release(stopped))
        home.clear("pause")  # The failure has reported it.
        told: Use | None = None
        memory_bytes, weigh_at = 0, 0.0
        while not home.read("release") and home.path.exists():
            await use.listen(LISTEN_SECONDS)
            if home.clear("wanted"):
                use.note_request()
            if not await kernel.manager.is_alive():
                home.release(f"The kernel {await kernel.how_it_ended()}.")
            elif following := home.read("next"):
                home.clear("next")
                return str(following["folder"])
            elif time.time() > use.ends_at:
                home.release("Its time was up.")
                break
            elif home.clear("interrupt"):
                await kernel.interrupt()
            if time.monotonic() > weigh_at:
                memory_bytes, weigh_at = kernel.memory_bytes(), time.monotonic() + WEIGH_SECONDS
            if (note := use.as_note(memory_bytes)) != told:
                with suppress(OSError):
                    home.write("use", told := note)
        return None

    def _continue(self, job: Job, folder: AttemptFolder) -> Result:
        job["output_dir"] = output_dir(self._job)  # The kernel's variables lead there.
        action = cast(NotebookJob, job["action"])
        try:
            self._refuse_another_run(job)
            start = first_cell(self._ran, action["sources"], job["resume"]["from_cell"])
        except SourceConflict as conflict:
            refusal = endings.failure("source_conflict", "SourceConflict", str(conflict))
            return refusal | {"hold": self._held}
        self._home.clear("skip")  # One that was called by hand.
        by_hand, run = self._use.run_by_hand, ContinuedRun(job, action, folder, self._run, start)
        self._run = run
        result = self._loop.run(run.execute())
        result["continued"] = {"from_cell": start, "run_by_hand": by_hand}
        if run.is_held:
            self.hold(job, run, result)
        if not run.is_held:
            self._home.release("The run was continued to its end.")
        return result

    def _refuse_another_run(self, job: Job) -> None:
        new, old = (cast(NotebookJob, each["action"]) for each in (job, self._job))
        if "kernel" not in new or _needs(new) != _needs(old):
            raise SourceConflict("It now asks for another kernel, env or secret. Retry it.")
        if job.get("inputs") != self._job.get("inputs"):
            raise SourceConflict("Its inputs are no longer those in the kernel. Retry it.")

    async def _end(self) -> None:
        """As a failed run ends: its exit handlers run, and its files are flushed."""
        kernel = self._run.kernel
        with suppress(KernelGone, TimeoutError):
            if await kernel.manager.is_alive():
                if self._use.is_busy:
                    await kernel.interrupt()
                async with asyncio.timeout(5 if self._use.is_busy else EXIT_SECONDS):
                    await kernel.wind_up()
                    await kernel.leave()
        await kernel.kill()
        if self._run.is_held:  # Nobody is left to warn of these.
            processes.kill(processes.of_attempt(self._home))
            with suppress(OSError):
                Path(self._job["root"], output_dir(self._job)).rmdir()  # If it is empty.


def _needs(action: NotebookJob) -> list[object]:
    """Less what only names its checkout, which moves when the cell is mended in git."""
    kernel = dict(action["kernel"]) | {"cpus": None}
    if build := action["kernel"].get("build"):
        kernel["build"] = build["content"]
    return [kernel | {"folder": None}, action["secret_variables"], "git" in action]
