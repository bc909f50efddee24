"""Held kernels, from Python and from the shell."""

import json
import os
import pty
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest

import jupyter_automation as ja
from jupyter_automation.client.displays import backfill_in_words
from jupyter_automation.model.records import BackfillProgress
from tests.support.manifests import step, write_workflow
from tests.support.notebooks import LOG_START, WAIT_FOR_GO, parameters, printed, starts
from tests.support.server import eventually

SLOW, TYPO, MENDED = f"{LOG_START}\ntotal = 41", "print(totl + 1)", "print(total + 1)"
# As `jupyter console --existing FILE` does: it connects, runs what is typed, and leaves.
CONSOLE = """
import sys
from jupyter_client import BlockingKernelClient
client = BlockingKernelClient()
client.load_connection_file(sys.argv[sys.argv.index("--existing") + 1])
client.start_channels()
client.wait_for_ready(60)
client.execute_interactive(input())
client.stop_channels()
"""


@pytest.fixture
def failed(here, key):
    here.notebook(SLOW, TYPO)
    return ja.schedule("job.ipynb", key=key, hold_on_failure=timedelta(hours=2)).run().wait()


def edit_copy(server, path):
    file = server.root / path
    notebook = json.loads(file.read_text())
    notebook["cells"][-1]["source"] = MENDED
    file.write_text(json.dumps(notebook))


def test_the_policy_is_a_keyword_and_a_flag(here, cli, key):
    def policy():
        return job.refresh().get().definition["automation"]["policy"]

    here.notebook("1")
    job = ja.schedule("job.ipynb", key=key, hold_on_failure="90m", policy={"overlap": "queue"})
    assert (policy()["holdOnFailure"], "hold_on_failure  90m" in repr(job.get())) == ("90m", True)
    job.update(hold_on_failure=timedelta(seconds=45))
    assert (policy()["holdOnFailure"], policy()["overlap"]) == ("45s", "queue")
    job.update(hold_on_failure=None)
    assert "holdOnFailure" not in policy()
    assert "--hold-on-failure 2h" in cli("debug", key, exits=3).stderr
    cli("update", key, "--hold-on-failure", "3h")
    assert policy()["holdOnFailure"] == "3h"
    assert f"occurrences {key} latest" in cli("debug", key, exits=3).stderr
    cli("update", key, "--unset", "hold-on-failure")
    assert "holdOnFailure" not in policy()
    with pytest.raises(ja.AutomationError, match="Choose one"):
        job.update(hold_on_failure="1h", policy={"hold_on_failure": "2h"})


def test_it_is_shown_debugged_and_continued(here, failed):
    shown = repr(failed)
    assert "failed (kernel held)" in shown
    assert "at cell 2, until " in shown
    assert f"jupyter automation debug {failed.key} {failed.occurrence_id}" in shown
    assert f"A kernel of {failed.key} is held" in repr(ja.connect().overview())
    kernel = failed.debug()
    assert kernel.url == f"{here.url}lab/tree/{failed.held.path}"
    assert f'href="{kernel.url}"' in kernel._repr_html_()
    assert f"jupyter console --existing {kernel.connection_file}" in repr(kernel)

    edit_copy(here, kernel.path)
    assert f"+{MENDED}" in repr(failed.save_edits(dry_run=True))
    assert "1 edit written to job.ipynb" in repr(failed.save_edits())
    assert failed.continue_run().wait().status == "succeeded"
    assert (printed(failed.file()), starts(here.root).count(failed.occurrence_id)) == ("42\n", 1)
    assert "from cell 2, in its held kernel" in repr(failed)
    assert "kernel held" not in repr(failed)


def test_edits_that_are_only_in_the_working_copy_are_named(here, cli, failed):
    edit_copy(here, copy := failed.held.path)
    with pytest.warns(UserWarning, match=r"save_edits\(\)") as caught:
        assert failed.continue_run().wait().status == "failed"
    assert all(each in str(caught[0].message) for each in (copy, f"+{MENDED}"))
    assert MENDED in (here.root / copy).read_text()

    edit_copy(here, failed.held.path)
    here.notebook(SLOW, "print(total)")
    done = cli("continue-occurrence", failed.key, "latest", "--wait")
    assert all(each in done.stderr for each in ("run save-edits", "has changed since the run"))
    assert "succeeded" in done.stdout


def test_releasing_says_so(cli, failed):
    assert failed.release_kernel().held is None
    assert "It was released on request." in repr(failed)
    with pytest.raises(ja.AutomationError, match="released on request"):
        failed.continue_run()
    assert failed.retry().wait().held
    assert "kernel held" not in cli("release-kernel", failed.key, "latest").stdout


def test_steps_and_items_show_their_holds(here, key):
    here.notebook(parameters("n = 0"), "assert n == 1", "print(n)")
    write_workflow(here.root, step("each", forEach=[1, 2], inputs={"n": "${item}"}))
    failed = ja.schedule("workflow.yaml", key=key, hold_on_failure="1h").run().wait()
    for table in (failed.steps(), failed.items("each")):
        assert repr(table).count("failed (kernel held)") == 1
        assert "A kernel is held at cell 2 of step each, item 1, until" in repr(table)
    with pytest.raises(ja.AutomationError, match="No such kernel"):
        failed.debug(step="each", item=0)
    assert failed.continue_run(step="each", item=1, from_cell=3).wait().status == "succeeded"


def test_debug_opens_a_console_only_at_a_terminal(here, cli, failed, tmp_path):
    assert "jupyter console --existing" in cli("debug", failed.key).stdout
    assert cli("debug", failed.key, "latest", "--json")["data"]["path"] == failed.held.path
    (tmp_path / "jupyter_console.py").write_text(CONSOLE)
    ours, theirs = pty.openpty()
    os.write(ours, b"totl = 1\n")
    subprocess.run(
        [Path(sys.executable).with_name("jupyter"), "automation", "debug", failed.key],
        env=here.env | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])},
        stdin=theirs,
        stdout=theirs,
        check=True,
    )
    os.close(theirs)
    os.close(ours)
    assert printed(failed.continue_run().wait().file()) == "2\n"
    assert failed.detail.continued.run_by_hand == ["totl = 1"]


def test_a_long_continuation_saves_as_it_goes_and_ends_after_its_finalizers(here, failed):
    closing = (
        "class Closing:\n    def __del__(self, open=open):\n        open('closed', 'w').close()"
    )
    here.notebook(SLOW, f"{closing}\nkept = Closing()", WAIT_FOR_GO, MENDED)
    folder = failed.file().parent
    failed.continue_run()
    eventually(lambda: [*folder.glob("*_attempt2.ipynb")])
    (here.root / "go").touch()
    assert (printed(failed.wait().file()), (here.root / "closed").exists()) == ("42\n", True)


def test_a_backfill_does_not_pass_over_failed_checks():
    counts = {"succeeded": 3, "failed": 1}
    progress = BackfillProgress(from_ms=0, to_ms=0, total=4, counts=counts, with_failed_checks=2)
    assert backfill_in_words(progress) == "Of 4 slots: 1 failed, 3 succeeded (2 with failed checks)"
