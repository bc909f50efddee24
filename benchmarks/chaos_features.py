"""The automations of a chaos run that keep state, retry, notify and report, and their owner."""

import json
import re
from contextlib import ExitStack
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from ulid import ULID

from tests.support import projects
from tests.support.mailbox import body_of, files_of, mail_server
from tests.support.manifests import following, on, step, write_workflow
from tests.support.notebooks import cron, declaration, parameters
from tests.support.rig import DAY, MINUTE
from tests.support.webhook import listening

from . import audit_features as audit
from .audit import FIRST_SLOT
from .audit_features import (
    CHECKED,
    COUNTER,
    EDITED,
    ONCE,
    PROJECT,
    REPORT,
    STUBBORN,
    TOLD,
    WORKDAYS,
)
from .chaos_log import Log

if TYPE_CHECKING:
    from .chaos_workload import Workload

SECRET = "hunter2-of-the-project"
LONGEST_REST_MS = 40_000
DAYS_OFF = 3  # From Monday to Thursday, across a holiday.
_BEGIN = """
import os, random, time
from jupyter_automation import current
run = current()
place = [os.environ.get(f"JUPYTER_AUTOMATION_{name}") for name in ("STEP", "INDEX")]
with open(run.workspace / "features.log", "a") as log:
    log.write("/".join(filter(None, [run.occurrence_id, str(run.attempt), *place])) + "\\n")
time.sleep(random.random() / 10)
"""
COUNT = """
run.state["count"] = run.state.get("count", 0) + 1
run.record("count", run.state["count"])
"""
_FLAKE = "assert random.random() > 0.3, 'Flaky'"
# A step's items are forked with the libraries that its notebook imports first.
_IMPORT = """
from sys import modules
was_loaded = "numpy" in modules
import numpy
"""
_REPORT = """
print("Report of", run.occurrence_id)
(run.output_dir / "totals.csv").write_text(run.occurrence_id)
"""
_PROJECT = """
import release
run.record("release", release.NUMBER)
run.record("region", os.environ["REGION"])
print(os.environ["DB_PASSWORD"])
if greedy:
    taken = b"x" * 300_000_000
    time.sleep(20)
"""


class Owner:
    def __init__(self, stack: ExitStack) -> None:
        self.asked, self._turns, self._dealt, self._days_off = audit.Asked(), [], 0, 0
        self._hook = stack.enter_context(listening())
        self._mailbox = stack.enter_context(mail_server())
        self._guards: dict[str, dict] = {}
        self._next_turn_ms, self._backfilled_from_ms = 0, FIRST_SLOT - MINUTE - DAY

    @property
    def config(self) -> str:
        """With no interval, no message is merged into another, so each can be accounted for."""
        channels = self._hook.channels | self._mailbox.channels
        return (
            f"\nc.AutomationApp.channels = {channels!r}\n"
            "c.AutomationApp.notify_interval_seconds = 0\n"
        )

    def set_up(self, chaos: "Workload") -> None:
        self._chaos, self._random, self._call = chaos, chaos.random, chaos.call
        self.log = Log(chaos.root / "features.log")
        self._write_notebooks()
        for definition in self._declarations():
            self._guards[definition["automation"]["key"]] = self._call(
                "apply", definition=definition
            )
        self.asked.editions[self._guards[EDITED]["revisionId"]] = (0, chaos.now_ms)

    def _write_notebooks(self) -> None:
        write, self._project = self._chaos.servers[0].notebook, self._chaos.root / "project"
        write(_BEGIN, path="plain.ipynb")
        write(_IMPORT, _BEGIN, "run.record('was_loaded', was_loaded)", _FLAKE, path="flaky.ipynb")
        write(_BEGIN, COUNT, _FLAKE, path="counter.ipynb")
        write(_BEGIN, "run.record('score', random.random())", path="checked.ipynb")
        write(parameters("n = 0"), _BEGIN, "run.record('edition', n)", path="edited.ipynb")
        write(_BEGIN, _REPORT, path="report.ipynb")
        write(parameters("greedy = False"), _BEGIN, _PROJECT, path="project/job.ipynb")
        (self._project / "release.py").write_text("NUMBER = 0")
        self.asked.commits.append(projects.commit(self._project))
        self._colleague = projects.with_remote(self._project, self._chaos.home)
        (self._project / "release.py").write_text("NUMBER = -1")  # No run may see this.
        (self._project / ".env").write_text(f"REGION={audit.REGION}\nDB_PASSWORD={SECRET}\n")
        projects.write_environment(self._chaos.root)

    def _declarations(self) -> list[dict]:
        def every(key: str) -> dict:
            return cron(f"*/{audit.PERIODS[key]} * * * *", "Europe/Berlin")

        retry = {"attempts": audit.ATTEMPTS, "delay": "2s"}
        patient, keep = {"overlap": "queue", "retry": retry}, {"keep": {"count": audit.KEEP}}
        told = {"event": "custom.told", "fields": {"by": "${origin.occurrenceId}"}}
        manifest = write_workflow(
            self._chaos.root,
            step("count", notebook="counter.ipynb", retry=retry),
            step("tell", "count", operation="emit", inputs=told),
            step("each", "tell", notebook="flaky.ipynb", forEach=[1, 2, 3], retry=retry),
            path="stubborn.yaml",
        )
        news = [{"when": [each], "channel": "hook", "subject": each} for each in audit.NEWS]
        checked = declaration(
            CHECKED, every(CHECKED), path="checked.ipynb", policy={"deadline": "1m"}, notify=news
        )
        checked["automation"]["checks"] = [
            f"outputs.score >= {audit.DOUBTED_BELOW}",
            {"that": f"outputs.score >= {audit.FAILED_BELOW}", "fail": True},
        ]
        mail = {"when": ["succeeded"], "channel": "mail", "to": audit.READERS, "body": "report"}
        working = every(WORKDAYS) | {"workdays": {"holidays": "DE-BY"}}
        return [
            declaration(COUNTER, every(COUNTER), path="counter.ipynb", policy=patient | keep),
            following(manifest, STUBBORN, every(STUBBORN), policy=patient),
            declaration(TOLD, on("custom.told"), path="plain.ipynb"),
            checked,
            declaration(ONCE, self._soon(), path="plain.ipynb"),
            declaration(WORKDAYS, working, path="plain.ipynb", policy={"overlap": "queue"}),
            declaration(EDITED, every(EDITED), path="edited.ipynb", inputs={"n": 0}),
            declaration(
                REPORT,
                every(REPORT),
                path="report.ipynb",
                formats=["html", "report"],
                policy=keep,
                notify=[mail | {"attach": ["*.csv"]}],
            ),
            declaration(
                PROJECT,
                path="project/job.ipynb",
                environment="venv",
                git={"ref": "main", "fetch": True},
                envFile="project/.env",
                resources={"memory": "200M"},
            ),
        ]

    def _soon(self) -> dict:
        self.asked.once_ms.append(at_ms := (self._chaos.now_ms // MINUTE + 2) * MINUTE)
        return {"type": "once", "at": f"{datetime.fromtimestamp(at_ms / 1000, UTC):%FT%H:%M}"}

    def step(self) -> None:
        self._hook.status = 503 if self._random.random() < 0.1 else 200
        if self._days_off < min(DAYS_OFF, int(self._chaos.done * (DAYS_OFF + 1))):
            self._days_off += 1
            self._chaos.pass_time(DAY)
        if self._chaos.now_ms >= self._next_turn_ms:  # Also while the servers are behind.
            self._next_turn_ms = self._chaos.now_ms + self._random.randrange(LONGEST_REST_MS)
            self._next_turn()()

    @property
    def has_done_everything(self) -> bool:
        return self._dealt > 2

    def _next_turn(self):
        """Dealt like cards, so that even a short run has each."""
        if not self._turns:
            self._turns = [self._backfill, self._edit, self._pause_or_resume, self._pause_or_resume]
            self._turns += [self._cancel, self._push_and_run, self._run_greedily, self._look]
            self._turns += [self._schedule_once_more]
            self._random.shuffle(self._turns)
            self._dealt += 1
        return self._turns.pop()

    def _twice(self, action: str, key: str, **params: object) -> dict | None:
        """As if the first reply had been lost."""
        params |= {"key": key, "clientRequestId": str(ULID())}
        if action not in ("run", "cancel"):
            params["expectedActivationId"] = self._guards[key]["activationId"]
        first, second = (self._call(action, **params) for _ in range(2))
        # The others answer with the occurrence as it stands.
        self.asked.other_replies += action not in ("run", "cancel") and first != second
        return first

    def _backfill(self) -> None:
        """The range takes in two slots of the one before, which must not run again if they ran."""
        period_ms = audit.PERIODS[COUNTER] * MINUTE
        from_ms = self._backfilled_from_ms = self._backfilled_from_ms - 2 * period_ms
        reply = self._twice("backfill", COUNTER, fromMs=from_ms, toMs=from_ms + 3 * period_ms)
        self.asked.backfill_ranges |= {from_ms + n * period_ms for n in range(4)}
        self.asked.backfill_slots += [slot["scheduledAtMs"] for slot in reply["slots"]]

    def _edit(self) -> None:
        edition = len(self.asked.editions)
        self._guards[EDITED] = reply = self._update(EDITED, {"action": {"inputs": {"n": edition}}})
        self.asked.editions[reply["revisionId"]] = (edition, self._chaos.now_ms)

    def _schedule_once_more(self) -> None:
        if self._chaos.now_ms >= self.asked.once_ms[-1]:
            self._guards[ONCE] = self._update(ONCE, {"trigger": self._soon()})

    def _update(self, key: str, patch: dict) -> dict:
        guard = self._guards[key]["contentHash"]
        return self._twice("update", key, expectedContentHash=guard, patch=patch)

    def _pause_or_resume(self) -> None:
        self._twice("resume" if len(self.asked.switches_ms) % 2 else "pause", EDITED)
        self.asked.switches_ms.append(self._chaos.now_ms)

    def _cancel(self) -> None:
        """A run that has just been asked for, so it is queued, starting, running or over."""
        name = self._twice("run", WORKDAYS, waitSeconds=self._random.choice([0, 0, 1]))
        ids = {"key": WORKDAYS, "occurrenceId": name["occurrence"]["occurrenceId"]}
        if self._call("cancel", **ids)["occurrence"]["status"] == "cancelled":
            self.asked.cancelled.add(ids["occurrenceId"])

    def _push_and_run(self) -> None:
        (self._colleague / "release.py").write_text(f"NUMBER = {len(self.asked.commits)}")
        self.asked.commits.append(projects.push(self._colleague))
        self._run_project()

    def _run_greedily(self) -> None:
        self._run_project(inputs={"greedy": True})

    def _run_project(self, **params: object) -> None:
        name = self._twice("run", PROJECT, **params)["occurrence"]["occurrenceId"]
        self.asked.newest_releases[name] = len(self.asked.commits) - 1

    def _look(self) -> None:
        """As the panel does when a page is opened."""
        definition = self._call("get", key=self._random.choice([COUNTER, PROJECT]))["definition"]
        self._call("warm_up", definition=definition)
        for each in self._call("occurrences", key=CHECKED, limit=1)["occurrences"]:
            if each["status"] == "succeeded" and self._chaos.now_ms < each["deadlineAtMs"]:
                self.asked.seen_in_time.add(each["occurrenceId"])

    def wind_down(self) -> None:
        """They are not removed, so that retries, deadlines and retention go on."""
        self._hook.status = 200
        if len(self.asked.switches_ms) % 2:
            self._pause_or_resume()
        for key in audit.PERIODS:
            reply = self._update(key, {"trigger": on("custom.never")})
            if key == EDITED:
                edition = len(self.asked.editions) - 1
                self.asked.editions[reply["revisionId"]] = (edition, self._chaos.now_ms)
        self.asked.last_slot_ms = self._chaos.now_ms

    def evidence(self) -> audit.FeatureEvidence:
        chaos = self._chaos
        histories = {key: chaos.details(key)[::-1] for key in audit.KEYS}
        states = {
            key: self._call("get_state", key=key, expectedActivationId=guards["activationId"])
            for key, guards in self._guards.items()
        }
        files = {
            key: {
                str(file.relative_to(folder)): file.read_text()
                for folder in chaos.root.glob(f"automations/runs/{key}-*")
                for file in folder.rglob("*")
                if file.is_file()
            }
            for key in (COUNTER, REPORT)
        }
        shown = [chaos.root / "automations" / "runs", chaos.home / "data"]
        leaks = len(projects.files_with(SECRET, *shown)) + json.dumps(histories).count(SECRET)
        counts = {key: each["state"].get("count", 0) for key, each in states.items()}
        arrivals = [*self._posts(), *self._mails()]
        return audit.FeatureEvidence(
            histories, self.log.lines(), self.asked, counts, arrivals, files, leaks
        )

    def _posts(self) -> list[audit.Arrival]:
        return [
            audit.Arrival(_occurrence_in(post["message"]), post["title"], "hook", post["message"])
            for post in self._hook.received
        ]

    def _mails(self) -> list[audit.Arrival]:
        return [
            audit.Arrival(
                _occurrence_in(body_of(mail) or ""),
                "succeeded",
                reader,
                b"".join(files_of(mail).values()).decode(),
            )
            for mail, readers in zip(self._mailbox.mails, self._mailbox.envelopes, strict=True)
            for reader in readers
        ]


def _occurrence_in(text: str) -> str:
    found = re.search(r"(?:Occurrence:|Report of) (\w{26})", text)
    return found[1] if found else ""
