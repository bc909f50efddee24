"""How long runs take: alone, together, cold, and from their slot."""

import shutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from statistics import median

from tests.support.server import eventually

from .contestants import Floor, JupyterScheduler, Libraries, Ours, Papermill
from .processes import family, memory_mb
from .table import FLOOR, US, Row, interleaved, timed
from .workloads import LOG_TIME

SCHEDULER, PAPERMILL, NBCLIENT = "jupyter-scheduler", "papermill", "nbclient"
REST_SECONDS = 0.6  # So that no contestant pays for the last one's clearing up.
READING_SECONDS = 2
TOGETHER = 30
EXAMPLES = Path(__file__).parents[1] / "notebooks"
_ALONE = [
    ("One cell", "one-cell", 3, [SCHEDULER, NBCLIENT]),
    ("200 trivial cells", "200-cells", 1, [SCHEDULER, PAPERMILL]),
    ("20 MB of output in 100 cells", "20-mb", 1, [SCHEDULER, PAPERMILL]),
    ("A pandas and matplotlib report", "report", 1, [SCHEDULER]),
]


def _timer(contestant: object, name: str) -> Callable[[], float]:
    return partial(timed, partial(contestant.run, name))


def alone(home: Path, rounds: int) -> Iterator[Row]:
    kinds = {
        US: Ours,
        SCHEDULER: JupyterScheduler,
        PAPERMILL: Papermill,
        NBCLIENT: Libraries,
        FLOOR: Floor,
    }
    with ExitStack() as stack:
        field = {
            name: stack.enter_context(closing(kind(home / name))) for name, kind in kinds.items()
        }
        for contestant in field.values():
            contestant.run("report")  # Warms it up, and builds matplotlib's font cache.
        for work, notebook, factor, peers in _ALONE:
            timers = {name: _timer(field[name], notebook) for name in (US, *peers, FLOOR)}
            yield Row(work, interleaved(timers, rounds * factor, REST_SECONDS), is_charted=True)


def cold(home: Path, rounds: int) -> Iterator[Row]:
    with (
        closing(Libraries(home / "nbclient")) as nbclient,
        closing(Ours(home / "cold", "--AutomationApp.kernel_start=cold")) as unforked,
        closing(Ours(home / "idle", "--AutomationApp.warm_seconds=1")) as idle,
        closing(Ours(home / "other")) as other,
    ):
        # A relative PYTHONPATH is one of the doubts that rule a fork out.
        other.server.apply("doubt", path="one-cell.ipynb", env={"PYTHONPATH": "lib"})
        assert other.server.run("doubt")["kernelStart"] == "cold"

        def after_idling() -> float:
            eventually(lambda: len(family(idle.server.process.pid)) == 1)
            return _timer(idle, "one-cell")()

        timers = {
            "One cell, in a kernel that cannot be forked": _timer(other, "doubt"),
            "One cell, with `kernel_start=cold`": _timer(unforked, "one-cell"),
            "One cell, the first after an idle spell": after_idling,
            NBCLIENT: _timer(nbclient, "one-cell"),
        }
        interleaved(timers, 1)
        medians = interleaved(timers, rounds * 2, REST_SECONDS)
    peer = medians.pop(NBCLIENT)
    for work, seconds in medians.items():
        yield Row(work, {US: seconds, NBCLIENT: peer})


def from_its_page(home: Path, rounds: int) -> Iterator[Row]:
    """The page asks for a warm-up as it opens, and a person needs a moment to press Run."""
    with (
        closing(Ours(home / "idle", f"--AutomationApp.warm_seconds={2 * READING_SECONDS}")) as idle,
        closing(Ours(home / "busy")) as busy,
    ):

        def after_opening() -> float:
            eventually(lambda: len(family(idle.server.process.pid)) == 1)
            definition = idle.server.call("get", key="one-cell")["definition"]
            idle.server.call("warm_up", definition=definition)
            time.sleep(READING_SECONDS)
            return _timer(idle, "one-cell")()

        timers = {US: after_opening, "a warm one": _timer(busy, "one-cell")}
        interleaved(timers, 1)
        medians = interleaved(timers, rounds * 2, REST_SECONDS)
    yield Row("One cell, the first after an idle spell, from its page", medians)


def formats(home: Path, rounds: int) -> Iterator[Row]:
    """Of the example with a styled table, formulas, and charts of three libraries."""
    with closing(Ours(home)) as ours:
        shutil.copytree(EXAMPLES, ours.server.root, dirs_exist_ok=True)
        chosen = {"as-none": [], "as-report": ["report"], "as-pdf": ["pdf"]}
        for key, kinds in chosen.items():
            ours.server.apply(key, path="reports/kpis.ipynb", formats=kinds)
            warm_up = ours.server.run(key)
            assert ([*warm_up["formatPaths"]], warm_up["warningCount"]) == (kinds, 0), warm_up
        medians = interleaved({key: _timer(ours, key) for key in chosen}, rounds * 3, REST_SECONDS)
    for kind in ("report", "pdf"):
        figures = {US: medians[f"as-{kind}"], "with no format": medians["as-none"]}
        yield Row(f"The weekly KPIs with `{kind}`", figures)


def _burst(contestant: Ours | JupyterScheduler, names: list[str]) -> tuple[float, float, float]:
    """Seconds until all have ended, the peak memory, and the slowest `/api/status`."""
    server, sizes, delays, is_over = contestant.server, [], [], False

    def watch_memory() -> None:
        while not is_over:
            cost = time.thread_time()
            sizes.append(memory_mb(family(server.process.pid)))
            time.sleep(max(0.25, 20 * (time.thread_time() - cost)))  # It takes from the runs.

    def watch_status() -> None:
        while not is_over:
            delays.append(timed(lambda: server.http.get(f"{server.url}api/status")))
            time.sleep(0.1)

    with ThreadPoolExecutor(len(names) + 2) as threads:
        watchers = [threads.submit(watch_memory), threads.submit(watch_status)]
        try:
            seconds = timed(lambda: list(threads.map(contestant.run, names)))
        finally:
            is_over = True
    for watcher in watchers:
        watcher.result()
    return seconds, max(sizes), max(delays)


def together(home: Path, rounds: int) -> Iterator[Row]:
    with closing(Ours(home / "us")) as ours, closing(JupyterScheduler(home / "peer")) as peer:
        keys = [f"copy-{number}" for number in range(TOGETHER)]
        for key in keys:
            ours.server.apply(key, path="one-cell.ipynb")
        peer.run("one-cell")
        peer.poll_seconds = 1
        ours_seen, peer_seen = [], []
        for _ in range(max(1, rounds // 2)):
            ours.run("one-cell")
            time.sleep(REST_SECONDS)
            ours_seen.append(_burst(ours, keys))
            peer_seen.append(_burst(peer, ["one-cell"] * TOGETHER))
    measures = [
        (f"{TOGETHER} automations started together", "s", 1),
        ("Their peak memory", "MB", 1),
        ("The slowest `/api/status` meanwhile", "ms", 1000),
    ]
    for index, (work, unit, scale) in enumerate(measures):
        medians = {
            name: scale * median(each[index] for each in seen)
            for name, seen in ((US, ours_seen), (SCHEDULER, peer_seen))
        }
        yield Row(work, medians, unit, is_charted=unit == "s")


def from_slot(home: Path, rounds: int) -> Iterator[Row]:
    """By the real clock. Both are due in the same minutes."""
    with closing(Ours(home / "us")) as ours, closing(JupyterScheduler(home / "peer")) as peer:
        logs = {US: home / "us.log", SCHEDULER: home / "peer.log"}
        eventually(lambda: 15 < time.time() % 60 < 45)
        for contestant, log in zip((ours, peer), logs.values(), strict=True):
            log.touch()
            contestant.server.notebook(LOG_TIME.format(path=str(log)), path="slot.ipynb")
            contestant.schedule("slot")
        slots = max(1, rounds // 2 + 1)
        while any(len(log.read_text().split()) < slots for log in logs.values()):
            time.sleep(1)
        time.sleep(3)
    medians = {
        name: median(float(line) % 60 for line in log.read_text().split())
        for name, log in logs.items()
    }
    yield Row("Slot to first cell", medians, is_charted=True)
