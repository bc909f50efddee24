"""The notebook that opens on a held kernel: the run so far, for a person to try things in."""

import json
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from ...exchange.holds import HoldFolder
from ...exchange.messages import Job, Result
from ...exchange.outputs import write_output
from ...reports.keepsakes import METADATA
from ...worker.redaction import Redactor
from .job import NotebookJob


def write_working_copy(
    job: Job, action: NotebookJob, notebook: dict[str, Any], home: HoldFolder, result: Result
) -> str:
    """Returns its path. The folder keeps its first form, to tell later what was edited."""
    cells = [
        cell if position else cell | {"metadata": cell["metadata"] | {"editable": False}}
        for cell, position in zip(notebook["cells"], action["positions"], strict=True)
    ]
    origin = {"key": job["key"], "occurrenceId": job["occurrence_id"]}
    metadata = {name: value for name, value in notebook["metadata"].items() if name != "widgets"}
    metadata[METADATA] = {"held": origin | {"step": job.get("step"), "item": job.get("index")}}
    copy = Redactor(action["secret_variables"])({**notebook, "cells": cells, "metadata": metadata})
    home.write("copy", copy)
    home.write("bases", {cell["id"]: cell["source"] for cell in copy["cells"]})
    path, content = f"{job['output_stem']}.debug.ipynb", json.dumps(copy).encode()
    with suppress(OSError):  # Attaching makes it again.
        write_output(Path(job["root"]), path, content)
        result.setdefault("files", {})[path] = sha256(content).hexdigest()
    return path
