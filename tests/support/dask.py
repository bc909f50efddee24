"""A real Dask cluster, by default on loopback: a scheduler and workers, each a process."""

import os
import subprocess
import sys

from .server import free_port

_SCHEDULER = """
import asyncio, os, sys
from distributed import Scheduler
async def main():
    options = dict(dashboard=False, dashboard_address="127.0.0.1:0")
    options["host"] = os.environ["DASK_TEST_HOST"]
    async with Scheduler(port=int(sys.argv[1]), **options) as scheduler:
        await scheduler.finished()
asyncio.run(main())
"""
_WORKER = """
import asyncio, functools, os, sys
from distributed import Worker
Worker.close = functools.partialmethod(Worker.close, timeout=1)  # Not 30 s for its tasks.
async def main():
    options = dict(dashboard_address="127.0.0.1:0", memory_limit=0, nthreads=2)
    options["host"] = os.environ["DASK_TEST_HOST"]
    async with Worker(sys.argv[1], name=str(os.getpid()), **options) as worker:
        await worker.finished()
    os._exit(0)  # As a nanny would see to.
asyncio.run(main())
"""
# Marks each start with the Dask worker that it ran under.
LOG_HOST = "import os; open('hosts.log', 'a').write(os.environ['DASK_TEST_WORKER'] + '\\n')"


class Cluster:
    def __init__(self, home, host="127.0.0.1"):
        self.home, self._host, self._port = home, host, free_port()
        self.address = f"tcp://{host}:{self._port}"
        self.scheduler, self.workers = None, {}

    def start_scheduler(self):
        self.scheduler = self._launch(_SCHEDULER, str(self._port), DASK_TEST_HOST=self._host)

    def add_worker(self, prelude="", host="127.0.0.1"):
        mark = str(len(self.workers))
        env = {"DASK_TEST_WORKER": mark, "DASK_TEST_HOST": host}
        self.workers[mark] = self._launch(prelude + _WORKER, self.address, **env)
        return self.workers[mark]

    def have_workers(self, count):
        if self.scheduler is None or self.scheduler.poll() is not None:
            self.start_scheduler()
        for _ in range(count - sum(each.poll() is None for each in self.workers.values())):
            self.add_worker()
        return self

    def ask(self, question):
        from distributed import Client

        with Client(self.address, timeout=90, set_as_default=False) as client:
            return question(client)

    def kill_workers(self):
        for process in self.workers.values():
            process.kill()
            process.wait()

    def kill(self):
        if self.scheduler:
            self.scheduler.kill()
            self.scheduler.wait()
        self.kill_workers()

    def _launch(self, source, argument, **env):
        with (self.home / "dask.log").open("ab") as log:
            return subprocess.Popen(
                [sys.executable, "-c", source, argument],
                env=os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self.home), **env},
                cwd=self.home,
                stdout=log,
                stderr=log,
            )
