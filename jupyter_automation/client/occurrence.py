"""An occurrence, as an object that remembers its server."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal, Self

from pydantic import PrivateAttr

from ..model import records
from ..model.errors import AutomationError
from ..model.json_values import JsonObject
from ..run_context import current
from . import results
from .api import Client
from .comparing import Comparison
from .displays import duration_of, items_table, moment, saved_files, status_in_words, steps_table
from .holds import warn_of_edits
from .paging import pages
from .progress import Standing
from .table import Table
from .waiting import POLL_SECONDS, wait_for


class Occurrence(results.Shown, records.Occurrence):
    """An occurrence as it was last read. The methods that read or change it also update it."""

    _client: Client | None = PrivateAttr(None)

    @classmethod
    def _of(cls, record: records.Occurrence, client: Client) -> Self:
        occurrence = cls.model_validate(record.to_wire())
        occurrence._client = client
        return occurrence

    @property
    def finished(self) -> bool:
        return self.status not in records.UNFINISHED

    @property
    def scheduled_at(self) -> datetime:
        """Its slot, in its trigger's zone, or else in the local one."""
        return moment(self.scheduled_at_ms, self.timezone)

    @property
    def started_at(self) -> datetime | None:
        return moment(self.started_at_ms, self.timezone)

    @property
    def finished_at(self) -> datetime | None:
        return moment(self.finished_at_ms, self.timezone)

    @property
    def duration(self) -> timedelta | None:
        return duration_of(self)

    @property
    def traceback(self) -> str | None:
        return self._detail().traceback

    def refresh(self) -> Self:
        """Read it again, with its `detail`."""
        return self._read(0)

    def wait(self, timeout: float | timedelta | None = None, *, progress: bool = True) -> Self:
        """Wait until it ends. A failed run is returned, not raised; a timeout is `TimeoutError`."""
        if self.occurrence_id == current().occurrence_id:
            return self
        return wait_for(lambda: self._read(POLL_SECONDS), _standing, timeout, progress)

    def result(self, step: str | None = None, item: int | None = None) -> results.Result:
        """The prose and outputs of its executed notebook, or of a step's or an item's."""
        return self._server().get_result(self.key, self.occurrence_id, step=step, item=item)

    def compare(self, other: "Occurrence | str | None" = None) -> Comparison:
        """What differs from another occurrence, or its id: by default, the success before it."""
        other_id = other.occurrence_id if isinstance(other, records.Occurrence) else other
        found = self._server().compare(self.key, self.occurrence_id, other_occurrence_id=other_id)
        return Comparison._of(found, self._server())

    def file(self, kind: Literal["notebook", "html", "report", "pdf", "log"] = "notebook") -> Path:
        """The absolute path of a file that it made, on the server's machine."""
        made = {"notebook": self.output_path, **self.format_paths}
        if not (path := made.get(kind)):
            remedy = "Check `formats` and `policy.keep`." if self.finished else "Call wait() first."
            raise AutomationError("not_found", f"This occurrence has no {kind} file. {remedy}")
        return self._workspace() / path

    def files(self) -> dict[str, Path]:
        """What it saved in `output_dir`: each name, and its absolute path on the server's machine.

        A step's names start with its id and a slash.
        """
        root = self._workspace()
        return {name: root / each.path for name, each in saved_files(self._detail()).items()}

    def steps(self) -> Table[records.Step]:
        """A workflow's steps, each with its status, timing and outputs."""
        return steps_table(self._detail().steps)

    def items(self, step: str) -> Table[records.Item]:
        """The items of a step with `forEach`, each with its status, inputs and outputs."""
        place = {"key": self.key, "occurrence_id": self.occurrence_id, "step": step}
        found = pages(self._server().list_items, **place)
        return items_table([each for page in found for each in page.items])

    def retry(self) -> Self:
        """Run it again. A workflow keeps the steps that succeeded."""
        return self._become(
            self._server().retry_occurrence(self.key, self.occurrence_id).occurrence
        )

    def debug(self, *, step: str | None = None, item: int | None = None) -> results.AttachedKernel:
        """Its held kernel, with a link that opens it in JupyterLab and a command for a console."""
        return self._server().attach_kernel(self.key, self.occurrence_id, step=step, item=item)

    def save_edits(
        self, *, step: str | None = None, item: int | None = None, dry_run: bool = False
    ) -> results.SavedEdits:
        """Write the cell edits of its held kernel's working copy into the source notebook."""
        return self._server().save_edits(
            self.key, self.occurrence_id, step=step, item=item, dry_run=dry_run
        )

    def continue_run(
        self, *, step: str | None = None, item: int | None = None, from_cell: int | None = None
    ) -> Self:
        """Run the source notebook, as saved, in its held kernel, from the cell that failed.

        `from_cell` counts all the cells, from 1. Edits that are only in the working copy do not
        run, and cause a warning: call `save_edits()` first.
        """
        warn_of_edits(self._server(), self.key, self.occurrence_id, "call save_edits()")
        reply = self._server().continue_occurrence(
            self.key, self.occurrence_id, step=step, item=item, from_cell=from_cell
        )
        return self._become(reply.occurrence)

    def release_kernel(self, *, step: str | None = None, item: int | None = None) -> Self:
        """End its held kernels, or only a step's or an item's."""
        self._server().release_kernel(self.key, self.occurrence_id, step=step, item=item)
        return self.refresh()

    def continue_conversation(self, message: str) -> Self:
        """Say more to a prompt's model. The answer is a new occurrence, in `outputs["text"]`."""
        reply = self._server().continue_conversation(self.key, self.occurrence_id, message)
        return self._of(reply.occurrence, self._server())

    def cancel(self) -> Self:
        """Ask it to stop. `wait()` tells when it has."""
        return self._become(self._server().cancel(self.key, self.occurrence_id).occurrence)

    def _server(self) -> Client:
        self._client = self._client or Client()
        return self._client

    def _workspace(self) -> Path:
        return Path(self._server()._transport.root or self._server().status().workspace)

    def _detail(self) -> records.OccurrenceDetail:
        return self.detail or self.refresh().detail or records.OccurrenceDetail()

    def _read(self, wait_seconds: float) -> Self:
        page = self._server().occurrences(
            self.key, occurrence_id=self.occurrence_id, wait_seconds=wait_seconds
        )
        return self._become(page.occurrences[0])

    def _become(self, newer: records.Occurrence) -> Self:
        vars(self).update(vars(newer))  # It is frozen for everyone else.
        return self


def _inputs(occurrence: Occurrence) -> JsonObject:
    """What its last attempt was given, from every source. Empty until it starts."""
    return dict(vars(occurrence)["inputs"] or occurrence._detail().inputs)


# It may have started since it was read. Inside the class, pydantic would take this for a default.
setattr(Occurrence, "inputs", property(_inputs))  # noqa: B010


def _standing(occurrence: Occurrence) -> Standing:
    done, total = 0, 1
    if steps := occurrence.detail and occurrence.detail.steps:
        done, total = sum(step.status in ("succeeded", "skipped") for step in steps), len(steps)
    elif cells := occurrence.progress:  # The cell that is running is not yet done.
        done, total = max(0, cells.cell - (occurrence.status != "succeeded")), max(1, cells.cells)
    text, status = occurrence.summary, status_in_words(occurrence)
    if occurrence.finished and status != occurrence.status:
        text = f"{status}: {text}"
    return Standing(done, total, text, occurrence.finished)


def own_occurrence() -> Occurrence:
    run = current()
    return Occurrence(
        occurrence_id=run.occurrence_id or "",
        key=run.key or "",
        activation_id=run.activation_id or "",
        revision_id="",
        cause="manual",
        status="running",
        summary="This is the automation's own run, so nothing was started",
        scheduled_at_ms=round(run.scheduled_at.timestamp() * 1000),
        attempt=1,
    )
