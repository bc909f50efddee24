"""`make fuzz`: schemathesis against the OpenAPI document of a real server.

It runs in a network namespace that has only loopback, so no address that it makes up is reached.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.server.samples import stock
from tests.support.manifests import following, step, write_workflow
from tests.support.notebooks import cron, markdown, parameters
from tests.support.server import TOKEN, Server

ISOLATED = "FUZZING_ON_LOOPBACK"
CONFIG = "c.AutomationApp.channels = {'hook': 'json://127.0.0.1:9'}"


def start_again_in_a_namespace() -> int:
    script = 'ip link set dev lo up && exec "$@"'
    command = ["unshare", "--map-root-user", "--net", "sh", "-c", script, "sh", *sys.orig_argv]
    try:
        return subprocess.run(command, env=os.environ | {ISOLATED: "1"}).returncode
    except FileNotFoundError:
        sys.exit("Fuzzing needs Linux, with the programs unshare and ip.")


def furnish(server: Server) -> None:
    """What `fuzz_hooks.py` points its requests at."""
    server.notebook("1 / 0")  # A run that has failed can also be retried.
    server.apply(trigger=cron("0 9 * * *"))
    server.apply("held", policy={"holdOnFailure": "1h"})
    stock(server)
    record = "import jupyter_automation as ja\nja.current().record('n', n)"
    server.notebook(markdown("$x^2$"), parameters("n = 1"), record, path="good.ipynb")
    each = step("each", notebook="good.ipynb", forEach=[1, 2], inputs={"n": "${item}"})
    server.call(
        "apply", definition=following(write_workflow(server.root, each, path="items.yaml"), "items")
    )
    notify = [{"when": ["succeeded"], "channel": "hook"}]
    server.apply("good", path="good.ipynb", notify=notify)
    for key in ("good", "good", "items"):
        assert server.run(key)["status"] == "succeeded"


def main() -> int:
    if ISOLATED not in os.environ:
        return start_again_in_a_namespace()
    with tempfile.TemporaryDirectory() as home:
        server = Server(Path(home), config=CONFIG).start()
        try:
            furnish(server)
            api = f"{server.url}automation/api/v1"
            command = [
                Path(sys.executable).with_name("schemathesis"),
                *("run", f"{api}/openapi.json", f"--url={api}"),
                f"--header=Authorization: token {TOKEN}",
                "--checks=not_a_server_error,response_schema_conformance",
                *("--phases=coverage,fuzzing", "--seed=1", "--max-examples=30"),
                "--request-timeout=60",
                *sys.argv[1:],
            ]
            hooks = {"SCHEMATHESIS_HOOKS": "scripts.fuzz_hooks", "PYTHONPATH": os.getcwd()}
            env = os.environ | hooks | {"FUZZED_API": api}
            return subprocess.run(command, cwd=home, env=env).returncode
        finally:
            server.stop()


if __name__ == "__main__":
    sys.exit(main())
