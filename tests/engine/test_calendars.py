import asyncio
from datetime import date

import pytest

from jupyter_automation import AutomationError
from jupyter_automation.model.holiday_lists import Year, holidays_in
from jupyter_automation.timing import days, slots
from tests.support.manifests import write_yaml
from tests.support.notebooks import cron, declaration, every, parameters
from tests.support.rig import DAY, HOUR, MINUTE, START, ms

NINE = ms("2027-01-04T09:00Z")
ONCE = {"type": "once", "at": "2027-01-04T09:00"}


def working(expression="0 7 * * *", **workdays):
    return cron(expression) | {"workdays": workdays}


async def standing(rig):
    now = await rig.get()
    return now["effectiveStatus"], now["nextDueAtMs"]


async def test_a_once_runs_completes_and_can_still_be_used(rig):
    await rig.apply(trigger=ONCE)
    assert await standing(rig) == ("active", NINE)
    await rig.finish(await rig.begin(NINE - START))
    await rig.tick(2 * DAY)
    assert (await rig.statuses(), await standing(rig)) == (["succeeded"], ("completed", None))
    for status, count in (("completed", 1), ("active", 0), (None, 1)):
        assert len((await rig.call("list", status=status))["automations"]) == count
    assert (await rig.call("upcoming", key="job"))["slots"] == []

    assert not (await rig.apply(trigger=ONCE))["changed"]
    assert (await rig.call("validate", definition=declaration(trigger=ONCE)))["valid"]
    await rig.finish(await rig.start())
    await rig.guarded("update", patch={"title": "Done"})
    assert (await rig.guarded("pause"))["effectiveStatus"] == "paused"
    assert (await rig.guarded("resume"))["effectiveStatus"] == "completed"
    await rig.guarded("update", patch={"trigger": ONCE | {"at": "2027-01-07T09:00"}})
    assert await standing(rig) == ("active", NINE + 3 * DAY)


@pytest.mark.parametrize(("misfire", "ending"), [("once", "succeeded"), ("skip", "misfire")])
async def test_a_once_that_no_server_saw_follows_misfire_once(make_rig, misfire, ending):
    rigs = [make_rig() for _ in range(3)]
    await rigs[0].apply(trigger=ONCE, policy={"misfire": misfire})
    rigs[0].clock.now += 3 * DAY
    for _ in range(3):
        await asyncio.gather(*(each.tick() for each in rigs))
        for worker in (w for each in rigs for w in each.launcher.workers if w.job is None):
            worker.begin()
            worker.finish()
    assert sum(len(each.launcher.workers) for each in rigs) == (misfire == "once")
    assert (await rigs[1].statuses(), await standing(rigs[2])) == ([ending], ("completed", None))


@pytest.mark.slow
async def test_the_last_slot_is_retried_and_may_be_blocked_but_a_later_loss_is_no_news(
    make_rig, webhook
):
    rig, told = make_rig(channels=webhook.channels), [{"when": "blocked", "channel": "hook"}]
    await rig.apply(trigger=ONCE, policy={"retry": {"attempts": 2}}, notify=told)
    await rig.apply("later", ONCE | {"at": "2027-01-05T09:00"}, notify=told)
    await rig.finish(await rig.begin(NINE - START), "failed")
    await rig.finish(await rig.begin(MINUTE))
    (rig.root / "job.ipynb").unlink()
    await rig.tick(DAY)
    await rig.tick()
    assert await standing(rig) == ("completed", None)
    assert await rig.statuses("later") == ["dependency_blocked"]
    assert ((await rig.call("overview"))["troubled"], webhook.titles()) == (1, ["later is blocked"])


async def test_an_outage_across_the_end_counts_only_slots_before_it(rig):
    await rig.apply(trigger=every("1d") | {"start": "2027-01-05", "end": "2027-01-08"})
    await rig.finish(await rig.begin(30 * DAY))
    missed, ran = await rig.history()
    assert (missed["skipped"]["count"], ran["scheduledAtMs"]) == (3, ms("2027-01-08T00:00Z"))
    assert await standing(rig) == ("completed", None)
    plan = await rig.guarded("backfill", fromMs=0, toMs=rig.clock.now)
    assert [each["scheduledAt"][8:10] for each in plan["slots"]] == ["05", "06", "07"]
    assert "no slots before the trigger's start" in plan["warnings"][-1]
    await rig.finish(await rig.begin())


@pytest.mark.parametrize(
    ("trigger", "field", "words"),
    [
        (ONCE | {"at": "2027-01-04T08:00"}, "at", "has passed: it is 2027-01-04 08:00 in UTC"),
        (every("1h") | {"end": "2027-01-03"}, "end", "has passed"),
        (every("1h") | {"start": "2027-03-02", "end": "2027-03-01"}, "end", "before start"),
        (cron("0 7 1 * *") | {"end": "2027-01-31"}, "end", "No slot comes before"),
        (working("0 7 * * sat"), "workdays", "leaves none"),
        (working("0 7 25 12 *", holidays="DE"), "workdays", "leaves none"),
        (working(nth=24), "workdays", "leaves none"),
        (cron("0 7 */31 * fri#2"), "expression", "never fires"),
    ],
)
async def test_a_new_trigger_needs_a_slot_to_come(rig, trigger, field, words):
    (fault,) = (await rig.call("validate", definition=declaration(trigger=trigger)))["diagnostics"]
    assert (fault["path"], words in fault["message"]) == (f"automation.trigger.{field}", True)
    await rig.apply()
    for change in (rig.apply("new", trigger), rig.guarded("update", patch={"trigger": trigger})):
        with pytest.raises(AutomationError, match="invalid_schedule"):
            await change


async def test_a_time_that_passes_during_the_apply_is_refused(rig, monkeypatch):
    write = rig.store.write

    def slowly():
        rig.clock.now = NINE
        return write()

    monkeypatch.setattr(rig.store, "write", slowly)
    with pytest.raises(AutomationError, match="has passed"):
        await rig.apply(trigger=ONCE)


async def test_a_pack_may_hold_what_is_over_but_not_what_never_was(rig):
    write_yaml(rig.root / "pack.yaml", pack={"key": "p", "automations": ["old.yaml"]})
    write_yaml(rig.root / "old.yaml", automation=declaration(trigger=ONCE)["automation"])
    rig.clock.now += DAY
    imported = await rig.call("import_pack", path=".")
    assert [each["code"] for each in imported["diagnostics"]] == ["completed"]
    assert await standing(rig) == ("completed", None)
    never = declaration(trigger=working("0 7 * * sat"))
    write_yaml(rig.root / "old.yaml", automation=never["automation"])
    with pytest.raises(AutomationError, match="leaves none"):
        await rig.call("import_pack", path=".")


async def test_everything_agrees_on_a_holiday(rig):
    rig.notebook(parameters("since = ''"))
    trigger = working(holidays="DE-BY") | {"start": "2027-01-05"}
    definition = declaration(trigger=trigger, scheduleInputs={"since": "previousScheduledAt"})
    preview = await rig.call("preview", definition=definition, count=4)
    expected = [ms(f"2027-01-{day:02}T07:00Z") for day in (5, 7, 8, 11)]
    epiphany = {"date": "2027-01-06", "name": "Epiphany", "movedTo": None, "automations": 1}
    assert [each["scheduledAtMs"] for each in preview["upcoming"]] == expected
    assert preview["holidays"] == [epiphany]
    await rig.call("apply", definition=definition)
    agenda = await rig.call("upcoming", month="2027-01", limit=4)
    assert [each["scheduledAtMs"] for each in agenda["slots"]] == expected
    assert (agenda["holidays"], agenda["days"][5]["slots"]) == ([epiphany], 0)
    for slot in expected:
        await rig.finish(await rig.begin(slot - rig.clock.now))
    assert [each["inputs"]["since"][8:10] for each in await rig.history()] == [
        *("04", "05", "07", "08")
    ]
    plan = await rig.guarded("backfill", fromMs=START, toMs=rig.clock.now, dryRun=True)
    assert (plan["slots"], plan["leftOut"]) == ([], 4)


@pytest.mark.parametrize(
    ("trigger", "expected"),
    [
        (working("0 7 26 * *", holidays="DE", otherwise="next"), [("26", "2027-03-30")]),
        (working("0 7 27 * *", holidays="DE", otherwise="next"), [("29", "2027-03-30")]),
        (working(holidays="DE", nth=-3), [("26", "2027-03-25"), ("29", "2027-03-25")]),
        (working(holidays="DE", nth=-1), []),
        (working(closed="2027-03-02"), [("02", None)]),
    ],
)
async def test_the_calendar_names_only_holidays_that_matter(rig, trigger, expected):
    agenda = await rig.call("upcoming", trigger=trigger, month="2027-03", limit=1)
    assert [(each["date"][8:], each["movedTo"]) for each in agenda["holidays"]] == expected


async def test_a_year_that_is_not_covered_is_never_silently_open(rig):
    year = next(each for each in range(2027, 2200) if not holidays_in("DE", each).is_covered)
    rig.clock.now = ms(f"{year - 1}-12-31T08:00Z")
    applied = await rig.apply(trigger=working(holidays="DE", weekend=[]))
    assert [each["code"] for each in applied["diagnostics"]] == ["uncovered_year"]
    await rig.finish(await rig.begin(23 * HOUR))
    (warning,) = (await rig.detail((await rig.history())[0]))["detail"]["warnings"]
    assert f"does not cover {year} for DE" in warning
    old = {"fromMs": ms("1980-01-01T00:00Z"), "toMs": ms("1980-01-02T00:00Z")}
    assert "not cover 1980" in (await rig.guarded("backfill", **old, dryRun=True))["warnings"][0]


@pytest.fixture
def upgrade_holidays(monkeypatch):
    def forget():
        for cached in (days._nth, slots._slots_on_utc_day, slots._matching_day):
            cached.cache_clear()

    def upgrade(*closed):
        names = {date(2027, 1, day): "Decreed" for day in closed}
        monkeypatch.setattr(days, "holidays_in", lambda *_: Year(names, True))
        monkeypatch.setattr("holidays.__version__", "newer")
        forget()

    yield upgrade
    forget()


@pytest.mark.parametrize(("closed", "next_day"), [((5, 7), 6), ((5, 6, 7), 8)])
async def test_an_upgrade_that_moves_a_holiday_changes_only_slots_to_come(
    make_rig, upgrade_holidays, closed, next_day
):
    rig = make_rig()
    await rig.apply(trigger=working(holidays="DE-BY"))
    await rig.finish(await rig.begin(23 * HOUR))
    before = await rig.history()
    assert await standing(rig) == ("active", ms("2027-01-07T07:00Z"))
    upgrade_holidays(*closed)
    await (restarted := make_rig()).tick(HOUR)
    assert await standing(restarted) == ("active", ms(f"2027-01-0{next_day}T07:00Z"))
    assert await restarted.history() == before


async def test_holidays_can_be_searched(rig):
    found = (await rig.call("list_holidays", search="germany bay"))["lists"]
    assert found == [
        {"code": "DE-BY", "name": "Germany: Bayern", "kind": "subdivision", "aliases": []}
    ]
    assert (await rig.call("list_holidays", search="nyse"))["lists"][0]["kind"] == "market"
