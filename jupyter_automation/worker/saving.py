"""Saves the executed notebook: by time while it runs, then for good, with its other formats."""

import json
import subprocess
import sys
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from ..exchange.messages import Job, Result, SavesNotebook
from ..exchange.outputs import SUFFIXES, publish_latest, write_output
from . import endings
from .running import Stopper

SAVE_EVERY_SECONDS = 1.0
LATE_EXPORT_SECONDS = 15


class ExportError(Exception):
    """The process that makes HTML failed."""


class _Stopped(Exception):
    """Holds the ending of a cancel or a timeout."""


class Saver:
    def __init__(self, job: Job, action: SavesNotebook, notebook: dict[str, Any]) -> None:
        self._job, self._action, self._notebook = job, action, notebook
        self._root = Path(job["root"])
        self._next_save = 0.0

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._next_save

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
            problem = "the export to HTML was stopped, so only the notebook was saved"
            ending: Result = stop.args[0]
            ending["summary"] += ", during the export to HTML"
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

        save("notebook", self._as_bytes())
        result["output_path"] = self._path("notebook")
        if result["status"] == "skipped":
            return
        try:
            if self._action["formats"]:
                for kind, html in self._export(stopper).items():
                    save(kind, html.encode(errors="replace"))
                    format_paths[kind] = self._path(kind)
        finally:
            publish_latest(self._job, contents)

    def _export(self, stopper: Stopper) -> dict[str, str]:
        """In a process of its own, since nothing else can be stopped wherever it is."""
        saved, source = self._root / self._path("notebook"), self._root / self._action["path"]
        module = "jupyter_automation.worker.export"
        command = [sys.executable, "-P", "-m", module, str(saved), str(source)]
        command += self._action["formats"]
        # A run that was stopped already gets a little time, since its HTML is wanted too.
        spared_until = time.monotonic() + LATE_EXPORT_SECONDS * bool(stopper.reason())
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as export:
            while time.monotonic() < spared_until or not (why := stopper.reason()):
                with suppress(subprocess.TimeoutExpired):
                    pages, log = export.communicate(timeout=0.1)
                    if export.returncode:
                        lines = log.decode(errors="replace").strip().splitlines()
                        raise ExportError(lines[-1] if lines else f"status {export.returncode}")
                    return dict(json.loads(pages))
            export.kill()
        raise _Stopped(endings.stopped(why, self._job["timeout_seconds"], None))

    def _own_last_progress(self, result: Result) -> None:
        with suppress(OSError):
            path = self._path("notebook")
            result["files"][path] = sha256((self._root / path).read_bytes()).hexdigest()
            result["output_path"] = path

    def _path(self, kind: str) -> str:
        return self._job["output_stem"] + SUFFIXES[kind]

    def _as_bytes(self) -> bytes:
        # nbformat's writer copies, validates and indents: seconds, for a large notebook.
        return json.dumps(self._notebook, ensure_ascii=False).encode(errors="replace")
