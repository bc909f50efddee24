"""Runs git, uv and activation scripts so that none can ask a question or outlast its time."""

import os
import re
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from ..exchange import processes


class ProjectFault(Exception):
    """Holds the cause and the remedy."""


def run(
    command: Sequence[str], folder: Path, env: Mapping[str, str], seconds: float
) -> "subprocess.CompletedProcess[str]":
    """In a session of its own it has no terminal, where ssh would ask for a passphrase."""
    try:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            **processes.APART,
        )
    except OSError as error:
        why = f"{command[0]} cannot be started: {error.strerror}"
        return subprocess.CompletedProcess(command, 127, "", why)
    try:
        output, errors = process.communicate(timeout=seconds)
    except subprocess.TimeoutExpired:
        end(process)
        output, errors = b"", f"it did not finish in {seconds:g} s".encode()
    text = errors.decode(errors="replace")
    return subprocess.CompletedProcess(command, process.returncode, os.fsdecode(output), text)


def end(process: "subprocess.Popen[bytes]") -> None:
    if os.name == "posix":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    else:  # Windows has no groups.
        with suppress(psutil.Error):
            processes.kill(psutil.Process(process.pid).children(recursive=True))
    process.kill()
    process.wait()


def without_logins(text: str) -> str:
    return re.sub(r"(?<=://)[^\s/]{1,500}@", "[secret]@", text)


def in_one_line(said: str) -> str:
    return " ".join(without_logins(said).split())[:1000].rstrip(".") or "it gave no reason"
