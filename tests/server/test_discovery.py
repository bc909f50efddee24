"""The client finds its own server, and says so when there is none."""

import json
import sys

import httpx
import pytest
from jupyter_client import BlockingKernelClient
from jupyter_server.auth import passwd

import jupyter_automation as ja
from tests.support.notebooks import declaration
from tests.support.server import Server, eventually, free_port

WHERE = "import json, jupyter_automation as ja; print(json.dumps(ja.connect().status().workspace))"
LOGINS = {
    "token": {},
    "password": {
        "token": "",
        "config": f"c.PasswordIdentityProvider.hashed_password = {passwd('secret', 'sha256')!r}",
    },
    "base-url": {"base_url": "/user/lab/"},
}


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    """One user's three servers, so that finding just any of them is not enough."""
    home = tmp_path_factory.mktemp("discovery")
    roots = {"token": home / "a", "password": home / "a" / "inner", "base-url": home / "b"}
    started = {name: Server(home, root=roots[name], **LOGINS[name]).launch() for name in LOGINS}
    for server in started.values():
        eventually(server.answers)
    eventually(lambda: len([*home.glob("runtime/automation-*.json")]) == len(started))
    browser = started["password"].http
    browser.get(login := f"{started['password'].url}login")
    browser.headers["X-XSRFToken"] = browser.cookies["_xsrf"]
    browser.post(login, data={"password": "secret"})
    yield started
    for server in started.values():
        server.stop()


def printed_in_a_kernel_of(server, source):
    kernel_id = server.http.post(f"{server.url}api/kernels").json()["id"]
    kernel, texts = BlockingKernelClient(), []
    kernel.load_connection_file(server.home / "runtime" / f"kernel-{kernel_id}.json")
    kernel.start_channels(hb=False)  # The heartbeat takes a start of over a second for a death.
    try:
        kernel.wait_for_ready(90)
        reply = kernel.execute_interactive(
            source, timeout=90, output_hook=lambda m: texts.append(m["content"].get("text", ""))
        )
        assert reply["content"]["status"] == "ok", reply["content"]
    finally:
        kernel.stop_channels()
        server.http.delete(f"{server.url}api/kernels/{kernel_id}")
    return "".join(texts)


@pytest.mark.parametrize("login", LOGINS)
def test_a_kernel_finds_the_server_that_started_it(servers, login):
    elsewhere = servers["token" if login == "base-url" else "base-url"].root
    source = f"import os; os.chdir({str(elsewhere)!r})\n{WHERE}"
    assert json.loads(printed_in_a_kernel_of(servers[login], source)) == str(servers[login].root)


@pytest.mark.parametrize("login", LOGINS)
def test_a_terminal_finds_the_nearest_server_around_it(servers, login, terminal_of, monkeypatch):
    server = terminal_of(servers[login])
    (server.root / "deeper").mkdir()
    monkeypatch.chdir("deeper")
    monkeypatch.setenv("ALL_PROXY", f"http://127.0.0.1:{free_port()}")
    with ja.connect() as client:
        assert client.status().workspace == str(server.root)


def test_outside_several_workspaces_it_does_not_guess(servers, terminal_of, monkeypatch):
    monkeypatch.chdir(terminal_of(servers["token"]).home)
    with pytest.raises(ja.AutomationError, match="Several servers") as refused:
        ja.connect()
    assert all(str(server.root) in refused.value.message for server in servers.values())


@pytest.mark.parametrize("page", ["", "lab", "lab/tree/a.ipynb", "tree"])
def test_an_address_as_jupyter_shows_it(servers, page):
    server = servers["base-url"]
    for arguments in [(server.url + page, server.token), (f"{server.url}{page}?token=test-token",)]:
        with ja.connect(*arguments) as client:
            assert client.status().workspace == str(server.root)
            assert server.token not in repr(client)


def test_an_address_from_the_environment(servers, monkeypatch):
    server = servers["base-url"]
    monkeypatch.setenv("JUPYTER_AUTOMATION_URL", server.url)
    monkeypatch.setenv("JUPYTER_AUTOMATION_TOKEN", server.token)
    server.notebook("1", path="far/away.ipynb")
    assert ja.schedule("far/away.ipynb").get().target.path == "far/away.ipynb"


def test_a_wrong_address_or_token_is_named(servers):
    server = servers["base-url"]
    for url, token, code, words in [
        (server.url, "wrong", "forbidden", "token"),
        (server.url, "töken", "invalid_request", "Copy it again"),
        (server.url.removesuffix("user/lab/"), server.token, "server_unavailable", "Check the URL"),
        (f"http://127.0.0.1:{free_port()}", "", "server_unavailable", "does not answer"),
        (f"127.0.0.1:{server.port}", "", "invalid_request", "http://host:port"),
    ]:
        with pytest.raises(ja.AutomationError, match=words) as refused:
            ja.connect(url, token).status()
        assert refused.value.code == code


def test_a_lost_reply_is_asked_for_again_and_repeats_nothing(servers, terminal_of):
    server, lost = terminal_of(servers["token"]), []
    server.notebook("1")
    server.apply()

    def lose_the_first(response):
        if not lost:
            lost.append(response.read())
            raise httpx.ReadError("The line dropped.")

    with ja.connect() as client:
        client._transport._http.event_hooks["response"].append(lose_the_first)
        ran = client.run("job", wait_seconds=90).occurrence
    assert json.loads(lost[0])["data"]["occurrence"]["occurrenceId"] == ran.occurrence_id
    assert len(server.history()) == 1


def test_a_client_follows_a_restart_and_says_when_there_is_no_server(make_server, terminal_of, cli):
    server = terminal_of(make_server().start())
    server.call("status")
    with ja.connect() as client:
        server.kill()
        for attempt in (client.status, ja.connect):
            with pytest.raises(ja.AutomationError, match="jupyter automation serve") as refused:
                attempt()
            assert refused.value.code == "server_unavailable"
        assert "jupyter automation serve" in cli("list", exits=5).stderr
        server.start().call("status")
        assert client.status().workspace == str(server.root)
    done = server.shell(sys.executable, "-c", WHERE, cwd=server.home)
    assert json.loads(done.stdout) == str(server.root)


def test_a_second_clone_is_not_answered_for_by_the_first(here, cli, tmp_path, monkeypatch):
    text = json.dumps(declaration("cloned"))
    for folder in (here.root, tmp_path):
        (folder / "job.yaml").write_text(text)
    assert cli("validate", "job.yaml").stderr == ""
    elsewhere = cli("validate", tmp_path / "job.yaml")
    assert f"job.yaml is outside {here.root}" in elsewhere.stderr

    monkeypatch.chdir(tmp_path)  # It has the declaration, but not its notebook.
    for command in ("validate", "preview"):
        assert f"another workspace, {here.root}" in cli(command, "job.yaml", exits=2).stderr
    # Declarations that are kept apart from their workspace can be applied, as they always could.
    assert f"job.yaml is outside {here.root}" in cli("apply", "job.yaml").stderr
    with pytest.warns(UserWarning, match=f"is outside {here.root}") as warned:
        assert ja.apply("job.yaml").key == "cloned"
    assert "job.yaml" in str(warned[-1].message)

    told = f"The current folder is outside {here.root}"
    for words in (["validate", "-"], ["validate", here.root / "job.yaml"], ["list"], ["doctor"]):
        assert told in cli(*words, input=text, exits=None).stderr
    with pytest.warns(UserWarning, match=told):
        assert ja.connect().validate(definition_yaml=text).valid
    chosen = cli("validate", "job.yaml", "--url", here.url, "--token", here.token)
    assert chosen.stderr == ""
