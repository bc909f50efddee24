"""Three servers share a store while their processes are killed at random. Is the promise kept?"""

import argparse
import json
import random
import sqlite3
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import httpx
import psutil
from ulid import ULID

from jupyter_automation.exchange import processes
from tests.support.manifests import following, on, step, write_workflow
from tests.support.notebooks import cron, starts, with_request_id
from tests.support.postgres import Cluster, query
from tests.support.rig import HOUR, MINUTE, START
from tests.support.server import Server, eventually

from .audit import (
    FOLLOWER,
    HOLDING,
    KEYS,
    LISTENER,
    MANUAL,
    SCHEDULES,
    WATCHER,
    WORKFLOW,
    Evidence,
    HoldEvidence,
    Sent,
)
from .mending import Mender
from .processes import started_under

LOG_START = """
import os
parts = ("OCCURRENCE_ID", "STEP", "INDEX")
names = [os.environ.get(f"JUPYTER_AUTOMATION_{name}") for name in parts]
with open("starts.log", "a") as log:
    log.write("/".join(filter(None, names)) + "\\n")
"""
DIAMOND = [
    step("top"),
    step("left", "top", forEach=["a", "a", "b", "none"], maxParallel=2, **{"if": "item != 'none'"}),
    step("right", "top", **{"if": "steps.top.status == 'succeeded'"}),
    step("never", "top", **{"if": "steps.top.status == 'failed'"}),
    step("end", "left", "right"),
]
BACKLOG = 12
VICTIMS = {
    "server": 3,
    "worker": 4,
    "kernel": 2,
    "fork server": 1,
    "holding worker": 1,
    "held kernel": 1,
}
BROKEN_CLAIM = """
from jupyter_automation.engine.runs import start
async def always(*arguments):
    return True
start._may_start = always
"""


class Chaos:
    def __init__(self, home: Path, seed: int, config: str, database: Cluster | None) -> None:
        self.home, self.random = home, random.Random(seed)
        self.database, self._restart = database, threading.Thread()
        env = database and {"JUPYTER_AUTOMATION_STORE_URL": database.url}
        self.servers = [Server(home, config=config, env=env) for _ in range(3)]
        self.root = self.servers[0].root
        self.now_ms = START
        self.kills: Counter[str] = Counter()
        self.sent, self.mender = Sent(), Mender(self)

    def set_up(self) -> None:
        first = self.servers[0]
        first.set_clock(self.now_ms)
        first.notebook(LOG_START, "import random, time; time.sleep(random.random() / 10)")
        for server in self.servers:
            server.start()
        first.apply(MANUAL)
        for number, key in enumerate(SCHEDULES):
            first.apply(key, cron("* * * * *"), policy={"overlap": ("skip", "queue")[number % 2]})
        manifest = write_workflow(self.root, *DIAMOND)
        first.call("apply", definition=following(manifest, WORKFLOW, cron("* * * * *")))
        first.apply(LISTENER, on("custom.ping"))
        first.apply(FOLLOWER, on("occurrence.finished", match={"key": MANUAL}))
        first.apply(WATCHER, on("file.changed", glob="*.csv", settle="1s"))
        self.mender.set_up()

    def call(
        self, action: str, server: Server | None = None, refusals: tuple = (), **params: object
    ) -> dict | None:
        """Asks that server, then any, until one answers. None is one of the expected `refusals`."""
        params, chosen = with_request_id(action, params), iter([server])

        def ask() -> dict | None:
            with suppress(httpx.TransportError):
                asked = next(chosen, None) or self.random.choice(self.servers)
                reply = asked.request(action, **params).json()
                code = reply.get("error", {}).get("code")
                if self.database and code == "store_unavailable":
                    return None
                assert reply["ok"] or code in refusals, (action, reply)
                return reply
            return None

        return eventually(ask).get("data")

    def unfinished(self) -> int:
        status = self.call("status")
        return BACKLOG if status["queued"] is None else status["queued"] + status["running"]

    def started(self) -> int:
        """Occurrences, counting a workflow once."""
        return len({line.partition("/")[0] for line in starts(self.root) + self.mender.log()})

    def pass_time(self, elapsed_ms: int) -> None:
        self.now_ms += elapsed_ms
        self.servers[0].set_clock(self.now_ms)
        self.call("due")

    def step(self) -> None:
        is_busy = self.unfinished() >= BACKLOG
        is_outage = self.random.random() < 0.005
        self.pass_time(5 * MINUTE if is_outage else 300 if is_busy else 6000)
        if not is_busy and self.random.random() < 0.6:
            self.random.choice([self._request_run, self._emit, self._land_file])(str(ULID()))
        rest_until = time.monotonic() + self.random.uniform(0, 0.2)
        self.mender.step(may_start=not is_busy)
        time.sleep(max(0, rest_until - time.monotonic()))

    def _request_run(self, name: str) -> None:
        for _ in range(2):  # As if the first reply had been lost.
            reply = self.call("run", key=MANUAL, clientRequestId=name)
            self.sent.runs.add(reply["occurrence"]["occurrenceId"])

    def _emit(self, name: str) -> None:
        for _ in range(2):
            self.call("emit", event="custom.ping", fields={"name": name}, clientRequestId=name)
        self.sent.events.append(name)

    def _land_file(self, name: str) -> None:
        (self.root / f"{name}.csv").write_text("1")
        self.sent.files.append(f"{name}.csv")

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
        """Stops new work, and gives the rest two minutes."""
        for key in (*SCHEDULES, WORKFLOW):
            guard = self.call("get", key=key)["activationId"]
            self.call("remove", key=key, expectedActivationId=guard)
        self.last_slot_ms = self.now_ms // MINUTE * MINUTE
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline and (
            len(self.history(WATCHER)) < len(self.sent.files) or self.unfinished()
        ):
            self.pass_time(1000)
            time.sleep(0.2)
        self.pass_time(3 * HOUR)  # So that the last holds run out.
        with suppress(AssertionError):
            eventually(lambda: not self._hold_rows(), 30)

    def _hold_rows(self) -> int:
        if self.database:
            eventually(lambda: not self._restart.is_alive())
            return len(query(self.database.url, "SELECT folder FROM holds"))
        with closing(sqlite3.connect(self.servers[0].store_path)) as store:
            return len(store.execute("SELECT folder FROM holds").fetchall())

    def hold_evidence(self) -> HoldEvidence:
        found = [
            self.call("occurrences", key=key, occurrenceId=each["occurrenceId"])["occurrences"][0]
            for key in HOLDING
            for each in self.history(key)
        ]
        return HoldEvidence(found, self.mender.log(), self.mender.done, self._hold_rows())

    def history(self, key: str) -> list[dict]:
        found, cursor = [], None
        while True:
            page = self.call("occurrences", key=key, limit=100, cursor=cursor)
            found += page["occurrences"]
            if not (cursor := page["nextCursor"]):
                return found

    def evidence(self) -> Evidence:
        histories = {key: self.history(key) for key in KEYS}
        steps = {}
        for each in histories[WORKFLOW]:
            page = self.call("occurrences", key=WORKFLOW, occurrenceId=each["occurrenceId"])
            found = steps[each["occurrenceId"]] = page["occurrences"][0]["detail"]["steps"]
            for whole in [one for one in found if one["itemCounts"]]:
                place = {"key": WORKFLOW, "occurrenceId": each["occurrenceId"], "step": whole["id"]}
                found += [
                    item | {"id": f"{whole['id']}/{item['index']}", "needs": whole["needs"]}
                    for item in self.call("list_items", **place)["items"]
                ]
        return Evidence(histories, steps, starts(self.root), self.sent, self.last_slot_ms)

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


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000, help="occurrences to start, at least")
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--minutes", type=float, default=45, help="give up after this long")
    parser.add_argument("--break-claim", action="store_true", help="show that the audit can fail")
    parser.add_argument("--postgres", action="store_true", help="use it, and crash it too")
    options = parser.parse_args()
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as home, ExitStack() as stack:
        if database := Cluster() if options.postgres else None:
            stack.callback(database.remove)
        chaos = Chaos(Path(home), options.seed, BROKEN_CLAIM * options.break_claim, database)
        try:
            chaos.set_up()
            while time.monotonic() - began < options.minutes * 60:
                done = chaos.started() / options.runs
                if done >= 1 and chaos.kills.total() >= options.kills:
                    break
                chaos.step()
                if chaos.kills.total() < done * options.kills:
                    chaos.kill_one()
            chaos.drain()
            evidence, holds, runs = chaos.evidence(), chaos.hold_evidence(), chaos.started()
        finally:
            left = chaos.stop()
    endings = evidence.endings()
    breaches = evidence.breaches() | holds.breaches() | left
    breaches["runs short of the goal"] = max(0, options.runs - runs)
    print(f"{runs} occurrences started in {time.monotonic() - began:.0f} s")
    print(f"{endings.total()} occurrences: {dict(endings.most_common())}")
    print(f"{sum(map(len, evidence.steps.values()))} steps and items of workflows")
    print(", ".join(f"{len(sent)} {name}" for name, sent in vars(chaos.sent).items()), "sent")
    print("Kernels:", ", ".join(f"{count} {name}" for name, count in holds.counts().items()))
    print(f"Why failed runs' last holds ended: {dict(holds.why_released().most_common())}")
    print(f"{chaos.kills.total()} kills: {dict(chaos.kills.most_common())}")
    for name, count in breaches.items():
        print(f"{count:6} {name}")
    return int(any(breaches.values()))


if __name__ == "__main__":
    sys.exit(main())
