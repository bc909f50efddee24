"""What a worker is given. It outlives an upgrade: add fields here, but change none."""

from typing import Any

from ...exchange.messages import KernelJob, SavesNotebook


class PromptJob(SavesNotebook):
    text: str
    history: str | None  # The notebook of the conversation that `text` continues.
    inputs: dict[str, Any]
    model: str
    thinking_level: str | None
    tools: list[str]
    max_requests: int
    max_tokens: int
    kernel: KernelJob | None  # If it may run Python.
