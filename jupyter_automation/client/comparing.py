"""A comparison, as an object that can fetch the two results."""

from collections.abc import Sequence
from typing import Self

from pydantic import PrivateAttr

from ..model import comparison, records
from ..model.errors import AutomationError
from . import results as shown
from .api import Client
from .displays import SIDES
from .table import cell_text, html_text


class SideBySide:
    """Two results, or for each that is missing, why. They are stacked where there is no room."""

    def __init__(self, titles: Sequence[str], sides: Sequence[shown.Result | str]) -> None:
        self._sides = list(zip(titles, sides, strict=True))

    def _repr_html_(self) -> str:
        columns = "".join(
            f'<div style="flex:1 1 24em;min-width:0"><p><b>{html_text(title)}</b></p>'
            + (f"<p>{html_text(side)}</p>" if isinstance(side, str) else side._repr_html_())
            + "</div>"
            for title, side in self._sides
        )
        return f'<div style="display:flex;flex-wrap:wrap;gap:1em;margin-top:1em">{columns}</div>'

    def __repr__(self) -> str:
        return "\n\n".join(f"{title}\n{cell_text(side)}" for title, side in self._sides)


class Comparison(shown.Comparison):
    """What differs between two runs. In a cell, it also shows their results side by side."""

    _client: Client | None = PrivateAttr(None)

    @classmethod
    def _of(cls, record: comparison.Comparison, client: Client) -> Self:
        found = cls.model_validate(record.to_wire())
        found._client = client
        return found

    def results(self, step: str | None = None) -> SideBySide:
        """The two results, to show in a cell. Of workflows, those of `step`."""
        step = step or self.suggested_step
        titles = [side.capitalize() + f", step {step}" * bool(step) for side in SIDES]
        return SideBySide(
            titles, [self._result(run, step) for run in (self.other, self.occurrence)]
        )

    def _result(self, run: records.Occurrence, step: str | None) -> shown.Result | str:
        client = self._client = self._client or Client()
        has_steps = run.target is not None and run.target.type == "workflow"
        try:
            return client.get_result(run.key, run.occurrence_id, step=step if has_steps else None)
        except AutomationError as error:
            if error.code != "not_found":
                raise
            return error.message

    def _repr_html_(self) -> str:
        has_results = self.occurrence.output_path or self.other.output_path or self.steps
        return super()._repr_html_() + (self.results()._repr_html_() if has_results else "")
