"""Histories in data frames and in the shell."""

import pandas
import pytest

import jupyter_automation as ja
from tests.support.notebooks import cron, parameters

TIMES = ["scheduled_at", "started_at", "duration"]


@pytest.fixture(scope="module", autouse=True)
def histories(server):
    record = "import jupyter_automation as ja\nja.current().record('share', 12 // n)"
    server.notebook(parameters("n = 1\nregion = ''"), record, path="data.ipynb")
    server.apply("tokyo", cron("0 0 1 1 *", "Asia/Tokyo"), path="data.ipynb", inputs={"n": 2})
    server.apply("lima", cron("0 0 1 1 *", "America/Lima"), path="data.ipynb")
    server.run("tokyo")
    server.run("lima", inputs={"n": 0, "region": "west"})
    server.run("tokyo", inputs={"n": 3})


def test_one_frame_has_every_automation_with_its_inputs(here):
    history = ja.occurrences()
    frame = history.to_pandas()
    assert frame[["key", "status", "inputs.n"]].values.tolist() == [
        ["tokyo", "succeeded", 3],
        ["lima", "failed", 0],
        ["tokyo", "succeeded", 2],
    ]
    assert frame["inputs.region"].isna().tolist() == [True, False, True]
    assert (history[1].inputs, history[1].detail) == ({"n": 0, "region": "west"}, None)
    assert "ZeroDivisionError" in history[1].traceback
    assert "lima " in repr(history)
    assert "more than these" in repr(ja.occurrences(limit=2))
    assert [each.inputs for each in ja.occurrences("tokyo", limit=None)] == [{"n": 3}, {"n": 2}]


def test_times_have_one_type(here):
    frames = [
        each.to_pandas()
        for each in (
            ja.occurrences(),
            ja.occurrences("tokyo"),
            ja.occurrences(status="failed"),
            ja.occurrences(status="skipped"),
            ja.connect().list_occurrences(status="skipped"),
        )
    ]
    for frame in (*frames, pandas.concat(frames)):
        assert frame[TIMES].dtypes.tolist() == frames[0][TIMES].dtypes.tolist()
        assert {str(frame[name].dt.tz) for name in TIMES[:2]} == {"UTC"}
        assert frame["duration"].dt.total_seconds().sum() >= 0


def test_an_automations_own_frame_keeps_its_zone_when_it_is_empty(here):
    tokyo = ja.automation("tokyo")
    full, empty = (tokyo.occurrences(status=each).to_pandas() for each in (None, "skipped"))
    assert str(full["scheduled_at"].dt.tz) == "Asia/Tokyo"
    assert empty[TIMES].dtypes.tolist() == full[TIMES].dtypes.tolist()


def test_the_shell_pages_through_all_automations(here, cli):
    first = cli("occurrences", "--limit", 2)
    assert [line.split()[0] for line in first.stdout.splitlines()[:3]] == ["key", "tokyo", "lima"]
    rest = cli("occurrences", "--cursor", first.stderr.split()[-1], "--json")["data"]
    assert [each["inputs"] for each in rest["occurrences"]] == [{"n": 2}]
    (failed,) = here.http.get("occurrences?status=failed&limit=5").json()["data"]["occurrences"]
    assert failed["key"] == "lima"


def test_inputs_are_read_again_if_the_run_had_not_started(here):
    here.notebook(parameters("n = 1"), path="late.ipynb")
    late = ja.schedule("late.ipynb", inputs={"n": 5})
    asked = late.run()
    here.ended(asked.to_wire())
    try:
        assert asked.inputs == {"n": 5}
    finally:
        late.remove()
        ja.connect().purge("late")
