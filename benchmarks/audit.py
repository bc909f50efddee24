"""Holds the history of a chaos run against the calendar, what was sent, and the notebooks' log."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from tests.support.rig import MINUTE, START

SCHEDULES = [f"minutely-{number}" for number in range(16)]
WORKFLOW, MANUAL, LISTENER, FOLLOWER, WATCHER = "diamond", "manual", "pinged", "after", "landed"
KEYS = [*SCHEDULES, WORKFLOW, MANUAL, LISTENER, FOLLOWER, WATCHER]
HOLDING = HELD_NOTEBOOK, HELD_WORKFLOW = "frail", "frail-flow"
FIRST_SLOT = START + 30_000
EXECUTED = ("succeeded", "failed", "outcome_unknown")


@dataclass
class Sent:
    runs: set[str] = field(default_factory=set)
    events: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)


@dataclass
class Evidence:
    histories: dict[str, list[dict]]
    steps: dict[str, list[dict]]  # By occurrence.
    starts: list[str]  # An occurrence's id, and after slashes any step's and item's.
    sent: Sent
    last_slot_ms: int

    def endings(self) -> Counter[str]:
        return Counter(o["status"] for history in self.histories.values() for o in history)

    def unexplained(self) -> int:
        return unexplained(o for history in self.histories.values() for o in history)

    def breaches(self) -> dict[str, int]:
        """The count of each way to break the promise."""
        statuses, started = self._statuses(), Counter(self.starts)
        due = Counter(range(FIRST_SLOT, self.last_slot_ms + 1, MINUTE))
        recorded = [
            Counter(slot for o in self.histories[key] for slot in _slots(o))
            for key in (*SCHEDULES, WORKFLOW)
        ]
        wholes = {name.rpartition("/")[0] for name in statuses}  # They stand for their parts.
        manual = [o["occurrenceId"] for o in self.histories[MANUAL]]
        return {
            "started twice": sum(count > 1 for count in started.values()),
            "slots unaccounted for": sum((due - each).total() for each in recorded),
            "slots recorded twice": sum((each - due).total() for each in recorded),
            "requests lost or repeated": mismatches(self.sent.runs, manual),
            "events lost or repeated": mismatches(self.sent.events, self._seen(LISTENER, "name")),
            "files lost or repeated": mismatches(self.sent.files, self._seen(WATCHER, "name")),
            "endings lost or repeated": mismatches(manual, self._seen(FOLLOWER, "occurrenceId")),
            "steps started before what they need had succeeded": sum(
                statuses[f"{occurrence}/{need}"] != "succeeded"
                for occurrence, steps in self.steps.items()
                for step in steps
                if f"{occurrence}/{step['id']}" in started
                for need in step["needs"]
            ),
            "starts whose condition is false": sum(
                o.endswith(("/never", "/left/3")) for o in started
            ),
            "starts that the history denies": sum(statuses.get(o) not in EXECUTED for o in started),
            "successes that never started": sum(
                status == "succeeded" and name not in started and name not in wholes
                for name, status in statuses.items()
            ),
            "stuck": sum(each in ("waiting", "queued", "running") for each in statuses.values()),
        }

    def _statuses(self) -> dict[str, str]:
        whole = {o["occurrenceId"]: o["status"] for each in self.histories.values() for o in each}
        return whole | {
            f"{occurrence}/{step['id']}": step["status"]
            for occurrence, steps in self.steps.items()
            for step in steps
        }

    def _seen(self, key: str, name: str) -> list[str]:
        return [occurrence["event"]["fields"][name] for occurrence in self.histories[key]]


@dataclass
class Mended:
    """What was asked of held kernels, and accepted. An attempt is `occurrence/number`."""

    held: set[str] = field(default_factory=set)  # Working copies.
    continues: set[tuple[str, str]] = field(default_factory=set)  # A request's id, and its attempt.
    retries: list[str] = field(default_factory=list)
    attached: int = 0
    released: int = 0


@dataclass
class HoldEvidence:
    occurrences: list[dict]  # In detail.
    log: list[str]  # An attempt, and after a slash which cell began: first, later or next.
    done: Mended
    rows_left: int

    def counts(self) -> dict[str, int]:
        continued = {attempt for _, attempt in self.done.continues} & self._reaching("later")
        return {
            "held": len(self.done.held),
            "attached": self.done.attached,
            "continued": len(continued),
            "continued to a success": len(continued & self._successes()),
            "released": self.done.released,
            "retried": len(self.done.retries),
        }

    def why_released(self) -> Counter[str]:
        failed = (o for o in self.occurrences if o["status"] != "succeeded")
        return Counter(filter(None, (o["detail"]["released"] for o in failed)))

    def breaches(self) -> dict[str, int]:
        continues, counts = [attempt for _, attempt in self.done.continues], self.counts()
        requests = Counter(request for request, _ in self.done.continues)
        last = {o["occurrenceId"]: o["attempt"] for o in self.occurrences}
        further = [f"{name}/{n}" for name, most in last.items() for n in range(2, most + 1)]
        afresh = {*self.done.retries, *(f"{name}/1" for name in last)}
        first, later = self._reaching("first"), self._reaching("later")
        return {
            "continuations that ran the first cell again": len(first - afresh),
            "fresh attempts that left out the first cell": len((later & afresh) - first),
            "cells run twice in one attempt": len(self.log) - len({*self.log}),
            "continuations and retries lost or repeated": mismatches(
                [*continues, *self.done.retries], further
            )
            + sum(count > 1 for count in requests.values()),
            "successes without the cell that had failed": len(self._successes() - later),
            "successes without the step after the held one": len(
                self._successes(HELD_WORKFLOW) - self._reaching("next")
            ),
            "stuck after a hold": sum(
                o["status"] in ("queued", "running") for o in self.occurrences
            ),
            "holds left in the store": self.rows_left,
            "of held, continued and released never happened": sum(
                not counts[name] for name in ("held", "continued", "released")
            ),
        }

    def _reaching(self, cell: str) -> set[str]:
        return {line.rpartition("/")[0] for line in self.log if line.endswith(f"/{cell}")}

    def _successes(self, key: str | None = None) -> set[str]:
        found = (o for o in self.occurrences if key in (None, o["key"]))
        return {f"{o['occurrenceId']}/{o['attempt']}" for o in found if o["status"] == "succeeded"}


def unexplained(runs: Iterable[dict], *expected: str) -> int:
    """Failures for other reasons than those, and than a kill."""
    reasons = ("kernel_died", "worker_lost", *expected)
    failures = (each for each in runs if each["status"] in ("failed", "timed_out"))
    return sum(each["reason"] not in reasons for each in failures)


def mismatches(expected: Iterable[Hashable], found: Iterable[Hashable]) -> int:
    wanted, got = Counter(expected), Counter(found)
    return (wanted - got).total() + (got - wanted).total()


def _slots(occurrence: dict) -> range:
    span = occurrence["skipped"] or {"count": 1}
    first_ms = occurrence["scheduledAtMs"]
    return range(first_ms, first_ms + span["count"] * MINUTE, MINUTE)
