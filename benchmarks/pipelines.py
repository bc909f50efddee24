"""Workflows, backfills and file events."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

from tests.support.manifests import following, on, starting, step, write_workflow
from tests.support.notebooks import cron, parameters, starts
from tests.support.rig import DAY, ms
from tests.support.server import Server

from .contestants import Ours, Papermill, first_release
from .runs import PAPERMILL, REST_SECONDS
from .table import US, Row, interleaved, timed

LINKS, SLOTS, REPORTS, FILES = 10, 365, 100, 1000
SINGLES = "ten single runs"


def chain(home: Path, rounds: int) -> Iterator[Row]:
    ids = [f"link{number}" for number in range(LINKS)]
    links = [
        step(each, *ids[number - 1 : number], notebook="one-cell.ipynb")
        for number, each in enumerate(ids)
    ]
    with closing(Ours(home)) as ours:
        ours.server.call("publish_workflow", path=write_workflow(ours.server.root, *links))
        ours.server.call("apply", definition=starting("chain"))
        ours.run("chain")
        timers = {
            US: partial(timed, partial(ours.run, "chain")),
            SINGLES: partial(timed, lambda: [ours.run("one-cell") for _ in ids]),
        }
        medians = interleaved(timers, rounds, REST_SECONDS)
    yield Row("A chain of ten one-cell notebooks", medians)


def fan_out(home: Path, rounds: int) -> Iterator[Row]:
    """The small one is timed before and after the large one."""
    with closing(Ours(home)) as ours:
        server, delays = ours.server, []
        for count in (100, 1000):
            each = step("each", notebook="one-cell.ipynb", forEach=list(range(count)))
            manifest = write_workflow(server.root, each, path=f"{count}.yaml")
            server.call("apply", definition=following(manifest, f"of-{count}"))

        def per_item(count: int) -> float:
            began = time.perf_counter()
            ids = {
                "key": f"of-{count}",
                "occurrenceId": server.run(f"of-{count}", waitSeconds=0)["occurrenceId"],
            }
            with ThreadPoolExecutor(1) as thread:
                ending = thread.submit(_wait_for, server, ids)
                while not wait([ending], timeout=0.1).done:
                    delays.append(timed(lambda: server.http.get(f"{server.url}api/status")))
            assert ending.result()["summary"] == "Ran 1 step"
            return (time.perf_counter() - began) / count

        ours.run("one-cell")
        before, large, after = map(per_item, (100, 1000, 100))
    small = "each of 100"
    medians = {US: large, small: (before + after) / 2}
    note = f"with `/api/status` at worst {max(delays) * 1000:.0f} ms"
    yield Row("Each of 1,000 items of a step", medians, note=note)


def _wait_for(server: Server, ids: dict[str, str]) -> dict:
    while (now := server.ended(ids))["status"] in ("queued", "running"):
        pass
    return now


def _backfill(ours: Ours, notebook: str, slots: int, key: str = "daily") -> float:
    applied = ours.server.apply(key, cron("0 0 * * *"), path=f"{notebook}.ipynb")
    guard = {"key": key, "expectedActivationId": applied["activationId"]}
    first_ms = ms("2025-01-01T00:00:00Z")
    ours.run(notebook)
    began = time.perf_counter()
    ours.server.call("backfill", **guard, fromMs=first_ms, toMs=first_ms + (slots - 1) * DAY)
    ours.server.ended(ours.server.history(key)[-1], seconds=300)
    seconds = time.perf_counter() - began
    assert len(list(ours.server.root.glob(f"automations/runs/{key}-*/2025*"))) == slots
    assert not ours.server.call("occurrences", key=key, status="failed")["occurrences"]
    return seconds


def backfill(home: Path, rounds: int) -> Iterator[Row]:
    """papermill is timed on a sample of the slots, before and after."""
    sample = partial(timed, partial(Papermill(home / "peer").run, "one-cell"))
    with closing(Ours(home / "us")) as ours:
        samples = [sample() for _ in range(rounds)]
        seconds = _backfill(ours, "one-cell", SLOTS)
        samples += [sample() for _ in range(rounds)]
    medians = {US: seconds, PAPERMILL: SLOTS * median(samples)}
    yield Row(f"A backfill of {SLOTS} slots of one cell", medians, is_charted=True)


def reports(home: Path, rounds: int) -> Iterator[Row]:
    """Ours is timed before and after the first release."""
    with closing(Ours(home / "us")) as ours, closing(first_release(home / "old")) as old:
        before = _backfill(ours, "report", REPORTS, "before")
        released = _backfill(old, "report", REPORTS)
        after = _backfill(ours, "report", REPORTS, "after")
    medians = {US: (before + after) / 2, "version 0.1.0": released}
    yield Row(f"A backfill of {REPORTS} slots of the pandas report", medians, is_charted=True)


def files(home: Path, rounds: int) -> Iterator[Row]:
    with closing(Ours(home)) as ours:
        server = ours.server
        server.notebook(parameters("name = ''"), "print(name, file=open('starts.log', 'a'))")
        trigger = on("file.changed", glob="*.csv", settle="1s")
        server.apply("landed", trigger, eventInputs={"name": "name"})
        names, began = [f"{number:04}.csv" for number in range(FILES)], time.perf_counter()
        for name in names:
            (server.root / name).write_text("1")
        time.sleep(5)
        while (status := server.call("status"))["queued"] or status["running"]:
            time.sleep(1)
        seconds, seen = time.perf_counter() - began, starts(server.root)
    note = f"with {len({*names} - {*seen})} lost and {len(seen) - len({*seen})} repeated"
    yield Row(f"{FILES:,} files at once, each with its run", {US: seconds}, note=note)
