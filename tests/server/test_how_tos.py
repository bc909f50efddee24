"""The two how-tos about packs, step by step, while a schedule's slots pass."""

import json
import shlex

import pytest

import jupyter_automation as ja
from tests.support.manual import examples, run_command
from tests.support.notebooks import every
from tests.support.projects import commit, git
from tests.support.rig import HOUR, MINUTE, START
from tests.support.server import Server, eventually

COUNTING = """
import json, jupyter_automation as ja
run = ja.current()
run.state["runs"] = run.state.get("runs", 0) + 1
facts = [run.scheduled_at.timestamp() * 1000, run.state["runs"], run.rehearsal]
with open({log!r}, "a") as log:
    print(json.dumps(facts), file=log)
"""


class Reader:
    """Types a page's blocks of commands, one at a time."""

    def __init__(self, page, cli, terminal_of):
        self.blocks, self._cli, self._terminal_of = examples(page, "sh"), cli, terminal_of

    def next_step(self, server):
        self._terminal_of(server)
        return [
            git(server.root, *shlex.split(line)[1:])
            if line.startswith("git ")
            else run_command(line, self._cli)
            for line in self.blocks.pop(0).splitlines()
        ]


@pytest.fixture
def mine(make_server, tmp_path):
    """An hourly job that counts its runs in its state, and logs each where both sides can."""
    server = make_server()
    server.set_clock(START)
    server.notebook(COUNTING.format(log=str(tmp_path / "runs.log")), path="sales.ipynb")
    commit(server.root)
    server.start().apply("sales", every("1h"), path="sales.ipynb")
    return server


def at_hour(hour, *servers):
    for server in servers:
        server.set_clock(START + hour * HOUR + MINUTE)
        server.call("due")
    for server in servers:
        eventually(lambda s=server: (now := s.call("status"))["running"] + now["queued"] == 0)


def runs(tmp_path):
    """The hour of each slot that ran, and the count that it reached."""
    logged = map(json.loads, (tmp_path / "runs.log").read_text().splitlines())
    return [((ms - START) / HOUR, count) for ms, count, is_rehearsal in logged if not is_rehearsal]


def test_putting_jobs_in_git(mine, cli, terminal_of, tmp_path):
    reader = Reader("jobs-in-git", cli, terminal_of)
    at_hour(1, mine)
    (exported,) = reader.next_step(mine)
    assert "sales: The state is not in the pack" in exported
    at_hour(2, mine)
    dry, _ = reader.next_step(mine)
    assert "adopted" in dry and "diff" not in dry
    reader.next_step(mine)
    assert "schedules/sales.yaml" in git(mine.root, "ls-files")
    at_hour(3, mine)
    with pytest.raises(ja.AutomationError, match="belongs to the pack schedules"):
        ja.automation("sales").update(title="Refused")
    with (mine.root / "schedules" / "sales.yaml").open("a") as file:
        file.write("  title: From git\n")
    reader.next_step(mine)
    assert mine.call("get", key="sales")["title"] == "From git"
    (detached,) = reader.next_step(mine)
    assert detached.endswith("Detached.\n")
    ja.automation("sales").update(title="Mine again")
    at_hour(4, mine)

    assert not reader.blocks
    assert runs(tmp_path) == [(1, 1), (2, 2), (3, 3), (4, 4)]
    assert [each["status"] for each in mine.history("sales")] == ["succeeded"] * 4


def test_handing_jobs_to_a_colleague(mine, cli, terminal_of, tmp_path, request):
    git(tmp_path, "clone", "--bare", mine.root, "origin.git")
    git(mine.root, "remote", "add", "origin", tmp_path / "origin.git")
    git(mine.root, "push", "--set-upstream", "origin", "HEAD")
    git(tmp_path, "clone", "origin.git", "colleague/workspace")
    theirs = Server(tmp_path / "colleague")
    request.addfinalizer(theirs.stop)
    theirs.start()
    reader = Reader("handing-over", cli, terminal_of)

    at_hour(1, mine, theirs)
    _, exported = reader.next_step(mine)
    assert "both sides" not in exported
    reader.next_step(mine)
    at_hour(2, mine, theirs)
    _, imported, rehearsed = reader.next_step(theirs)
    assert "It takes the state that was exported on 2027-01-04 at 09:01 UTC" in imported
    assert "succeeded (rehearsal)" in rehearsed
    assert reader.blocks[0].splitlines()[1].removesuffix(" --wait") in imported
    at_hour(3, mine, theirs)
    reader.next_step(theirs)
    at_hour(4, mine, theirs)
    reader.next_step(mine)
    at_hour(5, mine, theirs)

    assert not reader.blocks
    assert runs(tmp_path) == [(1, 1), (2, 2), (3, 2), (4, 2), (5, 3)]  # A backfill saves no state.
    assert [each["status"] for each in mine.history("sales")] == ["succeeded", "skipped"]
