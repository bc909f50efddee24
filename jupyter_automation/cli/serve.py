"""`serve`: the engine without a browser, now or as a service of the operating system."""

import os
import plistlib
import sys
from hashlib import sha256
from pathlib import Path

import click

from ..runtime_files import live_servers

_ROOT_OPTIONS = ("--ServerApp.root_dir", "--notebook-dir")
# Beyond these, a service starts with none of the shell's environment.
_INHERITED = (
    "PATH",
    "LANG",
    "JUPYTER_DATA_DIR",
    "JUPYTER_CONFIG_DIR",
    "JUPYTER_RUNTIME_DIR",
    "JUPYTER_PATH",
)


@click.command(
    context_settings={"ignore_unknown_options": True, "token_normalize_func": None},
    short_help="Run the engine without a browser",
)
@click.argument(
    "arguments", nargs=-1, type=click.UNPROCESSED, metavar="[FOLDER] [JUPYTER_OPTIONS]..."
)
@click.option(
    "--print",
    "manager",
    type=click.Choice(["systemd", "launchd"]),
    help="Print a user unit or an agent that does this at login, and exit.",
)
def serve(arguments: tuple[str, ...], manager: str | None) -> None:
    """Run the schedules of FOLDER (by default, this one) with JupyterLab closed.

    Other options go to Jupyter Server, as in --port=9000. It is safe to open JupyterLab on the
    same folder as well.
    """
    root, options = _root_and_options(arguments)
    if manager:
        command = [
            sys.executable,
            "-P",
            "-m",
            "jupyter_automation.cli",
            "serve",
            str(root),
            *options,
        ]
        name = f"jupyter-automation-{sha256(bytes(root)).hexdigest()[:8]}"
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        text, steps = (_systemd if manager == "systemd" else _launchd)(name, command, environment)
        click.echo(text)
        click.echo(steps, err=True)
        return
    from jupyter_server.serverapp import ServerApp

    click.echo(f"Running the schedules of {root} until this is stopped.", err=True)
    for other in {card["root"] for card in live_servers()} & set(map(str, root.parents)):
        click.echo(
            f"Warning: This is inside {other}, which has a server. As a workspace of its own, it "
            "has none of that one's automations.",
            err=True,
        )
    os.environ.setdefault("JUPYTER_PORT", "8899")  # Leaves 8888 for JupyterLab.
    ServerApp.launch_instance(
        [f"--ServerApp.root_dir={root}", "--no-browser", *options],
        jpserver_extensions={"jupyter_automation": True},
    )


def _root_and_options(arguments: tuple[str, ...]) -> tuple[Path, list[str]]:
    folders, options = [], []
    for position, word in enumerate(arguments):
        name, _, value = word.partition("=")
        if name in _ROOT_OPTIONS and value:
            folders.append(value)
        elif word.startswith("-") or (position and not os.path.isdir(word)):
            options.append(word)
        elif position:
            raise click.UsageError(f"Put {word} first, or join it to its option with =.")
        else:
            folders.append(word)
    root, *others = {Path(folder).expanduser().resolve() for folder in folders or ["."]}
    if others:
        raise click.UsageError("A server has one folder. Give only one.")
    if not root.is_dir():
        raise click.UsageError(f"{root} is not a folder.")
    return root, options


def _systemd(name: str, command: list[str], environment: dict[str, str]) -> tuple[str, str]:
    def quote(word: str) -> str:
        escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "%": "%%"}
        return f'"{word.translate(str.maketrans(escapes))}"'

    lines = [
        "[Unit]",
        "Description=jupyter-automation",
        "",
        "[Service]",
        f"ExecStart={' '.join(quote(word).replace('$', '$$') for word in command)}",
        *(f"Environment={quote(f'{variable}={value}')}" for variable, value in environment.items()),
        "Restart=always",
        "RestartSec=5",
        "# Runs outlive the server.",
        "KillMode=process",
        "",
        "[Install]",
        "WantedBy=default.target",
    ]
    return "\n".join(lines), (
        f"Save this as ~/.config/systemd/user/{name}.service, then run:\n"
        f"  systemctl --user enable --now {name}\n"
        "  loginctl enable-linger   # to keep it running when you are logged out"
    )


def _launchd(name: str, command: list[str], environment: dict[str, str]) -> tuple[str, str]:
    agent = {
        "Label": name,
        "ProgramArguments": command,
        "EnvironmentVariables": environment,
        "RunAtLoad": True,
        "KeepAlive": True,
        "AbandonProcessGroup": True,
        "StandardErrorPath": str(Path.home() / "Library" / "Logs" / f"{name}.log"),
    }
    path = f"~/Library/LaunchAgents/{name}.plist"
    steps = f"Save this as {path}, then run:\n  launchctl bootstrap gui/$(id -u) {path}"
    return plistlib.dumps(agent).decode(), steps
