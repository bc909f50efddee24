"""Real workers and kernels."""

import json
import sys

import nbformat
import pytest
from jupyter_client.kernelspec import KernelSpec

from jupyter_automation import AutomationError
from jupyter_automation.worker.cells import CUT_MARK, MAX_CELL_OUTPUTS, MAX_CELL_TEXT
from tests.support.notebooks import code, cron, install_kernel, markdown, parameters, printed
from tests.support.rig import HOUR


def executed(rig, occurrence):
    notebook = json.loads((rig.root / occurrence["outputPath"]).read_text())
    assert nbformat.validator.isvalid(notebook)
    return notebook


async def test_it_runs_in_its_own_folder_as_saved_now(live):
    (live.root / "data").mkdir()
    (live.root / "data/sales.csv").write_text("1,2")
    live.notebook("print('old')", path="reports/job.ipynb")
    (live.root / "reports/helper.py").write_text("NAME = 'helper'")
    await live.apply(path="reports/job.ipynb")
    source = live.notebook(
        "import helper\nprint(helper.NAME, open('../data/sales.csv').read())",
        path="reports/job.ipynb",
    )
    before = source.read_bytes()
    done = await live.run()
    assert printed(live.root / done["outputPath"]) == "helper 1,2\n"
    assert source.read_bytes() == before
    assert done["target"]["hash"] == (await live.get())["target"]["hash"]
    assert (live.root / "automations/runs/.gitignore").read_text() == "*\n"


async def test_inputs_arrive_as_the_values_given(live):
    values = {
        "a": "2026-12-24",
        "b": True,
        "c": '"); import os #',
        "d": [1, [None, {"k": "é\n%ls"}]],
    }
    done = await live.run_cells(
        markdown("# Title"),
        parameters(
            "from datetime import date, datetime\na = b = c = d = None\nday: date\nat: datetime"
        ),
        code("a = 'left by papermill'", "injected-parameters"),
        "print(repr([a, b, c, d]), repr(day), at.utcoffset())",
        inputs=values | {"day": "2026-12-24"},
        scheduleInputs={"at": "scheduledAt"},
        trigger=cron("0 0 1 1 *", "Asia/Kolkata"),
    )
    assert (
        printed(live.root / done["outputPath"])
        == f"{[*values.values()]} datetime.date(2026, 12, 24) 5:30:00\n"
    )
    tags = [cell["metadata"].get("tags") for cell in executed(live, done)["cells"]]
    assert tags == [None, ["parameters"], ["injected-parameters"], None]


async def test_one_off_inputs_are_checked_and_used_once(live):
    await live.run_cells(parameters("n = 1"), "print(n)", inputs={"n": 2})
    with pytest.raises(AutomationError, match="no parameter 'm'"):
        await live.run(inputs={"m": 3})
    runs = [await live.run(inputs={"n": 3}), await live.run()]
    assert [printed(live.root / each["outputPath"]) for each in runs] == ["3\n", "2\n"]


async def test_a_cell_error(live):
    cells = [
        markdown("text"),
        parameters("n = 1\nprint('kept')"),
        "{}['revenue']",
        "print('never')",
    ]
    failed = await live.run_cells(*cells, inputs={"n": 2})
    assert (failed["status"], failed["reason"]) == ("failed", "cell_error")
    assert failed["summary"] == "cell 3: KeyError: 'revenue'"
    place = {"cell": 3, "step": None, "item": None}
    assert failed["error"] == {"name": "KeyError", "message": "'revenue'", **place}
    assert (failed["progress"], failed["finishedAtMs"] > failed["startedAtMs"]) == (
        {"cell": 3, "cells": 4},
        True,
    )
    assert "{}['revenue']" in failed["detail"]["traceback"]
    assert "\x1b" not in failed["detail"]["traceback"]
    output = live.root / failed["outputPath"]
    assert printed(output) == "kept\n"
    assert output.with_name("latest.ipynb").read_bytes() == output.read_bytes()


async def test_a_reply_that_names_no_exception(live):
    nameless = (
        "def forget(parent, metadata, reply):\n"
        "    for name in ('ename', 'evalue', 'traceback'): reply.pop(name, None)\n"
        "    return metadata\n"
        "get_ipython().kernel.finish_metadata = forget"
    )
    failed = await live.run_cells(nameless, "1 / 0")
    assert failed["summary"] == "cell 2: ZeroDivisionError: division by zero"


async def test_an_error_while_a_result_is_displayed_is_named(live):
    failed = await live.run_cells("class Table:\n    def _repr_html_(self): 1 / 0\nTable()")
    assert failed["summary"] == "cell 1: ZeroDivisionError: division by zero"


@pytest.mark.parametrize(
    ("source", "status", "summary"),
    [
        ("import sys; sys.exit(0)", "succeeded", "Exited in cell 1"),
        ("exit()", "succeeded", "Exited in cell 1"),
        ("import sys; sys.exit(3)", "failed", "cell 1: SystemExit: 3"),
        ("input()", "failed", "cell 1: StdinNotImplementedError: the notebook asked for input"),
        ("raise ValueError('\\udc80\\0\\x1b[31mred')", "failed", "cell 1: ValueError: "),
        (
            "import os; os.kill(os.getpid(), 9)",
            "failed",
            "cell 1: KernelDied: the kernel python3 was killed by signal 9",
        ),
    ],
)
async def test_endings(live, source, status, summary):
    done = await live.run_cells(source, "print('never')")
    assert (done["status"], done["summary"][: len(summary)]) == (status, summary)
    assert (done["reason"] == "kernel_died") == ("kill" in source)
    assert "never" not in printed(live.root / done["outputPath"])


async def test_tags(live):
    done = await live.run_cells(
        code("1 / 0", "raises-exception"), code("1 / 0", "skip-execution"), "print('end')"
    )
    assert (done["status"], printed(live.root / done["outputPath"])) == ("succeeded", "end\n")


STALE = {"output_type": "stream", "name": "stdout", "text": "stale"}
VERSION_3 = {
    "cell_type": "code",
    "input": "print('hi')",
    "language": "python",
    "outputs": [],
    "metadata": {},
}
SAVED_BY_OTHERS = {
    "v3.ipynb": json.dumps(
        {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": [VERSION_3]}]}
    ),
    "ids.ipynb": "\ufeff"
    + json.dumps(
        {
            "nbformat": 4,
            "nbformat_minor": 5,
            "metadata": {},
            "cells": [
                code(["print(", "'hi')"]) | {"id": "same"},
                code("1", "skip-execution") | {"id": "same", "outputs": [STALE]},
                {"cell_type": "markdown", "source": "no id"},
            ],
        }
    ),
    "text.py": "# %% tags=[\"parameters\"]\r\nword = 'hi'\r\n\r\n# %%\r\nprint(word)\r\n",
    "Text.MD": "# Title\n\n```python\nprint('hi')\n```\n",
}


@pytest.mark.parametrize("name", SAVED_BY_OTHERS)
async def test_what_jupyterlab_opens_runs_on_the_default_kernel(live, name):
    (live.root / name).write_bytes(SAVED_BY_OTHERS[name].encode())
    await live.apply(path=name)
    done = await live.run()
    assert (printed(live.root / done["outputPath"]), done["target"]["kernel"]) == (
        "hi\n",
        "python3",
    )
    assert "jupytext" not in executed(live, done)["metadata"]


async def test_a_kernel_from_a_custom_manager(live, monkeypatch):
    def conda_like(name):
        argv = ["env", sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        return KernelSpec(
            argv=argv, language="python", env={"A": name, "B": "${HOME}", "C": "spec"}
        )

    monkeypatch.setattr(live.context.workspace.kernel_specs, "get_kernel_spec", conda_like)
    source = (
        "import os\nprint(os.environ['A'], os.environ['B'] == os.environ['HOME'], os.environ['C'])"
    )
    done = await live.run_cells(source, kernel="conda-env-x", env={"C": "$action"})
    assert (printed(live.root / done["outputPath"]), done["kernelStart"]) == (
        "conda-env-x True $action\n",
        "cold",
    )


async def test_a_kernel_that_cannot_start_shows_its_log(live):
    install_kernel(live.home / "data", "broken", [sys.executable, "-c", "exit('no such luck')"])
    failed = await live.run_cells("1", kernel="broken")
    assert failed["summary"].startswith(
        "KernelDied: the kernel broken exited with status 1 before the first cell"
    )
    assert "no such luck" in failed["detail"]["logs"]


async def test_a_secret_is_in_nothing_that_we_write(live, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "correct-horse")
    failed = await live.run_cells(
        parameters("password = ''"),
        "print(len(password), password)\nraise ValueError(password)",
        secretInputs={"password": "DB_PASSWORD"},
        formats=["html"],
    )
    assert printed(live.root / failed["outputPath"]) == "13 [secret]\n"
    written = [path for path in live.home.rglob("*") if path.is_file()]
    assert [path for path in written if b"correct-horse" in path.read_bytes()] == []


async def test_current(live):
    source = (
        "import os, numpy, jupyter_automation as ja\n"
        "run = ja.current()\n"
        "run.state['runs'] = run.state.get('runs', 0) + 1\n"
        "run.record('ids', [run.key, run.activation_id, run.occurrence_id, run.scheduled_at])\n"
        "names = 'KEY ACTIVATION_ID OCCURRENCE_ID SCHEDULED_AT'.split()\n"
        "run.record('env', [os.environ['JUPYTER_AUTOMATION_' + name] for name in names])\n"
        "run.record('numbers', [numpy.int64(3), float('nan')])\n"
        "if run.state['runs'] == 2: run.pause()"
    )
    live.notebook(source)
    await live.apply(trigger=cron("0 10 * * *", "Europe/Berlin"))
    await live.tick(HOUR - 30_000)
    first = await live.ended((await live.history())[0])
    ids = ["job", first["activationId"], first["occurrenceId"], "2027-01-04T10:00:00+01:00"]
    assert first["outputs"] == {"ids": ids, "env": ids, "numbers": [3, None]}
    await live.run()
    assert await live.guarded("get_state") == {"state": {"runs": 2}, "stateVersion": 2}
    assert (await live.get())["effectiveStatus"] == "paused"


@pytest.mark.parametrize("value", ["{'a': object()}", "{'a': 'x' * 70_000}", "[]"])
async def test_state_that_cannot_be_kept_fails_the_run(live, value):
    failed = await live.run_cells(f"import jupyter_automation as ja\nja.current().state = {value}")
    assert (failed["status"], failed["reason"]) == ("failed", "invalid_state")


def test_by_hand_current_is_harmless(tmp_path, monkeypatch):
    from jupyter_automation import current

    monkeypatch.chdir(tmp_path)
    current().record("a", 1)
    current().pause()
    assert (current().key, current().state, list(tmp_path.iterdir())) == (None, {}, [])


async def test_formats(live):
    done = await live.run_cells(
        markdown("# Heading"),
        "the_variable = 6 * 7\nprint(f'is {the_variable}')",
        formats=["html", "report"],
    )
    html, report = (
        (live.root / done["formatPaths"][kind]).read_text() for kind in ("html", "report")
    )
    assert [
        "is 42" in html,
        "is 42" in report,
        "the_variable" in html,
        "the_variable" in report,
    ] == [True, True, True, False]
    assert (live.root / done["outputPath"]).with_name("latest.report.html").read_text() == report


async def test_endless_output_is_cut_and_its_tail_kept(live):
    done = await live.run_cells(
        "for n in range(300_000): print(f'{n:>99}')",
        "handle = display('first', display_id=True)\n"
        "for n in range(8000): display(n)\n"
        "last = display('old', display_id=True)\nlast.update('new'); handle.update('gone')",
        "print('after')",
    )
    text, displays, after = (cell["outputs"] for cell in executed(live, done)["cells"])
    assert text[0]["text"] == displays[0]["text"] == CUT_MARK
    tail = "".join(each["text"] for each in text[1:])
    assert (len(tail), tail[-7:]) == (MAX_CELL_TEXT, "299999\n")
    assert [each["data"]["text/plain"] for each in displays[-2:]] == ["7999", "'new'"]
    assert (len(displays), after[0]["text"]) == (MAX_CELL_OUTPUTS + 1, "after\n")
    assert len(done["detail"]["warnings"]) == 2


async def test_timings_memory_and_what_changed(live):
    site = live.root / "site"
    (site / "pandas-3.0.1.dist-info").mkdir(parents=True)
    cells = [parameters("n = 1"), "block = b'x' * 300_000_000", "import time; time.sleep(0.05)"]
    good = await live.run_cells(*cells, inputs={"n": 1}, env={"PYTHONPATH": str(site)})
    assert good["peakMemoryBytes"] > 300_000_000
    assert [each["cell"] for each in good["detail"]["cellTimings"]] == [1, 2, 3]
    assert good["detail"]["cellTimings"][2]["durationMs"] >= 50

    (site / "pandas-3.0.1.dist-info").rename(site / "pandas-3.1.0.dist-info")
    install_kernel(
        live.home / "data",
        "other",
        ["python", "-m", "ipykernel_launcher", "-f", "{connection_file}"],
    )
    await live.guarded("update", patch={"action": {"inputs": {"n": 2}, "kernel": "other"}})
    for ending in ("1 / 0", "import os; os._exit(1)"):
        live.notebook(markdown("new"), *cells[:2], ending)
        detail = (await live.run())["detail"]
        assert detail["comparedWith"] == good["occurrenceId"]
        assert [change["summary"] for change in detail["changes"]] == [
            "cell 4 was edited",
            "kernel python3 → other",
            "input n 1 → 2",
            "pandas 3.0.1 → 3.1.0",
        ]
        assert f"+{ending}" in detail["changes"][0]["diff"]


async def test_each_attempt_keeps_its_error_traceback_and_notebook(live):
    occurrence = await live.run_cells("print('first'); raise ValueError('one')")
    ids = {"key": "job", "occurrenceId": occurrence["occurrenceId"]}
    for source in ("print('second'); raise KeyError('two')", "print('third')"):
        live.notebook(source)
        await live.call("retry_occurrence", **ids)
        occurrence = await live.ended(occurrence)
    first, second, third = occurrence["detail"]["attempts"]
    assert (first["error"]["name"], second["error"]["name"]) == ("ValueError", "KeyError")
    assert "ValueError: one" in first["traceback"]
    assert "KeyError: 'two'" in second["traceback"]
    assert (third["error"], occurrence["error"]) == (None, None)
    for number, word in enumerate(("first", "second", "third"), 1):
        result = await live.call("get_result", **ids, attempt=number)
        assert result["parts"][0]["content"].strip() == word


async def test_an_executed_copy_that_is_run_leaves_what_its_own_run_kept(live):
    live.notebook("1 + 1")
    source = json.loads((live.root / "job.ipynb").read_text())
    source["metadata"]["jupyter_automation"] = {"messages": ["old"], "folder": "elsewhere"}
    (live.root / "job.ipynb").write_text(json.dumps(source))
    await live.apply()
    done = await live.ended((await live.call("run", key="job"))["occurrence"])
    kept = json.loads((live.root / done["outputPath"]).read_text())["metadata"][
        "jupyter_automation"
    ]
    assert ("messages" in kept, kept["folder"]) == (False, ".")
