"""What `current()` gives a notebook: skipping, saved files, and values."""

import json
import os
from datetime import time, timedelta
from decimal import Decimal
from fractions import Fraction
from uuid import UUID

import numpy as np
import pandas as pd
import psutil
import pytest

from jupyter_automation.exchange.folder import AttemptFolder
from jupyter_automation.exchange.outputs import write_output
from jupyter_automation.exchange.saved_files import MAX_FILES, add_saved_files
from jupyter_automation.run_context import RunContext
from tests.support.manual import examples
from tests.support.model import calls, prompting, says
from tests.support.notebooks import WAIT_FOR_GO, code, parameters, printed

RUN = "import jupyter_automation as ja\nrun = ja.current()"
SAVE = f"{RUN}\n(run.output_dir / 'a.csv').write_text('1,2')"
SKIP = "run.skip('No new rows')"


@pytest.mark.parametrize(
    "cell",
    [
        f"try:\n    {SKIP}\nexcept Exception:\n    open('never', 'w')",
        f"try:\n    {SKIP}\nexcept:\n    pass",
        f"try:\n    {SKIP}\nexcept:\n    raise ValueError",
        f"import time\nwhile True:\n    try:\n        {SKIP}\n    except:\n        time.sleep(1)",
        code(SKIP, "raises-exception"),
    ],
)
async def test_skip(live, cell):
    first = await live.run_cells("print('first')")
    changes = "run.state['n'] = 1; run.record('rows', 0)"
    skipped = await live.run_cells(RUN, changes, cell, "open('never', 'w')")

    assert (skipped["status"], skipped["reason"]) == ("skipped", "by_notebook")
    assert (skipped["summary"], skipped["outputs"]) == ("No new rows", {"rows": 0})
    assert "Skipped: No new rows\n" in printed(live.root / skipped["outputPath"])
    assert '"ename": "SystemExit"' not in (live.root / skipped["outputPath"]).read_text()
    assert (await live.guarded("get_state"))["state"] == {}
    assert printed((live.root / first["outputPath"]).with_name("latest.ipynb")) == "first\n"
    assert not (live.root / "never").exists()


async def test_skip_hides_no_earlier_failure(live):
    (live.root / "load.py").write_text("1 / 0")
    failed = await live.run_cells(RUN, f"%run load.py\n{SKIP}")
    assert failed["summary"] == "cell 2: ZeroDivisionError: division by zero"


async def test_what_a_run_knows_of_itself(live):
    live.notebook(
        parameters("n = 1"),
        f"{RUN}\nassert run.attempt == 2",
        "run.record('all', [run.cause, run.inputs, run.workspace, run.rehearsal])",
        path="deep/job.ipynb",
    )
    policy = {"retry": {"attempts": 2, "delay": "0s"}}
    await live.apply(path="deep/job.ipynb", inputs={"n": 2}, policy=policy)
    done = await live.run()
    assert done["outputs"] == {"all": ["manual", {"n": 2}, str(live.root), False]}
    assert (done["detail"]["files"], list(live.root.rglob("*_files"))) == ([], [])


async def test_the_examples_in_the_manual(live):
    done = await live.run_cells(*examples("runs", "python"))
    assert done["outputs"] == {"rows": 140}
    assert [each["name"] for each in done["detail"]["files"]] == ["totals.csv"]


def test_by_hand(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path))
    run = RunContext()
    assert (run.cause, run.attempt, run.inputs, run.rehearsal) == (None, 1, {}, False)
    assert (run.workspace, list(tmp_path.iterdir())) == (tmp_path, [])
    run.output_dir.rmdir()
    with pytest.raises(SystemExit):
        run.skip("No new rows")
    assert capsys.readouterr().out == "Skipped: No new rows\n"

    monkeypatch.setenv("JPY_PARENT_PID", "7")
    (tmp_path / "jpserver-7.json").write_text(json.dumps({"root_dir": str(tmp_path.parent)}))
    assert RunContext().workspace == tmp_path.parent


async def test_saved_files_are_listed_however_the_run_ends_and_pruned_with_it(live):
    live.notebook(SAVE, "1 / 0")
    await live.apply(policy={"keep": {"count": 1}})
    (file,) = (await live.run())["detail"]["files"]
    assert (file["name"], file["bytes"]) == ("a.csv", 3)
    assert (live.root / file["path"]).read_text() == "1,2"

    live.notebook(SAVE, WAIT_FOR_GO)
    occurrence = (await live.call("run", key="job"))["occurrence"]
    await live.until((live.root / "waiting").exists)
    (note,) = live.context.settings.attempts_folder.glob(f"*/{occurrence['occurrenceId']}*/proc*")
    psutil.Process(json.loads(note.read_text())["worker"]["pid"]).kill()
    lost = await live.ended(occurrence)
    assert (lost["reason"], len(lost["detail"]["files"])) == ("worker_lost", 1)
    await live.until(lambda: not (live.root / file["path"]).exists())


def test_the_listing_is_bounded_and_follows_no_link(tmp_path):
    home = tmp_path / "run_files"
    (home / "deep").mkdir(parents=True)
    for number in range(MAX_FILES + 1):
        (home / f"deep/{number:04}").touch()
    (home / os.fsdecode(b"\xff")).touch()
    (home / "link").symlink_to(__file__)
    (home / "above").symlink_to(tmp_path)
    os.mkfifo(home / "pipe")

    add_saved_files({"root": str(tmp_path), "output_stem": "run"}, result := {})

    assert [each["name"] for each in result["saved_files"]] == [f"deep/{n:04}" for n in range(1000)]
    assert list(result["files"]) == [each["path"] for each in result["saved_files"]]
    assert result["warnings"][0].startswith("Only 1000 of the 1002 files")


def test_a_gitignore_that_a_full_disk_left_empty_heals(tmp_path):
    (ignore := tmp_path / "automations/runs/.gitignore").parent.mkdir(parents=True)
    for before, after in (("", "*\n"), ("*.html\n", "*.html\n")):
        ignore.write_text(before)
        write_output(tmp_path, "automations/runs/job/a.ipynb", b"{}")
        assert ignore.read_text() == after


DAY = pd.Timestamp("2027-01-04")
VALUES = [
    (Decimal("12.50"), 12.5),
    (Decimal(2**70 + 1), 2**70 + 1),
    (Decimal("NaN"), None),
    (Fraction(1, 4), 0.25),
    (np.longdouble(0.5), 0.5),
    ([pd.NA, pd.NaT, np.datetime64("NaT", "ns"), np.timedelta64("NaT", "ns")], [None] * 4),
    ([pd.Timedelta("90s"), timedelta(seconds=90), np.timedelta64(90 * 10**9, "ns")], [90] * 3),
    (np.array(["2027-01-04T07:00"], "datetime64[ns]"), ["2027-01-04T07:00:00"]),
    (np.datetime64("2027-01-04"), "2027-01-04"),
    (pd.Series([DAY, None]), ["2027-01-04T00:00:00", None]),
    (pd.Series([1, None], dtype="Int64"), [1, None]),
    ({DAY: 1, np.int64(2): 2}, {"2027-01-04T00:00:00": 1, "2": 2}),
    ([time(7), pd.Period("2027-01"), {"b", "a"}], ["07:00:00", "2027-01", ["a", "b"]]),
    (UUID(int=0), "00000000-0000-0000-0000-000000000000"),
]


async def test_values_that_json_lacks_are_converted_in_outputs_and_state(rig):
    await rig.apply()
    folder = AttemptFolder((await rig.start()).folder.path)
    run = RunContext(folder.path)
    given, expected = map(list, zip(*VALUES, strict=True))
    run.record("values", given)
    run.state["values"] = given
    run._save_state("")
    assert folder.outputs() == folder.read("state")["state"] == {"values": expected}
    with pytest.raises(TypeError, match="DataFrame is not a JSON value"):
        run.record("table", pd.DataFrame())


def test_the_kernel_of_a_prompt_can_save_files_and_skip(make_server, model):
    server = make_server(env=model.env).start()
    model.follow(calls(("run_python", {"code": f"{SAVE}\n{SKIP}"})), says("Done."))
    server.call("apply", definition=prompting("job", tools="run_python"), prompt="Look.")
    ended = server.ended(server.run(waitSeconds=0))
    assert (ended["status"], ended["summary"]) == ("skipped", "No new rows")
    assert [each["name"] for each in ended["detail"]["files"]] == ["a.csv"]
