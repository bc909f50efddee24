"""Three servers on one host share a store, while their processes are killed at random."""

import json
import sqlite3
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil

from jupyter_automation.exchange import processes
from tests.support.postgres import Cluster, query
from tests.support.rig import HOUR, MINUTE
from tests.support.server import Server, eventually

from .audit import HOLDING, Evidence, HoldEvidence
from .chaos_features import Owner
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
PRUNING_SECONDS = 10
# Linux shares processors between sessions, so in one, a restart would slow the other servers.
SERVER = ["setsid"] * (sys.platform == "linux") + [sys.executable, "-m", "jupyter_server"]


class OneHost(Workload):
    hurries = True
    longest_rest_seconds = 1  # Each step makes requests, which take the runs' processor time.
    patience_seconds = 300

    def __init__(
        self, home: Path, seed: int, config: str, database: Cluster | None, stack: ExitStack
    ) -> None:
        self.owner = Owner(stack)
        config += self.owner.config
        env = database and {"JUPYTER_AUTOMATION_STORE_URL": database.url}
        servers = [Server(home, config=config, env=env, command=SERVER) for _ in range(3)]
        super().__init__(home, seed, servers)
        self.database, self._restart = database, threading.Thread()
        self.store_may_fail, self.mender = bool(database), Mender(self)

    def set_up(self) -> None:
        super().set_up()
        self.mender.set_up()
        self.owner.set_up(self)

    def started(self) -> int:
        return super().started() + self.mender.log.occurrences() + self.owner.log.occurrences()

    def meddle(self, is_busy: bool) -> None:
        self.mender.step(may_start=not is_busy)
        self.owner.step()

    def has_meddled(self) -> bool:
        return self.owner.has_done_everything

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
        self.owner.wind_down()
        super().drain()
        self.pass_time(3 * HOUR)  # So that the last holds run out, and the last deadlines pass.
        with suppress(AssertionError):
            eventually(self._is_quiet, self.patience_seconds)
        self.pass_time(2 * HOUR)  # Each server prunes what unsent messages had kept.
        for server in self.servers:
            self.call("due", server)
        time.sleep(PRUNING_SECONDS)

    def _is_quiet(self) -> bool:
        self.pass_time(MINUTE)
        time.sleep(0.2)
        awaited = "notifications WHERE status = 'pending'", "occurrences WHERE awaits_deadline = 1"
        return not (self.unfinished() or any(map(self._rows, ("holds", *awaited))))

    def _rows(self, table: str) -> int:
        statement = f"SELECT COUNT(*) FROM {table}"
        if self.database:
            eventually(lambda: not self._restart.is_alive())
            return query(self.database.url, statement)[0][0]
        with closing(sqlite3.connect(self.servers[0].store_path, timeout=60)) as store:
            return store.execute(statement).fetchone()[0]

    def own_audit(self, evidence: Evidence) -> tuple[list[str], dict[str, int]]:
        """Lines to print, and breaches."""
        found = [each for key in HOLDING for each in self.details(key)]
        holds = HoldEvidence(found, self.mender.log.lines(), self.mender.done, self._rows("holds"))
        features = self.owner.evidence()
        happenings = features.happenings()
        lines = [
            f"Kernels: {listed(holds.counts())}",
            f"Why failed runs' last holds ended: {dict(holds.why_released().most_common())}",
            f"Features: {listed(happenings)}",
            f"They ended as {dict(Counter(o['status'] for o in features.occurrences()))}",
            f"{features.repeated_messages()} messages arrived again",
        ]
        return lines, {
            "failures that no kill explains": evidence.unexplained(),
            **holds.breaches(),
            **features.breaches(),
            "of the features never happened": sum(not count for count in happenings.values()),
        }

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


def listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items())
