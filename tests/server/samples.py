"""Well-formed requests for any operation in the table, so that a new one is tested unasked."""

import json
import re
from urllib.parse import quote

from ulid import ULID

from tests.support.manifests import step, write_tool, write_workflow, write_yaml
from tests.support.notebooks import declaration

SOME_ULID = "01JFZ8Q4N6W3X5Y7A9B1C2D3E4"
SOME_AUTOMATION = {"key": "job", "activationId": SOME_ULID, "contentHash": "0"}


_ABOUT_THE_CATALOG = {
    "describe_workflow": {"key": "flow"},
    "retire_workflow": {"key": "flow"},
    "purge_workflow": {"key": "flow"},
    "inspect_workflow": {"path": "workflow.yaml"},
    "save_workflow": {"path": "saved.yaml", "text": "workflow: {}"},
    "install_tool": {"path": "tool"},
    "import_pack": {"path": "pack"},
    "enable_pack": {"key": "pack"},
    "disable_pack": {"key": "pack"},
}


def stock(server):
    """The workflow, tool and pack that the samples name."""
    write_yaml(server.root / "pack" / "pack.yaml", pack={"key": "pack"})
    server.call("import_pack", path="pack")
    server.call("install_tool", path=write_tool(server.root))
    server.call("publish_workflow", path=write_workflow(server.root, step("only")))


def params_for(operation, automation=SOME_AUTOMATION, occurrence_id=SOME_ULID, **action):
    values = {
        "key": automation["key"],
        "clientRequestId": str(ULID()),
        "expectedActivationId": automation["activationId"],
        "expectedContentHash": automation["contentHash"],
        "expectedStateVersion": 0,
        "occurrenceId": occurrence_id,
        "definition": declaration(f"{automation['key']}.new", **action),
        "patch": {"title": "Patched"},
        "state": {"changed": True},
        "path": "job.ipynb",
        "fromPath": "old.ipynb",
        "toPath": "job.ipynb",
        "channel": "none",
        "name": "sample",
        "url": "json://127.0.0.1/never-sent-to",
        "step": "only",
        "renderer": "math",
        "fromRoot": "/no/such/workspace",
        "message": "And then?",
        "fromMs": 0,
        "toMs": 0,
        "event": "custom.sample",
        "toolId": "tool",
        "revision": "1",
        "version": "1.0.0",
    } | _ABOUT_THE_CATALOG.get(operation.name, {})
    fields = operation.params.model_fields.values()
    return {
        f.alias: values[f.alias]
        for f in fields
        if f.is_required() or f.alias in ("definition", "patch")
    }


def by_route(http, operation, params):
    rest = dict(params)
    path = re.sub(r"\{(\w+)\}", lambda name: quote(rest.pop(name[1]), safe=""), operation.path)
    if operation.method == "GET":
        return http.get(path, params=rest)
    return http.request(operation.method, path, content=json.dumps(rest))


def by_call(http, operation, params):
    return http.post("call", content=json.dumps({"action": operation.name, "params": params}))


def refusal(response):
    """Its status and code, having checked its shape."""
    reply = response.json()
    assert (list(reply), reply["ok"]) == (["action", "ok", "error"], False), reply
    assert reply["error"]["message"]
    return response.status_code, reply["error"]["code"]
