"""A held kernel through Jupyter's own routes."""

import json
import os
import uuid
from contextlib import closing

import httpx
import pytest
import websocket

from tests.support.notebooks import LOG_START, printed, starts
from tests.support.server import TOKEN, eventually

SLOW = f"{LOG_START}\ndef half(n):\n    return 1 / n\ntotal = 41"
CULLING = "--MappingKernelManager.cull_idle_timeout=1", "--MappingKernelManager.cull_interval=1"


class Page:
    def __init__(self, server, kernel_id):
        address = f"{server.url.replace('http', 'ws')}api/kernels/{kernel_id}/channels"
        self._socket = websocket.create_connection(
            address, 60, header=[f"Authorization: token {TOKEN}"]
        )
        self.close = self._socket.close
        self._early = []

    def send(self, kind, channel="shell", **content):
        header = {
            "msg_id": str(uuid.uuid4()),
            "msg_type": kind,
            "session": "page",
            "version": "5.3",
        }
        parts = {"header": header, "parent_header": {}, "metadata": {}, "content": content}
        self._socket.send(json.dumps(parts | {"channel": channel}))

    def execute(self, code):
        self.send("execute_request", code=code, silent=False, allow_stdin=True)

    def next(self, kind, **wanted):
        """Channels overtake each other, so a prompt that comes early is kept."""
        if kind == "input_request" and self._early:
            return self._early.pop(0)
        while True:
            message = json.loads(self._socket.recv())
            if message["msg_type"] == kind and wanted.items() <= message["content"].items():
                return message["content"]
            if message["msg_type"] == "input_request":
                self._early.append(message["content"])


def hold(server, key="job"):
    server.notebook(SLOW, "half(0)")
    server.apply(key, policy={"holdOnFailure": "2h"})
    ids = {"key": key, "occurrenceId": server.run(key)["occurrenceId"]}
    return ids, server.call("attach_kernel", **ids)


def jupyter(server, method, route):
    return server.http.request(method, f"{server.url}api/{route}")


def test_it_is_debugged_and_outlives_pages_culling_and_the_server(make_server):
    server = make_server(*CULLING).start()
    ids, attached = hold(server)
    name = attached["kernelId"]
    (session,) = jupyter(server, "GET", "sessions").json()
    assert (session["path"], session["kernel"]["id"]) == (attached["path"], name)
    copy = jupyter(server, "GET", f"contents/{attached['path']}").json()["content"]
    assert [each["id"] for each in copy["cells"]].index(attached["cellId"]) == 1
    assert httpx.get(f"{server.url}api/kernels/{name}", trust_env=False).status_code == 403

    with closing(Page(server, name)) as page:
        page.send("complete_request", code="tot", cursor_pos=3)
        assert "total" in page.next("complete_reply")["matches"]
        page.execute("%debug")
        for command in ("p ('n is', n)", "q"):
            page.next("input_request")
            page.send("input_reply", "stdin", value=command)
            if command != "q":
                assert page.next("stream", text="('n is', 0)\n")
        page.next("execute_reply")
        page.execute("import time; print('asleep', flush=True); time.sleep(600)")
        page.next("stream")
        assert jupyter(server, "POST", f"kernels/{name}/interrupt").is_success
        assert page.next("execute_reply")["ename"] == "KeyboardInterrupt"
    ordinary = jupyter(server, "POST", "kernels").json()["id"]
    eventually(lambda: jupyter(server, "GET", f"kernels/{ordinary}").status_code == 404)
    assert jupyter(server, "GET", f"kernels/{name}").is_success

    server.stop()
    (server.root / attached["path"]).unlink()
    assert server.start().call("attach_kernel", **ids)["kernelId"] == name
    assert (server.root / attached["path"]).exists()
    with closing(Page(server, name)) as page:
        page.execute("total += 1")
        page.next("execute_reply")
        server.notebook(SLOW, "print(total)")
        done = server.call("continue_occurrence", **ids, waitSeconds=60)["occurrence"]
        page.next("status", execution_state="dead")
    assert (printed(server.root / done["outputPath"]), len(starts(server.root))) == ("42\n", 1)
    assert (
        jupyter(server, "GET", "kernels").json() == jupyter(server, "GET", "sessions").json() == []
    )


@pytest.mark.parametrize(
    ("method", "route", "why"), [("DELETE", "", "shut down"), ("POST", "/restart", "restarted")]
)
def test_shutting_down_or_restarting_releases_it(server, key, method, route, why):
    ids, attached = hold(server, key)
    jupyter(server, method, f"kernels/{attached['kernelId']}{route}")
    assert why in eventually(lambda: server.ended(ids)["detail"]["released"])
    eventually(lambda: jupyter(server, "GET", "kernels").json() == [])
    error = server.request("attach_kernel", **ids).json()["error"]
    assert (error["code"], why in error["message"]) == ("not_found", True)


def test_a_kernel_that_ends_while_it_is_attached_is_not_found(server, key):
    server.notebook("1 / 0")
    server.apply(key, policy={"holdOnFailure": "2h"})
    ids = {"key": key, "occurrenceId": server.run(key)["occurrenceId"]}
    (note,) = server.home.glob(f"data/automation/attempts/*/{ids['occurrenceId']}-*/held.json")
    os.unlink(json.loads(note.read_text())["connection_file"])
    assert server.request("attach_kernel", **ids).json()["error"]["code"] == "not_found"
