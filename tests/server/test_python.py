"""`ja.schedule`, and the objects that it leads to."""

from datetime import date, datetime
from inspect import signature
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy
import pytest

import jupyter_automation as ja
from jupyter_automation.model.operations import OPERATIONS
from tests.support.notebooks import LOG_START, WAIT_FOR_GO, parameters, printed, starts
from tests.support.rig import START

WEEKDAYS = {"cron": "40 10 * * 1-5", "timezone": "Europe/Berlin"}


@pytest.fixture
def notebook(here, key):
    here.set_clock(START)
    return here.notebook(parameters("n = 1\nday = ''"), "print(n, day)", path=f"{key}/job.ipynb")


def test_the_public_names_complete_and_are_typed():
    assert {"schedule", "connect", "current", "automation"} <= {*dir(ja)}
    assert all(getattr(ja, name) for name in dir(ja))
    for name, operation in OPERATIONS.items():
        method = signature(getattr(ja.Client, name))
        assert {*method.parameters} == {"self", *operation.params.model_fields}
        assert issubclass(method.return_annotation, operation.result)


def test_paths_start_at_the_callers_folder_and_give_the_key(here, monkeypatch):
    monkeypatch.chdir(here.notebook("1", path="Reports/2027/Daily sales.ipynb").parent)
    for path in (
        "Daily sales.ipynb",
        "../2027/Daily sales.ipynb",
        Path.cwd() / "Daily sales.ipynb",
    ):
        scheduled = ja.schedule(path, every="1d").get()
        assert scheduled.key == "reports.2027.daily-sales"
        assert scheduled.target.path == "Reports/2027/Daily sales.ipynb"
    assert ja.schedule("Daily sales.ipynb", key="mine").key == "mine"
    with pytest.raises(ja.AutomationError, match="outside the server's workspace"):
        ja.schedule("../../../elsewhere.ipynb")


def test_names_outside_ascii_get_keys_of_their_own(here):
    names = ["売上.ipynb", "在庫.ipynb", "Größe.ipynb", "Grüße.ipynb"]
    assert len({ja.schedule(here.notebook("1", path=name)).key for name in names}) == len(names)


def test_called_again_it_changes_nothing_or_shows_the_difference(notebook):
    first = ja.schedule(notebook, **WEEKDAYS, inputs={"n": 3}).pause().get()
    respelt = WEEKDAYS | {"cron": "40 10 * * MON-FRI"}
    assert ja.schedule(notebook, **respelt, inputs={"n": 3}).get() == first
    with pytest.raises(ja.AutomationError, match=r"(?s)\n- +n: 3\n\+ +n: 4\n.*replace=True"):
        ja.schedule(notebook, **WEEKDAYS, inputs={"n": 4})
    assert ja.automation(first.key).get() == first
    replaced = ja.schedule(notebook, **WEEKDAYS, inputs={"n": 4}, replace=True).get()
    assert replaced.definition["automation"]["action"]["inputs"] == {"n": 4}
    assert (replaced.activation_id, replaced.effective_status) == (first.activation_id, "paused")


def test_a_removed_one_is_scheduled_afresh(notebook):
    old = ja.schedule(notebook)
    old.checkpoint({"seen": 1})
    old.remove()
    assert ja.schedule(notebook).get_state() == {}
    with pytest.raises(ja.AutomationError, match="stale_activation"):
        old.pause()


@pytest.mark.parametrize(
    ("arguments", "raised", "words"),
    [
        ({"parameters": {"n": 1}}, TypeError, "inputs="),
        ({"timzone": "UTC"}, TypeError, "Did you mean 'timezone'"),
        ({"cron": "0 0 * * *"}, ja.AutomationError, "needs a timezone"),
        ({**WEEKDAYS, "every": "1h"}, ja.AutomationError, "Choose one"),
        ({**WEEKDAYS, "cron": "61 * * * *"}, ja.AutomationError, "0 to 59.*invalid_schedule"),
        ({**WEEKDAYS, "timezone": "Berlin"}, ja.AutomationError, "Europe/Berlin"),
        ({"inputs": {"dya": ""}}, ja.AutomationError, "Did you mean 'day'"),
        ({"inputs": {"n": float("nan")}}, ja.AutomationError, "NaN"),
        ({"inputs": {"n": b"1"}}, ja.AutomationError, "bytes is not a JSON value"),
        ({"timeout": 60}, TypeError, "Did you mean 'timeout_seconds'"),
        ({"retries": 3}, TypeError, "policy="),
        ({"every": 60}, ja.AutomationError, "such as 15m"),
        ({"after": ["job"]}, ja.AutomationError, "one automation"),
        ({"notify": [7]}, ja.AutomationError, "a mapping of when, channel, attach"),
        ({"kernel": "absent"}, ja.AutomationError, "python3.*dependency_unavailable"),
    ],
)
def test_a_mistake_names_its_remedy_and_saves_nothing(
    here, notebook, key, arguments, raised, words
):
    with pytest.raises(raised, match=words):
        ja.schedule(notebook, key=key, **arguments)
    assert here.request("get", key=key).status_code == 404


def test_a_doubt_is_a_warning_at_the_callers_line(notebook):
    with pytest.warns(UserWarning, match="any quotes") as caught:
        ja.schedule(notebook, inputs={"n": "3"})
    assert caught[0].filename == __file__


def test_values_as_notebooks_hold_them(here, notebook):
    inputs = {"n": numpy.int64(3), "day": date(2026, 12, 24)}
    zone = ZoneInfo("Europe/Berlin")
    scheduled = ja.schedule(notebook, cron="0 0 1 1 *", timezone=zone, inputs=inputs)
    assert printed(here.root / scheduled.run().wait().output_path) == "3 2026-12-24\n"
    assert printed(here.root / scheduled.run({"n": 5}).wait().output_path) == "5 2026-12-24\n"
    with pytest.raises(TypeError, match="inputs="):
        scheduled.run(parameters={"n": 5})


def test_a_notebook_can_schedule_and_run_itself(here, key):
    folder = here.notebook(
        LOG_START,
        "import jupyter_automation as ja\n"
        "me = ja.schedule('self.ipynb', every='1h')\n"
        "print(me.run().wait().status, ja.connect().run(me.key).occurrence.status)\n"
        "me",
        path=f"{key}/self.ipynb",
    ).parent
    scheduled = ja.schedule(folder / "self.ipynb", every="2h")
    before, ran = scheduled.get(), scheduled.run().wait()
    assert (ran.status, printed(here.root / ran.output_path)) == ("succeeded", "running running\n")
    assert (starts(folder), len(scheduled.occurrences())) == ([ran.occurrence_id], 1)
    assert scheduled.get().revision_id == before.revision_id


def test_a_handle_carries_the_guards(notebook):
    mine = ja.schedule(notebook)
    theirs = ja.automation(mine.key).update(title="Theirs")
    theirs.checkpoint({"by": "them"})
    with pytest.raises(ja.AutomationError, match="stale_content_hash"):
        mine.update(title="Mine")
    with pytest.raises(ja.AutomationError, match="stale_state_version"):
        mine.checkpoint({"by": "me"})
    mine.refresh().update(title="Mine").update(policy={"overlap": "skip"}).checkpoint({"by": "me"})
    assert (mine.get().title, theirs.get_state()) == ("Mine", {"by": "me"})


def test_upcoming_is_in_the_triggers_zone(notebook):
    slots = ja.schedule(notebook, **WEEKDAYS).upcoming(10)
    assert {f"{slot:%a %H:%M}" for slot in slots} == {
        f"{day} 10:40" for day in ("Mon", "Tue", "Wed", "Thu", "Fri")
    }
    assert all(isinstance(slot, datetime) for slot in slots)
    assert slots.to_pandas()["scheduled_at"].dt.hour.tolist() == [10] * 10


def test_wait_can_time_out_and_a_run_can_be_cancelled(here, key):
    running = ja.schedule(here.notebook(WAIT_FOR_GO, path=f"{key}/job.ipynb")).run()
    with pytest.raises(TimeoutError, match="still"):
        running.wait(timeout=0)
    assert not running.refresh().finished
    assert running.cancel().wait().status == "cancelled"


def test_history_is_read_across_pages(here, key):
    scheduled = ja.schedule(here.notebook(WAIT_FOR_GO, path=f"{key}/job.ipynb"))
    made = [scheduled.run().occurrence_id for _ in range(103)]
    assert [each.occurrence_id for each in scheduled.occurrences(None)] == made[::-1]
    assert len(scheduled.occurrences()) == 100
    assert "more than these" in repr(scheduled.occurrences(2))
    scheduled.remove()
    assert scheduled.occurrences(None)[-1].cancel().wait().status == "cancelled"


def test_a_dropped_client_closes_its_connection(here):
    client = ja.connect()
    client.status()
    http = client._transport._http
    del client
    assert http.is_closed
