"""The chaos run's audit of Slurm, builds and hand-overs notices each breach."""

import pytest

from benchmarks.audit import FIRST_SLOT
from benchmarks.audit_extras import HANDED_MINUTES, ExtraEvidence, Ordered
from tests.support.rig import MINUTE

FIRST, SECOND, THIRD = (FIRST_SLOT - MINUTE + n * HANDED_MINUTES * MINUTE for n in (1, 2, 3))


def occurrence(name, status="succeeded", at=0, **fields):
    blanks = {"reason": None, "summary": "", "skipped": None}
    return blanks | {"occurrenceId": name, "status": status, "scheduledAtMs": at} | fields


def sound():
    killed = {"reason": "environment_failed", "summary": "uv was killed by signal 9"}
    built = [
        occurrence("cut", "failed", **killed),
        occurrence("built", outputs={"version": 2, "prefix": "env-1"}),
    ]
    mine = [
        occurrence("mine", at=FIRST, outputs={"count": 1}),
        occurrence("paused", "skipped", at=SECOND),
    ]
    theirs = [
        occurrence("between", "skipped", at=SECOND),
        occurrence("theirs", at=THIRD, outputs={"count": 2}),
    ]
    ordered = Ordered(["far"], {"cut": 2, "built": 2}, THIRD)
    log = ["far", "built", "mine", "theirs"]
    return ExtraEvidence([occurrence("far")], built, [mine, theirs], log, ordered, 2, 0)


BREACHES = {
    "extras started twice": lambda e: e.log.append("far"),
    "successes of extras": lambda e: e.log.pop(),
    "requests of extras": lambda e: e.ordered.on_slurm.append("lost"),
    "failures of extras": lambda e: e.built[0].update(summary="uv could not build it"),
    "stuck": lambda e: e.on_slurm[0].update(status="queued"),
    "jobs left": lambda e: vars(e).update(jobs_left=1),
    "runs in a build": lambda e: e.ordered.versions.update(built=3),
    "slots that neither": lambda e: e.handed[0].pop(0),
    "slots that ran on both": lambda e: e.handed[1][1].update(scheduledAtMs=FIRST),
    "states lost": lambda e: e.handed[1][1].update(outputs={"count": 1}),
}


@pytest.mark.parametrize("name", sound().breaches())
def test_it_is_noticed(name):
    evidence = sound()
    assert evidence.breaches()[name] == 0
    (spoil,) = [spoil for start, spoil in BREACHES.items() if name.startswith(start)]
    spoil(evidence)
    assert evidence.breaches()[name] > 0
