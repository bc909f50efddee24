"""The examples in docs/, against a real server."""

import shutil

import yaml

import jupyter_automation as ja
from tests.support.manual import DOCS, examples, follow
from tests.support.notebooks import printed
from tests.support.server import eventually


def test_workflows(here, cli):
    variables, (described, ran, *_, state) = follow("workflows", cli)
    occurrence = variables["occurrence"]
    assert occurrence.outputs == {"regions.names": ["north", "south"], "report.rows": [70, 70]}
    assert occurrence.steps().to_pandas()["status"].tolist() == ["succeeded"] * 2 + ["skipped"]
    assert occurrence.items("report").to_pandas()["item"].tolist() == ["north", "south"]
    assert "Sales of the south" in repr(occurrence.result("report", item=1))
    assert "day: string (required)" in described
    assert "alarm: alarm.py, after report, if sum(" in described
    assert "Ran 2 items" in ran
    latest = (here.root / occurrence.items("report")[0].output_path).with_name("latest.ipynb")
    assert printed(latest) == "Sales of the north on 2027-01-04\n"
    assert "doneAt" in state
    assert ja.automation("sales.once").get().effective_status == "paused"


def test_tools(here, cli):
    variables, (described, _) = follow("tools", cli)
    assert "text: string (required)" in described
    assert [each.outputs["words"] for each in variables["words"].occurrences()] == [1, 3]


def test_events(here, cli):
    _, (unmatched,) = follow("events", cli)
    assert "no new occurrence" in unmatched
    (exported,) = ja.automation("load.export").occurrences()
    assert printed(here.root / exported.wait().output_path) == "Loading west.csv\n"

    (here.root / "incoming").mkdir()
    (here.root / "incoming" / "monday.csv").write_text("1,2")
    (reported,) = eventually(lambda: here.history("report"))
    assert here.ended(reported)["status"] == "succeeded"
    (loaded,) = here.history("load")
    landed = here.root / "incoming" / "monday.csv"
    assert printed(here.root / loaded["outputPath"]) == f"Loading {landed}\n"


def test_packs(here, cli):
    pack = shutil.copytree(DOCS.parent / "notebooks" / "orders", here.root / "orders")
    _, (dry, imported, _) = follow("packs", cli)
    assert "nothing was imported" in dry
    assert dry.count("added") == imported.count("added") == 2
    assert "4 orders" in (pack / "digest.md").read_text()
    assert ja.automation("orders.landed").get().effective_status == "source_disabled"
    shown = (DOCS / "packs.md").read_text().split("```")[1].removeprefix("yaml")
    assert yaml.safe_load(shown) == yaml.safe_load((pack / "pack.yaml").read_text())


def test_backfill(here, cli):
    variables, (again, _) = follow("backfill", cli)
    assert variables["backfill"].progress.counts == {"succeeded": 3}
    assert "1 queued. 3 left out" in again
    days = [printed(here.root / each["outputPath"]) for each in here.history("daily")]
    assert days == [f"Loading 2026-03-0{day}\n" for day in (1, 2, 3, 4)]


def test_reports(make_server, mailbox):
    server = make_server(config=f"c.AutomationApp.channels = {mailbox.channels!r}").start()
    shutil.copytree(DOCS.parent / "notebooks", server.root, dirs_exist_ok=True)
    (declared,) = examples("reports", "yaml")
    assert server.call("validate", definitionYaml=declared)["diagnostics"] == []
