"""The kernel in which a model runs Python. It starts at the first call, and ends with the run."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Any

from nbclient.exceptions import DeadKernelError
from nbformat import v4

from ...exchange.folder import AttemptFolder
from ...exchange.messages import Job, KernelJob
from ...worker.cells import CellRunner
from ...worker.kernel import EXIT_SECONDS, Kernel, KernelGone
from ...worker.limits import Limits
from ...worker.redaction import Redactor
from ...worker.running import run_variables
from .file_tools import PAGE_CHARACTERS, outputs_as_text


class Python:
    def __init__(self, job: Job, kernel: KernelJob, folder: AttemptFolder) -> None:
        self._job, self._kernel_job, self._folder = job, kernel, folder
        secrets = job["action"]["secret_variables"]
        self._variables = run_variables(job, folder) | dict.fromkeys(secrets, "")
        self._runner = CellRunner(v4.new_notebook(), Redactor(secrets))
        self._kernel: Kernel | None = None
        self.outputs: dict[str, list[dict[str, Any]]] = {}  # By the id of the call.

    async def run(self, call_id: str, code: str) -> str:
        cells = self._runner.nb.cells
        cells.append(cell := v4.new_code_cell(code))
        try:
            await self._start()
            await self._runner.run_cell(len(cells) - 1)
        except (KernelGone, DeadKernelError):
            await self.kill()
            died = "The kernel died. The next call gets a new one, without these variables."
            cell.outputs.append(v4.new_output("stream", name="stderr", text=died))
        finally:
            self.outputs[call_id] = cell.outputs
        text = outputs_as_text(cell.outputs)
        cut = "[its start is cut]\n" * (len(text) > PAGE_CHARACTERS)
        return cut + text[-PAGE_CHARACTERS:] or "[no output]"

    async def finish(self) -> None:
        """Lets it flush its files."""
        with suppress(KernelGone, TimeoutError):
            if self._kernel:
                await asyncio.wait_for(self._kernel.wind_up(), EXIT_SECONDS)
                await self._kernel.leave()

    async def kill(self) -> None:
        if self._kernel:
            await self._kernel.kill()
        self._kernel = None

    async def _start(self) -> None:
        if self._kernel is None:
            # Cold, since a fork would hold the secrets.
            kernel = self._kernel = Kernel(self._kernel_job, Limits(self._job, self._folder), None)
            await kernel.launch(Path(self._job["root"]), self._variables)
            await kernel.wait_until_ready()
            self._runner.km, self._runner.kc = kernel.manager, kernel.client
