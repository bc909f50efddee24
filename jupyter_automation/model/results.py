"""What the operations on an executed notebook take and answer."""

from typing import Literal

from pydantic import Field

from .base import Record, Sent
from .fields import Name, WorkspacePath
from .params import Keyed, Paged, Ulid
from .records import RunError, StepStatus

RendererName = Literal["bokeh", "charts", "math", "mermaid", "plotly", "vega"]


class OfAttempt(Keyed):
    occurrence_id: Ulid = Field(description="The occurrence to show.")
    step: Name | None = Field(None, description="Of a workflow, the step to show.")
    attempt: int | None = Field(None, ge=1, description="An earlier attempt, by its number.")
    item: int | None = Field(None, ge=0, description="Of a step with forEach, the item's index.")
    repeat: int | None = Field(
        None, ge=0, description="An earlier try under a step's retry, from 0."
    )


class ListItems(Keyed, Paged):
    occurrence_id: Ulid = Field(description="The occurrence to show.")
    step: Name = Field(description="A step with forEach.")
    status: StepStatus | None = Field(None, description="Only the items with this status.")


class GetResult(OfAttempt):
    live: bool = Field(False, description="While it runs, show the end of its output so far.")


class GetRenderer(OfAttempt):
    renderer: RendererName = Field(description="One of a result's `renderers`.")


class GetSource(OfAttempt):
    pass


class LocateOutput(Sent):
    path: WorkspacePath = Field(description="The notebook, from the workspace's root.")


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
    edited: bool = Field(default=False, description="The notebook was changed after the run.")
    renderers: list[RendererName] = Field(
        default=[], description="What its charts and formulas need."
    )


class Renderer(Record):
    script: str
    style: str


class SourceCell(Record):
    id: str | None = None
    source: str


class RunSource(Record):
    path: str | None = Field(description="The notebook or prompt, from the workspace's root.")
    cells: list[SourceCell] = Field(description="As they ran, if the executed notebook is kept.")
    failing_cell: int | None = Field(description="Its position among those, from 1.")
    note: str | None = Field(description="Why an edit alone will not change a retry.")
    warnings: list[str] = Field(description="Edits that a retry would not run.")


class OutputOrigin(Record):
    key: str
    occurrence_id: str
    step: str | None = None
    attempt: int
    item: int | None = None
    item_name: str | None = None
    repeat: int = 0
