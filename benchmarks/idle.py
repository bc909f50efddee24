"""What the extension costs a server that has no automations."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import psutil

from .contestants import PlainServer
from .processes import MB, cpu_seconds, family
from .table import US, Row, interleaved, timed

WITHOUT = "without us"
IDLE_SECONDS = 60


def idle(home: Path, rounds: int) -> Iterator[Row]:
    switched_off = "c.ServerApp.jpserver_extensions = {'jupyter_automation': False}"
    servers = {
        US: PlainServer(home / "with"),
        WITHOUT: PlainServer(home / "without", config=switched_off),
    }

    def start_time(server: PlainServer) -> float:
        seconds = timed(server.start)
        server.stop()
        return seconds * 1000

    timers = {name: partial(start_time, server) for name, server in servers.items()}
    interleaved(timers, 1)
    starts = interleaved(timers, rounds * 2)
    yield Row("Start of a server with no automations", starts, "ms")

    pids = {name: server.start().process.pid for name, server in servers.items()}
    try:
        time.sleep(5)
        before = {name: cpu_seconds(pid) for name, pid in pids.items()}
        time.sleep(IDLE_SECONDS)
        used = {name: 1000 * (cpu_seconds(pid) - before[name]) for name, pid in pids.items()}
        memory = {name: psutil.Process(pid).memory_info().rss / MB for name, pid in pids.items()}
        helpers = len(family(pids[US])) - 1
        assert servers[US].request("status").is_success
        assert servers[WITHOUT].request("status").status_code == 404
    finally:
        for server in servers.values():
            server.stop()
    yield Row("Its memory", memory, "MB", note=f"with {helpers} helper processes")
    yield Row("Its processor time in an idle minute", used, "ms")
