"""Saves the executed notebook: by time while it runs, then for good, with its other formats."""

import json
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import Any

from ..exchange.messages import Job, NotebookJob, PromptJob, Result
from ..exchange.outputs import SUFFIXES, publish_latest, write_output
from . import endings

SAVE_EVERY_SECONDS = 1.0


class Saver:
    def __init__(self, job: Job, action: NotebookJob | PromptJob, notebook: dict[str, Any]) -> None:
        self._job, self._action, self._notebook = job, action, notebook
        self._root = Path(job["root"])
        self._next_save = 0.0

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._next_save

    def save_progress(self) -> None:
        started = time.monotonic()
        with suppress(OSError):  # The last save reports it.
            write_output(self._root, self._path("notebook"), self._render("notebook"))
        # However large the notebook grows, saving takes at most a twentieth of the time.
        self._next_save = started + max(SAVE_EVERY_SECONDS, 20 * (time.monotonic() - started))

    def finish(self, result: Result) -> Result:
        """A run whose output is lost has not succeeded."""
        if problem := self._save_final(result):
            if result["status"] == "succeeded":
                return result | endings.failure("output_failed", "OutputError", problem)
            result["warnings"].append(f"Also, {problem}")
        return result

    def _save_final(self, result: Result) -> str | None:
        """Adds the files to `result`. Returns what went wrong, if anything did."""
        contents: dict[str, bytes] = {}
        files, format_paths = result["files"], result["format_paths"] = {}, {}
        try:
            try:
                for kind in ("notebook", *self._action["formats"]):
                    content, path = self._render(kind), self._path(kind)
                    write_output(self._root, path, content, durable=True)
                    contents[kind], files[path] = content, sha256(content).hexdigest()
                    if kind != "notebook":
                        format_paths[kind] = path
            finally:
                if contents:
                    result["output_path"] = self._path("notebook")
                    publish_latest(self._job, contents)
        except Exception as error:
            self._own_last_progress(result)
            return f"the output could not be saved: {type(error).__name__}: {error}"
        return None

    def _own_last_progress(self, result: Result) -> None:
        with suppress(OSError):
            path = self._path("notebook")
            result["files"][path] = sha256((self._root / path).read_bytes()).hexdigest()
            result["output_path"] = path

    def _path(self, kind: str) -> str:
        return self._job["output_stem"] + SUFFIXES[kind]

    def _render(self, kind: str) -> bytes:
        if kind == "notebook":
            # nbformat's writer copies, validates and indents: seconds, for a large notebook.
            return json.dumps(self._notebook, ensure_ascii=False).encode(errors="replace")
        from nbconvert import HTMLExporter

        is_report = kind == "report"
        exporter = HTMLExporter(
            exclude_input=is_report,
            exclude_input_prompt=is_report,
            exclude_output_prompt=is_report,
            embed_images=True,
        )
        source = PurePosixPath(self._action["path"])
        metadata = {"name": source.stem, "path": str(self._root / source.parent)}
        html, _ = exporter.from_notebook_node(self._notebook, {"metadata": metadata})  # type: ignore[arg-type]
        return str(html).encode(errors="replace")
