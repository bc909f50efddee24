"""The fork servers of one Jupyter server: started on demand, gone when idle."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..exchange.messages import ForkAddress, Libraries
from .commands import depends_on_folder, fingerprint

MAX_SERVERS = 6
RETRY_SECONDS = 600
LIBRARIES_SECONDS = 20  # For which a fork server that has them stays without a run.


class Program(NamedTuple):
    module: str
    preload: Sequence[str]
    is_tied: bool  # It reports its exit status, and is killed if its caller dies.
    hooks: Sequence[str] = ()  # Files that a request's `call` may use, in a kernel.
    libraries: Libraries | None = None


class _ForkServer:
    def __init__(self, python: list[str], env: Mapping[str, str], settings: dict[str, object]):
        self._folder = tempfile.mkdtemp(prefix="automation-")
        self.address = os.path.join(self._folder, "fork")
        # We bind, so that callers can queue up while the fork server is still importing.
        with socket.socket(socket.AF_UNIX) as listener:
            try:
                listener.bind(self.address)
                listener.listen(1024)
                settings |= {"listener": listener.fileno(), "executable": python[0]}
                self.process = subprocess.Popen(
                    [*python, Path(__file__).with_name("fork_server.py"), json.dumps(settings)],
                    # ipykernel reads this as it is imported. 1 means "watch no parent".
                    env={**env, "JPY_PARENT_PID": "1"},
                    cwd="/",
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    pass_fds=[listener.fileno()],
                    start_new_session=True,
                )
            except OSError:
                shutil.rmtree(self._folder, ignore_errors=True)
                raise
        self._started = time.monotonic()
        threading.Thread(target=self._reap, daemon=True).start()

    @property
    def is_running(self) -> bool:
        return self.process.returncode is None and os.path.exists(self.address)

    @property
    def gave_up(self) -> bool:
        is_recent = time.monotonic() - self._started < RETRY_SECONDS
        return is_recent and (self.process.returncode or 0) > 0

    def stop(self) -> None:
        if self.process.stdin:
            self.process.stdin.close()

    def _reap(self) -> None:
        self.process.wait()
        self.stop()
        shutil.rmtree(self._folder, ignore_errors=True)


class ForkPool:
    def __init__(self, idle_seconds: float) -> None:
        self._idle_seconds = idle_seconds
        self._servers: dict[str, _ForkServer] = {}  # Least recently used first.
        self._lock = threading.Lock()

    def address(
        self, python: list[str], env: Mapping[str, str], program: Program, may_start: bool = True
    ) -> ForkAddress | None:
        """Where to fork `python -m module`, starting a server if need be. None means cold."""
        if depends_on_folder(python, env):
            return None
        identity = fingerprint(python, env)
        name = json.dumps([program.module, program.libraries, identity])
        with self._lock:
            server = self._servers.pop(name, None)
            if server is None or not (server.is_running or server.gave_up):
                if server:
                    server.stop()
                if not may_start or not (server := self._start(python, env, program)):
                    return None
            self._servers[name] = server
            if len(self._servers) > MAX_SERVERS:
                self._servers.pop(next(iter(self._servers))).stop()
        return {"socket": server.address, "fingerprint": identity} if server.is_running else None

    def _start(
        self, python: list[str], env: Mapping[str, str], program: Program
    ) -> _ForkServer | None:
        idle = self._idle_seconds
        idle = min(idle, LIBRARIES_SECONDS) if program.libraries else idle
        settings = program._asdict() | {"idle_seconds": idle, "python": python}
        try:
            return _ForkServer(python, env, settings)
        except OSError:
            return None

    def close(self) -> None:
        with self._lock:
            while self._servers:
                self._servers.popitem()[1].stop()
