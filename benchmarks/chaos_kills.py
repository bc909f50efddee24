"""Three servers on one host share a store, while their processes are killed at random."""

import json
import sqlite3
import threading
from contextlib import closing, suppress
from pathlib import Path

import psutil

from jupyter_automation.exchange import processes
from tests.support.postgres import Cluster, query
from tests.support.rig import HOUR
from tests.support.server import Server, eventually

from .audit import HOLDING, HoldEvidence
from .chaos_workload import Workload
from .mending import Mender
from .processes import started_under

VICTIMS = {
    "server": 3,
    "worker": 4,
    "kernel": 2,
    "fork server": 1,
    "holding worker": 1,
    "held kernel": 1,
}


class OneHost(Workload):
    def __init__(self, home: Path, seed: int, config: str, database: Cluster | None) -> None:
        env = database and {"JUPYTER_AUTOMATION_STORE_URL": database.url}
        super().__init__(home, seed, [Server(home, config=config, env=env) for _ in range(3)])
        self.database, self._restart = database, threading.Thread()
        self.store_may_fail, self.mender = bool(database), Mender(self)

    def set_up(self) -> None:
        super().set_up()
        self.mender.set_up()

    def started(self) -> int:
        return super().started() + len({line.partition("/")[0] for line in self.mender.log()})

    def meddle(self, is_busy: bool) -> None:
        self.mender.step(may_start=not is_busy)

    def kill_one(self) -> None:
        victims = VICTIMS | {"database": 1.5 if self.database else 0}
        (kind,) = self.random.choices(list(victims), list(victims.values()))
        if kind == "database":
            self._restart_database()
            return
        server = self.random.choice(self.servers)
        if kind == "server":
            if server.answers():
                server.kill()
                server.launch()
                self.kills[kind] += 1
            return
        with suppress(psutil.Error, IndexError):
            self.random.choice(self._candidates(kind, server)).kill()
            self.kills[kind] += 1

    def _restart_database(self) -> None:
        """It crashes, and is down for up to three seconds, while everything else goes on."""
        if not self._restart.is_alive():
            self.database.stop()
            self._restart = threading.Timer(self.random.uniform(0, 3), self.database.start)
            self._restart.start()
            self.kills["database"] += 1

    def _candidates(self, kind: str, server: Server) -> list[psutil.Process]:
        if kind == "fork server":
            return psutil.Process(server.process.pid).children()
        found, role = [], kind.split()[-1]
        with suppress(OSError):
            for note in self.home.glob("data/automation/attempts/*/*/processes.json"):
                if note.with_name("held.json").exists() == (kind != role):
                    found.append(processes.find(json.loads(note.read_text()).get(role)))
        return [process for process in found if process]

    def drain(self) -> None:
        super().drain()
        self.pass_time(3 * HOUR)  # So that the last holds run out.
        with suppress(AssertionError):
            eventually(lambda: not self._hold_rows(), 30)

    def _hold_rows(self) -> int:
        if self.database:
            eventually(lambda: not self._restart.is_alive())
            return len(query(self.database.url, "SELECT folder FROM holds"))
        with closing(sqlite3.connect(self.servers[0].store_path)) as store:
            return len(store.execute("SELECT folder FROM holds").fetchall())

    def own_audit(self) -> tuple[list[str], dict[str, int]]:
        """Lines to print, and breaches."""
        found = [
            self.call("occurrences", key=key, occurrenceId=each["occurrenceId"])["occurrences"][0]
            for key in HOLDING
            for each in self.history(key)
        ]
        holds = HoldEvidence(found, self.mender.log(), self.mender.done, self._hold_rows())
        lines = [
            "Kernels: " + ", ".join(f"{count} {name}" for name, count in holds.counts().items()),
            f"Why failed runs' last holds ended: {dict(holds.why_released().most_common())}",
        ]
        return lines, holds.breaches()

    def stop(self) -> dict[str, int]:
        for server in self.servers:
            with suppress(AssertionError):
                eventually(server.answers)
            server.stop()
        with suppress(AssertionError):
            eventually(lambda: not started_under(self.home), 10)
        processes.kill(left := started_under(self.home))
        return {"processes left": len(left), "integrity faults": len(self._damage())}

    def _damage(self) -> list[str]:
        if self.database:
            eventually(lambda: not self._restart.is_alive())
            return self.database.damage()
        with closing(sqlite3.connect(self.servers[0].store_path)) as store:
            return [line for (line,) in store.execute("PRAGMA integrity_check") if line != "ok"]
