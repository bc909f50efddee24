"""The site's rules for this server. Under a hub they change while it runs."""

from dataclasses import dataclass, field

from ...model.notify import Notify
from ...model.site import SiteLimits, Suspension


@dataclass
class SiteRules:
    limits: SiteLimits = field(default_factory=SiteLimits)
    default_notify: str | None = None
    suspension: Suspension | None = None
    lifted_ms: int = 0  # When the last suspension ended. Its slots must not run afterwards.

    @property
    def notify(self) -> list[Notify]:
        """For an automation that has none of its own."""
        entry = {"when": ["failed", "blocked", "recovered"], "channel": self.default_notify}
        return [Notify.model_validate(entry)] if self.default_notify else []
