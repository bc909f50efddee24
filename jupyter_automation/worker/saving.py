"""Saves the executed notebook: by time while it runs, then for good, with its other formats."""

import json
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic_core import PydanticSerializationError, to_json

from ..exchange.files import why_refused
from ..exchange.messages import DEFAULT_RENDERING, Job, Result, SavesNotebook
from ..exchange.outputs import SUFFIXES, publish_latest, write_output
from ..reports.keepsakes import add_keepsakes
from ..reports.orders import Heading, Order, have_drawn
from . import endings
from .redaction import Redactor
from .running import Stopper

SAVE_EVERY_SECONDS = 1.0
LATE_EXPORT_SECONDS = 15
_ASIDE = "_final.ipynb"


class ExportError(Exception):
    """The process that makes HTML failed."""


class _Stopped(Exception):
    """Holds the ending of a cancel or a timeout."""


class Saver:
    def __init__(
        self, job: Job, action: SavesNotebook, notebook: dict[str, Any], code_root: str = ""
    ) -> None:
        self._job, self._action, self._notebook = job, action, notebook
        self._root, self._code_root = Path(job["root"]), Path(code_root or job["root"])
        self._next_save = 0.0
        self._saved: tuple[bytes, str] | None = None  # The finished notebook, and its hash.
        self._why_aside = ""  # Why the finished notebook has a name of its own, if it has.
        self.bokeh_folder: str | None = None  # Of the kernel's, if it has used Bokeh.

    @property
    def is_due(self) -> bool:
        return not self._saved and time.monotonic() >= self._next_save

    def put_off_progress(self) -> None:
        self._next_save = time.monotonic() + SAVE_EVERY_SECONDS

    def save_ahead(self) -> None:
        """For a notebook that will not change any more, before it is known how the run ends."""
        with suppress(Exception):  # `finish` tries again, and reports it.
            self._saved = self._save_notebook()

    def save_progress(self) -> None:
        started = time.monotonic()
        with suppress(OSError):  # The last save reports it.
            write_output(self._root, self._path("notebook"), self._as_bytes())
        # However large the notebook grows, saving takes at most a twentieth of the time.
        self._next_save = started + max(SAVE_EVERY_SECONDS, 20 * (time.monotonic() - started))

    def finish(self, result: Result, stopper: Stopper) -> Result:
        """A run whose output is lost has not succeeded."""
        try:
            self._save_final(result, stopper)
        except _Stopped as stop:
            problem = "the export was stopped, so only the notebook was saved"
            ending: Result = stop.args[0]
            ending["summary"] += ", during the export"
        except Exception as error:
            self._own_last_progress(result)
            problem = f"the output could not be saved: {type(error).__name__}: {error}"
            ending = endings.failure("output_failed", "OutputError", problem)
        else:
            return result
        if result["status"] == "succeeded":
            return result | ending
        result["warnings"].append(f"Also, {problem}")
        return result

    def _save_final(self, result: Result, stopper: Stopper) -> None:
        """Adds the files to `result`."""
        contents: dict[str, bytes] = {}
        files, format_paths = result["files"], result["format_paths"] = {}, {}

        def save(kind: str, content: bytes) -> None:
            write_output(self._root, self._path(kind), content, durable=True)
            contents[kind], files[self._path(kind)] = content, sha256(content).hexdigest()

        contents["notebook"], digest = self._saved or self._save_notebook()
        if self._why_aside:
            self._own_last_progress(result)  # So that it is pruned too.
            result["warnings"].append(
                f"The notebook was saved as {self._path('notebook')}, since the copy that was "
                f"saved during the run could not be replaced: {self._why_aside}."
            )
        result["output_path"], files[self._path("notebook")] = self._path("notebook"), digest
        if result["status"] == "skipped":
            return
        is_success = False
        try:
            for kind, content in self._export(result, stopper).items():
                save(kind, content)
                format_paths[kind] = self._path(kind)
            is_success = result["status"] == "succeeded" and not self._job.get("awaits_checks")
        finally:
            result["warnings"] += publish_latest(self._job, contents, is_success=is_success)

    def _save_notebook(self) -> tuple[bytes, str]:
        add_keepsakes(self._notebook, self._code_root, self._action["path"], self.bokeh_folder)
        content = self._as_bytes()
        try:
            write_output(self._root, self._path("notebook"), content, durable=True)
        except OSError as error:  # Someone may have opened it, to see how far the run has got.
            write_output(self._root, self._job["output_stem"] + _ASIDE, content, durable=True)
            self._why_aside = why_refused(error)
        return content, sha256(content).hexdigest()

    def _export(self, result: Result, stopper: Stopper) -> dict[str, bytes]:
        job, kinds = self._job, self._action["formats"]
        if not kinds:
            return {}
        title = job.get("title") or PurePosixPath(self._action["path"]).stem
        heading: Heading = {"title": title, "date": job["scheduled_at"][:10]}
        if result["status"] != "succeeded":
            heading["ending"] = Redactor(self._action["secret_variables"])(result["summary"])
        order: Order = {
            "kinds": kinds,
            "root": job["root"],
            "notebook": self._path("notebook"),
            "heading": heading,
            "rendering": job.get("rendering", DEFAULT_RENDERING),
        }
        # A run that was stopped already gets a little time, since its HTML is wanted too.
        spared_until = time.monotonic() + LATE_EXPORT_SECONDS * bool(stopper.reason())
        drawn = have_drawn(order, lambda: time.monotonic() > spared_until and stopper.reason())
        if drawn.failure and (why := stopper.reason()):
            raise _Stopped(endings.stopped(why, job["timeout_seconds"], None))
        result["warnings"] += drawn.warnings
        if "pdf" in kinds and "pdf" not in drawn.files and "report" in drawn.files:
            result["warnings"].append(
                f"The report was saved as HTML, not as a PDF. {drawn.failure}"
            )
            kinds = ["report" if kind == "pdf" else kind for kind in kinds]
        if not drawn.files.keys() >= {*kinds}:
            raise ExportError(drawn.failure)
        return {kind: drawn.files[kind] for kind in kinds}

    def _own_last_progress(self, result: Result) -> None:
        with suppress(OSError):
            path = self._job["output_stem"] + SUFFIXES["notebook"]
            result["files"][path] = sha256((self._root / path).read_bytes()).hexdigest()
            result["output_path"] = path

    def _path(self, kind: str) -> str:
        is_aside = kind == "notebook" and self._why_aside
        return self._job["output_stem"] + (_ASIDE if is_aside else SUFFIXES[kind])

    def _as_bytes(self) -> bytes:
        # nbformat's writer copies, validates and indents: seconds, for a large notebook.
        try:
            return to_json(self._notebook)
        except PydanticSerializationError:  # It takes no lone surrogate, nor a very deep value.
            return json.dumps(self._notebook, ensure_ascii=False).encode(errors="replace")
