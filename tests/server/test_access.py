"""Who may reach what."""

import json
import sys

import httpx
import pytest
from jupyter_server.auth import passwd

import jupyter_automation as ja
from jupyter_automation.model.operations import OPERATIONS
from tests.server.samples import by_call, by_route, params_for, refusal
from tests.support.notebooks import cron, declaration, install_kernel
from tests.support.rig import MINUTE, START
from tests.support.server import TOKEN, Server

FORBIDDEN = (403, "forbidden")
TRIGGER_TOKEN = "for-the-timer"
# It denies the pairs that are in a file, so that one server can play every policy.
AUTHORIZER = """
import json
from jupyter_server.auth import Authorizer
class ByFile(Authorizer):
    async def is_authorized(self, handler, user, action, resource):
        return [action, resource] not in json.loads(Path("denied.json").read_text())
c.ServerApp.authorizer_class = ByFile
"""


def deny(server, *pairs):
    (server.home / "denied.json").write_text(json.dumps(pairs))


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    server = Server(
        tmp_path_factory.mktemp("guarded"),
        f"--AutomationApp.trigger_token={TRIGGER_TOKEN}",
        "--AutomationApp.internal_timer=False",
        "--AutomationApp.kernel_start=cold",
        f"--PasswordIdentityProvider.hashed_password={passwd('secret', 'sha256')}",
        config=AUTHORIZER,
    )
    deny(server)
    server.set_clock(START)
    server.notebook("1")
    yield server.start()
    server.stop()


@pytest.fixture
def server(guarded):
    deny(guarded)
    return guarded


def visitor(server, **headers):
    return httpx.Client(base_url=server.http.base_url, headers=headers, trust_env=False, timeout=90)


def secret_of(server):
    (card,) = (server.home / "runtime").glob("automation-*.json")
    assert card.stat().st_mode & 0o777 == 0o600
    return json.loads(card.read_text())["secret"]


def every_way_in(http):
    for operation in OPERATIONS.values():
        yield operation.route, by_route(http, operation, params_for(operation))
        yield f"call {operation.name}", by_call(http, operation, params_for(operation))
    for path in ("openapi.json", "no/such/route", "", "status?token=wrong", "status?token=%ff"):
        yield path, http.get(path)


@pytest.mark.parametrize(
    "authorization",
    ["", "token wrong", "Bearer", "Automation", "Automation wrong", f"Automation {TOKEN}"],
)
def test_without_credentials_nothing_is_reachable(server, authorization):
    # With a matching XSRF pair, which anyone can make up, so that it is not what refuses.
    headers = {"Authorization": authorization, "Cookie": "_xsrf=00", "X-XSRFToken": "00"}
    with visitor(server, **headers) as http:
        assert {refusal(response) for _, response in every_way_in(http)} == {FORBIDDEN}
        for method in ("HEAD", "OPTIONS"):
            response = http.request(method, "status")
            assert (response.status_code < 500, response.content) == (True, b"")


def test_a_host_name_that_jupyter_refuses(server):
    assert refusal(server.http.get("status", headers={"Host": "elsewhere.test"})) == FORBIDDEN


def test_a_cookie_needs_its_xsrf_token(server, key):
    with visitor(server) as browser:
        browser.get(f"{server.url}login")
        xsrf = browser.cookies["_xsrf"]
        browser.post(f"{server.url}login", data={"password": "secret", "_xsrf": xsrf})
        assert browser.get("status").json()["ok"]
        for operation in OPERATIONS.values():
            assert refusal(by_call(browser, operation, params_for(operation))) == FORBIDDEN
            if operation.method != "GET":
                refused = by_route(browser, operation, params_for(operation))
                assert (refusal(refused), "xsrf" in refused.text.lower()) == (FORBIDDEN, True)
        browser.headers["X-XSRFToken"] = xsrf
        apply = OPERATIONS["apply"]
        params = params_for(apply) | {"definition": declaration(key)}
        assert by_route(browser, apply, params).json()["data"]["changed"]
        browser.headers["Origin"] = "http://elsewhere.test"
        assert refusal(by_route(browser, apply, params)) == FORBIDDEN


def test_the_trigger_token_opens_due_alone(server):
    with visitor(server, Authorization=f"Bearer {TRIGGER_TOKEN}") as http:
        opened = [way for way, response in every_way_in(http) if response.status_code != 403]
        assert opened == ["POST due"]
        assert refusal(http.post("due", json={"action": "status"})) == (400, "invalid_request")
        assert http.get(f"{server.url}api/contents").status_code == 403


def test_the_runtime_secret_opens_our_routes_alone(server):
    with visitor(server, Authorization=f"Automation {secret_of(server)}") as http:
        assert http.get("status").json()["ok"]
        assert http.get(f"{server.url}api/contents").status_code == 403
    assert secret_of(server) not in server.log_path.read_text()


@pytest.fixture
def tripwire(server):
    """A file that appears whenever the kernel `wired` has its interpreter started."""
    mark, site = server.home / "tripped", server.home / "site"
    site.mkdir(exist_ok=True)
    (site / "sitecustomize.py").write_text(f"open({str(mark)!r}, 'w').close()")
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    install_kernel(server.home / "data", "wired", argv, env={"PYTHONPATH": str(site)})
    mark.unlink(missing_ok=True)
    return mark


def what_would_run(server):
    active = server.call("list", status="active", limit=100)["automations"]
    status = server.call("status")
    last_runs = {each["revisionId"]: each["lastOccurrence"] for each in active}
    return last_runs, status["running"], status["queued"]


@pytest.mark.parametrize("resource", ["automations", "kernels"])
def test_whoever_is_denied_execute_can_run_nothing(server, key, tripwire, resource):
    server.set_clock(START)
    server.apply(f"{key}.overdue", cron("* * * * *"), kernel="wired")
    server.set_clock(START + MINUTE)
    before = what_would_run(server)
    with visitor(server, Authorization=f"Automation {secret_of(server)}") as local:
        ways = [(server.http, by_route), (server.http, by_call), (local, by_call)]
        for operation in OPERATIONS.values():
            for number, (http, send) in enumerate(ways):
                definition = declaration(f"{key}.{operation.name}.{number}", kernel="wired")
                subject = server.call("apply", definition=definition, paused=True)
                deny(server, ["execute", resource])
                response = send(http, operation, params_for(operation, subject, kernel="wired"))
                deny(server)
                assert (response.status_code == 403) == (operation.permission == "execute")
                assert response.status_code < 500
                assert server.history(subject["key"]) == []
                assert (what_would_run(server), tripwire.exists()) == (before, False), operation
    assert server.call("due") == {"queued": 1}
    ended = server.ended(*server.history(f"{key}.overdue"))
    assert (ended["status"], ended["kernelStart"]) == ("succeeded", "cold")
    assert tripwire.exists()
    overdue = server.call("get", key=f"{key}.overdue")
    server.call("remove", key=overdue["key"], expectedActivationId=overdue["activationId"])


@pytest.mark.parametrize("permission", ["read", "write"])
def test_the_authorizer_is_asked_about_each_operation(server, permission):
    deny(server, [permission, "automations"])
    refused = {
        name
        for name, operation in OPERATIONS.items()
        if by_call(server.http, operation, params_for(operation)).status_code == 403
    }
    assert refused == {name for name, each in OPERATIONS.items() if each.permission == permission}


def test_whoever_may_not_read_files_learns_nothing_of_notebooks(server):
    deny(server, ["read", "contents"])
    publishing = ("publish_workflow", "install_tool", "import_pack")
    for name in ("inspect_notebook", "validate", "preview", "apply", "compare", *publishing):
        response = by_call(server.http, OPERATIONS[name], params_for(OPERATIONS[name]))
        assert refusal(response) == FORBIDDEN


def test_the_client_does_not_repeat_a_forbidden_call(server, terminal_of):
    terminal_of(server)
    deny(server, ["execute", "kernels"])
    sent = []
    with ja.connect() as client, pytest.raises(ja.AutomationError, match="'execute' on kernels"):
        client._transport._http.event_hooks["request"].append(sent.append)
        client.due()
    assert len(sent) == 1


def test_under_a_hub_that_names_no_user_nothing_is_allowed(make_server):
    server = make_server(env={"JUPYTERHUB_API_URL": "http://127.0.0.1:1/hub/api"}).start()
    assert {refusal(response) for _, response in every_way_in(server.http)} == {FORBIDDEN}
    assert "JUPYTERHUB_USER" in server.request("status").text
    assert not server.store_path.exists()
