"""The paths that other systems take: no fork, no process groups, no SIGKILL, no Unix sockets."""

import os
import signal
from pathlib import Path

import psutil
import pytest

from tests.support.manifests import calling, write_tool
from tests.support.notebooks import WAIT_FOR_GO, printed
from tests.support.server import eventually

NOT_POSIX = Path(__file__).parents[1] / "support" / "not_posix"
TRANSPORT = "import ipykernel; print(ipykernel.get_connection_info(unpack=True)['transport'])"
CHILD = "import subprocess; open('child', 'w').write(str(subprocess.Popen(['sleep', '600']).pid))"


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_notebooks_and_tools_run_are_cancelled_and_are_lost(make_server):
    server = make_server(env={"PYTHONPATH": str(NOT_POSIX)}).start()
    server.notebook(TRANSPORT)
    server.apply()
    done = server.run()
    assert (done["kernelStart"], printed(server.root / done["outputPath"])) == ("cold", "tcp\n")

    server.call("install_tool", path=write_tool(server.root))
    server.call("apply", definition=calling(server.root, "tool", inputs={"n": 1}))
    assert server.run("tool")["outputs"]["input"] == {"n": 1}

    server.notebook(CHILD, WAIT_FOR_GO)
    for status in ("cancelled", "outcome_unknown"):
        running = server.run(waitSeconds=0)
        eventually((server.root / "waiting").exists)
        (server.root / "waiting").unlink()
        if status == "cancelled":
            server.call("cancel", key="job", occurrenceId=running["occurrenceId"])
        else:
            (worker,) = psutil.Process(server.process.pid).children()
            worker.kill()
        assert server.ended(running)["status"] == status
        eventually(lambda: is_gone(int((server.root / "child").read_text())))
    assert server.call("status")["health"] == "ok"


@pytest.mark.parametrize("env", [{}, {"PYTHONPATH": str(NOT_POSIX)}], ids=["forked", "started"])
def test_ctrl_c_in_the_servers_terminal_does_not_reach_a_run(make_server, env):
    as_in_a_terminal = (
        "import os, signal\n"
        "os.setpgid(0, 0)\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)"
    )
    server = make_server(env=env, config=as_in_a_terminal).start()
    server.notebook(WAIT_FOR_GO, "print('finished')")
    server.apply()
    running = server.run(waitSeconds=0)
    eventually((server.root / "waiting").exists)

    os.killpg(server.process.pid, signal.SIGINT)
    server.process.wait(60)
    server.stop()

    (server.root / "go").touch()
    done = server.start().ended(running)
    assert done["status"] == "succeeded", done
    assert printed(server.root / done["outputPath"]) == "finished\n"
