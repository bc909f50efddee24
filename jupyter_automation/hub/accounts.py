"""What holds for each user, whichever of their servers asks: limits, and a suspension."""

import secrets
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..model.site import SiteLimits, Table, limits_of
from .files import Files
from .plan import ServerId
from .protocol import Standing

BLOCKED = "This account is blocked on the hub"
TOGETHER_MS = 600_000  # A user's servers that are due within this count as one waking.


@dataclass(frozen=True)
class Account:
    user: str
    groups: list[str] = field(default_factory=list)  # As of the last report.
    watch_key: str = field(default_factory=lambda: secrets.token_hex(16))
    reason: str | None = None  # Why it is suspended.
    suspended_ms: int = 0
    suspended_by: str | None = None
    lifted_ms: int = 0
    woken_ms: int | None = None  # The time for which it was last woken.
    woken_servers: list[str] = field(default_factory=list)


def _account_of(fields: dict[str, Any]) -> Account:
    return Account(**{k: v for k, v in fields.items() if k in Account.__annotations__})


def stored_account(state_folder: Path, user: str) -> Account | None:
    """For the hub's own process. Only the service writes."""
    fields = Files(state_folder / "users").read(user)
    return _account_of(fields) if fields else None


def standing_of(account: Account, table: Table, *, is_blocked: bool) -> Standing:
    reason = BLOCKED if is_blocked else account.reason
    return {
        "limits": limits_of(table, account.user, account.groups).to_wire(),
        "suspension": {"reason": reason, "sinceMs": account.suspended_ms} if reason else None,
        "liftedMs": account.lifted_ms,
    }


class Accounts:
    def __init__(
        self, state_folder: Path, limits: Table | None = None, blocked: Collection[str] = ()
    ) -> None:
        self._files, self._table = Files(state_folder / "users"), limits or {}
        self._files.create()
        self.blocked = frozenset(blocked)
        self._accounts: dict[str, Account] = {}
        self._users_by_key: dict[str, str] = {}
        self._limits: dict[str, SiteLimits] = {}
        for account in self._files.load(_account_of):
            self._remember(account)

    def __iter__(self) -> Iterator[Account]:
        return iter(list(self._accounts.values()))

    def find(self, user: str) -> Account | None:
        return self._accounts.get(user)

    def get(self, user: str) -> Account:
        return self._accounts.get(user) or Account(user)

    def user_with(self, watch_key: str) -> str | None:
        return self._users_by_key.get(watch_key)

    def limits(self, user: str) -> SiteLimits:
        return self._limits.get(user) or limits_of(self._table, user, [])

    def standing(self, user: str) -> Standing:
        return standing_of(self.get(user), self._table, is_blocked=user in self.blocked)

    def why_barred(self, user: str) -> str | None:
        account = self._accounts.get(user)
        return BLOCKED if user in self.blocked else account.reason if account else None

    def note_groups(self, user: str, groups: list[str]) -> None:
        self._save(replace(self.get(user), groups=sorted(groups)), durable=False)

    def suspend(self, user: str, reason: str, by: str, now_ms: int) -> None:
        account = self.get(user)
        since_ms = account.suspended_ms if account.reason else now_ms
        self._save(replace(account, reason=reason, suspended_ms=since_ms, suspended_by=by))

    def lift(self, user: str, now_ms: int) -> None:
        if (account := self.get(user)).reason:
            lifted = replace(account, reason=None, suspended_ms=0, suspended_by=None)
            self._save(replace(lifted, lifted_ms=now_ms))

    def rename(self, former: str, user: str) -> None:
        if account := self.find(former):
            if not self.get(user).reason:
                self._save(replace(account, user=user, watch_key=self.get(user).watch_key))
            self.forget(former)

    def forget(self, user: str) -> None:
        if account := self._accounts.pop(user, None):
            del self._users_by_key[account.watch_key], self._limits[user]
            self._files.delete(user)

    def allowed_ms(self, server: ServerId, due_ms: int, now_ms: int) -> int:
        """The first time from `due_ms` for which `min_interval` lets it be woken."""
        account = self._accounts.get(server.user)
        if not account or account.woken_ms is None or self._joins(account, server, due_ms, now_ms):
            return due_ms
        interval_ms = self.limits(server.user).min_interval_ms
        return max(due_ms, account.woken_ms + interval_ms) if interval_ms else due_ms

    def note_waking(self, server: ServerId, due_ms: int, now_ms: int) -> None:
        """An early start counts from its slot, or each would push the next one later."""
        account = self.get(server.user)
        if self._joins(account, server, due_ms, now_ms):
            account = replace(account, woken_servers=[*account.woken_servers, server.name])
        else:
            woken_ms = max(self.allowed_ms(server, due_ms, now_ms), now_ms)
            account = replace(account, woken_ms=woken_ms, woken_servers=[server.name])
        self._remember(account)  # The limit holds even if the disk is full.
        self._files.write(account.user, vars(account), durable=bool(account.reason))

    @staticmethod
    def _joins(account: Account, server: ServerId, due_ms: int, now_ms: int) -> bool:
        if account.woken_ms is None or server.name in account.woken_servers:
            return False
        return max(due_ms, now_ms) <= account.woken_ms + TOGETHER_MS

    def _save(self, account: Account, *, durable: bool = True) -> None:
        if account != self.find(account.user):
            self._files.write(account.user, vars(account), durable=durable or bool(account.reason))
            self._remember(account)

    def _remember(self, account: Account) -> None:
        self._accounts[account.user] = account
        self._users_by_key[account.watch_key] = account.user
        self._limits[account.user] = limits_of(self._table, account.user, account.groups)
