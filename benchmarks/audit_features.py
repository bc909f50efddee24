"""Holds state, retries, messages, files and projects against what was asked, logged and heard."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from tests.support.rig import MINUTE

from .audit import FIRST_SLOT, mismatches, unexplained

COUNTER, STUBBORN, TOLD, CHECKED = "counter", "stubborn", "told", "checked"
WORKDAYS, EDITED, REPORT, PROJECT, ONCE = "workdays", "edited", "report", "project", "once"
KEYS = (COUNTER, STUBBORN, TOLD, CHECKED, WORKDAYS, EDITED, REPORT, PROJECT, ONCE)
PERIODS = {COUNTER: 2, STUBBORN: 4, CHECKED: 1, WORKDAYS: 3, EDITED: 1, REPORT: 6}  # In minutes.
HOLIDAY = date(2027, 1, 6)  # In Bavaria.
ATTEMPTS, KEEP, REGION = 2, 2, "west"
DOUBTED_BELOW, FAILED_BELOW = 0.4, 0.2
NEWS = ("check_failed", "succeeded", "failed", "late")
READERS = ["ada@example.org", "bob@example.org"]
RETRIED = ("failed", "timed_out")


@dataclass
class Asked:
    """What the owner asked for, and was told."""

    backfill_ranges: set[int] = field(default_factory=set)  # Their slots.
    backfill_slots: list[int] = field(default_factory=list)  # Those that the replies took on.
    editions: dict[str, tuple[int, int]] = field(default_factory=dict)  # By revision, with a time.
    switches_ms: list[int] = field(default_factory=list)  # A pause, a resume, and so on.
    once_ms: list[int] = field(default_factory=list)  # The times that `once` was given.
    cancelled: set[str] = field(default_factory=set)
    commits: list[str] = field(default_factory=list)  # By the number of their release.
    newest_releases: dict[str, int] = field(default_factory=dict)  # As each run was asked for.
    seen_in_time: set[str] = field(default_factory=set)
    other_replies: int = 0  # To a request that was repeated.
    last_slot_ms: int = 0


class Arrival(NamedTuple):
    occurrence_id: str
    event: str
    reader: str
    text: str  # Of a mail, its attachment.


@dataclass
class FeatureEvidence:
    histories: dict[str, list[dict]]  # In detail, oldest first. A step's items are among the steps.
    log: list[str]  # An occurrence's id, and after slashes its attempt and any step and item.
    asked: Asked
    counts: dict[str, int]  # In each automation's state.
    arrivals: list[Arrival]
    files: dict[str, dict[str, str]]  # The text of each in an automation's folder of outputs.
    leaks: int

    def occurrences(self, *keys: str) -> list[dict]:
        return [each for key in keys or KEYS for each in self.histories[key]]

    def happenings(self) -> dict[str, int]:
        """A run in which one of these is 0 has not tried it."""
        tries = [tries for _, tries in self._tries()]
        return {
            "state commits": sum(self.counts.values()),
            "backfilled slots": len(self.asked.backfill_slots),
            "retries by policy": sum(o["attempt"] - 1 for o in self.occurrences()),
            "repeats of steps and items": sum(t["repeat"] > 0 for each in tries for t in each),
            "items forked with their libraries": sum(
                part["outputs"].get("was_loaded") is True
                for o in self.histories[STUBBORN]
                for part in _parts(o)
            ),
            "one-off slots": len(self.histories[ONCE]),
            "operation steps": len(self.histories[TOLD]),
            "late occurrences": sum(o["late"] for o in self.histories[CHECKED]),
            "failed checks": sum(o["failedChecks"] for o in self.histories[CHECKED]),
            "messages": len({each[:3] for each in self.arrivals}),
            "reports": len(self._successes(REPORT)),
            "edits": max(number for number, _ in self.asked.editions.values()),
            "pauses": len(self.asked.switches_ms) // 2,
            "runs from git": len(self._successes(PROJECT)),
            "runs over their memory": sum(
                o["reason"] == "out_of_memory" for o in self.histories[PROJECT]
            ),
        }

    def repeated_messages(self) -> int:
        return len(self.arrivals) - len({each[:3] for each in self.arrivals})

    def breaches(self) -> dict[str, int]:
        return {
            **self._of_slots(),
            **self._of_attempts(),
            **self._of_state(),
            **self._of_requests(),
            **self._of_verdicts(),
            **self._of_messages(),
            **self._of_files(),
            **self._of_the_project(),
        }

    def _successes(self, key: str) -> list[dict]:
        return [o for o in self.histories[key] if o["status"] == "succeeded"]

    def _of_slots(self) -> dict[str, int]:
        wrong = Counter[str]()
        for key, minutes in PERIODS.items():
            every = range(FIRST_SLOT - MINUTE, self.asked.last_slot_ms + 1, minutes * MINUTE)[1:]
            due = [slot for slot in every if key != WORKDAYS or _is_working_day(slot)]
            scheduled = (o for o in self.histories[key] if o["cause"] == "schedule")
            wrong[key] = mismatches(due, (slot for o in scheduled for slot in slots_of(o, due)))
        backfilled = [o for o in self.histories[COUNTER] if o["cause"] == "backfill"]
        slots = [o["scheduledAtMs"] for o in backfilled]
        final = Counter(o["scheduledAtMs"] for o in backfilled if o["status"] not in RETRIED)
        return {
            "slots of working days lost, repeated or on a holiday": wrong.pop(WORKDAYS),
            "slots of the other schedules lost or repeated": wrong.total(),
            "one-off slots lost or repeated": mismatches(
                self.asked.once_ms, (o["scheduledAtMs"] for o in self.histories[ONCE])
            ),
            "backfilled slots lost or repeated": mismatches(self.asked.backfill_slots, slots)
            + len(self.asked.backfill_ranges ^ {*slots})
            + sum(count > 1 for count in final.values()),
        }

    def _tries(self) -> Iterator[tuple[tuple[str, ...], list[dict]]]:
        """Of each notebook that is an occurrence, a step or an item, with its place."""
        for o in self.occurrences():
            if o["key"] != STUBBORN:
                yield (o["occurrenceId"],), _attempts(o)
            for part in _parts(o):
                if part["kind"] == "notebook" and not part.get("itemCounts"):
                    yield (o["occurrenceId"], part["id"]), part["attempts"]

    def _of_attempts(self) -> dict[str, int]:
        most, least, needless, lost = Counter[str](), Counter[str](), 0, 0
        for (name, *place), tries in self._tries():
            for each in tries:
                line = "/".join([name, str(each["attempt"]), *place])
                most[line] += each["status"] != "skipped"
                least[line] += each["status"] == "succeeded" or each["reason"] == "cell_error"
            needless += sum(each["status"] not in RETRIED for each in tries[:-1])
            for number, count in Counter(each["attempt"] for each in tries if place).items():
                last = [each for each in tries if each["attempt"] == number][-1]
                needless += count > ATTEMPTS
                lost += last["status"] in RETRIED and count < ATTEMPTS
        for o in self.occurrences():
            allowed = ATTEMPTS if o["key"] in (COUNTER, STUBBORN) else 1
            needless += o["attempt"] > allowed
            lost += o["status"] in RETRIED and o["attempt"] < allowed
        started = Counter(self.log)
        return {
            "attempts started twice, or not in the history": (started - most).total(),
            "attempts that ended in a cell and never started": (least - started).total(),
            "retries lost": lost,
            "retries too many, or after a success or an unknown outcome": needless,
            "failures of features that no kill explains": unexplained(
                (each for _, tries in self._tries() for each in tries),
                "cell_error",
                "check_failed",
                "out_of_memory",
            ),
            "stuck among the features": sum(
                each["status"] in ("waiting", "queued", "running")
                for o in self.occurrences()
                for each in (o, *_parts(o))
            ),
        }

    def _of_state(self) -> dict[str, int]:
        wrong = 0
        for key, name in ((COUNTER, "count"), (STUBBORN, "count.count")):
            seen = [o["outputs"][name] for o in self._successes(key) if o["cause"] != "backfill"]
            wrong += abs(self.counts[key] - len(seen)) + mismatches(range(1, len(seen) + 1), seen)
        told = [
            o["occurrenceId"]
            for o in self.histories[STUBBORN]
            if any((part["id"], part["status"]) == ("tell", "succeeded") for part in _parts(o))
        ]
        heard = (o["event"]["fields"]["by"] for o in self.histories[TOLD])
        return {
            "state commits lost or repeated": wrong,
            "operation steps lost or repeated": mismatches(told, heard),
        }

    def _of_requests(self) -> dict[str, int]:
        asked, stale = self.asked, 0
        for o in self._successes(EDITED):
            ran, own = o["outputs"]["edition"], asked.editions.get(o["revisionId"], (None,))[0]
            due = (n for n, since_ms in asked.editions.values() if since_ms < o["scheduledAtMs"])
            stale += ran != own or ran < max(due)
        wrongly_paused = sum(
            bisect_left(asked.switches_ms, slot) % 2 != (o["reason"] == "paused")
            for o in self.histories[EDITED]
            for slot in _ends(o)
        )
        return {
            "repeated requests that got another reply": asked.other_replies,
            "runs of a declaration that had been replaced": stale,
            "slots that ran in a pause, or were paused outside one": wrongly_paused,
            "cancelled runs that ended otherwise": sum(
                o["occurrenceId"] in asked.cancelled and o["status"] != "cancelled"
                for o in self.histories[WORKDAYS]
            ),
        }

    def _of_verdicts(self) -> dict[str, int]:
        unmarked = misjudged = 0
        for o in self.histories[CHECKED]:
            is_in_time = o["status"] == "succeeded" and o["finishedAtMs"] <= o["deadlineAtMs"]
            unmarked += not is_in_time and not o["late"]
            if o["status"] == "succeeded" or o["reason"] == "check_failed":
                wanted = [o["outputs"]["score"] >= each for each in (DOUBTED_BELOW, FAILED_BELOW)]
                found = [each["passed"] for each in o["checks"]]
                misjudged += found != wanted or wanted[1] != (o["status"] == "succeeded")
        late = {o["occurrenceId"] for o in self.histories[CHECKED] if o["late"]}
        return {
            "deadlines misjudged": unmarked + len(late & self.asked.seen_in_time),
            "checks misjudged": misjudged,
        }

    def _of_messages(self) -> dict[str, int]:
        stored = [
            (o["occurrenceId"], each)
            for o in self.occurrences()
            for each in o["detail"]["notifications"]
        ]
        wanted = [(o["occurrenceId"], event) for o in self.occurrences() for event in _news(o)]
        found = [(name, each["event"]) for name, each in stored if each["event"] != "late"]
        least, most = Counter[tuple](), Counter[tuple]()
        for name, each in stored:
            for reader in READERS if each["channel"] == "mail" else ["hook"]:
                least[name, each["event"], reader] += 1
                most[name, each["event"], reader] += each["attempts"]
        arrived = Counter(each[:3] for each in self.arrivals)
        # One message may tell of several that are late.
        late = {each.occurrence_id: each.text for each in self.arrivals if each.event == "late"}
        told = sum(1 + sum(map(int, re.findall(r"Nor had (\d+)", text))) for text in late.values())
        return {
            "messages not stored once with their result": mismatches(wanted, found),
            "messages lost": (least - arrived).total(),
            "messages that arrived more often than they were tried": (arrived - most).total(),
            "messages still unsent": sum(each["status"] != "sent" for _, each in stored),
            "late occurrences not told of once": abs(
                told - sum(o["late"] for o in self.histories[CHECKED])
            ),
            "mails without their run's file": sum(
                each.reader != "hook" and each.text != each.occurrence_id for each in self.arrivals
            ),
        }

    def _of_files(self) -> dict[str, int]:
        missing = left = stale = 0
        for key, endings in ((COUNTER, [".ipynb"]), (REPORT, [".ipynb", ".html", ".report.html"])):
            files, by_run = self.files[key], defaultdict(list)
            for name in files:  # They are named <date>_<time>_<the end of the id>.
                by_run[name.lstrip(".")[18:26].upper()].append(name)
            ran = [o for o in self.histories[key] if o["cause"] != "backfill" and _has_files(o)]
            good = [o for o in ran if o["status"] == "succeeded"]
            kept = [*ran[-KEEP:], *good[-1:], *self._successes(key)[-1:]]
            kept += [o for o in self.histories[key] if o["cause"] == "backfill"]
            for o in (each for each in kept if each["status"] == "succeeded"):
                missing += sum(not files.get(_stem(o) + ending) for ending in endings)
            spared = {o["occurrenceId"] for o in kept}
            left += sum(
                len(by_run[o["occurrenceId"][-8:]]) for o in ran if o["occurrenceId"] not in spared
            )
            # A later run may have replaced it, and then have failed or been killed.
            current = ran[ran.index(good[-1]) :] if good else []
            for ending in endings[::2] if current else []:
                copies = [
                    files[name]
                    for o in current
                    for name in by_run[o["occurrenceId"][-8:]]
                    if name.endswith(ending)
                ]
                stale += files.get(f"latest{ending}") not in copies
        return {
            "output files missing": missing,
            "output files that retention left": left,
            "latest files that are not of the newest run": stale,
        }

    def _of_the_project(self) -> dict[str, int]:
        asked, runs, wrong = self.asked, self.histories[PROJECT], 0
        for o in self._successes(PROJECT):
            number = o["outputs"]["release"]
            wrong += (
                number < asked.newest_releases.get(o["occurrenceId"], 0)
                or asked.commits[number] != o["target"]["commit"]
                or o["outputs"]["region"] != REGION
            )
        return {
            "runs of the project lost or repeated": mismatches(
                [*asked.newest_releases], (o["occurrenceId"] for o in runs)
            ),
            "runs of the wrong commit or variables": wrong,
            "secrets shown": self.leaks,
            "memory limits misjudged": sum(
                o["status"] == "succeeded" if o["oneOffInputs"] else o["reason"] == "out_of_memory"
                for o in runs
            ),
        }


def _is_working_day(slot_ms: int) -> bool:
    day = datetime.fromtimestamp(slot_ms / 1000, ZoneInfo("Europe/Berlin")).date()
    return day.weekday() < 5 and day != HOLIDAY


def _ends(occurrence: dict) -> set[int]:
    span = occurrence["skipped"]
    return {span["fromMs"], span["toMs"]} if span else {occurrence["scheduledAtMs"]}


def slots_of(occurrence: dict, due: list[int]) -> list[int]:
    """If its range or its count does not fit the calendar, there is also a slot that is not due."""
    ends, count = _ends(occurrence), (occurrence["skipped"] or {"count": 1})["count"]
    slots = due[bisect_left(due, min(ends)) : bisect_right(due, max(ends))]
    return slots if len(slots) == count and ends <= {*slots} else [*slots, 0]


def _parts(occurrence: dict) -> list[dict]:
    return occurrence["detail"]["steps"]


def _attempts(occurrence: dict) -> list[dict]:
    return occurrence["detail"]["attempts"]


def _has_files(occurrence: dict) -> bool:
    return any(each["outputPath"] for each in _attempts(occurrence))


def _stem(occurrence: dict) -> str:
    return occurrence["outputPath"].rpartition("/")[2].removesuffix(".ipynb")


def _news(occurrence: dict) -> list[str]:
    """The messages that its ending calls for."""
    is_doubted = ["check_failed"] * bool(occurrence["failedChecks"])
    if occurrence["key"] in (CHECKED, REPORT) and occurrence["status"] == "succeeded":
        return ["succeeded", *is_doubted]
    if occurrence["key"] == CHECKED and occurrence["status"] in (*RETRIED, "outcome_unknown"):
        return is_doubted or ["failed"]
    return []
