import asyncio
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from ulid import ULID

from jupyter_automation.engine.triggers import schedules
from jupyter_automation.model.errors import AutomationError
from tests.support.manifests import on
from tests.support.notebooks import declaration, every, parameters
from tests.support.rig import DAY, HOUR

LANDED = on("file.changed", glob="in/**/*.csv")


async def emit(rig, event="custom.ping", **fields):
    return (await rig.call("emit", event=event, fields=fields))["occurrences"]


async def fired(rig, key="job"):
    return [each["event"]["fields"]["path"] for each in await rig.history(key)]


def land(rig, path, text="a,b"):
    (rig.root / path).parent.mkdir(parents=True, exist_ok=True)
    (rig.root / path).write_text(text)


async def settle(*rigs):
    await asyncio.gather(*(rig.tick(60_000) for rig in rigs))
    await asyncio.gather(*(rig.tick(60_000) for rig in rigs))


async def test_filters_and_mapped_inputs(rig):
    rig.notebook(parameters("task = ''\nlimit = 1"))
    trigger = on("task.created", match={"projectKey": "sales", "status": "open"})
    await rig.apply(trigger=trigger, eventInputs={"task": "taskKey"}, inputs={"limit": 5})

    assert await emit(rig, "task.created", projectKey="sales", status="Open") == []
    assert await emit(rig, "custom.task", projectKey="sales", status="open") == []
    fields = {"projectKey": "sales", "status": "open", "taskKey": "'); ${x} #"}
    (caused,) = await emit(rig, "task.created", **fields)
    await rig.begin()

    assert (caused["cause"], caused["event"]["fields"]) == ("event", fields)
    assert (await rig.detail(caused))["detail"]["inputs"] == {"limit": 5, "task": "'); ${x} #"}


async def test_an_event_is_durable_and_handled_once_across_servers(make_rig):
    first, second = make_rig(), make_rig()
    await first.apply(trigger=on("custom.ping"))
    request = {"event": "custom.ping", "clientRequestId": str(ULID())}

    replies = await asyncio.gather(first.call("emit", **request), second.call("emit", **request))
    await first.close()
    await second.begin()

    assert replies[0] == replies[1]
    assert await second.statuses() == ["running"]


async def test_preview_with_a_sample(rig):
    rig.notebook(parameters("who: str"))
    definition = declaration(
        trigger=on("custom.hello", match={"to": "us"}), eventInputs={"who": "name"}
    )

    hit = await rig.call("preview", definition=definition, sampleEvent={"to": "us", "name": "x"})
    miss = await rig.call("preview", definition=definition, sampleEvent={"nam": "x"})

    assert (hit["valid"], hit["matches"], hit["resolvedInputs"]) == (True, True, {"who": "x"})
    assert (hit["description"], hit["upcoming"]) == ("On custom.hello, if to is us", [])
    assert (miss["valid"], miss["matches"]) == (True, False)
    assert "no field 'name'" in miss["diagnostics"][0]["message"]
    assert (await rig.call("list"))["automations"] == []


@pytest.mark.parametrize(
    ("glob", "path", "matches"),
    [
        ("in/*.csv", "in/a.csv", True),
        ("in/*.csv", "in/a.txt", False),
        ("in/*.csv", "in/deep/a.csv", False),
        ("in/*.csv", "in/.a.csv", False),
        ("**/*.csv", "a.csv", True),
        ("**/*.csv", "automations/runs/job/a.csv", False),
        ("in/**", "in/deep/er/a.csv", True),
        ("in/**/a.csv", "in/.git/a.csv", False),
        ("in/**", "in", False),
        (".drop/*.csv", ".drop/a.csv", True),
        ("{in,out/{a,b}}/*.{csv, xlsx}", "out/b/a.xlsx", True),
        ("*.{csv,xlsx}", "a.txt", False),
    ],
)
async def test_a_sample_file_must_match_the_glob(rig, glob, path, matches):
    definition = declaration(trigger=on("file.changed", glob=glob))
    preview = await rig.call("preview", definition=definition, sampleEvent={"path": path})
    assert preview["matches"] is matches


@pytest.mark.parametrize(
    ("trigger", "action", "code", "place"),
    [
        (on("task.create"), {}, "invalid_definition", "trigger.event"),
        (on("task.created", match={"state": "x"}), {}, "invalid_event_mapping", "match.state"),
        (on("occurrence.finished", match={"status": "ok"}), {}, "invalid_event_mapping", "status"),
        (on("file.changed"), {}, "invalid_definition", "trigger.glob"),
        (on("file.changed", glob="../*.csv"), {}, "invalid_definition", "trigger.glob"),
        (on("custom.a", settle="1s"), {}, "invalid_definition", "trigger.settle"),
        (LANDED, {"eventInputs": {"text": "file"}}, "invalid_event_mapping", "eventInputs.text"),
        (LANDED, {"eventInputs": {"number": "path"}}, "invalid_event_mapping", "Inputs.number"),
        (LANDED, {"eventInputs": {"txet": "path"}}, "invalid_event_mapping", "eventInputs.txet"),
        (
            LANDED,
            {"eventInputs": {"text": "path"}, "inputs": {"text": "a"}},
            "invalid_event_mapping",
            "eventInputs.text",
        ),
    ],
)
async def test_mistakes_are_named(rig, trigger, action, code, place):
    rig.notebook(parameters("text = ''\nnumber: int = 0"))
    with pytest.raises(AutomationError) as refusal:
        await rig.apply(trigger=trigger, **action)
    assert refusal.value.code == code
    assert refusal.value.details["diagnostics"][0]["path"].endswith(place)


@pytest.mark.parametrize(
    ("event", "fields"),
    [("occurrence.finished", {}), ("task.created", {"id": "1"}), ("custom.a", {"n": 1})],
)
async def test_what_cannot_be_emitted(rig, event, fields):
    with pytest.raises(AutomationError) as refusal:
        await emit(rig, event, **fields)
    assert refusal.value.code == "invalid_request"


async def test_a_bad_event_fails_alone(rig):
    rig.notebook(parameters("import datetime\nday: datetime.date"))
    await rig.apply(trigger=on("custom.ping"), eventInputs={"day": "day"})
    for fields in ({}, {"day": "soon"}, {"day": "2027-01-01"}):
        await emit(rig, **fields)
        await rig.tick()

    assert await rig.statuses() == ["invalid_event_mapping", "invalid_event_mapping", "running"]
    assert (await rig.get())["effectiveStatus"] == "active"
    with pytest.raises(AutomationError, match="'day' has no default"):
        await rig.call("run", key="job")


async def test_a_pause_is_one_stretch_and_overlap_can_skip(rig):
    await rig.apply(trigger=on("custom.ping"), policy={"overlap": "skip"})
    await rig.guarded("pause")
    for _ in range(3):
        await emit(rig)
    await rig.guarded("resume")
    await emit(rig), await emit(rig)

    assert await rig.statuses() == ["paused", "queued", "overlap"]
    assert (await rig.history())[0]["summary"].startswith("Skipped 3 events")


async def test_one_runs_when_another_succeeds_and_a_cycle_is_cut(rig):
    for key, other in (("a", "b"), ("b", "a")):
        await rig.apply(key, on("occurrence.finished", match={"key": other, "status": "succeeded"}))
    assert (await rig.get("b"))["description"] == "When a succeeds"

    await rig.finish(await rig.start("a"), "failed")
    assert await rig.history("b") == []
    await rig.finish(await rig.start("a"), output_path="out.ipynb")
    worker = rig.launcher.workers[-1]
    assert worker.begin()["key"] == "b"
    await rig.finish(worker)

    assert (await rig.history("b"))[0]["event"]["fields"]["outputPath"] == "out.ipynb"
    assert await rig.statuses("a") == ["failed", "succeeded", "cycle"]
    assert (await rig.history("a"))[-1]["event"]["causes"] == ["a", "b"]


async def test_only_the_last_attempt_is_an_event(rig):
    await rig.apply(policy={"retry": {"attempts": 2, "delay": "1m"}})
    await rig.apply("after", on("occurrence.finished", match={"key": "job"}))
    await rig.finish(await rig.start(), "failed")
    assert await rig.history("after") == []
    await rig.finish(await rig.begin(HOUR), "failed")
    assert [each["event"]["fields"]["status"] for each in await rig.history("after")] == ["failed"]


async def test_files_fire_once_they_are_still(rig):
    land(rig, "in/old.csv")
    await rig.apply(trigger=LANDED)
    for text in ("a", "a,b", "a,b,c"):
        land(rig, "in/deep/größe 1.csv", text)
        await rig.tick(4000)
    await rig.tick(4000)
    assert await fired(rig) == []

    await rig.tick(2000)
    await settle(rig)
    assert await fired(rig) == ["in/deep/größe 1.csv"]
    land(rig, "in/old.csv", "changed")
    await settle(rig)
    assert await fired(rig) == ["in/deep/größe 1.csv", "in/old.csv"]


async def test_files_that_never_fire(rig):
    await rig.apply(trigger=on("file.changed", glob="**/*.csv"))
    for path in ("automations/runs/job/x.csv", ".ipynb_checkpoints/x.csv", "in/.x.csv", "../x.csv"):
        land(rig, path)
    os.symlink(rig.home / "x.csv", rig.root / "outside.csv")
    (rig.root / "folder.csv").mkdir()
    land(rig, "real.csv")
    await settle(rig)
    assert await fired(rig) == ["real.csv"]


async def test_a_file_fires_once_whatever_links_lead_to_it(rig):
    land(rig, "in/2027/old.csv"), land(rig, "store/jan/old.csv")
    links = {"current": "2027", "a": ".", "b": ".", "2027/up": "../..", "knot": "knot"}
    links |= {"jan": "../store/jan", "0.csv": "2027/a.csv"}
    for name, target in links.items():
        (rig.root / "in" / name).symlink_to(target)
    await rig.apply(trigger=LANDED)
    await rig.apply("flat", on("file.changed", glob="in/current/*.csv"))
    for path in ("in/2027/a.csv", "store/jan/b.csv", "elsewhere.csv"):
        land(rig, path)
    await settle(rig)
    (rig.root / "in/jan").rename(rig.root / "in/january")
    await settle(rig)

    assert sorted(await fired(rig)) == ["in/2027/a.csv", "in/jan/b.csv"]
    assert await fired(rig, "flat") == ["in/current/a.csv"]


async def test_hung_folders_hold_up_nothing_else_and_are_reported(rig, monkeypatch):
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(2))
    for key in ("a", "b", "c", "job"):
        (rig.root / key).mkdir()
        await rig.apply(key, on("file.changed", glob=f"{key}/*.csv", settle="0s"))
    answers, scandir = threading.Event(), os.scandir

    def hang(folder):
        if os.path.basename(folder) in ("a", "b", "c"):
            answers.wait(20)
            answers.set()
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", hang)
    land(rig, "job/1.csv")
    while not await fired(rig):
        await rig.engine.tick()
    rig.clock.now += HOUR
    await rig.engine.tick()
    problems = (await rig.call("status"))["problems"]
    assert (await rig.call("validate", definition=declaration()))["valid"]
    assert not answers.is_set()
    assert [each.split(".")[0] for each in problems] == [
        f"Watching files for {key} is stuck" for key in "abc"
    ]

    answers.set()
    await rig.tick()
    assert (await rig.call("status"))["problems"] == []


async def test_a_costly_watch_slows_only_itself(rig, monkeypatch):
    for key in ("large", "job"):
        (rig.root / key).mkdir()
        await rig.apply(key, on("file.changed", glob=f"{key}/*.csv", settle="0s"))
    scandir = os.scandir

    def toil(folder):
        until = time.thread_time() + 0.3 * (os.path.basename(folder) == "large")
        while time.thread_time() < until:
            pass
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", toil)
    await rig.tick()
    land(rig, "job/a.csv"), land(rig, "large/a.csv")
    await rig.tick(1000)
    assert (await fired(rig), await fired(rig, "large")) == (["job/a.csv"], [])
    await rig.tick(60_000)
    assert await fired(rig, "large") == ["large/a.csv"]


@pytest.mark.parametrize(
    "patch",
    [
        {"trigger": LANDED | {"settle": "50m"}},
        {"trigger": LANDED | {"settle": "1h", "match": {"name": "waiting.csv"}}},
        {"trigger": LANDED | {"settle": "1h", "glob": "**/*.{csv,txt}"}},
        {"title": "Another"},
    ],
    ids=["settle", "match", "glob", "title"],
)
async def test_a_change_loses_no_waiting_file_nor_its_time(rig, patch):
    land(rig, "in/old.csv")
    await rig.apply(trigger=LANDED | {"settle": "1h"})
    land(rig, "in/waiting.csv"), land(rig, "in/unwatched.txt")
    await rig.tick()
    await rig.tick(HOUR // 2)
    await rig.guarded("update", patch=patch)
    await rig.tick(HOUR // 2)
    assert await fired(rig) == ["in/waiting.csv"]
    await rig.tick(2 * HOUR)
    assert await fired(rig) == ["in/waiting.csv"]


async def test_a_name_that_is_not_utf8_is_told_of_and_fires_once_renamed(make_rig):
    rig = make_rig(channels={"me": "unusable"})
    await rig.apply(trigger=LANDED, notify=[{"when": "missed", "channel": "me"}])
    land(rig, name := os.fsdecode(b"in/gr\xf6\xdfe.csv")), land(rig, "in/fine.csv")
    await settle(rig), await settle(rig)

    assert await fired(rig) == ["in/fine.csv"]
    (problem,) = (await rig.call("status"))["problems"]
    ((body,),) = rig.sql("SELECT body FROM notifications")
    assert all("e.csv is not UTF-8" in each for each in (problem, body))

    (rig.root / name).rename(rig.root / "in/größe.csv")
    await settle(rig)
    assert await fired(rig) == ["in/fine.csv", "in/größe.csv"]
    assert (await rig.call("status"))["problems"] == []


async def test_a_sample_file_has_an_absolute_path(rig):
    rig.notebook(parameters("file: str"))
    definition = declaration(trigger=LANDED, eventInputs={"file": "absolutePath"})
    preview = await rig.call("preview", definition=definition, sampleEvent={"path": "in/a.csv"})
    assert preview["resolvedInputs"] == {"file": str(rig.root / "in/a.csv")}


async def test_braces_that_the_first_release_stored_fire_only_for_new_files(make_rig):
    first = make_rig()
    land(first, "in/old.csv")
    await first.apply(trigger=on("file.changed", glob="in/*.{csv,xlsx}"))
    first.sql("DELETE FROM seen_files")  # That release found nothing with this glob.
    await settle(first)
    await first.close()
    land(first, "in/new.xlsx")
    await settle(second := make_rig())
    assert await fired(second) == ["in/new.xlsx"]


async def test_a_watch_that_can_no_longer_fire_says_so_until_it_is_removed(make_rig):
    rig = make_rig(channels={"me": "unusable"})
    notify = [{"when": "blocked", "channel": "me"}]
    await rig.apply(trigger=on("file.changed", glob="in"), notify=notify)
    land(rig, "in/a.csv")
    await settle(rig)
    (problem,) = (await rig.call("status"))["problems"]
    ((body,),) = rig.sql("SELECT body FROM notifications")
    assert all("write in/*." in each for each in (problem, body))
    await rig.guarded("remove")
    await rig.tick()
    assert (await rig.call("status"))["problems"] == []


@pytest.mark.slow
async def test_a_trigger_that_cannot_fire_says_why(rig):
    def files(glob, **match):
        return on("file.changed", glob=glob, match=match)

    def after(**match):
        return on("occurrence.finished", match=match)

    land(rig, "in/a.csv"), land(rig, "[2027]/a.csv")
    (rig.root / "mount").symlink_to(rig.home)
    await rig.apply("load")
    for trigger, severity, words in [
        (files("in"), "error", "write in/*."),
        (files("."), "error", "write *."),
        (files("later/"), "error", "Write later/*."),
        (files("in/*/"), "warning", "only files fire"),
        (files("automations/runs/**/*.csv"), "error", "occurrence.finished"),
        (files("mount/*.csv"), "error", "out of the workspace"),
        (files("{..,in}/*.csv"), "error", "leaves the workspace"),
        (files("{a,b}" * 30), "error", "over 100 choices"),
        (files("inn/*.csv"), "warning", "no folder 'inn'"),
        (files("{in,out}/a.csv"), "warning", "no folder 'out'"),
        (files("[2027]/*.csv"), "warning", "write [[]2027]"),
        (files("in/*.(csv|xlsx)"), "warning", "part of a file's name"),
        (files("in/*.csv, in/*.xlsx"), "warning", "part of a file's name"),
        (files("in/{date}.csv"), "warning", "part of a file's name"),
        (files("in/*.csv", name="*.csv"), "error", "no patterns"),
        (files("in/*.csv", name="a.txt"), "error", "is called 'a.txt'"),
        (files("in/*.csv", name="in/a.csv"), "error", "is called 'in/a.csv'"),
        (files("in/*.csv", name="b.csv", path="in/a.csv"), "error", "is called 'b.csv'"),
        (files("**/*.csv", path=".hidden/a.csv"), "error", "never finds"),
        (files("in/*.csv", absolutePath="in/a.csv"), "error", "Match its path"),
        (after(cause="scheduled"), "error", "Did you mean 'schedule'?"),
        (after(cause="rehearsal"), "error", "no event"),
        (after(status="skipped"), "error", "no event"),
        (after(scheduledDate="monday"), "error", "2027-01-31"),
        (after(scheduledAt="07:30"), "error", "2027-01-31T"),
        (after(key="job"), "warning", "cycle"),
        (after(key="load", cause="schedule"), "warning", "is no schedule"),
        (files("in/*.{csv,xlsx}", name="a.csv", absolutePath=str(rig.root / "in/a.csv")), None, ""),
        (files("in/**/"), None, ""),
        (after(key="load", cause="manual", scheduledAt="2027-01-04T08:00:30+00:00"), None, ""),
    ]:
        found = (await rig.call("validate", definition=declaration(trigger=trigger)))["diagnostics"]
        first = [(each["severity"], words in each["message"]) for each in found[:1]]
        assert first == [(severity, True)] * bool(severity), (trigger, found)


async def test_files_that_landed_while_no_server_ran_fire_once_among_servers(make_rig):
    first = make_rig()
    await first.apply(trigger=LANDED)
    await first.close()
    land(first, "in/a.csv")

    second, third = make_rig(), make_rig()
    await settle(second, third)
    await settle(second, third, make_rig())

    assert await fired(second) == ["in/a.csv"]


async def test_a_folder_that_comes_back_does_not_fire_again(rig):
    land(rig, "in/a.csv")
    await rig.apply(trigger=LANDED)

    async def away_for(time_ms):
        (rig.root / "in").rename(rig.root / "away")
        await rig.tick(2 * HOUR), await rig.tick(time_ms), await rig.tick(2 * HOUR)
        (rig.root / "away").rename(rig.root / "in")
        await rig.tick(2 * HOUR)
        await settle(rig)

    await away_for(DAY)
    assert await fired(rig) == []
    await away_for(31 * DAY)
    assert await fired(rig) == ["in/a.csv"]


async def test_files_beyond_the_queues_limit_wait_their_turn(rig, monkeypatch):
    monkeypatch.setattr(schedules, "MAX_QUEUED", 2)
    await rig.apply(trigger=LANDED)
    paths = [f"in/{number}.csv" for number in range(5)]
    for path in paths:
        land(rig, path)
    await settle(rig)
    for _ in paths:
        await rig.tick(2000)
        worker = rig.launcher.workers[-1]
        worker.begin()
        await rig.finish(worker)

    assert await fired(rig) == paths
    assert await rig.statuses() == ["succeeded"] * 5


async def test_a_file_is_known_by_its_size_and_by_its_time(rig):
    land(rig, "in/a.csv")
    os.utime(file := rig.root / "in/a.csv", (1, 1))
    await rig.apply(trigger=LANDED)
    for text in ("a,b", "a,b,c"):
        file.write_text(text)
        os.utime(file, (2, 2))
        await settle(rig)
    assert [each["event"]["fields"] for each in await rig.history()] == [
        {"path": "in/a.csv", "name": "a.csv", "absolutePath": str(file)}
    ] * 2


async def test_a_longer_settle_and_files_during_a_pause(rig):
    await rig.apply(trigger=LANDED | {"settle": "1h"})
    await rig.guarded("pause")
    land(rig, "in/a.csv"), land(rig, "in/b.csv")
    await settle(rig)
    assert await rig.history() == []

    await rig.tick(HOUR)
    await rig.guarded("resume")
    await settle(rig)
    assert [(o["reason"], o["skipped"]["count"]) for o in await rig.history()] == [("paused", 2)]


async def test_events_while_blocked_are_one_stretch_and_are_not_made_up(rig):
    await rig.apply(trigger=on("custom.ping"))
    (rig.root / "job.ipynb").unlink()
    for _ in range(3):
        await emit(rig)
        await rig.tick()
    rig.notebook("1")
    await emit(rig)

    assert await rig.statuses() == ["dependency_blocked", "queued"]
    assert (await rig.history())[0]["skipped"]["count"] == 3


async def test_an_event_beyond_the_queues_limit_is_recorded(rig, monkeypatch):
    monkeypatch.setattr(schedules, "MAX_QUEUED", 1)
    await rig.apply(trigger=on("custom.ping"))
    await emit(rig), await emit(rig)
    assert await rig.statuses() == ["queued", "queue_full"]


async def test_what_never_executed_is_no_event(rig):
    await rig.apply(trigger=every("1h"), policy={"misfire": "skip"})
    await rig.apply("after", on("occurrence.finished", match={"key": "job"}))
    await rig.tick(HOUR + 120_000)
    queued = (await rig.call("run", key="job"))["occurrence"]
    await rig.call("cancel", key="job", occurrenceId=queued["occurrenceId"])
    assert (await rig.statuses(), await rig.history("after")) == (["misfire", "cancelled"], [])

    await rig.lose(worker := await rig.start())
    (caused,) = await rig.history("after")
    told = {"occurrenceId": worker.job["occurrence_id"], "status": "outcome_unknown"}
    assert caused["event"]["fields"].items() > told.items()


@pytest.mark.parametrize("ending", ["lost notebook", "cancel", "remove"])
async def test_a_run_that_ends_as_it_waits_for_a_retry_is_an_event(rig, ending):
    rig.notebook("1", path="after.ipynb")
    await rig.apply(policy={"retry": {"attempts": 2}})
    await rig.apply("after", on("occurrence.finished", match={"key": "job"}), path="after.ipynb")
    await rig.finish(worker := await rig.start(), "failed")
    if ending == "cancel":
        await rig.call("cancel", key="job", occurrenceId=worker.job["occurrence_id"])
    elif ending == "remove":
        await rig.guarded("remove")
    else:
        (rig.root / "job.ipynb").unlink()
    await rig.tick(HOUR)

    statuses = [each["event"]["fields"]["status"] for each in await rig.history("after")]
    assert statuses == ["failed" if ending == "lost notebook" else "cancelled"]
