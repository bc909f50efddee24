"""Turns a path from the caller's folder into one from the workspace's root."""

import os
import warnings
from pathlib import Path

from ..model.errors import AutomationError
from .transport import Transport

GivenPath = str | os.PathLike[str]


def workspace_path(transport: Transport, path: GivenPath) -> str:
    """For a server elsewhere, a path outside its workspace is taken to start at its root."""
    root = transport.root or transport.call("status", {})["workspace"]
    if found := inside(root, path):
        return found
    if transport.root is None:
        return Path(path).as_posix()
    raise AutomationError(
        "invalid_definition",
        f"{Path(path).absolute()} is outside the server's workspace, {root}. "
        "Move it there, or run `jupyter automation serve` in its folder.",
    )


def check_origin(transport: Transport, file: GivenPath, *, is_a_verdict: bool = False) -> None:
    """A declaration's paths start at the server's root, whichever clone it was read from.

    Applying one from elsewhere may be meant. A verdict on another workspace's files is not.
    """
    root, located = transport.root, Path(file).expanduser().absolute()
    if root is None or inside(root, located):
        return
    is_at_home = Path.cwd().is_relative_to(root) or Path(root).is_relative_to(located.parent)
    if is_a_verdict and not is_at_home:
        raise AutomationError(
            "invalid_request",
            f"{located} would be checked against the files of another workspace, {root}. "
            "If you mean that one, change to its folder. If not, run `jupyter automation serve` "
            "in this one, and use a terminal that the other server did not start.",
        )
    warnings.warn(f"{located} is outside {root}, where the paths in it start.", stacklevel=4)


def inside(root: str, path: GivenPath) -> str | None:
    given = Path(path).expanduser()
    located = given.parent.resolve() / given.name
    return located.relative_to(root).as_posix() if located.is_relative_to(root) else None
