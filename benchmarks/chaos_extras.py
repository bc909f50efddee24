"""Adds runs on Slurm, builds by uv and hand-overs to a chaos run on one host."""

import json
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
from ulid import ULID

from jupyter_automation.exchange import processes
from tests.support import projects, slurm
from tests.support.manifests import on, write_yaml
from tests.support.notebooks import cron, declaration
from tests.support.postgres import Cluster
from tests.support.server import eventually

from .audit import Evidence
from .audit_extras import BUILT, HANDED_MINUTES, ON_SLURM, ExtraEvidence, Ordered
from .chaos_features import COUNT
from .chaos_kills import OneHost, listed
from .chaos_log import Log

LEAST_TURNS = 3
_CONFIG = 'c.AutomationApp.executors = {"hpc": {"type": "slurm", "poll_seconds": 1}}\n'
_PACKAGE = """
[tool.setuptools]
py-modules = []
[build-system]
requires = ["setuptools"]
build-backend = "setuptools.build_meta"
"""
_BEGIN = """
import importlib.metadata, sys, time
from jupyter_automation import current
run = current()
with open(run.workspace / "extras.log", "a") as log:
    log.write(run.occurrence_id + "\\n")
"""
_VERSION = """
run.record("version", int(importlib.metadata.version("sales")))
run.record("prefix", sys.prefix)
"""


class WithExtras(OneHost):
    def __init__(
        self, home: Path, seed: int, config: str, database: Cluster | None, stack: ExitStack
    ) -> None:
        super().__init__(home, seed, config + _CONFIG, database, stack)
        self.slurm = slurm.Cluster()
        stack.callback(self.slurm.remove)
        for server in self.servers:
            server.env |= projects.offline_uv(home / "uv") | {"SLURM_CONF": str(self.slurm.config)}
        self.ordered, self.extras_log = Ordered(), Log(self.root / "extras.log")
        self._turns, self._version, self._holders = Counter[str](), 1, ["handed-0"]
        self._handing_over: Iterator[None] = iter([])
        self._aims_at: dict[str, str] = {}  # By occurrence, which of its processes to kill.
        self._slurm_restart = threading.Thread()

    def set_up(self) -> None:
        self.slurm.start()
        super().set_up()
        first = self.servers[0]
        first.notebook(_BEGIN, "time.sleep(2)", path="far.ipynb")
        first.notebook(_BEGIN, _VERSION, path="built.ipynb")
        first.notebook(_BEGIN, COUNT, path="handed.ipynb")
        self._write_project()
        first.apply(ON_SLURM, path="far.ipynb", executor="hpc")
        first.apply(BUILT, path="built.ipynb", environment="package/pyproject.toml")
        self.call("apply", definition=_handed(self._holders[0]))

    def started(self) -> int:
        return super().started() + self.extras_log.occurrences()

    def meddle(self, is_busy: bool) -> None:
        super().meddle(is_busy)
        if self._is_turn("slurm", every=100):
            self._run_on_slurm()
        if self._is_turn("build", every=400):
            self._edit_and_build()
        if next(self._handing_over, "done") and self._is_turn("hand-over", every=200):
            self._handing_over = self._hand_over()
        if self.random.random() < 0.3:  # So that it strikes early in a run, or late.
            self._kill_what_was_aimed_at()

    def _is_turn(self, name: str, every: int) -> bool:
        """Once in so many occurrences."""
        is_due = self._turns[name] <= self.started() // every
        self._turns[name] += is_due
        return is_due

    def has_meddled(self) -> bool:
        return super().has_meddled() and self._turns["build"] >= LEAST_TURNS

    def _run(self, key: str, *victims: str | None) -> str:
        """Few of the random kills would meet these runs, so some are singled out."""
        request = {"key": key, "clientRequestId": str(ULID())}
        name = self.call("run", **request)["occurrence"]["occurrenceId"]
        self.call("run", **request)  # As if the first reply had been lost.
        if victim := self.random.choice(victims):
            self._aims_at[name] = victim
        return name

    def _run_on_slurm(self) -> None:
        if self.random.random() < 0.15 and not self._slurm_restart.is_alive():
            self.slurm.stop_controller()
            away = self.random.uniform(0, 10)
            self._slurm_restart = threading.Timer(away, self.slurm.start_controller)
            self._slurm_restart.start()
        name = self._run(ON_SLURM, "worker on Slurm", "kernel on Slurm", None, None, None)
        self.ordered.on_slurm.append(name)

    def _edit_and_build(self) -> None:
        """The later runs wait for the first one's build, or begin it again."""
        self._version += 1
        self._write_project()
        for victims in (["uv", "worker of a build", None], [None], [None]):
            self.ordered.versions[self._run(BUILT, *victims)] = self._version

    def _write_project(self) -> None:
        projects.write_project(self.root / "package", more=_PACKAGE, version=self._version)

    def _kill_what_was_aimed_at(self) -> None:
        for name, kind in list(self._aims_at.items()):
            with suppress(OSError, psutil.Error):
                if victim := self._victim(name, kind):
                    del self._aims_at[name]
                    victim.kill()
                    self.kills[kind] += 1

    def _victim(self, name: str, kind: str) -> psutil.Process | None:
        role = kind.split()[0]
        shared, local = self.root / "automations/.attempts", self.home / "data/automation/attempts"
        for note in (shared if "Slurm" in kind else local).glob(f"*/{name}-*/processes.json"):
            noted = json.loads(note.read_text())
            if "Slurm" in kind:
                return processes.find(noted.get(role))
            if worker := processes.find(noted.get("worker")):
                for child in worker.children():
                    if child.name() == "uv":
                        return child if role == "uv" else worker
        return None

    def _hand_over(self) -> Iterator[None]:
        """By the manual's steps, while all else goes on. A new key stands for the colleague."""
        old, new = self._holders[-1], f"handed-{len(self._holders)}"
        while not self.call("occurrences", key=old, status="succeeded", limit=1)["occurrences"]:
            yield
        self._guarded("pause", old)
        while (exported := self.call("export_state", key=old))["warnings"]:
            yield
        exported["file"]["handover"]["key"] = new
        folder = self.root / "packs" / new
        write_yaml(folder / "job.yaml", automation=_handed(new)["automation"])
        (folder / "state.json").write_text(json.dumps(exported["file"]))
        contents = {"automations": "job.yaml", "states": "state.json"}
        write_yaml(folder / "pack.yaml", pack={"key": new, **contents})
        for _ in range(2):
            self.call("import_pack", path=f"packs/{new}")
            yield
        self.call("import_pack", path=f"packs/{new}", detach=True, refusals=("not_found",))
        self._guarded("remove", old)
        self._holders.append(new)

    def _guarded(self, action: str, key: str) -> dict:
        guard = self.call("get", key=key)["activationId"]
        return self.call(action, key=key, expectedActivationId=guard)

    def drain(self) -> None:
        for _ in self._handing_over:
            self.pass_time(6000)
        last = self.call("get", key=self._holders[-1])
        guards = {"expectedActivationId": last["activationId"]}
        guards |= {"expectedContentHash": last["contentHash"]}
        self.call("update", key=last["key"], patch={"trigger": on("custom.never")}, **guards)
        self.ordered.last_slot_ms = self.now_ms
        eventually(lambda: not self._slurm_restart.is_alive())
        super().drain()

    def own_audit(self, evidence: Evidence) -> tuple[list[str], dict[str, int]]:
        lines, breaches = super().own_audit(evidence)
        extras = ExtraEvidence(
            self.history(ON_SLURM),
            self.history(BUILT),
            [self.history(key) for key in self._holders],
            self.extras_log.lines(),
            self.ordered,
            self._guarded("get_state", self._holders[-1])["state"].get("count", 0),
            len(self.slurm.jobs("PD,R,S,CG")),
        )
        happenings = extras.happenings()
        endings = Counter(o["status"] for o in extras.occurrences())
        lines += [f"Extras: {listed(happenings)}", f"They ended as {dict(endings)}"]
        never = sum(not count for count in happenings.values())
        return lines, breaches | extras.breaches() | {"of the extras never happened": never}


def _handed(key: str) -> dict:
    trigger = cron(f"*/{HANDED_MINUTES} * * * *")
    return declaration(key, trigger, path="handed.ipynb", policy={"overlap": "queue"})
