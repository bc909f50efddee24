"""Linux: a systemd user unit."""

import os
import re
from pathlib import Path

from .manager import Manager, run
from .service import RESTART_SECONDS, Service

_SYSTEMCTL = ("systemctl", "--user")
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t", "%": "%%"})


class Systemd(Manager):
    requirement = (
        "systemd and a login of your own, which a container, `su` and `sudo` usually lack. "
        "Without them, have whatever starts programs here run `jupyter automation serve`"
    )

    def probe(self) -> tuple[str, ...]:
        return *_SYSTEMCTL, "show", "--property=Version"

    @property
    def paths(self) -> list[Path]:
        config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        return [config / "systemd" / "user" / self._unit]

    @property
    def _unit(self) -> str:
        return f"{self.name}.service"

    def texts(self, service: Service) -> list[str]:
        command = service.command
        if re.search(r"""[$"'\\]""", command[0]):  # systemd takes these only in an argument.
            command = ["/usr/bin/env", *command]
        variables = (f"{name}={value}" for name, value in service.environment.items())
        lines = [
            "[Unit]",
            "Description=jupyter-automation",
            "",
            "[Service]",
            f"ExecStart={' '.join(_quote(word).replace('$', '$$') for word in command)}",
            *(f"Environment={_quote(variable)}" for variable in variables),
            "Restart=always",
            f"RestartSec={RESTART_SECONDS}",
            "# Runs outlive the server, and one that runs out of memory does not stop it.",
            "KillMode=process",
            "OOMPolicy=continue",
            "",
            "[Install]",
            "WantedBy=default.target",
        ]
        return ["\n".join(lines) + "\n"]

    def start(self) -> None:
        run(*_SYSTEMCTL, "daemon-reload")
        run(*_SYSTEMCTL, "enable", self._unit)
        run(*_SYSTEMCTL, "restart", self._unit)

    def stop(self) -> None:
        run(*_SYSTEMCTL, "disable", "--now", self._unit)

    def forget(self) -> None:
        run(*_SYSTEMCTL, "daemon-reload")

    def advice(self) -> str:
        return (
            f"To read its log, run: journalctl --user -u {self._unit}\n"
            "To have it run before you log in and after you log out, run: loginctl enable-linger"
        )

    def steps_by_hand(self) -> str:
        return (
            f"Save this as {self.paths[0]}, then run:\n"
            f"  systemctl --user enable --now {self.name}\n"
            "  loginctl enable-linger   # to keep it running when you are logged out"
        )


def _quote(word: str) -> str:
    return f'"{word.translate(_ESCAPES)}"'
