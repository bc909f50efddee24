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

from .contestants import Ours, Papermill
from .runs import PAPERMILL, REST_SECONDS
from .table import US, Row, interleaved, timed

LINKS, SLOTS, FILES = 10, 365, 1000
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
    yield Row("A chain of ten one-cell notebooks", medians, targets={SINGLES: round(1 / 1.3, 2)})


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
    note = f"the slowest `/api/status` meanwhile {max(delays) * 1000:.0f} ms, target under 100"
    yield Row(
        "Each of 1,000 items of a step", medians, targets={small: round(1 / 1.15, 2)}, note=note
    )


def _wait_for(server: Server, ids: dict[str, str]) -> dict:
    while (now := server.ended(ids))["status"] in ("queued", "running"):
        pass
    return now


def backfill(home: Path, rounds: int) -> Iterator[Row]:
    """papermill is timed on a sample of the slots, before and after."""
    sample = partial(timed, partial(Papermill(home / "peer").run, "one-cell"))
    with closing(Ours(home / "us")) as ours:
        applied = ours.server.apply("daily", cron("0 0 * * *"), path="one-cell.ipynb")
        guard = {"key": "daily", "expectedActivationId": applied["activationId"]}
        first_ms = ms("2025-01-01T00:00:00Z")

        def fill() -> None:
            ours.server.call(
                "backfill", **guard, fromMs=first_ms, toMs=first_ms + (SLOTS - 1) * DAY
            )
            ours.server.ended(ours.server.history("daily")[-1], seconds=300)

        samples = [sample() for _ in range(rounds)]
        ours.run("one-cell")
        seconds = timed(fill)
        samples += [sample() for _ in range(rounds)]
        assert len(list(ours.server.root.glob("automations/runs/daily-*/2025*"))) == SLOTS
        assert not ours.server.call("occurrences", key="daily", status="failed")["occurrences"]
    medians = {US: seconds, PAPERMILL: SLOTS * median(samples)}
    yield Row(f"A backfill of {SLOTS} slots", medians, targets={PAPERMILL: 20})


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
    note = f"{len({*names} - {*seen})} lost, {len(seen) - len({*seen})} repeated"
    yield Row(f"{FILES:,} files at once, each with its run", {US: seconds}, note=note)
