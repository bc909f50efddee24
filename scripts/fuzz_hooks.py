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
GENERATED = ("state", "message", "fromMs", "toMs")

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


def real_params(operation):
    """Of a new automation, in the state that the operation needs."""
    key = f"fuzzed.{sent.total()}"
    automation = call("apply", definition=declaration(key, cron("0 0 1 1 *")))
    ids = {}
    if "{occurrenceId}" in operation.path:
        ids["occurrence_id"] = call("run", key=key, waitSeconds=30)["occurrence"]["occurrenceId"]
    if operation.name == "purge":
        call("remove", key=key, expectedActivationId=automation["activationId"])
    return params_for(operation, automation, **ids)


@schemathesis.hook
def before_call(context, case, kwargs):
    operation = OPERATIONS.get(case.operation.definition.raw["operationId"])
    body = case.body if isinstance(case.body, dict) else {}
    if operation is None or chance.random() > SHARE_MADE_REAL:
        return
    for name, value in real_params(operation).items():
        if f"{{{name}}}" in operation.path:
            case.path_parameters = (case.path_parameters or {}) | {name: value}
        elif operation.method == "GET":
            case.query = (case.query or {}) | {name: value}
        elif name == "definition":
            value["automation"]["action"]["inputs"] = {"given": body.get(name)}
            body = {k: v for k, v in body.items() if k != "definitionYaml"} | {name: value}
        elif name == "patch":
            body[name] = {"action": {"inputs": {"given": body.get(name)}}}
        elif name not in GENERATED:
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
