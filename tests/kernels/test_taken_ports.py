"""Between the choice of a kernel's ports and its start, another program may take one."""

import sys

import pytest

from tests.support.notebooks import LOG_START, install_kernel, starts

_UNLUCKY = """
import json, pathlib, socket, sys
from ipykernel.kernelapp import launch_new_instance

tries, port, times, connection_file = sys.argv[1:5]
with open(tries, "a") as file:
    file.write("x")
if len(pathlib.Path(tries).read_text()) <= int(times):
    number = json.loads(pathlib.Path(connection_file).read_text())[port]
    stranger = socket.create_server(("127.0.0.1", number))
launch_new_instance(["-f", connection_file])
"""


def install_unlucky_kernel(home, port, times):
    """Returns a file that gets an x at each start."""
    (script := home / "unlucky.py").write_text(_UNLUCKY)
    argv = [sys.executable, script, home / "tries", port, times, "{connection_file}"]
    install_kernel(home / "data", "unlucky", argv)
    return home / "tries"


@pytest.mark.parametrize("port", ["shell_port", "iopub_port"])
async def test_the_kernel_is_started_again(live, port):
    tries = install_unlucky_kernel(live.home, port, times=1)
    done = await live.run_cells(LOG_START, kernel="unlucky")
    assert (done["status"], tries.read_text()) == ("succeeded", "xx"), done
    assert starts(live.root) == [done["occurrenceId"]]


async def test_the_third_time_fails_the_run(live):
    tries = install_unlucky_kernel(live.home, "iopub_port", times=3)
    done = await live.run_cells(LOG_START, kernel="unlucky")
    assert (done["reason"], tries.read_text()) == ("kernel_died", "xxx"), done
    assert "Address already in use" in done["detail"]["logs"]
    assert starts(live.root) == []
