"""How a run ended, in words."""

import traceback

from ..exchange.markup import TERMINAL_CODES
from ..exchange.messages import Result


def plain(text: str) -> str:
    return TERMINAL_CODES.sub("", text)


def failure(reason: str, name: str, message: str, cell: int | None = None) -> Result:
    place = f"cell {cell}: " if cell else ""
    return {
        "status": "failed",
        "reason": reason,
        "summary": f"{place}{name}: {message}".removesuffix(": "),
        "error": {"name": name, "message": message, "cell": cell},
    }


def exited(cell: int | None) -> Result:
    return {"status": "succeeded", "summary": f"Exited in cell {cell}"}


def worker_error(error: Exception) -> Result:
    return failure("worker_error", type(error).__name__, str(error)) | {
        "summary": f"The worker failed: {type(error).__name__}: {error}",
        "traceback": "".join(traceback.format_exception(error)),
    }


def stopped(why: str, timeout_seconds: int, cell: int | None) -> Result:
    place = f" in cell {cell}" if cell else ""
    if why == "cancel":
        return {"status": "cancelled", "summary": f"Cancelled{place}"}
    if why == "signal":
        return failure("terminated", "Terminated", "the system told the worker to stop", cell)
    message = f"Timed out after {timeout_seconds} s{place}"
    return {
        "status": "timed_out",
        "summary": message,
        "error": {"name": "Timeout", "message": f"{message}. Raise timeoutSeconds.", "cell": cell},
    }
