"""A row for each server, stopped ones included, for the page, the JSON and the metrics."""

from collections.abc import Callable, Iterator
from typing import Literal

from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from ..model.base import Record
from ..model.site import SiteLimits, Suspension
from .plan import ServerId
from .register import Wakeup
from .waker import Waker

State = Literal[
    "gone", "blocked", "suspended", "failed", "emptied",
    "starting", "awake", "held", "waiting", "idle",
]  # fmt: skip
TROUBLES = ("gone", "failed", "emptied", "held")


class Row(Record):
    user: str
    server: str
    state: State
    # These five are the server's own word, and None if it is too old to give it.
    automations: int | None = None
    failing: int | None = None
    blocked: int | None = None
    last_success_ms: int | None = None
    seconds_run: int | None = None
    store: str | None = None
    reported_at_ms: int | None = None
    seconds_awake: int = 0
    seconds_awake_in_all: int = 0
    due_at_ms: int | None = None
    start_by_ms: int | None = None
    held_until_ms: int | None = None
    failure: str | None = None
    failed_at_ms: int | None = None
    lost: int = 0
    suspension: Suspension | None = None
    suspended_by: str | None = None
    limits: SiteLimits

    @property
    def needs_attention(self) -> bool:
        return bool(self.state in TROUBLES or self.failing or self.blocked)


def rows_of(waker: Waker, is_visible: Callable[[str], bool]) -> list[Row]:
    wakeups = [each for each in waker.register if is_visible(each.server.user)]
    listed = {each.server.user for each in wakeups}
    wakeups += [
        Wakeup(ServerId(account.user, ""), None)
        for account in waker.accounts
        if account.reason and account.user not in listed and is_visible(account.user)
    ]
    waker.replan()
    starts, now_ms = waker.starts, waker.clock()
    wakeups.sort(key=lambda each: each.server)
    return [_row(waker, each, starts.get(each.server), now_ms) for each in wakeups]


def _row(waker: Waker, wakeup: Wakeup, start_ms: int | None, now_ms: int) -> Row:
    user, held_ms = wakeup.server.user, waker.held_until_ms(wakeup)
    account, reason = waker.accounts.find(user), waker.accounts.why_barred(user)
    is_awake = wakeup.counted_to_ms is not None
    signs: dict[State, object] = {
        "gone": wakeup.is_gone,
        "blocked": user in waker.accounts.blocked,
        "suspended": reason,
        "failed": wakeup.failure and wakeup.failed_ms > wakeup.reported_ms,
        "emptied": wakeup.lost,
        "starting": wakeup.woken and not is_awake and wakeup.server in waker.under_way,
        "awake": is_awake,
        "held": held_ms,
        "waiting": wakeup.due_ms is not None,
    }
    return Row.model_validate(
        {
            **wakeup.counts,
            "user": user,
            "server": wakeup.server.name,
            "state": next((state for state, sign in signs.items() if sign), "idle"),
            "reported_at_ms": wakeup.reported_ms or None,
            "seconds_awake": wakeup.awake_in_the_week_to(now_ms) // 1000,
            "seconds_awake_in_all": wakeup.awake_ms // 1000,
            "due_at_ms": wakeup.due_ms,
            "start_by_ms": start_ms,
            "held_until_ms": held_ms,
            "failure": wakeup.failure,
            "failed_at_ms": wakeup.failed_ms if wakeup.failure else None,
            "lost": wakeup.lost,
            "suspension": waker.accounts.standing(user)["suspension"] if reason else None,
            "suspended_by": account and account.suspended_by,
            "limits": waker.accounts.limits(user),
        }
    )


def totals_of(rows: list[Row]) -> dict[str, int]:
    """Servers that share a store report the same automations, which count once."""
    oldest_first = sorted(rows, key=lambda row: row.reported_at_ms or 0)
    stores = {(row.user, row.store or f"/{row.server}"): row for row in oldest_first}.values()
    return {
        "users": len({row.user for row in rows}),
        "automations": sum(row.automations or 0 for row in stores),
        "failing": sum(row.failing or 0 for row in stores),
        "blocked": sum(row.blocked or 0 for row in stores),
        "failedStarts": sum(row.state == "failed" for row in rows),
        "suspended": len({row.user for row in rows if row.suspension}),
        "secondsRun": sum(row.seconds_run or 0 for row in stores),
        "secondsAwake": sum(row.seconds_awake for row in rows),
    }


def _seconds(time_ms: int | None) -> float | None:
    return None if time_ms is None else time_ms / 1000


_GAUGES: dict[str, tuple[str, Callable[[Row], float | None]]] = {
    "automations": ("Automations, as last reported.", lambda row: row.automations),
    "failing": ("Those whose newest run failed.", lambda row: row.failing),
    "blocked": ("Those that cannot run until their user acts.", lambda row: row.blocked),
    "run_seconds": ("Time run in the week to the last report.", lambda row: row.seconds_run),
    "last_success_timestamp_seconds": ("The last success.", lambda r: _seconds(r.last_success_ms)),
    "due_timestamp_seconds": ("When it is next due.", lambda row: _seconds(row.due_at_ms)),
}


class _Rows(Collector):
    def __init__(self, rows: list[Row], problem: str | None) -> None:
        self._rows, self._problem = rows, problem

    def collect(self) -> Iterator[Metric]:
        ours, labels = "jupyter_automation_hub", ["user", "server"]
        yield GaugeMetricFamily(
            f"{ours}_problems", "1 if no server could be started.", int(bool(self._problem))
        )
        for name, (meaning, value_of) in _GAUGES.items():
            gauge = GaugeMetricFamily(f"{ours}_{name}", meaning, labels=labels)
            for row in self._rows:
                if (value := value_of(row)) is not None:
                    gauge.add_metric([row.user, row.server], value)
            yield gauge
        state = GaugeMetricFamily(f"{ours}_state", "1, by state.", labels=[*labels, "state"])
        awake = CounterMetricFamily(f"{ours}_awake_seconds", "Time kept awake.", labels=labels)
        for row in self._rows:
            state.add_metric([row.user, row.server, row.state], 1)
            awake.add_metric([row.user, row.server], row.seconds_awake_in_all)
        yield from (state, awake)


def metrics_of(rows: list[Row], problem: str | None) -> bytes:
    registry = CollectorRegistry()
    registry.register(_Rows(rows, problem))
    return generate_latest(registry)
