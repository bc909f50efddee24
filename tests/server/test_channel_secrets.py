"""A channel's URL is write-only: it is used here in every way, and then looked for everywhere."""

import json
import os
import pty
import re
import shutil
import sqlite3
import subprocess
import sys
from base64 import b64decode
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

from jupyter_automation.model.operations import OPERATIONS
from tests.server.samples import params_for
from tests.support import sandbox
from tests.support.mailbox import mail_server
from tests.support.model import calls, prompting, says
from tests.support.notebooks import WAIT_FOR_GO, with_request_id
from tests.support.server import eventually, free_port

MARK = "s3cr3t"  # In every secret part, so that a part of one, or another spelling, is found too.
CONFIG = """
import logging, sys
logging.basicConfig(level=logging.DEBUG)
c.EventLogger.handlers = [logging.FileHandler("events.jsonl")]
sys.path.append({site!r})
c.ServerApp.kernel_manager_class = "sandbox.AllKernels"
c.AutomationApp.agent_actions = {actions!r}
"""
SHOW_SURROUNDINGS = "import os, sys\nprint(os.environ, sys.argv)"


def test_no_url_is_in_any_reply_log_export_run_or_answer(make_server, model, webhook, tmp_path):
    (site := tmp_path / "site").mkdir()
    shutil.copy(sandbox.__file__, site)
    place, password = f"127.0.0.1:{webhook.server_port}", f"{MARK} p@ss/ö"
    hook = f"json://me:{MARK}-pass@{place}/{MARK}-path?-token={MARK}-query&+X-Key={MARK}-header"
    config = CONFIG.format(site=str(site), actions=list(OPERATIONS))
    server = make_server("--debug", config=config, env=model.env | {"HOOK": hook}).start()
    seen = []
    server.http.event_hooks["response"] = [lambda response: seen.append(response.read().decode())]

    def cli(*arguments, **options):
        done = server.cli(*arguments, **options)
        seen.append(done.stdout + done.stderr)
        return done

    # It is set in every way, and refused in every way.
    server.call("status")
    assert "variable HOOK holds this URL" in cli("set-channel", "hook", input=f"{hook}\n").stdout
    assert cli("set-channel", "dead", f"json://127.0.0.1:{free_port()}/{MARK}-x").returncode == 0
    assert cli("set-channel", hook, "swapped").returncode == 2
    request = with_request_id("set_channel", {"url": hook})
    for url, status in [(hook, 200), (hook, 200), (f"{hook}2", 409)]:
        assert server.http.put("channels/hook", json=request | {"url": url}).status_code == status
    for bad in (
        f"{MARK}://{MARK}",
        f"slack://{MARK}",
        f"mailto://{MARK}:{MARK}@",
        [hook],
        hook * 99,
    ):
        assert server.request("set_channel", name="bad", url=bad).status_code == 400
    assert server.request("set_channel", name="bad", uri=hook).status_code == 400
    assert server.http.put("channels/bad", content=f'{{"url": "{hook}"').status_code == 400

    # Messages are delivered and refused, by a mail server that quotes the password.
    server.notebook(SHOW_SURROUNDINGS, WAIT_FOR_GO, "1 / 0")
    with mail_server("another") as inbox:
        login = f"me:{quote(password, safe='')}@127.0.0.1:{inbox.port}"
        server.call("set_channel", name="mail", url=f"mailto://{login}?from=a@example.org")
        names = ("hook", "dead", "mail")
        notify = [{"when": "failed", "channel": name, "attach": "notebook"} for name in names]
        automation = server.apply(notify=notify, formats=["html"])
        tests = [server.call("test_channel", channel=name)["delivered"] for name in names]
        assert (tests, inbox.logins[0]) == ([True, False, False], ("me", password))
        occurrence = server.run(waitSeconds=0)
        eventually((server.root / "waiting").exists)
        handed_over = [f.read_text() for f in server.home.glob("data/*/attempts/*/*/*.json")]
        pickled = re.findall(r'"config": ?"([\w+/=]+)"', "".join(handed_over))
        assert pickled
        seen += [*handed_over, *(str(b64decode(each)) for each in pickled)]
        (server.root / "go").touch()
        eventually(lambda: len(webhook.received) == 2)
        eventually(
            lambda: sum(bool(c["problem"]) for c in server.call("list_channels")["channels"]) == 2
        )
    webhook.status = 500
    assert not server.call("test_channel", channel="hook")["delivered"]

    # A model asks, reads, and tries to change one, with its tool and with Python.
    removal = with_request_id("remove_channel", {"name": "spare"})
    server.call("set_channel", name="spare", url=hook)
    script = calls(
        ("jupyter_automation", {"action": "list_channels"}),
        ("jupyter_automation", {"action": "remove_channel", "params": removal}),
        (
            "run_python",
            {"code": "import jupyter_automation as ja\nja.connect().remove_channel('spare')"},
        ),
        ("run_python", {"code": SHOW_SURROUNDINGS}),
    )
    model.follow(script, says("Done."))
    prompt = prompting("asks", tools=["jupyter_automation", "run_python"])
    server.call("apply", definition=prompt, prompt="Look around.")
    assert server.run("asks")["status"] == "succeeded"
    listed, _, by_python, _ = model.tool_results()
    assert ("E-Mail" in listed, "No agent, workflow or run may" in by_python) == (True, True)
    server.call("remove_channel", name="spare")  # So it was still there.

    # Everything that can be read is read, by a person and by an agent.
    for operation in OPERATIONS.values():
        if operation.permission == "read":
            params = params_for(operation, automation, occurrence["occurrenceId"])
            for route in ("call", "agent/call"):
                server.http.post(route, json={"action": operation.name, "params": params})
    server.ended(occurrence)
    server.http.get(f"{server.url}metrics")
    assert "dead" in cli("list-channels").stdout
    assert "not getting through" in cli("doctor").stdout
    assert cli("export", "--pack", "exported").returncode == 0
    server.stop()

    with closing(sqlite3.connect(server.store_path)) as store:
        rows = [line for line in store.iterdump() if MARK in line]
    assert [line.split()[2] for line in rows] == ['"channels"'] * 3
    files = [f for f in server.home.rglob("*") if f.is_file() and MARK.encode() in f.read_bytes()]
    assert (files, server.store_path.stat().st_mode & 0o777) == ([server.store_path], 0o600)
    attached = b64decode(webhook.received[1]["attachments"][0]["base64"]).decode()
    seen += [json.dumps([model.requests, webhook.received]), attached]
    assert [each for each in seen if MARK in each] == []
    # What was searched is what it should be.
    assert ("JUPYTER_DATA_DIR" in attached, "DEBUG:" in server.log_path.read_text()) == (True, True)
    events = map(json.loads, (server.home / "events.jsonl").read_text().splitlines())
    assert ("remove_channel", "spare") in [(each["action"], each.get("name")) for each in events]


def test_the_command_asks_for_the_url_and_does_not_show_it(server, webhook):
    server.call("status")
    ours, theirs = pty.openpty()
    command = [Path(sys.executable).with_name("jupyter-automation"), "set-channel", "asked"]
    terminal = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    with subprocess.Popen(
        command, env=server.env, cwd=server.root, start_new_session=True, **terminal
    ) as asking:
        os.close(theirs)
        shown = b""
        while b"(not shown): " not in shown:
            shown += os.read(ours, 1000)
        os.write(ours, f"{webhook.channels['hook']}\n".encode())
        while b"JSON" not in shown:
            shown += os.read(ours, 1000)
    os.close(ours)
    assert (asking.returncode, b"hunter2" in shown) == (0, False)
    assert server.call("test_channel", channel="asked")["delivered"]
    server.call("remove_channel", name="asked")
    assert "URL is missing" in server.cli("set-channel", "asked", input="").stderr
