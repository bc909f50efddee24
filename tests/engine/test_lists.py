"""What `overview`, `upcoming` and the library's lists promise."""

import pytest

from tests.engine.test_packs import code_of
from tests.support.manifests import step, write_workflow
from tests.support.notebooks import cron
from tests.support.rig import ms


async def walk(rig, count, **params):
    """The first `count` rows, or all, of `upcoming`."""
    rows, cursor = [], None
    while len(rows) < count:
        page = await rig.call("upcoming", cursor=cursor, **params)
        rows += page["slots"]
        if not (cursor := page["nextCursor"]):
            break
    return rows[:count]


@pytest.mark.parametrize("order", [("overview", "upcoming"), ("upcoming", "overview")])
async def test_a_deleted_notebook_is_promised_no_runs_until_it_is_back(rig, order):
    await rig.apply(trigger=cron("0 9 * * *"))
    (rig.root / "job.ipynb").unlink()
    replies = {name: await rig.call(name) for name in order}
    (row,) = replies["overview"]["automations"]
    assert (row["effectiveStatus"], row["nextDueAtMs"]) == ("dependency_blocked", None)
    assert (replies["overview"]["troubled"], replies["upcoming"]["slots"]) == (1, [])

    rig.notebook("1")
    (row,) = (await rig.call("overview"))["automations"]
    assert (row["effectiveStatus"], row["nextDueAtMs"]) == ("active", ms("2027-01-04T09:00Z"))


async def test_a_frequent_schedule_is_folded_and_hides_no_daily_one(rig):
    await rig.apply("often", cron("*/5 * * * *"))
    await rig.apply("twice", cron("0 10,22 * * *"))
    rows = await walk(rig, 4, fold=True, timezone="Europe/Berlin")
    assert [(each["key"], each["count"], each["lastAtMs"]) for each in rows] == [
        ("often", 179, ms("2027-01-04T22:55Z")),
        ("twice", 1, None),
        ("twice", 1, None),
        ("often", 288, ms("2027-01-05T22:55Z")),
    ]


@pytest.mark.parametrize("fold", [False, True])
async def test_pages_lose_and_repeat_no_slot(rig, fold):
    for key, expression in {"a": "0 9 * * *", "b": "0 9 * * *", "c": "0 */3 * * *"}.items():
        await rig.apply(key, cron(expression))
    whole = (await rig.call("upcoming", limit=20, fold=fold))["slots"]
    for limit in (1, 3):
        assert await walk(rig, 20, limit=limit, fold=fold) == whole


async def test_a_day_is_listed_to_its_end_with_its_repeated_hour(rig):
    await rig.apply(trigger=cron("*/30 * * * *", "Europe/Berlin"))
    day = {"day": "2027-10-31", "timezone": "Europe/Berlin"}
    rows = await walk(rig, 100, limit=20, **day)
    assert (len(rows), rows[-1]["scheduledAtMs"]) == (50, ms("2027-10-31T23:30+01:00"))
    assert [each["count"] for each in await walk(rig, 100, fold=True, **day)] == [50]


async def test_upcoming_refuses_a_day_that_is_none_and_another_lists_cursor(rig):
    await rig.apply(trigger=cron("0 9 * * *"))
    cursor = (await rig.call("upcoming"))["nextCursor"]
    for bad in ({"day": "2027-02-30"}, {"cursor": "x"}, {"cursor": cursor, "fold": True}):
        assert await code_of(rig.call("upcoming", **bad)) == "invalid_request"


@pytest.mark.parametrize("cancels", [False, True])
async def test_a_removed_automation_is_found_and_its_run_is_cancelled_on_request(rig, cancels):
    await rig.apply("kept")
    await rig.apply()
    worker = await rig.start()
    await rig.guarded("remove", cancelRunning=cancels)
    await rig.tick()
    assert (await rig.history())[0]["cancelRequested"] == cancels
    assert (worker.folder.path / "cancel").exists() == cancels

    present = await rig.call("overview")
    assert (present["total"], present["removed"], present["removedRunning"]) == (1, 1, 1)
    await rig.finish(worker)
    removed = await rig.call("overview", removed=True)
    assert ([each["key"] for each in removed["automations"]], removed["removedRunning"]) == (
        ["job"],
        0,
    )
    assert (await rig.call("overview", search="kept"))["removed"] == 0


async def test_releases_are_listed_newest_first_on_request(rig):
    for version in ("1.0.0", "1.1.0", "1.2.0"):
        write_workflow(rig.root, step("a"), version=version)
        await rig.call("publish_workflow", path="workflow.yaml")
    first = await rig.call("list_workflows", newestFirst=True, limit=2)
    rest = await rig.call("list_workflows", newestFirst=True, cursor=first["nextCursor"])
    versions = [each["version"] for each in first["workflows"] + rest["workflows"]]
    assert versions == ["1.2.0", "1.1.0", "1.0.0"]
    assert (await rig.call("list_workflows"))["workflows"][0]["version"] == "1.0.0"
