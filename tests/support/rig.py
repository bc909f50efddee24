"""An engine and its operations in the test's own process, on a real store, with a movable clock."""

import asyncio
import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from datetime import datetime

from jupyter_client.kernelspec import KernelSpecManager

from jupyter_automation.actions.workspace import Workspace
from jupyter_automation.engine.context import Context, Settings
from jupyter_automation.engine.executors.configured import executor_for
from jupyter_automation.engine.executors.local import LocalExecutor
from jupyter_automation.service.dispatch import dispatch
from jupyter_automation.service.steps import ServedEngine
from jupyter_automation.store.opening import open_store

from .notebooks import declaration, with_request_id, write_notebook
from .postgres import query

MINUTE, HOUR, DAY = 60_000, 3_600_000, 86_400_000


def ms(iso):
    return int(datetime.fromisoformat(iso).timestamp() * 1000)


START = ms("2027-01-04T08:00:30Z")  # A Monday.


class Clock:
    def __init__(self):
        self.now = START

    def __call__(self):
        return self.now


class HandWorker:
    """Follows the worker's protocol on a real folder, one step at a time, and starts no kernel."""

    def __init__(self, folder):
        self.folder = folder
        self.job = None
        self.has_exited = False
        self._lock = folder.lock()

    def begin(self):
        if self.folder.path.exists():
            self._lock.acquire()
            self.job = self.folder.take()
        if self.job is None:
            self.die()
        return self.job

    def finish(self, status="succeeded", **result):
        self.folder.write(
            "result", {"status": status, "summary": status, "elapsed_ms": 0, **result}
        )
        self.die()

    def die(self):
        self._lock.release(force=True)
        self.has_exited = True


class HandExecutor(LocalExecutor):
    def __init__(self):
        super().__init__(dict, None)
        self.workers = []
        self.warmed = []

    async def submit(self, attempt, on_exit):
        self.workers.append(HandWorker(attempt.folder))

    async def poll(self, attempts):
        states = {w.folder.path: "ended" if w.has_exited else "running" for w in self.workers}
        return [states.get(each.folder.path, "unknown") for each in attempts]

    def warm(self, kernel):
        self.warmed.append(kernel["name"])


class SharedPoolExecutor(LocalExecutor):
    def __init__(self, workspace, pool):
        # That variable names the test, and would give each one fork servers of its own.
        super().__init__(
            lambda: {
                k: v for k, v in workspace.environment().items() if k != "PYTEST_CURRENT_TEST"
            },
            pool,
        )

    async def close(self):
        """The fork servers are for the next test too."""
        self._pool = None
        await super().close()


async def allow_all(action, resource):
    return True


class Rig:
    """With `pool`, even None, real workers run; without, the test plays them."""

    def __init__(
        self, home, clock, *, root=None, pool=..., owner="owner", store_url=None, **settings
    ):
        self.home, self.clock = home, clock
        self.root = root or home / "workspace"
        self.root.mkdir(parents=True, exist_ok=True)
        self.store_path = home / "data" / "automation.sqlite"
        self.store_url = store_url
        if store_url:  # A SQLite store makes this folder itself.
            self.store_path.parent.mkdir(exist_ok=True)
        specs = KernelSpecManager(kernel_dirs=[str(home / "data" / "kernels")])
        workspace = Workspace(self.root, specs, lambda: "python3")
        defaults = Settings(
            owner=owner,
            attempts_folder=home / "data" / "attempts",
            engine_enabled=True,
            internal_timer=True,
            max_concurrent_runs=4,
            channels={},
            notify_interval_seconds=3600,
            history_limit=10_000,
            receipt_days=30,
            link_prefix="http://jupyter.test/lab/tree/",
        )
        self.store = open_store(
            store_url or f"sqlite:///{self.store_path}", owner, self.root, clock
        )
        configured = settings.pop("executors", {})
        executors = {k: executor_for(k, v, self.root) for k, v in configured.items()}
        self.launcher = HandExecutor() if pool is ... else SharedPoolExecutor(workspace, pool)
        self.context = Context(
            replace(defaults, **settings), self.store, workspace, clock, self.launcher, executors
        )
        self.engine = ServedEngine(self.context)
        if not (self.root / "job.ipynb").exists():
            self.notebook("1")

    async def close(self):
        await self.engine.stop()
        await self.store.close()

    def sql(self, statement):
        """Behind the engine's back."""
        if self.store_url:
            return query(self.store_url, statement)
        with closing(sqlite3.connect(self.store_path)) as database, database:
            return database.execute(statement).fetchall()

    def notebook(self, *cells, path="job.ipynb", **options):
        return write_notebook(self.root / path, *cells, **options)

    async def call(self, action, actor=allow_all, **params):
        return (
            await dispatch(self.engine, actor, action, with_request_id(action, params))
        ).to_wire()

    async def apply(self, *arguments, **fields):
        return await self.call("apply", definition=declaration(*arguments, **fields))

    async def get(self, key="job"):
        return await self.call("get", key=key)

    async def guarded(self, action, key="job", **params):
        now = await self.get(key)
        if action == "update":
            params.setdefault("expectedContentHash", now["contentHash"])
        return await self.call(action, key=key, expectedActivationId=now["activationId"], **params)

    async def history(self, key="job"):
        """Oldest first."""
        found, cursor = [], None
        while True:
            page = await self.call("occurrences", key=key, limit=100, cursor=cursor)
            found += page["occurrences"]
            if not (cursor := page["nextCursor"]):
                return found[::-1]

    async def statuses(self, key="job"):
        return [each["reason"] or each["status"] for each in await self.history(key)]

    async def detail(self, occurrence):
        page = await self.call(
            "occurrences", key=occurrence["key"], occurrenceId=occurrence["occurrenceId"]
        )
        return page["occurrences"][0]

    async def tick(self, advance=0):
        """One tick, and all the background work that it begins."""
        self.clock.now += advance
        await asyncio.sleep(0)
        await self.engine.tick()
        await self.context.tasks.finish()

    async def start(self, key="job", **params):
        """A played run, begun."""
        await self.call("run", key=key, **params)
        return await self.begin()

    async def begin(self, advance=0):
        before = len(self.launcher.workers)
        await self.tick(advance)
        (worker,) = self.launcher.workers[before:]
        assert worker.begin()
        return worker

    async def finish(self, worker, status="succeeded", **result):
        worker.finish(status, **result)
        await self.tick()

    async def lose(self, worker):
        worker.die()
        await self.tick()

    async def run(self, key="job", **params):
        """A real run, to its end, with its detail."""
        return await self.ended((await self.call("run", key=key, **params))["occurrence"])

    async def ended(self, occurrence):
        async def is_over():
            now = await self.detail(occurrence)
            return now if now["status"] not in ("queued", "running") else None

        return await self.until(is_over)

    async def until(self, condition, seconds=90):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            await self.tick()
            found = condition()
            if found := await found if asyncio.iscoroutine(found) else found:
                return found
            await asyncio.sleep(0.02)
        raise AssertionError("It never happened.")

    async def run_cells(self, *cells, **action):
        self.notebook(*cells)
        await self.apply(**action)
        return await self.run()
