"""Finds held kernels, and the edits that continuing would leave behind."""

import warnings

from ..model import dashboard
from ..model.errors import AutomationError
from .api import Client
from .table import cell_text


def held_kernels(client: Client, key: str) -> list[dashboard.HeldKernel]:
    return [each for each in client.overview(limit=1).held if each.key == key]


def warn_of_edits(client: Client, key: str, occurrence_id: str, remedy: str) -> None:
    """Of each of its working copies, since its held steps and items all continue together."""
    for held in held_kernels(client, key):
        if held.occurrence_id == occurrence_id and (lack := _unsaved(client, held)):
            text = (
                f"The source runs as saved, without the edits in {held.path}. They stay in that "
                f"file. To apply edits, {remedy} before you continue, or copy them over.\n{lack}"
            )
            warnings.warn(cell_text(text), stacklevel=3)


def _unsaved(client: Client, held: dashboard.HeldKernel) -> str:
    try:
        plan = client.save_edits(
            held.key, held.occurrence_id, step=held.step, item=held.item, dry_run=True
        )
    except AutomationError as error:
        # With these two there is nothing to continue either, and that refusal says why.
        return "" if error.code in ("not_found", "already_running") else error.message
    lines = [f"Cell {each.cell} of {plan.source_path}:\n{each.diff}" for each in plan.edits]
    return "\n".join(lines)
