"""One list of all the user's jobs, asked for seldom: sites ban those who ask often."""

import asyncio
import math
import time

from . import commands
from .commands import Refused, SlurmJob, Unreachable
from .words import ENDED, PENDING


class Listing:
    def __init__(self, every_seconds: float) -> None:
        self.jobs: dict[str, SlurmJob] = {}  # By name.
        self.as_of = -math.inf  # Whatever Slurm had done by then is in `jobs`.
        self.trouble: str | None = "it has not been asked yet"
        self._every_seconds, self._tried_at = every_seconds, -math.inf
        self._turn = asyncio.Lock()

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self._tried_at >= self._every_seconds

    async def refresh(self) -> bool:
        """Whether there is a new list. There is none before it is due, even after a failure."""
        async with self._turn:
            if not self.is_due:
                return False
            began = time.monotonic()
            try:
                found = await commands.jobs()
            except (Unreachable, Refused) as error:
                self.trouble = str(error)
                return False
            finally:
                self._tried_at = time.monotonic()
            # Of two with one name, which a lost answer can cause, the livelier counts.
            found.sort(key=lambda job: (job.state not in ENDED, job.state not in PENDING))
            self.jobs, self.as_of, self.trouble = {job.name: job for job in found}, began, None
            return True
