"""What actions may use: the workspace's files, the server's kernels and its environment."""

import os
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager

from ..exchange.messages import ENV_PREFIX
from ..exchange.outputs import RUNS
from ..model.errors import AutomationError, quoted

_SKIPPED_FOLDERS = ("node_modules", "site-packages", "__pycache__")


@dataclass(frozen=True)
class Workspace:
    root: Path
    kernel_specs: KernelSpecManager
    default_kernel: Callable[[], str]
    secrets: Collection[str] = ()
    unsupported: str | None = None  # Why nothing can run on this server, with the remedy.
    no_tools: str | None = None  # The same, for tools alone.
    kernel_manager: Any = None  # The server's own, as is the next. None stands for the default.
    contents_manager: Any = None
    commit: str | None = None  # In words, if this is how a checkout of it has the workspace.
    executor: str | None = None  # If runs go there, whose programs and variables cannot be seen.
    channel_urls: list[str] = field(default_factory=list, repr=False)  # The store's, as last read.

    def require_support(self) -> None:
        if self.unsupported:
            raise AutomationError("dependency_unavailable", self.unsupported)

    def locate(self, path: str) -> Path:
        located = Path(os.path.realpath(self.root / path))
        if not located.is_relative_to(self.root):
            raise AutomationError(
                "invalid_definition",
                f"{quoted(path)} is a link that leaves the workspace. Move the file inside it.",
            )
        return located

    def uncommitted(self, path: str) -> str:
        return f"{quoted(path)} is not in {self.commit}. Commit it there, and push it if you fetch."

    def notebooks(self, max_folders: int) -> Iterator[str]:
        return self.files((".ipynb",), max_folders)

    def files(self, suffixes: tuple[str, ...], max_folders: int) -> Iterator[str]:
        """Nearest to the root first, since a home folder can be too large to finish."""
        folders = deque([self.root])
        for _ in range(max_folders):
            if not folders:
                return
            with suppress(OSError), os.scandir(folders.popleft()) as entries:
                for entry in entries:
                    if entry.name.startswith(".") or entry.name in _SKIPPED_FOLDERS:
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        if Path(entry) != self.root / RUNS:
                            folders.append(Path(entry))
                    elif entry.name.endswith(suffixes) and entry.name.isprintable():
                        yield Path(entry).relative_to(self.root).as_posix()

    def environment(self) -> dict[str, str]:
        """The server's, less our own secrets and the marks of any run that started the server."""
        secrets = {*self.secrets, *self.channel_urls}
        return {
            name: value
            for name, value in os.environ.items()
            if value not in secrets and not name.startswith(ENV_PREFIX)
        }
