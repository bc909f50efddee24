"""The chaos run's audit of state, retries, messages, files and projects notices each breach."""

import pytest

from benchmarks import audit_features as audit
from benchmarks.audit import FIRST_SLOT, unexplained
from benchmarks.audit_features import Arrival, Asked, FeatureEvidence
from tests.support.rig import DAY, MINUTE

SLOT = FIRST_SLOT - MINUTE + 12 * MINUTE  # Of every schedule.


def attempt(status="succeeded", number=1, **fields):
    return {"status": status, "attempt": number, "reason": None, "outputPath": None} | fields


def occurrence(key, name=None, *, told=(), steps=(), **fields):
    name = (name or key).upper()[:8].ljust(8, "X")
    whole = attempt(outputPath=f"runs/2027-01-04_081200_{name.lower()}.ipynb")
    messages = [{"event": e, "channel": c, "status": "sent", "attempts": 1} for e, c in told]
    return {
        **whole,
        **dict.fromkeys(["skipped", "oneOffInputs", "late", "failedChecks"], 0),
        "key": key,
        "occurrenceId": name,
        "cause": "schedule",
        "scheduledAtMs": SLOT,
        "detail": {"attempts": [whole], "steps": list(steps), "notifications": messages},
    } | fields


def missed(key):
    """All of its slots before that one."""
    period = audit.PERIODS[key] * MINUTE
    span = {"fromMs": SLOT - 12 * MINUTE + period, "toMs": SLOT - period}
    span["count"] = 12 * MINUTE // period - 1
    found = occurrence(key, f"no{key}", status="skipped", reason="misfire", skipped=span)
    found["detail"]["attempts"] = []
    return found


def sound():
    step = {"id": "count", "kind": "notebook", "status": "succeeded", "attempts": [attempt()]}
    runs = [
        occurrence("counter", "past", cause="backfill", scheduledAtMs=0),
        occurrence("counter", outputs={"count": 1}),
        occurrence(
            "stubborn",
            outputs={"count.count": 1},
            steps=[step, step | {"id": "tell", "kind": "operation"}],
        ),
        occurrence("told", event={"fields": {"by": "STUBBORN"}}),
        occurrence(
            "checked",
            told=[("succeeded", "hook")],
            outputs={"score": 1},
            checks=[{"passed": True}] * 2,
            finishedAtMs=SLOT,
            deadlineAtMs=SLOT + 1,
        ),
        occurrence("workdays"),
        occurrence("once"),
        occurrence("edited", revisionId="r", outputs={"edition": 0}),
        occurrence("report", told=[("succeeded", "mail")]),
        occurrence("project", outputs={"release": 0, "region": "west"}, target={"commit": "c"}),
    ]
    runs = [*map(missed, audit.PERIODS), *runs]
    histories = {key: [o for o in runs if o["key"] == key] for key in audit.KEYS}
    histories["checked"][0] |= {"late": True}
    late = {"event": "late", "channel": "hook", "status": "sent", "attempts": 1}
    histories["checked"][0]["detail"]["notifications"] = [late]
    log = [f"{o['occurrenceId']}/1" for o in runs if o["status"] == "succeeded"]
    log[log.index("STUBBORN/1")] += "/count"
    asked = Asked({0}, [0], {"r": (0, 0)}, once_ms=[SLOT], commits=["c"], last_slot_ms=SLOT)
    asked.newest_releases["PROJECTX"] = 0
    arrivals = [Arrival("REPORTXX", "succeeded", each, "REPORTXX") for each in audit.READERS]
    arrivals += [
        Arrival("CHECKEDX", "succeeded", "hook", ""),
        Arrival("NOCHECKE", "late", "hook", ""),
    ]
    files = {
        key: {
            start + ending: name
            for name in names
            for start in (f"2027-01-04_081200_{name}", "latest")
            for ending in (".ipynb", ".html", ".report.html")
        }
        for key, names in (("counter", ["pastxxxx", "counterx"]), ("report", ["reportxx"]))
    }
    return FeatureEvidence(histories, log, asked, {"counter": 1, "stubborn": 1}, arrivals, files, 0)


def run(evidence, key):
    return evidence.histories[key][-1]


def outlive(evidence):
    """Two newer runs, which leave the first one's files too old to keep."""
    evidence.histories["report"] += [run(evidence, "report") | {"occurrenceId": n} for n in "AB"]


BREACHES = {
    "slots of working days": lambda e: run(e, "workdays").update(scheduledAtMs=SLOT + 2 * DAY),
    "slots of the other": lambda e: e.histories["edited"][0]["skipped"].update(count=1),
    "one-off slots": lambda e: e.histories["once"].clear(),
    "backfilled slots": lambda e: e.asked.backfill_slots.append(0),
    "attempts started twice": lambda e: e.log.append("STUBBORN/1/count"),
    "attempts that ended in a cell": lambda e: e.log.pop(),
    "retries lost": lambda e: run(e, "counter").update(status="failed"),
    "retries too many": lambda e: run(e, "told")["detail"]["attempts"].append(attempt(number=2)),
    "failures of features": lambda e: run(e, "told")["detail"]["attempts"][0].update(
        status="failed", reason="internal_error"
    ),
    "stuck": lambda e: run(e, "stubborn")["detail"]["steps"][0].update(status="waiting"),
    "state commits": lambda e: e.counts.update(counter=2),
    "operation steps": lambda e: e.histories["told"].append(run(e, "told")),
    "repeated requests": lambda e: vars(e.asked).update(other_replies=1),
    "runs of a declaration": lambda e: e.asked.editions.update(newer=(1, SLOT - 1)),
    "slots that ran in a pause": lambda e: e.asked.switches_ms.append(SLOT - 1),
    "cancelled runs": lambda e: e.asked.cancelled.add("WORKDAYS"),
    "deadlines": lambda e: run(e, "checked").update(finishedAtMs=SLOT + 2),
    "checks": lambda e: run(e, "checked").update(outputs={"score": 0}),
    "messages not stored": lambda e: run(e, "report")["detail"]["notifications"].clear(),
    "messages lost": lambda e: e.arrivals.pop(0),
    "messages that arrived more": lambda e: e.arrivals.append(e.arrivals[0]),
    "messages still unsent": lambda e: run(e, "report")["detail"]["notifications"][0].update(
        status="pending"
    ),
    "late occurrences": lambda e: run(e, "checked").update(late=True),
    "mails without": lambda e: e.arrivals.append(e.arrivals[0]._replace(text="")),
    "output files missing": lambda e: e.files["counter"].pop("2027-01-04_081200_pastxxxx.ipynb"),
    "output files that retention": outlive,
    "latest files": lambda e: e.files["counter"].update({"latest.ipynb": "pastxxxx"}),
    "runs of the project": lambda e: e.asked.newest_releases.update(LOST=0),
    "runs of the wrong commit": lambda e: e.asked.newest_releases.update(PROJECTX=1),
    "secrets": lambda e: vars(e).update(leaks=1),
    "memory limits": lambda e: run(e, "project").update(oneOffInputs={"greedy": True}),
}


@pytest.mark.parametrize("name", sound().breaches())
def test_it_is_noticed(name):
    evidence = sound()
    assert evidence.breaches()[name] == 0
    (spoil,) = [spoil for start, spoil in BREACHES.items() if name.startswith(start)]
    spoil(evidence)
    assert evidence.breaches()[name] > 0


def test_only_a_kill_or_an_expected_reason_explains_a_failure():
    runs = [attempt("failed", reason=each) for each in ("kernel_died", "cell_error", "other")]
    assert (unexplained(runs), unexplained(runs, "cell_error")) == (2, 1)
