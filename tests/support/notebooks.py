"""Notebooks and declarations for tests."""

import json

from ulid import ULID

from jupyter_automation.model.operations import OPERATIONS

# Appends a line for every start, so that a repeat cannot hide.
LOG_START = (
    "import os\n"
    "with open('starts.log', 'a') as log:\n"
    "    log.write(os.environ['JUPYTER_AUTOMATION_OCCURRENCE_ID'] + '\\n')"
)
# Stays running until the test creates `go`.
WAIT_FOR_GO = (
    "import os, time\n"
    "open('waiting', 'w').close()\n"
    "while not os.path.exists('go'):\n"
    "    time.sleep(0.01)"
)


def code(source, *tags):
    metadata = {"tags": list(tags)} if tags else {}
    cell = {"cell_type": "code", "metadata": metadata, "source": source}
    return cell | {"outputs": [], "execution_count": None}


def markdown(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def parameters(source):
    return code(source, "parameters")


def write_notebook(path, *cells, kernel="python3"):
    spec = {"kernelspec": {"name": kernel, "display_name": kernel}} if kernel else {}
    cells = [code(cell) if isinstance(cell, str) else cell for cell in cells]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": spec, "cells": cells})
    )
    return path


def printed(path):
    cells = json.loads(path.read_bytes())["cells"]
    return "".join(output.get("text", "") for cell in cells for output in cell.get("outputs", []))


def starts(folder):
    log = folder / "starts.log"
    return log.read_text().split() if log.exists() else []


def cron(expression, timezone="UTC"):
    return {"type": "cron", "expression": expression, "timezone": timezone}


def every(duration):
    return {"type": "interval", "every": duration}


def declaration(key="job", trigger=None, *, policy=None, notify=None, title=None, **action):
    rule = {
        "key": key,
        "title": title,
        "trigger": trigger or {"type": "manual"},
        "action": {"type": "notebook.run", "path": "job.ipynb", **action},
        "policy": policy,
        "notify": notify,
    }
    return {"schemaVersion": "1.0", "automation": {k: v for k, v in rule.items() if v is not None}}


def with_request_id(action, params):
    needs_one = (
        action in OPERATIONS and "client_request_id" in OPERATIONS[action].params.model_fields
    )
    return {"clientRequestId": str(ULID()), **params} if needs_one else params


def install_kernel(data_dir, name, argv, language="python", **extra):
    folder = data_dir / "kernels" / name
    folder.mkdir(parents=True, exist_ok=True)
    spec = {"argv": list(map(str, argv)), "display_name": name, "language": language, **extra}
    (folder / "kernel.json").write_text(json.dumps(spec))
