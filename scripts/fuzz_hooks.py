"""For schemathesis: most of its cases get real ids and guards, and so get past the door."""

import atexit
import os
import random
from collections import Counter

import httpx
import schemathesis

from jupyter_automation.model.operations import OPERATIONS
from tests.server.samples import params_for
from tests.support.notebooks import cron, declaration, with_request_id
from tests.support.server import TOKEN

SHARE_MADE_REAL = 0.7
# What is particular to an operation stays as it was generated.
GENERATED = ("state", "message", "fromMs", "toMs", "text", "url", "toPath")
# A made-up value of one of these names nothing, so it is often left out.
NARROWING = ("step", "item", "attempt", "repeat", "cursor", "otherOccurrenceId", "index", "prompt")
NARROWING += ("fromCell", "version", "expectedPlanHash", "expectedTextHash")
LOOPBACK_URL = "json://127.0.0.1:9/"

chance = random.Random(1)
http = httpx.Client(
    base_url=os.environ["FUZZED_API"],
    headers={"Authorization": f"token {TOKEN}"},
    timeout=60,
    trust_env=False,
)
sent, done = Counter[str](), Counter[str]()


def call(action, **params):
    request = {"action": action, "params": with_request_id(action, params)}
    return http.post("call", json=request).json()["data"]


def newest(key):
    return call("occurrences", key=key, limit=1)["occurrences"][0]


def held_run():
    runs = call("occurrences", key="held", limit=1)["occurrences"]
    if runs and runs[0]["status"] in ("queued", "running"):  # It is being continued.
        ids = {"key": "held", "occurrenceId": runs[0]["occurrenceId"]}
        runs = call("occurrences", **ids, waitSeconds=30)["occurrences"]
    if runs and runs[0]["held"]:
        return runs[0]
    return call("run", key="held", waitSeconds=30)["occurrence"]


def real_params(operation):
    """Of an automation in the state that the operation needs, and a new one if it is changed."""
    name, key, ids = operation.name, f"fuzzed.{sent.total()}", {}
    if "/kernel" in operation.path:
        key, ids["occurrence_id"] = "held", held_run()["occurrenceId"]
    elif operation.permission == "read" or "{key}" not in operation.path:
        own = "items" if name == "list_items" or chance.random() < 0.3 else "good"
        key, ids["occurrence_id"] = own, newest(own)["occurrenceId"]
    else:
        created = call("apply", definition=declaration(key, cron("0 0 1 1 *")))
        if "{occurrenceId}" in operation.path:
            ids["occurrence_id"] = call("run", key=key, waitSeconds=30)["occurrence"][
                "occurrenceId"
            ]
        if name == "purge":
            call("remove", key=key, expectedActivationId=created["activationId"])
    params = params_for(operation, call("get", key=key), **ids)
    if name == "apply":
        params["definition"]["automation"]["key"] = f"fuzzed.{sent.total()}"
    if key == "items" and "step" in operation.params.model_fields:
        params |= {"step": "each"} | ({} if name == "list_items" else {"item": 1})
    return params | particular_params(name)


def particular_params(name):
    match name:
        case "locate_output":
            return {"path": newest("good")["outputPath"]}
        case "preview_rename":
            return {"fromPath": "good.ipynb"}
        case "preview_message":
            return {"definition": call("get", key="good")["definition"]}
        case "suggest_steps":
            return {"notebooks": ["good.ipynb"]}
        case "save_workflow":
            return {"path": f"saved-{sent.total()}.yaml"}
        case "remove_channel":
            call("set_channel", name="sample", url=LOOPBACK_URL)
        case "purge_workflow":
            call("publish_workflow", path="good.ipynb", key="spare")
            return {"key": "spare"}
        case "test_channel":
            return {"channel": "hook"}
    return {}


@schemathesis.hook
def before_call(context, case, kwargs):
    operation = OPERATIONS.get(case.operation.definition.raw["operationId"])
    body = case.body if isinstance(case.body, dict) else {}
    if isinstance(body.get("url"), str):  # Some of Apprise's services need no network.
        body["url"] = LOOPBACK_URL + body["url"]
    if operation is None or chance.random() > SHARE_MADE_REAL:
        return
    if chance.random() < 0.6:
        for given in (body, case.query or {}):
            for name in NARROWING:
                given.pop(name, None)
    for name, value in real_params(operation).items():
        if f"{{{name}}}" in operation.path:
            case.path_parameters = (case.path_parameters or {}) | {name: value}
        elif operation.method == "GET":
            case.query = (case.query or {}) | {name: value}
        elif name == "definition":
            value["automation"]["action"]["inputs"] = {"n": body.get(name)}
            body = {k: v for k, v in body.items() if k != "definitionYaml"} | {name: value}
        elif name == "patch":
            body[name] = {"action": {"inputs": {"given": body.get(name)}}}
        elif name not in GENERATED or name not in body:
            body[name] = value
    if body:
        case.body = body


@schemathesis.hook
def after_call(context, case, response):
    name = case.operation.definition.raw["operationId"]
    sent[name] += 1
    done[name] += response.status_code == 200 and case.method != "OPTIONS"


@atexit.register
def report():
    never = sorted(name for name in sent if not done[name])
    print(f"{done.total()} of {sent.total()} requests were carried out.")
    print(f"Always refused: {', '.join(never)}")
