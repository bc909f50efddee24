"""A suspension changes nothing that is stored, but what cannot run is not shown as active."""

from dataclasses import replace

from ...store.automations import AutomationRow
from ..request import Call

SUSPENDED = "It cannot run until an administrator lifts the suspension of your automations."


def as_shown(call: Call, row: AutomationRow) -> AutomationRow:
    """For a reply, and never to be saved."""
    if call.context.settings.site.suspension and row.effective_status == "active":
        return replace(row, status="dependency_blocked", blocked=SUSPENDED)
    return row
