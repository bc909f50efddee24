"""A real JupyterHub on loopback, with its proxy, our service and the idle culler."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

import httpx
import psutil
import pytest

from jupyter_automation.runtime_files import is_local

from .notebooks import write_notebook
from .server import Server, eventually, free_port, heed_interrupts, isolated_environment

PROXY = "configurable-http-proxy"
ADMIN_TOKEN = "token-of-the-test-itself"
LEAD_SECONDS = 3
CULL_SECONDS = 8
_CONFIG = """
import os, sys
from jupyter_automation.hub import configure

c.JupyterHub.bind_url = "http://127.0.0.1:{ports[0]}/site/"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{ports[1]}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{ports[2]}"
c.JupyterHub.authenticator_class = "dummy"
c.Authenticator.allow_all = True
c.Authenticator.admin_users = ["root"]
c.JupyterHub.spawner_class = "simple"
c.JupyterHub.allow_named_servers = True
c.JupyterHub.tornado_settings = {{"slow_spawn_timeout": 0}}
c.JupyterHub.services = [{{"name": "test", "api_token": {token!r}}}]
c.JupyterHub.load_roles = [{{"name": "admin", "services": ["test"]}}]
c.SimpleLocalProcessSpawner.home_dir_template = {home!r} + "/{{username}}"
c.Spawner.args = ["--allow-root", "--config=" + {home!r} + "/server_config.py"]
c.Spawner.http_timeout = c.Spawner.start_timeout = 180
c.Spawner.environment = {{
    "JUPYTERHUB_ACTIVITY_INTERVAL": "1",
    "JUPYTER_CONFIG_DIR": {home!r} + "/config",
}}

def in_a_folder_of_its_own(spawner):
    if os.path.exists(os.path.join({home!r}, spawner.user.name + ".broken")):
        raise RuntimeError("No <b>room</b> on any node")
    spawner.notebook_dir = os.path.join(spawner.home_dir, spawner.name or "work")
    os.makedirs(spawner.notebook_dir, exist_ok=True)

c.SimpleLocalProcessSpawner.pre_spawn_hook = in_a_folder_of_its_own
{before}
configure(c, url="http://127.0.0.1:{ports[3]}", lead_seconds={lead}, **{options!r})

service = c.JupyterHub.services[-1]
service["command"][1:4] = ["-c", '''
import pathlib, time
from jupyterhub.services.auth import HubOAuth
HubOAuth.instance(cache_max_age=1)
time.time_ns = lambda: int(pathlib.Path("clock").read_text()) * 1_000_000
import jupyter_automation.hub.__main__
''']
"""


def folder_of_version(major):
    """The Makefile installs the older hubs beside the environment's own."""
    folder = Path(sys.prefix, f"jupyterhub-{major}")
    if not folder.is_dir():
        pytest.skip(f"JupyterHub {major} is not installed. Run: make test")
    return folder


class Hub:
    """Its service and its users' servers share one movable clock. The culler goes by real time."""

    def __init__(self, home, now_ms, **options):
        if not shutil.which(PROXY):
            pytest.skip(f"JupyterHub's {PROXY} is not installed.")
        self.home, self.options, self.before = home, options, ""
        self._ports = [free_port() for _ in range(4)]
        self.url = f"http://127.0.0.1:{self._ports[0]}/site/"
        self.service_url = f"{self.url}services/automation/"
        self.api_url = f"http://127.0.0.1:{self._ports[1]}/site/hub/api/"
        self.api = self.client(ADMIN_TOKEN, self.api_url)
        self.log_path = home / "hub.log"
        self.env = isolated_environment(home) | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "NODE_PATH": "/usr/share/nodejs",  # Debian's proxy, under a Node that is not Debian's.
        }
        (home / "server_config.py").write_text(Server.prelude.format(path=str(home / "clock")))
        self.set_clock(now_ms)

    set_clock = Server.set_clock

    def start(self, config=""):
        base = _CONFIG.format(
            home=str(self.home),
            ports=self._ports,
            token=ADMIN_TOKEN,
            lead=LEAD_SECONDS,
            options=self.options,
            before=self.before,
        )
        (self.home / "jupyterhub_config.py").write_text(base + config)
        self.process = self._launch("jupyterhub", self.env)
        eventually(self._answers, 180)
        return self

    def stop(self):
        with suppress(psutil.NoSuchProcess):
            family = psutil.Process(self.process.pid).children(recursive=True)
            self.process.terminate()
            self.process.wait(120)
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    process.kill()

    def restart(self):
        self.stop()
        return self.start()

    def client(self, token, base_url):
        headers = {"Authorization": f"token {token}"} if token else {}
        return httpx.Client(base_url=base_url, headers=headers, timeout=120, trust_env=False)

    @contextmanager
    def culling(self):
        """Only for a while, so that a slow machine does not cull a server as it starts."""
        options = f"--timeout={CULL_SECONDS}", "--cull-every=1", f"--url={self.url}hub/api"
        env = self.env | {"JUPYTERHUB_API_TOKEN": ADMIN_TOKEN}
        culler = self._launch("jupyterhub_idle_culler", env, *options)
        try:
            yield
            assert culler.poll() is None
        finally:
            culler.kill()
            culler.wait()

    def page(self, token):
        return self.client(token, self.service_url).get("").text

    def service(self, token=ADMIN_TOKEN):
        return self.client(token, self.service_url)

    def rows(self, token=ADMIN_TOKEN):
        """The overview, by user or by user and server."""
        time.sleep(0.1)
        servers = self.service(token).get("api/overview").raise_for_status().json()["servers"]
        return {f"{row['user']}/{row['server']}".rstrip("/"): row for row in servers}

    def token_of(self, user):
        self.api.post(f"users/{user}")
        return self.api.post(f"users/{user}/tokens").json()["token"]

    def wakeups(self):
        """What the service has on disk."""
        found = {}
        for path in self.home.glob("jupyter-automation-wakeups/*.json"):
            with suppress(FileNotFoundError):
                wakeup = json.loads(path.read_text())
                found[tuple(wakeup["server"])] = wakeup["due_ms"]
        return found

    def _launch(self, module, env, *arguments):
        with self.log_path.open("ab") as log:
            command = [sys.executable, "-m", module, *arguments]
            return subprocess.Popen(
                command, cwd=self.home, env=env, stdout=log, stderr=log, preexec_fn=heed_interrupts
            )

    def _answers(self):
        assert self.process.poll() is None, self.log_path.read_text()
        with suppress(httpx.TransportError):
            return "scope" in self.api.get(f"{self.service_url}api/wakeup").text
        return False


class UserServer(Server):
    """One that the hub starts and stops, reached through the proxy with its user's token."""

    def __init__(self, hub, user, name=""):
        self.hub, self.user, self.id = hub, user, (user, name)
        self.token = hub.token_of(user)
        self.root = hub.home / user / (name or "work")
        self.url = f"{hub.url}user/{user}/{name}".rstrip("/") + "/"
        self.http = hub.client(self.token, f"{self.url}automation/api/v1/")
        self._path = f"users/{user}/servers/{name}"
        write_notebook(self.root / "job.ipynb", "1")

    def model(self):
        time.sleep(0.2)  # It is polled, and each answer costs the hub some work.
        user = self.hub.api.get(f"users/{self.user}?include_stopped_servers=1").json()
        return user.get("servers", {}).get(self.id[1], {"ready": False, "stopped": True})

    def is_ready(self):
        return self.model()["ready"]

    def is_stopped(self):
        return self.model()["stopped"]

    def start(self, **user_options):
        self.hub.api.post(self._path, json=user_options).raise_for_status()
        eventually(self.is_ready, 180)
        return self

    def stop(self, remove=False):
        self.hub.api.request("DELETE", self._path, json={"remove": remove})
        eventually(self.is_stopped)

    @property
    def env(self):
        return self.environment()

    def environment(self):
        """What its user could read in a terminal."""
        return psutil.Process(self.pid()).environ()

    def pid(self):
        (card,) = (
            card
            for path in (self.hub.home / self.user).glob("**/automation-*.json")
            if (card := json.loads(path.read_text()))["root"] == str(self.root) and is_local(card)
        )
        return card["process"]["pid"]

    def outlast_the_cull_timeout(self):
        def last_activity():
            model = self.model()
            assert model["ready"], "It was culled."
            return datetime.fromisoformat(model["last_activity"]).timestamp()

        first = last_activity()
        with self.hub.culling():
            eventually(lambda: last_activity() > first + CULL_SECONDS + 4)
