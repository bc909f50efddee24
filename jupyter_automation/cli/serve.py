"""`serve`: the engine without a browser, now or as a service of the operating system."""

import os
from pathlib import Path

import click

from ..runtime_files import live_servers
from .autostart import variables
from .autostart.install import install, uninstall
from .autostart.launchd import Launchd
from .autostart.service import secret_options, service_for
from .autostart.systemd import Systemd

_ROOT_OPTIONS = ("--ServerApp.root_dir", "--notebook-dir")


@click.command(
    context_settings={"ignore_unknown_options": True, "token_normalize_func": None},
    short_help="Run the engine without a browser",
)
@click.argument(
    "arguments", nargs=-1, type=click.UNPROCESSED, metavar="[FOLDER] [JUPYTER_OPTIONS]..."
)
@click.option(
    "--install", "installs", is_flag=True, help="Do this as a service, now and at each login."
)
@click.option("--uninstall", "uninstalls", is_flag=True, help="Stop and remove that service.")
@click.option(
    "--print",
    "manager",
    type=click.Choice(["systemd", "launchd"]),
    help="Print a user unit or an agent that does this at login, and exit.",
)
@click.option(
    "--env-file",
    type=click.Path(resolve_path=True, path_type=Path),
    metavar="FILE",
    help="Take variables, such as secrets, from this file of NAME='value' lines.",
)
def serve(
    arguments: tuple[str, ...],
    installs: bool,
    uninstalls: bool,
    manager: str | None,
    env_file: Path | None,
) -> None:
    """Run the schedules of FOLDER (by default, this one) with JupyterLab closed.

    Other options go to Jupyter Server, as in --port=9000. It is safe to open JupyterLab on the
    same folder as well.
    """
    if installs + uninstalls + bool(manager) > 1:
        raise click.UsageError("Give only one of --install, --uninstall and --print.")
    root, options = _root_and_options(arguments)
    if not (uninstalls or root.is_dir()):  # A service can outlast its folder.
        raise click.UsageError(f"{root} is not a folder.")
    if manager:
        _print(manager, root, options, env_file)
    elif installs or uninstalls:
        try:
            if installs:
                _warn_if_inside_another(root)
                install(root, options, env_file)
            else:
                uninstall(root)
        except OSError as error:
            raise click.ClickException(f"{error.filename}: {error.strerror}.") from None
    else:
        _run(root, options, env_file)


def _print(kind: str, root: Path, options: list[str], env_file: Path | None) -> None:
    service = service_for(root, options, env_file)
    manager = Systemd(service.name) if kind == "systemd" else Launchd(service.name)
    click.echo(manager.texts(service)[0], nl=False)
    click.echo(manager.steps_by_hand(), err=True)
    for message in secret_options(options):
        click.echo(f"Warning: {message}", err=True)


def _run(root: Path, options: list[str], env_file: Path | None) -> None:
    if env_file:
        os.environ.update(variables.read(env_file))
    from jupyter_server.serverapp import ServerApp

    click.echo(f"Running the schedules of {root} until this is stopped.", err=True)
    _warn_if_inside_another(root)
    os.environ.setdefault("JUPYTER_PORT", "8899")  # Leaves 8888 for JupyterLab.
    ServerApp.launch_instance(
        [f"--ServerApp.root_dir={root}", "--no-browser", *options],
        jpserver_extensions={"jupyter_automation": True},
    )


def _warn_if_inside_another(root: Path) -> None:
    for other in {card["root"] for card in live_servers()} & set(map(str, root.parents)):
        click.echo(
            f"Warning: This is inside {other}, which has a server. As a workspace of its own, it "
            "has none of that one's automations.",
            err=True,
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
    return root, options
