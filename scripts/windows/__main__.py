"""`make windows`: runs the tests in this folder on a Windows Python, under Wine.

Its arguments are pytest's. PostgreSQL runs outside Wine, on loopback.
"""

import os
import signal
import subprocess
import sys
import threading

from tests.support import postgres

from . import build


def main() -> int:
    missing = build.missing() + ["initdb, from Debian's package postgresql"] * (
        not postgres.programs()
    )
    if missing:
        print("This needs programs that are not installed:", *missing, sep="\n  ", file=sys.stderr)
        return 2
    try:
        build.build()
    except subprocess.CalledProcessError as error:
        print(f"The Windows Python could not be built. {error}", file=sys.stderr)
        return 2
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it tidies up then too.
    cluster = postgres.Cluster()
    try:
        return run_tests({"TEST_POSTGRES": cluster.url})
    finally:
        # Whatever a failed test left in our own Wine folder. No other Wine is touched.
        subprocess.run(["wineserver", "--kill"], env=build.environment())
        cluster.remove()


def run_tests(variables: dict[str, str]) -> int:
    # Through pipes: Python under Wine cannot start with a Linux file as its output.
    with subprocess.Popen(
        ["wine", str(build.PYTHON), "-u", "-m", "pytest", *sys.argv[1:]],
        cwd=build.CHECKOUT / "scripts" / "windows",
        env=build.environment() | variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as tests:
        output = threading.Thread(target=relay, args=[os.dup(tests.stdout.fileno())], daemon=True)
        output.start()
        status = tests.wait()
    output.join(5)  # Wine's own processes may keep the pipe open.
    return status


def relay(descriptor: int) -> None:
    while chunk := os.read(descriptor, 1 << 16):
        os.write(1, chunk)


if __name__ == "__main__":
    sys.exit(main())
