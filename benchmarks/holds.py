"""How soon a held kernel continues, and what holding costs a run that succeeds."""

import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from .contestants import Ours
from .table import US, Row, interleaved, timed
from .workloads import NOTEBOOKS

HOLD = {"holdOnFailure": "1h"}
REST_SECONDS = 0.3
MOST_ROUNDS = 3  # Each has to run the heavy cells afresh.
_BEFORE = {
    "trivial": ["x = 1"],
    "heavy": [
        *NOTEBOOKS["report"],
        "large = pd.DataFrame(random.random((5_000_000, 8)))",
        *NOTEBOOKS["20-mb"],
    ],
}
_WORK = {
    "trivial": "Continue with one cell, after a trivial one",
    "heavy": "Continue with one cell, after pandas, a plot, 320 MB of data and 20 MB of output",
}


def _continue(ours: Ours, key: str) -> float:
    """From the request until the result is stored."""
    server, path = ours.server, f"{key}.ipynb"
    server.notebook(*_BEFORE[key], "1 / 0", path=path)
    failed = server.run(key)
    assert failed["held"], failed
    server.notebook(*_BEFORE[key], "1 + 1", path=path)
    time.sleep(REST_SECONDS)
    ids, started = {"key": key, "occurrenceId": failed["occurrenceId"]}, time.perf_counter()
    done = server.call("continue_occurrence", **ids, waitSeconds=90)["occurrence"]
    seconds = time.perf_counter() - started
    assert (done["status"], done["attempt"]) == ("succeeded", 2), done
    return seconds


def holds(home: Path, rounds: int) -> Iterator[Row]:
    with closing(Ours(home)) as ours:
        for key, cells in _BEFORE.items():
            ours.server.notebook(*cells, path=f"{key}.ipynb")
            ours.server.apply(key, path=f"{key}.ipynb", policy=HOLD)
        ours.server.apply("holding", path="one-cell.ipynb", policy=HOLD)
        ours.run("report")  # Warms it up, and builds matplotlib's font cache.
        measures = {key: partial(_continue, ours, key) for key in _BEFORE}
        for key, seconds in interleaved(measures, min(rounds, MOST_ROUNDS)).items():
            yield Row(_WORK[key], {US: seconds})
        keys = {US: "holding", "without": "one-cell"}
        timers = {name: partial(timed, partial(ours.run, key)) for name, key in keys.items()}
        medians = interleaved(timers, rounds * 2, REST_SECONDS)
        yield Row("One cell that succeeds, with `holdOnFailure`", medians)
