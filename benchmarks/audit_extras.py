"""Holds runs on Slurm, builds and hand-overs against what was asked, and the notebooks' log."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from tests.support.rig import MINUTE

from .audit import EXECUTED, FIRST_SLOT, mismatches, unexplained
from .audit_features import slots_of

ON_SLURM, BUILT = "on-slurm", "built"
HANDED_MINUTES = 4


@dataclass
class Ordered:
    on_slurm: list[str] = field(default_factory=list)
    versions: dict[str, int] = field(default_factory=dict)  # Of the project, as each was asked for.
    last_slot_ms: int = 0


@dataclass
class ExtraEvidence:
    on_slurm: list[dict]
    built: list[dict]
    handed: list[list[dict]]  # The history of each that had the job, in turn.
    log: list[str]  # Of occurrences' ids.
    ordered: Ordered
    count: int  # In the state of the last that had the job.
    jobs_left: int

    def occurrences(self) -> list[dict]:
        return [o for each in (self.on_slurm, self.built, *self.handed) for o in each]

    def happenings(self) -> dict[str, int]:
        """A run in which one of these is 0 has not tried it."""
        return {
            "successes on Slurm": len(_successes(self.on_slurm)),
            "builds that runs used": len({o["outputs"]["prefix"] for o in _successes(self.built)}),
            "hand-overs": len(self.handed) - 1,
            "commits of the state that was handed over": self.count,
        }

    def breaches(self) -> dict[str, int]:
        runs, started = self.occurrences(), Counter(self.log)
        may = Counter(o["occurrenceId"] for o in runs if o["status"] in EXECUTED)
        must = Counter(o["occurrenceId"] for o in _successes(runs))
        return {
            "extras started twice, or not in the history": (started - may).total(),
            "successes of extras that never started": (must - started).total(),
            "requests of extras lost or repeated": mismatches(
                [*self.ordered.on_slurm, *self.ordered.versions],
                (o["occurrenceId"] for o in (*self.on_slurm, *self.built)),
            ),
            "failures of extras that no kill explains": unexplained(
                o for o in runs if "uv was killed" not in o["summary"]
            ),
            "stuck among the extras": sum(o["status"] in ("queued", "running") for o in runs),
            "jobs left in Slurm": self.jobs_left,
            "runs in a build of an older project": sum(
                o["outputs"]["version"] < self.ordered.versions.get(o["occurrenceId"], 0)
                for o in _successes(self.built)
            ),
            **self._of_hand_overs(),
        }

    def _of_hand_overs(self) -> dict[str, int]:
        period_ms = HANDED_MINUTES * MINUTE
        due = [*range(FIRST_SLOT - MINUTE + period_ms, self.ordered.last_slot_ms + 1, period_ms)]
        runs = [o for each in self.handed for o in each]
        # Those that pass during a hand-over are skipped on both sides.
        recorded = {slot for o in runs for slot in slots_of(o, due)}
        ran = Counter(o["scheduledAtMs"] for o in runs if o["status"] in EXECUTED)
        good = sorted(_successes(runs), key=lambda o: o["scheduledAtMs"])
        counts = [0, *(o["outputs"]["count"] for o in good), self.count + 1]
        return {
            "slots that neither side accounts for": len(recorded ^ {*due}),
            "slots that ran on both sides": sum(count > 1 for count in ran.values()),
            "states lost in a hand-over": sum(b != a + 1 for a, b in pairwise(counts)),
        }


def _successes(runs: list[dict]) -> list[dict]:
    return [o for o in runs if o["status"] == "succeeded"]
