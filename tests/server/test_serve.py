"""`serve`, and the service files that it prints."""

import configparser
import plistlib
import shlex
import sqlite3
import sys
from contextlib import closing

import pytest

from tests.support.notebooks import LOG_START, cron, starts
from tests.support.rig import MINUTE, START
from tests.support.server import eventually


@pytest.fixture
def folder(tmp_path):
    (awkward := tmp_path / 'my "100%" $work').mkdir()
    return awkward


def read_unit(text):
    unit = configparser.ConfigParser(strict=False, interpolation=None)
    unit.read_string(text)
    return unit["Service"]


def test_a_systemd_unit_and_a_launchd_agent_start_the_same_command(cli, folder, monkeypatch):
    monkeypatch.setenv("SOME_SECRET", "not-for-a-file")
    monkeypatch.chdir(folder)
    systemd, launchd = (cli("serve", "--port=9000", "--print", m) for m in ("systemd", "launchd"))
    service, agent = read_unit(systemd.stdout), plistlib.loads(launchd.stdout.encode())
    command = agent["ProgramArguments"]
    assert [command[0], *command[-3:]] == [sys.executable, "serve", str(folder), "--port=9000"]
    assert shlex.split(service["ExecStart"]) == [
        word.replace("%", "%%").replace("$", "$$") for word in command
    ]
    assert (service["KillMode"], agent["AbandonProcessGroup"]) == ("process", True)
    assert f"systemctl --user enable --now {agent['Label']}" in systemd.stderr
    assert f"LaunchAgents/{agent['Label']}.plist" in launchd.stderr
    assert "not-for-a-file" not in systemd.stdout + launchd.stdout


def test_a_folder_that_is_missing_or_misplaced(cli, folder):
    assert "is not a folder" in cli("serve", folder / "absent", exits=2).stderr
    assert "first" in cli("serve", "--debug", folder, exits=2).stderr
    assert "one folder" in cli("serve", folder, f"--notebook-dir={folder.parent}", exits=2).stderr


def test_the_printed_command_shares_a_schedule_with_another_server(
    make_server, terminal_of, cli, folder
):
    other = terminal_of(make_server(root=folder))
    agent = plistlib.loads(cli("serve", "--print", "launchd").stdout.encode())
    served = make_server(root=folder, command=agent["ProgramArguments"])
    served.env = agent["EnvironmentVariables"] | {"HOME": str(served.home)}
    served.set_clock(START)
    other.launch()
    served.start().notebook(LOG_START)
    eventually(other.answers)
    eventually(lambda: not other.call("status")["stopsWithServer"])
    served.apply(trigger=cron("* * * * *"))

    def all_succeed(count):
        eventually(lambda: [each["status"] for each in served.history()] == ["succeeded"] * count)

    for minute in (1, 2):
        served.set_clock(START + minute * MINUTE)
        other.call("due")
        all_succeed(minute)
    other.stop()

    # The slot falls due while the store is locked, and the server answers meanwhile.
    with closing(sqlite3.connect(served.store_path, timeout=60)) as store:
        store.execute("BEGIN EXCLUSIVE")
        served.set_clock(START + 3 * MINUTE)
        assert served.call("status")["health"] == "degraded"
        assert len(starts(folder)) == 2
    all_succeed(3)
    assert starts(folder) == [each["occurrenceId"] for each in served.history()]


def test_serving_a_subfolder_of_a_served_workspace_is_warned_of(make_server):
    outer = make_server().start()
    outer.call("status")
    command = [sys.executable, "-m", "jupyter_automation.cli", "serve"]
    inner = make_server(command=command, root=outer.root / "inner").start()
    assert f"Warning: This is inside {outer.root}, which" in inner.log_path.read_text()
