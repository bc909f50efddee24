import random
import subprocess
import sys
from calendar import monthrange
from datetime import UTC, date, datetime, timedelta
from functools import cache
from itertools import islice, pairwise, product
from zoneinfo import ZoneInfo

import holidays
import pytest

from jupyter_automation.model.drafts import read_draft
from jupyter_automation.timing.slots import calendar_of, deadline_of, local_time
from jupyter_automation.timing.words import describe
from tests.support.notebooks import cron, declaration, every
from tests.support.rig import DAY, ms

NAMES = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


def read(trigger):
    draft = read_draft(declaration(trigger=trigger))
    assert draft.valid, draft.diagnostics
    return draft.declaration.automation.trigger


def slots(trigger, after="2027-01-01T00:00Z", count=3):
    calendar = calendar_of(parsed := read(trigger), 0)
    found = islice(calendar.slots_after(ms(after)), count)
    return [local_time(each, parsed.timezone or "UTC").isoformat("T", "minutes") for each in found]


@pytest.mark.parametrize(
    ("days", "dates", "words"),
    [
        ("* * fri#2", ["01-08", "02-12", "03-12"], "on the 2nd Friday of the month"),
        ("? * 5L", ["01-29", "02-26", "03-26"], "on the last Friday of the month"),
        ("* * SUN#5", ["01-31", "05-30", "08-29"], "on the 5th Sunday of the month"),
        ("LW * ?", ["01-29", "02-26", "03-31"], "on the last weekday of the month"),
        ("L-3 * *", ["01-28", "02-25", "03-28"], "on the 4th last day of the month"),
        ("L-30 * *", ["01-01", "03-01", "05-01"], "on the 31st last day of the month"),
        (
            "* 2,3 mon#1,friL",
            ["02-01", "02-26", "03-01"],
            "on the 1st Monday and the last Friday of the month, only in February and March",
        ),
        (
            "15,LW * *",
            ["01-15", "01-29", "02-15"],
            "on day 15 of the month, and on the last weekday of the month",
        ),
        (
            "2 * friL",
            ["01-02", "01-29", "02-02"],
            "on day 2 of the month; and also at 12:00, on the last Friday of the month",
        ),
    ],
)
def test_days_that_only_a_month_can_place(days, dates, words):
    trigger = cron(f"0 12 {days}")
    assert [each[5:10] for each in slots(trigger)] == dates
    assert describe(read(trigger)) == f"At 12:00, {words} (UTC)"
    assert read(cron(read(trigger).expression)) == read(trigger)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (cron("0 1 ? * friL"), cron("0 1 * * 5l")),
        (cron("0 1 L-0 * ?"), cron("0 1 L * *")),
        (cron("0 1 * * 7#1"), cron("0 1 * * sunday#1")),
        ({"type": "once", "at": "2027-03-01 8:00:00"}, {"type": "once", "at": "2027-03-01T08:00"}),
        (
            cron("0 1 * * *") | {"workdays": {"holidays": "de-by", "weekend": ["Sunday", "SAT"]}},
            cron("0 1 * * *") | {"workdays": {"holidays": ["DE-BY"], "otherwise": "skip"}},
        ),
    ],
)
def test_a_respelling_is_no_change(one, other):
    hashes = {read_draft(declaration(trigger=e)).declaration.content_hash() for e in (one, other)}
    assert len(hashes) == 1


def working(expression="0 7 * * *", **workdays):
    return cron(expression, "Europe/Berlin") | {"workdays": workdays}


@pytest.mark.parametrize(
    ("trigger", "words"),
    [
        (working(), "At 07:00, on working days (Europe/Berlin)"),
        (
            working(holidays="DE-BY", closed="2027-12-24", nth=-1) | {"end": "2027-06-30"},
            "At 07:00, on the last working day of the month, until 30 June 2027 (Europe/Berlin). "
            "Closed: weekends, the holidays of DE-BY, 1 chosen date",
        ),
        (
            working("0 9 25 * *", otherwise="previous", weekend=["fri", "sat"]),
            "At 09:00, on day 25 of the month, or on the previous working day if that is closed "
            "(Europe/Berlin). Closed: Fridays, Saturdays",
        ),
        (
            every("6h") | {"start": "2027-03-01T06:00"},
            "Every 6 hours, from 1 March 2027 at 06:00 (UTC)",
        ),
        (
            {"type": "once", "at": "2027-03-28T02:30", "timezone": "Europe/Berlin"},
            "Once, on 28 March 2027 at 03:00 (Europe/Berlin)",
        ),
    ],
)
def test_in_words(trigger, words):
    assert describe(read(trigger)) == words


@pytest.mark.parametrize(
    ("trigger", "field", "words"),
    [
        (working(holidays="Germany"), "workdays.holidays.0", "Did you mean 'DE' (Germany)?"),
        (working(holidays="Bayern"), "workdays.holidays.0", "Did you mean 'DE-BY'"),
        (working(holidays="DE-Bayern"), "workdays.holidays.0", "Did you mean 'DE-BY'"),
        (working(holidays="NYES"), "workdays.holidays.0", "(New York Stock Exchange)?"),
        (working(holidays="DE-XX"), "workdays.holidays.0", "Its subdivisions are BB, BE"),
        (working(holidays="__class__"), "workdays.holidays.0", "not the code of a country"),
        (working(weekend=NAMES), "workdays.weekend", "leaves no working day"),
        (working(nth=0), "workdays.nth", "-1 for the last"),
        (working(closed=["2027-02-30"]), "workdays.closed.0", "There is no '2027-02-30'"),
        (working(closed=["24.12.2027"]), "workdays.closed.0", "form of 2027-12-24"),
        ({"type": "once", "at": "2027-03-01"}, "at", "form of 2027-03-01T18:00"),
        ({"type": "once", "at": "9999-12-31T23:59"}, "at", "out of range"),
        (cron("0 1 * * fri#6"), "expression", "Use #1 to #5"),
        (cron("0 1 L-31 * *"), "expression", "L-1 to L-30"),
        (cron("0 1 L-29 2 *"), "expression", "never fires"),
        (cron("0 1 15W * *"), "expression", "workdays with otherwise"),
        (cron("? 1 * * *"), "expression", "is not a minute"),
    ],
)
def test_bad_input(trigger, field, words):
    (fault,) = read_draft(declaration(trigger=trigger)).diagnostics
    assert (fault.code, fault.path) == ("invalid_schedule", f"automation.trigger.{field}")
    assert words in fault.message


@pytest.mark.parametrize(
    ("at", "instant"),
    [
        ("2027-03-28T02:30", "2027-03-28T03:00+02:00"),
        ("2027-10-31T02:30", "2027-10-31T02:30+02:00"),
        ("2027-10-31T02:30+01:00", "2027-10-31T02:30+01:00"),
        ("2027-06-01T16:00:00.123Z", "2027-06-01T18:00+02:00"),
    ],
)
def test_once_follows_crons_rule(at, instant):
    assert slots({"type": "once", "at": at, "timezone": "Europe/Berlin"}) == [instant]


def test_a_bare_workdays_is_not_dropped_in_silence():
    (found,) = read_draft(declaration(trigger=cron("0 7 * * *") | {"workdays": None})).diagnostics
    assert (found.severity, "workdays: {}" in found.message) == ("warning", True)


def test_an_interval_counts_from_its_start_and_both_ends_are_inclusive():
    trigger = every("12h") | {"timezone": "Asia/Tokyo", "start": "2027-03-01", "end": "2027-03-02"}
    assert [each[8:16] for each in slots(trigger, count=9)] == [
        *("01T00:00", "01T12:00", "02T00:00", "02T12:00")
    ]
    assert len(slots(trigger | {"end": "2027-03-02T00:00"}, count=9)) == 3


@pytest.mark.parametrize(
    ("deadline", "slot", "expected"),
    [
        ("08:00", "2027-01-05T07:00+01:00", "2027-01-05T08:00+01:00"),
        ("08:00", "2027-01-05T08:00+01:00", "2027-01-05T08:00+01:00"),
        ("08:00", "2027-03-27T22:00+01:00", "2027-03-28T08:00+02:00"),
        ("02:30", "2027-03-28T01:00+01:00", "2027-03-28T03:00+02:00"),
        ("2h", "2027-03-28T01:00+01:00", "2027-03-28T04:00+02:00"),
    ],
)
def test_deadlines(deadline, slot, expected):
    assert deadline_of(deadline, ms(slot), "Europe/Berlin") == ms(expected)


@pytest.mark.slow
def test_holidays_load_only_when_used():
    source = "import sys, jupyter_automation.server.assembly; sys.exit('holidays' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", source]).returncode == 0


PLACES = {
    "DE-BY": holidays.country_holidays("DE", "BY"),
    "US": holidays.country_holidays("US"),
    "JP": holidays.country_holidays("JP"),
    "NYSE": holidays.financial_holidays("NYSE"),
}
ZONES = ["UTC", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Pacific/Kiritimati"]
DAY_FIELDS = {
    "* * *": lambda d: True,
    "* * sun": lambda d: d.weekday() == 6,
    "* * 1-5": lambda d: d.weekday() < 5,
    "1,25 * *": lambda d: d.day in (1, 25),
    "L * *": lambda d: (d + timedelta(1)).day == 1,
    "L-2 * *": lambda d: (d + timedelta(3)).day == 1,
    "* * satL": lambda d: d.weekday() == 5 and (d + timedelta(7)).month != d.month,
    "* * mon#1": lambda d: d.weekday() == 0 and d.day < 8,
    "LW * *": lambda d: d == max(each for each in month_of(d) if each.weekday() < 5),
}
FIRST, LAST = date(2027, 1, 1), date(2027, 12, 31)


def month_of(day):
    return [day.replace(day=n + 1) for n in range(monthrange(day.year, day.month)[1])]


@cache
def when_the_clock_reaches(day, hour, minute, zone):
    wanted = datetime(day.year, day.month, day.day, hour, minute)
    now = wanted.replace(tzinfo=UTC) - timedelta(hours=15)
    while now.astimezone(ZoneInfo(zone)).replace(tzinfo=None) < wanted:
        now += timedelta(minutes=30)
    return int(now.timestamp() * 1000)


def day_by_day(matches, given, hour, minute, zone, first, last):
    """Takes each day that cron gives, and moves it as a person would, with a wall calendar."""

    def is_open(day):
        is_holiday = any(day in PLACES[place] for place in given["holidays"])
        return not (
            is_holiday or NAMES[day.weekday()] in given["weekend"] or str(day) in given["closed"]
        )

    days = set()
    for day in filter(matches, (FIRST + timedelta(n) for n in range(-60, 425))):
        while not is_open(day) and given["otherwise"] != "skip":
            day += timedelta(1 if given["otherwise"] == "next" else -1)
        if is_open(day) and first <= day <= last:
            month = [*filter(is_open, month_of(day))]
            if given["nth"] in (None, month.index(day) + 1, month.index(day) - len(month)):
                days.add(day)
    return [when_the_clock_reaches(day, hour, minute, zone) for day in sorted(days)]


@pytest.mark.slow
def test_working_days_match_a_day_by_day_model():
    rng, seen = random.Random(0), 0
    every_nth = [None] * 20 + [*range(1, 25), *range(-24, 0)]
    for otherwise, nth in product(["skip", "next", "previous"], every_nth):
        zone, shut = rng.choice(ZONES), FIRST + timedelta(rng.randrange(365))
        given = {
            "holidays": rng.sample([*PLACES], rng.randint(0, 2)),
            "closed": [str(shut + timedelta(n)) for n in range(rng.choice([0, 1, 20]))],
            "weekend": rng.choice([["sat", "sun"], ["sat", "sun"], ["fri", "sat"], [], NAMES[1:]]),
            "otherwise": otherwise,
            "nth": nth,
        }
        fields = rng.choice([*DAY_FIELDS, *["* * *"] * 9 * bool(nth)])
        hour, minute = rng.choice([(0, 0), (2, 0), (2, 30), (1, 30), (23, 30)])
        first, last = FIRST + timedelta(rng.randrange(40)), LAST - timedelta(rng.randrange(40))
        trigger = cron(f"{minute} {hour} {fields}", zone)
        trigger |= {"workdays": given, "start": str(first), "end": str(last)}
        calendar = calendar_of(read(trigger), 0)
        expected = day_by_day(DAY_FIELDS[fields], given, hour, minute, zone, first, last)
        assert [*calendar.slots_after(0)] == expected, trigger
        for earlier, later in pairwise([None, *expected, ms("2030-01-01T00:00Z")]):
            assert calendar.before(later) == earlier, trigger
        middle = ms("2027-06-15T00:00Z")
        assert calendar.count(0, middle) == sum(each <= middle for each in expected)
        assert calendar.count(middle + 1, middle + 999 * DAY) == sum(e > middle for e in expected)
        seen += len(expected)
    assert seen > 2000
