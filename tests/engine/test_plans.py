"""A dry run's planHash holds the real thing to what was shown."""

import pytest

from tests.engine.test_backfill import DAILY, NINE, backfill, play
from tests.engine.test_packs import code_of, everything, write_pack
from tests.support.manifests import starting
from tests.support.notebooks import cron, every
from tests.support.rig import DAY

SPAN = NINE - 3 * DAY, NINE - DAY


async def test_a_backfill_queues_what_its_dry_run_listed(rig):
    await rig.apply(trigger=DAILY)
    shown = await backfill(rig, *SPAN, dryRun=True)
    done = await backfill(rig, *SPAN, expectedPlanHash=shown["planHash"])
    assert (done["queued"], done["slots"]) == (3, shown["slots"])


@pytest.mark.parametrize("patch", [{"trigger": cron("0 * * * *")}, {"action": {"path": "b.ipynb"}}])
async def test_a_backfill_is_refused_once_its_automation_has_changed(rig, patch):
    rig.notebook("2", path="b.ipynb")
    await rig.apply(trigger=DAILY)
    shown = await backfill(rig, *SPAN, dryRun=True)
    await rig.guarded("update", patch=patch)
    assert await code_of(backfill(rig, *SPAN, expectedPlanHash=shown["planHash"])) == "stale_plan"
    assert await rig.history() == []


async def test_a_backfill_is_refused_once_a_slot_that_it_left_out_has_failed(rig):
    await rig.apply(trigger=DAILY)
    await backfill(rig, NINE - DAY, NINE - DAY)
    shown = await backfill(rig, *SPAN, dryRun=True)
    await play(rig, "failed")
    assert await code_of(backfill(rig, *SPAN, expectedPlanHash=shown["planHash"])) == "stale_plan"


async def test_a_dry_run_says_that_a_pause_would_hold_it(rig):
    await rig.apply(trigger=DAILY)
    await rig.guarded("pause")
    shown = await backfill(rig, NINE - DAY, NINE - DAY, dryRun=True)
    assert shown["warnings"] == ["The automation is paused, so no slot starts until it is resumed."]


@pytest.mark.parametrize(
    "edit",
    [
        lambda rig: write_pack(rig, starting("a", every("1m"))),
        lambda rig: rig.notebook("'a step of the workflow'"),
    ],
)
async def test_an_import_is_refused_once_the_pack_has_changed(rig, edit):
    path = write_pack(rig, starting("a", every("1h")))
    before = await everything(rig)
    shown = await rig.call("import_pack", path=path, dryRun=True)
    edit(rig)
    late = rig.call("import_pack", path=path, expectedPlanHash=shown["planHash"])
    assert (await code_of(late), await everything(rig)) == ("stale_plan", before)

    again = await rig.call("import_pack", path=path, dryRun=True)
    done = await rig.call("import_pack", path=path, expectedPlanHash=again["planHash"])
    assert done["differences"] == again["differences"]
    assert (await rig.get("a"))["effectiveStatus"] == "active"
