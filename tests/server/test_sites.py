"""Servers that a site has configured: their kernels, their files, and what is not supported."""

import json
import sys
from pathlib import Path

import pytest

from tests.support import sandbox
from tests.support.model import calls, prompting, says
from tests.support.notebooks import declaration, install_kernel, printed, write_notebook

COMMAND = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
SHOW = (
    "import ipykernel, json, os\n"
    "folder = os.path.dirname(ipykernel.get_connection_file())\n"
    "print(json.dumps({**os.environ, 'connection': folder, 'cwd': os.getcwd()}))"
)


@pytest.fixture
def site(tmp_path):
    """Configuration that installs the sandbox, and logs each start of the kernel's interpreter."""
    folder = tmp_path / "site"
    (folder / "sandbox-1.dist-info").mkdir(parents=True)
    (folder / "sandbox-1.dist-info/METADATA").write_text("Name: sandbox\nVersion: 1\n")
    (folder / "sandbox-1.dist-info/entry_points.txt").write_text(
        "[jupyter_client.kernel_provisioners]\nsandbox = sandbox:Sandbox\n"
    )
    (folder / "sandbox.py").write_text(Path(sandbox.__file__).read_text())
    (tmp_path / "watch").mkdir()
    (tmp_path / "watch/sitecustomize.py").write_text(
        "import os\n"
        f"with open({str(tmp_path / 'entered')!r}, 'a') as log:\n"
        "    print('inside' if {'SANDBOX', 'JAIL'} & {*os.environ} else 'plain', file=log)"
    )
    env = {"PYTHONPATH": str(tmp_path / "watch"), "REGION": "eu", "ONCE": "${HOME}$$HOME"}
    install_kernel(tmp_path / "data", "python3", COMMAND, env=env)
    return (
        f"import os, sys\nsys.path.append({str(folder)!r})\n"
        f"os.environ['JUPYTER_PATH'] = {str(tmp_path / 'data')!r}\n"
    )


def shown(server, key="job"):
    done = server.run(key)
    assert done["status"] == "succeeded", done["summary"]
    return json.loads(printed(server.root / done["outputPath"]))


def entries_after_other_work(server):
    """Validating, the doctor, and listing a dead kernel's packages would each start Python."""
    server.call("validate", definition=declaration())
    assert server.call("doctor")["healthy"]
    server.notebook("import os\nos._exit(3)", path="dies.ipynb")
    server.apply("dies", path="dies.ipynb")
    assert server.run("dies")["reason"] == "kernel_died"
    assert list(server.home.glob("runtime/kernel-*")) == []
    return (server.home / "entered").read_text().split()


def test_provisioners_get_their_configuration(make_server, site, model, tmp_path):
    for name, config in {"named": {"queue": "gpu"}, "full": {"is_full": True}}.items():
        stanza = {"kernel_provisioner": {"provisioner_name": "sandbox", "config": config}}
        install_kernel(tmp_path / "data", name, COMMAND, metadata=stanza)
    stanza = {"kernel_provisioner": {"provisioner_name": "absent"}}
    install_kernel(tmp_path / "data", "absent", COMMAND, metadata=stanza)
    server = make_server(
        "--Sandbox.memory=4",
        config=f"{site}c.KernelProvisionerFactory.default_provisioner_name = 'sandbox'\n"
        "c.Sandbox.mounts.add('/data')",
        env=model.env,
    ).start()
    server.notebook(SHOW)
    server.apply(env={"PRICE": "$HOME"})
    server.apply("named", kernel="named", env={"REGION": "us"})
    server.apply("full", kernel="full")

    seen = shown(server)

    assert json.loads(seen["SANDBOX"]) == [4, ["/data"], "default", "eu"]
    assert (seen["PRICE"], seen["ONCE"]) == ("$HOME", f"{Path.home()}$HOME")
    assert seen["connection"] == str(tmp_path / "runtime")
    assert json.loads(shown(server, "named")["SANDBOX"]) == [4, ["/data"], "gpu", "us"]
    assert "could not be started: No sandbox is free" in server.run("full")["summary"]
    found = server.call("validate", definition=declaration(kernel="absent"))["diagnostics"]
    assert "provisioner that is not installed" in found[0]["message"]
    model.follow(calls(("run_python", {"code": "1"})), says("Done."))
    server.call("apply", definition=prompting("ask", tools=["run_python"]), prompt="Look.")
    assert server.run("ask")["status"] == "succeeded"
    assert entries_after_other_work(server) == ["inside"] * 3


def test_a_sites_kernel_managers_start_the_kernel(make_server, site):
    server = make_server(
        config=f"{site}c.ServerApp.kernel_manager_class = 'sandbox.AllKernels'\n"
        "c.MappingKernelManager.kernel_manager_class = 'sandbox.OneKernel'\n"
        "c.OneKernel.jail = 'small'\n"
        "c.ServerApp.terminals_enabled = False"
    ).start()
    server.notebook("1")
    server.notebook(SHOW, path="reports/job.ipynb")
    server.apply(path="reports/job.ipynb")

    seen = shown(server)

    assert (seen["JAIL"], seen["ADMITTED"], seen["REGION"]) == ("small", "reports", "eu")
    assert seen["cwd"] == str(server.root / "reports")
    assert "outside their sandbox" in server.request("install_tool", path="tool.yaml").text
    assert entries_after_other_work(server) == ["inside"] * 2


def test_configuration_that_cannot_reach_a_run_refuses_it(make_server, site):
    server = make_server(
        config=f"{site}c.Sandbox.hook = lambda: None",
        env={"JUPYTER_DEFAULT_PROVISIONER_NAME": "sandbox"},
    ).start()
    server.notebook("1")
    (found,) = server.call("validate", definition=declaration())["diagnostics"]
    assert (found["severity"], "into a module" in found["message"]) == ("error", True)


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("c.GatewayClient.url = 'http://127.0.0.1:{port}'", "kernel gateway"),
        (
            "c.ServerApp.contents_manager_class = "
            "'jupyter_server.services.contents.manager.AsyncContentsManager'",
            "does not keep notebooks as files",
        ),
    ],
    ids=["gateway", "contents"],
)
def test_what_is_not_supported_is_said_plainly(make_server, webhook, config, words):
    server = make_server(config=config.format(port=webhook.server_port)).start()
    server.notebook("1")
    checkup = server.call("doctor")
    assert (checkup["healthy"], words in json.dumps(checkup)) == (False, True)
    for action, params in [
        ("validate", {"definition": declaration()}),
        ("apply", {"definition": declaration()}),
        ("list_targets", {}),
        ("inspect_notebook", {"path": "job.ipynb"}),
        ("publish_workflow", {"path": "job.ipynb", "key": "job", "version": "1.0.0"}),
        ("publish_workflow", {"path": "workflow.yaml"}),
        ("install_tool", {"path": "tool.yaml"}),
        ("import_pack", {"path": "pack.yaml"}),
    ]:
        assert words in server.request(action, **params).text, action


@pytest.mark.parametrize("store", ["default", "postgresql"])
def test_the_workspace_is_what_the_file_browser_shows(make_server, tmp_path, store, request):
    url = request.getfixturevalue("postgres").new_store() if store != "default" else ""
    files = write_notebook(tmp_path / "files/visible.ipynb", "print(1)").parent
    plain = f"c.AutomationApp.store_url = {url!r}\n"
    config = f"{plain}c.FileContentsManager.root_dir = {str(files)!r}\n"
    server = make_server(config=plain).start()  # The root that every server had in 0.1.0.
    server.notebook("1")
    server.apply()
    server.stop()

    server = make_server(config=config).start()
    assert server.run()["status"] == "succeeded"
    (found,) = server.call("validate", definition=declaration(path="visible.ipynb"))["diagnostics"]
    assert f"The file browser shows {files}" in found["message"]
    now = server.call("get", key="job")
    server.call("remove", key="job", expectedActivationId=now["activationId"])
    server.stop()

    server = make_server(config=f"{config}c.MappingKernelManager.transport_encryption = 'auto'")
    server.start().apply(path="visible.ipynb")
    assert printed(files / server.run()["outputPath"]) == "1\n"
    assert server.cli("get", "job", cwd=files).returncode == 0
