"""Each server leaves a private file that tells its owner's clients how to reach it."""

import json
import os
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import NotRequired, TypedDict, cast

from jupyter_core.paths import jupyter_runtime_dir, secure_write

from .exchange import processes
from .exchange.messages import ProcessId


class ServerCard(TypedDict):
    url: str
    unix_socket: str | None
    secret: str  # Good for our routes alone.
    root: str
    host: str
    process: ProcessId
    is_unattended: NotRequired[bool]  # Started by `jupyter automation serve`.


def announce(runtime_dir: str, url: str, unix_socket: str | None, secret: str, root: Path) -> Path:
    host, process = socket.gethostname(), processes.identify(os.getpid())
    card = ServerCard(
        url=url, unix_socket=unix_socket, secret=secret, root=str(root), host=host, process=process
    )
    card["is_unattended"] = sys.argv[1:2] == ["serve"]
    path = Path(runtime_dir, f"automation-{host}-{os.getpid()}.json")
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with secure_write(str(path)) as file:
        json.dump(card, file)
    return path


def is_local(card: ServerCard) -> bool:
    """By its process, since a laptop's host name can change with its network."""
    return processes.find(card["process"]) is not None


def live_servers() -> list[ServerCard]:
    """Those on other hosts are taken at their word. Dead ones here are cleared away."""
    cards = []
    for path in sorted(Path(jupyter_runtime_dir()).glob("automation-*.json")):
        with suppress(OSError, ValueError, KeyError, TypeError):
            card = cast(ServerCard, json.loads(path.read_bytes()))
            if card["host"] != socket.gethostname() or is_local(card):
                cards.append(card)
            else:
                path.unlink()
    return cards
