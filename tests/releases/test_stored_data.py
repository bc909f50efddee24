"""What each release stored opens whole, and goes on working. Never edit a release's folder."""

import json
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from jupyter_automation.hub.register import Register
from tests.releases.record import SETTINGS
from tests.support.postgres import query
from tests.support.rig import HOUR

RECORDINGS = sorted(path.parent for path in Path(__file__).parent.glob("*/*/store.sql"))


def within(new, old):
    """`new`, less any field that `old` does not have."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {name: within(new[name], old[name]) for name in old if name in new}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(within, new, old))
    return new


def test_both_databases_are_recorded():
    assert {each.name for each in RECORDINGS} == {"sqlite", "postgresql"}


@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda p: f"{p.parent.name}-{p.name}")
async def test_it_opens_whole(recording, make_rig, pool, tmp_path, request):
    def read(name):
        text = (recording / name).read_text(encoding="utf-8")
        return text.replace("<home>", str(tmp_path)).replace("<prefix>", sys.prefix)

    for path, text in map(json.loads, read("files.jsonl").splitlines()):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text, encoding="utf-8")
        os.utime(tmp_path / path, (0, 0))
    url = None
    if recording.name == "postgresql":
        query(url := request.getfixturevalue("postgres").new_store(), read("store.sql"))
    else:
        with closing(sqlite3.connect(tmp_path / "data" / "automation.sqlite")) as store:
            store.executescript(read("store.sql"))
    rig = make_rig(pool=pool, store_url=url, **SETTINGS | {"channels": {"chat": "unusable"}})
    rig.clock.now += 3 * HOUR

    for action, params, reply in map(json.loads, read("replies.jsonl").splitlines()):
        assert within(await rig.call(action, **params), reply) == reply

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
