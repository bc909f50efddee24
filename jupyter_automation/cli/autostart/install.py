"""Installs and removes a workspace's service, and says what it did."""

import os
import platform
import time
from contextlib import suppress
from pathlib import Path

import click

from ...runtime_files import ServerCard, is_local, live_servers
from . import variables
from .launchd import Launchd
from .manager import Manager, create_private
from .service import Service, name_for, secret_options, service_for
from .systemd import Systemd
from .windows import TaskScheduler

START_SECONDS = 30
_MANAGERS: dict[str, type[Manager]] = {"Darwin": Launchd, "Windows": TaskScheduler}


def install(root: Path, options: list[str], env_file: Path | None) -> None:
    if "JUPYTERHUB_API_URL" in os.environ:
        raise click.UsageError(
            "JupyterHub starts and stops your server here, and a service would run outside its "
            "control. Ask its administrator for the hub service that wakes stopped servers."
        )
    if secrets := secret_options(options):
        raise click.UsageError(secrets[0])
    manager = _manager_for(root)
    path = env_file or variables.default_file(manager.name)
    service = service_for(root, options, path)
    manager.check()
    if not (env_file or path.exists()):
        create_private(path)
        click.echo(f"Wrote {path}, which is empty.")
    if variables.STORE_URL not in variables.read(path) and os.environ.get(variables.STORE_URL):
        raise click.UsageError(
            f"This shell has {variables.STORE_URL}. Without it, the service would open another "
            f"store. Add it to {path} as a NAME='value' line, and run this again."
        )
    earlier = _servers_of(root)
    _write_and_start(manager, service)
    if _new_server_appears(root, earlier):
        click.echo(f"The service is running the schedules of {root}, and starts when you log in.")
    else:
        _warn(f"The service is installed, but has not started in {START_SECONDS} s. See its log.")
    click.echo(manager.advice())
    click.echo(
        f"It does not get your shell's variables. Put those that it needs in {path} as "
        "NAME='value' lines, and run this again."
    )
    for warning in variables.warnings(service, root, path):
        _warn(warning)
    for card in _servers_of(root):
        if card in earlier:
            click.echo(
                f"The server at {card['url']} has this folder too. Each slot still runs once, "
                "on either server, so give both the same variables."
            )


def uninstall(root: Path) -> None:
    manager = _manager_for(root)
    if not any(path.exists() for path in manager.paths):
        click.echo(f"No service is installed for {root}.")
        return
    manager.check()
    manager.stop()
    _remove(*manager.paths)
    manager.forget()
    if (path := variables.default_file(manager.name)).exists() and path.stat().st_size:
        click.echo(f"Kept your variables in {path}")
    else:
        _remove(path)
    click.echo(f"The schedules of {root} now run only while you run a server there.")


def _manager_for(root: Path) -> Manager:
    return _MANAGERS.get(platform.system(), Systemd)(name_for(root))


def _write_and_start(manager: Manager, service: Service) -> None:
    earlier = {path: path.read_bytes() for path in manager.paths if path.exists()}
    texts = manager.texts(service)
    try:
        for path, text in zip(manager.paths, texts, strict=True):
            create_private(path)
            path.write_bytes(manager.encode(path, text))
            click.echo(f"Wrote {path}:\n\n{text}")
        manager.start()
    except (click.ClickException, OSError):
        _undo(manager, earlier)
        raise


def _undo(manager: Manager, earlier: dict[Path, bytes]) -> None:
    """Its own failures are dropped, since the one that led here says more."""
    with suppress(click.ClickException, OSError):
        if earlier:
            for path, content in earlier.items():
                path.write_bytes(content)
                click.echo(f"Restored {path}")
            manager.start()
        else:
            with suppress(click.ClickException):
                manager.stop()
            _remove(*manager.paths)
            manager.forget()


def _remove(*paths: Path) -> None:
    for path in filter(Path.exists, paths):
        path.unlink()
        click.echo(f"Removed {path}")


def _servers_of(root: Path) -> list[ServerCard]:
    return [card for card in live_servers() if card["root"] == str(root) and is_local(card)]


def _new_server_appears(root: Path, earlier: list[ServerCard]) -> bool:
    """A manager reports success once the process exists, even if it then rejects an option."""
    deadline = time.monotonic() + START_SECONDS
    while all(card in earlier for card in _servers_of(root)):
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.1)
    return True


def _warn(message: str) -> None:
    click.echo(f"Warning: {message}", err=True)
