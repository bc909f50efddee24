"""Two servers, PostgreSQL and a Dask cluster, each on a host of its own, while links are cut."""

import os
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx

from jupyter_automation.exchange import processes
from tests.support import dask, postgres
from tests.support.rig import MINUTE
from tests.support.server import Server, eventually

from .audit import SCHEDULES, WORKFLOW, Evidence
from .chaos_network import SUBNET, Host, Network
from .chaos_workload import Workload

SERVERS, WORKERS = ("server-1", "server-2"), ("worker-1", "worker-2")
LINKS = [
    *((server, "database") for server in SERVERS),
    *((host, "scheduler") for host in (*SERVERS, *WORKERS)),
]
ON_DASK = (*SCHEDULES[:4], WORKFLOW)
MOST_AT_ONCE = 3
# The long ones outlast the time for which Dask, the store and PostgreSQL wait for an answer.
SHORT_SECONDS, LONG_SECONDS, LONG_SHARE = (1, 20), (35, 75), 0.15

Link = tuple[str, str]


class ServerOnHost(Server):
    """It shares only the workspace, and listens on its own host's loopback."""

    def __init__(self, host: Host, home: Path, config: str, store_url: str) -> None:
        own, data = home / host.name, home / "data"
        for folder in (own, data):
            folder.mkdir(exist_ok=True)
        # Each has a data folder of its own at the same path, so neither sees the other's runs.
        hiding = "unshare", "--mount", "sh", "-c", 'mount --bind "$1" "$2" && shift 2 && exec "$@"'
        command = [*hiding, "sh", own, data, sys.executable, "-m", "jupyter_server"]
        env = {"JUPYTER_AUTOMATION_STORE_URL": store_url, "JUPYTER_RUNTIME_DIR": str(data / "run")}
        super().__init__(home, config=config, env=env, command=command)
        self.host, self.timeout_seconds = host, 60

    def launch(self) -> Server:
        with self.host.entered():
            return super().launch()

    def answers(self) -> bool:
        with self.host.entered():
            return super().answers()

    def request(self, action: str, **params: object) -> httpx.Response:
        self.http.timeout = self.timeout_seconds
        with self.host.entered():
            return super().request(action, **params)


class SeveralHosts(Workload):
    store_may_fail = True
    patience_seconds = 300
    run_seconds = "random.uniform(0, 15 if random.random() < 0.1 else 0.1)"  # Some span a cut.

    def __init__(self, home: Path, seed: int, config: str, goal: int, stack: ExitStack) -> None:
        self.network = Network(*SERVERS, "database", "scheduler", *WORKERS)
        self.hosts = hosts = self.network.hosts
        with hosts["database"].entered():
            self.database = postgres.Cluster("listen_addresses='*'")
            stack.callback(self.database.remove)
            with (self.database.home / "data/pg_hba.conf").open("a") as rules:
                print(f"host all all {SUBNET}.0/24 scram-sha-256", file=rules)
            self.database.stop("fast")
            self.database.start()
        # So that Dask gives a cut worker's tasks to another within the longer partitions.
        os.environ["DASK_DISTRIBUTED__SCHEDULER__WORKER_TTL"] = "8s"
        self.cluster = dask.Cluster(home, hosts["scheduler"].address)
        stack.callback(self.cluster.kill)
        with hosts["scheduler"].entered():
            self.cluster.start_scheduler()
        config += f"c.AutomationApp.executors = {{'big': {self.cluster.address!r}}}"
        url = self.database.url.replace("127.0.0.1", hosts["database"].address)
        super().__init__(home, seed, [ServerOnHost(hosts[s], home, config, url) for s in SERVERS])
        self._goal, self._workers = goal, dict[str, subprocess.Popen]()
        self._cut: dict[threading.Timer, list[Link]] = {}
        self._partitions: Counter[str] = Counter()
        self._seconds: list[float] = []
        self._tally: Counter[str] = Counter()

    def executor_of(self, key: str) -> str | None:
        return "big" if key in ON_DASK else None

    def set_up(self) -> None:
        self._keep_workers()
        super().set_up()
        threading.Thread(target=self._hide_locks, daemon=True).start()

    def any_server(self) -> Server:
        """Now and then one that is cut off, which may do what it was asked much later."""
        cut = {host for link in self._links_cut() if "database" in link for host in link}
        weights = [0.03 if server.host.name in cut else 1 for server in self.servers]
        (server,) = self.random.choices(self.servers, weights)
        server.timeout_seconds = 1 if server.host.name in cut else 10
        return server

    def meddle(self, is_busy: bool) -> None:
        is_due = self._partitions.total() < min(self.done, 1) * self._goal
        if is_due and sum(timer.is_alive() for timer in self._cut) < MOST_AT_ONCE:
            self._partition()

    def has_meddled(self) -> bool:
        return self._partitions.total() >= self._goal

    def pass_time(self, elapsed_ms: int) -> None:
        self._keep_workers()
        super().pass_time(elapsed_ms)

    def _links_cut(self) -> list[Link]:
        return [link for timer, links in self._cut.items() if timer.is_alive() for link in links]

    def _partition(self) -> None:
        link = self.random.choice(LINKS)
        (kind,) = self.random.choices(["a link", "one way", "a host"], [2, 1, 1])
        one, other = self.random.sample(link, 2)
        pairs = [each for each in LINKS if one in each] if kind == "a host" else [(one, other)]
        links = pairs + [(b, a) for a, b in pairs if kind != "one way"]
        if {*links} & {*self._links_cut()}:
            return
        for each in links:
            self.network.cut(*each)
        self._tally["leaks"] += self.hosts[one].reaches(self.hosts[other])
        is_long = self.random.random() < LONG_SHARE
        self._seconds.append(self.random.uniform(*LONG_SECONDS if is_long else SHORT_SECONDS))
        timer = threading.Timer(self._seconds[-1], lambda: [self.network.heal(*x) for x in links])
        self._cut[timer] = links
        timer.start()
        self._partitions[kind] += 1
        if self.random.random() < 0.4:  # So that leases run out meanwhile.
            self._tally["outlasted a lease"] += 1
            self.pass_time(6 * MINUTE)

    def _keep_workers(self) -> None:
        """One that loses its scheduler ends, and a service manager would start it again."""
        for name in WORKERS:
            if name not in self._workers or self._workers[name].poll() is not None:
                self._tally["restarts"] += name in self._workers
                with self.hosts[name].entered():
                    self._workers[name] = self.cluster.add_worker(host=self.hosts[name].address)

    def _hide_locks(self) -> None:
        """For half the runs on Dask, as if the file system kept locks to each host."""
        while self.root.exists():
            time.sleep(0.1)
            with suppress(OSError):
                for taken in self.root.glob("automations/.attempts/*/*[0-9A-F]/taken.json"):
                    with suppress(FileNotFoundError):
                        taken.with_name("lock").unlink()
                        self._tally["hidden locks"] += 1

    def kill_one(self) -> None:
        if self.random.random() < 0.5:
            self._workers[self.random.choice(WORKERS)].kill()
            self.kills["Dask worker"] += 1
        elif (server := self.random.choice(self.servers)).answers():
            server.kill()
            server.launch()
            self.kills["server"] += 1

    def drain(self) -> None:
        while self._links_cut():
            self.pass_time(1000)
            time.sleep(0.2)
        super().drain()

    def own_audit(self, evidence: Evidence) -> tuple[list[str], dict[str, int]]:
        """Lines to print, and breaches."""
        ended = [each for history in evidence.histories.values() for each in history]
        on_dask = Counter(each["status"] for each in ended if each["executor"])
        unknown = Counter(
            f"{each['status']} on {each['executor'] or 'a server'}"
            for each in ended
            if each["status"] in ("outcome_unknown", "failed")
        )
        late = sum(self._has_late_result(o) for o in ended if o["status"] == "outcome_unknown")
        seconds, tally = self._seconds or [0], self._tally
        lines = [
            f"On Dask: {dict(on_dask.most_common())}; {tally['hidden locks']} locks were hidden",
            f"Failed or unknown: {dict(unknown.most_common())}; {late} had a result later",
            f"{self._partitions.total()} partitions: {dict(self._partitions.most_common())}, "
            f"of {min(seconds):.0f} to {max(seconds):.0f} s; "
            f"{tally['outlasted a lease']} outlasted a lease by the servers' clock",
            f"Dask workers were started again {tally['restarts']} times",
        ]
        return lines, {
            "partitions short of the goal": max(0, self._goal - self._partitions.total()),
            "partitions that let a packet through": tally["leaks"],
            "servers that did not recover": sum(not self._recovers(s) for s in self.servers),
            "of Dask and the servers ran nothing": (not on_dask["succeeded"])
            + (not any(o["status"] == "succeeded" and not o["executor"] for o in ended)),
        }

    def _has_late_result(self, occurrence: dict) -> bool:
        ids = {"key": occurrence["key"], "occurrenceId": occurrence["occurrenceId"]}
        return bool(self.call("occurrences", **ids)["occurrences"][0]["detail"]["lateResult"])

    def _recovers(self, server: Server) -> bool:
        def is_well() -> bool:
            self.pass_time(MINUTE)
            time.sleep(0.5)
            return self.call("status", server)["health"] == "ok"

        try:
            return eventually(is_well)
        except AssertionError:
            print(server.host.name, "still says:", self.call("status", server)["problems"])
            return False

    def stop(self) -> dict[str, int]:
        for timer in self._cut:
            timer.cancel()
        for server in self.servers:
            with suppress(AssertionError, AttributeError):
                eventually(server.answers)
            server.stop()
        self.cluster.kill()

        def left() -> list:
            return [each for name in (*SERVERS, *WORKERS) for each in self.hosts[name].processes()]

        with suppress(AssertionError):
            eventually(lambda: not left(), 10)
        processes.kill(found := left())
        with self.hosts["database"].entered():
            return {"processes left": len(found), "integrity faults": len(self.database.damage())}
