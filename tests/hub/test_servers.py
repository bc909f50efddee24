"""A server under a hub that has no wake-up service, or an older one. The hub is a stand-in."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from jupyter_automation import AutomationError
from jupyter_automation.hub.protocol import BRIEFING_VARIABLE, SERVICE_VARIABLE, write_briefing
from jupyter_automation.server.arrival import Arrival
from jupyter_automation.server.site import public_address
from tests.support.notebooks import cron
from tests.support.server import free_port


@pytest.fixture
def older_service():
    """As 0.1.0's, it refuses a report with any field but its two."""

    class Handler(BaseHTTPRequestHandler):
        def do_PUT(self):
            report = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            is_known = report.keys() == {"server", "dueAtMs"}
            service.taken += [report] * is_known
            self.send_response(200 if is_known else 400)
            self.end_headers()
            self.wfile.write(b'{"stayFromMs": null, "problem": null}')

        def log_message(self, *_):
            pass

    service = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    service.taken = []
    threading.Thread(target=service.serve_forever, args=[0.01]).start()
    yield service
    service.shutdown()
    service.server_close()


def test_a_server_reports_to_an_older_service(make_server, older_service):
    url = f"http://127.0.0.1:{older_service.server_port}/"
    env = {"JUPYTERHUB_API_URL": url, "JUPYTERHUB_USER": "ada", SERVICE_VARIABLE: url}
    env["JUPYTERHUB_API_TOKEN"] = "token-of-the-server"
    server = make_server(env=env, config="c.AutomationApp.limits = {'max_run': '1h'}").start()
    server.notebook("1")
    done = server.cli("schedule", "job.ipynb", "--every", "1d", "--start-within", "90m")
    assert done.returncode == 0, done
    automation, status = server.call("get", key="job"), server.call("status")
    assert automation["definition"]["automation"]["policy"]["startWithin"] == "90m"
    assert older_service.taken[-1] == {"server": "", "dueAtMs": automation["nextDueAtMs"]}
    assert (status["problems"], status["limits"]["maxRun"]) == ([], "1h")


async def test_schedules_that_nothing_would_wake_are_a_problem(make_rig):
    async def told():
        status, checkup = await rig.call("status"), await rig.call("doctor")
        return status["health"], [f["level"] for f in checkup["findings"] if f["subject"] == "hub"]

    rig = make_rig(is_under_hub=True)
    assert await told() == ("ok", ["warning"])
    await rig.apply(trigger=cron("0 9 * * *"))
    assert await told() == ("degraded", ["error"])


async def test_an_unreachable_executor_is_an_error_only_for_those_who_use_it(make_rig, monkeypatch):
    monkeypatch.setattr("jupyter_automation.engine.executors.dask.CONNECT_SECONDS", 0.1)
    rig = make_rig(executors={"big": f"tcp://127.0.0.1:{free_port()}"})
    assert (await rig.call("doctor"))["healthy"]
    await rig.apply(executor="big")
    assert not (await rig.call("doctor"))["healthy"]


@pytest.mark.parametrize(
    ("given", "variables", "expected"),
    [
        ("https://hub.test", {}, "https://hub.test/site/user/ada/"),
        ("https://hub.test/site/hub/", {}, "https://hub.test/site/user/ada/"),
        ("https://own.test/user/ada/", {}, "https://own.test/user/ada/"),
        (
            "",
            {"JUPYTERHUB_PUBLIC_URL": "https://a.test/site/user/ada/"},
            "https://a.test/site/user/ada/",
        ),
        (
            "",
            {BRIEFING_VARIABLE: write_briefing({"publicUrl": "http://b.test:81"})},
            "http://b.test:81/site/user/ada/",
        ),
        ("", {}, "/site/user/ada/"),
    ],
)
def test_a_link_never_names_the_spawners_port(monkeypatch, given, variables, expected):
    for name, value in {"JUPYTERHUB_API_URL": "http://127.0.0.1", **variables}.items():
        monkeypatch.setenv(name, value)
    server = SimpleNamespace(base_url="/site/user/ada/", connection_url="http://127.0.0.1:50000/")
    assert public_address(given, server) == expected


async def keys_in(rig):
    return [each["key"] for each in (await rig.call("list"))["automations"]]


@pytest.mark.parametrize("obstacle", ["other owners", "already has automations"])
async def test_a_store_that_cannot_be_moved_safely_stays_and_says_so(
    make_rig, postgres, tmp_path, obstacle
):
    (tmp_path / "automation").mkdir()
    sqlite = tmp_path / "automation" / "automation.sqlite"
    old, url = make_rig(store_url=f"sqlite:///{sqlite}"), postgres.new_store()
    new = make_rig(store_url=url)
    await old.apply()
    other = make_rig(store_url=old.store_url, owner="bob") if obstacle == "other owners" else new
    await other.apply("other")
    arrival = Arrival(new.context, sqlite, url, [])
    with pytest.raises(AutomationError, match=f"do not run.*{obstacle}"):
        await arrival.complete()
    assert (arrival.is_complete, await keys_in(old)) == (False, ["job"])
    assert "job" not in await keys_in(new)


async def test_a_renamed_user_takes_over_their_own_automations_and_no_others(make_rig, tmp_path):
    for owner in ("ada", "bob"):
        await make_rig(owner=owner).apply(f"of-{owner}")
    renamed = make_rig(owner="lovelace")
    for _ in range(2):
        await Arrival(renamed.context, renamed.store_path, "", ["ada"]).complete()
    assert await keys_in(renamed) == ["of-ada"]
