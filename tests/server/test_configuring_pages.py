"""The pages whose examples configure a server, or speak to it with curl."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
import yaml
from apprise import Apprise
from traitlets.config import Config

from tests.support.agent import Agent
from tests.support.manual import examples, run_command
from tests.support.notebooks import cron
from tests.support.rig import MINUTE, START
from tests.support.server import eventually


def curl(server, script, token):
    """The replies to a script, with the address of this server for the manual's."""
    if not shutil.which("curl"):
        pytest.skip("curl is not installed.")
    script = script.replace("127.0.0.1:8888", f"127.0.0.1:{server.port}")
    quiet = 'curl() { command curl -q --noproxy "*" --silent --write-out "\\n" "$@"; }'
    done = server.shell("bash", "-ec", f"TOKEN={token}\n{quiet}\n{script}")
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def channels_in(source):
    exec(source, {"c": (c := Config())})
    return c.AutomationApp.channels


def test_rest_and_monitoring(make_server):
    (config,) = examples("monitoring", "python")
    server = make_server(config=config.replace("/var/log/jupyter/", "")).start()
    server.notebook("1")
    server.apply("sales.daily")

    listed, ran, got = curl(server, *examples("rest", "sh"), server.token)

    assert [each["key"] for each in listed["data"]["automations"]] == ["sales.daily"]
    assert (
        got["data"]["lastOccurrence"]["occurrenceId"] == ran["data"]["occurrence"]["occurrenceId"]
    )
    assert ran["data"]["occurrence"]["status"] == "succeeded"
    done, refused = map(json.loads, examples("rest", "json")[0].splitlines())
    assert server.request("due").json() == done
    absent = server.request("get", key="absent").json()
    assert absent | {"error": absent["error"] | {"message": "…"}} == refused
    events = map(json.loads, (server.home / "events.jsonl").read_text().splitlines())
    assert [each["action"] for each in events] == ["apply", "run"]


def test_notifications(make_server, terminal_of, cli, webhook):
    (config,) = examples("notifications", "python")
    channels = channels_in(config)
    assert all(Apprise().add(url) for url in channels.values())
    for url in channels.values():
        config = config.replace(url, webhook.channels["hook"])
    server = terminal_of(make_server(config=config).start())
    server.notebook("open('data.csv')")
    server.apply(formats=["report"], **yaml.safe_load(*examples("notifications", "yaml")))

    run_command(*examples("notifications", "sh"), cli)
    server.run()
    eventually(lambda: len(webhook.received) == 2)
    (server.root / "data.csv").touch()
    server.run()
    eventually(lambda: len(webhook.received) == 4)

    failed, *after = webhook.received[1:]
    assert "FileNotFoundError" in failed["message"]
    assert "https://jupyter.example.org/" in failed["message"]
    assert sorted(len(each["attachments"]) for each in after) == [0, 1]


def test_configuration(make_server, cli):
    (config,) = examples("configuration", "python")
    assert all(Apprise().add(url) for url in channels_in(config).values())
    lab, services, knock = examples("configuration", "sh")
    timer = "--AutomationApp.internal_timer=False", "--AutomationApp.trigger_token=knock"
    server = make_server(*shlex.split(lab)[2:], *timer, config=config)
    server.set_clock(START)
    server.start().notebook("1")
    server.apply(trigger=cron("* * * * *"))
    server.set_clock(START + MINUTE)

    (reply,) = curl(server, knock, "knock")

    assert reply["data"] == {"queued": 1}
    assert server.ended(*server.history())["kernelStart"] == "cold"
    assert server.call("status")["maxConcurrentRuns"] == 8
    lines = services.replace("~/work", str(server.root)).splitlines()
    systemd, launchd = (run_command(line, cli) for line in lines)
    assert ("ExecStart=" in systemd, "ProgramArguments" in launchd) == (True, True)


def test_agents(make_server):
    read_only, _ = examples("agents", "python")[0].splitlines()
    server = make_server(config=read_only).start()
    server.call("status")
    desktop, jupyter_ai = map(json.loads, examples("agents", "json"))
    for entry in (*desktop["mcpServers"].values(), *jupyter_ai["mcp_servers"]):
        command, *folder = (
            word.replace("/home/me/work", str(server.root)) for word in entry["args"]
        )
        assert (Path(entry["command"]).name, command) == ("jupyter-automation", "mcp")
        with Agent(server.env, server.home if folder else server.root, *folder) as agent:
            assert agent.call("list")["automations"] == []
            assert agent.refusal("run", key="job") == "forbidden"
