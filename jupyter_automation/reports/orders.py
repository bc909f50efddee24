"""Has files drawn by a process of its own, which can be stopped wherever it is."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, NotRequired, TypedDict

import psutil

from ..exchange import processes
from ..exchange.messages import Rendering


class Heading(TypedDict):
    title: str
    date: str
    ending: NotRequired[str]  # Of a run that did not succeed.


class Order(TypedDict):
    kinds: list[str]  # Formats, or `mail`, or `plain_mail` for one that can hold no pictures.
    root: str
    notebook: str
    heading: Heading
    rendering: Rendering


class Drawn(NamedTuple):
    files: dict[str, bytes]  # By kind. A mail's pictures go by their names.
    warnings: list[str]
    failure: str | None  # Why some of the files are missing.


def have_drawn(order: Order, is_stopped: Callable[[], object] = lambda: False) -> Drawn:
    seconds = order["rendering"]["seconds"]
    with TemporaryDirectory(prefix="jupyter-report-", ignore_cleanup_errors=True) as scratch:
        folder, deadline = Path(scratch), time.monotonic() + seconds
        (folder / "files").mkdir()
        (folder / "order.json").write_text(json.dumps(order))
        with (folder / "log").open("wb") as log:
            command = [sys.executable, "-P", "-m", __package__, scratch]
            child = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        while child.poll() is None and time.monotonic() < deadline and not is_stopped():
            time.sleep(0.01)
        failure = None
        if child.returncode is None:
            with suppress(psutil.Error):
                processes.kill([*child.children(recursive=True), child])
            child.wait()
            failure = (
                f"The drawing was stopped after {seconds} s. Raise render_seconds, or show less."
            )
        elif child.returncode:
            lines = (folder / "log").read_text(errors="replace").strip().splitlines()
            failure = lines[-1] if lines else f"The drawing ended with status {child.returncode}."
        files = {file.name: file.read_bytes() for file in (folder / "files").glob("[!.]*")}
    return Drawn(files, json.loads(files.pop("warnings", "[]")), failure)
