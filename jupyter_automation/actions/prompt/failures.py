"""What a provider or a limit did to a conversation, in words."""

from pydantic_ai import exceptions

from ...exchange.messages import Result, Usage
from ...worker import endings
from .job import PromptJob

_RETRY = "Try later, or set policy.retry."
_FAULTS: list[tuple[type[Exception], str, str]] = [
    (exceptions.ModelRateLimitError, "RateLimited", _RETRY),
    (exceptions.ModelQuotaExceededError, "QuotaExceeded", "Check the account's billing."),
    (exceptions.ModelAuthenticationError, "KeyRefused", "Check the server's API key."),
    (exceptions.ModelNotFoundError, "ModelNotFound", "Check the model's id."),
    (exceptions.ModelContextWindowExceededError, "TooLong", "Give the model less to read."),
    (exceptions.ModelConnectionError, "NoConnection", "Check the provider's address."),
    (exceptions.ModelRequestRejectedError, "RequestRefused", "Check the model and its tools."),
    (exceptions.ModelEmptyResponseError, "EmptyReply", _RETRY),
    (exceptions.OutputRetriesExceeded, "EmptyReply", _RETRY),
]


def failure_of(error: Exception, prompt: PromptJob, usage: Usage) -> Result:
    if isinstance(error, exceptions.UsageLimitExceeded):
        is_spent = usage["input_tokens"] + usage["output_tokens"] > prompt["max_tokens"]
        limit = "tokens" if is_spent else "requests"
        amount = prompt["max_tokens"] if is_spent else prompt["max_requests"]
        message = f"the model needed over {amount:,} {limit}. Raise limits.{limit}."
        return endings.failure("limit_reached", "LimitReached", message)
    name, remedy = next(
        ((name, remedy) for kind, name, remedy in _FAULTS if isinstance(error, kind)),
        ("ModelError", _RETRY),
    )
    cause = "gave no answer" if name == "EmptyReply" else _cause(error)
    return endings.failure("model_error", name, f"{prompt['model']} {cause}. {remedy}")


def _cause(error: Exception) -> str:
    if not isinstance(error, exceptions.ModelHTTPError):
        return f"failed: {_one_line(getattr(error, 'message', error))}"
    body = error.body.get("error", error.body) if isinstance(error.body, dict) else error.body
    said = body.get("message", body) if isinstance(body, dict) else body
    return f"answered {error.status_code}: {_one_line(said)}"


def _one_line(value: object) -> str:
    return " ".join(endings.plain(str(value)).split()).rstrip(".")
