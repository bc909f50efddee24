"""Each way to run a notebook. `run(name)` returns when the executed notebook is stored."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path
from queue import Empty

import zmq
from jupyter_client.blocking.client import BlockingKernelClient

from jupyter_automation.engine.executors.local import KERNEL
from jupyter_automation.forking.forked import ForkedProcess
from jupyter_automation.forking.pool import ForkPool
from tests.support.notebooks import cron, write_notebook
from tests.support.server import Server, isolated_environment

from .workloads import NOTEBOOKS

PEERS = Path(__file__).parents[1] / ".bench" / "peers"
RELEASE, RELEASE_COMMIT = PEERS.with_name("release"), "3b6ab27"
PEER_PACKAGES = ["jupyter-scheduler", "papermill", "apscheduler<4", "pandas", "matplotlib"]


def install_peers() -> None:
    """Apart from us, since jupyter-scheduler pins old libraries. pip compiles the bytecode."""
    if not (PEERS / "bin" / "papermill").exists():
        subprocess.run([sys.executable, "-m", "venv", PEERS], check=True)
        pip = [PEERS / "bin" / "pip", "install", "--quiet"]
        subprocess.run([*pip, "ipykernel", *PEER_PACKAGES], check=True)


def _peer_environment(home: Path) -> dict[str, str]:
    return isolated_environment(home) | {"PATH": f"{PEERS / 'bin'}:{os.environ['PATH']}"}


def _write_notebooks(root: Path) -> None:
    for name, cells in NOTEBOOKS.items():
        write_notebook(root / f"{name}.ipynb", *cells)


class PlainServer(Server):
    """On the real clock, with nothing of the tests' in it."""

    prelude = ""


class Ours:
    def __init__(self, home: Path, *options: str, **arguments: object) -> None:
        self.server = PlainServer(home, *options, **arguments).start()
        _write_notebooks(self.server.root)
        for name in NOTEBOOKS:
            self.server.apply(name, path=f"{name}.ipynb")

    def run(self, name: str) -> None:
        occurrence = self.server.run(name)
        assert occurrence["status"] == "succeeded", occurrence

    def schedule(self, name: str) -> None:
        self.server.apply(name, cron("* * * * *"), path=f"{name}.ipynb")

    def close(self) -> None:
        self.server.stop()


def first_release(home: Path) -> Ours:
    """In an environment of its own, with the same libraries for the notebooks."""
    if not (RELEASE / "bin" / "jupyter-automation").exists():
        subprocess.run([sys.executable, "-m", "venv", RELEASE], check=True)
        source = f"git+{Path(__file__).parents[1].as_uri()}@{RELEASE_COMMIT}"
        same = [f"{name}=={version(name)}" for name in ("ipykernel", "matplotlib", "pandas")]
        subprocess.run([RELEASE / "bin" / "pip", "install", "--quiet", source, *same], check=True)
    return Ours(home, command=[RELEASE / "bin" / "python", "-m", "jupyter_server"])


class JupyterScheduler:
    poll_seconds = 0.02

    def __init__(self, home: Path) -> None:
        command = [PEERS / "bin" / "python", "-m", "jupyter_server"]
        (home / "data").mkdir(parents=True)  # It cannot start without.
        self.server = PlainServer(home, command=command, env=_peer_environment(home)).start()
        _write_notebooks(self.server.root)

    def run(self, name: str) -> None:
        job = self._post("jobs", name)["job_id"]
        address = f"{self.server.url}scheduler/jobs/{job}"
        while (state := self.server.http.get(address).json())["status"] != "COMPLETED":
            assert state["status"] != "FAILED", state
            time.sleep(self.poll_seconds)

    def schedule(self, name: str) -> None:
        self._post("job_definitions", name, schedule="* * * * *", timezone="UTC")

    def _post(self, route: str, name: str, **fields: str) -> dict:
        body = {"input_uri": f"{name}.ipynb", "name": name, "runtime_environment_name": "peers"}
        reply = self.server.http.post(
            f"{self.server.url}scheduler/{route}",
            json=body | {"output_formats": ["ipynb"], **fields},
        )
        return reply.raise_for_status().json()

    def close(self) -> None:
        self.server.stop()


class Papermill:
    def __init__(self, home: Path) -> None:
        self._home = home
        _write_notebooks(home)

    def run(self, name: str) -> None:
        subprocess.run(
            [PEERS / "bin" / "papermill", f"{name}.ipynb", "out.ipynb", "--no-progress-bar"],
            cwd=self._home,
            env=_peer_environment(self._home),
            capture_output=True,
            check=True,
        )

    def close(self) -> None:
        """Each run was a process of its own."""


class Libraries:
    """nbclient and APScheduler, already imported."""

    def __init__(self, home: Path) -> None:
        self._home = home
        _write_notebooks(home)
        self._process = subprocess.Popen(
            [PEERS / "bin" / "python", "-P", Path(__file__).with_name("peer_process.py")],
            env=_peer_environment(home),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )

    def ask(self, *request: object) -> float:
        print(json.dumps(request), file=self._process.stdin, flush=True)
        return float(self._process.stdout.readline())

    def run(self, name: str) -> None:
        self.ask("run_notebook", str(self._home / f"{name}.ipynb"))

    def close(self) -> None:
        self._process.communicate()


class Floor:
    """A bare client and a forked kernel: no server, no store, no file, and SIGKILL at the end."""

    def __init__(self, home: Path) -> None:
        self._env = isolated_environment(home)
        self._pool = ForkPool(idle_seconds=3600)
        self._context = zmq.Context()
        self._context.setsockopt(zmq.RECONNECT_IVL, 2)

    def run(self, name: str) -> None:
        with tempfile.TemporaryDirectory() as scratch, open(os.devnull, "wb") as nowhere:
            client = BlockingKernelClient(
                context=self._context,
                transport="ipc",
                ip=f"{scratch}/k",
                connection_file=f"{scratch}/k.json",
            )
            client.write_connection_file()
            kernel = ForkedProcess(
                self._pool.address([sys.executable], self._env, KERNEL)["socket"],
                arguments=["-f", client.connection_file, "--HistoryManager.hist_file=:memory:"],
                cwd=scratch,
                env={},
                output=nowhere.fileno(),
            )
            with closing(kernel):
                client.start_channels(stdin=False, hb=False, control=False)
                _wait_for_output(client)
                for cell in NOTEBOOKS[name]:
                    reply = client.execute_interactive(
                        cell, allow_stdin=False, output_hook=lambda message: None
                    )
                    assert reply["content"]["status"] == "ok", reply
                kernel.send_signal(signal.SIGKILL)
                client.stop_channels()

    def close(self) -> None:
        self._pool.close()


def _wait_for_output(client: BlockingKernelClient) -> None:
    while True:
        client.kernel_info(reply=True)
        with suppress(Empty):
            client.get_iopub_msg(timeout=0.005)
            return
