"""Thousands of users are due at 09:00. When does the wake-up service start their servers?

The service's own planner and waker run on a simulated clock. The hub is a model: a start takes a
drawn time, however many are under way, and one beyond the spawn limit is refused. So is a server:
once it is ready it reports, and in the second table it runs its notebook, reports and stops.
"""

import argparse
import asyncio
import logging
import math
import random
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jupyter_automation.hub.accounts import Accounts
from jupyter_automation.hub.api import HubFault, HubFull, State
from jupyter_automation.hub.plan import Pace, ServerId
from jupyter_automation.hub.register import Register
from jupyter_automation.hub.waker import STEP_MS, Waker
from jupyter_automation.model.site import Table
from jupyter_automation.timing.misfire import GRACE_MS

NINE = 9 * 3_600_000
DAY = 24 * 3_600_000
SPREAD = 0.4  # Of the logarithm of a start's time.
# What a woken server spends beside its notebook, once it is ready: loading the engine, making sure
# that it is done, and being stopped by the hub.
LOAD_SECONDS, STOP_SECONDS = 5, 15


class Site:
    """A hub and its wake-up service."""

    def __init__(
        self,
        folder: Path,
        pace: Pace,
        spawn_seconds: Callable[[], float],
        spawn_limit: int,
        now_ms: int,
        limits: Table | None = None,
    ) -> None:
        self.now_ms = now_ms
        register, accounts = Register(folder), Accounts(folder, limits)
        self.waker = Waker(register, accounts, self, pace, lambda: self.now_ms)
        self.silent: set[ServerId] = set()
        self.ready_ms: dict[ServerId, int] = {}
        self.broken: set[ServerId] = set()
        self.deleted: set[ServerId] = set()
        self.failure_rate = 0.0
        self.starts = self.refusals = self.most_starting = self.requests = 0
        self._spawn_seconds, self._spawn_limit = spawn_seconds, spawn_limit
        self._starting: dict[asyncio.Event, float] = {}
        self._random = random.Random(0)

    async def state(self, server: ServerId) -> State:
        self.requests += 1
        return "gone" if server in self.deleted else "up" if server in self.ready_ms else "stopped"

    async def start(self, server: ServerId) -> None:
        self.requests += 1
        if len(self._starting) >= self._spawn_limit:
            self.refusals += 1
            raise HubFull("Too many are starting.")
        self.requests, self.starts = self.requests + 1, self.starts + 1
        self._starting[over := asyncio.Event()] = self.now_ms + self._spawn_seconds() * 1000
        self.most_starting = max(self.most_starting, len(self._starting))
        await over.wait()
        if server in self.broken or self._random.random() < self.failure_rate:
            raise HubFault("The spawn failed.")
        self.ready_ms[server] = self.now_ms
        if (known := self.waker.register.get(server)) and server not in self.silent:
            self.waker.report(server, known.due_ms, known.latest_ms)

    async def run_until(self, end_ms: int) -> None:
        while self.now_ms < end_ms:
            self.now_ms += STEP_MS
            for over in [each for each, at_ms in self._starting.items() if at_ms <= self.now_ms]:
                del self._starting[over]
                over.set()
            await asyncio.sleep(0)
            self.waker.step()
            await asyncio.sleep(0)


class StoppingSite(Site):
    """Its servers run one notebook as soon as its slot has come, and then stop."""

    run_ms = stop_ms = 0

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.began_ms: dict[ServerId, int] = {}
        self.up_ms = self.most_up = 0
        self._ends_ms: dict[ServerId, int] = {}

    async def step(self) -> None:
        await self.run_until(self.now_ms + STEP_MS)
        for server, ready_ms in list(self.ready_ms.items()):
            if server not in self._ends_ms:
                self.began_ms[server] = max(NINE, ready_ms + LOAD_SECONDS * 1000)
                self._ends_ms[server] = self.began_ms[server] + self.run_ms
            if self.now_ms == self._ends_ms[server]:
                self.waker.report(server, NINE + DAY)
                self.waker.awake.look_soon(server)
            if self.now_ms >= self._ends_ms[server] + self.stop_ms:
                del self.ready_ms[server]
        up = len(self.ready_ms) + len(self._starting)
        self.up_ms, self.most_up = self.up_ms + up * STEP_MS, max(self.most_up, up)


async def simulate_window(
    users: int,
    pace: Pace,
    window_ms: int,
    mean_seconds: float,
    spawn_limit: int,
    failure_rate: float = 0,
    stop_seconds: int = STOP_SECONDS,
) -> list[str]:
    """A row of the table. A server is up from the request to start it until it has stopped."""
    draws, centre = random.Random(1), math.log(mean_seconds) - SPREAD**2 / 2
    with tempfile.TemporaryDirectory() as folder:
        site = StoppingSite(
            Path(folder), pace, lambda: draws.lognormvariate(centre, SPREAD), spawn_limit, now_ms=0
        )
        site.failure_rate, site.run_ms, site.stop_ms = failure_rate, 60_000, stop_seconds * 1000
        for number in range(users):
            site.waker.report(ServerId(f"user-{number}", ""), NINE, NINE + window_ms)
        site.now_ms = min(NINE, *site.waker.starts.values()) // STEP_MS * STEP_MS - 60_000
        while len(site.began_ms) < users or site.ready_ms:
            await site.step()
    began = site.began_ms.values()
    return [
        f"{clock_time(min(began))} to {clock_time(max(began))}",
        f"{sum(not NINE <= each <= NINE + window_ms for each in began):,}",
        f"{site.most_up:,}",
        f"{(site.up_ms - users * site.run_ms) / 3_600_000:,.0f}",
        f"{site.requests:,}",
    ]


def clock_time(time_ms: float) -> str:
    seconds = int(time_ms // 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


async def simulate(
    users: int,
    pace: Pace,
    mean_seconds: float,
    spawn_limit: int,
    failure_rate: float = 0,
    running: float = 0,
) -> tuple[list[int], list[str]]:
    """The planned starts, and a row of the table."""
    draws, centre = random.Random(1), math.log(mean_seconds) - SPREAD**2 / 2
    with tempfile.TemporaryDirectory() as folder:
        site = Site(
            Path(folder),
            pace,
            lambda: draws.lognormvariate(centre, SPREAD),
            spawn_limit,
            now_ms=0,
        )
        site.failure_rate = failure_rate
        for number in range(users):
            site.waker.report(ServerId(f"user-{number}", ""), NINE)
        planned = list(site.waker.starts.values())
        site.now_ms = planned[0] - 60_000
        up = draws.sample(list(site.waker.starts), round(users * running))
        site.ready_ms = dict.fromkeys(up, NINE)
        last_cull_ms = NINE - pace.lead_seconds * 1000  # After that they keep themselves up.
        culls = sorted((draws.uniform(site.now_ms, last_cull_ms), server) for server in up[::2])
        for at_ms, server in culls:
            await site.run_until(round(at_ms))
            del site.ready_ms[server]
        while len(site.ready_ms) < users:
            await site.run_until(site.now_ms + 10_000)
    late = sorted(max(0, ready - NINE) for ready in site.ready_ms.values())
    idle_hours = sum(max(0, NINE - ready) for ready in site.ready_ms.values()) / 3_600_000
    return planned, [
        clock_time(planned[0]),
        f"{sum(each > 0 for each in late):,}",
        f"{sum(each > GRACE_MS for each in late):,}",
        " / ".join(f"{late[min(int(users * q), users - 1)] / 1000:,.0f}" for q in (0.5, 0.99, 1)),
        f"{idle_hours:,.0f}",
        f"{site.requests:,}",
    ]


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=5000)
    parser.add_argument("--spawn-seconds", type=float, default=Pace.spawn_seconds)
    parser.add_argument("--max-starting", type=int, default=Pace.max_starting)
    parser.add_argument("--spawn-limit", type=int, default=100, help="concurrent_spawn_limit")
    parser.add_argument("--start-within", type=int, default=90, help="in minutes")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    seconds, most, limit = options.spawn_seconds, options.max_starting, options.spawn_limit
    pace = Pace(spawn_seconds=seconds, max_starting=most)
    unspread = Pace(max_starting=limit, max_lead_seconds=Pace.lead_seconds)
    cases = {
        "Starts take as long as configured": (pace, seconds, limit),
        "5% of starts fail": (pace, seconds, limit, 0.05),
        "Half are running, and half of those get culled": (pace, seconds, limit, 0, 0.5),
        "Starts take 20% longer": (pace, seconds * 1.2, limit),
        "Starts take 50% longer": (pace, seconds * 1.5, limit),
        f"Logins leave the hub room for {most // 2}": (pace, seconds, most // 2),
        f"No spreading, {limit} at once": (unspread, seconds, limit),
    }
    print(f"{options.users:,} stopped servers, due at 09:00:00. {pace}. Spawn limit {limit}.")
    print(f"A start takes {seconds:g} s on average (log-normal, sigma {SPREAD}).\n")
    print(f"With startWithin: {options.start_within}m, and notebooks of one minute:\n")
    print(
        "| Case | Runs begin | Outside the window | Most servers up | "
        "Server-hours waiting | Hub requests |"
    )
    print("| --- " * 6 + "|")
    for name, given in {
        "Starts take as long as configured": (seconds, limit),
        "5% of starts fail": (seconds, limit, 0.05),
        "Starts take 50% longer": (seconds * 1.5, limit),
        "Stopping takes 30 s longer": (seconds, limit, 0, STOP_SECONDS + 30),
    }.items():
        row = await simulate_window(options.users, pace, options.start_within * 60_000, *given)
        print(f"| {name} | {' | '.join(row)} |", flush=True)
    print("\nWith no window, until 09:00:\n")
    print(
        "| Case | First start | Late | Over 60 s late | "
        "Lateness, s: median / p99 / most | Server-hours waiting | Hub requests |"
    )
    print("| --- " * 7 + "|")
    plans = []
    for name, case in cases.items():
        planned, row = await simulate(options.users, *case)
        plans.append(planned)
        print(f"| {name} | {' | '.join(row)} |", flush=True)
    print("\nThe first case's plan:")
    for from_ms, count in sorted(Counter(at // 300_000 * 300_000 for at in plans[0]).items()):
        print(f"  from {clock_time(from_ms)} {count:6} starts")


if __name__ == "__main__":
    asyncio.run(main())
