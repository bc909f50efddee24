"""macOS: a launchd agent."""

import os
import plistlib
import shlex
import time
from pathlib import Path

from .manager import Manager, create_private, failure_of, run
from .service import RESTART_SECONDS, Service

_STOP_SECONDS = 30  # launchd kills what has not stopped in 20.


class Launchd(Manager):
    requirement = "you to be logged in at this Mac's screen"

    def probe(self) -> tuple[str, ...]:
        return "launchctl", "print", _domain()

    @property
    def paths(self) -> list[Path]:
        return [Path.home() / "Library" / "LaunchAgents" / f"{self.name}.plist"]

    @property
    def _log(self) -> Path:
        return Path.home() / "Library" / "Logs" / f"{self.name}.log"

    @property
    def _target(self) -> str:
        return f"{_domain()}/{self.name}"

    def texts(self, service: Service) -> list[str]:
        agent = {
            "Label": self.name,
            "ProgramArguments": service.command,
            "EnvironmentVariables": service.environment,
            "RunAtLoad": True,
            "KeepAlive": True,
            "ThrottleInterval": RESTART_SECONDS,
            "AbandonProcessGroup": True,  # Runs outlive the server.
            "ProcessType": "Interactive",  # Or macOS would ration the runs' processor and disk.
            "StandardErrorPath": str(self._log),
        }
        return [plistlib.dumps(agent).decode()]

    def start(self) -> None:
        self.stop()
        create_private(self._log)  # Jupyter logs its token.
        run("launchctl", "enable", self._target)
        run("launchctl", "bootstrap", _domain(), str(self.paths[0]))

    def stop(self) -> None:
        if not self._is_loaded():
            return
        run("launchctl", "bootout", self._target)
        # It returns before the agent has gone, and until then `bootstrap` would fail.
        deadline = time.monotonic() + _STOP_SECONDS
        while self._is_loaded() and time.monotonic() < deadline:
            time.sleep(0.2)

    def _is_loaded(self) -> bool:
        return not failure_of("launchctl", "print", self._target)

    def advice(self) -> str:
        return f"It runs while you are logged in. Its log is {self._log}"

    def steps_by_hand(self) -> str:
        path = str(self.paths[0])
        command = f"launchctl bootstrap gui/$(id -u) {shlex.quote(path)}"
        return f"Save this as {path}, then run:\n  {command}"


def _domain() -> str:
    return f"gui/{os.getuid()}"
