"""Starts workers: forked where that is safe, and as a new interpreter otherwise."""

import asyncio
import logging
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ...exchange.folder import AttemptFolder
from ...exchange.holds import HoldFolder
from ...exchange.messages import ForkAddress, Job, KernelJob
from ...exchange.processes import APART
from ...forking.commands import LAUNCHER, PYTHON_HOOKS, environment_of, python_of
from ...forking.forked import ForkedProcess, keep_warm
from ...forking.pool import ForkPool, Program
from ...projects.kernels import is_unbuilt, ready
from ...projects.programs import ProjectFault
from ...store.attempts import AttemptRow
from ..runs import cleanup
from .base import Executor, JobState

if TYPE_CHECKING:
    from ..context import Context

log = logging.getLogger(__name__)

POLL_SECONDS = 0.01
_PYTHON = [sys.executable, "-P"]  # -P: nothing is imported from the current folder.
_WORKER = Program("jupyter_automation.worker", ["jupyter_automation.worker.preload"], is_tied=False)
# Only what a cold kernel also has loaded by its first cell.
_KERNEL_PRELOAD = [
    "ipykernel.kernelapp",
    "ipykernel.debugger",
    "IPython.core.completerlib",
    "IPython.core.debugger",
    "IPython.core.logger",
    "IPython.core.oinspect",
    "IPython.extensions.storemagic",
    "importlib.readers",
    "faulthandler",
    "sqlite3",
    "tornado.platform.asyncio",
]
KERNEL = Program(LAUNCHER, _KERNEL_PRELOAD, is_tied=True, hooks=PYTHON_HOOKS)


class LocalExecutor(Executor):
    def __init__(self, environment: Callable[[], Mapping[str, str]], pool: ForkPool | None) -> None:
        self._environment, self._pool = environment, pool
        self._workers: dict[str | None, asyncio.Task[None]] = {}  # By claim.
        self._unbuilt: dict[str, KernelJob] = {}  # To warm up as soon as they are built.

    async def submit(self, attempt: AttemptRow, on_exit: Callable[[], None]) -> None:
        worker = self._workers[attempt.claim] = asyncio.create_task(self._run(attempt.folder))
        worker.add_done_callback(lambda _: on_exit())

    async def poll(self, attempts: list[AttemptRow]) -> list[JobState]:
        for home, kernel in [*self._unbuilt.items()]:
            if not is_unbuilt(kernel):
                asyncio.get_running_loop().run_in_executor(None, self.warm, self._unbuilt.pop(home))
        held = {each.claim for each in attempts}
        self._workers = {c: w for c, w in self._workers.items() if c in held or not w.done()}
        workers = (self._workers.get(each.claim) for each in attempts)
        return ["unknown" if w is None else "ended" if w.done() else "running" for w in workers]

    async def cancel(self, attempt: AttemptRow) -> None:
        await asyncio.to_thread(cleanup.end_processes, attempt.folder)

    async def close(self) -> None:
        for worker in self._workers.values():
            worker.cancel()
        if self._pool:
            self._pool.close()

    def attempts_folder(self, context: "Context") -> Path:
        return context.settings.attempts_folder

    def prepared(self, job: Job) -> Job:
        if kernel := job["action"].get("fast_kernel"):
            job["kernel_fork"] = self._fork_with_libraries(job) or self._kernel_fork(kernel)
            if is_unbuilt(kernel):
                self._unbuilt[kernel["build"]["home"]] = kernel
        return job

    def warm(self, kernel: KernelJob) -> None:
        for address in (self._worker_fork(), self._kernel_fork(kernel)):
            if address:
                keep_warm(address["socket"])

    async def _run(self, folder: AttemptFolder) -> None:
        try:
            if resume := folder.read("resume"):
                await _hand_over(folder, HoldFolder(resume["folder"]))
                return
            process = await asyncio.to_thread(self._start, folder)
        except OSError as error:
            log.warning("A worker could not be started: %s", error)
            return
        if isinstance(process, ForkedProcess):
            await process.ended()
        else:
            while process.poll() is None:
                await asyncio.sleep(1 if folder.has_result() else POLL_SECONDS)  # It may linger.

    def _start(self, folder: AttemptFolder) -> "ForkedProcess | subprocess.Popen[bytes]":
        arguments = [str(folder.path)]
        with folder.log_path.open("ab") as output:
            with suppress(OSError):
                if address := self._worker_fork():
                    return ForkedProcess(
                        address["socket"],
                        arguments=arguments,
                        cwd="/",
                        env={},
                        output=output.fileno(),
                    )
            # If the fork did happen after all, only one of the two gets the ticket.
            return subprocess.Popen(
                [*_PYTHON, "-m", _WORKER.module, *arguments],
                env=self._environment(),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                **APART,
            )

    def _worker_fork(self) -> ForkAddress | None:
        return self._pool.address(_PYTHON, self._environment(), _WORKER) if self._pool else None

    def _fork_with_libraries(self, job: Job) -> ForkAddress | None:
        """Only a long queue repays starting one. Its last runs use it all the same."""
        kernel, libraries = job["action"]["fast_kernel"], job["action"].get("libraries")
        # Any other argument may be code that runs before the imports.
        if not libraries or kernel["spec"]["argv"][-3:-1] != [LAUNCHER, "-f"]:
            return None
        program = KERNEL._replace(libraries=libraries)
        return self._kernel_fork(kernel, program, job.get("is_one_of_many", False))

    def _kernel_fork(
        self, kernel: KernelJob, program: Program = KERNEL, may_start: bool = True
    ) -> ForkAddress | None:
        with suppress(ProjectFault):  # It is not built yet, or else its worker will say.
            if self._pool and "folder" not in kernel:
                kernel = ready(kernel, around := self._environment())[0]
                if python := python_of(kernel):
                    env = environment_of(kernel, around)
                    return self._pool.address(python, env, program, may_start)
        return None


async def _hand_over(folder: AttemptFolder, hold: HoldFolder) -> None:
    """To the worker that has the kernel. It takes the ticket as a new worker would."""
    if hold.is_locked():
        hold.write("next", {"folder": str(folder.path)})
    while hold.is_locked() and folder.path.exists() and not folder.has_result():
        await asyncio.sleep(POLL_SECONDS)
