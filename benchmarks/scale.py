"""Large stores: recording many due slots, reading pages, and migrating."""

import asyncio
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import fields
from functools import partial
from pathlib import Path

from jupyter_automation.model.declaration import Declaration
from jupyter_automation.service.automations.apply import activate
from jupyter_automation.store.occurrences import OccurrenceRow
from jupyter_automation.store.sqlite import SqliteStore
from tests.support.notebooks import cron, declaration
from tests.support.rig import START, ms
from tests.support.server import Server, eventually

from .contestants import Libraries
from .table import US, Row, interleaved, timed

NINE_IN_BERLIN = ms("2027-01-05T08:00:00Z")
SMALL = "a store a hundredth the size"
_DAYS = ["*", "1-5", "1-4", "2", "2,4"]
DUE = [f"0 9 * * {_DAYS[number % len(_DAYS)]}" for number in range(1000)]
LATER = [f"{number % 60} {number % 23} * * 4" for number in range(9000)]
_WORKDAYS = [
    {"holidays": place, **rest}
    for place in ("DE-BY", "US", "NYSE", "JP", "FR", "CA-ON", "ECB")
    for rest in ({}, {"otherwise": "next"}, {"closed": ["2027-12-24"], "otherwise": "previous"})
]
_COUNTING = "WITH RECURSIVE ns(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM ns WHERE n < :count)"
_FIRST_RELEASE = Path(__file__).parents[1] / "tests/releases/0.1.0/sqlite/store.sql"


def _add_history(store: sqlite3.Connection, count: int) -> None:
    """In one statement a table, since a million rows through the engine would take minutes."""
    occurrence = OccurrenceRow("", "job-00000", 0, "", "", "schedule", 0, 0)
    computed = {
        **{name: name for name in ("activation_id", "revision_id")},
        **dict.fromkeys(("position", "scheduled_at_ms", "started_at_ms", "finished_at_ms"), "n"),
        "occurrence_id": "printf('%026d', n)",
        "attempt_id": "printf('%026d.1', n)",
        "status": "CASE WHEN n <= 100 THEN 'failed' ELSE 'succeeded' END",
    }
    for table, row in (("occurrences", occurrence), ("attempts", occurrence.new_attempt())):
        template = {each.name: getattr(row, each.name) for each in fields(row) if each.init}
        values = [computed.get(name, f":{name}") for name in template]
        store.execute(
            f"{_COUNTING} INSERT INTO {table} (workspace_id, {', '.join(template)}) "
            f"SELECT workspace_id, {', '.join(values)} FROM ns, automations WHERE key = :key",
            template | {"count": count},
        )
    store.execute("UPDATE automations SET last_position = ? WHERE key = 'job-00000'", [count])


def _seeded(
    home: Path, expressions: list[str], *options: str, has_workdays: bool = False
) -> Server:
    server = Server(home, *options)
    server.notebook("1")
    server.set_clock(START)
    owner = server.start().call("status")["owner"]
    server.stop()

    async def fill() -> None:
        store = SqliteStore(server.store_path, owner, server.root, lambda: START)
        async with store.write() as tx:
            for number, expression in enumerate(expressions):
                trigger = cron(expression, "Europe/Berlin")
                if has_workdays:
                    trigger["workdays"] = _WORKDAYS[number % len(_WORKDAYS)]
                text = declaration(f"job-{number:05}", trigger)
                await activate(tx, Declaration.model_validate(text), None)
        await store.close()

    asyncio.run(fill())
    return server


def _recording_due(home: Path, *, has_workdays: bool) -> Callable[[], float]:
    options = "--AutomationApp.internal_timer=False"
    server = _seeded(home, DUE + LATER, options, has_workdays=has_workdays)
    seed = shutil.copy(server.store_path, home / "seed")

    def record() -> float:
        shutil.copy(seed, server.store_path)
        server.start().call("list")
        eventually(lambda: server.call("status")["lastTickAtMs"])  # Or it would race the clock.
        server.set_clock(NINE_IN_BERLIN)
        seconds = timed(partial(server.call, "due"))
        server.kill()  # What it answered for must be on disk.
        with closing(sqlite3.connect(server.store_path)) as store:
            assert store.execute("SELECT COUNT(*) FROM occurrences").fetchone() == (len(DUE),)
        return seconds

    return record


def due(home: Path, rounds: int) -> Iterator[Row]:
    with closing(Libraries(home / "peer")) as peer:
        timers = {
            US: _recording_due(home / "plain", has_workdays=False),
            "workdays": _recording_due(home / "workdays", has_workdays=True),
            "APScheduler": partial(peer.ask, "record_due", DUE, LATER),
        }
        medians = interleaved(timers, rounds, 1)
    working = {US: medians.pop("workdays"), "plain ones": medians[US]}
    yield Row("1,000 due among 10,000, all recorded", medians, is_charted=True)
    yield Row("The same, with 21 kinds of `workdays`", working)


def _pages(server: Server) -> dict[str, Callable[[], float]]:
    def page(action: str, **params: object) -> Callable[[], float]:
        return partial(timed, partial(server.call, action, **params))

    def cursor_of_last(action: str, **params: object) -> str:
        cursors = [None]
        while cursor := server.call(action, **params, cursor=cursors[-1])["nextCursor"]:
            cursors.append(cursor)
        return cursors[-1]

    key = {"key": "job-00000"}
    # The oldest are the failures, so their filter is a short way to a cursor at the far end.
    oldest = cursor_of_last("occurrences", **key, status="failed")
    return {
        "first of the occurrences": page("occurrences", **key),
        "first of the failures": page("occurrences", **key, status="failed"),
        "last of the failures": page("occurrences", **key, status="failed", cursor=oldest),
        "the occurrences of all automations": page("list_occurrences"),
        "first of the automations": page("list"),
        "last of the automations": page("list", cursor=cursor_of_last("list")),
        "paused automations, of which there are none": page("list", status="paused"),
    }


def pages(home: Path, rounds: int) -> Iterator[Row]:
    servers = {}
    try:
        for name, automations in ((US, 10_000), (SMALL, 100)):
            expressions = (LATER + LATER)[:automations]
            options = "--AutomationApp.history_limit=1000000"
            server = servers[name] = _seeded(home / str(automations), expressions, options)
            with closing(sqlite3.connect(server.store_path)) as store, store:
                _add_history(store, automations * 100)
            server.start()
        timers = {name: _pages(server) for name, server in servers.items()}
        found = {
            page: interleaved({name: timers[name][page] for name in servers}, rounds * 20)
            for page in timers[US]
        }
    finally:
        for server in servers.values():
            server.stop()
    worst = max(found, key=lambda page: found[page][US] / found[page][SMALL])
    yield Row(
        "A page of 1,000,000 occurrences or 10,000 automations",
        {name: seconds * 1000 for name, seconds in found[worst].items()},
        "ms",
        f"for the worst of {len(found)} pages ({worst})",
    )


def _repeat_a_success(store: sqlite3.Connection, count: int) -> None:
    """Of the first release's recording, with its report and its detail."""
    computed = {
        "occurrence_id": "printf('%026d', n)",
        "position": "100 + n",
        "scheduled_at_ms": "n",
    }
    found = "SELECT occurrence_id FROM occurrences WHERE key = 'hourly' AND position = 2"
    parameters = {"id": store.execute(found).fetchone()[0], "count": count}
    for table in ("occurrences", "occurrence_details"):
        columns = [row[1] for row in store.execute(f"PRAGMA table_info({table})")]
        values = ", ".join(computed.get(name, name) for name in columns)
        store.execute(
            f"{_COUNTING} INSERT INTO {table} SELECT {values} FROM ns, {table} "
            "WHERE occurrence_id = :id",
            parameters,
        )


def migration(home: Path, rounds: int) -> Iterator[Row]:
    path, count = home / "automation.sqlite", 1_000_000
    with closing(sqlite3.connect(path)) as store:
        store.executescript(_FIRST_RELEASE.read_text(encoding="utf-8"))
        _repeat_a_success(store, count)
        store.commit()
        copying = timed(partial(store.execute, "VACUUM INTO ?", [str(home / "copy")]))

    async def open_it() -> None:
        store = SqliteStore(path, "owner", home, lambda: START)
        async with store.read() as tx:
            assert await tx.value("SELECT COUNT(*) FROM attempts") > count
        await store.close()

    yield Row(
        "Upgrading a 0.1.0 store of 1,000,000 occurrences",
        {US: timed(lambda: asyncio.run(open_it())), "SQLite copying it once": copying},
    )
