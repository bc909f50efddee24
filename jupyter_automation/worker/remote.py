"""What a cluster's host does for us. It may be asked twice, but only one gets the ticket."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress

from .._version import __version__
from ..exchange import processes
from ..exchange.folder import AttemptFolder
from ..exchange.messages import ENV_PREFIX

_MODULE = "jupyter_automation.worker.remote"
# A cluster that was started from a hub's server, or by a gateway, has inherited these.
_NOT_FOR_RUNS = (ENV_PREFIX, "JUPYTERHUB_API_TOKEN", "JPY_API_TOKEN", "DASK_GATEWAY_API_TOKEN")
_UNSEEN = "does not see the workspace. Mount it at the same path, and run as the same user."
OWN_LOCKS = (
    "does not see the server's file locks, so only the cluster can say whether a run lives. "
    "Mount the workspace with locking."
)


def task(path: str) -> None:
    """Dask's."""
    from distributed import get_worker

    if not os.access(path, os.W_OK):
        raise FileNotFoundError(f"The Dask worker {_UNSEEN}")
    supervise(path, get_worker().address)


def supervise(path: str, address: str | None = None) -> int:
    """The run gets a process of its own, which ends if this one does. Returns its status."""
    folder = AttemptFolder(path)
    if (job := folder.read("ticket")) is None:
        return 0
    waited_ms = max(0, round((time.time() - job["written_at"]) * 1000))
    folder.write("begun", {"waited_ms": waited_ms, "worker": address})
    with (
        folder.log_path.open("ab") as log,
        subprocess.Popen(
            [sys.executable, "-P", "-m", _MODULE, path],
            env={k: v for k, v in os.environ.items() if not k.startswith(_NOT_FOR_RUNS)},
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            **processes.APART,
        ) as worker,
    ):
        if worker.wait():  # No server can reach what it left on this host.
            _end_processes(folder, worker.pid)
    return worker.returncode


def probe(path: str, version: str) -> str | None:
    """What is wrong with this host, given a folder whose lock the server holds."""
    if version != __version__:
        return f"has jupyter-automation {__version__}, not {version}. Install the same version."
    if not os.access(path, os.W_OK):
        return _UNSEEN
    if not AttemptFolder(path).is_locked():
        return OWN_LOCKS
    return None


def _end_processes(folder: AttemptFolder, worker_pid: int) -> None:
    if (known := folder.processes()) and known["worker"]["pid"] == worker_pid:
        processes.kill(processes.of_attempt(folder))
        with suppress(OSError):  # So that a server need not wonder whether we are only cut off.
            if begun := folder.read("begun"):
                folder.write("begun", begun | {"has_ended": True})


def _end_with_the_task(folder: AttemptFolder) -> None:
    os.read(0, 1)  # Returns when the supervisor's end of the pipe closes.
    _end_processes(folder, os.getpid())
    os._exit(1)


if __name__ == "__main__":
    from .attempt import work

    threading.Thread(
        target=_end_with_the_task, args=[AttemptFolder(sys.argv[1])], daemon=True
    ).start()
    work(sys.argv[1])
    os._exit(0)
