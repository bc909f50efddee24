"""What the operations on a held kernel take and answer."""

from pydantic import Field

from .base import Record
from .fields import Name
from .params import Keyed, PlanHash, Request, Ulid, WaitSeconds
from .records import Held


class OfHold(Keyed):
    occurrence_id: Ulid = Field(description="An occurrence with a held kernel.")
    step: Name | None = Field(None, description="Of a workflow, the step, if several are held.")
    item: int | None = Field(None, ge=0, description="Of a step with forEach, the item's index.")


class ContinueOccurrence(Request, OfHold):
    from_cell: int | None = Field(
        None, ge=1, description="Where to start, among all the cells. Default: the one that failed."
    )
    wait_seconds: WaitSeconds = 0


class ReleaseKernel(Request, OfHold):
    pass


class SaveEdits(Request, OfHold):
    dry_run: bool = Field(False, description="Only show the edits.")
    expected_plan_hash: PlanHash = None


class AttachedKernel(Record):
    kernel_id: str = Field(description="A kernel of this Jupyter server.")
    path: str = Field(description="The working copy to open on it.")
    url: str = Field(description="Opens the working copy in a browser.")
    cell_id: str = Field(description="Of the cell that failed, in the working copy.")
    source_path: str
    connection_file: str = Field(description="For `jupyter console --existing`, on this host.")
    held: Held


class CellEdit(Record):
    cell: int = Field(description="In the source, from 1.")
    diff: str


class SavedEdits(Record):
    source_path: str
    edits: list[CellEdit]
    left_out: int = Field(description="Cells that were added to the working copy, or deleted.")
    from_cell: int | None = Field(description="Set if a cell that has run differs after these.")
    dry_run: bool
    plan_hash: str
