"""Importing from a store that the real jupyter-scheduler made, in a server that runs both."""

import sqlite3
import sys
from contextlib import closing
from functools import partial
from hashlib import sha256
from importlib.metadata import distributions, requires
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.support.manual import follow
from tests.support.notebooks import parameters, printed
from tests.support.server import Server

SCHEDULER = Path(sys.prefix, "jupyter-scheduler")
ENABLED = "c.ServerApp.jpserver_extensions = {'jupyter_scheduler': True}"
REPORT = [parameters("n = 0\nname = ''\nrows = []"), "print(repr([n, name, rows]))"]
pytestmark = pytest.mark.skipif(
    not SCHEDULER.exists(), reason="jupyter-scheduler is absent; make test installs it"
)


def define(server, name, path="reports/sales.ipynb", **fields):
    body = {
        "name": name,
        "input_uri": path,
        "runtime_environment_name": "any",
        "output_formats": ["ipynb"],
        "schedule": "30 7 29 2 *",
    }
    reply = server.http.post(f"{server.url}scheduler/job_definitions", json=body | fields)
    return reply.json().get("job_definition_id")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("both")
    (home / "data").mkdir()
    both = Server(home, config=ENABLED, env={"PYTHONPATH": str(SCHEDULER)}).start()
    sales = both.notebook(*REPORT, path="reports/sales.ipynb")
    both.notebook("'another with that name'", path="old/sales.ipynb")
    both.notebook("print(open('data.txt').read())", path="gone/packaged.ipynb")
    (both.root / "gone" / "data.txt").write_text("packaged")
    for path in ("edited.ipynb", "a/twin.ipynb", "b/twin.ipynb", "unstaged.ipynb"):
        both.notebook("print('as scheduled')", path=path)
    given = {"n": "3", "name": '"); import os #"', "rows": "[1, {'a': None}]"}
    when = {"schedule": "40 10 * * MON-FRI", "timezone": "Europe/Berlin"}
    define(both, "Daily sales", parameters=given, output_formats=["ipynb", "html"], **when)
    define(both, "Daily Sales", schedule="0 0 */2 2 1")
    define(both, "packaged", "gone/packaged.ipynb", package_input_folder=True)
    define(both, "edited", "edited.ipynb")
    define(both, "twin", "a/twin.ipynb")
    unstaged = define(both, "unstaged", "unstaged.ipynb")
    define(both, "code", parameters={"n": "open('evaluated', 'w')"})
    define(both, "date", parameters={"name": "2026-12-24"})
    define(both, "tuple", parameters={"rows": "(1, 2)"})
    define(both, "misspelt", parameters={"nmae": "'x'"})
    define(both, "copy misspelt", "a/twin.ipynb", schedule="0 0 1 1 * 5")
    damaged = define(both, "damaged")
    with closing(sqlite3.connect(home / "data" / "scheduler.sqlite")) as store, store:
        sql = "UPDATE job_definitions SET parameters = '[1' WHERE job_definition_id = ?"
        store.execute(sql, [damaged])
    sales.write_text(sales.read_text().replace('"execution_count": null', '"execution_count": 1'))
    both.notebook("print('since edited')", path="edited.ipynb")
    (both.root / "gone" / "packaged.ipynb").unlink()
    (home / "data" / "scheduler_staging_area" / unstaged / "unstaged.ipynb").unlink()
    yield both
    both.stop()


def snapshot(*folders):
    files = [path for folder in folders for path in (folder, *folder.rglob("*")) if path.is_file()]
    return {path: sha256(path.read_bytes()).hexdigest() for path in files}


def test_a_dry_run_an_import_and_another(here, cli):
    def take(*flags):
        jobs = cli("import-jupyter-scheduler", *flags, "--json", exits=1)["data"]["jobs"]
        return {job["name"]: job for job in jobs}

    def verdicts(jobs):
        return [job["verdict"] for job in jobs.values()]

    source = [here.home / "data" / name for name in ("scheduler.sqlite", "scheduler_staging_area")]
    theirs, workspace = snapshot(*source), snapshot(here.root)
    assert verdicts(take()) == ["would import"] * 6 + ["cannot import"] * 6
    assert "Add --apply" in cli("import-jupyter-scheduler", exits=1).stdout
    assert (here.call("list")["automations"], snapshot(here.root)) == ([], workspace)

    jobs = take("--apply")

    assert verdicts(jobs) == ["imported"] * 6 + ["cannot import"] * 6
    said = {
        "Daily Sales": "both day fields must match",
        "packaged": "staged copy, since no notebook here is called packaged.ipynb",
        "edited": "staged copy, since the code of edited.ipynb is different",
        "twin": "a/twin.ipynb and b/twin.ipynb are all alike",
        "unstaged": "only the name matches",
        "code": "is code, not a literal",
        "date": "is code, not a literal",
        "tuple": "would change if written as JSON",
        "misspelt": "Did you mean 'name'",
        "copy misspelt": "five",
        "damaged": "Its parameters are damaged",
    }
    for name, words in said.items():
        assert words in " ".join(jobs[name]["remarks"]), jobs[name]
    assert not list(here.home.rglob("evaluated"))
    copies = sorted(each.name for each in (here.root / "automations" / "imported").iterdir())
    assert copies == ["edited", "packaged", "twin"]
    listed = here.call("list")["automations"]
    assert [each["effectiveStatus"] for each in listed] == ["paused"] * 6
    rule = here.call("get", key="daily-sales")["definition"]["automation"]
    assert (rule["action"]["path"], rule["action"]["formats"]) == ("reports/sales.ipynb", ["html"])
    assert [*rule["trigger"].values()] == ["cron", "40 10 * * 1-5", "Europe/Berlin"]
    outputs = [printed(here.root / here.run(key)["outputPath"]) for key in ("daily-sales", *copies)]
    given = [3, "); import os #", [1, {"a": None}]]
    assert outputs == [f"{given!r}\n", "as scheduled\n", "packaged\n", "as scheduled\n"]

    cli("resume", "twin")
    cli("remove", "edited")
    before = here.call("list"), snapshot(here.root)
    assert verdicts(take("--apply")) == ["already imported"] * 6 + ["cannot import"] * 6
    assert (here.call("list"), snapshot(here.root)) == before
    assert snapshot(*source) == theirs
    _, printed_twice = follow("switching", partial(cli, exits=1))
    assert [each.count("already imported") for each in printed_twice] == [6, 6]


@pytest.mark.parametrize(("content", "code"), [(None, 3), ("", 2), ("not a database" * 99, 2)])
def test_a_wrong_store_is_named(here, cli, tmp_path, content, code):
    if content is not None:
        (tmp_path / "wrong.sqlite").write_text(content)
    done = cli("import-jupyter-scheduler", tmp_path / "wrong.sqlite", exits=code)
    assert "wrong.sqlite" in done.stderr
    assert (tmp_path / "wrong.sqlite").exists() == (content is not None)


def test_pip_can_install_the_two_together():
    pinned = {each.name.lower(): each.version for each in distributions(path=[str(SCHEDULER)])}
    ours = {need.name: need for need in map(Requirement, requires("jupyter-automation"))}
    assert pinned["croniter"].startswith("1.4")
    for name in ours.keys() & pinned.keys():
        assert pinned[name] in ours[name].specifier
