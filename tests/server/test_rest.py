"""The OpenAPI document, and servers that start in unusual ways."""

import subprocess
import sys

import jsonschema
import openapi_spec_validator
import pytest

from jupyter_automation.model.operations import OPERATIONS
from tests.server.samples import by_route, params_for, refusal, stock
from tests.support.manifests import following, step, write_workflow
from tests.support.model import prompting
from tests.support.notebooks import LOG_START, cron, every, printed, starts
from tests.support.rig import MINUTE, START
from tests.support.server import eventually

CONDA_LIKE = """
from jupyter_client.kernelspec import KernelSpecManager
class Environments(KernelSpecManager):
    def get_kernel_spec(self, name):
        spec = super().get_kernel_spec("python3")
        spec.env = {"FOUND_AS": name}
        return spec
c.ServerApp.kernel_spec_manager_class = Environments
"""


@pytest.fixture(scope="module")
def server_env(model):
    return model.env


@pytest.fixture(scope="module")
def document(server):
    return server.http.get("openapi.json").json()


def test_the_document_is_valid_and_lists_every_route(document):
    openapi_spec_validator.validate(document, cls=openapi_spec_validator.OpenAPIV31SpecValidator)
    listed = {
        described["operationId"]: f"{method.upper()} {path[1:]}"
        for path, methods in document["paths"].items()
        for method, described in methods.items()
    }
    assert listed == {name: each.route for name, each in OPERATIONS.items()} | {
        "call": "POST call",
        "agent_call": "POST agent/call",
        "agent_actions": "GET agent/actions",
    }


@pytest.fixture(scope="module")
def ran(server):
    stock(server)
    return server.apply("ran"), server.run("ran")["occurrenceId"]


@pytest.mark.parametrize("operation", OPERATIONS.values(), ids=list(OPERATIONS))
def test_each_route_takes_and_answers_what_the_document_says(server, document, ran, key, operation):
    def check(value, described):
        schema = described["content"]["application/json"]["schema"]
        jsonschema.validate(value, schema | {"components": document["components"]})

    changes_it = operation.permission != "read" and operation.name != "cancel"
    subject, occurrence_id = ran
    if operation.name == "retry_occurrence" or "/kernel" in operation.path:
        server.notebook("1 / 0", path="fails.ipynb")
        subject = server.apply(key, path="fails.ipynb", policy={"holdOnFailure": "1m"})
        occurrence_id = server.run(key)["occurrenceId"]
    elif operation.name == "continue_conversation":
        subject = server.call("apply", definition=prompting(key), prompt="Hello")
        occurrence_id = server.run(key)["occurrenceId"]
    elif operation.name == "compare":
        occurrence_id = server.run("ran")["occurrenceId"]
    elif operation.name == "list_items":
        path = write_workflow(server.root, step("only", forEach=[1]), path="items.yaml")
        subject = server.call("apply", definition=following(path, key))
        occurrence_id = server.run(key)["occurrenceId"]
    elif changes_it:
        subject = server.apply(key, cron("0 0 29 2 *"))
    params = params_for(operation, subject, occurrence_id)
    if operation.name == "purge":
        server.call("remove", key=key, expectedActivationId=params["expectedActivationId"])
    if operation.name == "remove_channel":
        server.call("set_channel", **params_for(OPERATIONS["set_channel"]))
    if operation.name == "locate_output":
        params["path"] = server.history("ran")[0]["outputPath"]
    if operation.name == "preview_message":
        server.call("set_channel", name="shown", url="json://127.0.0.1/never-sent-to")
        params["definition"]["automation"]["notify"] = [{"when": "failed", "channel": "shown"}]
    described = document["paths"][f"/{operation.path}"][operation.method.lower()]
    in_address = {each["name"] for each in described["parameters"]}
    if body := {name: value for name, value in params.items() if name not in in_address}:
        check(body, described["requestBody"])
    call = {"action": operation.name, "params": params}
    check(call, document["paths"]["/call"]["post"]["requestBody"])

    response = by_route(server.http, operation, params)
    lacks_a_subject = operation.name in ("test_channel", "move_workspace")
    assert response.status_code == (404 if lacks_a_subject else 200), response.text
    assert response.json()["action"] == operation.name
    assert response.headers["Content-Type"] == "application/json"
    check(response.json(), described["responses"]["default" if lacks_a_subject else "200"])

    if "clientRequestId" in params and not lacks_a_subject:
        first, again = response.json()["data"], by_route(server.http, operation, params).json()
        if "wait_seconds" in operation.params.model_fields:  # It shows the occurrence as it is now.
            assert (
                again["data"]["occurrence"]["occurrenceId"] == first["occurrence"]["occurrenceId"]
            )
        else:
            assert again["data"] == first


def test_a_query_takes_numbers_and_ignores_what_jupyter_adds(server, ran):
    server.apply("with:colon")
    page = server.http.get("automations/?limit=1&1767225600000&no_track_activity=%ff").json()[
        "data"
    ]
    assert (len(page["automations"]), bool(page["nextCursor"])) == (1, True)
    assert server.http.get("automations/with%3Acolon").json()["data"]["key"] == "with:colon"


def test_a_first_start_makes_the_data_folder(make_server, tmp_path):
    data = tmp_path / "not" / "yet" / "there"
    places = {"JUPYTER_DATA_DIR": str(data), "JUPYTER_RUNTIME_DIR": str(data / "runtime")}
    server = make_server(env=places, base_url="/a/b/").start()
    server.notebook("print('first')")
    server.apply()
    assert printed(server.root / server.run()["outputPath"]) == "first\n"
    assert (data / "automation" / "automation.sqlite").is_file()
    assert server.http.get("openapi.json").json()["servers"] == [{"url": "/a/b/automation/api/v1"}]


def test_a_kernel_is_found_by_the_servers_own_manager(make_server):
    server = make_server(config=CONDA_LIKE).start()
    server.notebook("import os; print(os.environ['FOUND_AS'])", kernel="conda-env-sales-py")
    server.apply()
    assert printed(server.root / server.run()["outputPath"]) == "conda-env-sales-py\n"


def test_with_the_engine_off_all_is_managed_and_nothing_runs(make_server, terminal_of, cli):
    server = make_server("--AutomationApp.engine_enabled=False")
    server.set_clock(START)
    terminal_of(server.start()).notebook(LOG_START)
    server.apply(trigger=cron("* * * * *"))
    server.set_clock(START + MINUTE)
    assert refusal(server.request("run", key="job")) == (409, "engine_disabled")
    assert refusal(server.request("due")) == (409, "engine_disabled")
    assert cli("status", "--json")["data"]["health"] == "disabled"
    for command in (["list"], ["get", "job"], ["doctor"]):
        assert "so nothing runs" in cli(*command).stdout
    assert cli("pause", "job", "--json")["data"]["effectiveStatus"] == "paused"
    server.stop()
    assert starts(server.root) == []


def test_loading_the_extension_imports_nothing_heavy():
    source = (
        "import sys, jupyter_automation as ja\n"
        "ja._jupyter_server_extension_points()\n"
        "print(*{'pydantic', 'httpx', 'aiosqlite', 'rich'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", source], text=True) == "\n"


def test_a_server_with_no_automations_loads_no_engine_until_another_adds_one(make_server, tmp_path):
    loaded = tmp_path / "loaded"
    config = (
        "import sys, jupyter_automation.server.app as app\n"
        "app.DORMANT_SECONDS = 0.05\n"
        "import jupyter_automation.server.startup as startup\n"
        "async def has_work(server, real=startup.has_work):\n"
        "    has_engine = 'jupyter_automation.engine.loop' in sys.modules\n"
        f"    print(has_engine, file=open({str(loaded)!r}, 'a'))\n"
        "    return await real(server)\n"
        "startup.has_work = has_work\n"
    )
    make_server(config=config).start()
    other = make_server("--AutomationApp.engine_enabled=False").start()
    other.set_clock(START)
    other.notebook("1")
    assert other.call("list")["automations"] == []
    looks = len(loaded.read_text().split())
    eventually(lambda: len(loaded.read_text().split()) > looks + 2)
    assert set(loaded.read_text().split()) == {"False"}

    other.apply(trigger=every("1m"))
    other.set_clock(START + MINUTE)

    assert other.ended(eventually(other.history)[0])["status"] == "succeeded"


def test_a_run_has_the_servers_environment_less_its_channels(make_server):
    variables = {"CHAT_URL": "json://127.0.0.1:1/secret", "REGION": "west"}
    config = f"c.AutomationApp.channels = {{'chat': {variables['CHAT_URL']!r}}}"
    server = make_server(config=config, env=variables).start()
    server.notebook("import os; print(os.getenv('CHAT_URL'), os.getenv('REGION'))")
    server.apply()
    assert printed(server.root / server.run()["outputPath"]) == "None west\n"


def test_by_default_an_agent_cannot_install_publish_import_move_or_purge(server):
    allowed = server.http.get("agent/actions").json()["data"]["actions"]
    assert OPERATIONS.keys() - allowed == {
        "install_tool",
        "publish_workflow",
        "import_pack",
        "move_workspace",
        *("purge", "purge_workflow", "set_channel", "remove_channel"),
        *("suggest_key", "preview_rename", "preview_message", "suggest_steps", "save_workflow"),
        *("get_source", "get_renderer", "locate_output", "attach_kernel", "save_edits"),
        "warm_up",
    }
