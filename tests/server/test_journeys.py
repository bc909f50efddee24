"""A new user's first day: schedule, break, diagnose, repair, backfill, chain and be told."""

import re
from datetime import UTC, date, timedelta
from html import unescape
from pathlib import Path

import pytest

import jupyter_automation as ja
from jupyter_automation.client.displays import table_of
from tests.support.notebooks import cron, every, markdown, parameters, printed
from tests.support.rig import START
from tests.support.server import eventually

ZONE = "America/Los_Angeles"  # Its evening is the next day in UTC.
DATED = parameters("from datetime import date\nday: date = date.today()\ntop_n: int = 2")
REPORT = [markdown("# Sales"), DATED, "print(day, top_n, open('data.txt').read())"]


@pytest.fixture
def site(make_server, terminal_of, webhook, monkeypatch):
    server = make_server(config=f"c.AutomationApp.channels = {webhook.channels!r}")
    server.set_clock(START)
    terminal_of(server.start()).call("status")
    folder = server.notebook(*REPORT, path="reports/sales.ipynb").parent
    server.notebook(DATED, "print(day)", path="reports/summary.ipynb")
    (folder / "data.txt").write_text("rows")
    monkeypatch.chdir(folder)
    return server


def days_of(server, key, count):
    eventually(lambda: len(server.history(key)) == count)
    ended = [server.ended(each) for each in server.history(key)]
    return [printed(server.root / each["outputPath"]).split()[0] for each in ended]


def test_in_python(site, webhook):
    sales = ja.schedule(
        "sales.ipynb",
        cron="30 19 * * *",
        timezone=ZONE,
        schedule_inputs={"day": "scheduledDate"},
        formats=["report"],
        notify="hook",
    )
    assert "19:30 PST" in repr(sales.get())
    assert [(each.key, each.status) for each in ja.automations()] == [("reports.sales", "active")]
    run = sales.run()
    run.wait(timedelta(minutes=2))
    assert (run.status, run.inputs) == ("succeeded", {"day": "2027-01-04"})
    assert run.finished_at - run.started_at == run.duration
    assert "rows" in run.file("report").read_text()
    assert "<h1>Sales</h1>" in unescape(run.result()._repr_html_())

    Path("data.txt").unlink()
    failed = sales.run().wait()
    assert "FileNotFoundError" in failed.traceback
    assert "It failed in cell 3: FileNotFoundError" in repr(failed.result())
    Path("data.txt").write_text("rows")
    failed.retry().wait()
    assert (failed.status, failed.attempt) == ("succeeded", 2)

    Path("sales.ipynb").rename(site.root / "sales.ipynb")
    assert "If it is now 'sales.ipynb'" in sales.get().status_message
    (site.root / "sales.ipynb").rename("moved.ipynb")
    sales.update(path="moved.ipynb", inputs={"top_n": 3}, cron="0 20 * * *")
    rule = sales.get().definition["automation"]
    assert (rule["action"]["path"], rule["trigger"]["timezone"]) == ("reports/moved.ipynb", ZONE)
    eventually(lambda: len(webhook.received) == 3)
    assert sorted(each["type"] for each in webhook.received) == ["failure", "failure", "success"]

    summary = ja.schedule("summary.ipynb", after=sales, event_inputs={"day": "scheduledDate"})
    ja.schedule("summary.ipynb", key="third", after=summary, event_inputs={"day": "scheduledDate"})
    week = sales.backfill("2026-12-19", "2026-12-25")
    week.wait()
    days = [date(2026, 12, day) for day in range(19, 26)]
    assert (week.progress.counts, week.warnings) == ({"succeeded": 7}, [])
    assert [each.scheduled_at.date() for each in sales.occurrences(7)] == days[::-1]
    assert sales.occurrences(7).to_pandas()["scheduled_at"].dt.hour.tolist() == [20] * 7
    assert days_of(site, summary.key, 7) == days_of(site, "third", 7) == list(map(str, days))
    assert printed(run.file().with_name("latest.ipynb")).startswith("2027-01-04")


def test_in_the_shell(site, cli, webhook):
    def fields(*words, **options):
        lines = cli(*words, **options).stdout.splitlines()
        return dict(line.split(None, 1) for line in lines if line[:1].strip())

    words = "schedule", "sales.ipynb", "--cron", "0 18 * * *", "--timezone", ZONE
    cli(*words, "--schedule-input", "day=scheduledDate", "-i", "top_n=3")
    cli("update", "reports.sales", "--notify", "hook=failed", "--policy", "{overlap: queue}")
    assert fields("get", "reports.sales")["notify"] == "hook: failed"
    ran = fields("run", "reports.sales", "--wait")
    assert printed(Path(ran["output_path"])) == "2027-01-04 3 rows\n"
    assert "# Sales" in cli("get-result", "reports.sales").stdout

    Path("data.txt").rename("away.txt")
    failed = fields("run", "reports.sales", "--wait", exits=1)
    for name in ("latest", failed["output_path"], failed["occurrence_id"][-8:]):
        assert fields("occurrences", "reports.sales", name)["summary"] == failed["summary"]
    eventually(lambda: webhook.titles() == ["reports.sales failed"])
    Path("away.txt").rename("data.txt")
    assert fields("retry-occurrence", "reports.sales", "latest", "--wait")["status"] == "succeeded"

    Path("sales.ipynb").rename("moved.ipynb")
    assert "There is no notebook" in fields("get", "reports.sales")["why"]
    narrow = table_of(ja.connect().list())._as_text(40)
    assert {"reports.sales", "dependency_blocked", f"({ZONE})"} <= {*narrow.split()}
    assert (
        "+    path: reports/moved" in cli("update", "reports.sales", "--path", "moved.ipynb").stderr
    )
    history = table_of(ja.connect().occurrences("reports.sales"))._as_text(80)
    assert max(map(len, history.splitlines())) <= 80

    chain = "schedule", "summary.ipynb", "--after", "reports.sales"
    assert "Times need datetime" in cli(*chain, "--event-input", "day=scheduledAt", exits=2).stderr
    assert "field of the event" in cli(*chain, "--schedule-input", "day=scheduledDate").stderr
    replaced = cli(*chain, "--event-input", "day=scheduledDate", "--replace").stderr
    assert re.findall(r"(?m)^([-+]) +(\w+Inputs)", replaced) == [
        ("-", "scheduleInputs"),
        ("+", "eventInputs"),
    ]
    cli("backfill", "reports.sales", "--from", "2026-12-24", "--to", "2026-12-25", "--wait")
    assert days_of(site, "reports.summary", 2) == ["2026-12-24", "2026-12-25"]
    assert "Fri 2026-12-25 18:00 PST" in cli("occurrences", "reports.sales").stdout


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        (["history"], "Did you mean 'occurrences'?"),
        (["retry"], "Did you mean 'retry-occurrence'?"),
        (["run", "sales"], "Did you mean 'team.sales'?"),
        (["run", "team/sales.ipynb"], "such as 'team.sales'"),
        (["run", "nothing"], "no automation 'nothing' in /"),
        (["get-result", "team.sales"], "None of the last 100 occurrences"),
        (["update", "team.sales"], "Nothing is to change"),
        (["update", "team.sales", "--version", "1.0.0"], "Only another type takes it"),
        (["update", "team.sales", "--title", "T", "--patch", "{}"], "--patch goes alone"),
        (["update", "team.sales", "--every", "1d", "--timezone", "UTC"], "timezone is for cron"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_guess_in_the_shell_gets_a_hint(here, cli, words, hint):
    here.apply("team.sales")
    done = cli(*words, exits=None)
    assert (done.exit_code in (2, 3), hint in done.stderr) == (True, True), done.stderr


def test_pythons_own_durations_and_names_are_taken(here, cli, key):
    here.notebook(parameters("a = b = 0"), path=f"{key}.ipynb")
    scheduled = ja.schedule(
        f"{key}.ipynb",
        every=timedelta(hours=2),
        timeout_seconds=timedelta(minutes=5),
        inputs={"a": 1},
        policy={
            "pause_after_failures": 3,
            "retry": {"attempts": 2, "delay": timedelta(seconds=90)},
        },
    )
    rule = scheduled.get().definition["automation"]
    assert (rule["trigger"]["every"], rule["action"]["timeoutSeconds"]) == ("2h", 300)
    assert (rule["policy"]["pauseAfterFailures"], rule["policy"]["retry"]["delay"]) == (3, "90s")

    scheduled.update(cron="0 9 * * *", timezone=UTC, timeout_seconds=None).update(timezone=ZONE)
    cli("update", key, "-i", "b=2")
    rule = scheduled.get().definition["automation"]
    assert rule["trigger"] == {"type": "cron", "expression": "0 9 * * *", "timezone": ZONE}
    assert (rule["action"]["timeoutSeconds"], rule["action"]["inputs"]) == (21600, {"a": 1, "b": 2})
    with pytest.raises(TypeError, match="Did you mean 'timeout_seconds'"):
        scheduled.update(timeout=60)


CHAIN = {"type": "event", "event": "occurrence.finished"}
FAILURE = CHAIN | {"match": {"key": "first", "status": "failed"}}
WATCH = {"type": "event", "event": "file.changed", "glob": "a/*", "settle": "1s", "match": {}}
CUSTOM = {"type": "event", "event": "custom.a", "match": {"a": "b"}}


@pytest.mark.parametrize(
    ("before", "changes", "after"),
    [
        (cron("0 6 * * *"), {"every": None}, cron("0 6 * * *")),
        (cron("0 6 * * *"), {"cron": None}, {"type": "manual"}),
        (CUSTOM, {"match": None}, CUSTOM | {"match": {}}),
        (CUSTOM, {"match": {"a": None, "c": "d"}}, CUSTOM | {"match": {"c": "d"}}),
        (CUSTOM, {"every": "1h"}, every("1h")),
        (WATCH, {"on_file": "b/*"}, WATCH | {"glob": "b/*"}),
        (FAILURE, {"after": "other"}, CHAIN | {"match": {"key": "other", "status": "failed"}}),
        (
            FAILURE,
            {"match": {"cause": "manual"}},
            CHAIN | {"match": FAILURE["match"] | {"cause": "manual"}},
        ),
    ],
    ids=range(8),
)
def test_an_update_keeps_the_rest_of_a_trigger(here, key, before, changes, after):
    here.apply("other")
    here.apply(key, before)
    assert ja.automation(key).update(**changes).get().definition["automation"]["trigger"] == after


def test_a_workflows_version_is_pinned_and_let_go(here, cli, key):
    here.notebook("1", path=f"{key}.ipynb")
    ja.connect().publish_workflow(f"{key}.ipynb", key=key)
    scheduled = ja.schedule(workflow=key)
    cli("update", key, "--version", "1.0.0")

    def chosen():
        return scheduled.get().definition["automation"]["action"]["workflow"]

    assert chosen() == {"key": key, "version": "1.0.0"}
    scheduled.refresh().update(version=None)
    assert chosen() == {"key": key}
