"""A real Jupyter server in a process of its own, on loopback, with folders of its own."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx

from .notebooks import declaration, with_request_id, write_notebook

TOKEN = "test-token"
# The clock is the number in a file, if there is that file.
_MOVABLE_CLOCK = """
from pathlib import Path
from jupyter_automation import AutomationApp
real_now_ms, clock_file = AutomationApp._now_ms, Path({path!r})
def now_ms(app):
    return int(clock_file.read_text()) if clock_file.exists() else real_now_ms(app)
AutomationApp._now_ms = now_ms
c.LabApp.news_url = None
c.LabApp.check_for_updates_class = "jupyterlab.NeverCheckForUpdate"
c.LabApp.extension_manager = "readonly"
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.03)
    return found


def heed_interrupts():
    """A test runner started in the background passes on an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def isolated_environment(home):
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("JUPYTER", "JPY_"))}
    return kept | {
        "JUPYTER_DATA_DIR": str(home / "data"),
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "IPYTHONDIR": str(home / "ipython"),
    }


class Server:
    """Servers with the same `home` share a store."""

    prelude = _MOVABLE_CLOCK
    creation_flags = 0  # Windows' own.

    def __init__(
        self,
        home,
        *options,
        config="",
        root=None,
        base_url="/",
        env=None,
        command=None,
        token=TOKEN,
    ):
        self.home, self.root = home, root or home / "workspace"
        self.root.mkdir(parents=True, exist_ok=True)
        self.faults = home / "faults"
        self.faults.mkdir(exist_ok=True)
        self.store_path = home / "data" / "automation" / "automation.sqlite"
        self.env = isolated_environment(home) | (env or {})
        self.token, self._base_url = token, base_url
        self._options, self._config = options, config
        self._command = command or [sys.executable, "-m", "jupyter_server"]
        self.process = None

    def with_fault_points(self):
        site = str(Path(__file__).with_name("site"))
        self.env |= {"PYTHONPATH": site, "TEST_FAULTS": str(self.faults)}
        return self

    def launch(self):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}{self._base_url}"
        self.log_path = self.home / f"server-{self.port}.log"
        config = self.home / f"config-{self.port}.py"
        config.write_text(self.prelude.format(path=str(self.home / "clock")) + self._config)
        with self.log_path.open("wb") as log:
            self.process = subprocess.Popen(
                [
                    *self._command,
                    f"--config={config}",
                    f"--ServerApp.root_dir={self.root}",
                    f"--ServerApp.base_url={self._base_url}",
                    f"--IdentityProvider.token={self.token}",
                    "--ip=127.0.0.1",
                    f"--port={self.port}",
                    "--ServerApp.port_retries=0",
                    "--allow-root",
                    "--no-browser",
                    *self._options,
                ],
                env=self.env,
                cwd=self.home,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                creationflags=self.creation_flags,
            )
        self.http = httpx.Client(
            base_url=f"{self.url}automation/api/v1/",
            headers={"Authorization": f"token {self.token}"} if self.token else {},
            timeout=310,
            trust_env=False,
        )
        return self

    def start(self):
        self.launch()
        eventually(self.answers)
        return self

    def answers(self):
        assert self.process.poll() is None, self.log_path.read_text()
        try:
            return self.http.get(f"{self.url}api").status_code == 200
        except httpx.TransportError:
            return False

    def stop(self, number=signal.SIGTERM):
        if self.process:
            self.process.send_signal(number)
            self.process.send_signal(signal.SIGCONT)
            self.process.wait(60)
            self.http.close()

    def kill(self):
        self.stop(signal.SIGKILL)

    def set_clock(self, time_ms):
        (self.home / "clock.new").write_text(str(time_ms))
        (self.home / "clock.new").replace(self.home / "clock")

    def notebook(self, *cells, path="job.ipynb", **options):
        return write_notebook(self.root / path, *cells, **options)

    def request(self, action, **params):
        return self.http.post(
            "call", json={"action": action, "params": with_request_id(action, params)}
        )

    def call(self, action, **params):
        reply = self.request(action, **params).json()
        assert reply["ok"], reply
        return reply["data"]

    def apply(self, *arguments, **fields):
        return self.call("apply", definition=declaration(*arguments, **fields))

    def run(self, key="job", **params):
        return self.call("run", key=key, **{"waitSeconds": 90, **params})["occurrence"]

    def history(self, key="job"):
        return self.call("occurrences", key=key, limit=100)["occurrences"][::-1]

    def ended(self, occurrence, seconds=90):
        ids = {"key": occurrence["key"], "occurrenceId": occurrence["occurrenceId"]}
        return self.call("occurrences", **ids, waitSeconds=seconds)["occurrences"][0]

    def python(self, source, cwd=None):
        """What a script prints as JSON, run as from the user's terminal."""
        done = self.shell(sys.executable, "-c", source, cwd=cwd)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def cli(self, *arguments, **options):
        return self.shell(
            Path(sys.executable).with_name("jupyter"), "automation", *arguments, **options
        )

    def shell(self, *command, cwd=None, **options):
        return subprocess.run(
            command, env=self.env, cwd=cwd or self.root, capture_output=True, text=True, **options
        )
