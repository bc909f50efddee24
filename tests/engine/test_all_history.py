"""The history of all automations, as one listing."""

import pytest

from jupyter_automation.model.errors import AutomationError
from jupyter_automation.service.cursors import write_cursor
from tests.support.notebooks import cron, parameters
from tests.support.rig import HOUR, MINUTE, START


async def walk(rig, **params):
    found, cursor = [], None
    while True:
        page = await rig.call("list_occurrences", **params, cursor=cursor)
        found += page["occurrences"]
        if not (cursor := page["nextCursor"]):
            return found


async def test_pages_span_automations_and_statuses_with_no_gap_or_repeat(rig):
    assert await walk(rig) == []
    rig.notebook(parameters("n = 0"))
    for key in "abc":
        await rig.apply(key, cron("0 0 1 1 *"))
    made = []
    for n, (key, status) in enumerate(zip("abcabcab", ["succeeded", "failed"] * 4, strict=True)):
        rig.clock.now += MINUTE * (n % 3 == 0)  # Three at a time share an instant.
        await rig.finish(await rig.start(key, inputs={"n": n}), status)
        made.append((await rig.history(key))[-1])
    made.sort(key=lambda each: (each["scheduledAtMs"], each["occurrenceId"]), reverse=True)
    await rig.guarded("remove", "c")

    for limit in (1, 2, 8, 100):
        assert await walk(rig, limit=limit) == made
    assert sorted(each["inputs"]["n"] for each in made) == [*range(8)]
    failed = await walk(rig, status="failed", limit=3)
    assert failed == [each for each in made if each["inputs"]["n"] % 2]


async def test_a_backfill_is_listed_at_its_slots(rig):
    await rig.apply("job", cron("0 * * * *"))
    await rig.call("run", key="job")
    await rig.guarded("backfill", fromMs=START - 2 * HOUR, toMs=START)
    assert [each["cause"] for each in await walk(rig)] == ["manual", "backfill", "backfill"]


async def test_another_workspace_is_not_listed(make_rig, tmp_path):
    ours, theirs = make_rig(), make_rig(root=tmp_path / "theirs")
    await theirs.apply()
    await theirs.call("run", key="job")
    assert (len(await walk(ours)), len(await walk(theirs))) == (0, 1)


async def test_a_cursor_fits_only_its_listing(rig):
    await rig.apply()
    for _ in range(2):
        await rig.finish(await rig.start())
    ((workspace,),) = rig.sql("SELECT workspace_id FROM automations")
    own = (await rig.call("list_occurrences", limit=1))["nextCursor"]
    for params in (
        {"cursor": own, "status": "failed"},
        {"cursor": (await rig.call("occurrences", key="job", limit=1))["nextCursor"]},
        {"cursor": write_cursor((workspace, "list_occurrences", None), f"{10**30} A")},
    ):
        with pytest.raises(AutomationError, match="not from this listing"):
            await rig.call("list_occurrences", **params)
