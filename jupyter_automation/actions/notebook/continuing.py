"""Executes the rest of a notebook, in the kernel that an earlier attempt left."""

from collections import defaultdict, deque

from ...exchange.folder import AttemptFolder
from ...exchange.messages import Job
from .execution import NotebookRun
from .job import NotebookJob


class ContinuedRun(NotebookRun):
    def __init__(
        self, job: Job, action: NotebookJob, folder: AttemptFolder, earlier: NotebookRun, start: int
    ) -> None:
        super().__init__(job, action, folder, earlier.kernel_job)
        self.kernel, self._earlier = earlier.kernel, earlier
        cells = enumerate(action["positions"])
        later = (index for index, position in cells if position and position >= start)
        self.index = next(later, len(action["positions"]))
        self._has_begun = True  # So that it winds up even if no cell is left.
        self._facts["warnings"] = [*earlier.warnings_before_cell]
        mended, self.git = self.git, earlier.git
        if mended and self.git and mended["label"] != self.git["label"]:
            self._facts["warnings"].append(
                f"It continued with the cells of {mended['label']}, but its modules and its folder "
                f"were still those of {self.git['label']}."
            )
        if job.get("resources", {}) != self.kernel.limits.resources:
            self._facts["warnings"].append("The kernel kept the limits that it was started with.")

    async def _launch_kernel(self) -> None:
        self._note_processes()
        self.kernel.prepare_to_continue(self._job.get("attempt", 1))

    async def _connect(self) -> None:
        self._adopt_kernel()

    def _begin_notebook(self) -> None:
        """It may be large from the start, so a quick run saves it only once."""
        self._fill_notebook()
        self._saver.put_off_progress()
        self.runner.has_unsaved_output = True

    def _while_kernel_exits(self) -> None:
        """A kernel with large libraries takes as long to exit as a large notebook to save."""
        self.runner.set_widgets_metadata()
        self._saver.save_ahead()

    def _fill_notebook(self) -> None:
        """A cell keeps its outputs only if it ran just as it is now."""
        old, ran = self._earlier.runner, defaultdict[str, deque[dict[str, object]]](deque)
        for cell in old.nb.cells[: self._earlier.index]:
            if cell.get("execution_count") is not None:
                ran[cell.source].append(cell)
        passed = []
        for index, cell in enumerate(self.runner.nb.cells[: self.index]):
            if cell.cell_type == "code" and ran[cell.source]:
                before = ran[cell.source].popleft()
                cell.update(outputs=before["outputs"], execution_count=before["execution_count"])
            elif cell.cell_type == "code" and cell.source.strip() and not self._is_left_out(cell):
                passed.append(self._position(index))
        told = (f"Cell {each} was passed over, and has not run as it is now." for each in passed)
        self._facts["warnings"] += [each for each in told if each not in self._facts["warnings"]]
        for name in ("widget_state", "widget_buffers", "comm_objects"):
            setattr(self.runner, name, getattr(old, name))
        del self._earlier  # Or each attempt would keep all those before it in memory.

    def _is_left_out(self, cell: dict[str, dict[str, list[str]]]) -> bool:
        return self.runner.skip_cells_with_tag in cell["metadata"].get("tags", [])
