"""How servers and a held kernel's worker talk, in the folder of the attempt that started it.

That worker keeps the folder's lock for as long as it lives, so a free lock means no kernel.
"""

from contextlib import suppress
from typing import NotRequired, TypedDict, cast

from .folder import AttemptFolder

LOST = "The process that held the kernel has gone, as after a reboot."


class HeldKernel(TypedDict):
    kernel_id: str
    kernel_name: str
    connection_file: str
    source: str  # The notebook's path.
    cell_id: str  # Of the cell that failed, in the working copy.
    ran: list[str]  # The code cells before that one.
    positions: dict[str, int]  # In the source, from 1, by the id of each cell of the working copy.
    is_from_git: NotRequired[bool]


class Use(TypedDict):
    """Its seconds count from the failure."""

    end_seconds: int
    used_seconds: int
    memory_bytes: int
    is_busy: bool


class HoldFolder(AttemptFolder):
    def kernel(self) -> HeldKernel | None:
        return cast("HeldKernel | None", self.read("held"))

    def use(self) -> Use | None:
        return cast("Use | None", self.read("use"))

    def why_released(self) -> str | None:
        """None while the kernel is held."""
        is_alive = self.is_locked()  # Asked first, since the reason is written before the end.
        note = self.read("release")
        return str(note["why"]) if note else None if is_alive else LOST

    def release(self, why: str) -> None:
        """The first reason stands."""
        with suppress(OSError):
            if self.path.exists() and not self.read("release"):
                self.write("release", {"why": why})
