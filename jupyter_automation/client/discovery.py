"""Finds the caller's own server."""

import os
import warnings
from pathlib import Path

import psutil

from ..exchange.folder import AttemptFolder
from ..exchange.messages import FOLDER_VARIABLE, Job
from ..model.errors import AutomationError
from ..runtime_files import ServerCard, is_local, live_servers


def own_job() -> Job | None:
    """The job of the run that this process belongs to, if any."""
    folder = os.environ.get(FOLDER_VARIABLE)
    return AttemptFolder(folder).job() if folder else None


def find_server(root: str | None = None, *, may_guess: bool = True) -> ServerCard:
    """The one that started us, else the nearest around us, else (a guess) the only one."""
    root = root or (job["root"] if (job := own_job()) else None)
    cards = [card for card in live_servers() if is_local(card) and root in (None, card["root"])]
    for ancestor in psutil.Process().parents():
        for card in cards:
            if card["process"]["pid"] == ancestor.pid:
                return card
    if around := [card for card in cards if Path.cwd().is_relative_to(card["root"])]:
        return max(around, key=lambda card: len(card["root"]))
    roots = sorted({card["root"] for card in cards if root or may_guess})
    if len(roots) == 1:
        return cards[0]
    if roots:
        raise AutomationError(
            "server_unavailable",
            f"Several servers are running, for {', '.join(roots)}. "
            "Change to a folder in one of these, or give a server's URL and token.",
        )
    raise AutomationError(
        "server_unavailable",
        f"No Jupyter server with jupyter-automation is running{f' for {root}' if root else ''}. "
        "Start one with `jupyter automation serve` or `jupyter lab`, "
        "or restart one that is older than the installation.",
    )


def warn_if_elsewhere(card: ServerCard) -> None:
    """A run, or a kernel of that server, knows its workspace wherever it has moved to."""
    is_its_kernel = os.environ.get("JPY_PARENT_PID") == str(card["process"]["pid"])
    if not (is_its_kernel or own_job() or Path.cwd().is_relative_to(card["root"])):
        warnings.warn(
            f"The current folder is outside {card['root']}. "
            "This uses that workspace's automations and files.",
            stacklevel=4,
        )
