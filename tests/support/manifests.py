"""Workflows, tools and packs for tests."""

import yaml

from .notebooks import declaration

# Answers with what it was asked, where it ran, and its arguments.
ECHO = """
import json, os, sys
data = json.load(sys.stdin) | {"cwd": os.getcwd(), "arguments": sys.argv[1:]}
print(json.dumps({"ok": True, "data": data}))
"""


def write_yaml(path, **section):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(yaml.safe_dump({"schemaVersion": "1.0", **section}, sort_keys=False))


def step(step_id, *needs, **fields):
    kind = {} if fields.keys() & {"tool", "operation"} else {"notebook": "job.ipynb"}
    return {"id": step_id, **kind, "needs": list(needs), **fields}


def write_workflow(root, *steps, path="workflow.yaml", **fields):
    workflow = {"key": "flow", "version": "1.0.0", **fields, "steps": list(steps)}
    write_yaml(root / path, workflow=workflow)
    return path


def write_tool(root, source=ECHO, *, folder="tool", effects="write", schema=None, **fields):
    action = {"id": "go", "sideEffects": effects, "inputSchema": schema}
    tool = {"id": "tool", "revision": "1", "files": ["main.py"], "actions": [action]}
    write_yaml(
        root / folder / "tool.yaml",
        tool={**tool, "command": ["python", "{tool}/main.py"], **fields},
    )
    (root / folder / "main.py").write_text(source)
    return folder


def starting(key="job", trigger=None, *, policy=None, workflow="flow", version=None, **action):
    chosen = {"type": "workflow.start", "workflow": {"key": workflow, "version": version}}
    return _with_action(declaration(key, trigger, policy=policy), chosen | action)


def following(path="workflow.yaml", key="job", trigger=None, *, policy=None, **action):
    chosen = {"type": "workflow.start", "workflow": {"path": path}}
    return _with_action(declaration(key, trigger, policy=policy), chosen | action)


def calling(cwd, key="job", trigger=None, *, policy=None, **action):
    chosen = {"type": "user_tool.run", "toolId": "tool", "toolAction": "go", "cwd": str(cwd)}
    return _with_action(declaration(key, trigger, policy=policy), chosen | action)


def on(event, **fields):
    return {"type": "event", "event": event, **fields}


def _with_action(definition, action):
    definition["automation"]["action"] = action
    return definition


def steps_of(occurrence):
    return {each["id"]: each for each in occurrence["detail"]["steps"]}
