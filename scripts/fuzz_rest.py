"""`make fuzz`: schemathesis against the OpenAPI document of a real server."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.server.samples import stock
from tests.support.notebooks import cron
from tests.support.server import TOKEN, Server


def main() -> int:
    with tempfile.TemporaryDirectory() as home:
        server = Server(Path(home)).start()
        try:
            server.notebook("1 / 0")  # A run that has failed can also be retried.
            server.apply(trigger=cron("0 9 * * *"))
            stock(server)
            api = f"{server.url}automation/api/v1"
            command = [
                Path(sys.executable).with_name("schemathesis"),
                *("run", f"{api}/openapi.json", f"--url={api}"),
                f"--header=Authorization: token {TOKEN}",
                "--checks=not_a_server_error,response_schema_conformance",
                *("--phases=coverage,fuzzing", "--seed=1", "--max-examples=30"),
                "--request-timeout=20",
                *sys.argv[1:],
            ]
            hooks = {"SCHEMATHESIS_HOOKS": "scripts.fuzz_hooks", "PYTHONPATH": os.getcwd()}
            env = os.environ | hooks | {"FUZZED_API": api}
            return subprocess.run(command, cwd=home, env=env).returncode
        finally:
            server.stop()


if __name__ == "__main__":
    sys.exit(main())
