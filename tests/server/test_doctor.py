"""`jupyter automation doctor` finds each fault, and gives a remedy with it."""

import sys

from tests.support.notebooks import every, install_kernel
from tests.support.server import eventually


def troubles(cli, exits):
    findings = cli("doctor", "--json", exits=exits)["data"]["findings"]
    assert all(each["remedy"] for each in findings if each["level"] != "ok"), findings
    return [
        f"{each['subject']} {each['level']}: {each['message']} {each['remedy']}"
        for each in findings
        if each["level"] != "ok"
    ]


def test_a_sound_installation(here, cli):
    rows = [line.split()[:2] for line in cli("doctor").stdout.splitlines()[1:]]
    subjects = ("server", "engine", "store", "kernels", "channels", "disk")
    assert {*map(tuple, rows)} == {(subject, "ok") for subject in subjects}


def test_each_fault_is_found(make_server, terminal_of, cli, tmp_path):
    left = make_server(root=tmp_path / "left behind").launch()
    server = make_server(config="c.AutomationApp.channels = {'chat': 'nonsense://secret'}")
    terminal_of(server.start()).notebook("1")
    eventually(left.answers)
    left.notebook("1")
    left.apply(trigger=every("1d"))
    assert server.call("status")["unservedWorkspaces"] == []
    left.stop()
    assert "left behind" not in server.http.post("agent/call", json={"action": "doctor"}).text
    server.apply()
    (server.root / "job.ipynb").unlink()
    (server.root / "automations").write_text("In the way.")
    launch = ["-m", "ipykernel_launcher", "-f", "{connection_file}"]
    install_kernel(tmp_path / "data", "deleted", [tmp_path / "env" / "bin" / "python", *launch])
    server.shell(sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare", check=True)
    install_kernel(tmp_path / "data", "bare", [tmp_path / "bare" / "bin" / "python", *launch])

    found = troubles(cli, exits=1)
    expected = [
        ("engine warning", f"jupyter automation serve '{left.root}'"),
        ("automations error", "job.ipynb"),
        ("kernels warning", "bare cannot import ipykernel"),
        ("kernels warning", "deleted"),
        ("channels error", "chat"),
        ("disk error", "cannot be written"),
    ]
    for trouble, (kind, words) in zip(found, expected, strict=True):
        assert (trouble.startswith(kind), words in trouble) == (True, True), trouble
    assert "secret" not in "".join(found)


def test_a_corrupt_store(make_server, terminal_of, cli):
    server = make_server()
    server.store_path.parent.mkdir(parents=True)
    server.store_path.write_text("Not a database. " * 100)
    terminal_of(server.start()).call("status")
    (trouble,) = troubles(cli, exits=1)
    assert (trouble.startswith("store error"), str(server.store_path) in trouble) == (True, True)
    assert cli("list", "--json", exits=5)["error"]["code"] == "store_unavailable"
    assert cli("status", "--json", exits=1)["data"]["health"] == "degraded"


def test_with_no_server_or_one_that_lacks_the_extension(make_server, terminal_of, cli, tmp_path):
    server = terminal_of(make_server(env={"JUPYTER_CONFIG_PATH": str(tmp_path / "config")}))
    (absent,) = troubles(cli, exits=1)
    assert "jupyter automation serve" in absent
    settings = server.home / "config" / "jupyter_server_config.json"
    settings.parent.mkdir(exist_ok=True)
    settings.write_text('{"ServerApp": {"jpserver_extensions": {"jupyter_automation": false}}}')
    server.start()
    _, disabled, without = troubles(cli, exits=1)
    assert "jupyter server extension enable jupyter_automation" in disabled
    assert server.url in without
