"""What a chaos run asks of its servers, on a fast clock, and the evidence that this leaves."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
from ulid import ULID

from tests.support.manifests import following, on, step, write_workflow
from tests.support.notebooks import cron, with_request_id
from tests.support.rig import MINUTE, START
from tests.support.server import Server, eventually

from .audit import FOLLOWER, KEYS, LISTENER, MANUAL, SCHEDULES, WATCHER, WORKFLOW, Evidence, Sent
from .chaos_log import Log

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
FILES_KEPT = 50
# The audit needs the whole history. Other extensions would only make each restart slower.
CONFIG = """
c.AutomationApp.history_limit = 10_000_000
others = "jupyter_lsp", "jupyterlab", "jupyterlab_jupytext", "notebook", "notebook_shim"
c.ServerApp.jpserver_extensions = dict.fromkeys(others, False)
"""


class Workload:
    store_may_fail = False
    hurries = False  # It rests only while the servers have a backlog.
    longest_rest_seconds = 0.2
    patience_seconds = 120
    run_seconds = "random.random() / 10"

    def __init__(self, home: Path, seed: int, servers: list[Server]) -> None:
        self.home, self.random, self.servers = home, random.Random(seed), servers
        self.root, self.now_ms, self.sent = servers[0].root, START, Sent()
        self.log = Log(self.root / "starts.log")
        self.kills: Counter[str] = Counter()
        self.done = 0.0  # From 0 to 1, by its runs or its time.

    def executor_of(self, key: str) -> str | None:
        return None

    def any_server(self) -> Server:
        return self.random.choice(self.servers)

    def set_up(self) -> None:
        first = self.servers[0]
        first.set_clock(self.now_ms)
        first.notebook(LOG_START, f"import random, time; time.sleep({self.run_seconds})")
        (self.root / "inbox").mkdir()
        for server in self.servers:
            server.start()
        first.apply(MANUAL)
        for number, key in enumerate(SCHEDULES):
            policy = {"overlap": ("skip", "queue")[number % 2]}
            first.apply(key, cron("* * * * *"), policy=policy, executor=self.executor_of(key))
        manifest = write_workflow(self.root, *DIAMOND)
        flow = following(manifest, WORKFLOW, cron("* * * * *"), executor=self.executor_of(WORKFLOW))
        first.call("apply", definition=flow)
        first.apply(LISTENER, on("custom.ping"))
        first.apply(FOLLOWER, on("occurrence.finished", match={"key": MANUAL}))
        first.apply(WATCHER, on("file.changed", glob="inbox/*.csv", settle="1s"))

    def call(
        self, action: str, server: Server | None = None, refusals: tuple = (), **params: object
    ) -> dict | None:
        """Asks that server, then any, until one answers. None is one of the expected `refusals`."""
        params, chosen = with_request_id(action, params), iter([server])

        def ask() -> dict | None:
            with suppress(httpx.TransportError):
                asked = next(chosen, None) or self.any_server()
                reply = asked.request(action, **params).json()
                code = reply.get("error", {}).get("code")
                if self.store_may_fail and code == "store_unavailable":
                    return None
                assert reply["ok"] or code in refusals, (action, reply)
                return reply
            return None

        return eventually(ask, self.patience_seconds).get("data")

    def unfinished(self) -> int:
        status = self.call("status")
        return BACKLOG if status["queued"] is None else status["queued"] + status["running"]

    def started(self) -> int:
        """Occurrences, counting a workflow once."""
        return self.log.occurrences()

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
        rest_until = time.monotonic() + self.random.uniform(0, self.longest_rest_seconds)
        self.meddle(is_busy)
        if is_busy or not self.hurries:
            time.sleep(max(0, rest_until - time.monotonic()))

    def meddle(self, is_busy: bool) -> None:
        """Whatever else is done at each step."""

    def has_meddled(self) -> bool:
        """As much as it was meant to."""
        return True

    def _request_run(self, name: str) -> None:
        for _ in range(2):  # As if the first reply had been lost.
            reply = self.call("run", key=MANUAL, clientRequestId=name)
            self.sent.runs.add(reply["occurrence"]["occurrenceId"])

    def _emit(self, name: str) -> None:
        for _ in range(2):
            self.call("emit", event="custom.ping", fields={"name": name}, clientRequestId=name)
        self.sent.events.append(name)

    def _land_file(self, name: str) -> None:
        (self.root / "inbox" / f"{name}.csv").write_text("1")
        self.sent.files.append(f"{name}.csv")
        if len(self.sent.files) % (FILES_KEPT // 2) == 0:  # Or every look would read thousands.
            fired = self.call("occurrences", key=WATCHER, limit=2 * FILES_KEPT)["occurrences"]
            for each in fired[FILES_KEPT:]:
                (self.root / each["event"]["fields"]["path"]).unlink(missing_ok=True)

    def drain(self) -> None:
        """Stops new work, and gives the rest its time."""
        for key in (*SCHEDULES, WORKFLOW):
            guard = self.call("get", key=key)["activationId"]
            self.call("remove", key=key, expectedActivationId=guard)
        self.last_slot_ms = self.now_ms // MINUTE * MINUTE
        deadline = time.monotonic() + self.patience_seconds
        while time.monotonic() < deadline and (
            self.unfinished() or len(self.history(WATCHER)) < len(self.sent.files)
        ):
            self.pass_time(1000)
            time.sleep(0.2)

    def history(self, key: str) -> list[dict]:
        found, cursor = [], None
        while True:
            page = self.call("occurrences", key=key, limit=100, cursor=cursor)
            found += page["occurrences"]
            if not (cursor := page["nextCursor"]):
                return found

    def details(self, key: str) -> list[dict]:
        """Its history in detail, with each step's items among the steps."""
        with ThreadPoolExecutor(len(self.servers)) as threads:
            return list(threads.map(self._detail, self.history(key)))

    def _detail(self, occurrence: dict) -> dict:
        ids = {name: occurrence[name] for name in ("key", "occurrenceId")}
        (found,) = self.call("occurrences", **ids)["occurrences"]
        for whole in [each for each in found["detail"]["steps"] if each["itemCounts"]]:
            found["detail"]["steps"] += [
                item | {"id": f"{whole['id']}/{item['index']}", "needs": whole["needs"]}
                for item in self.call("list_items", **ids, step=whole["id"])["items"]
            ]
        return found

    def evidence(self) -> Evidence:
        histories = {key: self.history(key) for key in KEYS}
        steps = {o["occurrenceId"]: o["detail"]["steps"] for o in self.details(WORKFLOW)}
        return Evidence(histories, steps, self.log.lines(), self.sent, self.last_slot_ms)
