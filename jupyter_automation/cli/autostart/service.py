"""What a workspace's service starts, on any operating system."""

import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import click

# A slot that is noticed a minute late is missed, so a crashed server should be back before that.
RESTART_SECONDS = 30

_PATH_VARIABLES = (
    *("PYTHONPATH", "IPYTHONDIR", "XDG_DATA_HOME", "XDG_CONFIG_HOME"),
    *("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"),
    *("JUPYTER_PATH", "JUPYTER_CONFIG_PATH"),
)
_OTHER_VARIABLES = (
    *("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ"),
    *("VIRTUAL_ENV", "CONDA_PREFIX", "CONDA_DEFAULT_ENV"),
    *("JUPYTER_PLATFORM_DIRS", "JUPYTER_PREFER_ENV_PATH"),
)
_FILE_OPTION = re.compile(r"--?(\w+\.)?(config|config_file|certfile|keyfile|client[-_]ca)")
_SECRET_OPTION = re.compile(r"(token|password|secret|store_url|channels)$")
_PASSWORD_IN_URL = re.compile(r"://[^/\s]*:[^/\s]*@")
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


@dataclass(frozen=True)
class Service:
    name: str
    command: list[str]
    environment: dict[str, str]  # Beyond these, it starts with none of the shell's variables.


def name_for(root: Path) -> str:
    return f"jupyter-automation-{sha256(bytes(root)).hexdigest()[:8]}"


def service_for(root: Path, options: list[str], env_file: Path | None) -> Service:
    command = [sys.executable, "-P", "-m", "jupyter_automation.cli", "serve", str(root)]
    command += _options_to_keep(options)
    if env_file:
        command.append(f"--env-file={env_file}")
    environment = {name: os.environ[name] for name in _OTHER_VARIABLES if name in os.environ}
    for name in _PATH_VARIABLES:
        if paths := os.environ.get(name):
            environment[name] = os.pathsep.join(map(_absolute, paths.split(os.pathsep)))
    for text in (*command, *environment.values()):
        if _UNWRITABLE.search(text):
            raise click.UsageError(f"{text!a} has a character that a service file cannot hold.")
    return Service(name_for(root), command, environment)


def secret_options(options: list[str]) -> list[str]:
    """A message for each option that a service's file should not hold."""
    return [
        f"{name} may hold a secret, which a service's file and `ps` would show. "
        "Set it in jupyter_server_config.py instead."
        for _, name, value in _with_names(options)
        if _is_secret(name, value)
    ]


def _options_to_keep(options: list[str]) -> list[str]:
    return [
        word.removesuffix(value) + _absolute(value)
        if value and _FILE_OPTION.fullmatch(name)
        else word
        for word, name, value in _with_names(options)
    ]


def _with_names(options: list[str]) -> Iterator[tuple[str, str, str]]:
    name = ""
    for word in options:
        value = word  # Unless it is an option itself, it belongs to the one before it.
        if word.startswith("-"):
            name, _, value = word.partition("=")
        yield word, name, value


def _is_secret(option: str, value: str) -> bool:
    if not value or value.startswith("sqlite:///"):
        return False
    return bool(_SECRET_OPTION.search(option) or _PASSWORD_IN_URL.search(value))


def _absolute(path: str) -> str:
    """A service does not start in the current folder."""
    return os.path.abspath(os.path.expanduser(path))
