"""Whatever a reader is given, it answers with a value or a diagnostic."""

from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jupyter_automation.actions.manifest_files import File
from jupyter_automation.actions.notebook.parameters import read_signature
from jupyter_automation.actions.workflow.graph import faults
from jupyter_automation.model.cron import parse_cron
from jupyter_automation.model.declaration import CronTrigger
from jupyter_automation.model.drafts import read_draft
from jupyter_automation.model.errors import AutomationError
from jupyter_automation.model.json_values import compact
from jupyter_automation.model.manifests import PackFile, ToolFile, WorkflowFile
from jupyter_automation.model.yaml_text import Document, read_yaml, write_yaml
from jupyter_automation.timing.slots import calendar_of
from jupyter_automation.timing.words import describe
from tests.support.mistakes import misfilled, mistyped, values

ORDERS = Path(__file__).parents[2] / "notebooks" / "orders"
DECLARATION = """\
schemaVersion: "1.0"
automation:
  key: sales.daily
  trigger: {type: cron, expression: "30 7 * * 1-5", timezone: Europe/Berlin}
  action: {type: notebook.run, path: a.ipynb, inputs: {n: [3]}, scheduleInputs: {d: scheduledDate}}
  policy: {overlap: skip, retry: {attempts: 2, delay: 1m}, keep: {count: 3}}
  notify: [{when: [failed], channel: chat}]
"""
TEXTS = [DECLARATION, *(path.read_text() for path in sorted(ORDERS.rglob("*.yaml")))]
CELL = "import datetime\nn: int = 3  # Rows\nday: datetime.date\na, b = [1], {'k': -2.5}\nx <- c(1)"
thorough = settings(max_examples=300)


def read_as_anything(document):
    draft = read_draft(document.value)
    assert draft.declaration or draft.diagnostics
    for model in (ToolFile, PackFile):
        with suppress(AutomationError):
            File("any.yaml", document).read_as(model)
    with suppress(AutomationError):
        faults(File("any.yaml", document).read_as(WorkflowFile).workflow)


@thorough
@given(mistyped(TEXTS))
@pytest.mark.slow
def test_mistyped_files(text):
    draft = read_draft(None, text)
    assert draft.declaration or draft.diagnostics
    with suppress(AutomationError):
        read_as_anything(read_yaml(text))


@thorough
@given(misfilled(TEXTS))
@pytest.mark.slow
def test_misfilled_files(value):
    read_as_anything(Document(value, {}))


@thorough
@given(values)
def test_written_yaml_reads_back_the_same(value):
    assert compact(read_yaml(write_yaml({"it": value})).value) == compact({"it": value})


items = st.sampled_from(["*", "L", "sun", "FEB", "?", "", "-", "/"]) | st.integers(0, 32).map(str)
fields = st.one_of(
    items, st.builds("{}{}{}".format, items, st.sampled_from("-/,"), items), st.just("*")
)


@thorough
@given(st.lists(fields, min_size=5, max_size=5).map(" ".join) | mistyped(["30 7 1-9/2 * mon-fri"]))
def test_any_cron_that_is_accepted_fires(text):
    try:
        expression = str(parse_cron(text))
    except ValueError as refusal:
        assert str(refusal).endswith((".", "?"))
        return
    assert str(parse_cron(expression)) == expression
    trigger = CronTrigger(type="cron", expression=text, timezone="Australia/Lord_Howe")
    assert calendar_of(trigger, 0).after(1_800_000_000_000) > 1_800_000_000_000
    assert describe(trigger)


@thorough
@given(mistyped([CELL, CELL.rpartition("\n")[0]]), st.sampled_from(["python", "r", "julia"]))
def test_mistyped_parameters_cells(source, language):
    for parameter in read_signature(source, language).parameters.values():
        assert compact(parameter.to_wire())
