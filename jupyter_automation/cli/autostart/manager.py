"""What each operating system's service manager must do, and how its programs are run."""

import shlex
import subprocess
from abc import ABC, abstractmethod
from pathlib import Path

import click

from .service import Service


class Manager(ABC):
    """Looks after the one service of this name."""

    requirement: str

    def __init__(self, name: str) -> None:
        self.name = name

    @property
    @abstractmethod
    def paths(self) -> list[Path]:
        """The files that define the service."""

    @abstractmethod
    def probe(self) -> tuple[str, ...]:
        """A command that succeeds if the manager can be reached."""

    @abstractmethod
    def texts(self, service: Service) -> list[str]:
        """What each of `paths` holds."""

    @abstractmethod
    def start(self) -> None:
        """Start it now and at each login, in place of any that is running."""

    @abstractmethod
    def stop(self) -> None:
        """Stop it, now and for later logins."""

    @abstractmethod
    def advice(self) -> str:
        """Where its log is, and when it runs."""

    def encode(self, path: Path, text: str) -> bytes:
        return text.encode()

    def forget(self) -> None:  # noqa: B027  Only some managers have anything to do.
        """Called once the files have gone."""

    def check(self) -> None:
        if failure := failure_of(*self.probe()):
            raise click.ClickException(
                f"{failure}\nThis needs {self.requirement}. Nothing was changed."
            )


def run(*command: str) -> None:
    if failure := failure_of(*command):
        raise click.ClickException(failure)
    click.echo(f"Ran: {shlex.join(command)}")


def failure_of(*command: str) -> str | None:
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=120
        )
    except OSError as error:
        return f"{command[0]} cannot be run: {error.strerror}."
    except subprocess.TimeoutExpired:
        return f"`{shlex.join(command)}` did not end in two minutes."
    if done.returncode:
        reason = done.stderr.strip() or f"exit code {done.returncode}"
        return f"`{shlex.join(command)}` failed: {reason}"
    return None


def create_private(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o600)
