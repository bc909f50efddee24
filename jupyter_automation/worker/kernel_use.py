"""Listens to a held kernel: whether someone is using it, and what they run."""

import time
from queue import Empty

from ..exchange.holds import Use
from ..exchange.messages import HoldLimits
from .kernel import Kernel
from .redaction import Redactor

AFTER_USE_SECONDS = 1800
MAX_KEPT, MAX_CHARACTERS = 200, 10_000


class KernelUse:
    def __init__(self, kernel: Kernel, limits: HoldLimits, redact: Redactor) -> None:
        self._kernel, self._limits, self._redact = kernel, limits, redact
        self._failed_at = self._asked_at = self._used_at = time.time()  # Sleep counts too.
        self._running: set[str] = set()
        self.run_by_hand: list[str] = []

    @property
    def is_busy(self) -> bool:
        return bool(self._running)

    @property
    def ends_at(self) -> float:
        spare = min(AFTER_USE_SECONDS, self._limits["seconds"])
        return max(self._failed_at + self._limits["seconds"], self._used_at + spare)

    def as_note(self, memory_bytes: int) -> Use:
        return {
            "end_seconds": round(self.ends_at - self._failed_at),
            "used_seconds": round(self._used_at - self._failed_at),
            "memory_bytes": memory_bytes,
            "is_busy": self.is_busy,
        }

    def note_request(self) -> None:
        self._asked_at = self._used_at = time.time()

    async def listen(self, seconds: float) -> None:
        """Returns early once the kernel has spoken, and has no more to say."""
        deadline, patience = time.monotonic() + seconds, seconds
        while time.monotonic() < deadline:
            try:
                message = await self._kernel.client.iopub_channel.get_msg(timeout=patience)
            except Empty:
                break
            parent, content, patience = message["parent_header"], message["content"], 0
            if parent.get("session") != self._kernel.client.session.session:
                self._hear(parent.get("msg_type"), parent.get("msg_id"), content)
        # A cell that never ends must not hold it for ever.
        if self.is_busy and time.time() < self._asked_at + self._limits["longest_seconds"]:
            self._used_at = time.time()

    def _hear(self, request: str | None, request_id: str, content: dict[str, str]) -> None:
        state = content.get("execution_state")
        if state == "busy" and request in ("execute_request", "complete_request", "comm_msg"):
            self.note_request()
        if state == "busy" and request == "execute_request":
            self._running.add(request_id)
        elif state == "idle":
            self._running.discard(request_id)
        elif request == "execute_request" and "execution_count" in content and "code" in content:
            self._keep(self._redact(content["code"]))

    def _keep(self, code: str) -> None:
        if len(self.run_by_hand) == MAX_KEPT:
            self.run_by_hand[:2] = ["# Earlier code is left out."]
        if code.strip():
            is_long = len(code) > MAX_CHARACTERS
            self.run_by_hand.append(code[:MAX_CHARACTERS] + "\n# The rest is left out." * is_long)
