"""When to start each server, so that a crowd is ready in time. Pure: times are arguments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

# The rest is for slow starts and second tries. With none to spare, a delay is never made up.
PLANNED_SHARE = 0.75
SPREAD_SHARE = 0.8  # Of a window, for the same reason.
LONGEST_GAP_MS = 5000  # A few servers are no crowd, and need not wait.


class ServerId(NamedTuple):
    user: str
    name: str  # Empty for the default server.


class Window(NamedTuple):
    """A server should be ready by the second time, and is of no use before the first."""

    due_ms: int
    latest_ms: int


@dataclass(frozen=True)
class Pace:
    """`configure` documents these."""

    lead_seconds: float = 120
    spawn_seconds: float = 30
    max_starting: int = 50
    max_lead_seconds: float = 7200

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not isinstance(value, int | float) or not 0 < value < inf:
                raise ValueError(f"{name}: Give a number above 0.")
        if not isinstance(self.max_starting, int):
            raise ValueError("max_starting: Give a whole number.")
        if self.max_lead_seconds < self.lead_seconds:
            raise ValueError("max_lead_seconds: This is less than lead_seconds. Raise it.")


def plan(due_ms: Mapping[ServerId, int], pace: Pace) -> dict[ServerId, int]:
    """The latest start of each that leaves room for all those after it, earliest first.

    It is worked out backwards, so those that have started change nothing for the rest.
    """
    gap_ms = pace.spawn_seconds * 1000 / (pace.max_starting * PLANNED_SHARE)
    starts, next_ms = [], inf
    for due, server in sorted(((due, server) for server, due in due_ms.items()), reverse=True):
        wanted_ms = min(due - pace.lead_seconds * 1000, next_ms - gap_ms)
        next_ms = max(wanted_ms, due - pace.max_lead_seconds * 1000)
        starts.append((server, round(next_ms)))
    return dict(reversed(starts))


def spreading_gap_ms(waiting: Sequence[Window], pace: Pace, now_ms: int) -> float:
    """The longest pause between starts that gets them all, in this order, into their windows."""
    lead_ms, gap_ms = pace.lead_seconds * 1000, float(LONGEST_GAP_MS)
    for place, (due_ms, latest_ms) in enumerate(waiting, 1):
        left_ms = due_ms + (latest_ms - lead_ms - due_ms) * SPREAD_SHARE - now_ms
        if left_ms < gap_ms * place:
            gap_ms = left_ms / place
    return max(0, gap_ms)
