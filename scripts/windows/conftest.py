"""Real Jupyter servers on Windows, each in a console of its own, as when a person starts one."""

import os
import subprocess
import sys
from itertools import count

import pytest

from jupyter_automation.engine.runs import cleanup
from jupyter_automation.exchange.folder import AttemptFolder
from tests.support.postgres import query
from tests.support.server import Server, eventually

assert sys.platform == "win32", "These tests are for Windows. Run: make windows"

PATIENCE_SECONDS = 300  # Wine takes long to start a process, above all on a busy machine.
# What the console does when someone presses Ctrl-C in it: it tells every process that it has.
_CTRL_C = """
import ctypes, sys
windows = ctypes.WinDLL("kernel32", use_last_error=True)
windows.FreeConsole()
assert windows.AttachConsole(int(sys.argv[1])), ctypes.WinError(ctypes.get_last_error())
windows.SetConsoleCtrlHandler(None, True)
assert windows.GenerateConsoleCtrlEvent(0, 0), ctypes.WinError(ctypes.get_last_error())
"""
_schemas = count()


class WindowsServer(Server):
    creation_flags = subprocess.CREATE_NO_WINDOW

    def start(self):
        eventually(self.launch().answers, PATIENCE_SECONDS)
        return self

    def run(self, key="job", **params):
        return super().run(key, **{"waitSeconds": PATIENCE_SECONDS, **params})

    def ended(self, occurrence, seconds=PATIENCE_SECONDS):
        return super().ended(occurrence, seconds)

    def await_waiting(self, folder=""):
        """Until the notebook in that folder has reached `WAIT_FOR_GO`."""
        eventually((self.root / folder / "waiting").exists, PATIENCE_SECONDS)

    def stop(self):
        """As the Task Manager ends it: at once, and without its children."""
        if self.process:
            self.process.kill()
            self.process.wait(60)
            self.http.close()

    def press_ctrl_c(self):
        subprocess.run([sys.executable, "-c", _CTRL_C, str(self.process.pid)], check=True)
        self.process.wait(90)
        self.http.close()

    def set_clock(self, time_ms):
        """In place, since the server may have the file open."""
        clock = self.home / "clock"
        if clock.exists():
            with clock.open("r+") as file:
                file.write(str(time_ms))
        else:
            super().set_clock(time_ms)

    def cli(self, *arguments):
        command = "from jupyter_automation.cli import main; main()"
        return self.shell(sys.executable, "-c", command, *arguments, stdin=subprocess.DEVNULL)


def _servers(home):
    servers = []

    def make(*options):
        servers.append(WindowsServer(home, *options, root=home / "Zoë's work"))
        return servers[-1].start()

    yield make
    for server in servers:
        server.stop()
    for processes in home.glob("data/**/attempts/*/*/processes.json"):
        cleanup.end_processes(AttemptFolder(processes.parent))


@pytest.fixture
def start_server(tmp_path):
    yield from _servers(tmp_path)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One for many tests, so each needs a key and a folder of its own."""
    for start in _servers(tmp_path_factory.mktemp("server")):
        yield start()


@pytest.fixture
def postgres_url():
    url, name = os.environ["TEST_POSTGRES"], f"store_{next(_schemas)}"
    query(url, f"CREATE SCHEMA {name}")
    return f"{url}?options=-csearch_path%3D{name}"
