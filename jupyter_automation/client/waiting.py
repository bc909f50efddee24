"""Waits for something on the server, with a progress bar, through a restart."""

import time
from collections.abc import Callable
from datetime import timedelta
from typing import TypeVar

from ..model.errors import AutomationError
from .progress import Standing, progress_bar

ReadingT = TypeVar("ReadingT")

POLL_SECONDS = 0.3
RESTART_PATIENCE_SECONDS = 120


def wait_for(
    read: Callable[[], ReadingT],
    standing_of: Callable[[ReadingT], Standing],
    timeout: float | timedelta | None,
    progress: bool,
) -> ReadingT:
    """`read` may itself take up to `POLL_SECONDS`, to answer the moment that the end comes."""
    timeout = timeout.total_seconds() if isinstance(timeout, timedelta) else timeout
    started = last_answer = time.monotonic()
    state = "out of reach"
    with progress_bar(progress) as show:
        while True:
            asked = time.monotonic()
            try:
                latest = read()
            except AutomationError as error:  # The work goes on while its server restarts.
                is_lasting = asked - last_answer > RESTART_PATIENCE_SECONDS
                if is_lasting or error.code not in ("server_unavailable", "store_unavailable"):
                    raise
            else:
                show(standing := standing_of(latest))
                if standing.is_over:
                    return latest
                state, last_answer = standing.text, time.monotonic()
            if timeout is not None and time.monotonic() - started > timeout:
                raise TimeoutError(f"It is still not over after {timeout} s: {state}")
            time.sleep(max(0, asked + POLL_SECONDS - time.monotonic()))
