"""What each release stored opens whole, and goes on working. Never edit a release's folder."""

import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from jupyter_automation.hub.register import Register
from tests.releases.record import PLACES, SETTINGS
from tests.releases.record_projects import restore_project
from tests.support.manifests import steps_of
from tests.support.postgres import query
from tests.support.projects import commit
from tests.support.rig import HOUR, START

RECORDINGS = sorted(path.parent for path in Path(__file__).parent.glob("*/*/store.sql"))
WITH_RETRIES = [each for each in RECORDINGS if each.parent.name != "0.1.0"]
BEFORE_PROJECTS = ("0.1.0", "0.1.0-with-retries", "0.2.0-schema-4", "0.2.0-before-projects")
WITH_PROJECTS = [each for each in RECORDINGS if each.parent.name not in BEFORE_PROJECTS]
KILLED_WHILE_MIGRATING = """
import asyncio, os, pathlib, signal, sys
from jupyter_automation.store import opening, schema

def statements(script, real=schema.statements):
    if sys.argv[1].startswith("sqlite"):
        yield "PRAGMA cache_size = 1"  # Or nothing would have reached the file yet.
    for statement in real(script):
        yield statement
        if "DROP TABLE old_occurrences" in statement:
            os.kill(os.getpid(), signal.SIGKILL)

async def main():
    async with opening.open_store(sys.argv[1], "owner", pathlib.Path(sys.argv[2]), int).read():
        pass

schema.statements = statements
asyncio.run(main())
"""


def within(new, old):
    """`new`, less any field that `old` does not have."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {name: within(new[name], old[name]) for name in old if name in new}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(within, new, old))
    return new


def each_of(recordings):
    return pytest.mark.parametrize(
        "recording", recordings, ids=lambda path: f"{path.parent.name}-{path.name}"
    )


def read(path, home):
    text = path.read_text(encoding="utf-8")
    for place, mark in ((home, "<home>"), *PLACES):
        text = text.replace(mark, str(place))
    return text


def test_both_databases_are_recorded():
    assert {each.name for each in RECORDINGS} == {"sqlite", "postgresql"}


@pytest.fixture
def recorded(make_rig, pool, tmp_path, request):
    """A rig on the store and files of the recording."""
    recording, url = request.getfixturevalue("recording"), None
    for path, text in map(json.loads, read(recording / "files.jsonl", tmp_path).splitlines()):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text, encoding="utf-8")
        os.utime(tmp_path / path, (0, 0))
    if recording in WITH_PROJECTS:
        restore_project(tmp_path / "workspace")
    script = read(recording / "store.sql", tmp_path)
    if recording.name == "postgresql":
        query(url := request.getfixturevalue("postgres").new_store(), script)
    else:
        with closing(sqlite3.connect(tmp_path / "data" / "automation.sqlite")) as store:
            store.executescript(script)
    rig = make_rig(pool=pool, store_url=url, **SETTINGS | {"channels": {"chat": "unusable"}})
    rig.clock.now += 3 * HOUR
    return rig


async def check_replies(rig, recording):
    lines = read(recording / "replies.jsonl", rig.home).splitlines()
    for action, params, reply in map(json.loads, lines):
        assert within(await rig.call(action, **params), reply) == reply


@each_of(RECORDINGS)
async def test_it_opens_whole(recording, recorded):
    await check_replies(rig := recorded, recording)

    before = await rig.history("hourly")
    (rig.root / "new.csv").touch()
    await rig.tick(HOUR)
    (adopted,) = await rig.history("unsettled")
    assert (adopted["status"], adopted["outputs"]) == ("succeeded", {"n": 7})
    (slot,) = (await rig.history("hourly"))[len(before) :]
    assert (await rig.ended(slot))["status"] == "succeeded"
    assert [each["event"]["fields"]["name"] for each in await rig.history("watch")] == ["new.csv"]
    (rig.root / "tool" / "main.py").unlink()
    assert (await rig.run("flow"))["outputs"]["a.n"] == 2
    assert rig.sql("SELECT event, attempts > 0 FROM notifications") == [("blocked", True)]


@each_of(WITH_RETRIES)
async def test_retries_keep_their_attempts_and_go_on(recording, recorded):
    rig = recorded
    (retried,) = await rig.history("retried")
    first, second, third = (await rig.detail(retried))["detail"]["attempts"]
    for each in (first, second):
        assert each["summary"] == "cell 1: AssertionError: Not mended"
        cells = json.loads((rig.root / each["outputPath"]).read_text())["cells"]
        assert cells[-1]["outputs"][-1]["ename"] == "AssertionError"
    assert (third["attempt"], third["status"]) == (3, "succeeded")
    await rig.tick(HOUR)
    ended = {key: await rig.ended((await rig.history(key))[0]) for key in ("waits", "steps")}
    for occurrence in ended.values():
        assert [each["status"] for each in occurrence["detail"]["attempts"]] == [
            "failed",
            "succeeded",
        ]
    assert {name: (s["status"], s["attempt"]) for name, s in steps_of(ended["steps"]).items()} == {
        "a": ("succeeded", 1),
        "b": ("succeeded", 2),
        "c": ("succeeded", 2),
    }


@each_of(WITH_PROJECTS)
async def test_projects_and_handovers_go_on(recording, recorded):
    rig = recorded
    assert await rig.statuses("suspended") == ["cancelled", "suspended"]
    assert [each["executor"] for each in await rig.history("far")] == ["big", "big"]
    assert (await rig.guarded("get_state", "handed"))["state"] == {"runs": 1}
    hours = {"fromMs": START - HOUR, "toMs": START + 3 * HOUR, "dryRun": True}
    assert (await rig.guarded("backfill", "handed", **hours))["leftOut"] == 2

    (rig.root / "proj" / "release.py").write_text("NUMBER = 2\n")
    newer = commit(rig.root / "proj")
    await rig.tick(HOUR)
    pinned = await rig.ended((await rig.history("pinned"))[0])
    assert (pinned["status"], pinned["outputs"]["b.read"]) == ("succeeded", [1, "west", "[secret]"])
    fresh = await rig.run("project")
    assert (fresh["outputs"]["read"][0], fresh["target"]["commit"]) == (2, newer)


@each_of(WITH_PROJECTS)
def test_it_holds_no_path_of_the_machine_that_made_it(recording):
    for file in recording.iterdir():
        text = file.read_text(encoding="utf-8")
        assert not re.findall(r"(?<![\w>])/(?:tmp|home|root|Users|usr|opt|var)/[\w./-]*", text)


@each_of([each for each in WITH_RETRIES if each.parent.name.startswith("0.1.0")])
async def test_a_migration_that_is_killed_loses_nothing(recording, recorded):
    url = recorded.store_url or f"sqlite:///{recorded.store_path}"
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_MIGRATING, url, recorded.root])
    assert killed.returncode == -signal.SIGKILL
    assert recorded.sql("SELECT version FROM schema_version") == [(1,)]
    await check_replies(recorded, recording)


def test_a_hubs_wakeup_of_the_first_release_is_read(tmp_path):
    name = "cb70c860fb59aef511a31a9e89a4453b.json"
    (tmp_path / name).write_text(
        '{"server": ["ada", "gpu"], "due_ms": 1799049600000, "woken": true, "starts": 2, '
        '"not_before_ms": 1799049500000, "failure": "No room", "failed_ms": 1799049490000}'
    )
    register = Register(tmp_path)
    (wakeup,) = register
    assert (wakeup.server, wakeup.due_ms, wakeup.failure) == (
        ("ada", "gpu"),
        1799049600000,
        "No room",
    )
    register.drop(wakeup.server)
    assert not (tmp_path / name).exists()
