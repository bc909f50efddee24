"""Executes a notebook job: its cells in one task, and a watch for cancel and timeout in another."""

import asyncio
import math
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from ...exchange import processes
from ...exchange.folder import AttemptFolder
from ...exchange.messages import Job, KernelJob, Processes, Result
from ...forking.commands import executable_of
from ...projects.checkouts import written_since
from ...projects.kernels import name_of
from ...worker import endings, leftovers
from ...worker.kernel import EXIT_SECONDS, Kernel, KernelGone, hooks_for
from ...worker.limits import Limits
from ...worker.live_output import LiveOutput
from ...worker.modules import read_modules
from ...worker.questions import QuestionWatch, unanswered
from ...worker.redaction import Redactor
from ...worker.running import Stopper, home_of, run_variables
from ...worker.saving import Saver
from ...worker.supply import supply_current
from .job import NotebookJob

if TYPE_CHECKING:
    from ...worker.cells import CellRunner

WATCH_SECONDS = 0.1
INTERRUPT_SECONDS = 3
REPLY_TICKS = 50  # Not a time, which would pass too while the worker itself is held up.
START_TRIES = 3


class NotebookRun:
    kernel: Kernel
    runner: "CellRunner"
    _saver: Saver
    _live: LiveOutput
    warnings_before_cell: list[str]

    def __init__(
        self, job: Job, action: NotebookJob, folder: AttemptFolder, kernel_job: KernelJob
    ) -> None:
        self._job, self._action, self._folder, self.kernel_job = job, action, folder, kernel_job
        self.git = action.get("git")
        self._began_at = time.time()
        self._home = home_of(job, folder)
        self.is_held = False  # Its kernel lives on after the failure.
        self._stopper, self._questions = Stopper(job, folder), QuestionWatch()
        self._is_strict = job.get("is_strict", False)
        self._ending: Result | None = None  # Known before the kernel has wound up.
        self._is_stopping = self._was_terminated = False
        self._cell: int | None = None
        self._has_begun = False
        self.index = 0  # Of the cell that runs, with the injected one.
        self._facts: Result = {
            "progress": {"cell": 0, "cells": len(self._action["sources"])},
            "cell_timings": [],
            "warnings": [],
            "peak_memory_bytes": 0,
            "snapshot": {
                "cells": self._action["sources"],
                "kernel": name_of(kernel_job),
                "packages": {},
            },
        }

    @property
    def _code_root(self) -> str:
        return self.git["root"] if self.git else self._job["root"]

    async def execute(self) -> Result:
        with suppress(KernelGone):  # Tried again below.
            await self._launch_kernel()
        self._load_notebook()  # While the kernel starts.
        try:
            ending = await self._watch(asyncio.create_task(self._run_to_the_end()))
            if ending["status"] != "cancelled" and self.kernel.limits.was_passed:
                ending = self.kernel.limits.ending(self._cell)
            self.is_held &= not (self._is_stopping or self.kernel.limits.was_passed)
        finally:
            if not self.is_held:
                await self.kernel.kill()
        if ending["status"] != "cancelled" and not self._facts["snapshot"]["packages"]:
            self._facts["snapshot"]["packages"] = self.kernel.packages_of_environment()
        if self._has_begun:
            self._facts["snapshot"].update(read_modules(self._home.modules_path))
        self._note_memory(self.kernel.limits.peak_bytes)
        result: Result = {**self._facts, **ending, "logs": endings.plain(self.kernel.log)}
        result |= self.kernel.limits.facts
        if self.git and (written := written_since(self.git["home"], self._began_at)):
            result["warnings"].append(leftovers.warning_of_files(written, self.git["label"]))
        result["warnings"] += [
            f"The output of cell {self._position(index)} was over the limit; its end was kept."
            for index in sorted(self.runner.cut_cells)
        ]
        self.runner.set_widgets_metadata()
        return self._saver.finish(result, self._stopper)

    async def _launch_kernel(self) -> None:
        job, root = self._job, self._code_root
        source = Path(root, self._action["path"])
        hooks = hooks_for(job, root, self._folder.modules_path)
        if executable_of(self.kernel_job) != sys.executable:
            hooks += f"; {supply_current(self._folder)}"
        self.kernel = Kernel(self.kernel_job, Limits(job, self._folder), job["kernel_fork"], hooks)
        variables = run_variables(job, self._folder) | {"JPY_SESSION_NAME": str(source)}
        await self.kernel.launch(source.parent, variables)
        self._note_processes()

    def _note_processes(self) -> None:
        known: Processes = {"worker": processes.identify(os.getpid())}
        known["scratch"] = self.kernel.scratch
        with suppress(psutil.Error, OSError):
            if self.kernel.pid:
                known["kernel"] = processes.identify(self.kernel.pid)
            self._folder.write("processes", known)

    def _load_notebook(self) -> None:
        from nbformat import from_dict

        from ...worker.cells import CellRunner

        notebook = from_dict(self._action["notebook"])
        redact = Redactor(self._action["secret_variables"])
        self.runner, self._live = CellRunner(notebook, redact), LiveOutput(self._folder, redact)
        self._saver = Saver(self._job, self._action, notebook, self._code_root)
        self._begin_notebook()

    def _begin_notebook(self) -> None:
        self._saver.save_progress()

    def _while_kernel_exits(self) -> None:
        """The last cell has run by then."""

    async def _connect(self) -> None:
        for tries_left in reversed(range(START_TRIES)):
            try:
                if not self.kernel.manager.has_kernel:
                    await self.kernel.kill()
                    await self._launch_kernel()
                await self.kernel.wait_until_ready()
                break
            except KernelGone:  # Perhaps another process took its port. No cell has run yet.
                if not tries_left or await self.kernel.manager.is_alive():
                    raise
                await self.kernel.kill()
                self.kernel.manager.provisioner = None
        self._adopt_kernel()

    def _adopt_kernel(self) -> None:
        self.runner.km, self.runner.kc = self.kernel.manager, self.kernel.client
        self.runner.nb.metadata["language_info"] = self.kernel.info.get("language_info", {})
        self._facts["kernel_start"] = self.kernel.start_kind

    async def _run_to_the_end(self) -> Result:
        try:
            await self._connect()
            ending = await self._run_cells()
        except KernelGone as gone:
            ending = await self._death(gone)
        except Exception as error:  # The notebook is kept even so.
            ending = endings.worker_error(error)
        if ending["status"] == "failed" and self._stopper.reason():  # Which is what made it fail.
            ending = self._stopper.ending(self._cell) or ending
        self._ending, is_success = ending, ending["status"] == "succeeded"
        if "hold" in self._job and ending.get("reason") == "cell_error" and self._cell:
            await self._keep_kernel()
        try:
            if self._has_begun and not self.is_held:
                await asyncio.wait_for(self._wind_up(), None if is_success else EXIT_SECONDS)
        except (KernelGone, TimeoutError) as gone:
            if is_success:
                return await self._death(gone)
        return (self._stopper.skipped() or self._with_state(ending)) if is_success else ending

    async def _keep_kernel(self) -> None:
        with suppress(KernelGone, TimeoutError):
            if not self._is_stopping and await self.kernel.manager.is_alive():
                report = await asyncio.wait_for(self.kernel.prepare_to_wait(), EXIT_SECONDS)
                self._facts["snapshot"]["packages"] = report.get("packages", {})
                self.is_held = True

    async def _death(self, gone: Exception) -> Result:
        if await self.kernel.has_run_out_of_memory():
            return self.kernel.limits.ending(self._cell)
        when = "" if self._has_begun else " before the first cell. See the logs"
        message = f"the kernel {name_of(self.kernel_job)} {gone}{when}"
        return endings.failure("kernel_died", "KernelDied", message, self._cell)

    async def _run_cells(self) -> Result:
        total = self._facts["progress"]["cells"]
        for index in range(self.index, len(self.runner.nb.cells)):
            if ending := self._stopper.ending() or await self._run_cell(index):
                return ending
        self._cell = None
        self._facts["progress"]["cell"] = total
        return {"status": "succeeded", "summary": f"Ran {total} cell{'s' * (total != 1)}"}

    async def _run_cell(self, index: int) -> Result | None:
        """How the run ends, if it ends in this cell."""
        from nbclient.exceptions import DeadKernelError

        self._begin_cell(index)
        started = time.monotonic()
        try:
            await self.runner.run_cell(index)
        except DeadKernelError:
            return self._verdict() or await self._sudden_exit()
        finally:
            self._facts["warnings"] += self.runner.report.warnings(self._cell)
            if self._cell and self.runner.nb.cells[index].cell_type == "code":
                elapsed_ms = round((time.monotonic() - started) * 1000)
                self._facts["cell_timings"].append({"cell": self._cell, "durationMs": elapsed_ms})
        if self.kernel.is_bash:
            self.runner.report.notice_exit_of_bash()
        return self._verdict() or (endings.exited(self._cell) if self._is_stopping else None)

    def _verdict(self) -> Result | None:
        """What came first decides: a fault of the cell, or its call of `skip()`."""
        skip, report = self._home.read("skip"), self.runner.report
        if ending := report.ending(self._cell, self._is_strict, skip["at"] if skip else math.inf):
            return ending
        if skip:
            report.hide_exit()
        return self._stopper.skipped()

    async def _sudden_exit(self) -> Result:
        if not await self.kernel.has_exited_cleanly():
            raise KernelGone(await self.kernel.how_it_ended())
        self._facts["warnings"].append(
            f"Cell {self._cell} ended the kernel at once, as os._exit(0) does, so open files were "
            "not flushed and state was not saved. Use sys.exit(0)."
        )
        return endings.exited(self._cell)

    def _position(self, index: int) -> int | None:
        return self._action["positions"][index]

    def _begin_cell(self, index: int) -> None:
        self._has_begun, self.index, self._cell = True, index, self._position(index)
        self.warnings_before_cell = [*self._facts["warnings"]] if "hold" in self._job else []
        if self._cell and self.runner.nb.cells[index].cell_type == "code":
            self._facts["progress"]["cell"] = self._cell
            with suppress(OSError):
                self._folder.write_progress(self._facts["progress"])

    async def _wind_up(self) -> None:
        report = {}
        if await self.kernel.manager.is_alive():
            # A cell that gave way to the interrupt has not had its SIGTERM yet.
            is_terminating = self._is_stopping and not self._was_terminated
            report = await self.kernel.wind_up(is_terminating=is_terminating)
        self._note_memory(report.get("peak_memory_bytes", 0))
        self._facts["snapshot"]["packages"] = report.get("packages", {})
        self._saver.bokeh_folder = report.get("bokeh_folder")
        warnings = self._facts["warnings"]
        if threads := report.get("threads"):
            warnings.append(f"Threads were still running at the end: {threads}.")
        if children := report.get("children"):
            warnings.append(f"Processes had not finished, and were ended: {children}. Join them.")
        # Before the kernel's exit orphans any of them.
        family = [] if report.get("is_childless") else processes.of_attempt(self._folder)
        await self.kernel.leave(self._while_kernel_exits)
        if family and not self._is_stopping:
            warnings += await asyncio.to_thread(leftovers.warnings_of, family, self.kernel.pid)

    def _with_state(self, ending: Result) -> Result:
        saved = self._home.read("state") or {}
        if "error" in saved:
            return endings.failure("invalid_state", "StateError", saved["error"])
        return {**ending, "state": saved["state"]} if saved else ending

    async def _watch(self, running: asyncio.Task[Result]) -> Result:
        ticks = 0
        while not (ending := self._reason_to_stop()):
            if (await asyncio.wait([running], timeout=WATCH_SECONDS))[0]:
                return running.result()
            if self.runner.has_unsaved_output and self._saver.is_due:
                self.runner.has_unsaved_output = False
                self._saver.save_progress()
            if self.runner.has_unshown_output and self._live.is_due:
                self.runner.has_unshown_output = False
                self._live.write(self.runner.nb.cells[: self.index + 1])
            if (ticks := ticks + 1) % 5 == 0:
                self._note_memory(self.kernel.memory_bytes())
                if self._is_asked():
                    return await self._refuse_to_answer(running)
        await self._stop(running)
        return ending

    def _reason_to_stop(self) -> Result | None:
        if self.kernel.limits.was_passed:
            return self.kernel.limits.ending(self._cell)
        if self._ending:
            if not self._stopper.reason():
                return None
            if self._ending["status"] != "succeeded":
                return self._ending
        report = self.runner.report
        if not self._ending and report.count_wait_for_reply() > REPLY_TICKS:
            message = "the kernel gave up on the cell without a reply. See the logs"
            return self._verdict() or endings.failure("cell_error", "NoReply", message, self._cell)
        if not (stopped := self._stopper.ending(self._cell)):
            return None
        earlier = None if self._ending else self._verdict()
        if earlier and earlier["status"] == "failed":
            if stopped["status"] == "skipped":
                return earlier
            self._facts["warnings"].append(f"It had failed already, in {earlier['summary']}")
        return stopped

    def _is_asked(self) -> bool:
        report, pid = self.runner.report, self.kernel.pid
        if pid and not self._ending and (report.command or self.kernel.is_bash):
            return self._questions.is_waiting(pid, report.printed(), report.heard_at)
        return False

    async def _refuse_to_answer(self, running: asyncio.Task[Result]) -> Result:
        report, cell = self.runner.report, self._cell
        earlier, command, printed = self._verdict(), report.command, report.printed()
        await self._stop(running)
        if earlier and earlier["status"] != "succeeded":
            return earlier
        return unanswered(command, printed, report.printed(), cell)

    async def _stop(self, running: asyncio.Task[Result]) -> None:
        """Interrupt, terminate, then kill everything that the notebook started."""
        self._is_stopping = True
        family = processes.of_attempt(self._folder)  # Before the interrupt orphans any of them.
        if self._has_begun and not self.kernel.limits.was_passed:
            await self.kernel.interrupt()
            await asyncio.wait([running], timeout=INTERRUPT_SECONDS)
            self._was_terminated = True
            family += processes.of_attempt(self._folder)
            await asyncio.to_thread(processes.terminate, family)
            await asyncio.wait([running], timeout=WATCH_SECONDS)  # For what its handler printed.
        running.cancel()
        await asyncio.wait([running], timeout=1)
        processes.kill(family + processes.of_attempt(self._folder))

    def _note_memory(self, size: int) -> None:
        self._facts["peak_memory_bytes"] = max(self._facts["peak_memory_bytes"], size)
