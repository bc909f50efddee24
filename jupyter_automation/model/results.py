"""What `get_result` takes and answers."""

from typing import Literal

from pydantic import Field

from .base import Record
from .fields import Name
from .params import Keyed, Ulid
from .records import RunError


class GetResult(Keyed):
    occurrence_id: Ulid = Field(description="The occurrence to show.")
    step: Name | None = Field(None, description="Of a workflow, the step to show.")
    attempt: int | None = Field(None, ge=1, description="An earlier attempt, by its number.")


class ResultPart(Record):
    kind: Literal["text", "html", "image"]
    content: str
    text: str | None = Field(
        default=None, description="For html: the same without markup, if it is known."
    )


class Result(Record):
    parts: list[ResultPart]
    truncated: bool
    failing_source: str | None = None
    error: RunError | None = None
