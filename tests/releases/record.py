"""`python -m tests.releases.record` stores what this release stores, for later ones to open."""

import asyncio
import json
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from ulid import ULID

from jupyter_automation import __version__
from tests.releases import record_projects as projects
from tests.support.manifests import (
    calling,
    following,
    on,
    starting,
    step,
    write_tool,
    write_workflow,
    write_yaml,
)
from tests.support.notebooks import cron, declaration, every, parameters
from tests.support.postgres import Cluster, programs
from tests.support.rig import HOUR, START, Clock, Rig
from tests.support.server import eventually, isolated_environment

SETTINGS = {"host": "host", "channels": {"chat": "json://127.0.0.1:9"}}
PLACES = (sys.prefix, "<prefix>"), (Path(__file__).parents[2], "<clone>")
COUNTS = (
    "import jupyter_automation as ja\nrun = ja.current()\nrun.state['runs'] = n\nrun.record('n', n)"
)


async def fail_and_retry(rig):
    """Retries that have ended, one that waits, and a workflow's that is queued."""
    rig.notebook("import os\nassert os.path.exists('mended'), 'Not mended'", path="flaky.ipynb")
    steps = [step("a"), step("b", "a", notebook="flaky.ipynb"), step("c", "b")]
    path = write_workflow(rig.root, *steps, path="steps.yaml", key="steps")
    await rig.call("publish_workflow", path=path)
    await rig.call("apply", definition=starting("steps", workflow="steps"))
    await rig.apply("retried", path="flaky.ipynb")
    await rig.apply("waits", path="flaky.ipynb", policy={"retry": {"attempts": 2, "delay": "10m"}})

    async def retry(failed):
        await rig.call("retry_occurrence", key=failed["key"], occurrenceId=failed["occurrenceId"])

    async def is_waiting():
        return (await rig.history("waits"))[0]["attempt"] == 2

    await rig.call("run", key="waits")
    await rig.until(is_waiting)
    workflow, notebook = await rig.run("steps"), await rig.run("retried")
    await retry(notebook)
    await rig.ended(notebook)
    (rig.root / "mended").touch()
    await retry(notebook)
    await rig.ended(notebook)
    await retry(workflow)


async def fan_out(rig):
    """A manifest that is run as saved, with items and a branch that is not taken."""
    each = step(
        "each", forEach=[1, 0], inputs={"n": "${item}"}, retry={"attempts": 2, "delay": "0s"}
    )
    path = write_workflow(rig.root, each, step("never", **{"if": "1 > 2"}), path="items.yaml")
    await rig.call("apply", definition=following(path, "items"))
    await rig.run("items")


async def promise(rig):
    """A schedule of one slot, whose run will be late and held."""
    rig.notebook("n = 1", "nn", path="typo.ipynb")
    trigger = cron("0 * * * *") | {"end": "2027-01-04T09:00", "workdays": {"holidays": "DE-BY"}}
    policy = {"deadline": "30m", "holdOnFailure": "1d"}
    definition = declaration("checked", trigger, path="typo.ipynb", policy=policy)
    definition["automation"]["checks"] = ["outputs.n > 1"]
    await rig.call("apply", definition=definition)


async def mend_and_continue(rig):
    failed = await rig.ended((await rig.history("checked"))[0])
    rig.notebook("n = 1", COUNTS, path="typo.ipynb")
    await rig.call("continue_occurrence", key="checked", occurrenceId=failed["occurrenceId"])
    await rig.ended(failed)


async def fill(rig):
    """Something in every table. Returns a request whose receipt is stored."""
    rig.notebook(parameters("n = 1\nday = ''"), COUNTS, "assert n")
    await projects.sit_out_a_suspension(rig)
    await rig.call("install_tool", path=write_tool(rig.root))
    steps = [step("a", inputs={"n": 2}), step("b", "a", tool={"id": "tool", "action": "go"})]
    await rig.call("publish_workflow", path=write_workflow(rig.root, *steps))
    write_yaml(rig.root / "pack" / "flow.yaml", automation=starting("flow")["automation"])
    write_yaml(rig.root / "pack" / "pack.yaml", pack={"key": "pack", "automations": ["flow.yaml"]})
    await rig.call("import_pack", path="pack")
    await rig.call("apply", definition=calling(rig.root, "tool"))
    (rig.root / "old.csv").touch()
    os.utime(rig.root / "old.csv", (0, 0))
    await rig.apply("watch", on("file.changed", glob="*.csv", settle="0s"))
    await rig.apply("removed")
    await rig.guarded("remove", "removed")
    await rig.apply("paused", every("20m"))
    await rig.guarded("pause", "paused")
    hourly = declaration(
        "hourly",
        cron("0 * * * *", "Europe/Berlin"),
        title="Stündlich",
        notify=[{"when": ["blocked"], "channel": "chat"}],
        scheduleInputs={"day": "scheduledDate"},
    )
    request = {"definition": hourly, "clientRequestId": str(ULID())}
    await rig.call("apply", **request)
    await promise(rig)
    await rig.tick(START + 3 * HOUR - rig.clock.now)
    await mend_and_continue(rig)
    await rig.ended((await rig.history("hourly"))[-1])
    for key, inputs in (("hourly", {"n": 0}), ("flow", None), ("tool", None)):
        await rig.run(key, inputs=inputs)
    await rig.guarded("backfill", "hourly", fromMs=START - HOUR, toMs=START)
    await rig.ended((await rig.history("hourly"))[-1])
    await fan_out(rig)
    await rig.call("set_channel", name="own", url="json://127.0.0.1:9/own")
    await projects.take_over(rig)
    await projects.backfill_on_a_cluster(rig)
    await projects.run_a_project(rig)
    await fail_and_retry(rig)
    (rig.root / "job.ipynb").rename(rig.root / "away")
    await rig.get("hourly")  # Leaves a notification that is not yet sent.
    (rig.root / "away").rename(rig.root / "job.ipynb")
    await rig.get("hourly")
    await rig.apply("unsettled", inputs={"n": 7})
    await rig.call("run", key="unsettled")
    for _ in ("the occurrences", "the workflow's step"):
        await rig.engine.queue.start_next()
        await rig.context.tasks.finish()
    eventually(lambda: len(list(rig.home.glob("data/attempts/*/*/result.json"))) == 2)
    return request


async def questions(rig):
    yield "list", {}
    for key in (
        "hourly",
        "paused",
        "removed",
        "flow",
        "tool",
        "watch",
        "retried",
        "waits",
        "checked",
        *projects.KEYS,
    ):
        yield "get", {"key": key}
        yield "occurrences", {"key": key}
        for each in await rig.history(key):
            yield "occurrences", {"key": key, "occurrenceId": each["occurrenceId"]}
    guard = (await rig.get("hourly"))["activationId"]
    yield "get_state", {"key": "hourly", "expectedActivationId": guard}
    yield "describe_workflow", {"key": "flow"}
    yield "describe_tool", {"toolId": "tool"}
    yield "list_packs", {}
    yield "export_state", {"key": "handed"}
    (fanned,) = await rig.history("items")
    ids = {"key": "items", "occurrenceId": fanned["occurrenceId"]}
    yield "occurrences", ids
    yield "list_items", ids | {"step": "each"}


def dump(rig):
    if not rig.store_url:
        with closing(sqlite3.connect(rig.store_path)) as store:
            return "\n".join(store.iterdump())
    command = [programs() / "pg_dump", "--inserts", "--no-owner", rig.store_url]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    # Without its session settings and its schema's name, so that it loads into any schema.
    return re.sub(r"(?m)^(--|SET |SELECT pg_|\\).*\n|^\n|\bpublic\.", "", text)


async def record(folder, store_url):
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        (home / "tmp").mkdir()
        os.environ.update(isolated_environment(home), TMPDIR=str(home / "tmp"))
        rig = Rig(home, Clock(), pool=None, store_url=store_url, **SETTINGS)
        request = await fill(rig)
        asked = [("apply", request), *[each async for each in questions(rig)]]
        replies = [[name, params, await rig.call(name, **params)] for name, params in asked]
        await rig.close()
        kept = [*home.glob("workspace/**/*"), *home.glob("data/attempts/**/*")]
        kept = [f for f in kept if projects.NOT_RECORDED.isdisjoint(f.relative_to(home).parts)]
        files = [[str(f.relative_to(home)), f.read_text()] for f in sorted(kept) if f.is_file()]
        texts = {
            "store.sql": dump(rig),
            "files.jsonl": "\n".join(map(json.dumps, files)),
            "replies.jsonl": "\n".join(map(json.dumps, replies)),
        }
    folder.mkdir(parents=True)
    for name, text in texts.items():
        for path, mark in ((home, "<home>"), *PLACES):
            text = text.replace(str(path), mark)
        (folder / name).write_text(f"{text}\n", encoding="utf-8")


if __name__ == "__main__":
    release, cluster = Path(__file__).with_name(__version__), Cluster()
    try:
        asyncio.run(record(release / "sqlite", None))
        asyncio.run(record(release / "postgresql", cluster.url))
    finally:
        cluster.remove()
