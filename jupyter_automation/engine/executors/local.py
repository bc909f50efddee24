"""Starts workers: forked where that is safe, and as a new interpreter otherwise."""

import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import IO, Protocol

from ...exchange.folder import AttemptFolder
from ...exchange.messages import ForkAddress, KernelJob
from ...forking.commands import LAUNCHER, environment_of, python_of
from ...forking.forked import ForkedProcess, keep_warm
from ...forking.pool import ForkPool, Program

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
KERNEL = Program(LAUNCHER, _KERNEL_PRELOAD, is_tied=True)


class Launcher(Protocol):
    def kernel_fork(self, kernel: KernelJob) -> ForkAddress | None: ...

    def warm(self, kernel: KernelJob) -> None: ...

    def run_worker(self, folder: AttemptFolder) -> None:
        """Returns when the worker has exited."""

    def close(self) -> None: ...


class ProcessLauncher:
    def __init__(self, environment: Callable[[], Mapping[str, str]], pool: ForkPool | None) -> None:
        self._environment, self._pool = environment, pool

    def kernel_fork(self, kernel: KernelJob) -> ForkAddress | None:
        if self._pool is None or "folder" in kernel or (python := python_of(kernel)) is None:
            return None
        env = environment_of(kernel, self._environment())
        return self._pool.address(python, env, KERNEL)

    def warm(self, kernel: KernelJob) -> None:
        for address in (self._worker_fork(), self.kernel_fork(kernel)):
            if address:
                keep_warm(address["socket"])

    def run_worker(self, folder: AttemptFolder) -> None:
        with folder.log_path.open("ab") as log:
            if forked := self._fork_worker(folder, log):
                with closing(forked):
                    forked.wait()
                return
            # If the fork did happen after all, only one of the two gets the ticket.
            subprocess.run(
                [*_PYTHON, "-m", _WORKER.module, str(folder.path)],
                env=self._environment(),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def close(self) -> None:
        if self._pool:
            self._pool.close()

    def _worker_fork(self) -> ForkAddress | None:
        if self._pool is None:
            return None
        return self._pool.address(_PYTHON, self._environment(), _WORKER)

    def _fork_worker(self, folder: AttemptFolder, log: IO[bytes]) -> ForkedProcess | None:
        if (address := self._worker_fork()) is None:
            return None
        try:
            return ForkedProcess(
                address["socket"],
                arguments=[str(folder.path)],
                cwd="/",
                env={},
                output=log.fileno(),
            )
        except OSError:
            return None
