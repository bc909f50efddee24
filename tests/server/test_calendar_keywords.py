"""Dates, working days, deadlines and checks, from Python, the shell, the magic and the widgets."""

from datetime import UTC, date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo

import pandas
import pytest

import jupyter_automation as ja
from jupyter_automation import widgets
from jupyter_automation.client.table import fields_table
from jupyter_automation.magics import line_magic
from tests.support.notebooks import declaration
from tests.support.server import eventually

BERLIN = ZoneInfo("Europe/Berlin")
ZONE = {"timezone": "Europe/Berlin"}
DAILY = {"cron": "0 7 * * *", **ZONE}
DAILY_FLAGS = ["--cron", "0 7 * * *", "--timezone", "Europe/Berlin"]
RECORDS_ROWS = "from jupyter_automation import current\ncurrent().record('rows', 3)"


def set_clock(server, text):
    server.set_clock(int(datetime.fromisoformat(text).replace(tzinfo=BERLIN).timestamp() * 1000))


@pytest.fixture(autouse=True)
def before_christmas(here):
    """Each test starts on Monday 21 December 2026, and leaves nothing that could run later."""
    set_clock(here, "2026-12-21T12:00")
    yield
    for each in ja.automations():
        if each.get().source.type == "local":
            each.remove()


@pytest.fixture
def schedule(key):
    return lambda path="job.ipynb", **keywords: ja.schedule(path, key=key, **keywords)


def written(key):
    return ja.connect().get(key).definition["automation"]


def trigger(automation):
    return written(automation.key)["trigger"]


def days(automation, count):
    return [f"{slot:%m-%d}" for slot in automation.upcoming(count)]


def test_one_time_is_one_declaration_however_it_is_held(schedule):
    first = schedule(at="2027-03-01 18:00", **ZONE)
    assert trigger(first) == {"type": "once", "at": "2027-03-01T18:00", **ZONE}
    for same in (
        {"at": datetime(2027, 3, 1, 18), "timezone": BERLIN},
        {"at": datetime(2027, 3, 1, 18, tzinfo=BERLIN)},
        {"at": pandas.Timestamp("2027-03-01 18:00", tz="Europe/Berlin")},
        {"at": pandas.Timestamp("2027-03-01 18:00").to_datetime64(), **ZONE},
    ):
        assert schedule(**same).get().revision_id == first.get().revision_id


@pytest.mark.parametrize(
    ("at", "zone"),
    [
        (datetime(2027, 3, 1, 18, tzinfo=timezone(timedelta(hours=-5))), {}),
        (datetime(2027, 3, 1, 18, tzinfo=UTC), ZONE),
        (datetime(2027, 10, 31, 2, 30, tzinfo=BERLIN, fold=1), {}),
    ],
)
def test_an_aware_time_keeps_its_instant(schedule, at, zone):
    assert [slot.timestamp() for slot in schedule(at=at, **zone).upcoming()] == [at.timestamp()]


def test_an_interval_has_a_zone_only_for_what_needs_one(here, schedule, key):
    plain = here.call("validate", definition=declaration(key, {"type": "interval", "every": "6h"}))
    job = schedule(every="6h")
    assert job.get().content_hash == plain["contentHash"]
    assert trigger(job.update(deadline=timedelta(minutes=30))) == {
        "type": "interval",
        "every": "6h",
    }
    with pytest.raises(ja.AutomationError, match="deadline needs a timezone"):
        job.update(deadline=time(8))
    job.update(deadline=time(8), **ZONE).update(start=date(2027, 1, 4))
    assert written(key)["policy"]["deadline"] == "08:00"
    assert job.upcoming(1)[0] == datetime(2027, 1, 4, tzinfo=BERLIN)
    with pytest.raises(ja.AutomationError, match="start needs a timezone"):
        job.update(timezone=None)
    job.update(start=None, deadline=None, timezone=None)
    assert job.get().content_hash == plain["contentHash"]


def test_an_interval_declared_in_utc_stays_there(key):
    job = ja.apply(declaration(key, {"type": "interval", "every": "1d", "start": "2027-01-04"}))
    job.update(every="2d").update(end=datetime(2027, 2, 1, tzinfo=BERLIN))
    assert job.upcoming(1)[0] == datetime(2027, 1, 4, tzinfo=UTC)


@pytest.mark.parametrize(
    ("workdays", "expected"),
    [
        (False, ["12-24", "12-25", "12-26"]),
        (True, ["12-24", "12-25", "12-28"]),
        ({}, ["12-24", "12-25", "12-28"]),
        ("de-by", ["12-24", "12-28", "12-29"]),
        (("DE", "CZ"), ["12-28", "12-29", "12-30"]),
        ({"closed": date(2026, 12, 24)}, ["12-25", "12-28", "12-29"]),
        ({"closed": pandas.date_range("2026-12-24", "2026-12-29")}, ["12-30", "12-31", "01-01"]),
        ({"holidays": "NYSE", "nth": -1}, ["12-31", "01-29", "02-26"]),
    ],
)
def test_workdays(schedule, workdays, expected):
    assert days(schedule(**DAILY, start=date(2026, 12, 24), workdays=workdays), 3) == expected


def test_update_keeps_the_rest_of_a_trigger_and_none_removes(schedule):
    job = schedule(**DAILY, start="2027-01-01", workdays="DE", deadline="1h", checks="duration < 9")
    before = trigger(job)
    assert trigger(job.update(end=date(2027, 6, 30))) == before | {"end": "2027-06-30"}
    assert trigger(job.update(cron="0 8 * * *", end=None)) == before | {"expression": "0 8 * * *"}
    assert trigger(job.update(workdays={"nth": 1}))["workdays"] == before["workdays"] | {"nth": 1}
    assert trigger(job.update(workdays={"nth": None}))["workdays"] == before["workdays"]
    with pytest.raises(ja.AutomationError, match="workdays is for cron, not for every"):
        job.update(every="1d")
    job.update(every="1d", workdays=None)
    assert trigger(job) == {"type": "interval", "every": "1d", "start": "2027-01-01", **ZONE}
    job.update(at="2027-02-01T09:00", deadline=None, checks=None)
    assert trigger(job) == {"type": "once", "at": "2027-02-01T09:00", **ZONE}
    assert "deadline" not in job.to_yaml()
    assert "checks" not in job.to_yaml()
    assert trigger(job.update(every="2h")) == {"type": "interval", "every": "2h"}
    with pytest.raises(ja.AutomationError, match="trigger and end are both given"):
        job.update(trigger={"type": "manual"}, end="2027-06-30")


def test_update_warns_of_a_deadline_that_would_be_in_utc(schedule):
    job = schedule(on_event="custom.order")
    with pytest.warns(UserWarning, match="08:00 in UTC") as caught:
        job.update(deadline="08:00")
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"at": "2027-03-01T18:00"}, "at needs a timezone"),
        ({"at": time(7, 30), **ZONE}, "needs a date too"),
        ({"at": date(2027, 3, 1), **ZONE}, "2027-03-01T18:00"),
        ({"at": "2026-03-01T18:00", **ZONE}, "has passed"),
        ({"at": "2027-03-01T18:00", **DAILY}, "cron and at are both given"),
        ({"at": "2027-03-01T18:00", "start": "2027-01-01", **ZONE}, "start is for cron or every"),
        ({"end": "2027-01-01"}, "end is for cron or every"),
        ({"every": "1h", "workdays": True}, "workdays is for cron, not for every"),
        ({"every": "1h", "end": date(2027, 1, 1)}, "end needs a timezone"),
        ({"every": "1h", "policy": {"deadline": time(8)}}, "deadline needs a timezone"),
        ({"every": "1h", **ZONE}, "timezone is for cron, at"),
        ({"cron": "0 7 * * *", "end": datetime(2027, 1, 1, tzinfo=UTC)}, "cron needs a timezone"),
        ({**DAILY, "end": pandas.NaT}, "end takes a date"),
        ({**DAILY, "start": "2027-02-01", "end": "2027-01-01"}, "before start"),
        ({**DAILY, "workdays": "Germany"}, "Did you mean 'DE'"),
        ({**DAILY, "workdays": {"closed": [datetime(2027, 1, 4, 9)]}}, "not in the form"),
        ({**DAILY, "deadline": time(8, tzinfo=UTC)}, "no tzinfo"),
        ({**DAILY, "deadline": "1h", "policy": {"deadline": "2h"}}, "Choose one"),
        ({"deadline": "1h"}, "Only a slot or an event can be late"),
        ({"checks": "rows > 0"}, "outputs.rows"),
    ],
)
def test_a_mistake_is_refused(here, schedule, key, keywords, words):
    with pytest.raises(ja.AutomationError, match=words):
        schedule(**keywords)
    assert here.request("get", key=key).status_code == 404


def test_the_shell_says_what_python_says(cli, schedule, key):
    flags = "--start 2027-01-01 --end 2027-06-30 --holidays DE-BY,US --holidays NYSE --nth -1"
    flags += " --closed 2027-03-31 --weekend fri,sat --otherwise previous --deadline 08:00"
    checks = ["--check", "duration < 60", "--check-or-fail", "outputs.rows > 0"]
    shown = cli("schedule", "job.ipynb", "--key", key, *DAILY_FLAGS, *flags.split(), *checks).stdout
    assert "outputs.rows > 0 (or the run fails)" in shown
    assert "08:00" in shown
    revision = ja.automation(key).get().revision_id
    workdays = {"holidays": ["DE-BY", "US", "NYSE"], "nth": -1, "closed": [date(2027, 3, 31)]}
    same = schedule(
        **DAILY,
        start=date(2027, 1, 1),
        end=date(2027, 6, 30),
        workdays=workdays | {"weekend": ["fri", "sat"], "otherwise": "previous"},
        deadline=time(8),
        checks=["duration < 60", {"that": "outputs.rows > 0", "fail": True}],
    )
    assert same.get().revision_id == revision


def test_the_shell_updates_and_unsets(cli, schedule, key):
    job = schedule(**DAILY)
    plain = job.get().content_hash
    cli("update", key, "--unset", "nth")
    assert job.get().content_hash == plain
    cli("update", key, "--workdays", "--end", "2027-06-30", "--check", "duration < 9")
    cli("update", key, "--holidays", "DE", "--weekend", "none", "--deadline", "30m")
    assert (days(job, 4), trigger(job)["end"]) == (
        ["12-22", "12-23", "12-24", "12-27"],
        "2027-06-30",
    )
    cli("update", key, "--unset", "holidays")
    assert days(job, 4)[-1] == "12-25"
    assert (
        "both set and unset"
        in cli("update", key, "--nth", 1, "--unset", "workdays", exits=2).stderr
    )
    cli("update", key, *(f"--unset={name}" for name in ("end", "workdays", "deadline", "checks")))
    assert job.get().content_hash == plain


def test_holidays_are_named_wherever_slots_are_listed(cli, schedule, key):
    job = schedule(**DAILY, workdays={"holidays": "DE", "otherwise": "next"})
    for shown in (
        repr(job.upcoming()),
        job.upcoming()._repr_html_(),
        cli("upcoming").stdout,
        cli("preview", "-", input=job.to_yaml()).stdout,
        repr(widgets.Upcoming(key)._snapshot(ja.connect())),
    ):
        assert "Fri 2026-12-25 Christmas Day (moved to Mon 2026-12-28)" in shown


def test_list_holidays(cli):
    header, row = cli("list-holidays", "--search", "germany bayern").stdout.splitlines()
    assert (header.split()[:3], row.split()[:2]) == (
        ["code", "kind", "name"],
        ["DE-BY", "subdivision"],
    )
    assert "DE-BY" in ja.connect().list_holidays(search="bayern")._repr_html_()
    assert "No country" in cli("list-holidays", "--search", "atlantis").stdout


def test_a_failed_check_shows_wherever_the_status_does(here, cli, schedule, key):
    here.notebook(RECORDS_ROWS, path="rows.ipynb")
    job = schedule("rows.ipynb", checks=["outputs.rows > 5", "duration < previous.duration"])
    assert "No run has succeeded" in cli("preview-checks", key).stdout
    waited = cli("run", key, "--wait")
    assert "outputs.rows > 5 is false: outputs.rows is 3" in waited.stdout
    assert "previous.duration was not judged" in waited.stdout
    for shown in (
        waited.stdout,
        waited.stderr,
        cli("list").stdout,
        job.occurrences()._repr_html_(),
        repr(line_magic(f"occurrences {key}")),
        repr(widgets.Dashboard()._snapshot(ja.connect())),
    ):
        assert "succeeded (1 failed check)" in shown
    assert "active (1 failed check)" in repr(job.get())
    assert list(job.occurrences().to_pandas().loc[0, ["status", "failed_checks"]]) == [
        "succeeded",
        1,
    ]

    assert "outputs.rows > 5 is false" in cli("preview-checks", key).stdout
    other = cli("preview-checks", key, "--checks", "outputs.rows > 1").stdout
    assert "passed" in other
    assert "outputs.rows = 3" in other
    assert "no name 'rows'" in cli("preview-checks", key, "--checks", "rows", exits=1).stdout

    cli("update", key, "--check-or-fail", "outputs.rows > 5")
    assert "failed (1 failed check)" in cli("run", key, "--wait", exits=1).stdout


@pytest.mark.parametrize(
    "status", ["succeeded (1 failed check)", "running (late)", "completed (late)"]
)
def test_a_qualified_status_is_yellow(status):
    assert f"\x1b[33m{status}" in fields_table(status=status)._as_text(coloured=True)


def test_after_its_time_it_is_completed_and_can_be_scheduled_again(here, cli, schedule, key):
    keywords = {"at": datetime(2026, 12, 22, 7, tzinfo=BERLIN), "deadline": time(8)}
    job = schedule(**keywords)
    revision = job.get().revision_id
    set_clock(here, "2026-12-22T09:00")
    here.call("due")
    eventually(lambda: job.get().late)
    run = job.occurrences()[0].wait(progress=False)
    assert "succeeded (late)" in repr(run)
    assert "Tue 2026-12-22 08:00 CET" in repr(run)
    row = job.occurrences().to_pandas().loc[0]
    assert (row["late"], row["deadline_at"]) == (True, datetime(2026, 12, 22, 8, tzinfo=BERLIN))
    assert "completed (late)" in cli("list").stdout
    assert repr(job.upcoming()) == "No slot is left."

    assert schedule(**keywords).get().revision_id == revision
    again = f"schedule job.ipynb --key {key} --at 2026-12-22T07:00 --deadline 08:00"
    assert "completed" in repr(line_magic(f"{again} --timezone Europe/Berlin"))
    assert job.update(title="Over", deadline="09:00").status == "completed"
    assert job.update(at="2026-12-23T07:00").status == "active"


def test_a_pack_carries_the_new_fields_and_what_is_completed(here, cli):
    here.notebook("1", path="gone.ipynb")
    ja.schedule("gone.ipynb", key="over", at="2026-12-21T13:00", **ZONE, policy={"misfire": "skip"})
    ja.schedule(
        "job.ipynb", key="going", **DAILY, start="2027-01-01", workdays=True, deadline="08:00"
    ).update(checks="duration < 9")
    set_clock(here, "2026-12-22T09:00")
    here.call("due")
    (remark,) = ja.export_pack("pack").remarks
    assert remark.startswith("over has no slot left")
    paused = [ja.automation(key).pause() for key in ("going", "over")]
    active = "going: The pause is not in the pack. To keep it, import with paused."
    assert ja.export_pack("paused").remarks == [active, remark]
    for each in paused:
        each.resume()
    hashes = {each.key: each.get().content_hash for each in ja.automations()}

    (here.root / "gone.ipynb").rename(here.root / "away.ipynb")
    assert "gone.ipynb" not in cli("doctor", exits=None).stdout
    (here.root / "away.ipynb").rename(here.root / "gone.ipynb")

    for each in ja.automations():
        each.remove()
    assert "No slot is left" in cli("import-pack", "pack").stdout
    imported = here.call("list")["automations"]
    assert {each["key"]: each["contentHash"] for each in imported} == hashes
    assert [each["effectiveStatus"] for each in imported] == ["active", "completed"]
    cli("disable-pack", "pack")


def test_doctor_warns_when_the_holidays_run_out(here, cli, schedule):
    schedule(**DAILY, workdays="DE")
    set_clock(here, "2100-06-01T12:00")
    assert "does not cover 2101 for DE" in cli("doctor", exits=None).stdout
