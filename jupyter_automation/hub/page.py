"""The overview's three forms: a page with no script, JSON and Prometheus's text."""

import asyncio
from collections.abc import Callable
from math import ceil
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from tornado import template, web

from .handlers import LoginHandler, TokenHandler, when
from .overview import TROUBLES, Row, metrics_of, rows_of, totals_of
from .suspensions import MAX_REASON

PAGE_ROWS = 50
_PAGE = template.Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'"
)

STATES = {
    "failed": "Failed to start",
    "gone": "Gone from the hub",
    "emptied": "Store is empty",
    "held": "Held by its limit",
    "suspended": "Suspended",
    "blocked": "Account blocked",
    "starting": "Starting",
    "awake": "Awake",
    "waiting": "Scheduled",
    "idle": "Nothing due",
}
VIEWS: dict[str, tuple[str, Callable[[Row], object]]] = {
    "all": ("All", lambda row: True),
    "attention": ("Needs attention", lambda row: row.needs_attention),
    "starts": ("Failed starts this week", lambda row: row.failure and row.state != "gone"),
    "suspended": ("Suspended", lambda row: row.suspension),
}


def _urgency(row: Row) -> tuple[bool, bool, int, int]:
    troubled = (row.failing or 0) + (row.blocked or 0)
    place = list(STATES).index(row.state)
    return row.state not in TROUBLES, not troubled, -troubled, place


# By name: the heading, what it sorts by, and whether the largest come first at the first click.
COLUMNS: dict[str, tuple[str, Callable[[Row], Any], bool]] = {
    "user": ("User", lambda row: (row.user, row.server), False),
    "state": ("State", _urgency, False),
    "automations": ("Automations", lambda row: row.automations, True),
    "failing": ("Failing", lambda row: row.failing, True),
    "blocked": ("Blocked", lambda row: row.blocked, True),
    "run": ("Hours run", lambda row: row.seconds_run, True),
    "awake": ("Hours awake", lambda row: row.seconds_awake, True),
    "success": ("Last success", lambda row: row.last_success_ms, False),
    "due": ("Next due", lambda row: row.due_at_ms, False),
}


def _sorted(rows: list[Row], order: str) -> list[Row]:
    """Those with no value come last, either way."""
    key = COLUMNS[order.lstrip("-")][1]
    known = sorted((r for r in rows if key(r) is not None), key=key, reverse=order[0] == "-")
    return known + [row for row in rows if key(row) is None]


def _hours(seconds: int | None) -> str:
    if seconds is None:
        return "–"
    return "< 0.1" if 0 < seconds < 180 else f"{seconds / 3600:,.1f}"


def _note(row: Row) -> str:
    if row.suspension and row.state != "gone":
        return row.suspension.reason
    if row.state == "emptied":
        return f"It had {row.lost} automations in another store."
    if row.state == "held":
        return f"It is not woken before {when(row.held_until_ms or 0)}."
    if row.failure and row.state not in ("failed", "gone"):
        return f"A start failed on {when(row.failed_at_ms or 0)}: {row.failure}"
    return row.failure or ""


class PageHandler(LoginHandler):
    @web.authenticated
    async def get(self) -> None:
        everyone = rows_of(self.waker, await self.visible())
        asked = {name: self.get_argument(name, "") for name in ("view", "search", "sort", "user")}
        view = asked["view"] if asked["view"] in VIEWS else "all"
        order = asked["sort"] if asked["sort"].removeprefix("-") in COLUMNS else "state"
        found = [
            row
            for row in everyone
            if asked["search"].casefold() in f"{row.user}/{row.server}".casefold()
            and asked["user"] in ("", row.user)
        ]
        rows = _sorted([row for row in found if VIEWS[view][1](row)], order)
        pages, wanted = max(1, ceil(len(rows) / PAGE_ROWS)), self.get_argument("page", "")[:6]
        page = min(max(1, int(wanted)), pages) if wanted.isdecimal() else 1

        def link(**changes: object) -> str:
            return f"?{urlencode({k: v for k, v in (asked | changes).items() if v})}"

        self.set_header("Content-Security-Policy", _POLICY)
        self.write(
            _PAGE.generate(
                sees_others=any(s.startswith("list:users") for s in self.caller["scopes"]),
                is_administrator=self.is_administrator,
                alerts=[await self.hub.problem(), *(self.warnings * self.is_administrator)],
                totals=totals_of(found if asked["user"] else everyone),
                views={
                    name: (label, sum(bool(fits(row)) for row in found))
                    for name, (label, fits) in VIEWS.items()
                },
                rows=rows[(page - 1) * PAGE_ROWS : page * PAGE_ROWS],
                first=(page - 1) * PAGE_ROWS + 1,
                count=len(rows),
                asked=asked,
                view=view,
                order=order,
                page=page,
                pages=pages,
                link=link,
                when=when,
                hours=_hours,
                note=_note,
                xsrf=self.xsrf_form_html,
                columns=COLUMNS,
                states=STATES,
                troubles=TROUBLES,
                max_reason=MAX_REASON,
            )
        )


class JsonHandler(TokenHandler):
    async def get(self) -> None:
        rows = rows_of(self.waker, await self.visible())
        servers = [row.model_dump(mode="json", exclude={"store"}) for row in rows]
        self.write(
            {"servers": servers, "totals": totals_of(rows), "problem": await self.hub.problem()}
        )


class MetricsHandler(TokenHandler):
    async def get(self) -> None:
        rows, problem = rows_of(self.waker, await self.visible()), await self.hub.problem()
        self.set_header("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
        self.write(await asyncio.to_thread(metrics_of, rows, problem))
