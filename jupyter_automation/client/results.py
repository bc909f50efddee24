"""Records that show themselves as tables."""

from typing import TYPE_CHECKING

from ..model import catalog, dashboard, records, results
from ..model.base import Record
from . import catalog_displays  # noqa: F401  It registers its tables.
from .displays import table_of
from .result_frame import framed

if TYPE_CHECKING:
    import pandas


class Shown(Record):
    def to_pandas(self) -> "pandas.DataFrame":
        return table_of(self).to_pandas()

    def _repr_html_(self) -> str:
        return table_of(self)._repr_html_()

    def __repr__(self) -> str:
        return repr(table_of(self))

    __str__ = __repr__


class AutomationDetail(Shown, records.AutomationDetail): ...


class AutomationPage(Shown, records.AutomationPage): ...


class Checkup(Shown, records.Checkup): ...


class NotebookInspection(Shown, records.NotebookInspection): ...


class OccurrencePage(Shown, records.OccurrencePage): ...


class OneOccurrence(Shown, records.OneOccurrence): ...


class Preview(Shown, records.Preview): ...


class Status(Shown, records.Status): ...


class Validation(Shown, records.Validation): ...


class Agenda(Shown, dashboard.Agenda): ...


class OverviewPage(Shown, dashboard.OverviewPage): ...


class Result(Shown, results.Result):
    def _repr_html_(self) -> str:
        return framed(self)


class Targets(Shown, dashboard.Targets): ...


class Backfill(Shown, records.Backfill): ...


class Emitted(Shown, records.Emitted): ...


class Pack(Shown, catalog.Pack): ...


class PackImport(Shown, catalog.PackImport): ...


class PackPage(Shown, catalog.PackPage): ...


class ToolChange(Shown, catalog.ToolChange): ...


class ToolDetail(Shown, catalog.ToolDetail): ...


class ToolPage(Shown, catalog.ToolPage): ...


class WorkflowChange(Shown, catalog.WorkflowChange): ...


class WorkflowDetail(Shown, catalog.WorkflowDetail): ...


class WorkflowPage(Shown, catalog.WorkflowPage): ...
