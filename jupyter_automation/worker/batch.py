"""A Slurm job: `python -m jupyter_automation.worker.batch FOLDER`, with a VERSION for a probe."""

import os
import signal
import socket
import sys

from ..exchange.folder import AttemptFolder
from . import remote


def main(path: str, version: str | None = None) -> int:
    if version:
        found = {"node": socket.gethostname(), "fault": remote.probe(path, version)}
        AttemptFolder(path).write("probe", found)
        return 0
    os.environ.pop("SLURM_EXPORT_ENV", None)  # Or a notebook's `srun` would get no variables.
    # Slurm tells the worker too, which needs a moment to save the notebook.
    signal.signal(signal.SIGTERM, lambda *_: None)
    status = remote.supervise(path)
    return 128 - status if status < 0 else status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
