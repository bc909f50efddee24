"""Writes that a reader sees whole or not at all, and patience with a file that is in use."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

PATIENCE_SECONDS = 1


def may_be_in_use(error: OSError) -> bool:
    """Windows refuses to replace or delete an open file, just as if a permission were missing."""
    return os.name == "nt" and isinstance(error, PermissionError)


def why_refused(error: OSError) -> str:
    if may_be_in_use(error):
        return "another program has it open, or it is read-only"
    return error.strerror or str(error)


def patiently(step: Callable[[], T]) -> T:
    """Outwaits one who has the file for a moment, as our own readers and virus scanners do."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return step()
        except OSError as error:
            if not may_be_in_use(error) or time.monotonic() > deadline:
                raise
        time.sleep(0.005)


def write_atomically(path: Path, content: bytes, *, durable: bool = False) -> None:
    partial = path.with_name(f".{path.name}.{os.urandom(6).hex()}.partial")  # Hosts share pids.
    try:
        with partial.open("wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        patiently(lambda: partial.replace(path))
    except BaseException:
        partial.unlink(missing_ok=True)
        raise
    if durable:
        sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
