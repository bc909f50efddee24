"""What the client's objects look like, in a notebook and at a prompt."""

import json
import sys
from datetime import timedelta
from html import unescape

import pytest

import jupyter_automation as ja
from tests.support.notebooks import WAIT_FOR_GO, cron, declaration, parameters
from tests.support.server import eventually

MARKUP = "<img src=x> [red]$a$[/red]"


@pytest.fixture(scope="module")
def definition(server):
    server.notebook(
        parameters(f"n = 1  # {MARKUP}"),
        "import jupyter_automation as ja\nja.current().record('twice', 2 * n)",
        f"print({MARKUP!r})\nif not n: raise ValueError({MARKUP!r})",
        path="shown.ipynb",
    )
    declared = declaration("shown", cron("0 0 1 1 *"), title=MARKUP, path="shown.ipynb")
    server.call("apply", definition=declared)
    server.run("shown", inputs={"n": 2})
    server.run("shown", inputs={"n": 0})
    return declared


def test_a_users_text_stays_text(here, definition):
    shown, client = ja.automation("shown"), ja.connect()
    failed = shown.occurrences()[0]
    for each in (
        shown.get(),
        shown.occurrences(),
        failed.refresh(),
        client.occurrences("shown"),
        client.inspect_notebook("shown.ipynb"),
    ):
        assert MARKUP in repr(each)
        assert "&lt;img src=x&gt;" in each._repr_html_()
        assert "<img" not in each._repr_html_()
    frame = failed.result()._repr_html_()
    assert frame.startswith("<iframe sandbox ")
    assert ("&lt;img src=x&gt;" in unescape(frame), "<img" in unescape(frame)) == (True, False)
    assert MARKUP in repr(failed.result())
    assert shown._repr_html_() == shown.get()._repr_html_()


def test_replies_show_themselves_as_tables(here, definition):
    client = ja.connect()
    for reply, words in [
        (client.list(), "shown  active"),
        (client.overview(), "shown  active"),
        (client.upcoming(key="shown", limit=2), "-01-01"),
        (client.preview(definition=definition), "-01-01 00:00 UTC"),
        (client.validate(definition_yaml="automation: ["), "line 1"),
        (client.list_targets(), "notebook  shown.ipynb"),
        (client.status(), str(here.root)),
    ]:
        assert words in repr(reply)
        assert reply._repr_html_().startswith("<table>")
        assert len(reply.to_pandas()) > 0


def test_history_as_a_data_frame(here, definition):
    frame = ja.automation("shown").occurrences().to_pandas()
    assert frame[["status", "outputs.twice"]].values.tolist() == [["failed", 0], ["succeeded", 4]]
    assert (frame["duration"] > timedelta(0)).all()
    assert str(frame["scheduled_at"].dt.tz) == "UTC"


def test_an_empty_history_has_the_same_columns(here, definition):
    empty = ja.automation("shown").occurrences(status="skipped")
    full = ja.automation("shown").occurrences().to_pandas()
    assert (repr(empty), len(empty.to_pandas())) == ("No occurrences.", 0)
    assert {*empty.to_pandas().columns, "outputs.twice", "inputs.n"} == {*full.columns}


def test_without_pandas_it_names_the_install(here, definition, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match="pip install pandas"):
        ja.automation("shown").occurrences().to_pandas()


def test_in_a_notebook_wait_keeps_one_bar_up_to_date(server, key):
    folder = server.notebook("1", WAIT_FOR_GO, "3", path=f"{key}/slow.ipynb").parent
    source = "import jupyter_automation as ja\nja.schedule('slow.ipynb').run().wait();"
    server.notebook(source, path=f"{key}/watcher.ipynb")
    server.apply(key, path=f"{key}/watcher.ipynb")
    watching = server.run(key, waitSeconds=0)

    def bars():
        saved = (server.root / "automations" / "runs").glob("in-a-notebook*/2*.ipynb")
        cells = [json.loads(path.read_text())["cells"][0] for path in saved]
        outputs = [
            output for cell in cells if cell["source"] == source for output in cell["outputs"]
        ]
        return [output["data"].get("text/html", "") for output in outputs]

    eventually(lambda: '<progress value="1" max="3">' in "".join(bars()))
    (folder / "go").touch()
    assert server.ended(watching)["status"] == "succeeded"
    (bar,) = bars()
    assert bar.startswith('<progress value="3" max="3">')


def test_warnings_rehearsals_files_and_skips_show_in_python_and_the_shell(here, cli, monkeypatch):
    notebook = here.notebook(
        parameters("day = ''"),
        "import jupyter_automation as ja\nrun = ja.current()\nif day: run.skip('Closed')",
        "(run.output_dir / 'totals.txt').write_text('11')\n!false",
        path="marks/marked.ipynb",
    )
    marked = ja.schedule(notebook, key="marked", cron="0 0 1 1 *", timezone="UTC", strict=True)
    assert marked.run(rehearsal=True).wait().reason == "cell_error"
    assert (marked.get().failures, "failing" in repr(marked.get())) == (0, False)
    cli("run", "marked", "--wait", exits=1)
    assert "active (failing)" in repr(marked.get())
    cli("update", "marked", "--title", "Marked")
    assert marked.get().definition["automation"]["action"]["strict"] is True
    cli("update", "marked", "--no-strict")

    words = "succeeded (rehearsal, 1 warning)"
    waited = cli("run", "marked", "--rehearsal", "--wait")
    assert words in waited.stderr
    history = marked.occurrences()
    for shown in (waited.stdout, cli("list").stdout, repr(marked.get()), history._repr_html_()):
        assert words in shown
    newest = history.to_pandas().iloc[0]
    assert (newest.status, newest.rehearsal, newest.warning_count) == ("succeeded", True, 1)
    saved = history[0].files()["totals.txt"]
    assert saved.read_text() == "11"
    monkeypatch.chdir("marks")
    assert f" {saved} (2 bytes)" in cli("occurrences", "marked", "latest").stdout

    assert "skipped (by the notebook)" in cli("run", "marked", "--wait", "-iday=x").stdout
    assert "Closed" in cli("occurrences", "marked", "latest").stdout
    marked.refresh().update(schedule_inputs={"day": "scheduledDate"})
    filled = cli("backfill", "marked", "--from=2020-01-01", "--to=2021-01-01", "--wait")
    assert "2 skipped" in filled.stdout
    with pytest.raises(TypeError, match="Did you mean 'rehearsal'"):
        marked.run(rehearse=True)
