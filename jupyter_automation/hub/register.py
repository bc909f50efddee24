"""What the service knows of each server, kept across restarts."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .files import Files
from .plan import ServerId

DAY_MS = 86_400_000
WEEK_MS = 7 * DAY_MS

log = logging.getLogger(__name__)


@dataclass
class Wakeup:
    server: ServerId
    due_ms: int | None  # None: it needs no waking, and only the rest is of interest.
    latest_ms: int | None = None  # If it may start later than it is due.
    woken: bool = False  # By us, for this slot.
    starts: int = 0  # Tried for this slot.
    not_before_ms: int = 0
    failure: str | None = None  # Of the latest start that failed.
    failed_ms: int = 0
    is_gone: bool = False  # From the hub, which `failure` then says.
    counts: dict[str, Any] = field(default_factory=dict)  # As the server last reported them.
    lost: int = 0  # How many automations it had, before it came back with an empty store.
    reported_ms: int = 0
    unheard_since_ms: int | None = None  # We started it then, and it has yet to report.
    silent_starts: int = 0  # In a row.
    counted_to_ms: int | None = None  # While it is up on our account.
    awake_ms: int = 0
    awake_by_day: dict[str, int] = field(default_factory=dict)  # By days since 1970.

    @property
    def is_of_interest(self) -> bool:
        counted = self.counts.get("automations") or self.lost or self.counted_to_ms is not None
        return bool(self.due_ms is not None or self.failure or counted or self.awake_by_day)

    def awake_in_the_week_to(self, now_ms: int) -> int:
        first_day = now_ms // DAY_MS - 6
        return sum(ms for day, ms in self.awake_by_day.items() if int(day) >= first_day)


def _wakeup_of(fields: dict[str, Any]) -> Wakeup:
    server = ServerId(*fields.pop("server"))
    return Wakeup(server, **{k: v for k, v in fields.items() if k in Wakeup.__annotations__})


class Register:
    def __init__(self, folder: Path) -> None:
        self._files = Files(folder)
        self._files.create()
        self._wakeups = {wakeup.server: wakeup for wakeup in self._files.load(_wakeup_of)}

    def __iter__(self) -> Iterator[Wakeup]:
        return iter(list(self._wakeups.values()))

    def get(self, server: ServerId) -> Wakeup | None:
        return self._wakeups.get(server)

    def save(self, wakeup: Wakeup, *, durable: bool = False) -> None:
        """It takes effect even if it cannot be written."""
        if not wakeup.is_of_interest:
            self.drop(wakeup.server)
            return
        self._wakeups[wakeup.server] = wakeup
        self._files.write(wakeup.server, vars(wakeup), durable=durable)

    def keep(self, wakeup: Wakeup) -> None:
        try:
            self.save(wakeup)
        except OSError as error:  # A full disk is no reason to leave a server asleep.
            log.error("A wake-up could not be saved: %s", error)

    def drop(self, server: ServerId) -> None:
        self._wakeups.pop(server, None)
        self._files.delete(server)
