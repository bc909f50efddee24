"""Named points at which the crash tests stop a process. In normal use they do nothing."""

from collections.abc import Callable
from typing import Literal

Point = Literal[
    "after_recording",
    "after_claiming",
    "after_submitting",
    "after_starting",
    "before_result",
    "before_commit",
]

observers: list[Callable[[Point], None]] = []


def reach(point: Point) -> None:
    for observer in observers:
        observer(point)
