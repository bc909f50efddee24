"""`serve --install` and `--uninstall`, with stand-ins for the service managers."""

import os
import platform
import plistlib
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from jupyter_automation.cli.autostart import install
from jupyter_automation.runtime_files import live_servers
from tests.support.manifests import following, starting, step, write_workflow
from tests.support.notebooks import cron
from tests.support.rig import MINUTE, START
from tests.support.server import eventually, free_port, isolated_environment

# It records its arguments, knows whether a service is loaded, and fails once when told to.
STAND_IN = """#!/bin/sh
here=$(dirname "$0")
echo "$*" >> "$here/calls"
if [ -e "$here/fail" ] && echo "$*" | grep -qf "$here/fail"; then
  rm "$here/fail"; echo "It was refused." >&2; exit 1
fi
case "$*" in
  bootstrap*|/Create*) touch "$here/loaded" ;;
  bootout*|/Delete*) rm "$here/loaded" ;;
  "print gui/"*/*|"/Query /TN"*) test -e "$here/loaded" ;;
esac
"""
SYSTEMS = ["Linux", "Darwin", "Windows"]


class Laptop:
    def __init__(self, base):
        self.home, self.bin = base / "home", base / "bin"
        self.folder = base / 'my "100%" $HOME\'s %PATH% <données> \\ ;'
        for folder in (self.home, self.bin, self.folder):
            folder.mkdir()
        for program in ("systemctl", "launchctl", "schtasks"):
            (self.bin / program).write_text(STAND_IN)
            (self.bin / program).chmod(0o700)
        self._places = self.home, base / "config"

    def files(self, pattern="*"):
        found = (path for place in self._places for path in place.rglob(pattern))
        return sorted(filter(Path.is_file, found))

    def file(self, suffix):
        (path,) = self.files(f"jupyter-automation-*{suffix}")
        return path

    def calls(self):
        return (self.bin / "calls").read_text().splitlines()

    def fail_at(self, *words):
        (self.bin / "fail").write_text("\n".join(words))

    def unit(self):
        """The command and the variables, as systemd reads them."""
        command, variables = [], {}
        for line in self.file(".service").read_text().replace("%%", "%").splitlines():
            setting, _, value = line.partition("=")
            if setting == "ExecStart":
                command = shlex.split(value.replace("$$", "$"))
            elif setting == "Environment":
                variables.update([shlex.split(value)[0].split("=", 1)])
        return command, variables


@pytest.fixture
def laptop(tmp_path, monkeypatch):
    made = Laptop(tmp_path)
    for name, value in isolated_environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("HOME", str(made.home))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    monkeypatch.setenv("PATH", str(made.bin), prepend=os.pathsep)
    monkeypatch.setattr(install, "START_SECONDS", 0)
    monkeypatch.chdir(made.folder)
    return made


@pytest.fixture
def system(request, monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: request.param)
    return request.param


@pytest.mark.parametrize("system", SYSTEMS, indirect=True)
def test_installing_twice_and_uninstalling_twice(laptop, cli, system):
    cli("serve", "--install", "--port=9001")
    files, name = laptop.files(), laptop.file(".env").stem
    (laptop.bin / "calls").unlink()
    again = cli("serve", laptop.folder, "--port=9002", "--install")
    assert laptop.files() == files
    assert {path.stat().st_mode & 0o777 for path in files} == {0o600}
    written = laptop.file({"Linux": ".service", "Darwin": ".plist", "Windows": ".pyw"}[system])
    assert f"Wrote {written}:\n\n{written.read_text()}" in again.stdout
    assert ("9001" in again.stdout, "9002" in again.stdout) == (False, True)
    assert "has not started" in again.stderr

    laptop.folder.rename(laptop.folder.with_name("moved"))
    removed = cli("serve", laptop.folder, "--uninstall")
    assert [path for path in laptop.files() if path.suffix != ".log"] == []
    lines = (again.stdout + removed.stdout).splitlines()
    ran = [" ".join(shlex.split(line)[2:]) for line in lines if line.startswith("Ran: ")]
    assert ran == [c for c in laptop.calls() if not c.startswith(("--user show", "print", "/Q"))]
    unit, gui, task = f"{name}.service", f"gui/{os.getuid()}", f"/TN {name}"
    expected = {
        "Linux": [
            *("--user daemon-reload", f"--user enable {unit}", f"--user restart {unit}"),
            *(f"--user disable --now {unit}", "--user daemon-reload"),
        ],
        "Darwin": [
            *(f"bootout {gui}/{name}", f"enable {gui}/{name}", f"bootstrap {gui} {written}"),
            f"bootout {gui}/{name}",
        ],
        "Windows": [
            *(f"/End {task}", f"/Create {task} /XML {written.with_suffix('.xml')} /F"),
            *(f"/Run {task}", f"/End {task}", f"/Delete {task} /F"),
        ],
    }
    assert ran == expected[system]
    assert "No service is installed" in cli("serve", laptop.folder, "--uninstall").stdout


@pytest.mark.parametrize("system", SYSTEMS, indirect=True)
def test_a_failure_leaves_things_as_they_were(laptop, cli, system):
    laptop.fail_at("show", "print", "/Query")
    assert "Nothing was changed" in cli("serve", "--install", exits=1).stderr
    assert laptop.files() == []

    laptop.fail_at("restart", "bootstrap", "/Run")
    assert "It was refused." in cli("serve", "--install", exits=1).stderr
    assert {path.suffix for path in laptop.files()} <= {".env", ".log"}
    assert not (laptop.bin / "loaded").exists()

    cli("serve", "--install", "--port=9001")
    before = {path: path.read_bytes() for path in laptop.files()}
    laptop.fail_at("restart", "bootstrap", "/Run")
    cli("serve", "--install", "--port=9002", exits=1)
    assert {path: path.read_bytes() for path in laptop.files()} == before
    assert laptop.calls()[-1].startswith(("--user restart", "bootstrap", "/Run"))


def test_each_folder_has_a_service_of_its_own(laptop, cli, tmp_path):
    (tmp_path / "link").symlink_to(laptop.folder)
    for folder in (laptop.folder, tmp_path / "link", laptop.home):
        cli("serve", folder, "--install")
    assert len(laptop.files("*.service")) == 2
    cli("serve", laptop.home, "--uninstall")
    assert str(laptop.folder) in laptop.unit()[0]


def test_what_is_refused(laptop, cli, monkeypatch):
    def refusal(*arguments, exits=2):
        output = cli("serve", "--install", *arguments, exits=exits).output
        assert ("hunter2" in output, laptop.files()) == (False, [])
        return output

    assert "only one" in refusal("--uninstall")
    assert "secret" in refusal("--IdentityProvider.token=hunter2")
    assert "secret" in refusal("--AutomationApp.store_url", "postgresql://h/db?password=hunter2")
    assert "secret" in refusal("--AutomationApp.channels", "a=x://a", "--debug")
    assert "secret" in refusal("--gateway-url=https://ada:hunter2@h")
    assert "cannot hold" in refusal("--ServerApp.base_url=\x1b")
    assert "absent.env cannot be read" in refusal("--env-file=absent.env")
    monkeypatch.setenv("PATH", str(laptop.home))
    assert "systemctl cannot be run" in refusal(exits=1)
    monkeypatch.setenv("JUPYTERHUB_API_URL", "http://127.0.0.1:1/hub/api")
    assert "JupyterHub starts and stops" in refusal()


def test_a_store_url_is_neither_copied_nor_forgotten(laptop, cli, monkeypatch):
    url = "postgresql://ada:hunter2@127.0.0.1:1/db"
    monkeypatch.setenv("JUPYTER_AUTOMATION_STORE_URL", url)
    refused = cli("serve", "--install", exits=2).output
    variables = laptop.file(".env")
    assert (str(variables) in refused, laptop.files()) == (True, [variables])
    variables.write_text(f"JUPYTER_AUTOMATION_STORE_URL='{url}'\n")
    variables.chmod(0o644)
    installed = cli("serve", "--install").output
    assert "Give it mode 600" in installed
    assert "hunter2" not in refused + installed + laptop.file(".service").read_text()
    cli("serve", "--uninstall")
    assert laptop.files() == [variables]


def test_relative_paths_are_kept_whole(laptop, cli, monkeypatch):
    monkeypatch.setenv("JUPYTER_PATH", "shared")
    cli("serve", "--install", "--config=my.py", "--certfile", "my.pem", "--ip=localhost")
    command, variables = laptop.unit()
    here = laptop.folder
    assert command[6:-1] == [
        f"--config={here}/my.py",
        "--certfile",
        f"{here}/my.pem",
        "--ip=localhost",
    ]
    assert variables["JUPYTER_PATH"] == f"{here}/shared"


@pytest.mark.parametrize("environment", ["100% café", "Ada's $env"])
def test_systemd_accepts_the_unit(laptop, cli, monkeypatch, tmp_path, environment):
    (python := tmp_path / environment).symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", str(python))
    cli("serve", "--install")
    verified = subprocess.run(
        ["systemd-analyze", "--user", "verify", laptop.file(".service")],
        env=os.environ | {"XDG_RUNTIME_DIR": str(laptop.home)},
        capture_output=True,
        text=True,
    )
    assert (verified.returncode, "jupyter-automation" in verified.stderr) == (0, False), verified
    assert {str(python), str(laptop.folder)} <= set(laptop.unit()[0])


@pytest.mark.parametrize("system", ["Darwin"], indirect=True)
def test_the_agent_leaves_runs_alone_and_restarts_slowly(laptop, cli, system):
    cli("serve", "--install")
    agent = plistlib.loads(laptop.file(".plist").read_bytes())
    assert agent["ProgramArguments"][-2:] == [
        str(laptop.folder),
        f"--env-file={laptop.file('.env')}",
    ]
    assert [agent[k] for k in ("AbandonProcessGroup", "KeepAlive", "ThrottleInterval")] == [
        1,
        1,
        30,
    ]


def test_the_units_command_runs_a_schedule_with_the_users_secret(
    laptop, cli, make_server, monkeypatch
):
    secret = 'a "b" ${HOME} #é'
    lab = make_server(root=laptop.folder, env={"WAREHOUSE": "hunter2", "LAKE": "hunter2"}).start()
    lab.set_clock(START)
    lab.notebook("open('seen', 'w', encoding='utf-8').write(password)")
    lab.apply(trigger=cron("* * * * *"), secretInputs={"password": "WAREHOUSE"})
    only = step("only", notebook="job.ipynb", secretInputs={"password": "LAKE"})
    lab.call("publish_workflow", path=write_workflow(lab.root, only))
    lab.call("apply", definition=starting("flow"))
    (lab.root / "own.env").write_text("export OWN_TOKEN=a-long-secret\n")
    own = {"secretInputs": {"password": "OWN_TOKEN"}}
    lab.apply("own", envFile="own.env", **own)
    below = step("only", notebook="../job.ipynb", envFile="../own.env", **own)
    lab.call("apply", definition=following(f"in/{write_workflow(lab.root / 'in', below)}", "step"))
    monkeypatch.setenv("OWN_TOKEN", "hunter2")
    monkeypatch.setenv("MODEL_API_KEY", "hunter2")
    told = cli("serve", "--install").output
    assert "need these, which the service lacks: LAKE, WAREHOUSE." in told
    assert ("MODEL_API_KEY" in told, "has this folder too" in told) == (True, True)
    assert "hunter2" not in told and "OWN_TOKEN" not in told
    laptop.file(".env").write_text(f"WAREHOUSE='{secret}'\nLAKE=x\n", encoding="utf-8")
    assert "need these" not in cli("serve", "--install").output
    lab.stop()

    command, variables = laptop.unit()
    service = make_server(root=laptop.folder, command=command)
    service.env = variables | {"HOME": str(laptop.home)}
    assert not service.start().call("status")["stopsWithServer"]
    service.set_clock(START + MINUTE)
    service.call("due")
    eventually(lambda: [each["status"] for each in service.history()] == ["succeeded"])
    assert (laptop.folder / "seen").read_text(encoding="utf-8") == secret


@pytest.mark.parametrize("system", ["Windows"], indirect=True)
def test_the_task_has_no_limits_and_its_script_serves(laptop, cli, system, monkeypatch):
    started, real_wait = [], install._new_server_appears

    def start_then_wait(*arguments):
        action = ElementTree.parse(laptop.file(".xml")).find(".//{*}Exec")
        command = shlex.split(" ".join(part.text for part in action))
        started.append(subprocess.Popen(command, env={"HOME": str(laptop.home)}, cwd="/"))
        return real_wait(*arguments)

    monkeypatch.setattr(install, "_new_server_appears", start_then_wait)
    monkeypatch.setattr(install, "START_SECONDS", 90)
    try:
        told = cli("serve", "--install", "--allow-root", "--ip=127.0.0.1", f"--port={free_port()}")
        assert "The service is running" in told.stdout
        assert "No server said" not in told.stderr
        (card,) = live_servers()
        assert (card["root"], card["is_unattended"]) == (str(laptop.folder), True)
    finally:
        for process in started:
            process.terminate()
            process.wait(60)
    assert "Running the schedules" in laptop.file(".log").read_text()
    settings = ElementTree.parse(laptop.file(".xml")).find("{*}Settings")
    names = "ExecutionTimeLimit", "StopIfGoingOnBatteries", "DisallowStartIfOnBatteries"
    assert [settings.findtext("{*}" + name) for name in names] == ["PT0S", "false", "false"]


def test_printing_keeps_an_option_with_a_secret_and_warns(cli, tmp_path):
    done = cli("serve", tmp_path, "--print", "systemd", "--IdentityProvider.token=abc")
    assert "--IdentityProvider.token=abc" in done.stdout
    assert "may hold a secret" in done.stderr
