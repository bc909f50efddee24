import json
import random
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from jupyter_automation.model.cron import parse_cron
from jupyter_automation.timing.days import Days
from jupyter_automation.timing.misfire import plan_due
from jupyter_automation.timing.slots import Calendar, CronRhythm, IntervalRhythm
from tests.support.rig import DAY, MINUTE, ms

CASES = (Path(__file__).parent.parent / "data/dst-cases.jsonl").read_text().splitlines()


def cron_calendar(expression, zone):
    return Calendar(CronRhythm(Days(expression, None), zone), zone)


def upcoming(calendar, after_ms, count):
    return [*islice(calendar.slots_after(after_ms), count)]


@pytest.mark.parametrize(
    "case", [*map(json.loads, CASES)], ids=lambda c: f"{c['timezone']} {c['expression']}"
)
def test_clock_changes(case):
    calendar = cron_calendar(str(parse_cron(case["expression"])), case["timezone"])
    expected = [ms(slot) for slot in case["slots"]]
    assert upcoming(calendar, ms(case["after"]), len(expected)) == expected
    assert [calendar.before(slot) for slot in expected[1:]] == expected[:-1]
    assert calendar.count(expected[0], expected[-1]) == len(expected)


@pytest.mark.parametrize(
    ("expression", "dates"),
    [
        ("40 10 * * 1-5", ["2027-01-01", "2027-01-04", "2027-01-05"]),
        ("0 12 * * 5-5", ["2027-01-01", "2027-01-08", "2027-01-15"]),
        ("0 12 * * sat-sun", ["2027-01-02", "2027-01-03", "2027-01-09"]),
        ("0 12 * * 7", ["2027-01-03", "2027-01-10", "2027-01-17"]),
        ("0 12 */2 * 1", ["2027-01-11", "2027-01-25", "2027-02-01"]),
        ("0 12 13 * fri", ["2027-01-01", "2027-01-08", "2027-01-13"]),
        ("0 12 L * *", ["2027-01-31", "2027-02-28", "2027-03-31"]),
        ("0 12 29 2 *", ["2028-02-29", "2032-02-29", "2036-02-29"]),
        ("0 12 31 2 mon", ["2027-02-01", "2027-02-08", "2027-02-15"]),
        ("0 12 29 2 */7", ["2032-02-29", "2060-02-29", "2088-02-29"]),
    ],
)
def test_days(expression, dates):
    slots = upcoming(cron_calendar(expression, "UTC"), ms("2027-01-01T00:00Z"), 3)
    assert [f"{datetime.fromtimestamp(slot / 1000, UTC):%F}" for slot in slots] == dates


def random_field(rng, low, high, star_chance):
    """Its text, and its values, worked out without the parser."""
    if rng.random() < star_chance:
        step = rng.choice([1, 1, 2, 3, 7])
        return "*" if step == 1 else f"*/{step}", set(range(low, high + 1, step))
    texts, values = [], set()
    for _ in range(rng.randint(1, 3)):
        first = rng.choice([low, low + 1, low + 2, high, rng.randint(low, high)])
        last, step = rng.choice([first, rng.randint(first, high)]), rng.randint(1, 4)
        texts.append(rng.choice([f"{first}", f"{first}-{last}/{step}"]))
        values |= set(range(first, last + 1, step)) if "-" in texts[-1] else {first}
    return ",".join(texts), values


def watch_the_clock(fields, zone, start, minutes):
    """What cron does: wake every minute, and look at the wall clock."""
    (minute, hour, day, month, weekday), texts = [f[1] for f in fields], [f[0] for f in fields]
    is_wild = "*" in (texts[0][0], texts[1][0])

    def matches(wall):
        is_last = (wall + timedelta(days=1)).day == 1 and "L" in texts[2]
        days = [wall.day in day or is_last, wall.isoweekday() % 7 in {d % 7 for d in weekday}]
        day_matches = all(days) if "*" in (texts[2][0], texts[4][0]) else any(days)
        return wall.minute in minute and wall.hour in hour and wall.month in month and day_matches

    fired, latest = [], start.astimezone(zone).replace(tzinfo=None)
    for step in range(1, minutes + 1):
        instant = start + timedelta(minutes=step)
        wall = instant.astimezone(zone).replace(tzinfo=None)
        unseen = (wall - latest) // timedelta(minutes=1)
        walls = [wall] if is_wild else [wall - timedelta(minutes=n) for n in range(unseen)]
        if any(map(matches, walls)):
            fired.append(int(instant.timestamp() * 1000))
        latest = max(latest, wall)
    return fired


CHANGES = [
    ("America/New_York", "2027-03-14"),
    ("America/New_York", "2027-11-07"),
    ("Europe/Berlin", "2027-10-31"),
    ("Australia/Lord_Howe", "2027-04-04"),
    ("Australia/Lord_Howe", "2027-10-03"),
    ("America/Santiago", "2027-04-04"),
    ("America/Santiago", "2027-09-05"),
    ("America/Havana", "2027-11-07"),
    ("America/Nuuk", "2027-03-28"),
    ("America/St_Johns", "2010-11-07"),
    ("Pacific/Apia", "2011-12-30"),
    ("Pacific/Kiritimati", "2028-02-29"),
]


@pytest.mark.parametrize(("zone", "day"), CHANGES)
@pytest.mark.slow
def test_slots_match_a_minute_by_minute_model(zone, day):
    rng, fired_in_all = random.Random(zone + day), 0
    start = datetime.fromisoformat(day).replace(tzinfo=UTC) - timedelta(days=2)
    start_ms = int(start.timestamp() * 1000)
    for _ in range(30):
        ranges = [(0, 59, 0.3), (0, 23, 0.3), (1, 31, 0.6), (1, 12, 0.9), (0, 7, 0.6)]
        fields = [random_field(rng, *each) for each in ranges]
        if rng.random() < 0.2:
            fields[2] = (f"{fields[2][0]},L", fields[2][1])
        calendar = cron_calendar(str(parse_cron(" ".join(text for text, _ in fields))), zone)
        expected = watch_the_clock(fields, ZoneInfo(zone), start, 4 * 1440)
        *slots, beyond = upcoming(calendar, start_ms, len(expected) + 1)
        assert (slots, beyond > start_ms + 4 * DAY) == (expected, True), calendar
        assert calendar.count(start_ms + 1, start_ms + 4 * DAY) == len(expected)
        assert all(calendar.before(later) == earlier for earlier, later in pairwise(expected))
        fired_in_all += len(expected)
    assert fired_in_all > 500


def test_an_interval_never_drifts():
    calendar = Calendar(IntervalRhythm(every_ms=5 * MINUTE, anchor_ms=1234), None)
    assert upcoming(calendar, 1234, 2) == [301_234, 601_234]
    assert calendar.after(599_999) == 601_234
    assert calendar.before(601_234) == 301_234
    assert calendar.count(301_234, 901_234) == 3


@pytest.mark.parametrize(
    ("late_ms", "misfire", "passed_over", "to_run"),
    [
        (60_000, "skip", None, [0]),
        (60_001, "skip", (1, 0, 0), []),
        (60_001, "once", None, [0]),
        (930_000, "once", (3, 0, 600_000), [900_000]),
        (930_000, "skip", (3, 0, 600_000), [900_000]),
        (990_000, "skip", (4, 0, 900_000), []),
        (0, None, (1, 0, 0), []),
    ],
)
def test_misfire(late_ms, misfire, passed_over, to_run):
    plan = plan_due(Calendar(IntervalRhythm(5 * MINUTE, 0), None), 0, late_ms, misfire)
    assert plan == (passed_over, to_run, (late_ms // 300_000 + 1) * 300_000)
