"""The chaos run's audit of held kernels notices each breach."""

import pytest

from benchmarks.audit import HELD_WORKFLOW, HoldEvidence, Mended

LOG = ["o/1/first", "o/1/later", "o/2/later", "o/2/next"]


def breaches(log=LOG, continues=(("a", "o/2"),), status="succeeded", released=1, rows=0):
    occurrence = {"occurrenceId": "o", "key": HELD_WORKFLOW, "attempt": 2, "status": status}
    done = Mended({"copy"}, set(continues), released=released)
    found = HoldEvidence([occurrence], log, done, rows).breaches()
    return [name for name, count in found.items() if count]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"log": [*LOG, "o/2/first"]}, "first cell again"),
        ({"log": LOG[1:]}, "left out the first cell"),
        ({"log": [*LOG, "o/2/later"]}, "twice in one attempt"),
        ({"log": [*LOG[:2], LOG[3]]}, "without the cell that had failed"),
        ({"log": LOG[:3]}, "without the step after"),
        ({"continues": [("a", "o/2"), ("b", "o/2")]}, "lost or repeated"),
        ({"status": "running"}, "stuck"),
        ({"released": 0}, "never happened"),
        ({"rows": 1}, "left in the store"),
    ],
)
def test_it_is_noticed(fault, words):
    assert breaches() == []
    assert words in breaches(**fault)[0]
