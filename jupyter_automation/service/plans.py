"""Holds a change to what its dry run showed."""

import json
from hashlib import sha256

from ..model.errors import AutomationError


def checked_hash(plan: object, expected: str | None, subject: str) -> str:
    """The hash of `plan`, which is JSON that says all that would be done."""
    found = f"sha256:{sha256(json.dumps(plan, sort_keys=True).encode()).hexdigest()}"
    if expected not in (None, found):
        raise AutomationError(
            "stale_plan",
            f"{subject} changed after the dry run, so nothing was done. Do the dry run again.",
        )
    return found
