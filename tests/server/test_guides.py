"""Each how-to, followed as it is written, against one real server."""

import shlex

import pytest

from tests.support.mailbox import mail_server
from tests.support.manual import examples, follow
from tests.support.notebooks import printed
from tests.support.projects import git, needs_conda, offline_uv
from tests.support.server import eventually


@pytest.fixture(scope="module")
def server_env(tmp_path_factory):
    return offline_uv(tmp_path_factory.getbasetemp() / "uv")


@pytest.fixture
def mails(here):
    with mail_server() as mailbox:
        here.call("set_channel", name="mail", url=mailbox.channels["mail"])
        yield mailbox.mails


def test_mail_a_report(mails, cli):
    variables, _ = follow("mail-a-report", cli)
    eventually(lambda: len(mails) > 1)
    _, report = mails
    day = variables["weekly"].occurrences()[0].inputs["day"]
    assert (report["To"], report["Subject"]) == ("finance@example.org", f"Sales up to {day}: 4600")
    page = report.get_body(["html"]).get_content()
    assert ("Coffee" in page, "DataFrame(" in page) == (True, False)
    (attached,) = (part for part in report.walk() if (part.get_filename() or "").endswith(".csv"))
    assert b"Coffee,3400" in attached.get_payload(decode=True)


def test_an_incremental_load(here, cli):
    (here.root / "orders.csv").write_text("id\n1\n2\n3\n")
    load = follow("incremental-load", cli)[0]["load"]
    runs = [(each.status, each.outputs) for each in load.occurrences()]
    assert runs == [("succeeded", {"rows": 2}), ("skipped", {}), ("succeeded", {"rows": 3})]
    assert load.get_state() == {"last_id": 3}
    assert (here.root / "loaded-after-1.csv").read_text() == "id\n2\n3\n"


def test_one_report_for_each_region(here, cli):
    run = follow("each-region", cli)[0]["run"]
    assert run.outputs["summary.total"] == 245
    assert "Revenue in the south: 80" in repr(run.result("report", item=1))
    assert len(list(here.root.glob("automations/runs/regions*/report/*/latest.report.html"))) == 3


def test_the_last_working_day(mails, cli):
    variables, _ = follow("last-working-day", cli)
    days = variables["closing"].upcoming(12)
    assert len({day.month for day in days}) == 12
    assert all(day.day >= 25 and day.weekday() < 5 for day in days)
    (mail,) = eventually(lambda: mails)
    assert variables["run"].status == "succeeded"
    assert variables["run"].checks[0].message in mail.get_body(["plain"]).get_content()


def test_repairing_a_failed_night(here, cli):
    variables, (told, _) = follow("failed-night", cli)
    assert "FileNotFoundError" in told
    assert (variables["failed"].status, variables["failed"].attempt) == ("succeeded", 2)
    filled = [each for each in here.history("nightly") if each["cause"] == "backfill"]
    shown = [printed(here.root / each["outputPath"]) for each in filled]
    assert shown == [f"2026-03-0{day} 1.08\n" for day in (1, 2, 3)]


@needs_conda
def test_a_project_in_git(here, cli):
    _, (*_, ran) = follow("project-in-git", cli)
    (run,) = here.history("churn.score")
    commit = git(here.root / "churn", "rev-parse", "HEAD")
    assert (run["target"]["commit"], commit[:7] in ran) == (commit, True)
    assert printed(here.root / run["outputPath"]) == "Logging in with [secret]\n"


def test_keeping_it_running(here, cli):
    """Installing the service has tests of its own."""
    install = shlex.split(examples("keep-running", "sh")[0])
    assert {install[-1], "--uninstall"} <= {*cli("serve", "--help").stdout.split()}
    _, (status, doctor) = follow("keep-running", cli)
    assert "health" in status
    assert "The sqlite store is sound" in doctor
